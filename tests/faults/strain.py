"""Clusters that are short of something, and what they then use."""

import os
from pathlib import Path

import pytest
from harness import ALICE, wait_for

IS_SANITIZED = "ALLOT_TEST_SANITIZED" in os.environ
# Somebody other than the tester, where that can be had.
BYSTANDER = ALICE if os.geteuid() == 0 else None
UNTIL_GO = "until [ -e go ]; do sleep 0.1; done"


def start_under(cluster, *wrapper):
    """Starts the daemon through a command such as prlimit."""
    up = cluster.up_command()
    cluster.up_command = lambda: [*wrapper, *up]
    return cluster.start()


def assert_serves(cluster, user=BYSTANDER):
    job = cluster.sbatch("--wait", "--mem=100M", wrap="echo served", user=user)
    assert (cluster.work / f"slurm-{job}.out").read_text() == "served\n"
    assert cluster.out("sacct", "-nPX", "-j", job, "-o", "State", user=user) == "COMPLETED"


def endings(cluster, job):
    """Of the last run of the job, or of each task."""
    return cluster.out("sacct", "-nPX", "-j", job, "-o", "State,ExitCode").split()


def wait_for_drain(cluster, reason):
    wait_for(
        lambda: reason in cluster.out("sinfo", "-ho", "%E", check=False),
        f"a node to be drained for {reason!r}",
    )


def resume_until_done(cluster, job):
    """Spares the test the 30 s for which a node that could not start a job is drained."""

    def is_done():
        cluster.run("scontrol", "update", "NodeName=n1", "State=RESUME", check=False)
        return set(cluster.states(job)) == {"COMPLETED"}

    wait_for(is_done, lambda: f"job {job} to complete, not be {cluster.states(job)}")


def status_of(pid, key):
    """A number of /proc/PID/status, such as "Threads"; sizes are in KiB."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return int(next(line for line in lines if line.startswith(f"{key}:")).split()[1])


def cpu_time_s(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def descriptors(pid):
    return {int(name) for name in os.listdir(f"/proc/{pid}/fd")}


class SteppedClock:
    """Sets the time of day of a cluster's daemon and supervisors ahead, through libfaketime."""

    def __init__(self, cluster):
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        if library is None or IS_SANITIZED:
            pytest.skip("needs libfaketime, which cannot be loaded before a sanitizer")
        self._file = cluster.folder / "clock"
        self.ahead_s = 0
        self.step(0)
        cluster.daemon_env |= {
            "LD_PRELOAD": library,
            "FAKETIME_TIMESTAMP_FILE": self._file,
            "FAKETIME_NO_CACHE": 1,
            "FAKETIME_DONT_FAKE_MONOTONIC": 1,
            "FAKETIME_DISABLE_SHM": 1,
            "NO_FAKE_STAT": 1,
        }

    def step(self, seconds):
        self.ahead_s += seconds
        draft = self._file.with_suffix(".new")
        draft.write_text(f"+{self.ahead_s}\n")
        draft.chmod(0o644)
        draft.rename(self._file)
