"""What is particular to cgroup v2. These change the cgroup tree, so only tests/qemu/run runs them."""

import contextlib
import json
import os
from pathlib import Path

import pytest
from harness import NOBODY, Cluster

TREE = Path("/sys/fs/cgroup")
REAL_HARDWARE = {"cpus": None, "memory": None, "nodes": None}

pytestmark = pytest.mark.skipif(not (TREE / "session").is_dir(), reason="run it with tests/qemu/run")


def own_cgroup():
    return Path("/proc/self/cgroup").read_text().strip().removeprefix("0::")


@contextlib.contextmanager
def inside(cgroup):
    """This process, and so the daemons that it starts, are in a new cgroup that must be left as it was."""
    before = own_cgroup()
    cgroup.mkdir()
    (cgroup / "cgroup.procs").write_text("0")
    try:
        yield cgroup
    finally:
        Path(f"{TREE}{before}/cgroup.procs").write_text("0")
    assert (cgroup / "cgroup.subtree_control").read_text().strip() == ""
    cgroup.rmdir()


@contextlib.contextmanager
def running(**settings):
    with contextlib.closing(Cluster(**settings)) as cluster:
        yield cluster.start()


def containment(cluster):
    return json.loads(cluster.out("allot", "status", "--json"))["containment"]


def test_a_login_session_gets_cgroup_v2_and_keeps_it_over_a_restart():
    assert len(Path("/proc/swaps").read_text().splitlines()) == 2, "the memory tests need swap to escape to"
    with inside(TREE / "login"):
        with running() as cluster:
            for _ in range(2):
                assert containment(cluster) == "cgroup_v2"
                assert own_cgroup() == "/login/allot.aside"
                job = cluster.sbatch(wrap="cat /proc/self/cgroup")
                assert Path(cluster.output_of(job)).parents[2] == Path("0::/login")
                cluster.restart()
        assert own_cgroup() == "/login"


def test_one_cluster_that_stops_leaves_anothers_limits():
    with inside(TREE / "shared"), running() as lasting:
        with running() as brief:
            assert containment(brief) == "cgroup_v2"
        job = lasting.sbatch("--mem=30M", wrap="dd if=/dev/zero of=/dev/null bs=100M count=1")
        lasting.wait_for_state(job, "OUT_OF_MEMORY")


def test_a_user_gets_cgroups_where_they_are_delegated_and_polls_elsewhere():
    with inside(TREE / "delegated") as cgroup:
        with running(owner=NOBODY) as cluster:
            assert containment(cluster) == "polling"
        for name in ("", "cgroup.procs", "cgroup.threads", "cgroup.subtree_control"):
            os.chown(cgroup / name, NOBODY.uid, NOBODY.gid)
        with running(owner=NOBODY) as cluster:
            assert containment(cluster) == "cgroup_v2"
            job = cluster.sbatch("--mem=30M", wrap="dd if=/dev/zero of=/dev/null bs=100M count=1")
            cluster.wait_for_state(job, "OUT_OF_MEMORY")


def test_the_node_is_what_the_daemons_cgroup_allows():
    with inside(TREE / "small") as cgroup:
        (cgroup / "memory.max").write_text("700M")
        (cgroup / "cpuset.cpus").write_text("1")
        with running(**REAL_HARDWARE) as cluster:
            assert cluster.out("sinfo", "-ho", "%c %m") == "1 700"
            job = cluster.sbatch("--mem=100M", wrap="grep Cpus_allowed_list /proc/self/status")
            assert cluster.output_of(job).split()[1] == "1"
