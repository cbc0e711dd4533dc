"""sbcast. Claimed nodes share one file system, so each writes the same file."""

import os
import random

import pytest

from harness import ALICE, BOB, processes, wait_for


def allocate(cluster, **options):
    return int(cluster.run("salloc", "--no-shell", "-N2", **options).stderr.split()[-1])


@pytest.fixture(scope="module")
def job(shared_cluster):
    return allocate(shared_cluster)


@pytest.mark.parametrize("size", [0, 1, 5_000_001])
def test_a_file_arrives_with_its_mode(shared_cluster, job, size):
    content = random.Random(size).randbytes(size)
    os.utime(shared_cluster.write("source", content, 0o4751), (5, 5))
    assert shared_cluster.run("sbcast", "source", f"copy{size}", env={"SLURM_JOB_ID": job}).stderr == ""
    copy = shared_cluster.work / f"copy{size}"
    assert copy.read_bytes() == content
    assert copy.stat().st_mode & 0o7777 == 0o751 and copy.stat().st_mtime != 5
    assert not list(shared_cluster.work.glob(".sbcast*"))


def test_only_force_replaces_a_file_and_it_follows_a_link(shared_cluster, job):
    old = shared_cluster.write("old", "old")
    (shared_cluster.work / "link").symlink_to("old")
    os.utime(shared_cluster.write("new", "new"), (5, 6))
    assert "File exists; --force replaces it" in shared_cluster.refusal("sbcast", "-j", job, "new", "link")
    assert old.read_text() == "old"
    shared_cluster.run("sbcast", "-pj", job, "new", "link", env={"SBCAST_FORCE": 1})
    assert (old.read_text(), old.stat().st_mtime) == ("new", 6)


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["/bin/true"], 1, "Need two file names, have 1 names"),
        (["missing", "x"], 255, "Can't open `missing`: No such file or directory"),
        (["/dev/zero", "x"], 255, "Not a regular file"),
        (["/bin/true", "x/"], 1, "Target filename cannot be a directory."),
        (["/bin/true", "no/such/folder"], 1, "no/such/folder: No such file or directory"),
        (["-f", "/bin/true", "."], 1, "Is a directory"),
        (["-f", "/bin/true", "fifo"], 1, "Not a regular file"),
        (["-j999", "/bin/true", "x"], 255, "Slurm job 999 lookup error: Invalid job id specified"),
        (["-j1.5", "/bin/true", "x"], 255, "Slurm job 1.5 lookup error: Invalid job id specified"),
        (["--send-libs", "/bin/true", "x"], 1, "--send-libs is not supported"),
        (["-t", "soon", "/bin/true", "x"], 1, "--timeout takes a number of seconds"),
    ],
)
def test_a_mistake_is_explained(shared_cluster, job, arguments, status, words):
    if "fifo" in arguments:
        os.mkfifo(shared_cluster.work / "fifo")
    result = shared_cluster.run("sbcast", *arguments, env={"SLURM_JOB_ID": job}, check=False)
    assert result.returncode == status and words in result.stderr


def test_it_needs_a_running_job(shared_cluster):
    assert "Need a job id" in shared_cluster.refusal("sbcast", "/bin/true", "x")
    held = shared_cluster.sbatch("-H", wrap="true")
    assert "Job is pending" in shared_cluster.run("sbcast", "-j", held, "/bin/true", "x", check=False).stderr


def test_the_file_is_written_with_the_rights_of_the_jobs_user(cluster):
    job = allocate(cluster, user=ALICE)
    (cluster.work / "closed").mkdir(0o755)
    assert "Permission denied" in cluster.refusal("sbcast", "-j", job, "/bin/true", "closed/x")
    assert cluster.refusal("sbcast", "-j", job, "/bin/true", "bobs", user=BOB)
    cluster.run("sbcast", "-j", job, "/bin/true", "alices", user=ALICE)
    assert (cluster.work / "alices").stat().st_uid == ALICE.uid and not (cluster.work / "bobs").exists()


@pytest.mark.parametrize("end", ["sbcast", "job"])
def test_an_interrupted_copy_leaves_the_old_file(cluster, end):
    job = allocate(cluster)
    (cluster.work / "to").mkdir()
    old = cluster.write("to/file", "old")
    os.truncate(cluster.write("huge", ""), 1 << 40)
    sbcast = cluster.popen("sbcast", "-fj", job, "huge", old)

    def writers():
        pids = processes.mentioning(cluster.folder)
        return [pid for pid in pids if any(f"{old.parent}/" in name for name in processes.open_files(pid))]

    wait_for(lambda: len(writers()) == 2, "both nodes to write")
    if end == "sbcast":
        sbcast.kill()
    else:
        cluster.run("scancel", job)
    assert sbcast.wait() != 0
    wait_for(lambda: not writers(), "the writers to give up")
    assert [(path.name, path.read_text()) for path in old.parent.iterdir()] == [("file", "old")]
