"""`allot backup` and `allot restore` on one machine."""

import contextlib
import hashlib
import json
import shutil
import sqlite3
import stat

import pytest
from harness import ALICE, is_alive, wait_for

GATED = "echo $$ >>{0}.runs; until [ -e {0}.go ]; do sleep 0.05; done"


def allot(cluster, *words):
    return json.loads(cluster.out("allot", *words, "--json"))


def start_gated(cluster, name, *options):
    job = cluster.sbatch(*options, wrap=GATED.format(name))
    return job, int(cluster.wait_for_file(f"{name}.runs"))


def finish_gated(cluster, name, job):
    cluster.write(f"{name}.go", "")
    cluster.wait_for_state(job, "COMPLETED")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_backup_brings_the_history_the_queue_and_the_policy_to_another_folder(cluster, make_cluster):
    cluster.wait_for_end(cluster.sbatch(wrap="srun true; exit 3"))
    held = cluster.sbatch("--hold", "-o", "greeting", wrap="echo $WORD", env={"WORD": "kept"})
    cluster.run("sacctmgr", "-i", "add", "qos", "short", "MaxWall=10")
    cluster.run("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=fan")
    listings = ("sacct -Po JobID,State,ExitCode,End", "sacctmgr -P show qos", "sinfo -No %N,%T,%E")
    before = [cluster.out(*each.split()) for each in listings]

    made = allot(cluster, "backup", "saved")
    backup = cluster.work / "saved"
    assert (made["backup"], made["last_job_id"], made["unfinished_jobs"]) == (str(backup), held, 1)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [backup, *backup.iterdir()]} == {0o700, 0o600}
    cluster.run("sha256sum", "-c", "SHA256SUMS", cwd=backup)

    other = make_cluster(start=False)
    assert "ids leave a gap" in other.out("allot", "restore", backup, "--state", other.state_dir)
    other.start()
    assert [other.out(*each.split()) for each in listings] == before
    other.run("scontrol", "release", held)
    assert cluster.wait_for_file("greeting") == "kept\n"
    assert other.sbatch("--hold", wrap="true") == held + 1_000_001


def test_a_backup_of_a_busy_cluster_has_every_job_that_was_acknowledged(cluster, make_cluster):
    submit = "until [ -e stop ]; do sbatch --parsable -o /dev/null --wrap true >>ids; done"
    load = cluster.popen("sh", "-c", submit)
    wait_for(lambda: len(cluster.wait_for_file("ids").split()) > 20, "some jobs")
    acknowledged = set((cluster.work / "ids").read_text().split())
    made = allot(cluster, "backup", "saved")
    cluster.write("stop", "")
    assert load.communicate() == ("", "")

    other = make_cluster(start=False)
    allot(other, "restore", cluster.work / "saved")
    listed = set(other.start().out("sacct", "-nXo", "JobID").split())
    assert acknowledged <= listed == {str(job) for job in range(1, made["last_job_id"] + 1)}


def test_nothing_runs_again_unasked_and_no_id_is_given_twice(cluster):
    lasting, _ = start_gated(cluster, "lasting")
    ended, _ = start_gated(cluster, "ended")
    final, _ = start_gated(cluster, "final", "--no-requeue")
    follower = cluster.sbatch(f"--dependency=afterany:{ended}", wrap="echo ran >>follower.runs")
    held = cluster.sbatch("--hold", wrap="true")
    allot(cluster, "backup", "saved")
    finish_gated(cluster, "ended", ended)
    finish_gated(cluster, "final", final)
    cluster.wait_for_end(follower)
    later, its_process = start_gated(cluster, "later")
    wait_for(lambda: len(list(cluster.state_dir.glob("spool/*.n?"))) == 2, "the node to forget the endings")
    cluster.stop()

    restored = allot(cluster, "restore", "saved")
    assert (restored["held_jobs"], restored["next_job_id"]) == ([follower], later + 1)
    assert restored["forgotten_jobs"] == [later]
    with contextlib.closing(sqlite3.connect(f"{restored['set_aside']}/allot.db")) as replaced:
        assert replaced.execute("SELECT max(id) FROM jobs").fetchone() == (later,)
    cluster.start()
    wait_for(lambda: not is_alive(its_process), "the forgotten job to be killed")
    cluster.wait_for_state(final, "NODE_FAIL")
    waiting = cluster.out("squeue", "-ht", "PD", "-S", "i", "-o", "%i,%r").split()
    assert waiting == [f"{job},JobHeldUser" for job in (ended, follower, held)]
    explained = [" ".join(cluster.out("allot", "why", job).split()) for job in (ended, follower, held)]
    assert ["may have run already" in each for each in explained] == [True, True, False]
    finish_gated(cluster, "lasting", lasting)
    assert {len(path.read_text().split()) for path in cluster.work.glob("*.runs")} == {1}
    assert cluster.sbatch("--hold", wrap="true") == later + 1

    cluster.run("sh", "-c", f"xargs scontrol release < {cluster.state_dir}/held-jobs")
    cluster.run("scontrol", "release", ended)
    cluster.wait_for_file("follower.runs", "ran\nran\n")
    assert cluster.states(held) == ["PENDING"]


@pytest.mark.parametrize("later_jobs, options", [(0, []), (2, ["--no-hold"])])
def test_nothing_is_held_if_nothing_has_happened_or_on_request(cluster, later_jobs, options):
    waiting = cluster.sbatch("--begin=now+1hour", wrap="true")
    allot(cluster, "backup", "saved")
    for _ in range(later_jobs):
        cluster.sbatch("--hold", wrap="true")
    cluster.stop()
    assert "No job is held" in cluster.out("allot", "restore", "saved", *options)
    assert cluster.start().out("squeue", "-ho", "%r") == "BeginTime"
    assert cluster.sbatch("--hold", wrap="true") == waiting + later_jobs + 1


