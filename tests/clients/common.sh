# shellcheck shell=bash
# Sourced by each client's script. Moves into a fresh temporary directory and, on
# exit, cancels the jobs submitted from it and prints "NAME: PASS|FAIL|SKIP ..." last.
#   ALLOT_COMPAT_TIMEOUT  seconds the whole script may take (default 120)
#   ALLOT_COMPAT_KEEP     if set, the directory is kept
set -euo pipefail
name=${0##*/}
limit=${ALLOT_COMPAT_TIMEOUT:-120}
# shellcheck disable=SC2034 # read by the scripts
python=${ALLOT_COMPAT_CACHE:-$HOME/.cache/allot-compat}/py/bin/python
USER=$(id -un)
export USER
verdict="FAIL: stopped early"
work=$(realpath "$(mktemp -d -t "allot-$name.XXXXXX")")
cd "$work"
exec 7>&1 8>&2 # the verdict must get out even when a redirected command fails

pass() { verdict="PASS: $*"; exit 0; }
fail() { verdict="FAIL: $*"; exit 1; }
skip() { verdict="SKIP: $*"; exit 77; }

need() {
  local c
  for c; do command -v "$c" >/dev/null || skip "$c is not installed; tests/clients/setup installs it"; done
}

# bounded COMMAND...: runs it within the time left; its failure fails the script.
bounded() {
  local left=$((limit - SECONDS)) rc=0
  ((left > 0)) || fail "timed out after $limit s"
  timeout -k 5 "$left" "$@" </dev/null 7>&- 8>&- || rc=$?
  case $rc in
    0) ;;
    124 | 137) fail "timed out after $limit s in ${1##*/}" ;;
    *) fail "${1##*/} exited with status $rc" ;;
  esac
}

# expect_state JOB STATE: accounting must show that state within 15 s.
expect_state() {
  local end=$((SECONDS + 15)) got
  while :; do
    got=$(timeout 10 sacct -nXP -o State -j "$1" | cut -d' ' -f1 | sort -u) || true
    [[ $got == "$2" ]] && return
    ((SECONDS < end)) || fail "sacct shows job $1 as '$got', expected $2"
    sleep 0.3
  done
}

finish() {
  local rc=$? id dir
  set +e
  exec >&7 2>&8
  while read -r id dir; do
    [[ $dir == "$work" || $dir == "$work"/* ]] && timeout 10 scancel "$id"
  done < <(timeout 10 squeue -h -u "$USER" -o '%i %Z' 2>/dev/null) &>/dev/null
  if [[ $verdict == FAIL* ]]; then
    ((rc)) || rc=1
    find "$work" -type f -size +0 \( -name '*.out' -o -name '*.err' -o -name '*.log' -o -name '*.stderr' \) |
      sort | head -n 12 | xargs -r -d '\n' tail -v -n 15 >&2
  fi
  cd /
  if [[ ${ALLOT_COMPAT_KEEP-} ]]; then echo "kept $work" >&2; else rm -rf "$work"; fi
  echo "$name: $verdict ($SECONDS s)"
  exit "$rc"
}
trap finish EXIT
trap 'fail interrupted' INT TERM HUP
