"""What is measured. Each workload takes the name to give its jobs, and returns its figures."""

import functools
import math
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator

from commands import SINCE, Submitted, cancel, check, confirm_completed, confirm_held, drain
from commands import now, poll, queued, run, sbatch
from daemons import cpu_s, memory, with_descendants

Figures = dict[str, Any]
SUBMITTERS = 4


@dataclass(frozen=True)
class Settings:
    tag: str  # begins the name of every job
    seconds: float
    scale: float
    daemons: tuple[str, ...]  # process ids

    def job_name(self, workload: str) -> str:
        return f"{self.tag}-{workload}"

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def bounded(self, count: int) -> Iterator[int]:
        """Counts up to `count`, but no longer than the time allows."""
        deadline = now() + self.seconds
        for i in range(count):
            if i and now() > deadline:
                return
            yield i


def summary(seconds: Iterable[float]) -> Figures:
    ms = sorted(s * 1000 for s in seconds)
    p99 = ms[math.ceil(len(ms) * 0.99) - 1]  # the maximum, below 100 samples
    return {"n": len(ms), "median_ms": round(statistics.median(ms), 2), "p99_ms": round(p99, 2)}


def rate(count: int, seconds: float) -> Figures:
    return {"n": count, "seconds": round(seconds, 3), "per_s": round(count / seconds, 1)}


def submit_held(name: str, count: int, settings: Settings) -> list[Submitted]:
    return [sbatch(name, "--hold") for _ in settings.bounded(count)]


