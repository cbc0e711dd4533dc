# shellcheck shell=bash
# What a case may call. README.md explains cases.

# try COMMAND...: records the command line, its output, its errors (marked "! ") and a status other than 0.
try() { _record '' "$@"; }

# refused COMMAND...: as try, but allot may add lines of advice to stderr after Slurm's own.
refused() { _record '[advice may follow]' "$@"; }

_record() {
  local mark=$1 status=0 errors
  shift
  errors=$(mktemp "$CASE_FILES/errors.XXXXXX")
  printf '$ %s\n' "$*"
  "$@" 2>"$errors" || status=$?
  awk '{ print "! " $0 }' "$errors"
  [[ -z $mark ]] || echo "$mark"
  ((status == 0)) || echo "[exit $status]"
}

# mask SED_EXPRESSION: applies `sed -E` to all that this case prints. Only for what must vary.
mask() { printf '%s\n' "$1" >>"$CASE_FILES/masks"; }

# mask_job ID NAME: for a job whose id must vary, as after a refusal that used up an id in Slurm.
mask_job() { mask "s/(^|[^0-9])$1([^0-9]|\$)/\\1$2\\2/g"; }

# mask_date_line: for the line that `squeue -l` and `sinfo -l` begin with.
mask_date_line() { mask 's/^[A-Z][a-z]{2} [A-Z][a-z]{2} [0-9]{2} [0-9:]{8} 20[0-9]{2}$/DATE/'; }

# shows_identity: this case's output depends on who runs it, in a way other than the word "root".
shows_identity() { echo '[as root]'; }

# needs_root: for anyone else, this case and the rest of the file are skipped.
needs_root() { ((EUID == 0)) || exit 77; }

# as_nobody COMMAND...: call needs_root first.
as_nobody() { USER=nobody LOGNAME=nobody setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }

# submit SBATCH_ARGUMENT...: prints the new job's id.
submit() { sbatch --parsable "$@"; }

# wait_until COMMAND...: repeats it until it succeeds. Ends the case after a minute.
wait_until() {
  local end=$((SECONDS + 60))
  until "$@" &>/dev/null; do
    ((SECONDS < end)) || { echo "gave up waiting for: $*" >&2 && exit 1; }
    sleep 0.05
  done
}

# prints TEXT COMMAND...: whether the command's distinct lines, sorted, are TEXT. For wait_until.
prints() { [[ $("${@:2}" | sort -u) == "$1" ]]; }

# wait_for_state JOB STATE: until squeue shows the job, or every task of the array, so.
wait_for_state() { wait_until prints "$2" squeue -h -t all -j "$1" -o %T; }

# wait_for_reason JOB REASON: Slurm shows "None" until its scheduler has looked at the job.
wait_for_reason() { wait_until prints "$2" squeue -h -t all -j "$1" -o %r; }

# wait_for_end JOB: until the job, or every task of the array, has left the queue.
wait_for_end() { wait_until prints '' squeue -h -j "$1" -o %i; }

# wait_for_sacct JOB_OR_STEP STATE: Slurm's accounting lags some seconds behind its queue.
wait_for_sacct() { wait_until _accounted "$1" "$2"; }
_accounted() { sacct -nP -j "${1%%.*}" -o JobID,State | cut -d' ' -f1 | grep -Fx "$1|$2"; }

# wait_for_file FILE: until it is not empty.
wait_for_file() { wait_until test -s "$1"; }

# clear_queue: cancels every job, and waits until they are gone.
clear_queue() {
  scancel -Q -u "$USER"
  wait_until prints '' squeue -h -o %i
}