@pytest.mark.parametrize("first", [[], ["--no-hold"]])
def test_a_second_restore_still_knows_that_jobs_have_run_since(cluster, first):
    job, _ = start_gated(cluster, "once", "--no-requeue")
    allot(cluster, "backup", "saved")
    finish_gated(cluster, "once", job)
    wait_for(lambda: not list(cluster.state_dir.glob("spool/*.n?")), "the node to forget the ending")
    cluster.stop()
    allot(cluster, "restore", "saved", *first)
    allot(cluster, "restore", "saved")
    cluster.start().wait_for_state(job, "NODE_FAIL")
    assert len((cluster.work / "once.runs").read_text().split()) == 1


def test_another_clusters_backup_takes_force(cluster, make_cluster):
    other = make_cluster()
    for each in (cluster, other):
        each.sbatch("--hold", "-J", each.work, wrap="true")
    saved = allot(other, "backup", "saved")["backup"]
    assert "can be restored" in cluster.out("allot", "restore", "--check", saved)
    cluster.stop()
    assert "the backup of another cluster" in cluster.refusal("allot", "restore", saved)
    allot(cluster, "restore", saved, "--force")
    assert cluster.start().out("squeue", "-ho", "%j") == str(other.work)


def test_a_restore_names_the_drains_that_it_lifts_and_can_be_undone(cluster):
    cluster.run("scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=fan")
    allot(cluster, "backup", "saved")
    cluster.run("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=memory")
    later = cluster.sbatch("--hold", wrap="true")
    cluster.stop()
    restored = allot(cluster, "restore", "saved")
    assert restored["undrained_nodes"] == ["n2"]
    cluster.run(
        "sh", "-c", f"rm -f allot.db* held-jobs; mv {restored['set_aside']}/* .", cwd=cluster.state_dir
    )
    assert cluster.start().states(later) == ["PENDING"]


def test_a_damaged_history_of_the_nodes_is_left_out(cluster, make_cluster):
    allot(cluster, "backup", "saved")
    cluster.write("saved/history.db", "spoilt", 0o600)
    restored = allot(make_cluster(start=False), "restore", cluster.work / "saved")
    assert restored["parts"] == ["allot.db"] and "history in the backup is damaged" in restored["warnings"][0]


def test_a_backup_replaces_nothing_and_leaves_nothing_after_a_failure(shared_cluster):
    cluster = shared_cluster
    (cluster.work / "taken").mkdir()
    assert "exists already" in cluster.refusal("allot", "backup", "taken/")
    assert "No such file" in cluster.refusal("allot", "backup", "missing/saved")
    assert "has no store" in cluster.refusal("allot", "backup", "saved", "--state", "taken")
    assert "cannot copy" in cluster.refusal("prlimit", "--fsize=8192", "allot", "backup", "saved")
    assert [path.name for path in cluster.work.rglob("*")] == ["taken"]


def test_only_the_folders_owner_makes_a_backup(shared_cluster):
    assert "belongs to another user" in shared_cluster.refusal("allot", "backup", "saved", user=ALICE)


def test_root_keeps_no_backup_where_a_user_could_swap_it(cluster):
    cluster.run("mkdir", "hers", user=ALICE)
    for command in ("backup", "restore"):
        assert "a user other than root can change" in cluster.refusal(
            "allot", command, "hers/saved", "--state=."
        )


def reseal(backup):
    files = sorted(path for path in backup.iterdir() if path.name != "SHA256SUMS")
    sums = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in files)
    (backup / "SHA256SUMS").write_text("".join(sums))


def spoil_a_page(backup):
    with open(backup / "allot.db", "r+b") as store:
        store.seek(4096)
        store.write(b"\xff" * 8)


def make_the_store_newer(backup):
    with contextlib.closing(sqlite3.connect(backup / "allot.db")) as store:
        store.execute("PRAGMA user_version = 999")


def test_a_restore_that_is_refused_changes_nothing(cluster):
    job = cluster.sbatch("--hold", wrap="true")
    allot(cluster, "backup", "sound")
    assert "run `allot down` first" in cluster.refusal("allot", "restore", "sound")
    cluster.stop()
    before = contents(cluster.state_dir)
    faults = [
        ([spoil_a_page], "its allot.db is missing or has changed"),
        ([lambda backup: (backup / "allot.db").unlink()], "its allot.db is missing"),
        ([lambda backup: (backup / "SHA256SUMS").unlink()], "is not what `allot backup` makes"),
        ([lambda backup: (backup / "SHA256SUMS").write_text("")], "its SHA256SUMS is incomplete"),
        ([lambda backup: (backup / "allot.db-wal").touch()], "no part of the backup"),
        ([lambda backup: backup.chmod(0o777)], "could have been changed by another user"),
        ([spoil_a_page, reseal], "is damaged"),
        ([make_the_store_newer, reseal], "a newer allot wrote it, in format 999"),
        ([lambda backup: (backup / "version").write_text("2\n"), reseal], "a newer allot made the backup"),
    ]
    for index, (steps, message) in enumerate(faults):
        backup = shutil.copytree(cluster.work / "sound", cluster.work / f"spoilt{index}")
        for step in steps:
            step(backup)
        assert message in cluster.refusal("allot", "restore", backup)
    assert "unpack it" in cluster.refusal("allot", "restore", "sound/version")
    assert "too large" in cluster.refusal("prlimit", "--fsize=8192", "allot", "restore", "sound")
    assert contents(cluster.state_dir) == before
    assert cluster.start().states(job) == ["PENDING"]
