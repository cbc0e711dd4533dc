"""Runs and times Slurm's commands, whichever system provides them, and confirms what they did."""

import functools
import shutil
import signal
import subprocess
import time
from typing import Callable, Collection, NamedTuple

PATIENCE_S = 120  # for one command, or for one expected state
SINCE = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(time.time() - 1))

now = time.perf_counter


class Failed(Exception):
    """The work was not done, so its time means nothing."""


class Ran(NamedTuple):
    seconds: float
    lines: list[str]


class Submitted(NamedTuple):
    seconds: float
    job: str


def check(condition: object, message: str) -> None:
    if not condition:
        raise Failed(message)


@functools.cache
def path_of(program: str) -> str:
    if path := shutil.which(program):
        return path
    raise Failed(f"{program} is not on PATH")


def on_alarm(*_: object) -> None:
    raise Failed(f"a command ran for over {PATIENCE_S} s")


def run(program: str, *arguments: str) -> Ran:
    command = [path_of(program), *arguments]
    signal.signal(signal.SIGALRM, on_alarm)
    signal.alarm(PATIENCE_S)  # subprocess's own timeout polls, which blurs short timings
    try:
        began = now()
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, close_fds=False)
        took = now() - began
    finally:
        signal.alarm(0)
    check(done.returncode == 0, f"{program} exited {done.returncode}: {done.stderr.decode().strip()}")
    return Ran(took, done.stdout.decode().splitlines())


def poll(condition: Callable[[], object], seconds: float = PATIENCE_S) -> bool:
    """Whether the condition came true in time. Sleeps for 2% of the time waited so far."""
    began = now()
    while not condition():
        if now() - began > seconds:
            return False
        time.sleep(max(0.005, (now() - began) / 50))
    return True


def sbatch(name: str, *options: str, wrap: str = "/bin/true", output: str = "/dev/null") -> Submitted:
    took, lines = run("sbatch", "--parsable", "-J", name, "-o", output, *options, "--wrap", wrap)
    check(lines, "sbatch printed no job id")
    return Submitted(took, lines[0].split(";")[0])


def queued(name: str) -> list[str]:
    return run("squeue", "-h", "-n", name, "-o", "%i %T").lines


def drain(name: str) -> None:
    check(poll(lambda: not queued(name)), "jobs stayed in the queue")


def cancel(name: str, *options: str) -> None:
    run("scancel", "-n", name, *options)
    drain(name)


def confirm_held(name: str, jobs: Collection[str]) -> None:
    check(len(set(jobs)) == len(jobs), "sbatch gave one id to two jobs")
    expected = sorted(f"{job} PENDING" for job in jobs)
    check(sorted(queued(name)) == expected, "squeue does not list exactly the submitted jobs as PENDING")


def confirm_completed(name: str, count: int) -> None:
    query = ("sacct", "-nPX", "-S", SINCE, "--name", name, "-o", "State,ExitCode")
    complete = poll(lambda: run(*query).lines.count("COMPLETED|0:0") >= count)
    check(complete, f"sacct shows fewer than {count} jobs COMPLETED")
