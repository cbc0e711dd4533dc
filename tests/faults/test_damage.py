"""The store, its log or the spool is damaged while the daemon is away. test_activity.py has history.db."""

import contextlib
import os
import sqlite3

import pytest
from harness import is_alive, wait_for
from harness.programs import ROOT
from strain import UNTIL_GO, assert_serves, endings

PAGE = 4096
GARBAGE = "x'ffffff'"
MANUAL = ROOT / "src/cli/manual/pages/allot-restore.txt"


def change_store(cluster, *statements):
    with contextlib.closing(sqlite3.connect(cluster.state_dir / "allot.db")) as store, store:
        return [store.execute(each).fetchall() for each in statements][-1]


def overwrite(path, offset, length=PAGE):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(b"\xa5" * length)


def spoil_first_page_of(cluster, table):
    ((page,),) = change_store(cluster, f"SELECT rootpage FROM sqlite_schema WHERE name = '{table}'")
    overwrite(cluster.state_dir / "allot.db", (page - 1) * PAGE)


def start_job(cluster, name="running"):
    job = cluster.sbatch(wrap=f"echo $$ $PPID >>{name}; {UNTIL_GO}; exit 7")
    process, supervisor = map(int, cluster.wait_for_file(name).split())
    return job, process, supervisor


def assert_ran_once_to_its_end(cluster, job):
    cluster.write("go", "")
    cluster.wait_for_end(job)
    assert endings(cluster, job) == ["FAILED|7:0"]
    assert (cluster.work / "running").read_text().count("\n") == 1


# Single records


@pytest.mark.parametrize(
    "table, record",
    [("jobs", GARBAGE), ("jobs", "x''"), ("submissions", GARBAGE)],
    ids=["job", "empty", "request"],
)
def test_a_damaged_record_costs_its_job_and_no_other(cluster, table, record):
    ended = cluster.sbatch("--wait", wrap="true")
    waiting = cluster.sbatch("--hold", wrap="true")
    array = cluster.sbatch("--hold", "--array=1-9", wrap="true")
    cluster.run("scancel", f"{array}_3")
    follower = cluster.sbatch(f"--dependency=afterok:{waiting}", wrap="true")
    doomed, its_process, _ = start_job(cluster, "doomed")
    sound, _, _ = start_job(cluster)
    cluster.stop()
    damaged = f"{ended},{waiting},{array},{doomed}"
    change_store(cluster, f"UPDATE {table} SET record = {record} WHERE id IN ({damaged})")

    for _ in range(2):
        cluster.start()
        shown = cluster.out(
            "sacct", "-nXP", "-j", f"{ended},{waiting},{doomed}", "-o", "JobName,State"
        ).split()
        first = "COMPLETED" if table == "submissions" else "CANCELLED"
        assert shown == [f"DAMAGED|{state}" for state in (first, "CANCELLED", "CANCELLED")]
        assert cluster.out("squeue", "-hS", "i", "-o", "%i,%r").split() == [
            f"{follower},DependencyNeverSatisfied",
            f"{sound},None",
        ]
        for command in (
            f"scontrol show job {array}",
            f"allot doctor {doomed}",
            f"seff {ended}",
            "sacct --json",
        ):
            cluster.run(*command.split())
        cluster.kill()
    assert f"record of job {waiting} is damaged, and the job is cancelled" in cluster.log.read_text()
    assert change_store(cluster, "SELECT count(*) FROM damaged_jobs") == [(3,)]
    cluster.start()
    wait_for(lambda: not is_alive(its_process), "the job that nobody accounts for to be killed")
    assert_ran_once_to_its_end(cluster, sound)


def test_lesser_records_are_done_without(cluster):
    ended = cluster.sbatch("--wait", wrap="srun true")
    scriptless = cluster.sbatch("--hold", wrap="true")
    running, _, _ = start_job(cluster)
    cluster.stop()
    tables = ("steps", "samples", "people", "consumption", "policy_changes", "nodes")
    change_store(
        cluster,
        *(f"UPDATE {table} SET record = {GARBAGE}" for table in tables),
        f"UPDATE settings SET record = {GARBAGE} WHERE name <> 'site'",
        f"UPDATE submissions SET arguments = {GARBAGE} WHERE id = {scriptless}",
    )

    assert cluster.start().out("sinfo", "-hRo", "%N: %E") == "n[1-2]: its record in the store was damaged"
    assert cluster.out("sacct", "-nPj", ended, "-o", "State") == "COMPLETED"
    assert "fair-share usage is damaged" in cluster.log.read_text()
    cluster.run("scontrol", "update", "NodeName=n[1-2]", "State=RESUME")
    cluster.run("scontrol", "release", scriptless)
    cluster.wait_for_state(scriptless, "FAILED")
    assert "is damaged; submit it again" in " ".join(cluster.out("allot", "doctor", scriptless).split())
    assert_ran_once_to_its_end(cluster, running)


# The file


