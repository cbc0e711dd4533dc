"""`allot metrics` and sdiag."""

import json
import re
import socket
import struct

from harness import ALICE, wait_for
from harness.dashboard.metrics import assert_promtool_accepts, series_in

SITE = """
[[nodes]]
names = "n[1-3]"
cores = 4
memory = "8 GB"
gpus = { a100 = 2 }

[partitions.main]
nodes = "all"
default = true

[partitions.side]
nodes = "n1"
"""


def metrics(cluster):
    return series_in(cluster.out("allot", "metrics"))


def fill(cluster):
    """n1 is full, n2 drained, n3 idle; five jobs have ended and five wait."""
    cluster.start_with_site(SITE)
    for job in cluster.sbatch("--array=1-2", wrap="true"), cluster.sbatch(wrap="false"):
        cluster.wait_for_end(job)
    cluster.run("scancel", cluster.sbatch("--hold", "--array=1-2", wrap="true"))
    cluster.run("scontrol", "update", "nodename=n2", "state=drain", "reason=secret")
    running = cluster.sbatch("-Jsecret", "-pside", "-c4", "--mem=1G", "--gpus=1", wrap="sleep 1000")
    cluster.wait_for_state(running, "RUNNING")
    cluster.sbatch("-pside", wrap="true")
    cluster.sbatch("-pmain,side", "--hold", "--array=1-3", wrap="true")
    cluster.sbatch("-wn2", wrap="true")
    return cluster


def test_metrics_count_the_queue_the_nodes_and_what_has_happened(make_cluster):
    cluster = fill(make_cluster(start=False))
    expected = {
        'allot_jobs{partition="main",state="pending"}': 4,
        'allot_jobs{partition="main",state="running"}': 0,
        'allot_jobs{partition="side",state="running"}': 1,
        'allot_pending_jobs{partition="main",reason="JobHeldUser"}': 3,
        'allot_pending_jobs{partition="main",reason="ReqNodeNotAvail"}': 1,
        'allot_pending_jobs{partition="side",reason="Resources"}': 1,
        'allot_nodes{state="allocated"}': 1,
        'allot_nodes{state="drained"}': 1,
        'allot_nodes{state="idle"}': 1,
        'allot_partition_nodes{partition="side",state="idle"}': 0,
        'allot_partition_cpus{partition="side"}': 4,
        "allot_cpus": 12,
        "allot_allocated_cpus": 4,
        "allot_allocated_gpus": 1,
        "allot_allocated_memory_bytes": 2**30,
        "allot_jobs_submitted_total": 11,
        "allot_jobs_started_total": 4,
        'allot_jobs_ended_total{state="completed"}': 2,
        'allot_jobs_ended_total{state="failed"}': 1,
        'allot_jobs_ended_total{state="cancelled"}': 2,
        "allot_job_wait_seconds_count": 4,
        'allot_calls_total{kind="submit"}': 7,
    }
    wait_for(
        lambda: expected.items() <= metrics(cluster).items(),
        lambda: expected.items() - metrics(cluster).items(),
    )
    wait_for(lambda: metrics(cluster)['allot_longest_wait_seconds{partition="side"}'] >= 1)
    found = metrics(cluster)
    assert 7 <= found["allot_commit_seconds_count"] <= found["allot_scheduler_turn_seconds_count"]
    assert 0 < found["allot_commit_seconds_sum"] < found["allot_scheduler_turn_seconds_sum"]
    assert not re.search("secret|n2", cluster.out("allot", "metrics"))


def test_promtool_accepts_the_metrics(make_cluster):
    cluster = fill(make_cluster(start=False))
    wait_for(lambda: "allot_busy_cpus" in metrics(cluster))
    assert_promtool_accepts(cluster.run("allot", "metrics").stdout)


def test_json_has_the_same_series(cluster):
    families = {
        each["name"]: each for each in json.loads(cluster.out("allot", "metrics", "--json"))["metrics"]
    }
    assert {"name": "allot_nodes", "labels": {"state": "idle"}, "value": 2} in families["allot_nodes"][
        "series"
    ]
    assert families["allot_commit_seconds"]["type"] == "histogram"
    assert set(families) <= set(re.findall(r"# TYPE (\S+)", cluster.out("allot", "metrics")))


def test_sdiag_counts_jobs_and_calls(make_cluster):
    cluster = fill(make_cluster(start=False))
    text = cluster.out("sdiag")
    assert (
        "Jobs submitted: 11\nJobs started:   4\nJobs completed: 3\nJobs canceled:  2\nJobs failed:    0\n"
        in text
    )
    assert "Jobs pending:   5\nJobs running:   1\n" in text
    assert re.search(r"\tLast cycle:   \d+\n\tMax cycle:    [1-9]", text)
    assert re.search(r"\tSUBMIT +\( +1\) count:7 +ave_time:[1-9]", text)

    def column(option, pattern):
        calls = cluster.out("sdiag", option).split("by message type")[1].split("by user")[0]
        return [int(number) for number in re.findall(pattern, calls)]

    ids = column("-i", r"(\d+)\)")
    assert len(ids) > 3 and ids == sorted(ids)
    for option, key in ("-a", "count"), ("-t", "total_time"), ("-T", "ave_time"):
        figures = column(option, key + r":(\d+)")
        assert figures == sorted(figures, reverse=True)


def test_only_an_administrator_resets_sdiag_and_the_metrics_go_on(cluster):
    cluster.sbatch("--hold", wrap="true", user=ALICE)
    refused = cluster.run("sdiag", "-r", user=ALICE, check=False)
    assert (refused.returncode, refused.stderr) == (255, "slurm_reset_statistics: Access/permission denied\n")
    assert "Jobs submitted: 1\n" in cluster.out("sdiag", user=ALICE)
    assert f"{ALICE.uid}) count:" in cluster.out("sdiag")
    assert cluster.out("sdiag", "--reset") == "Reset scheduling statistics"
    assert "Jobs submitted: 0\n" in cluster.out("sdiag")
    assert metrics(cluster)["allot_jobs_submitted_total"] == 1


def test_a_daemon_that_does_not_know_the_call_is_named_as_older(cluster):
    # What a daemon says to a call of a number that it lacks, as older ones do to this one.
    request = b"\x08\x01\x12\x03\x9a\x06\x00"
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.connect(str(cluster.socket))
        daemon.sendall(struct.pack("<I", len(request)) + request)
        refusal = daemon.makefile("rb").read()
    older = cluster.folder / "older.sock"
    with socket.create_server(str(older), family=socket.AF_UNIX) as listener:
        listener.settimeout(60)
        for command in ["sdiag"], ["allot", "metrics"]:
            child = cluster.popen(*command, env={"ALLOT_SOCKET": older})
            with listener.accept()[0] as connection:
                connection.sendall(refusal)
                assert "is of an older allot" in child.communicate()[1]
            assert child.returncode != 0
