"""sreport and seff on real jobs."""

import re

import pytest

from harness import NOBODY, wait_for

# Holds 64 MiB and uses a second of CPU time.
WORK = """#!/usr/bin/python3
import os, time
held = bytearray(b"x") * (64 << 20)
while time.process_time() < 1:
    pass
print("ready", flush=True)
while not os.path.exists("finish"):
    time.sleep(0.05)
"""


def sreport(cluster, *words):
    lines = cluster.out("sreport", "-nP", "-t", "seconds", *words, "start=now-1hour", "end=now+1hour")
    return [line.split("|") for line in lines.splitlines()]


def seff(cluster, job, **options):
    return dict(line.split(": ", 1) for line in cluster.out("seff", job, **options).splitlines())


def accounted(cluster, field):
    return [int(word) for word in cluster.out("sacct", "-anXDP", "-S", "now-1hour", "-o", field).split()]


def test_sreport_adds_up_what_sacct_lists(cluster):
    jobs = [cluster.sbatch("-A", name, "-c", cpus, wrap="sleep 300") for name, cpus in (("a", 1), ("b", 12))]
    wait_for(lambda: min(accounted(cluster, "ElapsedRaw")) > 0, "both jobs to have run for a second")
    cluster.run("scontrol", "requeuehold", jobs[1])
    cluster.wait_for_state(jobs[1], "PENDING")
    cluster.run("scancel", *jobs)
    cluster.wait_for_end(jobs[0])
    cluster.restart()

    a, b = accounted(cluster, "CPUTimeRAW")
    assert sorted(sreport(cluster, "user", "top", "format=account,used")) == [["a", str(a)], ["b", str(b)]]
    assert sreport(cluster, "cluster", "au", "format=account,used")[0] == ["root", str(a + b)]
    assert sreport(cluster, "cluster", "ua", "accounts=B", "format=used") == [[str(b)]]
    ((_, *parts, reported),) = sreport(cluster, "cluster", "utilization")
    assert int(parts[0]) == a + b
    assert sum(map(int, parts)) == int(reported) and int(reported) % 32 == 0


def test_sreport_says_why_a_new_cluster_has_no_rows(cluster):
    terminal = cluster.terminal("sreport", "user", "top")
    assert terminal.wait() == 0
    assert "start=today" in terminal.output


@pytest.mark.parametrize(
    "words, cause",
    [
        ("", "name a report"),
        ("job sizesbyaccount", "not supported"),
        ("user top start=never", "Invalid time specification"),
        ("user top start=2020-02-01 end=2020-01-01", "is empty"),
        ("user top format=idle", "this report has"),
        ("user top topcount=many", "topcount=NUMBER"),
        ("cluster utilization users=root", "Unknown condition"),
        ("-t days user top", "choose from"),
        ("-T gpu user top", "gres/gpu"),
    ],
)
def test_sreport_names_a_mistake(shared_cluster, words, cause):
    result = shared_cluster.run("sreport", *words.split(), check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_seff_measures_a_job_while_it_runs_and_after(cluster, without_sanitizers):
    job = cluster.sbatch("-c", 2, "--mem=256M", cluster.write("work", WORK))
    cluster.wait_for_file(f"slurm-{job}.out", "ready")
    wait_for(lambda: float(seff(cluster, job)["Memory Utilized"].split()[0]) >= 64, "memory to be seen")
    running = seff(cluster, job)
    assert running["State"] == "RUNNING" and "WARNING" in running
    cluster.write("finish", "")
    cluster.wait_for_end(job)
    ended = seff(cluster, job)
    assert ended["State"] == "COMPLETED (exit code 0)" and "WARNING" not in ended
    for lines in (running, ended):
        assert (lines["Nodes"], lines["Cores per node"]) == ("1", "2")
        assert lines["CPU Utilized"] >= "00:00:01"
        assert 0 < float(lines["CPU Efficiency"].split("%")[0]) <= 100
        assert 25 <= float(re.fullmatch(r"(.*)% of 256.00 MB", lines["Memory Efficiency"])[1]) <= 100


def test_seff_takes_tasks_of_an_array(cluster):
    array = cluster.sbatch("-a", "0-2", wrap="exit $SLURM_ARRAY_TASK_ID")
    cluster.wait_for_end(array)
    assert seff(cluster, f"{array}_1")["State"] == "FAILED (exit code 1)"
    for name, tasks in ((array, ["2"]), (f"{array}_*", ["0", "1", "2"]), (f"{array}_[0,2]", ["0", "2"])):
        assert re.findall(r"Array Job ID: \d+_(\d)", cluster.out("seff", name)) == tasks


def test_seff_says_what_it_cannot_tell(cluster):
    held = cluster.sbatch("--hold", wrap="true")
    assert cluster.out("seff", held).endswith("Efficiency not available for jobs in the PENDING state.")
    missing = cluster.run("seff", 99, check=False)
    assert (missing.returncode, missing.stderr) == (2, "Job not found.\n")

    job = cluster.sbatch(wrap="echo ready; sleep 300")
    cluster.wait_for_file(f"slurm-{job}.out")
    assert f"step {job}.batch is left out" in cluster.run("seff", job, user=NOBODY).stderr
