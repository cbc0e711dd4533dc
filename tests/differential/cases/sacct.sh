# shellcheck shell=bash
# The first case runs the jobs that the later ones list. They are 1, 2 and 3, and 4 with its tasks.

case_jobs_and_steps() {
  submit -J first -c 2 --mem=1536M -t 90 --wckey=key --wrap 'srun true; srun -n1 false; exit 3'
  wait_for_sacct 1.batch FAILED
  submit -J a-rather-long-name -N 2 -n 3 -t 1-2 --wrap 'srun true'
  wait_for_sacct 2.batch COMPLETED
  srun -Q -n 2 -t 5 -J direct true
  wait_for_sacct 3 COMPLETED
  # shellcheck disable=SC2016 # the job expands it
  submit -J tasks -a 1-3 -t 5 --wrap 'exit $((SLURM_ARRAY_TASK_ID - 1))'
  for row in '1 FAILED' '2 COMPLETED' '4_1 COMPLETED' '4_2 FAILED' '4_3 FAILED' '4_1.batch COMPLETED' \
    '4_2.batch FAILED' '4_3.batch FAILED'; do
    wait_for_sacct "${row% *}" "${row#* }"
  done
  try sacct -j 1,2,3,4
  try sacct -j 1,2,3,4 -X
  try sacct -j 4 -P -o JobID,JobIDRaw
}

case_layouts() {
  try sacct -j 3 -b
  try sacct -j 3 -bn
  try sacct -j 3 -bp
  try sacct -j 3 -bP
  try sacct -j 3 -bPp
  try sacct -j 3 -b --parsable2 --delimiter=';;'
  try sacct -j 3 -b --parsable --delimiter=
  try sacct -j 3 -b --delimiter=,
  try sacct -j 999
  try sacct -j 999 -n
}

case_every_field_has_its_width() {
  try sacct --helpformat
  try sacct -j 999 -o ALL
  try sacct -j 999 -l
  try sacct -j 999 -P -o 'al,JobID'
  try sacct -j 999 -o 'ALL%4'
}

case_widths() {
  try sacct -j 1,2 -o 'JobID%3,JobName%-25,State%4,ExitCode%2,AllocTRES%-8,NodeList%1,NTasks%-3'
  try sacct -j 2 -X -o 'JobName%0,Timelimit%4,TimelimitRaw%+14,Partition%12s'
  try sacct -j 2 -X -P -o 'JobName%2,State%-30'
  mask 's/20[0-9]{2}-[0-9]{2}-[0-9]{2} /YYYY-MM-DD /; s/00:00:[0-9]{2}/00:00:SS/'
  try sacct -j 2 -X -o 'Start%10,Elapsed%3,ExitCode'
}

case_format_lists() {
  try sacct -j 1 -X -o jobn,J,no,n,c,t,p,alloc,ncpu,EXIT
  try sacct -j 1 -X -o 'jobid, state,'
  try sacct -j 1 -X -o jobname --format=state -b
  SACCT_FORMAT=jobname,exitcode try sacct -j 1 -X
  SACCT_FORMAT=jobname,exitcode try sacct -j 1 -X -o state
  SACCT_FORMAT=jobname,exitcode try sacct -j 1 -X -b
}

case_resources() {
  mask 's/allot-case[.][a-z0-9_]{8}/FIRST_CASE/'
  try sacct -j 1,2,3 -P -o JobID,AllocCPUS,AllocNodes,NCPUS,NNodes,NTasks,NodeList,Layout,AllocTRES
  try sacct -j 1,2,3 -P -o JobID,ReqCPUS,ReqNodes,ReqMem,ReqTRES,ReqCPUFreq,ReqCPUFreqGov
  try sacct -j 1,2 -P -o JobID,Timelimit,TimelimitRaw,DerivedExitCode,Reason,Suspended,QOS,QOSRAW,Cluster
  try sacct -j 1 -P -o JobID,WCKey,WCKeyID,Reservation,Constraints,Container,AdminComment,WorkDir
  try sacct -j 1 -X -o TotalCPU,UserCPU,SystemCPU,MaxRSS,AveCPU,ConsumedEnergy
  try sacct -j 2 -XP -o SubmitLine
}

case_owner() {
  try sacct -j 3 -o JobID,User,UID,Group,GID,Account
}

case_units() {
  for unit in K m G T GB; do try sacct -j 1,2 -XnP --units="$unit" -o ReqMem,ReqTRES,AllocTRES; done
  try sacct -j 1,2 -XnP --noconvert -o ReqMem,AllocTRES
  try sacct -j 1,2 -XnP --noconvert --units=G -o ReqMem
}

case_dates() {
  try sacct -j 3 -o JobID,Submit,Eligible,Start,End
  SLURM_TIME_FORMAT='century %C' try sacct -j 3 -X -o Start,End
}

case_ids() {
  for ids in 3,1 1,1 '1,' '"1"' 4_2 5 4_9 1.0 1.batch 1.9 1.0,1.1 1,1.0 1.extern 4.batch 4_2.batch 5.batch; do
    try sacct -nP -o JobID -j "$ids"
  done
  try sacct -nP -o JobID -j 3 -j 4_1
  try sacct -nPX -o JobID -j 1.0
}

case_filters() {
  listed() { try sacct -nPX -o JobID -S now-1hour "$@"; }
  listed --name first,DIRECT
  listed --name first --name direct
  listed --name batch
  listed -j 1,2 -r MAIN
  listed -r other
  listed -A other
  listed -j 1 -q normal
  listed -W key
  listed -C feature
  listed -i 2
  listed -I 2-3
  listed -k 90
  listed -k 60 -K 2-0
  listed -j 1 -M all
  listed -j 1 -M other,allot
  listed -M other
  listed -u nobody
  listed -j 1 -u nobody -a
  listed -j 1 -a -u nobody
  try sacct -nP -o JobID -j 2 -N n2
}

case_states_and_windows() {
  listed() { try sacct -nPX -o JobID "$@"; }
  listed -s failed
  listed -s failed -S now-1hour
  listed -s failed -S now-1hour -E now
  listed -s CD,to -S now-1hour -E now
  listed -s f -j 1,2
  listed -s r -j 1,2
  listed -s preempted -j 1,2
  listed -S now-2days -E now-1day
  listed -S 2099-01-01 -E 2099-02-01
  listed -j 1 -E now-1hour
}

case_bad_arguments() {
  try sacct -o nosuch
  try sacct -o 'jobid state'
  try sacct -o AllocGRES
  try sacct -o reqgres%20
  try sacct -o jobid -l
  try sacct -j abc
  try sacct -j 1.x
  try sacct -j 1_
  try sacct -s nosuch
  try sacct -s cg
  try sacct -u nosuch
  try sacct -g nosuch
  try sacct -i x
  try sacct -I x
  try sacct -k x
  try sacct --units=x
  try sacct -S 2099-01-02 -E 2099-01-01
  try sacct 1 2
  try sacct -B
  try sacct --env-vars
  try sacct -B --env-vars -j 1
  refused sacct -S never
  refused sacct --nosuch
  refused sacct -j
}

case_other_users() {
  needs_root
  try as_nobody sacct -nPX -o JobID -S now-1hour
  try as_nobody sacct -nPX -o JobID,User -j 1
  try as_nobody sacct -nPX -o JobID -S now-1hour -a --name first
}
