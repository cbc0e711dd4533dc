"""`allot why`. tests/unit/advice has each reason, and many more random clusters."""

import random
import re

import pytest

from harness import ALICE, BOB, wait_for
from harness.answers import answer

STAY = "sleep 1000"
SITE = """
policy = "{policy}"
[[nodes]]
names = "a[1-2]"
cores = 8
memory = "16 GB"
features = ["old"]
[[nodes]]
names = "b1"
cores = 16
memory = "16 GB"
gpus = {{ big = 1, small = 2 }}
[partitions.main]
nodes = "all"
[partitions.short]
nodes = "b1"
max_time = "1h"
[qos.normal]
per_user = {{ cpus = 28 }}
"""


def apply_and_see_it_start(cluster, job, suggestion):
    cluster.run("sh", "-c", suggestion["command"])
    wait_for(lambda: "RUNNING" in cluster.states(job), f"a start after {suggestion['command']}")


def test_a_job_can_be_made_to_fit_before_the_maintenance(cluster):
    reservation = [
        "ReservationName=repair",
        "StartTime=now+110minutes",
        "Duration=60",
        "Nodes=ALL",
        "Flags=MAINT",
        "Users=nobody",
    ]
    cluster.run("scontrol", "create", "reservation", *reservation)
    job = cluster.sbatch("-t", "4:00:00", wrap=STAY)
    assert "With --time=1:45:00 it starts now, before the maintenance:" in cluster.out("allot", "why")
    said = answer(cluster, "why", job)
    assert (
        said["reason"] == cluster.out("squeue", "-h", "-j", job, "-o", "%r")
        and "repair" in said["explanation"]
    )
    assert [each["options"] for each in said["suggestions"]] == [["--time=1:45:00"]]
    cluster.wait_for_state(
        cluster.sbatch("-t", "4:00:00", *said["suggestions"][0]["options"], wrap=STAY), "RUNNING"
    )
    apply_and_see_it_start(cluster, job, said["suggestions"][0])
    assert "is not waiting" in cluster.out("allot", "why", job)


@pytest.mark.parametrize("policy", ["backfill", "fcfs", "easy", "conservative", "predictive"])
def test_in_a_random_cluster_each_command_that_says_now_starts_its_job(make_cluster, policy):
    dice = random.Random(policy)
    cluster = make_cluster(start=False).start_with_site(SITE.format(policy=policy))
    started = 0
    for _ in range(60):
        options = [f"-t{dice.randint(10, 300)}", f"-c{dice.randint(1, 6)}", f"--mem={dice.randint(1, 12)}G"]
        options += dice.choice(
            [[], [], ["-N2"], ["-n3"], ["-Cold"], ["--gres=gpu:big:1"], ["-wa2"], ["--array=1-2"]]
        )
        submitted = cluster.run("sbatch", "--parsable", "--wrap", STAY, *options, check=False)
        job = submitted.stdout.strip()
        if job and cluster.states(job) == ["PENDING"]:
            now = [each for each in answer(cluster, "why", job)["suggestions"] if each["starts_now"]]
            if now:
                apply_and_see_it_start(cluster, job, dice.choice(now))
                started += 1
        running = cluster.out("squeue", "-h", "-t", "R", "-o", "%i").split()
        waiting = cluster.out("squeue", "-h", "-t", "PD", "-o", "%F").split()
        if len(running) > 4 or len(waiting) > 2:
            cluster.run("scancel", "--signal=KILL", dice.choice(running + waiting))
            wait_for(lambda: not cluster.out("squeue", "-h", "-t", "CG"), "the job to go")
    assert started >= 3


def test_another_users_job_shows_no_more_than_squeue_would(cluster, as_root):
    cluster.sbatch("-N2", "--exclusive", "-J", "merger-plans", wrap=STAY, user=BOB)
    job = cluster.sbatch(wrap=STAY, user=ALICE)
    said = cluster.out("allot", "why", user=ALICE)
    assert said.startswith(f"Job {job} is next in line") and f"1 ({BOB.uid})" in said
    assert "merger" not in said and "sleep" not in said


def test_a_held_job_ends_with_what_to_type(cluster):
    job = cluster.sbatch("--hold", wrap=STAY)
    said = cluster.out("allot", "why")
    assert "If it were released now, it would start at once." in said
    apply_and_see_it_start(cluster, job, {"command": said.splitlines()[-1]})


def test_colour_and_width_follow_the_terminal(cluster):
    cluster.sbatch("-N2", "--exclusive", wrap=STAY)
    cluster.sbatch(wrap=STAY)

    def shown(**variables):
        terminal = cluster.terminal("allot", "why", columns=50, env={"TERM": "xterm"} | variables)
        assert terminal.wait() == 0
        return terminal.output

    plain, piped = shown(NO_COLOR="1"), cluster.run("allot", "why").stdout
    assert "\x1b[" in shown() and "\x1b" not in plain + piped
    assert max(map(len, plain.splitlines())) <= 50 < max(map(len, piped.splitlines()))
    assert re.sub(r"\d", "", plain).split()[:30] == re.sub(r"\d", "", piped).split()[:30]


def test_a_job_that_is_not_there_is_said_so(cluster):
    for command in ("why", "doctor", "fit", "report"):
        assert "you have no jobs" in cluster.refusal("allot", command)
        assert "there is no job 77" in cluster.refusal("allot", command, 77)
    assert "is not a job" in cluster.refusal("allot", "why", "job.sh")
