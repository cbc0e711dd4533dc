# shellcheck shell=bash
# What limits set with sacctmgr do to jobs. Slurm refuses a job past a QOS's limit only with DenyOnLimit.
manager() { timeout 20 sacctmgr -i "$@" >/dev/null; }
job() { as_nobody sbatch -Q -o /dev/null --wrap 'sleep 600' "$@"; }
clear_jobs() { USER=nobody clear_queue; }
waits_for() { wait_until prints "$1" squeue -h -t PD -o %r && try squeue -h -t PD -o '%a %q %r' && clear_jobs; }

case_membership() {
  needs_root
  manager add qos capped,other flags=DenyOnLimit
  manager add account lab,foreign
  manager add user daemon account=foreign
  manager add user nobody account=lab qos=normal,capped
  refused job -A foreign
  refused job -A nosuch
  refused job -q other
  refused job -q nosuch
  try job --hold
  try squeue -h -o '%a %q'
  clear_jobs
}

case_limits_of_a_qos_for_each_job() {
  manager modify qos capped set maxwall=60 maxtres=cpu=8,mem=40G,node=1
  refused job -q capped -t 61
  refused job -q capped -c 9 --mem=1G
  refused job -q capped -N 2
  refused job -q capped --mem=41G
  try job -q capped --hold
  try squeue -h -o '%q %l'
  clear_jobs
  manager modify qos capped set maxwall=-1 maxtres=cpu=-1,mem=-1,node=-1 maxtresperuser=cpu=4 grptres=node=1
  refused job -q capped -c 5
  refused job -q capped -N 2
  manager modify qos capped set maxtresperuser=cpu=-1 grptres=node=-1
}

case_limits_of_a_member_for_each_job() {
  manager modify account lab set maxwall=30
  manager modify user nobody set maxcpus=2
  refused job -q capped -t 31
  refused job -q capped -c 3
  manager modify account lab set maxwall=-1
  manager modify user nobody set maxcpus=-1
}

case_limits_on_submitting() {
  job -q capped --hold
  for limit in 'qos capped set maxsubmitjobsperuser' 'qos capped set maxsubmitjobsperaccount' \
    'qos capped set grpsubmit' 'user nobody set maxsubmit' 'account lab set grpsubmit'; do
    # shellcheck disable=SC2086 # several words
    manager modify $limit=1 && refused job -q capped && manager modify $limit=-1
  done
  clear_jobs
}

case_limits_on_running() {
  for limit in 'QOSMaxJobsPerUserLimit qos capped set maxjobspu' 'QOSGrpJobsLimit qos capped set grpjobs' \
    'QOSMaxCpuPerUserLimit qos capped set maxtrespu=cpu' 'AssocMaxJobsLimit user nobody set maxjobs' \
    'AssocGrpCpuLimit account lab set grptres=cpu'; do
    # shellcheck disable=SC2086 # several words
    manager modify ${limit#* }=1 && job -q capped && job -q capped && waits_for "${limit%% *}" &&
      manager modify ${limit#* }=-1
  done
}
