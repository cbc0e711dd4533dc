"""sacct, sstat and sacctmgr, where Slurm's recorded answers cannot be the measure."""

import datetime
import re

from harness import NOBODY, wait_for

MIB = 1 << 20

# Holds 64 MiB, writes 8 MiB, and uses at least 0.3 s of CPU time.
WORK = """#!/usr/bin/python3
import os, sys, time
held = bytearray(b"x") * (64 << 20)
with open(f"data.{os.getpid()}", "wb") as file:
    file.write(memoryview(held)[: 8 << 20])
    os.fsync(file.fileno())
while time.process_time() < 0.3:
    pass
with open(f"ready.{os.environ['SLURM_PROCID']}", "w") as file:
    print(os.getpid(), file=file)
while not os.path.exists("finish"):
    time.sleep(0.05)
"""


def table(cluster, *command, **options):
    """The rows of a command's --parsable2 output, each a dict, by JobID."""
    header, *lines = cluster.out(*command, "-P", **options).splitlines()
    rows = [dict(zip(header.split("|"), line.split("|"), strict=True)) for line in lines]
    return {row["JobID"]: row for row in rows}


def listed(cluster, *options):
    return [int(word) for word in cluster.out("sacct", "-nXP", "-o", "JobID", *options).split()]


def size(text):
    return float(text.rstrip("KMG")) * {"K": 1 << 10, "M": MIB, "G": 1 << 30}.get(text[-1], 1)


def seconds(text):
    return sum(float(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))


