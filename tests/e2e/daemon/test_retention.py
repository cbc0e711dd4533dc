"""`keep_history` in a running cluster. tests/unit/store has the pruning itself."""

import json

from harness import wait_for

SITE = """
[jobs]
keep_listed = "0"
keep_history = "{}"
[[nodes]]
names = "n1"
cores = 4
memory = "4G"
[partitions.main]
nodes = "all"
"""


def history(cluster):
    return cluster.out("sacct", "-nXP", "-S", "now-1days", "-o", "JobID").split()


def wait_for_history(cluster, *jobs):
    wait_for(lambda: history(cluster) == list(map(str, jobs)), lambda: f"{jobs}, not {history(cluster)}")


def test_old_jobs_go_but_their_ids_and_their_usage_stay(make_cluster):
    cluster = make_cluster(start=False).start_with_site(SITE.format("unlimited"))
    job = cluster.sbatch("--wait", "-c4", wrap="srun sleep 0.5")
    usage = cluster.out("sshare", "-nUPo", "RawUsage")
    assert history(cluster) == [str(job)] and int(usage) > 0

    cluster.write("site.toml", SITE.format("1s"), 0o644)
    cluster.run("scontrol", "reconfigure")
    wait_for_history(cluster)
    cluster.restart()
    assert cluster.out("sshare", "-nUPo", "RawUsage") == usage
    assert cluster.sbatch("--wait", f"--dependency=afterok:{job}", wrap="true") == job + 1


def test_what_an_unfinished_job_needs_is_kept(make_cluster):
    cluster = make_cluster(start=False).start_with_site(SITE.format("1s"))
    first = cluster.sbatch("--hold", wrap="true")
    follower = cluster.sbatch(f"--dependency=after:{first}+60", wrap="true")
    array = cluster.sbatch("--array=1-2", wrap="[ $SLURM_ARRAY_TASK_ID = 1 ] || exec sleep 600")
    cluster.run("scontrol", "release", first)
    wait_for(
        lambda: cluster.out("sacct", "-nXs", "CD", "-S", "now-1days", "-E", "now").count("COMPLETED") == 2
    )
    cluster.restart()
    cluster.sbatch("--wait", wrap="true")
    wait_for_history(cluster, first, f"{array}_1", f"{array}_2")
    assert cluster.states(follower) == ["PENDING"]

    cluster.run("scancel", follower, array)
    wait_for_history(cluster)


def test_the_setting_is_checked_shown_and_exported(shared_cluster):
    def check(keep):
        site = shared_cluster.write("site.toml", SITE.format(keep))
        return json.loads(shared_cluster.out("allot", "site", "check", "--json", site, check=False))

    assert "it cannot be 0" in str(check("0"))
    assert "could be minutes or months" in str(check("6m"))
    assert "deleted 6m after its end" in str(check("6 min"))
    assert check("unlimited")["site"]["keep_history_s"] is None
    assert check("180d")["site"]["keep_history_s"] == 180 * 86400
    assert "PurgeJobAfter=180days" in shared_cluster.out(
        "allot", "export", "slurm", "--site", "site.toml", "--out", "out", "--json"
    )
    assert "180 days after its end" in " ".join(
        shared_cluster.out("allot", "guide", "--site", "site.toml").split()
    )
