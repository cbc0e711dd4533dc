# shellcheck shell=bash
# Partitions that scontrol makes: how they are shown, and what they do to jobs.

# allot works out a default for memory, and tells the most that a job can have on a node.
show_partition() {
  mask 's/DefMemPerCPU=4000/DefMemPerNode=UNLIMITED/'
  try scontrol show partition "$1"
}

remove() {
  clear_queue
  for name; do scontrol delete PartitionName="$name"; done
}

case_create_and_show() {
  try scontrol create PartitionName=short Nodes=n1 MaxTime=30 DefaultTime=10
  show_partition short
  try scontrol create partition=wide nodes=ALL MaxTime=7-0 MinNodes=2 MaxNodes=2 PriorityTier=5 \
    PriorityJobFactor=7 GraceTime=60 OverSubscribe=EXCLUSIVE AllowGroups=users,adm DefMemPerNode=2000 \
    MaxMemPerNode=30000 TRESBillingWeights=CPU=1.0,Mem=0.25G
  show_partition wide
  try scontrol create PartitionName=empty DefMemPerCPU=100
  show_partition empty
  try scontrol -o show partition short
  try scontrol show partition nosuch
}

case_sinfo() {
  mask_date_line
  try sinfo
  try sinfo -s
  try sinfo -l
  try sinfo -N -S N,P
  try sinfo -p short,empty
  try sinfo -n n2
  try sinfo -o '%R %a %l %L %s %g %h %I %p %D'
  try sinfo -o '%D %c %N'
  try sinfo -S -l -o '%P %l'
  try sinfo -S P -o %P
  scontrol show node n1 | grep Partitions=
  remove wide empty
}

case_update() {
  try scontrol update PartitionName=short MaxTime=UNLIMITED DefaultTime=1:30:00 Nodes=n[1-2] Priority=3
  show_partition short
  try scontrol update part=short nodes=n2
  try sinfo -h -p short -o %N
  try scontrol update PartitionName=short Default=YES
  try sinfo -h -o %P
  job=$(submit --hold --wrap true)
  try squeue -h -j "$job" -o '%P %l'
  try scontrol update PartitionName=main Default=YES
  try sinfo -h -o %P
  remove short
  try sinfo
}

case_default_time_and_memory() {
  scontrol create PartitionName=p Nodes=ALL MaxTime=60 DefMemPerCPU=500
  submit --hold -p p -c 2 --wrap true
  scontrol update PartitionName=p DefaultTime=20 DefMemPerNode=3000
  submit --hold -p p -c 2 --wrap true
  submit --hold -p p -t 60 --mem=1G --wrap true
  try squeue -S i -o '%i %P %l %m'
  remove p
}

case_memory_per_cpu_raises_cpus() {
  scontrol create PartitionName=amo Nodes=n1 MaxMemPerCPU=5120
  for size in '-c4 --mem=20G' '-c4 --mem=40G' '-n4 --mem=40G' '--ntasks-per-node=4 --mem=40G' \
    '-c4 --mem-per-cpu=10G' '-n4 --mem-per-cpu=10G' '--mem=5121'; do
    # shellcheck disable=SC2086,SC2016 # several options; the job expands the variable
    job=$(submit -p amo $size -o out --wrap 'echo "$SLURM_CPUS_ON_NODE CPUs"')
    wait_for_end "$job"
    echo "$size: $(cat out), $(scontrol show job "$job" | grep -o 'TRES=.*')"
  done
  remove amo
}

case_whole_nodes() {
  scontrol create PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE
  job=$(submit -p whole --mem=1G --wrap 'sleep 600')
  wait_for_state "$job" RUNNING
  try squeue -h -o '%C %D %m %h'
  remove whole
}

case_several_partitions() {
  scontrol create PartitionName=a Nodes=n1
  scontrol create PartitionName=b Nodes=n2
  first=$(submit -p a --exclusive --wrap 'sleep 600')
  wait_for_state "$first" RUNNING
  second=$(submit -p a,b --exclusive --wrap 'sleep 600')
  wait_for_state "$second" RUNNING
  third=$(submit -p a,b --wrap 'sleep 600')
  wait_for_reason "$third" Resources
  try squeue -S i -o '%i %P %t %R'
  try squeue -h -S i -p b -o %i
  scancel "$first"
  wait_for_state "$third" RUNNING
  try squeue -h -j "$third" -o '%P %N'
  remove a b
}

