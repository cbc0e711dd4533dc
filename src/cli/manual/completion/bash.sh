# shellcheck shell=bash
# bash completion for allot. `allot complete` reads the line and knows the commands; nothing of its answer is expanded here.

_allot_complete() {
  local -a answer found
  local name
  mapfile -t answer < <(printf %s "${COMP_LINE:0:COMP_POINT}" | command allot complete bash "$COMP_WORDBREAKS" 2>/dev/null)
  local kind=${answer[0]-files} lead=${answer[1]-} start=${answer[2]-}
  COMPREPLY=("${answer[@]:3}")

  case $kind in
    users | groups)
      mapfile -t found < <(compgen -A "${kind%s}" -- "$start")
      for name in "${found[@]}"; do
        printf -v name %q "$name"
        COMPREPLY+=("$lead$name")
      done
      ;;
    folders) compopt -o dirnames ;;
    files)
      # Readline's own search knows ~ and quotes, but runs only if there is no other candidate.
      compopt -o default
      if ((${#COMPREPLY[@]} > 0)); then
        compopt -o filenames
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$start")
      fi
      ;;
    programs)
      compopt -o default -o filenames
      [[ -z $start || $start == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$start")
      ;;
  esac
  if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *[=:] ]]; then compopt -o nospace; fi
}
