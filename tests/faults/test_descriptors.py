"""The daemon, a supervisor and the commands with no file descriptors left."""

import contextlib
import resource
import time

import pytest
from harness import ALICE, BOB, NOBODY, wait_for
from raw_calls import connections
from strain import IS_SANITIZED, UNTIL_GO, assert_serves, cpu_time_s, descriptors, endings
from strain import resume_until_done, start_under, wait_for_drain


@contextlib.contextmanager
def open_files_limited(pid, count):
    before = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (count, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_NOFILE, before)


def test_a_daemon_with_none_left_says_so_and_loses_nothing(make_cluster):
    cluster = make_cluster(nodes=1)
    daemon = cluster.daemon.pid
    first = cluster.sbatch(wrap=f"echo; {UNTIL_GO}; exit 3")
    second = cluster.sbatch(f"--dependency=afterany:{first}", "--no-requeue", wrap="true")
    cluster.wait_for_file(f"slurm-{first}.out")

    def is_refused():  # each try fills one more gap among the daemon's descriptors
        stack.enter_context(connections(cluster, 1))
        return cluster.run("sbatch", "--test-only", "--wrap=true", check=False).returncode != 0

    with contextlib.ExitStack() as stack:
        stack.enter_context(open_files_limited(daemon, max(descriptors(daemon)) + 1))
        wait_for(is_refused, "the descriptors to run out")
        for command in (["sbatch", "--wrap=true"], ["squeue"], ["srun", "true"], ["scancel", first]):
            assert "open files; try again" in cluster.run(*command, check=False).stderr
        cluster.write("go", "")
        wait_for(lambda: f"supervisor of job {second}" in cluster.log.read_text(), "a start to fail")
    resume_until_done(cluster, second)
    assert cluster.out("sacct", "-nPX", "-o", "State,ExitCode").split() == ["FAILED|3:0", "COMPLETED|0:0"]


def test_a_daemon_that_cannot_even_refuse_does_not_spin_and_recovers(cluster):
    with open_files_limited(cluster.daemon.pid, 3):
        sbatch = cluster.popen("sbatch", "--wait", "--wrap=true")
        wait_for(lambda: "Too many open files" in cluster.log.read_text(), "the daemon to complain")
        before_s = cpu_time_s(cluster.daemon.pid)
        time.sleep(1)  # the span over which its use of the CPU is measured
        assert cpu_time_s(cluster.daemon.pid) - before_s < 0.1
    assert cluster.log.read_text().count("Too many open files") == 1
    assert sbatch.communicate()[1] == "" and sbatch.returncode == 0


def test_two_users_cannot_take_them_all(make_cluster, as_root):
    cluster = start_under(make_cluster(start=False), "prlimit", "--nofile=256")
    with connections(cluster, 128, user=BOB), connections(cluster, 128, user=NOBODY):
        assert "limit of 256 open files" in cluster.refusal("squeue", user=NOBODY)
        assert_serves(cluster, ALICE)
    assert_serves(cluster, NOBODY)


def test_more_jobs_than_descriptors_drain_the_node_and_all_run_in_the_end(make_cluster):
    cluster = start_under(make_cluster(start=False, nodes=1, cpus=64), "prlimit", "--nofile=64")
    work = "echo $SLURM_ARRAY_TASK_ID >> ran; exec flock --shared lock true"
    holder = cluster.popen("flock", "lock", "sh", "-c", f"echo; {UNTIL_GO}")
    holder.stdout.readline()
    array = cluster.sbatch("--array=1-64", "--mem=100M", "--no-requeue", "-o", "/dev/null", wrap=work)
    wait_for_drain(cluster, "Too many open files")
    cluster.write("go", "")
    resume_until_done(cluster, array)
    assert sorted(map(int, (cluster.work / "ran").read_text().split())) == list(range(1, 65))


def test_a_step_with_more_tasks_than_its_supervisor_has_descriptors_fails_alone(make_cluster):
    cluster = start_under(make_cluster(start=False, nodes=1, cpus=64), "prlimit", "--nofile=96")
    job = cluster.sbatch("-n64", wrap="srun sleep 600; echo status $?; srun -n2 echo again")
    output = cluster.output_of(job)
    assert "too many tasks for the node's limit on open files; raise the daemon's `ulimit -Hn`" in output
    assert output.endswith("status 1\nagain\nagain\n") and endings(cluster, job) == ["COMPLETED|0:0"]


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs descriptors of its own")
@pytest.mark.parametrize(
    "command",
    [
        "sbatch --wait --propagate=NONE --wrap=true",
        "srun --propagate=NONE true",
        "salloc true",
        "squeue",
        "sacct",
    ]
    + ["allot status", "allot doctor"],
)
def test_a_command_with_too_few_says_so(shared_cluster, command):
    assert_serves(shared_cluster, user=None)
    for count in range(4, 32):  # with fewer, a program cannot load its libraries
        done = shared_cluster.run("prlimit", f"--nofile={count}", *command.split(), check=False)
        if done.returncode == 0:
            return
        assert done.returncode > 0 and "Too many open files" in done.stderr, (count, done)
    pytest.fail("it never had enough")
