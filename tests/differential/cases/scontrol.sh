# shellcheck shell=bash
# scontrol: showing and changing jobs and nodes.

held() { submit -H -o /dev/null -t 10 --wrap true "$@"; }
standing() { squeue -h -t all -j "$1" -o '%i %T %r'; }

running() {
  local job
  job=$(submit -o /dev/null -t 10 --wrap 'sleep 600' "$@")
  wait_for_state "$job" RUNNING
  echo "$job"
}

mask_job_record() {
  mask 's/(AllocNode:Sid|Scheduler|SecsPreSuspend)=[^ ]*/\1=X/g; s/RunTime=00:00:[0-9]{2}/RunTime=X/'
  mask 's/Priority=4[0-9]{9}/Priority=HIGH/'
}

case_empty() {
  try scontrol show job
  try scontrol show step
  try scontrol show reservation
  try scontrol show lic
  try scontrol completing
  mask 's/at [^ ]+ is/at HOST is/'
  try scontrol ping
}

case_show_job() {
  mask_job_record
  printf '#!/bin/sh\nsleep 600\n' >job.sh
  submit -J wide -N2 --ntasks-per-node=2 -c2 -t 100 --mem=3G --comment='a b' --mail-type=END -o 'o-%j-%x.txt' job.sh a b
  wait_for_state 1 RUNNING
  submit -H -n3 --mem-per-cpu=1536 -t 1-2:03 --time-min=5 --nice=10 -w n1 -x n2 -e err -i in --wrap true
  submit -d afterok:1 -N2 --no-requeue --deadline=2099-01-01 -t 5 --wrap true
  submit -t 5 -w n2 --wrap 'exit 3'
  wait_for_state 4 FAILED
  wait_for_reason 3 Dependency
  try scontrol show job
  try scontrol -d show job 1
  try scontrol show jobid -dd 2 -o
  clear_queue
}

case_show_array() {
  job=$(held -a 1-5%2)
  for id in "$job" "${job}_2" "${job}_99"; do scontrol show job "$id" | head -1; done
  clear_queue
}

case_show_step() {
  shows_identity
  mask 's/ Dist=[A-Za-z]+//; s/(SrunHost:Pid)=.*/\1=X/'
  job=$(submit -o /dev/null -t 5 --wrap 'srun -J inner --mem=1G -t 3 sleep 600')
  wait_until prints "$job.0" squeue -h -s "$job.0" -o %i
  try scontrol show step "$job.0"
  try scontrol -o show step "$job.0"
  try scontrol show step "$job.9"
  try scontrol show step 999
  clear_queue
}

case_show_node_and_partition() {
  mask 's/(Arch|CPULoad|FreeMem|NodeAddr|LastBusyTime|TmpDisk)=[^ ]+/\1=X/g; s/ Port=[0-9]+//; s/^   OS=.*/   OS=X/'
  mask 's/DefMemPer[A-Za-z]+=[^ ]+/DefMem=X/' # Slurm keeps the default outside the partition
  running -w n1 -c2 --mem=3G
  try scontrol show node
  try scontrol show partition
  try scontrol show part -o main
  clear_queue
}

case_show_config() {
  scontrol show config | grep -E '^(Configuration|ClusterName|DefMemPerCPU|KillWait|MinJobAge|SLURM_VERSION|SelectType)'
}

case_host_lists() {
  try scontrol show hostnames 'a[08-10,3],b'
  try scontrol show hostname 'r[1-2]n[1-2]'
  try scontrol show hostnames 'a b'
  try scontrol show hostnames ''
  try scontrol show hostnames
  SLURM_NODELIST='a[1-2]' try scontrol show hostnames
  try scontrol show hostlist a2,a1,a2
  try scontrol show hostlistsorted b1,a2,a1,a2,a10
  printf 'a1\na2 a3\n' >hosts
  try scontrol show hostlist "$PWD/hosts"
}

case_keywords() {
  job=$(held)
  for words in "show job=$job" "sho j $job" "SHOW JOBID $job" "show jobs $job" 'show n n1' 'show partitionname=main'; do
    # shellcheck disable=SC2086 # each holds several words
    echo "$words: $(scontrol $words | head -1 | cut -d' ' -f1)"
  done
  printf 'show hostnames a[1-2]\nnosuch\nquit\n' | try scontrol
  clear_queue
}

case_hold_and_release() {
  job=$(submit -J sleeper -b 2099-01-01 -o /dev/null --wrap true)
  try scontrol uhold "$job"
  try standing "$job"
  try scontrol release "jobid=$job"
  wait_for_reason "$job" BeginTime
  try scontrol uhold name=sleeper
  try standing "$job"
  try scontrol requeue "$job"
  try scontrol suspend "$job"
  scancel "$job"
  try scontrol hold "$job"
  try scontrol release "$job"
  try scontrol resume "$job"
}

