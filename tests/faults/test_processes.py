"""A job that forks until it may not, and a host with no process or thread left.

The "host" is a pids cgroup beneath the tester's own, so none of this makes more than ROOM processes.
"""

import os
import sys
from pathlib import Path

import pytest
from harness import ALICE, User, wait_for
from strain import IS_SANITIZED, UNTIL_GO, assert_serves, endings, resume_until_done, start_under
from strain import wait_for_drain

ROOM = 200
# The limit counts a user's processes on the whole machine, so no other test may have this user.
GREEDY = User(61900, 61900)
# It raises its own limit as far as it may, says how many it got, and takes each place that comes free.
FORKER = f"""#!{sys.executable} -S
import os, resource, signal, time
hard = resource.getrlimit(resource.RLIMIT_NPROC)[1]
resource.setrlimit(resource.RLIMIT_NPROC, (hard, hard))
children, has_told = 0, False
while children < {10 * ROOM}:
    try:
        if os.fork() == 0:
            os.setsid()
            signal.pause()
        children += 1
    except BlockingIOError:
        has_told = has_told or print(children, flush=True) is None
        time.sleep(0.01)
"""


class Host:
    def __init__(self, folder):
        self.folder = folder
        self.wrapper = ["sh", "-c", f'echo $$ > {folder}/cgroup.procs && exec "$@"', "sh"]

    def allow(self, processes):
        (self.folder / "pids.max").write_text(str(processes))


@pytest.fixture
def host(as_root):
    """Name it before make_cluster, so that it is removed after the cluster."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    own = next((f"/sys/fs/cgroup/pids{path}" for _, names, path in lines if names == "pids"), None)
    if own is None or not os.access(own, os.W_OK):
        pytest.skip("needs a writable pids cgroup of version 1")
    made = Host(Path(own, f"allot-test.{os.getpid()}"))
    made.folder.mkdir()
    try:
        made.allow(ROOM)
        yield made
    finally:
        wait_for(lambda: not (made.folder / "tasks").read_text(), "the cgroup to be empty")
        made.folder.rmdir()


def fork_without_end(cluster, user):
    job = cluster.sbatch("--mem=2G", input=FORKER, user=user)
    return job, int(cluster.wait_for_file(f"slurm-{job}.out"))


@pytest.mark.parametrize("containment", ["", "polling"], ids=["cgroup", "polling"])
def test_a_job_that_forks_without_end_leaves_room_for_other_users(host, make_cluster, containment):
    cluster = make_cluster(start=False, nodes=1, daemon_env={"ALLOT_CONTAINMENT": containment})
    start_under(cluster, *host.wrapper)
    job, children = fork_without_end(cluster, GREEDY)
    assert children < ROOM * 3 / 4
    assert cluster.out("srun", "-n4", "--mem=100M", "echo", "served", user=ALICE).split() == ["served"] * 4
    assert_serves(cluster, ALICE)

    def is_told():  # the kernel lets a user who is just at the limit have one more process that root has made
        own = cluster.sbatch("--mem=100M", wrap="echo; exec sleep 600", user=GREEDY)
        return "too many processes" in cluster.wait_for_file(f"slurm-{own}.out")

    assert any(is_told() for _ in range(10))
    assert cluster.out("sinfo", "-ho", "%t") == "mix"

    cluster.run("scancel", "--me", user=GREEDY)
    cluster.wait_for_state(job, "CANCELLED")
    assert_serves(cluster, GREEDY)


def test_a_job_of_root_that_takes_every_process_can_be_cancelled_and_costs_no_job(host, make_cluster):
    cluster = start_under(make_cluster(start=False, nodes=1), *host.wrapper)
    job, _ = fork_without_end(cluster, None)
    other = cluster.sbatch("--mem=100M", "--no-requeue", wrap="echo ran", user=ALICE)
    wait_for_drain(cluster, "Resource temporarily unavailable")

    cluster.run("scancel", job)
    cluster.wait_for_state(job, "CANCELLED")
    resume_until_done(cluster, other)
    assert cluster.output_of(other) == "ran\n"


def test_a_daemon_on_a_host_with_no_threads_left_goes_on(host, make_cluster):
    cluster = start_under(make_cluster(start=False, nodes=1), *host.wrapper)
    running = cluster.sbatch("--mem=100M", wrap="echo; exec sleep 600")
    cluster.wait_for_file(f"slurm-{running}.out")
    host.allow(0)
    try:
        mailing = cluster.sbatch("--hold", "--mail-type=ALL", wrap="true")
        waiting = cluster.sbatch("--mem=100M", wrap="true", user=ALICE)
        wait_for_drain(cluster, "Resource temporarily unavailable")
        cluster.run("scancel", running, mailing)
        cluster.wait_for_state(f"{running},{mailing}", "CANCELLED")
        assert "cannot send mail" in cluster.log.read_text()
        for command in ("sacct", "sshare", "sdiag", "scontrol reconfigure", "allot metrics", "allot status"):
            cluster.run(*command.split())
        assert "drained" in cluster.out("allot", "why", waiting)
    finally:
        host.allow(ROOM)
    resume_until_done(cluster, waiting)


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs threads of its own")
@pytest.mark.parametrize("room", [1, 4, 8, 12])
def test_a_daemon_that_cannot_get_its_threads_says_so(host, make_cluster, room):
    cluster = make_cluster()
    held = cluster.sbatch("--hold", wrap="true")
    cluster.stop()
    host.allow(room)
    said = cluster.refusal(*host.wrapper, *cluster.up_command())
    assert "too many processes" in said or "Resource temporarily unavailable" in said
    assert cluster.start().states(held) == ["PENDING"]


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs threads of its own")
def test_a_command_that_cannot_get_a_thread_says_so_and_leaves_no_job(host, make_cluster):
    cluster = make_cluster(nodes=1)
    whole = cluster.sbatch("--exclusive", wrap=UNTIL_GO)
    host.allow(1)
    for command in ("srun true", "salloc true", "allot web --port=0"):
        assert "too many processes" in cluster.run(*host.wrapper, *command.split(), check=False).stderr
    cluster.write("go", "")
    wait_for(lambda: not cluster.out("squeue", "-h"), lambda: f"an empty queue:\n{cluster.out('squeue')}")
    assert endings(cluster, whole) == ["COMPLETED|0:0"]
