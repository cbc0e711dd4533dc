# shellcheck shell=bash
# sinfo, as the nodes fill up, drain and go down.

# allot measures /tmp, and Slurm is told of none.
mask_disk() { mask 's/(64000) +[0-9]+( +1 )/\1 DISK\2/; s/TMP_DISK\|[0-9]+/TMP_DISK|X/'; }

by_state() {
  for states in idle alloc mix drain drained draining drng down comp idle,mix 'idle&drain' all DR maint; do
    echo "$states: $(sinfo -h -t "$states" -o %P/%N/%t/%D | paste -sd'|')"
  done
}

usual_formats() {
  mask_disk
  mask_date_line
  for options in -a -l -N -Nl -s -Ns; do try sinfo "$options"; done
  try sinfo -o '%A %F %C'
  by_state
}

case_idle() {
  usual_formats
  try sinfo -R
  try sinfo -T
  try sinfo -d
  try sinfo -r -h
  try sinfo -M allot
}

case_letters() {
  mask_disk
  for letter in a b c d f g h l m n p r s t u v w z A B C D E F G H I L M N P R S T U V X Y Z; do
    echo "$letter: $(sinfo -o "%$letter" | paste -sd'|')"
  done
}

case_fields() {
  mask_disk
  for field in AllocMem AllocNodes Available Cluster Comment Cores CPUs CPUsState DefaultTime Disk Extra Features \
    features_act Gres GresUsed Groups MaxCPUsPerNode Memory NodeAI NodeAIOT NodeHost NodeList Nodes OverSubscribe \
    Partition PartitionName PreemptMode PriorityJobFactor PriorityTier Reason Root Size SocketCoreThread Sockets \
    StateCompact StateLong StateComplete Threads Time TimeStamp User UserLong Version Weight; do
    echo "$field: $(sinfo -O "$field:" | paste -sd'|')"
  done
  sinfo -o %all | head -1
  sinfo -O all | head -1
}

case_as_clients_call_it() {
  try sinfo -a -o '%P %G %l %p %c %m'
  try sinfo --format %P,%m --noconvert
  try sinfo '-aho %F/%C'
  try sinfo -ahNO nodehost:10,gres:12,gresused:12,statelong
  try sinfo -o '%3P|%.3P|%3l|%.1c|%1m'
  try sinfo -O 'partition:,cpus:.5|,nodelist:'
  SINFO_FORMAT=%R try sinfo
  SINFO_FORMAT=%R try sinfo -s
  SINFO_PARTITION=nosuch try sinfo
}

case_filters() {
  try sinfo -p main
  try sinfo -p nosuch
  try sinfo -n n2
  try sinfo -n nosuch
  try sinfo -N -n n1,nosuch
  try sinfo -t down -s
  try sinfo -t down -N
  try sinfo -t down -o %N
}

case_busy() {
  submit -D /tmp -o /dev/null -w n1 -c16 --mem=1G --wrap 'sleep 600'
  submit -D /tmp -o /dev/null -w n2 -c2 --mem=3G --wrap 'sleep 600'
  wait_for_state 1,2 RUNNING
  usual_formats
  try sinfo -N -O nodelist,allocmem,statecomplete
  try sinfo -S t
  try sinfo -S -N
  try sinfo -N -S -N
}

case_draining() {
  scontrol update NodeName=n2 State=DRAIN Reason='bad disk in the rear of the rack'
  usual_formats
  try sinfo -o '%N %E %H'
}

case_drained_and_down() {
  clear_queue
  scontrol update NodeName=n1 State=DOWN Reason=dead
  usual_formats
  try sinfo -N -O nodelist,statecomplete
}

case_reasons() {
  mask_date_line
  try sinfo -R
  try sinfo -Rl
  try sinfo -R -t down
}

case_errors() {
  try sinfo -o '%P %y|x'
  try sinfo -O nosuch,cpus
  try sinfo -l -o %P
  try sinfo -M nosuch
  try sinfo --nosuch
  sinfo -t nosuch 2>&1 | head -1
}