def submit_held_in_parallel(name: str, count: int, settings: Settings) -> tuple[float, list[str]]:
    shares = [(name, (count + i) // SUBMITTERS, settings) for i in range(SUBMITTERS)]
    with multiprocessing.get_context("fork").Pool(SUBMITTERS) as pool:
        began = now()
        parts = pool.starmap(submit_held, shares, chunksize=1)
        took = now() - began
    jobs = [submitted.job for part in parts for submitted in part]
    confirm_held(name, jobs)
    return took, jobs


def floor(_: str, settings: Settings) -> Figures:
    """`sh -c true` per second on all cores, and this script's own cost per command"""
    cores, each = len(os.sched_getaffinity(0)), settings.scaled(3000)
    loop = f"i=0; while [ $i -lt {each} ]; do /bin/sh -c true || exit; i=$((i+1)); done; echo ok"
    took, lines = run("sh", "-c", f"({loop}) & " * cores + "wait")
    check(lines == ["ok"] * cores, "a loop failed")
    one_command = summary(run("true").seconds for _ in settings.bounded(200))
    return rate(cores * each, took) | {"one_command": one_command}


def idle(_: str, settings: Settings) -> Figures:
    """the daemons' CPU time while there is nothing to do"""
    pids, seconds = list(map(int, with_descendants(settings.daemons))), min(settings.seconds, 15)
    check(pids, "the daemons are not known; give --pids")
    before = sum(map(cpu_s, pids))
    time.sleep(seconds)
    return {"seconds": seconds, "percent_of_core": round((sum(map(cpu_s, pids)) - before) / seconds * 100, 4)}


def start(name: str, settings: Settings) -> Figures:
    """from calling sbatch until the job runs: after a pause, and right after another job"""

    def once(pause_s: float) -> float:
        time.sleep(pause_s)
        stamp = Path(tempfile.mkdtemp(dir="."), "stamp").absolute()
        began = time.time()
        sbatch(name, wrap="date +%s.%N", output=str(stamp))
        check(poll(lambda: stamp.exists() and stamp.stat().st_size), "the job wrote nothing")
        drain(name)
        return float(stamp.read_text()) - began

    # Slurm may be busy with the last job for two rounds of batch_sched_delay (3 s), so pause for
    # longer, and by a random amount so as not to fall in step with a periodic scheduler.
    rested = [once(random.uniform(7, 8)) for _ in settings.bounded(settings.scaled(10))]
    busy = [once(0) for _ in settings.bounded(settings.scaled(10))]
    confirm_completed(name, len(rested + busy))
    return {"idle": summary(rested), "back_to_back": summary(busy)}


def srun(name: str, settings: Settings) -> Figures:
    """wall time of `srun true`, one after another"""
    times = [run("srun", "-J", name, "true").seconds for _ in settings.bounded(settings.scaled(50))]
    confirm_completed(name, len(times))
    return summary(times)


def wide(name: str, settings: Settings) -> Figures:
    """wall time of `srun -N4 true`, one after another (needs four nodes, so only runs if it is named)"""
    nodes = run("srun", "-J", name, "-N4", "printenv", "SLURMD_NODENAME").lines
    check(len(set(nodes)) == 4, f"the tasks ran on {nodes}")
    times = [run("srun", "-J", name, "-N4", "true").seconds for _ in settings.bounded(settings.scaled(50))]
    confirm_completed(name, len(times) + 1)
    return summary(times)


@functools.cache
def array(name: str, settings: Settings) -> Figures:
    """an array of /bin/true, from calling sbatch until it has left the queue"""
    count, folder = settings.scaled(1000), Path(name).absolute()
    folder.mkdir(exist_ok=True)  # after a failure, `sacct` tries again
    began = now()
    sbatch(name, f"--array=0-{count - 1}", output=f"{folder}/%a")
    finished = poll(lambda: not queued(name), settings.seconds)
    if not finished:  # let the running tasks end, and count those too
        cancel(name, "-t", "PENDING")
    took = now() - began
    launched = len(os.listdir(folder))
    check(launched == count if finished else launched, f"{launched} of {count} tasks left an output file")
    confirm_completed(name, launched)
    return rate(launched, took) | {"finished": finished, "in_sacct_after_s": round(now() - began, 3)}


def sacct(_: str, settings: Settings) -> Figures:
    """wall time of `sacct` over the jobs that `array` finished (runs it if need be)"""
    name, times = settings.job_name("array"), []
    jobs = array(name, settings)["n"]
    for _round in settings.bounded(20):
        took, lines = run("sacct", "-S", SINCE, "--name", name)
        check(sum("COMPLETED" in line for line in lines) >= jobs, "sacct left out jobs")
        times.append(took)
    return summary(times) | {"jobs": jobs, "rows": len(lines) - 2}


def submit(name: str, settings: Settings) -> Figures:
    """latency of `sbatch --hold`, one after another"""
    submitted = submit_held(name, settings.scaled(500), settings)
    confirm_held(name, [each.job for each in submitted])
    return summary(each.seconds for each in submitted)


def parallel(name: str, settings: Settings) -> Figures:
    """`sbatch --hold` per second from four submitters"""
    took, jobs = submit_held_in_parallel(name, settings.scaled(2000), settings)
    return rate(len(jobs), took)


def queue(name: str, settings: Settings) -> Figures:
    """wall time of `squeue` and `squeue -j ID` with 10,000 separate held jobs"""
    took, jobs = submit_held_in_parallel(name, settings.scaled(10000), settings)

    def listing(wanted: list[str], *options: str) -> float:
        took, lines = run("squeue", *options)
        check({line.split()[0] for line in lines} >= set(wanted), "squeue left out jobs")
        return took

    def listing_of(job: str) -> float:
        return listing([job], "-j", job)

    return {
        "fill": rate(len(jobs), took),
        "squeue": summary(listing(jobs) for _ in settings.bounded(20)),
        "squeue_one": summary(listing_of(random.choice(jobs)) for _ in settings.bounded(100)),
        "memory_mib": memory(settings.daemons),
    }


WORKLOADS: dict[str, Callable[[str, Settings], Figures]] = {
    "floor": floor,
    "idle": idle,
    "start": start,
    "srun": srun,
    "wide": wide,
    "array": array,
    "sacct": sacct,
    "submit": submit,
    "parallel": parallel,
    "queue": queue,
}
ON_ONE_NODE = [name for name in WORKLOADS if name != "wide"]
