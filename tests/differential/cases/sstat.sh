# shellcheck shell=bash

case_running_steps() {
  job=$(submit -N 2 -n 3 --wrap "srun sh -c 'echo up >started.\$SLURM_PROCID; exec sleep 300'")
  for task in 0 1 2; do wait_for_file "started.$task"; done
  for ids in "$job" "$job.0" "$job.batch" "$job,$job.batch" "$job.5"; do
    try sstat -P -o JobID,NTasks,Nodelist "$ids"
  done
  try sstat -a -j "$job" -o JobID,NTasks%3,Nodelist%-8,ReqCPUFreq,ConsumedEnergy
  try sstat -anp --fields=JobID -j "$job.0"
  mask 's/\|[0-9]+(,[0-9]+)+$/|PIDS/; s/\|n([12])\|[0-9]+$/|n\1|PID/'
  try sstat -iP "$job"
  clear_queue
}

case_no_step_to_show() {
  script=$(submit --wrap 'echo up >started; exec sleep 300')
  held=$(submit -H --wrap true)
  wait_for_file started
  try sstat -P -o JobID "$script"
  try sstat -P -o JobID -a "$script"
  try sstat -P -o JobID "$held"
  clear_queue
  try sstat -P -o JobID "$script"
  try sstat -P -o JobID "$script.0"
  try sstat -P -o JobID 999.0
}

# Not first: with no job at all, Slurm has other words for an unknown one.
case_fields() {
  try sstat --helpformat
  try sstat 999
  try sstat -i 999
  try sstat -P -o j,n,a,m,p,t,c,r 999
}

case_bad_arguments() {
  try sstat
  try sstat abc
  try sstat -o nosuch 1
  try sstat -o all 1
  refused sstat --units=G 1
}
