# shellcheck shell=bash disable=SC2016
# srun in a job of its own.

# Tasks run at once, so their lines come in any order.
sorted() {
  "$@" | sort
  return "${PIPESTATUS[0]}"
}

# Slurm may still be freeing the last job's CPUs.
mask_brief_waits() { mask '/queued and waiting|has been allocated/d'; }

# Leaves out what tells of Slurm's own daemons and ports, and what varies.
variables='env | grep -E "^(SLURM|SRUN|TMPDIR)" | sort |
  grep -vE "^SLURM_(CONF|WORKING_CLUSTER|SRUN_COMM_PORT|STEP_LAUNCHER_PORT|TASK_PID|SUBMIT_HOST|JOB_[UG]ID|JOB_USER|JOB_ACCOUNT)="'
where='echo $SLURM_PROCID $SLURMD_NODENAME $SLURM_NODEID $SLURM_LOCALID $SLURM_GTIDS $SLURM_CPUS_ON_NODE'

case_variables() {
  srun sh -c "$variables"
}

case_variables_of_options() {
  mask '/TMPDIR/d' # Slurm sets it for the first task on each node alone
  srun -N2 --ntasks-per-node=2 -c2 --mem=100 -J name -l -m cyclic sh -c "[ \$SLURM_PROCID != 3 ] || $variables"
}

case_export() {
  export KEPT=1 OTHER=2
  try srun --export=KEPT,NEW=3 /bin/sh -c 'echo $KEPT,$OTHER,$NEW,$SLURM_PROCID'
  try srun --export=ALL,OTHER=4 sh -c 'echo $KEPT,$OTHER'
  try srun --export=NONE /bin/sh -c 'echo $KEPT,$OTHER,$SLURM_NTASKS'
}

case_distribution() {
  mask_brief_waits
  for options in '-N2' '-n3' '-c4' '-w n2' '--exclusive' '-O -N1 -n3' '-N2 --ntasks-per-node=3' \
    '-N2 --ntasks-per-node=3 -m cyclic' '-N2 --ntasks-per-node=4 -m plane=2'; do
    echo "== $options"
    # shellcheck disable=SC2086
    sorted srun $options sh -c "$where"
  done
}

case_exit_status() {
  try srun sh -c 'exit 3'
  try srun sh -c 'ulimit -c 0; kill -SEGV $$'
  try srun sh -c 'kill -USR1 $$'
  try srun -n2 sh -c 'exit $((SLURM_PROCID * 7))'
  try srun
}

case_missing_program() {
  srun no-such-program 2>&1 | sort
  echo "${PIPESTATUS[0]}"
}

case_labels() {
  try sorted srun -n11 -l printf a
  try srun -l sh -c 'echo a; echo; echo b >&2; printf c'
}

case_chdir() {
  try srun -D /usr pwd
}

case_input() {
  echo from a file >input
  for mode in all none 0 1 input; do
    echo piped | try sorted srun -l -n2 -i "$mode" cat
  done
}

case_output() {
  mask_brief_waits
  both='echo out $SLURM_PROCID; echo err $SLURM_PROCID >&2'
  try srun -n2 -o none sh -c "$both"
  try srun -n2 -o 0 -e 1 sh -c "$both"
  try srun -n2 -o shared sh -c "$both"
  try srun -n2 -o 'task%t' -e 'errors%2t' sh -c "$both"
  try srun -n2 -l -o 'labelled%t' sh -c "$both"
  try srun -N2 -o '%n.%J' sh -c "$both"
  try srun -o twice echo 1
  try srun -o twice echo 2
  try srun -o twice --open-mode=append echo 3
  grep -r '' . | sort
}

case_multi_prog() {
  cat >programs <<'END'
# a comment
0     echo first %t %o
1-2,4 echo "b  c" '%t' x\ y %o
*     echo rest %t
END
  try sorted srun -l -n6 --multi-prog programs extra
  printf '0 echo a\n1-2 echo b\n' >three
  try sorted srun -l --multi-prog three
  try srun -n4 --multi-prog three
  try srun -n2 --multi-prog three
  printf '0 echo a\n0-1 echo b\n' >twice
  try srun -n2 --multi-prog twice
  refused srun --multi-prog missing
}

case_hooks() {
  printf '#!/bin/sh\necho "export A=b c"; echo "print hello"; echo "unset B"; echo other\n' >before
  printf '#!/bin/sh\necho hook "$*" $SLURM_STEP_ID\n' >around
  chmod +x before around
  B='set' try srun --task-prolog="$PWD/before" sh -c 'echo "$A,$B"'
  try srun --prolog=./around --epilog=./around true 1
}

case_pty_without_a_terminal() {
  try srun --pty echo a </dev/null
}

case_waiting() {
  blocker=$(submit -N2 --exclusive --wrap 'sleep 100')
  wait_for_state "$blocker" RUNNING
  srun echo ran 2>messages &
  wait_for_file messages
  scancel "$blocker"
  wait
  cat messages
}

case_cancelled_while_waiting() {
  srun -H true 2>messages &
  wait_for_file messages
  scancel -t PENDING -u "$USER"
  wait $!
  echo $?
  cat messages
}

case_immediate() {
  blocker=$(submit -N2 --exclusive --wrap 'sleep 100')
  wait_for_state "$blocker" RUNNING
  try srun -I2 true
  try srun -I true
  clear_queue
}

case_refusals() {
  refused srun -c17 true
  refused srun -p nosuch true
  try srun --jobid=9999 true
  try srun --jobid=1 true
}

case_host_file() {
  printf 'n2\nn1\nn2\n' >hosts
  export SLURM_HOSTFILE=hosts
  try sorted srun -Q -l printenv SLURMD_NODENAME
  try sorted srun -Q -n2 -l printenv SLURMD_NODENAME
  try sorted srun -Q -n2 -w n1 -l printenv SLURMD_NODENAME
  sbatch -Q -W -n3 -o out --wrap 'srun -l printenv SLURMD_NODENAME' && sort out
  refused srun -n4 true
}

case_status_for_errors() {
  export SLURM_EXIT_ERROR=9
  refused srun -p nosuch true
  refused sbatch -p nosuch --wrap true
  refused sbatch nosuch
  refused srun --pty -o out true
}