case_suspend_and_resume() {
  job=$(running)
  try scontrol suspend "$job"
  try squeue -h -j "$job" -o '%T %Q %N'
  try scontrol resume "$job"
  try standing "$job"
  try scontrol resume "$job"
  clear_queue
}

case_requeue() {
  job=$(running)
  try scontrol requeuehold "$job"
  wait_for_state "$job" PENDING
  try squeue -h -j "$job" -O prioritylong,restartcnt
  job=$(running --no-requeue)
  try scontrol requeue "$job"
  clear_queue
}

case_update_a_waiting_job() {
  job=$(held -b 2099-01-01) # in Slurm, a new Nice lifts the hold
  other=$(held -J other)
  show() { squeue -h -j "$job" -o '%j|%k|%l|%y|%c|%C|%D|%m|%n|%x|%E|%Z'; }
  for settings in 'Name=new Comment=note' timelimit=1:30:00 TimeLimit-=30 timel=-5 Nice=7 'NumTasks=3 NumCPUs=3' \
    MinMemoryNode=2048 MinMemoryCPU=100 'ReqNodeList=n1 ExcNodeList=n2' ExcNodeList= "Dependency=afterok:$other" \
    Dependency= WorkDir=/tmp; do
    # shellcheck disable=SC2086 # each holds several words
    try scontrol update "JobId=$job" $settings
    show
  done
  try scontrol update job "$job" name=again
  try scontrol update JobName=other Comment=by-name
  try squeue -h -S i -o '%j %k'
  clear_queue
}

case_update_a_running_job() {
  job=$(running)
  try scontrol update "job=$job" TimeLimit=5 JobName=renamed
  try squeue -h -j "$job" -o '%j %l'
  try scontrol update "job=$job" Partition=main
  scancel "$job"
  wait_for_end "$job"
  try scontrol update "job=$job" Name=late
}

case_update_node() {
  mask 's/idle\*/idle/' # Slurm has yet to hear from the node again
  try scontrol update NodeName=n2 State=DRAIN
  try scontrol update NodeName=n2 State=RESUME
  try scontrol update NodeName=nosuch State=DRAIN Reason=why
  try scontrol update NodeName=n2
  try scontrol update NodeName=n2 nosuch=1
  try scontrol update node='n[1-2]' state=drain reason='two words'
  try sinfo -hN -o '%N %T %E'
  try scontrol update NodeName=n1 State=UNDRAIN
  try scontrol update NodeName=ALL Reason=changed
  scontrol show node n2 | grep -o 'State=[^ ]*\|Reason=[a-z]*'
  try scontrol update NodeName=n2 State=UNDRAIN
  try sinfo -hN -o '%N %T %E'
}

case_write_batch_script() {
  printf '#!/bin/sh\necho kept\n' >job.sh
  job=$(submit -H job.sh)
  rm job.sh
  try scontrol write batch_script "$job" -
  try scontrol write batch_script "$job"
  try scontrol write batch_script "$job" copy.sh
  try cat "slurm-$job.sh" copy.sh
  clear_queue
}

case_errors() {
  job=$(held)
  for words in nosuch show 'show nosuch' 'show job 999' 'show job abc' 'show job 1 2' 'show node nosuch' \
    'show partition nosuch' 'show res nosuch' 'ping x' hold 'hold 999' 'hold abc' 'release 999,998' 'uhold 999 998' \
    'hold 999_1' 'requeue 999' 'requeuehold 999_1' '-Q hold 999' '-Q show job 999' 'write nosuch' update 'update a=1' \
    'update job' "update job=$job" 'update job=999 name=x' "update job=$job nosuch=1" "update job=$job nosuch" \
    'update jobname=nosuch comment=x' "update job=$job dependency=afterok:$job"; do
    # shellcheck disable=SC2086 # each holds several words
    try scontrol $words
  done
  for setting in TimeLimit=x NumTasks=x MinMemoryNode=2G Requeue=x Partition=nosuch ReqNodeList=nosuch; do
    refused scontrol update "job=$job" "$setting"
  done
  clear_queue
}

case_administrators_hold() {
  needs_root
  job=$(as_nobody sbatch --parsable -b 2099-01-01 -o /dev/null -t 10 --wrap true)
  try scontrol hold "$job"
  try standing "$job"
  try as_nobody scontrol release "$job"
  try as_nobody scontrol update "job=$job" TimeLimit=20
  try as_nobody scontrol suspend "$job"
  try scontrol uhold "$job"
  try as_nobody scontrol release "$job"
  wait_for_reason "$job" BeginTime
  scancel "$job"
}
