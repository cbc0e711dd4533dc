# shellcheck shell=bash
# Reservations that scontrol makes: how they are shown, and what they do to jobs.

reserve() { scontrol create "ReservationName=$1" "${@:2}"; }

remove() {
  clear_queue
  for name; do scontrol delete ReservationName="$name"; done
}

case_none() {
  try scontrol show reservation
  try scontrol show reservation nosuch
  try sinfo -T
  try scontrol show licenses
}

case_create_and_show() {
  try scontrol create reservation StartTime=2099-01-05T08:00 Duration=120 Users=root Nodes=n1
  try scontrol create ReservationName=service Start=2099-02-01 End=2099-02-03T12:30:00 Users=root,nobody \
    Nodes=ALL Flags=maint,ignore_jobs
  try scontrol create res=course starttime=03/01/99-10:00 duration=1-2 groups=root nodecnt=1 flags=magnetic
  try scontrol create ReservationName=endless StartTime=2099-04-01 Duration=UNLIMITED Users=nobody Nodes=n2
  try scontrol show reservation
  try scontrol -o show res service
  try sinfo -T
  try sinfo -T -h
  try sinfo
  remove service course endless
}

case_update() {
  for settings in Duration=3:00:00 Duration+=30 Duration-=60 StartTime=2099-01-06T09:00 EndTime=2099-01-07 \
    Users+=nobody Users-=root Nodes=n2 Flags=MAINT Flags-=MAINT; do
    try scontrol update ReservationName=root_1 "$settings"
    scontrol -o show reservation root_1 | grep -oE '(StartTime|EndTime|Nodes|Flags|Users)=[^ ]*' | paste -s
  done
  try scontrol delete reservation root_1
  try scontrol show reservation
}

case_repeats() {
  for flag in DAILY WEEKDAY WEEKLY; do
    reserve r StartTime=2099-01-05T20:00 Duration=12:00:00 Users=root Nodes=n1 Flags=$flag
    try scontrol show reservation r
    remove r
  done
}

case_maintenance_ahead() {
  reserve service StartTime=now+1hour Duration=60 Users=root Nodes=ALL Flags=MAINT,IGNORE_JOBS
  long=$(submit -t 120 --wrap 'sleep 600')
  short=$(submit -t 10 --wrap 'sleep 600')
  wait_for_state "$short" RUNNING
  wait_for_reason "$long" 'ReqNodeNotAvail, Reserved for maintenance'
  try squeue -S i -o '%i %t %R'
  scontrol show job "$long" | grep JobState=
  try scontrol delete ReservationName=service
  wait_for_state "$long" RUNNING
  clear_queue
}

case_maintenance_under_way() {
  job=$(submit -w n1 --wrap 'sleep 600')
  wait_for_state "$job" RUNNING
  reserve service StartTime=now Duration=60 Users=root Nodes=ALL Flags=MAINT,IGNORE_JOBS
  wait_until prints n2 sinfo -h -t maint -n n2 -o %N
  try sinfo
  try sinfo -N -o '%N %t %T'
  try sinfo -T
  scontrol show node | grep -o 'State=[^ ]*'
  waiting=$(submit -t 1 --wrap true)
  wait_for_reason "$waiting" 'ReqNodeNotAvail, Reserved for maintenance'
  inside=$(submit -t 1 --reservation=service --wrap true)
  wait_for_state "$inside" COMPLETED
  remove service
}

case_for_its_users() {
  reserve mine StartTime=now Duration=60 Users=root Nodes=n1
  wait_until prints n1 sinfo -h -t resv -o %N
  try sinfo
  try sinfo -N -o '%N %T'
  scontrol show node n1 | grep -o 'State=[^ ]*'
  outside=$(submit -t 10 --wrap 'sleep 600')
  # shellcheck disable=SC2016 # the job expands it
  inside=$(submit -t 10 --reservation=mine -o out --wrap 'echo "$SLURM_JOB_RESERVATION"; sleep 600')
  wait_for_state "$outside" RUNNING
  wait_for_file out
  try cat out
  try squeue -S i -o '%i %t %v %N'
  try squeue -h -R mine -o %i
  scontrol show job "$inside" | grep Reservation=
  kept_out=$(submit -t 10 -w n1 --wrap true)
  wait_for_reason "$kept_out" 'ReqNodeNotAvail, May be reserved for other job'
  try scontrol update JobId="$kept_out" Reservation=mine
  wait_for_state "$kept_out" COMPLETED
  refused scontrol delete ReservationName=mine
  remove mine
}

case_a_job_waits_for_its_reservation() {
  reserve later StartTime=now+1day Duration=60 Users=root Nodes=n2
  job=$(submit -t 10 --reservation=later --wrap 'sleep 600')
  wait_for_reason "$job" Reservation
  try scontrol update ReservationName=later StartTime=now
  wait_for_state "$job" RUNNING
  try squeue -h -o '%v %N'
  remove later
}

case_magnetic() {
  reserve drawn StartTime=now Duration=60 Users=root Nodes=ALL Flags=MAGNETIC
  job=$(submit -t 10 --wrap 'sleep 600')
  wait_for_state "$job" RUNNING
  try squeue -h -o %t
  remove drawn
}

case_over_jobs_and_other_reservations() {
  mask '/^(Note, unless nodes|If no partition is requested)/d' # allot names the jobs instead
  job=$(submit -t 60 -w n1 --wrap 'sleep 600')
  wait_for_state "$job" RUNNING
  refused reserve r StartTime=now Duration=10 Users=root Nodes=n1
  refused reserve r StartTime=now Duration=10 Users=root NodeCnt=2
  try reserve r StartTime=now Duration=10 Users=root NodeCnt=1
  scontrol show reservation r | grep Nodes=
  refused reserve s StartTime=now+5minutes Duration=10 Users=root Nodes=n2
  try reserve s StartTime=now+5minutes Duration=10 Users=root Nodes=n2 Flags=OVERLAP
  try reserve t StartTime=now+2hours Duration=10 Users=root Nodes=ALL
  remove r s t
}

case_mistakes() {
  good=(StartTime=2099-01-01 Duration=10 Users=root Nodes=n1)
  for left_out in 0 1 2 3; do refused reserve r "${good[@]:0:left_out}" "${good[@]:left_out+1}"; done
  mask '/^! (Invalid time specification|slurm_update error: No error)/d'
  for setting in StartTime=soon StartTime=2001-01-01 Duration=long EndTime=2099-01-02 Flags=nosuch \
    PartitionName=nosuch Colour=red; do
    refused reserve r "${good[@]}" "$setting"
  done
  refused reserve r "${good[@]:0:2}" Users=nosuchuser Nodes=n1
  refused reserve r "${good[@]:0:3}" Nodes=nosuch
  reserve r "${good[@]}"
  refused reserve r "${good[@]}" StartTime=2099-02-01
  refused scontrol update ReservationName=r Duration=long
  refused scontrol update ReservationName=nosuch Duration=10
  refused scontrol delete ReservationName=nosuch
  remove r
}

case_refused_jobs() {
  reserve r StartTime=now Duration=60 Users=root Nodes=n1
  refused sbatch --reservation=nosuch --wrap true
  refused sbatch --reservation=r -t 10 -w n2 --wrap true
  needs_root
  refused as_nobody sbatch --reservation=r -t 10 --wrap true
  refused as_nobody scontrol create ReservationName=mine StartTime=now Duration=10 Users=nobody Nodes=n2
  refused as_nobody scontrol update ReservationName=r Users=nobody
  refused as_nobody scontrol delete ReservationName=r
  remove r
}
