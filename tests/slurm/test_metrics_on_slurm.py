"""`allot metrics` on a real Slurm."""

from harness import wait_for
from harness.dashboard.metrics import assert_promtool_accepts, series_in

CONF = """
PartitionName=main Nodes=n[1-2] Default=YES
PartitionName=side Nodes=n1
"""


def test_slurm_tells_its_queue_its_nodes_and_its_counts(make_slurm):
    slurm = make_slurm("--nodes", 2, conf=CONF)
    slurm.wait_for_state(slurm.sbatch("-pside", "-c2", "--mem=1G", wrap="exec sleep 3000"), "RUNNING")
    slurm.sbatch("--hold", "--array=1-3", wrap="true")
    slurm.run("scontrol", "update", "nodename=n2", "state=drain", "reason=secret")
    expected = {
        'allot_info{engine="slurm"}': 1,
        'allot_jobs{partition="side",state="running"}': 1,
        'allot_pending_jobs{partition="main",reason="JobHeldUser"}': 3,
        'allot_nodes{state="mixed"}': 1,
        'allot_nodes{state="drained"}': 1,
        'allot_partition_cpus{partition="side"}': 16,
        "allot_cpus": 32,
        "allot_memory_bytes": 2 * 64000 * 2**20,
        "allot_allocated_cpus": 2,
        "allot_allocated_memory_bytes": 2**30,
        "allot_jobs_started_total": 1,
    }

    def page():
        return slurm.run("allot", "metrics", "--slurm").stdout

    wait_for(lambda: expected.items() <= series_in(page()).items(), page)
    assert "allot_commit_seconds" not in page()
    assert_promtool_accepts(page())
