"""The state folder, the spool or a job's output is on a disk that fills up."""

import contextlib
import errno
from pathlib import Path

import pytest
from harness import is_alive, wait_for
from harness.hosts.network import Namespaces
from strain import UNTIL_GO, assert_serves, endings, resume_until_done, start_under, wait_for_drain


class SmallDisk:
    """A tmpfs on `folder`, which only those who enter its namespace see there. Others find it at `path`."""

    def __init__(self, namespaces, folder):
        folder.mkdir(parents=True, exist_ok=True)
        namespaces.configure(f"mount -t tmpfs -o size=8m,mode=755 tmpfs {folder}")
        self.grow = lambda: namespaces.configure(f"mount -o remount,size=32m {folder}")
        self.enter = namespaces.enter
        self.path = Path(f"/proc/{namespaces.holder.pid}/root{folder}")

    def fill(self):
        with pytest.raises(OSError) as failure, open(self.path / "filler", "ab", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        assert failure.value.errno == errno.ENOSPC

    def free(self):
        (self.path / "filler").unlink(missing_ok=True)


@pytest.fixture
def namespaces(as_root):
    with contextlib.closing(Namespaces()) as made:
        yield made


@pytest.fixture
def with_small_disk(namespaces, make_cluster):
    """Starts a cluster with a small disk at a place within its folder, and gives both."""
    with contextlib.ExitStack() as stack:

        def start(place):
            cluster = make_cluster(nodes=1, start=False)
            disk = SmallDisk(namespaces, cluster.folder / place)
            stack.callback(disk.free)
            if place == "state":
                cluster.socket = disk.path / "allot.sock"
            return start_under(cluster, *disk.enter), disk

        yield start


def start_job(cluster, script):
    """Gives its id, and its supervisor's."""
    job = cluster.sbatch(wrap=f"echo $PPID >supervisor; {script}")
    return job, int(cluster.wait_for_file("supervisor"))


def pad_to_a_page(journal):
    """With a record that allot does not know, so that the next one needs more of the disk."""
    length = -(journal.stat().st_size + 4) % 4096
    with open(journal, "ab") as file:
        file.write(length.to_bytes(4, "little") + b"\xff" * length)


def test_a_full_state_folder_refuses_changes_and_loses_nothing(with_small_disk):
    cluster, disk = with_small_disk("state")
    running, _ = start_job(cluster, f"{UNTIL_GO}; exit 7")
    follower = cluster.sbatch(f"--dependency=afternotok:{running}", wrap="echo followed")
    disk.fill()

    assert "the disk is full; free some space" in cluster.refusal("sbatch", "--wrap", "touch refused")
    assert "the disk is full" in cluster.refusal(
        "scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=x"
    )
    cluster.write("go", "")
    assert cluster.states(follower) == ["PENDING"]
    assert endings(cluster, running) == ["RUNNING|0:0"]

    disk.free()
    assert cluster.output_of(follower) == "followed\n"
    assert endings(cluster, running) == ["FAILED|7:0"]
    assert_serves(cluster, None)
    assert not (cluster.work / "refused").exists()


def test_what_was_acknowledged_as_the_disk_filled_survives_a_crash(with_small_disk):
    cluster, disk = with_small_disk("state")
    acknowledged = []
    for index in range(100):
        script = f"#!/bin/sh\n# {index} {'x' * 300_000}\n"
        answer = cluster.run("sbatch", "--hold", "--parsable", input=script, check=False)
        if answer.returncode != 0:
            break
        acknowledged.append(answer.stdout.strip())
    assert len(acknowledged) > 5 and "the disk is full" in answer.stderr
    cluster.kill()
    disk.grow()
    cluster.start().stop()

    disk.fill()
    refusal = cluster.run(*cluster.up_command(), check=False)
    assert refusal.returncode == 1 and "is full" in refusal.stderr
    disk.free()
    assert cluster.start().out("squeue", "-h", "-S", "i", "-o", "%i").split() == acknowledged


@pytest.mark.parametrize("place", ["state", "state/spool"])
def test_an_ending_that_cannot_be_saved_waits_for_the_next_daemon(with_small_disk, place):
    cluster, disk = with_small_disk(place)
    job, supervisor = start_job(cluster, f"{UNTIL_GO}; exit 7")
    cluster.kill()
    (journal,) = disk.path.glob("**/journal")
    pad_to_a_page(journal)
    log = journal.parents[1] / "supervisors.log"
    log.write_text("A begun page has room for more.\n")
    disk.fill()
    cluster.write("go", "")
    wait_for(lambda: b"cannot save how a job ended" in log.read_bytes(), "the supervisor's complaint")

    disk.free()
    wait_for(lambda: not is_alive(supervisor), "the supervisor to save the ending and leave")
    cluster.start().wait_for_end(job)
    assert endings(cluster, job) == ["FAILED|7:0"]


def test_a_full_spool_drains_the_node_and_its_jobs_wait(with_small_disk):
    cluster, disk = with_small_disk("state/spool")
    running, _ = start_job(cluster, f"{UNTIL_GO}; exit 7")
    disk.fill()
    array = cluster.sbatch("--array=1-5", "--no-requeue", wrap="echo $SLURM_ARRAY_TASK_ID >>runs")
    wait_for_drain(cluster, "No space left on device")
    cluster.wait_for_state(array, "PENDING")

    disk.free()
    cluster.write("go", "")
    resume_until_done(cluster, array)
    assert sorted((cluster.work / "runs").read_text().split()) == list("12345")
    cluster.wait_for_end(running)
    assert endings(cluster, running) == ["FAILED|7:0"]


def test_a_job_whose_output_fills_its_disk_fails_alone(with_small_disk):
    cluster, disk = with_small_disk("work/small")
    job = cluster.sbatch("-o", "small/out", "-e", "errors", wrap="head -c 9M /dev/zero")
    cluster.wait_for_end(job)
    assert endings(cluster, job) == ["FAILED|1:0"]
    assert "No space left on device" in cluster.out("allot", "doctor", job)
    step = cluster.run(*disk.enter, "srun", "-o", cluster.work / "small/step", "echo", "lost", check=False)
    assert step.returncode != 0 and "No space left on device" in step.stderr
    assert_serves(cluster)


def test_a_backup_that_fills_its_disk_leaves_nothing(with_small_disk):
    cluster, disk = with_small_disk("work/small")
    disk.fill()
    assert "disk is full" in cluster.refusal(*disk.enter, "allot", "backup", cluster.work / "small/saved")
    assert [path.name for path in disk.path.iterdir()] == ["filler"]