case_higher_tier_goes_first() {
  scontrol create PartitionName=low Nodes=n1
  scontrol create PartitionName=high Nodes=n1 PriorityTier=2
  first=$(submit -p low --exclusive --wrap 'sleep 600')
  wait_for_state "$first" RUNNING
  submit -p low --exclusive --wrap 'sleep 600'
  late=$(submit -p high --exclusive --wrap 'sleep 600')
  scancel "$first"
  wait_for_state "$late" RUNNING
  try squeue -h -S i -t PD,R -o '%P %t'
  remove low high
}

case_states() {
  scontrol create PartitionName=p Nodes=n1 State=DOWN
  job=$(submit -p p --wrap 'sleep 600')
  wait_for_reason "$job" PartitionDown
  try sinfo -p p
  try scontrol update PartitionName=p State=INACTIVE
  wait_for_reason "$job" PartitionInactive
  try sinfo -p p
  try scontrol update PartitionName=p State=drain
  wait_for_state "$job" RUNNING
  try sinfo -p p
  refused scontrol delete PartitionName=p
  remove p
}

case_a_lowered_limit_stops_a_waiting_job() {
  scontrol create PartitionName=p Nodes=ALL
  long=$(submit --hold -p p -t 60 --wrap true)
  wide=$(submit --hold -p p -t 5 -N2 --wrap true)
  scontrol update PartitionName=p MaxTime=30 MaxNodes=1
  scontrol release "$long" "$wide"
  wait_for_reason "$long" PartitionTimeLimit
  wait_for_reason "$wide" PartitionNodeLimit
  scontrol update PartitionName=p MaxTime=60 MaxNodes=UNLIMITED
  wait_for_state "$long" COMPLETED
  wait_for_state "$wide" COMPLETED
  try squeue -h -t all -S i -j "$long,$wide" -o '%l %D %T'
  remove p
}

case_mistakes() {
  mask '/^! (slurm_update error: No error)?$/d'
  refused scontrol create
  refused scontrol create Nodes=n1
  refused scontrol create PartitionName=main Nodes=n1
  refused scontrol create PartitionName=DEFAULT
  refused scontrol update PartitionName=main
  refused scontrol update PartitionName=nosuch State=UP
  for setting in State=sideways Default=maybe MaxTime=soon DefaultTime=soon MaxNodes=x PriorityTier=x \
    GraceTime=x MaxMemPerCPU=x PreemptMode=x Colour=red; do
    refused scontrol update PartitionName=main "$setting"
  done
  refused scontrol delete
  refused scontrol delete PartitionName=nosuch
  refused scontrol delete Colour=red
}

case_refused_jobs() {
  scontrol create PartitionName=p Nodes=n1 MaxTime=30 MaxMemPerNode=8000
  refused sbatch -p p -t 31 --wrap true
  refused sbatch -p p -N2 --wrap true
  refused sbatch -p p -n17 --mem=1G --wrap true
  refused sbatch -p p --mem=8001 --wrap true
  refused sbatch -p p -w n2 --wrap true
  refused sbatch -p p,nosuch --wrap true
  scontrol update PartitionName=p Nodes=ALL MaxNodes=1
  refused sbatch -p p -N2 --wrap true
  scontrol update PartitionName=p MaxNodes=2 MinNodes=2
  refused sbatch -p p -N1 --wrap true
  scontrol update PartitionName=p MinNodes=1 State=DRAIN
  refused sbatch -p p --wrap true
  scontrol update PartitionName=p State=INACTIVE
  refused sbatch -p p --wrap true
  refused srun -p p true
  remove p
}

# Slurm keeps what it could not finish, so this comes after the cases that list partitions.
case_unknown_nodes() {
  refused scontrol create PartitionName=q Nodes=nosuch
  scontrol create PartitionName=r Nodes=n1
  refused scontrol update PartitionName=r Nodes=nosuch
}

case_other_users() {
  needs_root
  scontrol create PartitionName=p Nodes=ALL AllowGroups=adm
  refused as_nobody sbatch -p p --wrap true
  refused as_nobody scontrol create PartitionName=mine Nodes=n1
  refused as_nobody scontrol update PartitionName=main State=DOWN
  refused as_nobody scontrol delete PartitionName=p
  refused as_nobody scontrol reconfigure
  remove p
}
