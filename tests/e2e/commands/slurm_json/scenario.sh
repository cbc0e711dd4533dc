#!/bin/bash
# Runs the same jobs on Slurm or on allot, and saves the answer to each call as CALL.json in the current folder.
# The cluster is that of slurm.conf and site.toml, beside this file. Some jobs are left running.
set -eu

await() { # TEXT COMMAND...; until the command prints that text
  local end=$((SECONDS + 60))
  until [[ $("${@:2}" | xargs) == "$1" ]]; do
    ((SECONDS < end)) || { echo "timed out: ${*:2} is not $1" >&2; exit 1; }
    sleep 0.1
  done
}
save() { "${@:2}" >"$1.json"; }
submit() { sbatch --parsable "$@" >/dev/null; }

printf '#!/bin/sh\nsrun -n2 -c2 -t 3 sleep 600\n' >job.sh
submit -J wide -N2 --ntasks-per-node=2 -c2 --mem=1G -t 20 -L matlab:2 -C fast --comment=hello \
  --mail-type=ALL,TIME_LIMIT,TIME_LIMIT_90 -o out-%j -e err-%j job.sh
# Its step lasts long enough for Slurm to measure it.
submit -J fails -w n1 -n2 --mem=100 -t 5 --wrap 'srun -n1 sh -c "sleep 2; exit 2"; exit 3'
submit -J killed -w n1 -n2 --mem=100 -t 5 --wrap 'kill -9 $$'
submit -J held -H --mem-per-cpu=100 --exclusive --wrap true
submit -J later -d afterok:1 -w n1 -x n2 --nice=5 --time-min=2 -t 5 --no-requeue --mem=100 --wrap true
submit -J sweep -w n1 -a 0-4%1 -n2 --mem=100 -t 20 --wrap 'sleep 600'
scontrol update NodeName=n3 State=DRAIN Reason=fan
scontrol create reservation ReservationName=care StartTime=now+2hours Duration=60 Users=root Nodes=n2 \
  Flags=MAINT,IGNORE_JOBS >/dev/null

await "FAILED FAILED" squeue -h -t all -j 2,3 -o %T
await "RUNNING RUNNING RUNNING" sacct -n -j 1 -o State
await "FAILED FAILED FAILED FAILED CANCELLED" sacct -n -j 2,3 -o State
await "RUNNING RUNNING" sacct -n -j 6_0 -o State
await JobArrayTaskLimit squeue -h -t PD -j 6 -o %r

save jobs squeue --json -t all
save no_jobs squeue --json -j 998,999
save states squeue --json --only-job-state -j 1,4
save steps squeue --json -s
save accounting sacct --json -j 1,2,3,4,5,6
save sinfo sinfo --json
save nodes scontrol show node --json
save partitions scontrol show partition --json
save reservations scontrol show reservation --json
save licences scontrol show licenses --json
