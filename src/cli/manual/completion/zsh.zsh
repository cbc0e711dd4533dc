# zsh completion for allot. `allot complete` reads the line and knows the commands; nothing of its answer is expanded here.

_allot() {
  local -a answer texts labels open_texts open_labels expl
  local text about label
  local -i width=0 before=$compstate[nmatches]
  answer=("${(@f)$(print -rn -- "${(j: :)words[1,CURRENT-1]} $QIPREFIX$IPREFIX$PREFIX" | command allot complete zsh 2>/dev/null)}")
  local kind=${answer[1]:-files} lead=$answer[2]

  # PREFIX has the word's special characters escaped, unless it is within quotes.
  [[ -n $compstate[quote] ]] || lead=${(q)lead}
  [[ -z $answer[2] ]] || compset -P "${(b)lead}" || compset -P "${(b)answer[2]}"

  for text about in "${(@)answer[4,-1]}"; do
    (( $#text > width )) && width=$#text
  done
  for text about in "${(@)answer[4,-1]}"; do
    label=$text
    [[ -z $about ]] || label="${(r:width:)text}  -- $about"
    if [[ $text == *[=:] ]]; then
      open_texts+=("$text") open_labels+=("$label")
    else
      texts+=("$text") labels+=("$label")
    fi
  done
  local -a style=(-M 'm:{a-zA-Z}={A-Za-z}')
  [[ "$labels $open_labels" != *'  -- '* ]] || style+=(-l)
  _description values expl value
  compadd "${expl[@]}" "${style[@]}" -d labels -a texts
  compadd "${expl[@]}" "${style[@]}" -S '' -d open_labels -a open_texts

  case $kind in
    files) _files ;;
    folders) _files -/ ;;
    programs) _alternative 'commands:program:_command_names -e' 'files:file:_files' ;;
    users) _users ;;
    groups) _groups ;;
  esac
  (( compstate[nmatches] > before ))
}
