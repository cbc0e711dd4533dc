# shellcheck shell=bash disable=SC2016

variables='env | grep ^SLURM | sort | grep -vE "^SLURM_(CONF|SUBMIT_HOST|JOB_ACCOUNT)="'

# Slurm sometimes hears of the end that it has itself asked for.
mask_own_revocation() { mask '/has been revoked/d'; }

case_variables() {
  mask_own_revocation
  salloc sh -c "$variables"
  salloc -N2 --ntasks-per-node=2 -c2 --mem=100 -J name -m cyclic sh -c "$variables"
}

case_steps() {
  salloc -n3 srun -l printenv SLURM_STEP_NUM_TASKS | sort
}

case_exit_status() {
  try salloc -Q sh -c 'exit 3'
  try salloc -Q sh -c 'kill -TERM $$'
  try salloc -Q sh -c 'kill -HUP $$'
  try salloc -Q no-such-command
}

case_chdir() {
  try salloc -D /usr pwd
}

case_shell_reads_stdin() {
  echo 'echo in job $SLURM_JOB_ID' | try salloc
}

case_no_shell() {
  try salloc --no-shell -n2
  try squeue -h -o '%i %j %T %C'
  clear_queue
}

case_revoked() {
  salloc sh -c 'scancel $SLURM_JOB_ID; until grep -q revoked messages; do sleep 0.05; done; echo goes on' 2>messages
  cat messages
  try salloc -K sh -c 'scancel $SLURM_JOB_ID; exec sleep 100'
}

case_waiting() {
  mask_own_revocation
  blocker=$(submit -N2 --exclusive --wrap 'sleep 100')
  wait_for_state "$blocker" RUNNING
  salloc echo ran 2>messages &
  wait_until grep queued messages
  scancel "$blocker"
  wait
  cat messages
}

case_refusal() {
  refused salloc -p nosuch true
}
