# shellcheck shell=bash disable=SC2016
# srun as a step of a job.

export variables='env | grep -E "^(SLURM|SRUN|TMPDIR)" | sort |
  grep -vE "^SLURM_(CONF|WORKING_CLUSTER|SRUN_COMM_PORT|STEP_LAUNCHER_PORT|TASK_PID|SUBMIT_HOST|JOB_[UG]ID|JOB_USER|JOB_ACCOUNT|.*PACK_GROUP_0)="'
export where='echo $SLURM_PROCID $SLURMD_NODENAME $SLURM_LOCALID $SLURM_CPUS_ON_NODE $SLURM_DISTRIBUTION'

# in_job 'SBATCH OPTIONS' 'SRUN OPTIONS'...: where each step's tasks run, or the first line of its refusal.
# Slurm warns wherever it writes, and allot only on a terminal.
in_job() {
  cat >job <<'END'
#!/bin/bash
for options; do
  echo "== $options"
  srun $options sh -c "$where" 2>errors | sort -n
  grep -v Warning: errors | head -n 1
done
END
  # shellcheck disable=SC2086
  sbatch -Q -W -o out $1 job "${@:2}"
  cat out
}

case_variables() {
  sbatch -Q -W -o out -N2 --ntasks-per-node=2 -c2 --mem=500 --wrap '
    srun -N1 -n1 -w n2 sh -c "$variables"
    srun -N1 -n1 -E -c1 -J name sh -c "$variables"'
  cat out
}

case_job_with_tasks() {
  in_job '-N2 --ntasks-per-node=2 -c2' '' -n1 -N1 -n2 -n3 '-N2 -n5' '-w n2' '-n1 -w n2' '-r1 -N1 -n1' -c2 \
    '--exact -n1' '--exclusive -n1' --ntasks-per-node=1 '-m cyclic' '-n8 -m plane=2' '-O -n10' \
    '-n3 -w n2,n1,n2 -m arbitrary'
}

case_job_with_nodes_alone() {
  in_job '-N2' '' -N1 -n1 '-N1 -x n1' '-N1 -w n2'
}

case_job_with_cpus_alone() {
  in_job '-c4' '' -n3 -c2 '-c2 -n1' '--exact -n2' --ntasks-per-node=2
}

case_steps_that_can_never_run() {
  in_job '-N2 --ntasks-per-node=2' -n40 -N3 -c40 '-x n1' '-x n1,n2' -r1 '-r2 -N1' '-n1 --gres=gpu:1'
  in_job '-c4 --mem=1G' '-w n2' --mem=500G
}

case_append_carries_over() {
  sbatch -Q -W -o out --open-mode=append --wrap 'echo script; srun -o out echo step; srun -o "out%t" echo one; srun -o "out%t" echo two'
  cat out out0
}

case_jobid_and_turns() {
  job=$(submit -N2 --ntasks-per-node=1 --wrap 'sleep 100')
  wait_for_state "$job" RUNNING
  srun --jobid="$job" sh -c 'echo $SLURM_JOB_ID.$SLURM_STEP_ID $SLURMD_NODENAME' | sort
  srun --jobid="$job" sh -c 'echo >started; until [ -e done ]; do sleep 0.05; done' &
  wait_for_file started
  try srun --jobid="$job" -I true
  try srun --jobid="$job" --overlap -n1 echo beside
  touch 'done'
  wait
  clear_queue
  try srun --jobid="$job" true
}

case_pending_job() {
  job=$(submit --hold --wrap true)
  try srun --jobid="$job" true
  clear_queue
}
