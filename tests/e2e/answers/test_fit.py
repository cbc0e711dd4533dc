"""`allot fit`, `allot cost`, and being run again with more memory."""

import re

import pytest

from harness.answers import answer, ended, hold

WRITE_AND_READ = """
block = bytes(1 << 20)
with open('big', 'wb') as file:
    for _ in range(1024): file.write(block)
with open('big', 'rb') as file:
    while file.read(1 << 20): pass
import os; os.remove('big')
"""
BILLED = """
[[nodes]]
names = "n1"
cores = 16
memory = "64 GB"
[partitions.main]
nodes = "all"
[billing]
per_cpu = 2
per_gb = 0.5
"""


def mib_in(options):
    return int(re.fullmatch(r"--mem=(\d+)M", options[0])[1])


def test_file_cache_is_not_asked_for_and_the_job_runs_with_what_is(cluster, without_sanitizers):
    cluster.write("job.sh", f"#!/bin/sh\n#SBATCH --mem=4G -t 2:00:00\n{hold(300, WRITE_AND_READ)}\n")
    job = ended(cluster, "job.sh")
    said = answer(cluster, "fit", job)
    assert 300 <= mib_in(said["options"]) <= 450 and said["confidence"] == "medium"
    assert answer(cluster, "fit", "job.sh")["options"] == answer(cluster, "fit")["options"] == said["options"]
    again = int(cluster.out("sh", "-c", said["command"]).split()[-1])
    cluster.wait_for_state(again, "COMPLETED")


def test_a_killed_run_is_a_lower_bound_in_the_jobs_own_unit(cluster, without_sanitizers):
    job = ended(cluster, "--mem-per-cpu=50M", "-c2", wrap=hold(300))
    said = answer(cluster, "fit", job)
    assert (said["options"], said["confidence"]) == (["--mem-per-cpu=100M"], "low")


def test_memory_is_drawn_over_time(cluster, without_sanitizers):
    ended(cluster, wrap=hold(50, "import time; time.sleep(2); more = held * 3; time.sleep(2)"))
    rows = [line.split("│")[1] for line in cluster.out("allot", "fit").splitlines() if "│" in line]
    assert rows[0].startswith(" " * 10) and rows[0].endswith("█") and rows[-1].startswith("█")


def test_runs_at_several_sizes_show_where_more_cpus_are_wasted(cluster):
    cluster.write("job.sh", "#!/bin/sh\nsleep $((SLURM_CPUS_PER_TASK < 4 ? 4 / SLURM_CPUS_PER_TASK : 1))\n")
    jobs = [cluster.sbatch(f"-c{cpus}", "job.sh") for cpus in (1, 2, 4, 16)]
    for job in jobs:
        cluster.wait_for_end(job)
    said = answer(cluster, "fit", jobs[-1])
    assert [size["cpus"] for size in said["scaling"]] == [1, 2, 4, 16]
    assert said["best_cpus"] == 4 and "--cpus-per-task=4" in said["options"]


def test_a_script_that_has_never_run_gets_no_guess(cluster):
    cluster.write("new.sh", "#!/bin/sh\ntrue\n")
    said = answer(cluster, "fit", "new.sh")
    assert (said["options"], said["confidence"]) == ([], "none")


@pytest.mark.parametrize(
    "cap, states", [("1G", ["OUT_OF_MEMORY"] * 2 + ["COMPLETED"]), ("150M", ["OUT_OF_MEMORY"] * 2)]
)
def test_a_job_that_opts_in_is_run_again_with_more_memory(cluster, without_sanitizers, cap, states):
    job = cluster.sbatch(input=f"#!/bin/sh\n#SBATCH --mem=100M\n#ALLOT --retry-mem={cap}\n{hold(250, '')}\n")
    cluster.run("sbatch", "--wait", f"--dependency=afterany:{job}", "--wrap=true")
    assert cluster.out("sacct", "-nPXD", "-j", job, "-o", "State").split() == states


@pytest.mark.parametrize("script", ["exit 1", "nosuch; echo done"])
def test_a_run_whose_work_failed_lowers_nothing(cluster, script):
    job = ended(cluster, "--mem=2G", "-t", "30", wrap=script)
    assert answer(cluster, "fit", job)["options"] == ["--mem=2G", "--time=0:30:00"]


def test_the_command_submits_the_same_job_or_is_not_given(cluster):
    cluster.write("job.sh", "#!/bin/sh\ntrue\n")
    command = answer(cluster, "fit", ended(cluster, "-J", "mine", "--mem=1G", "job.sh", "two words"))[
        "command"
    ]
    assert re.search(r" -J mine --mem=50M --time=\S+ \S+/job.sh 'two words'$", command)
    assert not answer(cluster, "fit", ended(cluster, "-J", "a b", "job.sh"))["command"]


def test_check_foresees_the_billing_of_a_whole_node(make_cluster):
    cluster = make_cluster(start=False).start_with_site(BILLED)
    options = ["--exclusive", "--mem=2G"]
    foreseen = answer(cluster, "check", *options, "--wrap=true")["billing"]
    assert foreseen == answer(cluster, "cost", ended(cluster, *options, wrap="true"))["billing"] >= 33


def test_cost_agrees_with_sacct_and_sshare(make_cluster):
    cluster = make_cluster(start=False).start_with_site(BILLED)
    assert "nothing has been billed" in cluster.out("allot", "cost")
    job = ended(cluster, "-c8", "--mem=32G", wrap="sleep 2")
    said = answer(cluster, "cost")
    assert (
        f"billing={said['billing']}," in cluster.out("sacct", "-nPX", "-j", job, "-o", "AllocTRES")
        and said["billing"] == 32
    )
    usage, factor = cluster.out("sshare", "-UnP", "-o", "RawUsage,FairShare").split("|")
    assert said["billed_hours"] * 3600 == pytest.approx(float(usage), abs=2) and float(usage) >= 63
    assert said["standing"]["fair_share"] == pytest.approx(float(factor))
    assert said["faded_time"] - said["half_faded_time"] == pytest.approx(2.32 * 7 * 86400, rel=0.01)
