# shellcheck shell=bash disable=SC2016
# What sbatch makes of its command line, its variables and a script's header. Every job is held.

# shows KEYS ARGUMENT...: submits a job, and prints those fields of it.
shows() {
  local keys=$1 job
  shift
  job=$(submit --hold "$@") || return
  scontrol show job "$job" | grep -oE "(^| )($keys)=[^ ]*" | tr -d '\n'
  echo
}

# wrapped KEYS OPTIONS...: the same for each group of options.
wrapped() {
  local options
  for options in "${@:2}"; do
    printf '%s:' "$options"
    # shellcheck disable=SC2086
    shows "$1" $options --wrap true
  done
}

# headers KEYS HEADER...: the same for a script with each header.
headers() {
  local header
  for header in "${@:2}"; do
    printf '%s:' "$header"
    printf '#!/bin/sh\n%b\ntrue\n' "$header" >job.sh
    shows "$1" job.sh
  done
}

case_replies() {
  printf '#!/bin/sh\ntrue\n' >job.sh
  try sbatch -H job.sh
  try sbatch -H --parsable job.sh
  try sbatch -H -M allot job.sh
  try sbatch -H --clusters=all --parsable job.sh
  try sbatch -HQ job.sh
}

case_script_sources() {
  mkdir tools elsewhere
  printf '#!/bin/sh\ntrue' | tee job.sh tools/tool.sh >elsewhere/there.sh
  keys='JobName|Command'
  shows "$keys" job.sh
  shows "$keys" ./job.sh one --two
  shows "$keys" "$PWD/job.sh"
  shows "$keys" <job.sh
  shows "$keys" /dev/stdin <job.sh
  shows "$keys" --wrap true
  PATH=$PATH:$PWD/tools shows "$keys" tool.sh
  shows "$keys|WorkDir" -D elsewhere there.sh
}

case_times() {
  wrapped TimeLimit -t90 '-t 10:00' '--time 1:30' --time=7:0:0 --time=0:90:00 --time=100:00:00 -t1-0 -t0-12:30 \
    -t1-30:00:00 -t2- -t0 --time=-1 -tUNLIMITED -t0:90
  wrapped 'TimeLimit|TimeMin' '-t 60 --time-min=10'
  wrapped EligibleTime --begin=2099-01-01 '-b 2099-01-01T12:30:15'
  wrapped Deadline --deadline=2099-01-01T12:30
}

case_memory() {
  wrapped 'MinMemory[A-Za-z]+' --mem=4G --mem=4gb --mem=4000 --mem=1536MB --mem=512K --mem=0 --mem-per-cpu=2G \
    '--mem=1G --mem=2G'
}

case_counts() {
  wrapped 'NumCPUs|NumTasks|CPUs/Task' -N2 -n3 '-n3 -c2' '-N2 --ntasks-per-node=3' --tasks-per-node=3 --tasks=2 \
    '-w n1,n2' '-w n[1-2] --ntasks-per-node=2' '-N1-2 -n1' '--gres=gpu:0' '--gpus=0' --gres=none
  wrapped 'ReqNodeList|ExcNodeList' '-w n2' '-x n1' '--nodelist=n1 --exclude=n2'
  printf 'n1\nn2\n' >nodes
  wrapped ReqNodeList '-F nodes' '-w ./nodes'
}

case_prefixes_and_clusters() {
  wrapped 'JobName|Partition|StdOut|StdErr' '--job=a --part=main --out=o --err=e' -HJab '-HJ ab' -J=ab -exclusive \
    '-o none' '-e /dev/null -o sub/o'
}

case_labels_and_flags() {
  wrapped Nice --nice --nice=7
  wrapped Requeue --no-requeue '--no-requeue --requeue'
  wrapped OverSubscribe --exclusive
  wrapped Comment --comment=hello
  wrapped MailType --mail-type=end,Begin '--mail-type=END --mail-type=FAIL' --mail-type=ALL --mail-type=END,ABORT
}

case_arrays() {
  wrapped 'ArrayTaskId|ArrayTaskThrottle' -a1-10%2 --array=0-15:4 --array=1,3,5-7 '--array=[1-3]' --array=5,1,3,3 -a7
}

case_dependencies() {
  one=$(submit -H --wrap true)
  two=$(submit -H -a 1-3 --wrap true)
  wrapped Dependency "-d$one" "-d afterok:$one" "--depend=after:$one+5" "-d afternotok:$one,afterany:$two" \
    "-d afterok:$one?afterok:${two}_2" "-d afterok:$one:$two" "-a 1-3 -d aftercorr:$two" '-d singleton'
}

case_header_forms() {
  headers 'JobName|TimeLimit' '#SBATCH -t 5 # five' '#SBATCH -t 5#five' '#SBATCH -J a#b' '#SBATCH -J "a#b"' \
    '#SBATCH -J a\\#b' "#SBATCH -J 'a' -t 7" '#SBATCH--time=5' '#SBATCH\t-Jab\n#SBATCH\n\n# note\n#SBATCH -t5' \
    '##SBATCH -t 5\n# SBATCH -t 6\n #SBATCH -t 7\n#sbatch -t 8' 'set -e\n#SBATCH -t 5' '#SBATCH -t 5\n#SBATCH -t 6' \
    '#SBATCH -t\n#SBATCH 5' '#SBATCH -J x \\\n#SBATCH -t 5' '#SBATCH -J $USER' '#SBATCH -J "a\\"b"' \
    "#SBATCH -t 5 # it's short" '#SBATCH --comment="" -J x'
}

case_foreign_headers() {
  headers 'JobName|TimeLimit' '#PBS -N pbs -l walltime=1:00:00' '#PBS -N pbs\n#SBATCH -J slurm' 'true\n#PBS -N late' \
    '#PBS -N pbs\n#SBATCH --ignore-pbs' '#BSUB -J lsf -W 30' '#PBS -N pbs\n#BSUB -J lsf' '#$ -N grid' \
    '#PBS -V -S /bin/sh -r n -j oe -q main'
  headers 'NumTasks|CPUs/Task|MinMemory[A-Za-z]+' '#PBS -l nodes=2:ppn=4' '#PBS -l mem=4gb,nodes=2' \
    '#PBS -l select=2:ncpus=4:mpiprocs=2:mem=4gb' '#BSUB -n 4 -M 2048'
  headers 'ArrayTaskId|MailUser|MailType' '#PBS -t 1-3' '#PBS -m abe -M me@example.org'
}

case_precedence() {
  printf '#!/bin/sh\n#SBATCH -J header -t 1 --array=1-N --gres=gpu:1\n' >job.sh
  keys='JobName|TimeLimit'
  shows "$keys" -a 1 --gres=none job.sh
  export SBATCH_JOB_NAME=variable SBATCH_ARRAY_INX=2 SBATCH_GRES=none
  shows "$keys" job.sh
  shows "$keys" -J typed -t 2 job.sh
  SBATCH_MEM_PER_CPU=1G shows 'MinMemory[A-Za-z]+' --mem=2G job.sh
  SBATCH_NO_REQUEUE=0 shows Requeue job.sh
  SBATCH_NO_REQUEUE=1 shows Requeue job.sh
  SLURM_NTASKS=5 SLURM_MEM_PER_NODE=7 shows 'NumTasks|MinMemory[A-Za-z]+' job.sh
}

case_test_only() {
  mask 's/Job [0-9]+ to/Job N to/'
  try sbatch --test-only -n 20 --wrap true
  try sbatch --test-only --begin=2099-01-01 -w n2 --wrap true
}
