# shellcheck shell=bash
# Features and licences, which only a site file declares.

# where SBATCH_ARGUMENT...: prints the nodes on which such a job runs.
where() {
  local job
  job=$(submit "$@" --wrap true) || return
  wait_for_state "$job" COMPLETED
  squeue -h -t all -j "$job" -o %N
}

case_features() {
  # Slurm's two nodes share one line of its configuration, so they get their features here. allot refuses this.
  scontrol update NodeName=n1 {Available,Active}Features=intel,ib,rack1 2>/dev/null
  scontrol update NodeName=n2 {Available,Active}Features=amd,ib,rack2 2>/dev/null
  try sinfo -o '%N %f %b %G'
  scontrol show node n2 | grep Features=
}

case_expressions() {
  for expression in amd 'ib&amd' 'ib,amd' 'amd|rack2' '(intel|amd)&rack2' '(intel&rack2)|(amd&ib)' \
    'amd&[rack1|rack2]'; do
    try where -C "$expression"
  done
  try where -N2 -C 'intel|amd'
  try where -N2 -C 'amd*1'
  try where -N2 -C '[intel*1&amd*1]'
  try where -N2 -C 'ib*2'
  try where -C ib -x n1
}

case_prefer() {
  try where --prefer=amd
  busy=$(submit -w n2 --exclusive --wrap 'sleep 600')
  wait_for_state "$busy" RUNNING
  job=$(submit --prefer=amd --wrap 'sleep 600')
  wait_for_state "$job" RUNNING
  try squeue -h -j "$job" -o %N
  needy=$(submit -C amd --wrap true)
  wait_for_reason "$needy" Resources
  try scontrol update JobId="$needy" Features=intel
  wait_for_state "$needy" COMPLETED
  held=$(submit --hold -C ib --prefer=amd --wrap true)
  try scontrol update JobId="$held" Prefer=intel
  scontrol show job "$held" | grep -E 'Features=|Prefer='
  refused scontrol update JobId="$held" Prefer=nosuch
  refused scontrol update JobId="$held" Features=nosuch
  clear_queue
}

case_licences() {
  try scontrol show licenses
  first=$(submit -L matlab:2 --wrap 'sleep 600')
  wait_for_state "$first" RUNNING
  second=$(submit -L matlab,ansys --wrap 'sleep 600')
  wait_for_reason "$second" Licenses
  try scontrol -o show lic matlab
  try squeue -S i -o '%i %t %W %r'
  scontrol show job "$second" | grep Licenses=
  refused scontrol update JobId="$second" Licenses=nosuch
  try scontrol update JobId="$second" Licenses=ansys:1
  wait_for_state "$second" RUNNING
  try scontrol show licenses
  clear_queue
}

case_refusals() {
  for expression in nosuch 'amd&nosuch' 'amd&intel' '(amd' '[amd|intel' 'amd*0' '[rack1|rack2]&[amd|intel]'; do
    refused sbatch -C "$expression" --wrap true
  done
  refused sbatch -N2 -C amd --wrap true
  refused sbatch -N2 -C '[rack1|rack2]' --wrap true
  refused sbatch -N2 -C 'amd*2' --wrap true
  refused sbatch -w n1 -C amd --wrap true
  refused sbatch --prefer=nosuch --wrap true
  refused sbatch -L nosuch --wrap true
  refused sbatch -L matlab:3 --wrap true
  clear_queue
}