def typed(unix_time):
    return datetime.datetime.fromtimestamp(unix_time, datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")


def test_usage_is_measured_while_a_step_runs_and_kept_afterwards(cluster, without_sanitizers):
    cluster.write("work.py", WORK)
    job = cluster.sbatch("-n2", "-N1", wrap="srun ./work.py")
    pids = {cluster.wait_for_file(f"ready.{task}").strip() for task in (0, 1)}

    def live():
        return table(cluster, "sstat", "-o", "JobID,MaxRSS,AveRSS,Pids", job)[f"{job}.0"]

    wait_for(lambda: size(live()["AveRSS"]) >= 64 * MIB, "sstat to see the memory")
    now = live()
    assert size(now["AveRSS"]) < 100 * MIB
    assert 128 * MIB <= size(now["MaxRSS"]) < 200 * MIB
    assert pids <= set(now["Pids"].split(","))

    cluster.write("finish", "")
    cluster.wait_for_end(job)
    rows = table(cluster, "sacct", "-j", job, "-o", "JobID,MaxRSS,AveRSS,TotalCPU,AveDiskWrite")
    step, script = rows[f"{job}.0"], rows[f"{job}.batch"]
    assert 128 * MIB <= size(step["MaxRSS"]) < 200 * MIB
    assert 64 * MIB <= size(step["AveRSS"]) < 100 * MIB
    assert 8 * MIB <= size(step["AveDiskWrite"]) < 10 * MIB
    assert 0.55 <= seconds(step["TotalCPU"]) < 10
    assert size(script["MaxRSS"]) < 32 * MIB, "a step's memory is not also the script's"
    assert seconds(script["TotalCPU"]) < 0.3, "nor is its CPU time"
    both = seconds(step["TotalCPU"]) + seconds(script["TotalCPU"])
    assert abs(seconds(rows[str(job)]["TotalCPU"]) - both) < 0.002


def test_a_kill_for_memory_is_listed_as_slurm_lists_it(cluster):
    hog = "import time; held = bytearray(b'x') * (300 << 20); time.sleep(60)"
    job = cluster.sbatch("--mem=50M", wrap=f'exec /usr/bin/python3 -c "{hog}"')
    cluster.wait_for_end(job)
    assert cluster.out("sacct", "-nbP", "-j", job).splitlines() == [
        f"{job}|OUT_OF_MEMORY|0:125",
        f"{job}.batch|OUT_OF_MEMORY|0:125",
    ]


def test_history_is_the_same_after_the_daemon_is_killed(cluster):
    array = cluster.sbatch("-a", "1-3", "--comment", "kept", wrap="srun true; exit $SLURM_ARRAY_TASK_ID")
    cluster.wait_for_end(array)
    before = table(cluster, "sacct", "-j", array, "-o", "ALL")
    cluster.restart()
    assert table(cluster, "sacct", "-j", array, "-o", "ALL") == before
    assert len(before) == 9
    assert (before[f"{array}_2"]["ExitCode"], before[f"{array}_2"]["Comment"]) == ("2:0", "kept")


def test_a_job_is_listed_as_soon_as_it_is_submitted(cluster):
    for _ in range(5):
        job = cluster.sbatch("--exclusive", wrap="sleep 300")
        assert job in listed(cluster, "-S", "now-1hour", "-E", "now")
        assert job in listed(cluster, "-s", "PD,R")


def test_time_windows_choose_and_cut_jobs(cluster):
    job = cluster.sbatch(wrap="sleep 3")
    cluster.wait_for_end(job)
    row = table(cluster, "sacct", "-Xj", job, "-o", "JobID,Start,End", env={"SLURM_TIME_FORMAT": "%s"})
    start, end = (int(row[str(job)][field]) for field in ("Start", "End"))

    def window(since, until, *options):
        return ["-S", typed(since), "-E", typed(until), *options]

    assert listed(cluster, *window(start - 60, start - 30)) == []
    assert listed(cluster, *window(end + 1, end + 60)) == []
    assert listed(cluster, *window(start + 1, start + 2, "-s", "R")) == [job]
    assert listed(cluster, *window(start + 1, start + 2, "-s", "CD")) == []
    assert listed(cluster, *window(end, end, "-s", "CD")) == [job]
    cut = cluster.out("sacct", "-nXP", "-o", "Start,End,ElapsedRaw", *window(start + 1, start + 2, "-T"))
    assert cut == f"{typed(start + 1)}|{typed(start + 2)}|1"


def test_a_long_answer_is_whole_and_in_order(cluster):
    array = cluster.sbatch("-a", "1-300", "-o", "/dev/null", "--wait", wrap="true")
    expected = [f"{array}_{task}{step}" for task in range(1, 301) for step in ("", ".batch")]
    assert list(table(cluster, "sacct", "-j", array)) == expected


def test_a_waiting_task_is_found_by_its_own_id(cluster):
    array = cluster.sbatch("-H", "-a", "0-999999%4", wrap="true")
    assert cluster.out("sacct", "-nbP", "-j", f"{array}_5") == f"{array}_[0-999999%4]|PENDING|0:0"


def test_a_name_cannot_add_lines_or_act_on_a_terminal(cluster):
    job = cluster.sbatch("-H", "-J", "a\nb\x1b[2J", wrap="true")
    assert cluster.out("sacct", "-nP", "-o", "JobName", "-j", job) == "a?b?[2J"


def test_the_script_and_environment_can_be_read_back(cluster):
    script = "#!/bin/sh\necho kept\n"
    job = cluster.sbatch("--wait", input=script, env={"COLOUR": "green"})
    assert cluster.run("sacct", "-B", "-j", job).stdout == f"Batch Script for {job}\n{'-' * 80}\n{script}\n"
    assert "COLOUR=green" in cluster.out("sacct", "--env-vars", "-j", job).splitlines()
    cluster.run("srun", "true")
    assert cluster.out("sacct", "-B", "-j", job + 1).endswith("-\nNONE")


def test_another_user_sees_a_job_but_not_its_secrets(as_root, cluster):
    job = cluster.sbatch(wrap="echo up >started; sleep 300 # secret", env={"TOKEN": "secret"})
    cluster.wait_for_file("started")
    everything = cluster.out("sacct", "-P", "-o", "ALL", "-j", job, user=NOBODY)
    assert "RUNNING" in everything and "secret" not in everything
    for command in (["sacct", "-B"], ["sacct", "--env-vars"], ["sstat", "-na"]):
        refused = cluster.run(*command, "-j", job, user=NOBODY, check=False)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "denied" in refused.stderr


def test_an_account_is_listed_once_a_job_has_used_it(cluster):
    user = cluster.environment()["USER"]
    question = ["sacctmgr", "-n", "-s", "list", "user", user, "format=account%20"]
    assert "physics" not in cluster.out(*question)
    job = cluster.sbatch("-A", "Physics", wrap="true")
    assert "physics" in cluster.out(*question).split()
    assert listed(cluster, "-A", "physics", "-S", "now-1hour") == [job]


def test_with_no_cluster_there_is_one_error_and_no_table(make_cluster):
    absent = make_cluster(start=False)
    for command in (["sacct"], ["sstat", "-n", "1"], ["sacctmgr", "show", "cluster"]):
        failed = absent.run(*command, check=False)
        assert (failed.returncode, failed.stdout) == (1, "")
        assert re.fullmatch(rf"{command[0]}: error: Unable to contact slurm controller.*\n", failed.stderr)
