"""What a node's machine is doing, live and in its history."""

import contextlib
import os
import re
import sqlite3

from harness import wait_for
from harness.dashboard.metrics import series_in
from harness.programs import BUILD

REAL_HARDWARE = {"cpus": None, "memory": None, "nodes": None}


def live(cluster, word):
    """For the first node, or None."""
    text = cluster.out("sinfo", "-hN", "-O", word).split()[0]
    return None if text == "N/A" else float(text)


def history_file(cluster):
    return cluster.state_dir / "history.db"


def points(cluster):
    """The time and node of each."""
    with contextlib.suppress(sqlite3.Error):
        with contextlib.closing(sqlite3.connect(f"file:{history_file(cluster)}?mode=ro", uri=True)) as file:
            return set(file.execute("SELECT time, node FROM points"))
    return set()


def stopped_with_history(cluster):
    wait_for(lambda: points(cluster), "a first sample")
    cluster.stop()
    return history_file(cluster)


def test_sinfo_and_scontrol_show_what_the_machine_does(cluster):
    cluster.sbatch(wrap="while :; do :; done")
    wait_for(lambda: (live(cluster, "CPUsBusy") or 0) >= 50 // os.cpu_count(), "the job's work to show")
    installed_mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**20
    assert 0 < live(cluster, "AvailMem") < installed_mib
    assert re.search(
        r"\n   CPUsBusy=\d+ GPUsBusy=N/A AvailMem=\d+ NetIn=\d+ NetOut=\d+\n",
        cluster.out("scontrol", "-d", "show", "node", "n1"),
    )
    # Two nodes of 16 CPUs and 64000 MiB stand on this one machine.
    sums = series_in(cluster.out("allot", "metrics"))
    assert 0 < sums["allot_busy_cpus"] <= os.cpu_count()
    assert sums["allot_available_memory_bytes"] / 2**20 < installed_mib


def test_gpus_are_measured_while_a_job_holds_one(make_cluster):
    cluster = make_cluster(start=False, **REAL_HARDWARE)
    cluster.write("gpus", "7 200 80 0 0 NVIDIA L4\n8 201 0 0 0 NVIDIA L4\n")
    cluster.daemon_env |= {"LD_LIBRARY_PATH": BUILD / "stand_ins", "STAND_IN_GPUS": cluster.work / "gpus"}
    job = cluster.start().sbatch("--gpus=1", wrap="sleep 1000")
    wait_for(lambda: live(cluster, "GPUsBusy") == 40, "the GPUs to be measured")
    assert series_in(cluster.out("allot", "metrics"))["allot_busy_gpus"] == 0.8
    cluster.run("scancel", job)
    wait_for(lambda: live(cluster, "GPUsBusy") is None, "the GPUs to be left alone")


def test_a_damaged_history_is_set_aside_and_begun_again(cluster):
    file = stopped_with_history(cluster)
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_text("not a database\n" * 100)
    cluster.start()
    assert {node for _, node in wait_for(lambda: points(cluster), "a new history")} == {"", "n1", "n2"}
    assert (cluster.state_dir / "history.db.damaged").read_text() == "not a database\n" * 100
    assert cluster.out("srun", "echo", "well") == "well"


def test_a_newer_history_is_left_alone(cluster):
    file = stopped_with_history(cluster)
    with contextlib.closing(sqlite3.connect(file)) as newer:
        newer.execute("PRAGMA user_version = 2")
    before = file.read_bytes()
    cluster.start()
    wait_for(lambda: re.search("only in memory.*a newer allot wrote it", cluster.log.read_text()))
    assert cluster.out("srun", "echo", "well") == "well"
    cluster.stop()
    assert file.read_bytes() == before
