# shellcheck shell=bash
# squeue, on a queue that the first case builds and the others only read.

# Elapsed times, at the same width.
mask_elapsed() { mask 's/ 0:[0-5][0-9]( |$)/ 0:ss\1/g; s/ 1:[0-5][0-9]( |$)/ 0:ss\1/g'; }
# One line for each letter or field, with the values of all jobs side by side.
each_letter() { for letter in "$@"; do echo "$letter: $(squeue -t all -S i -o "%$letter" | paste -sd'|')"; done; }
each_field() { for field in "$@"; do echo "$field: $(squeue -t all -S i -O "$field:" | paste -sd'|')"; done; }
order_by() { for keys in "$@"; do echo "$keys: $(squeue -h -t all -S "$keys" -o %i | paste -sd' ')"; done; }

case_empty_queue() {
  try squeue
  try squeue -h
  try squeue -s
  try squeue --start
}

case_jobs_in_every_state() {
  mask_elapsed
  local quiet=(-D /tmp -o /dev/null)
  submit "${quiet[@]}" -J wide -N2 --ntasks-per-node=2 -c2 -t 100 --mem=3G --comment='a b' --wrap 'srun -n2 -N2 sleep 600'
  wait_until prints 1.0 squeue -h -s 1.0 -o %i
  submit "${quiet[@]}" -J a-name-of-some-length -t 30 -w n1 --wrap 'sleep 600'
  submit "${quiet[@]}" -J held -H -n3 --mem-per-cpu=1536 -t 1-2:03 --time-min=5 --nice=10 -w n1 -x n2 --wckey=key --wrap true
  submit "${quiet[@]}" -J after -d afterok:1 --no-requeue --deadline=2099-01-01 -t 5 --wrap true
  submit "${quiet[@]}" -J failed -t 6 -w n2 --wrap 'exit 3'
  wait_for_state 5 FAILED
  submit "${quiet[@]}" -J whole -N2 -c16 -t 10 --wrap true
  submit "${quiet[@]}" -J later -b 2099-01-01 --wrap true
  submit "${quiet[@]}" -J dropped -H -n1 -t 7 --wrap true
  scancel 8
  submit "${quiet[@]}" -J array -a 1-6%2 -t 20 -w n1 --wrap 'sleep 600'
  wait_until prints $'9_1\n9_2' squeue -h -j 9 -t R -o %i
  wait_until prints JobArrayTaskLimit squeue -h -j 9 -t PD -o %r
  wait_for_state 2 RUNNING
  wait_for_reason 4 Dependency
  wait_for_reason 6 Resources
  wait_for_reason 7 BeginTime
  try squeue -o '%.18i %.9P %.8j %.2t %.10M %.6D %R' -t all
}

case_usual_formats() {
  mask_elapsed
  mask_date_line
  try squeue
  try squeue --long
  try squeue -lh
  try squeue -r
  try squeue --steps
  try squeue --start -j 3,4,7
  try squeue -M allot -j 1
  try squeue -M all -h -j 1
}

case_letters() {
  each_letter b c d f h i j k l m n o q r s t v w x y z A B C D E F H I J K N O P R T W X Z
  try squeue -j 3,4,7 -o '%i %e %L %M %S %V %Y'
  try squeue -j 1,3 -o '%i %p %Q'
}

case_identity() {
  shows_identity
  try squeue -j 1 -o '%a %g %G %u %U'
  try squeue -j 3 -o %all
}

case_fields() {
  each_field admin_comment ArrayJobID ArrayTaskID BatchFlag BatchHost BoardsPerNode BurstBuffer BurstBufferState \
    Cluster ClusterFeature Command Comment Contiguous Container Cores CoreSpec cpus-per-task cpus-per-tres Deadline \
    DelayBoot Dependency DerivedEC exit_code Feature gres HetJobID HetJobIDSet HetJobOffset JobArrayID JobID Licenses \
    MaxCPUs MaxNodes MCSLabel mem-per-tres MinCpus MinMemory MinTime MinTmpDisk Name Network Nice NodeList NTPerBoard \
    NTPerCore NTPerNode NTPerSocket NumCPUs NumNodes NumTasks Origin OriginRaw OverSubscribe Partition PreemptTime \
    Prefer Profile QOS Reason ReasonList Reboot ReqNodes ReqSwitch Requeue Reservation ResizeTime RestartCnt SCT \
    SelectJobInfo SiblingsActive SiblingsActiveRaw SiblingsViable SiblingsViableRaw Sockets SPerBoard State \
    StateCompact STDERR STDIN STDOUT SubmitTime system_comment Threads TimeLimit tres-alloc tres-bind tres-freq \
    tres-per-job tres-per-node tres-per-socket tres-per-task Wait4Switch WCKey WorkDir
  try squeue -j 1,3,7 -O AccrueTime,EligibleTime,StartTime,EndTime,LastSchedEval
}

