# shellcheck shell=bash

case_waiting() {
  submit -H -N 2 -n 4 --wrap true
  submit --begin=2099-01-01 -t 5 --wrap true
  submit -d afterok:1 -t 5 --wrap true
  submit -H -a 0-9%2 -t 5 --wrap true
  wait_for_reason 3 Dependency
  for row in 1 2 3; do wait_for_sacct "$row" PENDING; done
  wait_until prints '4_[0-9%2]' sacct -nP -o JobID -j 4
  try sacct -j 1,2,3,4 -o JobID,State,ExitCode,AllocCPUS,AllocNodes,NNodes,NodeList,Elapsed,Timelimit
  try sacct -j 1,2,3,4 -P -o JobIDRaw,Eligible,Start,End,ReqMem,ReqTRES,AllocTRES,TotalCPU,MaxRSS
  try sacct -j 1,2,4 -P -o JobID,Reason
  try sacct -j 1 -P -o Priority,Reserved,TimelimitRaw
  try sacct -nP -o JobID -S now-1hour
  try sacct -nP -o JobID -S 2099-01-02 -E 2099-01-03
  try sacct -nP -o JobID -s PD -j 1,2,3
}

case_cancelled_before_start() {
  mask 's/by [0-9]+/by UID/'
  clear_queue
  wait_for_sacct 1 CANCELLED
  wait_until prints CANCELLED+ eval 'sacct -n -o State -j 4 | tr -d " "'
  try sacct -j 1,4 -P -o JobID,State,ExitCode,Start,End,Elapsed,NodeList,Reason
}

case_running_then_cancelled() {
  mask 's/by [0-9]+/by UID/'
  job=$(submit -t 5 -J sleeper --wrap 'srun sh -c "echo up >started; exec sleep 300"')
  wait_for_file started
  wait_for_sacct "$job.0" RUNNING
  wait_for_sacct "$job" RUNNING
  try sacct -j "$job" -P -o JobID,JobName,State,ExitCode,End,TotalCPU,MaxRSS
  try sacct -nP -o JobID -s running
  scancel "$job"
  wait_for_sacct "$job.batch" CANCELLED
  wait_for_sacct "$job" CANCELLED
  wait_for_end "$job"
  try sacct -j "$job" -X -o JobID,State,ExitCode,DerivedExitCode
  try sacct -j "$job" -XP -o JobID,State
  try sacct -nP -o JobID -s running
}

case_killed_by_a_signal() {
  job=$(submit -t 5 --wrap 'kill -9 $$')
  wait_for_sacct "$job" FAILED
  wait_for_sacct "$job.batch" CANCELLED
  try sacct -j "$job" -bP
}

case_suspended() {
  job=$(submit -t 5 --wrap 'echo up >started; sleep 300')
  wait_for_file started
  wait_for_sacct "$job.batch" RUNNING
  scontrol suspend "$job"
  wait_for_sacct "$job" SUSPENDED
  try sacct -j "$job" -bP
  scontrol resume "$job"
  clear_queue
}

case_requeued() {
  job=$(submit -t 5 --wrap 'echo up >started; exec sleep 300')
  wait_for_file started
  wait_for_sacct "$job.batch" RUNNING
  scontrol requeuehold "$job"
  wait_for_sacct "$job" PENDING
  try sacct -j "$job" -bP
  try sacct -j "$job" -bP -D
  try sacct -j "$job" -bPX -s requeued
  clear_queue
}
