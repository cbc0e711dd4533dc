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


@pytest.mark.parametrize(
    "array, srun_ms, idle_mib, met",
    [
        ({"per_s": 80}, 99, 39, True),
        ({"per_s": 79}, 100, 40, False),
        ({"per_s": 80, "error": "jobs stayed in the queue"}, 101, 0, False),
    ],
)
def test_the_benchmark_holds_allot_to_its_targets(array, srun_ms, idle_mib, met):
    def report(array, srun_ms, idle_mib):
        return {"array": array, "srun": {"median_ms": srun_ms}, "idle_memory_mib": {"d": {"rss": idle_mib}}}

    rows = scoreboard.rows(report(array, srun_ms, idle_mib), report({"per_s": 10}, 100, 200))
    assert [row.met for row in rows] == [met] * 3
