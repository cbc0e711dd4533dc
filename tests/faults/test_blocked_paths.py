"""A job's output, error or input is a FIFO that nobody opens, or that nobody reads."""

import contextlib
import os

import pytest
from harness import wait_for
from strain import BYSTANDER, SteppedClock, assert_serves

CASES = {
    "output": ["--output=fifo", "--wrap=true"],
    "error": ["--error=fifo", "--wrap=true"],
    "input": ["--input=fifo", "--wrap=true"],
    "output of a step": ["--wrap=srun --output=fifo true"],
    "input of a step": ["--wrap=srun --input=fifo true"],
    "output that is full": ["--output=full", "--wrap=exec yes"],
    "output of a step that is full": ["--wrap=srun --output=full yes"],
}


def make_fifo(path):
    os.mkfifo(path)
    path.chmod(0o666)
    return path


@pytest.fixture
def block():
    """A function that submits a job of each case to a cluster, and gives their ids once all run."""
    held = []

    def submit(cluster):
        held.append(os.open(make_fifo(cluster.work / "full"), os.O_RDWR | os.O_NONBLOCK))
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(held[-1], b"\n" * 4096)
        jobs = []
        for number, options in enumerate(CASES.values()):
            # A FIFO of its own, since one job's input would open another's output.
            make_fifo(cluster.work / f"fifo{number}")
            own = [word.replace("=fifo", f"=fifo{number}") for word in options]
            jobs.append(cluster.sbatch("--time=60", "--mem=200M", *own, user=BYSTANDER))
        cluster.wait_for_state(",".join(map(str, jobs)), "RUNNING")
        steps = sum("step" in name for name in CASES)
        wait_for(lambda: cluster.out("squeue", "-hs", "-o", "%i").count(".0") == steps, "the steps to start")
        return jobs

    yield submit
    for descriptor in held:
        os.close(descriptor)


def assert_answers_come(cluster, jobs):
    for job in jobs:
        for question in ("why", "doctor", "fit"):
            said = cluster.run("allot", question, job, user=BYSTANDER, check=False)
            assert said.returncode in (0, 1) and said.stdout + said.stderr, said


def test_such_jobs_hold_nobody_up_and_can_be_asked_about_and_cancelled(cluster, block):
    jobs = block(cluster)
    assert_serves(cluster, user=None)
    assert_answers_come(cluster, jobs)
    assert "is not a regular file" in cluster.out("allot", "doctor", jobs[0], user=BYSTANDER)

    cluster.run("scancel", *jobs, user=BYSTANDER)
    cluster.wait_for_state(",".join(map(str, jobs)), "CANCELLED")
    assert_answers_come(cluster, jobs)
    assert cluster.out("sinfo", "-ho", "%C") == "0/32/0/32"


def test_such_jobs_end_at_their_time_limit(make_cluster, block):
    cluster = make_cluster(start=False)
    clock = SteppedClock(cluster)
    jobs = block(cluster.start())
    clock.step(120)
    for job in jobs:  # a supervisor looks at the time of day when it is told a limit
        cluster.run("scontrol", "update", f"JobId={job}", "TimeLimit=1")
    cluster.wait_for_state(",".join(map(str, jobs)), "TIMEOUT")
    assert cluster.out("sinfo", "-ho", "%C") == "0/32/0/32"
