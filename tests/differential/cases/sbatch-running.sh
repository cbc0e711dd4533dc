# shellcheck shell=bash
# shellcheck disable=SC2016
# What a batch job finds when it runs: its variables, files and arguments.

# run ARGUMENT...: runs a job, and prints its output.
run() {
  rm -f out
  wait_for_end "$(submit -o out "$@")"
  cat out
}

# variables PATTERN OPTIONS...: for each group of options, the job's variables that match.
variables() {
  local options
  for options in "${@:2}"; do
    echo "$options:"
    # shellcheck disable=SC2086
    run $options --wrap env | grep -E "^($1)=" | LC_ALL=C sort | paste -sd ' '
  done
}

case_every_variable() {
  shows_identity
  mask 's/^(SLURM_SUBMIT_HOST|SLURM_TASK_PID|SLURM_PRIO_PROCESS)=.+/\1=VARIES/'
  run --wrap env | grep -E '^(SLURM|ENVIRONMENT|HOSTNAME|PWD)' | grep -vE '^SLURM_(CONF|WORKING_CLUSTER)=' | LC_ALL=C sort
}

case_sizes() {
  variables 'SLURM_(N[TP][A-Z_]*|NNODES|[A-Z_]*CPUS[A-Z_]*|TASKS_PER_NODE|MEM_PER_[A-Z]*|JOB_NODELIST|OVERCOMMIT)' \
    '-n3 -c2 --mem=1G' -N2 '-N2 --ntasks-per-node=2 --mem-per-cpu=100' --ntasks-per-node=2 --exclusive \
    '--exclusive -c4' '--exclusive -N2 -n4' -n20 '-N2 -n5' -c4 --mincpus=3 '-O -n4' --mem=0 '-w n1,n2' \
    --ntasks-per-core=1 '-n4 --ntasks-per-node=2' \
    '-N1 --threads-per-core=1' -N1-2 '-N1-2 -n4' '-N1 --ntasks-per-socket=1' '-N2 -c3'
}

case_passed_on_to_srun() {
  variables 'SLURM_(DIST[A-Z_]*|HINT|THREADS_PER_CORE|OPEN_MODE|JOB_DEPENDENCY|GPUS|EXPORT_ENV)' \
    '-m cyclic --hint=nomultithread --open-mode=append -d afterany:1' '-m plane=2 --gpus=0 --export=ALL'
}

case_export() {
  export A=a B=b SLURM_MINE=mine
  variables 'A|B|C|SLURM_MINE|SLURM_EXPORT_ENV' --export=NONE --export=A,C=c --export=ALL,B=new --export=all,C=x=y \
    '--export=C="1,2",B' --export=B,ALL
  printf 'C=from a file\0' >variables
  variables 'A|C' --export-file=variables
}

case_arguments_and_stdin() {
  printf '#!/bin/sh\nprintf "[%%s]" "$@"\ncat\necho\n' >job.sh
  echo input >in
  run job.sh 'a b' '' --hold
  run -i in job.sh
  run --wrap 'cat "$0"'
}

case_inherited_settings() {
  umask 027
  ulimit -Sn 500
  ulimit -Ss 4096
  run --wrap 'umask; ulimit -Sn; ulimit -Ss'
  run --propagate=STACK --wrap 'ulimit -Ss; test "$(ulimit -Sn)" != 500 && echo own'
}

case_file_patterns() {
  for pattern in %x-%j %J %A_%a %5j %n.%t.%s 100%% %z 'a\%j' %u; do
    wait_for_end "$(submit -J name -o "$pattern" --wrap true)"
  done
  wait_for_end "$(submit -a 7,12 -o 'task-%A-%3a' --wrap true)"
  wait_for_end "$(submit -a 1 --wrap true)"
  wait_for_end "$(submit --wrap true)"
  LC_ALL=C ls
}

case_output_and_error() {
  run --wrap 'echo out; echo error >&2'
  run -e err --wrap 'echo out; echo error >&2'
  for mode in append append truncate; do
    wait_for_end "$(submit -o err --open-mode=$mode --wrap "echo $mode")"
    paste -sd ' ' err
  done
}

case_array_variables() {
  for array in 2-10:4 1,5,6; do
    wait_for_end "$(submit -a $array -o "$array.%2a" --wrap 'env | grep ^SLURM_ARRAY_TASK | sort | paste -sd " "')"
    cat "$array".*
  done
}

case_wait() {
  i=0
  for command in true 'exit 3' 'kill -9 $$'; do
    i=$((i + 1))
    { sbatch -Q --wait --wrap "$command"; echo "$command: $?"; } >"status.$i" &
  done
  { sbatch -QW -a 1-3 --wrap 'exit $((SLURM_ARRAY_TASK_ID % 3))'; echo "array: $?"; } >status.array &
  wait
  cat status.*
}
