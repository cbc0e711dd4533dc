# shellcheck shell=bash
# scancel: what it ends or signals, and what it says.

waiting() { squeue -h -S i -o %i | paste -sd' '; }
held() { submit -H -o /dev/null --wrap true "$@"; }

# A job whose shell, a child of the shell and a step each note the SIGUSR1 that they get, and which ends on "stop".
listener() {
  cat >listen <<'END'
trap 'echo $1 >>heard' USR1
echo $1 >>ready
until [ -e stop ]; do sleep 0.1 & wait $!; done 2>/dev/null
END
  touch heard
  submit -o /dev/null --wrap 'sh listen child & srun sh listen step & set -- shell; . ./listen'
  wait_until prints $'child\nshell\nstep' cat ready
}

# heard JOB NAME...: waits until these have the signal, ends the job, and shows all that had it.
heard() {
  wait_until prints "$(printf '%s\n' "${@:2}")" cat heard
  touch stop
  wait_for_end "$1"
  try sort -u heard
}

case_by_id() {
  held && held && held && held
  try scancel 1
  try scancel 2,3
  try waiting
  try scancel 4 999
  try scancel 1
  try scancel --clusters=all 999
  try squeue -h -t all -S i -o '%i %T'
}

case_running_job() {
  job=$(submit -o /dev/null --wrap 'sleep 600')
  wait_for_state "$job" RUNNING
  try scancel -v "$job"
  wait_for_state "$job" CANCELLED
  try scancel -v "$job"
  try scancel -s USR1 "$job"
}

case_filters() {
  held -J a && held -J a && held -J b --wckey=key && held -J 'c,d' && held -J e
  job=$(submit -o /dev/null -w n2 --wrap 'sleep 600')
  wait_for_state "$job" RUNNING
  try scancel -n nosuch
  try scancel -p nosuch
  try scancel -u nobody
  try scancel -t SUSPENDED
  try scancel -w n1
  try scancel -n b 6
  try waiting
  try scancel -n a 6
  try scancel --wckey=key
  try scancel --jobname=c,d
  SCANCEL_NAME=e try scancel
  try waiting
  try scancel --me -t pd
  try waiting
  try scancel -w n2
  wait_for_state "$job" CANCELLED
}

case_signal_reaches_steps() {
  job=$(listener)
  try scancel --signal SIGUSR1 "$job"
  heard "$job" step
}

case_signal_reaches_the_batch_shell() {
  job=$(listener)
  try scancel -b -s usr1 "$job"
  heard "$job" shell
}

case_signal_reaches_one_step() {
  job=$(listener)
  try scancel -s 10 "$job.0"
  heard "$job" step
}

case_cancelling_a_step_spares_the_job() {
  job=$(submit -o /dev/null --wrap 'srun sh -c "echo >ready; exec sleep 600"; echo "step ended with $?" >after')
  wait_for_file ready
  try scancel "$job.0"
  wait_for_state "$job" COMPLETED
  try cat after
}

case_kill_cancels() {
  job=$(submit -o /dev/null --wrap 'trap "" TERM; echo >ready; sleep 600')
  wait_for_file ready
  try scancel -s KILL "$job"
  wait_for_state "$job" CANCELLED
}

case_interactive() {
  job=$(held -J asked)
  echo n | try scancel -i "$job"
  try waiting
  printf 'what\ny\n' | try scancel -i -n asked
  try waiting
}

case_errors() {
  try scancel
  try scancel -s USR1
  try scancel abc
  try scancel 0
  try scancel 1_x
  try scancel ''
  refused scancel 1.batch
  try scancel -s NOSUCH 1
  try scancel -u nosuchuser
  try scancel -t nosuch
  try scancel -M nosuch 1
  try scancel -v 999
  try scancel -s USR1 999
  try scancel -Q -s USR1 999
  try scancel -b 999
  try scancel -f 999
  try scancel 999 998_1 997.0
}

# Last but one, since a cancelled task gets an id of its own in allot and none in Slurm.
case_array_tasks() {
  job=$(held -a 1-9)
  try scancel "${job}_7"
  try scancel "${job}_[2-4]"
  try scancel "${job}_99"
  try waiting
  try scancel "${job}_1" "${job}_[5,9]"
  try waiting
  try scancel "$job"
  try waiting
}

case_another_users_job() {
  needs_root
  job=$(held -J mine)
  mask_job "$job" JOB
  try as_nobody scancel "$job"
  try as_nobody scancel -Q "$job"
  try as_nobody scancel -n mine
  try waiting
  clear_queue
}