case_steps() {
  try squeue -s -o '%i|%j|%l|%A|%N|%P|%S|%b'
  try squeue -s -j 1 -O StepID,JobID,ArrayJobID,ArrayTaskID,StepName,StepState,Nodes,NumTasks,Cluster
  try squeue -s 1.0 -o %i
  try squeue -s -S -i -o %i
  try squeue -s -j 999 -o %i
  try squeue -s -j 2 -o '%i %t'
}

case_widths() {
  try squeue -j 1 -o 'x%i y%%z%j'
  try squeue -j 1 -o '%5i|%.5i|%.i|%05i|%3j|%.3j|%.3T|%.2D'
  try squeue -j 3,7 -o '%.1P|%2p|%.3l|%3L|%3M|%3m|%3R|%.4S'
  try squeue -j 9 -t PD -o '%.4i|%2K'
  try squeue -j 1 -o 'no fields'
  try squeue -j 1 -o '%i %'
  try squeue -j 1 -o '%i\t%j'
  try squeue -j 1 -O jobid,NAME
  try squeue -j 1 -O jobid:5,name:.7,state:.
  try squeue -j 1 -O 'jobid:|,name:3|,state:.9x y,'
  try squeue -j 1 -O jobid:-5,name:0
  try squeue -j 1,3 --noconvert -o %m
}

case_filters() {
  local options
  for options in '-j 1' -j1,3 '--jobs=1,1' '--job 2' '-j1 -j2' -j1.0 '-j 5' '-j 5 -t all' -j9_4 -j9_4,9_5 -j9_1 -j9_99 \
    -j10 -j999,998 --jobs= -j '-t r' '-t PENDING' '--states=cd,f,ca' '-t CG' '-n wide,held' '-n WIDE' '-p main' \
    '-p other' '-q normal' '-q other' '-A other' '-w n2' '-w n[1-2]' '-R none' '-L none' --me '-u nobody' '-a -t r'; do
    # shellcheck disable=SC2086 # each holds several words
    echo "$options: $(squeue -h -S i -o %i $options | paste -sd' ')"
  done
}

case_sorting() {
  order_by i -i j,i t,i -t,i T,-i p,i -p,i l,i D,i C,i m,i P,-i
  try squeue -h -t R -S N,i -o '%i %N'
  try squeue -h -r -j 9 -S i -o '%i %F %K'
}

case_variables() {
  SQUEUE_FORMAT=%j try squeue -j 1
  SQUEUE_FORMAT=%j try squeue -j 1 -o %i
  SQUEUE_FORMAT2=name try squeue -j 1
  SQUEUE_STATES=F try squeue -o %i
  SQUEUE_NAMES=held try squeue -o %i
  SQUEUE_NAMES=held try squeue -o %i -n wide
  SQUEUE_SORT=-i try squeue -o %i
  SQUEUE_SORT=i SQUEUE_ARRAY=1 try squeue -o %i -j 9
  SQUEUE_USERS=nobody try squeue -o %i
  SLURM_TIME_FORMAT=%Y/%m try squeue -j 7 -o %S
}

case_errors() {
  try squeue -j 999
  try squeue -j 999_1
  try squeue -j abc
  try squeue -j 0
  try squeue -sabc
  try squeue -j 1 -o '%i %-5j'
  try squeue -j 1 -O nosuch,jobid
  try squeue -o %i -O jobid
  try squeue -l -o %i
  try squeue -o %i -u nosuchuser
  try squeue -t r,nosuch
  try squeue -w nosuch
  try squeue -h -S 9
  try squeue -M nosuch
  try squeue --nosuch
}

case_array_folding() {
  local job
  for job in 0-15:4 0-100:10 1,3,5-7 "$(seq -s, 1 3 60),61,$(seq -s, 64 3 120)" 5; do
    job=$(submit -H -o /dev/null -a "$job" --wrap true)
    try squeue -h -j "$job" -o '%i %K'
    SLURM_BITSTR_LEN=0 try squeue -h -j "$job" -o %i
    SLURM_BITSTR_LEN=12 try squeue -h -j "$job" -o %i
  done
  job=$(submit -b 2099-01-01 -o /dev/null -a 1-5 --wrap true)
  wait_for_reason "$job" BeginTime
  scontrol uhold "${job}_3"
  try squeue -h -j "$job" -o '%i %r'
  squeue -h -j "$job" --array-unique -o '%i %r' | sort
  squeue -h -j "$job" -r -o '%i %r' | sort
  clear_queue
}