def truncate(cluster):
    store = cluster.state_dir / "allot.db"
    os.truncate(store, store.stat().st_size // 2)


FATAL = {
    "truncated": truncate,
    "empty": lambda cluster: os.truncate(cluster.state_dir / "allot.db", 0),
    "header": lambda cluster: overwrite(cluster.state_dir / "allot.db", 0, 100),
    "queue": lambda cluster: spoil_first_page_of(cluster, "jobs"),
    "site": lambda cluster: change_store(cluster, f"UPDATE settings SET record = {GARBAGE}"),
}


@pytest.mark.parametrize("spoil", FATAL.values(), ids=FATAL)
def test_a_store_that_cannot_be_used_is_left_alone_and_jobs_go_on_until_it_is_restored(cluster, spoil):
    running, process, _ = start_job(cluster)
    cluster.run("allot", "backup", "saved")
    later = cluster.sbatch("--hold", wrap="true")
    cluster.stop()
    spoil(cluster)

    refusal = cluster.run(*cluster.up_command(), check=False)
    assert refusal.returncode == 1 and "bring a backup back with `allot restore`" in refusal.stderr
    assert "is damaged" in cluster.refusal("allot", "backup", "worthless")
    assert is_alive(process)

    cluster.run("allot", "restore", "saved")
    assert cluster.start().sbatch("--hold", wrap="true") == later + 1
    assert_ran_once_to_its_end(cluster, running)


def test_damaged_pages_of_the_history_stop_only_those_who_read_them(cluster):
    old = cluster.sbatch("--wait", wrap="true")
    cluster.stop()
    spoil_first_page_of(cluster, "policy_changes_by_time")
    assert "the store is damaged" in cluster.start().refusal("sacctmgr", "show", "transactions")
    assert endings(cluster, old) == ["COMPLETED|0:0"]
    assert_serves(cluster)


def test_the_manuals_way_to_save_a_damaged_store_works(cluster):
    running, _, _ = start_job(cluster)
    held = cluster.sbatch("--hold", wrap="echo recovered")
    cluster.stop()
    for table in ("jobs_by_end", "steps"):
        spoil_first_page_of(cluster, table)
    recipe = MANUAL.read_text().partition("cd /var/lib/allot")[2].partition("# FILES")[0]
    cluster.run("sh", "-ec", recipe, cwd=cluster.state_dir)
    cluster.start().run("scontrol", "release", held)
    assert cluster.output_of(held) == "recovered\n"
    assert_ran_once_to_its_end(cluster, running)


# Its log


def test_a_torn_end_of_the_log_loses_nothing(cluster):
    jobs = [str(cluster.sbatch("--begin=now+1hour", wrap="true")) for _ in range(3)]
    cluster.kill()
    with open(cluster.state_dir / "allot.db-wal", "ab") as log:
        log.write(b"\xa5" * (PAGE + PAGE // 2))
    assert cluster.start().out("squeue", "-hS", "i", "-o", "%i,%r").split() == [
        f"{j},BeginTime" for j in jobs
    ]


@pytest.mark.parametrize("spoil", [lambda log, at: overwrite(log, at), os.truncate], ids=["garbage", "cut"])
def test_commits_that_a_damaged_log_has_lost_are_told_of_and_nothing_runs_twice(cluster, spoil):
    log = cluster.state_dir / "allot.db-wal"
    running, _, _ = start_job(cluster)
    once = cluster.sbatch("--begin=now+1hour", wrap="echo ran >>once")
    sound_bytes = log.stat().st_size
    cluster.run("scontrol", "update", f"JobId={once}", "StartTime=now")
    cluster.wait_for_state(once, "COMPLETED")
    lost = cluster.sbatch("--hold", wrap="true")
    cluster.kill()
    spoil(log, sound_bytes)

    assert cluster.start().out("squeue", "-ht", "PD", "-o", "%i,%r") == f"{once},JobHeldUser"
    assert "allot.db has lost its latest changes" in cluster.log.read_text()
    assert cluster.sbatch("--hold", wrap="true") == lost + 1
    assert_ran_once_to_its_end(cluster, running)


# The spool


def test_a_job_whose_journal_is_damaged_under_it_goes_on(cluster):
    running, _, _ = start_job(cluster)
    cluster.kill()
    overwrite(next(cluster.state_dir.glob("spool/*/journal")), 0, 16)
    assert_ran_once_to_its_end(cluster.start(), running)


@pytest.mark.parametrize("offset", [0, 4], ids=["length", "records"])
def test_a_job_whose_ending_is_damaged_is_not_run_again(cluster, offset):
    job, _, supervisor = start_job(cluster)
    cluster.kill()
    cluster.write("go", "")
    wait_for(lambda: not is_alive(supervisor), "the job to end")
    journal = next(cluster.state_dir.glob("spool/*/journal"))
    overwrite(journal, offset, journal.stat().st_size - offset)

    cluster.start().wait_for_state(job, "NODE_FAIL")
    assert (cluster.work / "running").read_text().count("\n") == 1
    assert_serves(cluster)
