"""kill -9 of the daemon loses no acknowledged job, disturbs no running one, and runs none twice.

ALLOT_TEST_CRASHES sets the number of kills under load, and ALLOT_TEST_SEED their moments and the jobs.
"""

import os
import random
import time

from crash_load import Load, audit
from harness import is_alive, wait_for

CRASHES = int(os.environ.get("ALLOT_TEST_CRASHES", "12"))
SEED = int(os.environ.get("ALLOT_TEST_SEED", "1"))
UNTIL_GO = "until [ -e go ]; do sleep 0.1; done"


def endings(cluster, job):
    return cluster.out("sacct", "-nP", "--duplicates", "-j", job, "-o", "JobID,State,ExitCode").split()


def crash_and_recover(cluster, dice):
    """These pauses are the test's input. What they come to on a given machine does not matter."""
    time.sleep(dice.uniform(0, 0.8))
    assert cluster.daemon.poll() is None, "the daemon died by itself"
    cluster.kill()
    time.sleep(dice.choice([0, 0, 0.1, 0.5]))
    if dice.random() < 0.3:  # once more, in the middle of recovering
        cluster.launch()
        time.sleep(dice.uniform(0, 0.1))
        assert cluster.daemon.poll() is None, "the daemon did not start"
        cluster.kill()
    cluster.start()


def test_kills_at_random_moments_under_load(cluster):
    dice = random.Random(SEED)
    lifelong = cluster.sbatch(wrap=f"srun sh -c 'echo before; {UNTIL_GO}; echo after; exit 5'")
    cluster.wait_for_file(f"slurm-{lifelong}.out")

    with Load(cluster, SEED) as load:
        wait_for(load.has_done_every_kind, "a job of every kind")
        for _ in range(CRASHES):
            crash_and_recover(cluster, dice)
    cluster.write("go", "")
    wait_for(lambda: not cluster.out("squeue", "-h"), lambda: f"an empty queue:\n{cluster.out('squeue')}")

    assert audit(cluster, load.submissions) == [], f"with ALLOT_TEST_SEED={SEED}"
    assert cluster.output_of(lifelong).startswith("before\nafter\n")
    assert endings(cluster, lifelong) == [f"{lifelong}{step}|FAILED|5:0" for step in ("", ".batch", ".0")]
    assert cluster.out("sinfo", "-h", "-o", "%C") == "0/32/0/32"


def test_jobs_that_end_while_the_daemon_is_away_keep_their_status(cluster):
    ends = {"exit 0": "COMPLETED|0:0", "exit 9": "FAILED|9:0"}
    jobs = {end: cluster.sbatch(wrap=f"echo $$; {UNTIL_GO}; {end}") for end in ends}
    follower = cluster.sbatch(f"--dependency=afternotok:{jobs['exit 9']}", wrap="echo followed")
    shells = [int(cluster.wait_for_file(f"slurm-{job}.out")) for job in jobs.values()]

    cluster.kill()
    cluster.write("go", "")
    wait_for(lambda: not any(map(is_alive, shells)), "the jobs to end")
    cluster.start()

    assert cluster.output_of(follower) == "followed\n"
    for end, job in jobs.items():
        cluster.wait_for_end(job)
        assert endings(cluster, job) == [f"{job}|{ends[end]}", f"{job}.batch|{ends[end]}"]


def test_a_job_from_before_the_crash_holds_its_cpus_and_can_be_cancelled(cluster):
    whole = cluster.sbatch("-N2", "-n32", wrap=f"echo $$; {UNTIL_GO}")
    shell = int(cluster.wait_for_file(f"slurm-{whole}.out"))
    cluster.restart()

    behind = cluster.sbatch(wrap="true")
    assert cluster.out("squeue", "-h", "-j", behind, "-o", "%T %r") == "PENDING Resources"
    cluster.run("scancel", whole)
    cluster.wait_for_state(behind, "COMPLETED")
    assert cluster.states(whole) == ["CANCELLED"]
    assert not is_alive(shell)


def test_waiting_commands_outlast_a_crash(cluster):
    srun = cluster.popen("srun", "sh", "-c", f"echo before; {UNTIL_GO}; echo after; exit 3")
    sbatch = cluster.popen("sbatch", "--wait", "--wrap", f"echo >started; {UNTIL_GO}; exit 4")
    assert srun.stdout.readline() == "before\n"
    cluster.wait_for_file("started")

    cluster.restart()
    cluster.write("go", "")

    wait_for(lambda: None not in (srun.poll(), sbatch.poll()), "srun and sbatch to end")
    assert (srun.returncode, srun.stdout.read()) == (3, "after\n")
    assert sbatch.returncode == 4
