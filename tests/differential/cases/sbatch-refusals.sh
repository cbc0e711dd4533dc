# shellcheck shell=bash disable=SC2016
# What sbatch refuses, in which words and with which status.

each_refused() {
  local options
  for options in "$@"; do
    # shellcheck disable=SC2086
    refused sbatch $options --wrap true
  done
}

case_options() {
  each_refused --workdir=x --share --mem_bind=x --Time=5 --cpus=2 --node=1 --ntasks-per=2 -Z --hold=1 --pty
  refused sbatch -t
}

case_values() {
  each_refused --time=1h --time=1.5 --time=1:00:00:00 --time= -time=5 --mem=1.5G --mem=4GiB --mem-per-cpu=x --tmp=x \
    -n0 -c0 -n=2 -n2k --ntasks-per-node=x -Nx -N3-2 --signal=x --signal=USR1@70000 --open-mode=x \
    --mail-type=ABORT --exclusive=x --hint=x -mx --propagate=x --kill-on-invalid-dep=y --gres-flags=x \
    --nice=99999999999 --get-user-env=x --export-file=nosuch
  SBATCH_TIMELIMIT=x refused sbatch --wrap true
}

case_combinations() {
  each_refused '--mem=1G --mem-per-cpu=1G' '-N1 -w n1,n2' '-m arbitrary' '-t5 --time-min=10'
  refused sbatch --wrap true job.sh
}

case_scripts() {
  : >empty
  printf ' \n\n' >blank
  printf 'true\n' >bare
  printf '\n#!/bin/sh\n' >late
  printf '#!/bin/sh\n\0' >binary
  for script in nosuch empty blank bare late binary; do refused sbatch "$script"; done
  refused sbatch </dev/null
}

case_headers() {
  for header in '#SBATCH --nosuch' '#SBATCH -t' '#SBATCH -J ""' '#SBATCH -J "a' '#SBATCH: -J a' '#SBATCH --nice 10' \
    '#SBATCH --job-name = ab' '#SBATCH --mem=4 G' '#SBATCH --mail-type=BEGIN, END' '#SBATCH -t 5 (minutes)' \
    '#SBATCH –mem=4G' '#SBATCH --nodes= 1' '#SBATCH -n $N' '#SBATCH --mem=1G --mem-per-cpu=1G'; do
    printf '#!/bin/sh\n%s\n' "$header" | tee job.sh | tail -n 1
    refused sbatch job.sh
  done
}

case_names() {
  each_refused -pnosuch -pmain,nosuch -Cnosuch -wn9 -xn9 --reservation=nosuch -Lnosuch --gres=gpu:1 --gpus=1 \
    --gres=nosuch:1 --mem-per-gpu=1G -a3-1 -ax -dx -dafterok:
}

case_sizes() {
  each_refused -c17 --mem=100G --mem-per-cpu=100G -n33 -N3 --ntasks-per-node=17 --mincpus=17 --tmp=1000T -xn1,n2 \
    --cores-per-socket=99
  refused sbatch --test-only -n 200 --wrap true
}

case_nothing_was_created() {
  try squeue -h -o %i
}

case_options_that_contradict_each_other() {
  refused sbatch -w n1 -x n1 --wrap true
  refused sbatch -N2 -n5 --ntasks-per-node=2 --wrap true
}
