"""The daemon guards its state and its socket, and keeps both across a restart."""

import contextlib
import sqlite3

import pytest

from harness import ALICE, BOB, Cluster, wait_for
from harness.waiting import PATIENCE_S


def assert_serves(cluster):
    job = cluster.sbatch("--wait", wrap="echo served")
    assert cluster.output_of(job) == "served\n"
    assert cluster.out("sacct", "-nPX", "-j", job, "-o", "State") == "COMPLETED"


def refusal_to_start(cluster):
    done = cluster.run(*cluster.up_command(), check=False)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def store_of(cluster):
    (store,) = cluster.state_dir.glob("*.db")
    return store


# The state folder


def test_a_second_daemon_on_one_state_folder_is_refused(cluster):
    assert str(cluster.state_dir) in refusal_to_start(cluster)
    assert_serves(cluster)


def test_a_store_of_a_newer_format_is_refused_and_left_alone(cluster):
    held = cluster.sbatch("--hold", wrap="true")
    cluster.stop()
    with contextlib.closing(sqlite3.connect(store_of(cluster))) as store:
        (version,) = store.execute("PRAGMA user_version").fetchone()
        store.execute(f"PRAGMA user_version = {version + 1}")
        before = list(store.iterdump())

        assert "newer" in refusal_to_start(cluster)

        assert list(store.iterdump()) == before
        store.execute(f"PRAGMA user_version = {version}")
    assert cluster.start().states(held) == ["PENDING"]


def test_a_damaged_store_is_refused_by_name_and_left_alone(cluster):
    cluster.stop()
    store = store_of(cluster)
    for part in cluster.state_dir.glob(f"{store.name}-*"):
        part.unlink()
    store.write_text("not a database\n" * 100)

    assert str(store) in refusal_to_start(cluster)

    assert store.read_text() == "not a database\n" * 100
    store.unlink()


@pytest.mark.parametrize("end", [Cluster.stop, Cluster.kill])
def test_history_and_waiting_jobs_survive_a_restart(cluster, end):
    failed = cluster.sbatch(wrap="srun true; exit 3")
    cluster.wait_for_end(failed)
    held = cluster.sbatch("--hold", "--array=1-3", wrap="echo $GREETING", env={"GREETING": "kept"})
    follower = cluster.sbatch(f"--dependency=afterok:{held}", wrap="cat slurm-*_*.out")
    cluster.run("scontrol", "update", f"JobId={follower}", "TimeLimit=7")
    cluster.run("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=fan")

    def views():
        return [
            cluster.out("sacct", "-P", "-o", "JobID,State,ExitCode,Submit,Start,End,MaxRSS,TotalCPU"),
            cluster.out("squeue", "-t", "all", "-o", "%i %T %r %l %V %E"),
            cluster.out("sinfo", "-N", "-o", "%N %T %E"),
        ]

    before = views()
    assert f"{failed}|FAILED|3:0" in before[0] and "JobHeldUser" in before[1] and "fan" in before[2]
    end(cluster)
    cluster.start()
    assert views() == before

    assert cluster.sbatch(wrap="true") > follower
    cluster.run("scontrol", "release", held)
    assert cluster.output_of(follower) == "kept\n" * 3


# The socket


def test_a_removed_store_acknowledges_nothing(cluster):
    (cluster.state_dir / "allot.db").unlink()
    assert cluster.run("sbatch", "--wrap", "true", check=False).returncode != 0
    assert cluster.daemon.wait(PATIENCE_S) != 0
    assert "has been removed" in cluster.log.read_text()


def test_a_node_that_cannot_start_jobs_is_drained_and_loses_none(make_cluster):
    cluster = make_cluster(cpus=2, nodes=1)
    spool = cluster.state_dir / "spool"
    spool.rename(spool.with_name("away"))
    array = cluster.sbatch("--array=1-20", "--no-requeue", wrap="true")
    wait_for(lambda: "cannot start jobs" in cluster.out("sinfo", "-ho", "%E"), "the node to be drained")
    cluster.wait_for_state(array, "PENDING")

    spool.with_name("away").rename(spool)
    cluster.run("scontrol", "update", "NodeName=n1", "State=RESUME")
    cluster.wait_for_state(array, "COMPLETED")
    assert cluster.out("sacct", "-nXP", "-j", array, "-o", "State").split() == ["COMPLETED"] * 20


def test_a_daemon_that_is_not_root_refuses_other_users(make_cluster):
    cluster = make_cluster(owner=ALICE)
    secret = cluster.sbatch("--hold", "-J", "secret", wrap="true")
    # Even if the owner has opened the way to the socket.
    cluster.state_dir.chmod(0o755)
    cluster.socket.chmod(0o777)

    for command in (["sbatch", "--wrap", "true"], ["squeue"], ["scancel", secret], ["allot", "down"]):
        done = cluster.run(*command, user=BOB, check=False)
        assert done.returncode != 0 and done.stderr and "secret" not in done.stdout, done
    assert cluster.out("squeue", "-h", "-t", "all", "-o", "%i %T") == f"{secret} PENDING"
