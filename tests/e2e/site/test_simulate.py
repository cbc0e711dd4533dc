"""`allot simulate`, and forecasts as the commands show them."""

import gzip
import json
import re
from datetime import datetime
from xml.etree import ElementTree

import pytest

from harness import wait_for


def record(submit, run, cpus, limit, got=None, group=1):
    return f"1 {submit} -1 {run} {got or cpus} -1 -1 {cpus} {limit} -1 1 7 {group} -1 -1 -1 -1 -1\n"


# The third job can be backfilled. In order, the waits are 0, 90 and 130; with backfill, 0, 90 and 0.
JOBS = record(0, 100, 3, 600) + record(10, 50, 4, 60, group=2) + record(20, 20, 1, 60)
SWF = "; Acknowledge: The Archive\n; MaxProcs: 4\n" + JOBS
SACCT = """JobID|JobName|User|Account|Submit|End|Elapsed|Timelimit|AllocTRES
1|a|b|ada|physics|2026-03-01T10:00:00|2026-03-01T10:01:40|00:01:40|00:10:00|cpu=3,mem=1.50G,node=1
1.batch|batch||physics|2026-03-01T10:00:00|2026-03-01T10:01:40|00:01:40||cpu=3,mem=1.50G,node=1
2_7|c|bo|<chemistry>|2026-03-01T10:00:10|2026-03-01T10:05:00|00:00:50|00:01:00|billing=4,cpu=4,node=1
3|d|ada|physics|2026-03-01T10:00:20|2026-03-01T10:05:00|00:00:20|00:01:00|cpu=1,node=1
4|e|ada|physics|2026-03-01T10:00:20|Unknown|00:00:20|UNLIMITED|cpu=1,node=1
5|f|ada|physics|2026-03-01T10:00:20|2026-03-01T10:05:00|00:00:00|1-00:00:00|
"""


def site(cores, top=""):
    return (
        f'{top}\n[[nodes]]\nnames = "n1"\ncores = {cores}\nmemory = "8G"\n[partitions.main]\nnodes = "all"\n'
    )


@pytest.fixture
def shell(make_cluster):
    return make_cluster(start=False)


def simulate(shell, content, *options):
    return json.loads(shell.out("allot", "simulate", "--json", shell.write("trace", content), *options))


@pytest.mark.parametrize(
    "content",
    [
        SWF,
        gzip.compress(SWF.encode()),
        "\ufeff" + SWF.replace("\n", "\r\n"),
        SWF.replace("\n", "\r"),
        SWF.replace(" ", "\t").replace("MaxProcs", "maxprocs").replace("\n", "\n\n").rstrip(),
        "; MaxNodes: 4\n" + "".join(reversed(JOBS.replace(" 100 ", " 100.0 ").splitlines(True))),
    ],
    ids=["plain", "gzip", "windows", "mac", "typed", "unsorted"],
)
def test_a_log_gives_the_same_figures_however_it_was_saved(shell, content):
    result = simulate(shell, content, "--policy", "EASY")
    figures = ["jobs", "mean_wait_s", "p99_wait_s", "max_wait_s", "forecast_error_s", "skipped"]
    assert [result[key] for key in figures] == [3, 30, 90, 90, 500, {}]
    assert result["mean_bounded_slowdown"] == pytest.approx((1 + 140 / 50 + 1) / 3)
    assert result["utilisation"] == pytest.approx(520 / 600)
    assert {each["account"]: each["mean_wait_s"] for each in result["by_account"]} == {
        "group1": 0,
        "group2": 90,
    }


def test_skipped_records_are_counted_and_a_malformed_line_is_named(shell):
    spoilt = record(-1, 1, 1, 1) + record(1, 0, 1, 1) + record(1, 1, 1, -1) + record(1, 1, 1, 1, got=5)
    trace = shell.write("log.swf", SWF + spoilt + "1 2 3\n" + record(1, "\x1b[2J", 1, 1))
    result = shell.run("allot", "simulate", "--json", trace.name)
    assert result.stderr.splitlines() == [
        "log.swf:10: skipped: it has 3 fields, and a job has 18",
        "log.swf:11: skipped: field 4 is not a number: '?[2J'",
    ]
    causes = {"malformed": 2, "no_submit_time": 1, "no_run_time": 1, "no_time_limit": 1, "too_wide": 1}
    assert json.loads(result.stdout)["skipped"] == causes


@pytest.mark.parametrize(
    "content",
    [SACCT, SACCT.replace("\n", "|\r\n"), SACCT.lower().replace("-01t", "-01 ")],
    ids=["P", "p", "typed"],
)
def test_the_output_of_sacct_is_replayed_on_a_site(shell, content):
    result = simulate(shell, content, "--site", shell.write("site.toml", site(4, 'policy = "fcfs"')))
    assert (result["policy"], result["jobs"], result["max_wait_s"]) == ("fcfs", 3, 130)
    assert result["skipped"] == {"no_run_time": 1, "unfinished": 1}


