"""What `make install`, `make demo` and `make bench` run, on the build under test."""

import json
import os
import shutil
import subprocess

import pytest

import scoreboard
from harness.programs import BUILD, ROOT, base_environment, prefix
from harness.waiting import PATIENCE_S


COMMANDS = (
    "allot sacct sacctmgr salloc sbatch sbcast scancel scontrol sdiag seff sinfo sprio squeue sreport "
    "srun sshare sstat"
).split()


def output_of(*command, env, **options):
    return subprocess.run(
        command, env=env, stdout=subprocess.PIPE, text=True, check=True, timeout=3 * PATIENCE_S, **options
    ).stdout


def test_a_staged_installation_works_wherever_it_is_moved(tmp_path):
    output_of("cmake", "--install", BUILD, "--prefix", "/opt/a", env=os.environ | {"DESTDIR": str(tmp_path)})
    home = shutil.move(tmp_path / "opt/a", tmp_path / "my programs")

    assert sorted(os.listdir(home / "bin")) == COMMANDS
    for name in COMMANDS:
        program = (home / "bin" / name).resolve()
        assert program.is_relative_to(home) and program.read_bytes().startswith(b"\x7fELF")
    job = ("srun", "sh", "-c", "command -v sbatch")
    environment = base_environment() | {"PATH": "/usr/bin:/bin"}
    assert output_of(home / "bin/allot", "up", "--", *job, env=environment) == f"{home}/bin/sbatch\n"


@pytest.mark.parametrize("other, is_shadowed", [("compiled", True), ("script", False), ("none", False)])
@pytest.mark.parametrize("command", ["sbatch", "srun", "salloc"])
def test_a_job_finds_allots_srun_before_another_but_after_a_wrapper(cluster, command, other, is_shadowed):
    folder = cluster.work / "other"
    folder.mkdir()
    if other == "compiled":
        shutil.copy("/bin/true", folder / "srun")
    elif other == "script":
        cluster.write("other/srun", "#!/bin/sh\n")
    script = cluster.write("job", "#!/bin/sh\necho $PATH >path\n")
    waiting = ["--wait"] if command == "sbatch" else []
    cluster.run(prefix() / "bin" / command, *waiting, script, env={"PATH": folder})
    assert (cluster.work / "path").read_text() == (f"{prefix()}/bin:" if is_shadowed else "") + f"{folder}\n"


def test_the_demo_shows_its_jobs():
    shown = output_of(ROOT / "scripts/demo", env=base_environment() | {"ALLOT_BUILD": str(prefix())})
    for expected in ("(Dependency)", "\n91\n", "OUT_OF_MEMORY", "allot up"):
        assert expected in shown


def test_the_benchmark_confirms_its_workloads(cluster):
    workloads = ["srun", "array", "sacct", "submit", "parallel", "queue"]
    report = json.loads(
        cluster.out(ROOT / "bench/measure", "--scale=0.004", f"--pids={cluster.daemon.pid}", *workloads)
    )
    assert (report["array"]["n"], report["queue"]["fill"]["n"]) == (4, 40)
    assert {row.ratio for row in scoreboard.rows(report, report)} == {"1.0x"}


def report_of(array, srun_ms, mib, idle_percent):
    return {
        "floor": {"per_s": 500},
        "array": array,
        "srun": {"median_ms": srun_ms},
        "idle_memory_mib": {"d": {"rss": mib}},
        "idle": {"percent_of_core": idle_percent},
    }


@pytest.mark.parametrize(
    "allot, met",
    [
        (report_of({"per_s": 150}, 20, 39, 0.04), True),
        (report_of({"per_s": 149}, 21, 40, 0.05), False),
        (report_of({"per_s": 150, "error": "jobs stayed in the queue"}, 101, 0, 1), False),
    ],
)
def test_the_benchmark_holds_allot_to_its_targets(allot, met):
    rows = scoreboard.rows(allot, report_of({"per_s": 10}, 100, 200, 1))
    assert [row.met for row in rows] == [met] * 5


@pytest.mark.parametrize("mib, met", [(40, True), (41, False), (0, False)])
def test_the_benchmark_holds_a_full_queue_to_a_fifth_of_the_memory(mib, met):
    allot, slurm = ({"queue": {"memory_mib": {"d": {"rss": each}}}} for each in (mib, 200))
    assert scoreboard.full_memory_row(allot, slurm).met == met