def test_a_job_with_no_limit_is_not_cut_to_the_sites_default(shell):
    limits = shell.write("site.toml", site(1) + 'default_time = "1h"\nmax_time = "2d"\n')
    rows = [
        "Submit|Elapsed|Timelimit|NCPUS",
        "0|20-00:00:00|UNLIMITED|1",
        "0|10:00:00|Partition_Limit|1",
        "|||",
    ]
    trace = shell.write("trace", "\n".join([*rows, "0|00:01|00:01:00|1"]))
    result = shell.run("allot", "simulate", "--json", "--site", limits, trace)
    figures = json.loads(result.stdout)
    assert (figures["max_wait_s"], figures["skipped"]) == (36000, {"too_long": 1})
    assert "a job was left out: " in result.stderr


def test_machines_and_policies_are_compared_side_by_side(shell):
    sites = [f"--site={shell.write(name, site(cores)).name}" for name, cores in [("now", 4), ("a&b", 8)]]
    command = ["allot", "simulate", shell.write("trace", SACCT), *sites, "--policy=fcfs,easy"]
    runs = json.loads(shell.out(*command, "--json"))["runs"]
    assert [run["max_wait_s"] for run in runs] == [130, 90, 0, 0]
    rows = [re.split(r"\s{3,}", line) for line in shell.out(*command, "--plot=plot.svg").splitlines()]
    labels = ["now, fcfs", "now, easy", "a&b, fcfs", "a&b, easy"]
    assert ["Mean wait by size", *labels] in rows
    assert ["Longest wait", "2:10", "1:30", "0:00", "0:00"] in rows
    assert ["physics (2 jobs)", "1:05", "0:00", "0:00", "0:00"] in rows
    assert set(labels) <= {element.text for element in ElementTree.parse(shell.work / "plot.svg").iter()}


@pytest.mark.parametrize(
    "content, options, words",
    [
        ("", [], "has no job to replay"),
        (JOBS, [], "give --processors N or --site FILE"),
        (record(0, 1, 9, 1), ["--processors=4"], "no job ran; skipped 1 too wide"),
        (SWF, ["--since=2030-01-01"], "no job to replay since then"),
        (SWF, ["--policy=eazy"], 'write "easy"'),
        (SWF, ["--processors=0"], "not a count of 1 or more"),
        (SWF, ["--site=missing"], "a site file cannot be used"),
        (SWF, ["--plot=trace"], "--plot would overwrite"),
        (SWF, ["--plot=no/such/folder"], "cannot write no/such/folder"),
        (gzip.compress(SWF.encode())[:-12], [], "damaged or cut short"),
        (SWF.encode("utf-16"), [], "save it as UTF-8"),
        ("JobID  Elapsed\n-----  -------\n", [], "neither an SWF log nor the output of `sacct -P`"),
        ("JobID|Submit|NCPUS\n", [], "lacks Elapsed, Timelimit; make it with `sacct"),
        ("1" * 2_000_000, [], "line 1 is over 1 MiB"),
    ],
    ids=range(14),
)
def test_a_mistake_is_explained(shell, content, options, words):
    result = shell.run("allot", "simulate", shell.write("trace", content), *options, check=False)
    assert result.returncode in (1, 2) and words in result.stderr


def test_the_clusters_own_history_is_replayed_on_its_own_site(cluster):
    cluster.wait_for_end(cluster.sbatch("--array=1-3", "-c16", "-t5", wrap="true"))
    cluster.sbatch("--hold", wrap="true")
    result = json.loads(cluster.out("allot", "simulate", "history", "--json"))
    assert (result["jobs"], result["processors"], result["skipped"]) == (3, 32, {"unfinished": 1})
    assert result["max_wait_s"] > 0


def test_forecasts_have_a_range_and_the_controller_keeps_score(shell):
    cluster = shell
    cluster.start_with_site(site(1, 'policy = "predictive"'))
    first = cluster.sbatch("-t60", wrap="sleep 1000")
    cluster.sbatch("-t30", wrap="true")
    unbooked = cluster.sbatch("-t600", wrap="true")

    def times(job, fields):
        words = cluster.out("squeue", "-hj", job, "-O", fields).split()
        return [datetime.fromisoformat(word) for word in words if word != "N/A"]

    (began,) = times(first, "StartTime")
    earliest, likely, latest = wait_for(lambda: times(unbooked, "StartEarliest,StartTime,StartLatest"))
    assert earliest < likely < latest and (likely - began).total_seconds() == pytest.approx(90 * 60, abs=2)
    assert "LIKELY_WITHIN" not in cluster.out("squeue", "--start")
    cluster.terminal("squeue", "--start", columns=200).expect("LIKELY_WITHIN")
    assert len(cluster.run("sbatch", "--test-only", "--wrap=true").stderr.splitlines()) == 1
    cluster.terminal("sbatch", "--test-only", "--wrap=true").expect("four of five such jobs start between")

    cluster.run("scancel", first)
    cluster.wait_for_end(unbooked)
    cluster.restart()
    status = json.loads(cluster.out("allot", "status", "--json"))
    assert (status["policy"], status["forecasts"]["trials"]) == ("predictive", 1)
    assert status["forecasts"]["median_error_s"] == pytest.approx(3600, abs=120)
