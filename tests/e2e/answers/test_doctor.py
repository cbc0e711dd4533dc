"""`allot doctor` and `allot report` on failures that are provoked for real."""

import os
import stat
import subprocess
import tarfile

import pytest

from harness import ALICE, BOB, wait_for
from harness.answers import LEAK, answer, ended, hold, python
from harness.directory import private_directory
from harness.software.mpi import mpi_environment
from harness.programs import ROOT

SEGFAULT = "/usr/bin/python3 -c 'import ctypes; ctypes.string_at(0)'"
UCX = (
    "echo 'mm_ep.c:155 UCX ERROR mm ep failed to connect to remote FIFO id 0xc0: Shared memory error'; exit 1"
)
DYING_RANK = """
#include <mpi.h>
int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1) *(volatile int*)0 = 1;
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
"""


def diagnosis(cluster, job, **options):
    """The verdict, and the findings' names."""
    said = answer(cluster, "doctor", job, **options)
    return said["verdict"], [each["name"] for each in said["findings"]]


def first_finding(cluster, job):
    return answer(cluster, "doctor", job)["findings"][0]


@pytest.fixture(scope="module", autouse=True)
def slow(shared_cluster):
    """The jobs that take a whole minute run meanwhile. Their test comes last."""
    jobs = {
        "time-limit": "echo begun; while :; do head -c 20M /dev/zero | cksum >/dev/null; sleep 0.5; done",
        "hang": "echo waiting for the lock; mkfifo never; cat never",
        "dead-rank": "srun -n3 sh -c 'test $SLURM_PROCID != 1 || { echo bad mesh >&2; exit 3; }; sleep 999'",
    }
    return {
        name: shared_cluster.sbatch("-t1", f"-n{3 if name == 'dead-rank' else 1}", wrap=command)
        for name, command in jobs.items()
    }


def test_a_job_that_only_talks_of_errors_is_healthy(shared_cluster):
    job = ended(shared_cluster, wrap="echo 'standard error 0.1, 0 failed'; echo 'FutureWarning: soon' >&2")
    assert diagnosis(shared_cluster, job) == ("healthy", [])
    assert shared_cluster.out("allot", "doctor").endswith(f"allot fit {job}")


def test_out_of_memory_at_once_is_told_from_a_leak(shared_cluster, without_sanitizers):
    greedy = shared_cluster.sbatch("--mem=100M", wrap=hold(300))
    leak = ended(shared_cluster, "--mem=250M", wrap=LEAK)
    assert diagnosis(shared_cluster, greedy) == ("failed", ["out-of-memory"])
    assert "--mem=200M" in first_finding(shared_cluster, greedy)["remedy"]
    assert diagnosis(shared_cluster, leak) == ("failed", ["memory-leak"])


def test_a_missing_program_followed_by_echo_done_is_suspect(shared_cluster):
    job = ended(shared_cluster, "-e", "errors.txt", input="#!/bin/bash\nsimulte in.dat\necho done\n")
    assert shared_cluster.states(job) == ["COMPLETED"]
    assert diagnosis(shared_cluster, job) == ("suspect", ["command-not-found"])
    assert "errors.txt:1: " in first_finding(shared_cluster, job)["evidence"]


@pytest.mark.parametrize("command", [SEGFAULT, "exec " + SEGFAULT, "srun " + SEGFAULT])
def test_a_segfault(shared_cluster, command):
    assert diagnosis(shared_cluster, ended(shared_cluster, wrap=command)) == ("failed", ["segfault"])


def test_a_failed_step_is_not_hidden_by_the_scripts_success(shared_cluster):
    job = ended(shared_cluster, "-o", "/dev/null", wrap="srun false; true")
    assert diagnosis(shared_cluster, job) == ("suspect", ["task-failed"])


@pytest.mark.parametrize("launcher", ["mpirun.openmpi", "srun --mpi=pmix --kill-on-bad-exit"])
def test_a_dead_mpi_rank_is_named(shared_cluster, launcher):
    source = shared_cluster.write("dying.c", DYING_RANK)
    subprocess.run(["mpicc.openmpi", "-o", source.with_suffix(""), source], check=True)
    job = ended(shared_cluster, "-N1", "-n3", wrap=f"{launcher} ./dying", env=mpi_environment())
    assert diagnosis(shared_cluster, job) == ("failed", ["segfault"])
    assert "Rank 1 was the first to die" in first_finding(shared_cluster, job)["evidence"]


def test_a_full_disk(shared_cluster, as_root):
    fill = "mkdir small; mount -t tmpfs -o size=64k none small; head -c 1M /dev/zero >small/out"
    job = ended(shared_cluster, wrap=f"unshare --mount sh -c '{fill}'; echo done")
    assert diagnosis(shared_cluster, job) == ("suspect", ["disk-full"])


def test_an_output_file_that_cannot_be_opened_is_told_from_a_real_signal_53(shared_cluster):
    job = ended(shared_cluster, "-o", "/proc/nowhere/out", wrap="true")
    assert diagnosis(shared_cluster, job) == ("failed", ["output-not-opened"])
    assert diagnosis(shared_cluster, ended(shared_cluster, wrap="kill -53 $$")) == ("failed", ["unknown"])


def test_a_script_that_looks_beside_itself(shared_cluster):
    job = ended(shared_cluster, input="#!/bin/bash\nsource $(dirname $0)/settings.sh\n")
    assert diagnosis(shared_cluster, job) == ("failed", ["spooled-script"])


def test_only_a_dependency_that_has_failed_is_a_failure(shared_cluster):
    first = shared_cluster.sbatch("--hold", wrap="true")
    second = shared_cluster.sbatch(f"--dependency=afterok:{first}", wrap="true")
    assert diagnosis(shared_cluster, second) == ("healthy", [])
    shared_cluster.run("scancel", first)
    assert first_finding(shared_cluster, second)["command"] == f"allot doctor {first}"
    assert "cancelled by root" in first_finding(shared_cluster, first)["cause"] or os.geteuid() != 0


def test_idle_cpus_are_seen_while_the_job_runs(shared_cluster):
    job = shared_cluster.sbatch("-c8", wrap=python("while True: print(flush=True); sum(range(10**7))"))
    wait_for(lambda: diagnosis(shared_cluster, job) == ("healthy", ["idle-cpus"]), "the idle CPUs to be seen")
    shared_cluster.run("scancel", job)


def test_sbatchs_warnings_are_kept(cluster):
    job = ended(cluster, input="#!/bin/sh\nset -e\n#SBATCH --mem=4G\n")
    cluster.restart()
    assert "line 3: this is ignored" in first_finding(cluster, job)["evidence"]


def test_an_array_gets_one_verdict(shared_cluster):
    tasks = f"case $SLURM_ARRAY_TASK_ID in 2|3|7) {SEGFAULT};; 5) nosuch; true;; esac"
    job = ended(shared_cluster, "--array=1-8", wrap=tasks)
    said = answer(shared_cluster, "doctor", job)
    assert [(each["name"], each["tasks"]) for each in said["findings"]] == [
        ("segfault", "2-3,7"),
        ("command-not-found", "5"),
    ]
    assert diagnosis(shared_cluster, f"{job}_8") == ("healthy", [])


def test_a_node_that_fails_what_others_run_is_named(cluster):
    test = "test $SLURMD_NODENAME = n1"
    jobs = [ended(cluster, "-J", "sim", "-w", node, wrap=test) for node in ["n1", "n2"] * 3]
    assert "--exclude=n2" in first_finding(cluster, jobs[-1])["remedy"]


def test_logs_are_private_and_root_reads_them_as_their_owner(cluster, as_root):
    job = ended(cluster, wrap="true", user=ALICE)
    for command in ("doctor", "fit", "report"):
        assert "private" in cluster.refusal("allot", command, job, user=BOB)
    secret = cluster.write("secret", "hunter2: command not found\n", 0o600)
    log = cluster.work / f"slurm-{job}.out"
    log.unlink()
    log.symlink_to(secret)
    said = cluster.out("allot", "doctor", job)
    assert "hunter2" not in said and "Permission denied" in said


def test_a_report_has_the_evidence_and_no_secret(shared_cluster):
    script = (
        "#!/bin/bash\nexport DB_PASSWORD=correct-horse\nset -x\nenv >/dev/null\n"
        "echo $API_TOKEN $DB_PASSWORD $PROXY\nseq 200000\nnosuch\n"
    )
    secrets = {
        "API_TOKEN": "tok-123456789",
        "PROXY": "http://me:swordfish@proxy",
        "INNOCENT": "my-diary",
        "OMP_NUM_THREADS": 3,
    }
    job = ended(shared_cluster, "--export=ALL,MY_KEY=abcdef123", input=script, env=secrets)
    said = answer(shared_cluster, "report", job)
    path = shared_cluster.work / said["archive"]
    with tarfile.open(path) as archive:
        files = {each.name.split("/")[1]: archive.extractfile(each).read().decode() for each in archive}
    assert (
        list(files) == [each["name"] for each in said["files"]] and stat.S_IMODE(path.stat().st_mode) == 0o600
    )
    assert "nosuch: command not found" in files["diagnosis.txt"] and '"exit": "127:0"' in files["record.json"]
    assert (
        "\n1\n" in files["stdout.log"]
        and "\n200000\n" in files["stdout.log"]
        and len(files["stdout.log"]) < 300_000
    )
    assert (
        "seq 200000" in files["script.sh"]
        and "OMP_NUM_THREADS=3" in files["environment.txt"]
        and files["samples.csv"]
    )
    for secret in ("correct-horse", "tok-123456789", "swordfish", "my-diary", "abcdef123"):
        assert secret not in "".join(files.values())
    assert answer(shared_cluster, "report", job)["archive"] != said["archive"]


def example(make_cluster, name):
    return make_cluster(site=ROOT / f"examples/sites/{name}.toml")


def test_palma_10_the_remedy_for_ucx_is_the_sites_on_zen3_only(make_cluster, as_root, tmp_path):
    with private_directory(tmp_path):
        site = example(make_cluster, "palma")
        on_zen3, elsewhere = (
            first_finding(site, ended(site, "-A", "uni", "-C", kind, wrap=UCX))
            for kind in ("zen3", "skylake")
        )
    assert on_zen3["known_at_site"] and "mpirun --mca pml ^ucx" in on_zen3["remedy"]
    assert not elsewhere["known_at_site"]


def test_noctua_1_4_5_6_each_known_problem_has_the_sites_remedy(make_cluster, without_sanitizers):
    site = example(make_cluster, "noctua")
    leaks = [
        site.sbatch("--mem=250M", "-J", "MarDyn", wrap=LEAK, env={"LOADEDMODULES": modules})
        for modules in ("compiler/GCC/11.2.0:mpi/OpenMPI/4.1.1-GCC-11.2.0", "toolchain/intel/2021b")
    ]
    for options, command, remedy in [
        (
            [],
            "echo 'WARNING: Open MPI will create a shared memory backing file in a'",
            "orte_tmpdir_base = /dev/shm",
        ),
        (["-p", "gpu"], UCX, "There is no remedy yet"),
        ([], "echo 'Failed to modify UD QP to INIT on mlx5_0: Operation not permitted'", "OMPI_MCA_pml=ucx"),
    ]:
        finding = first_finding(site, ended(site, *options, wrap=command))
        assert finding["known_at_site"] and remedy in finding["remedy"] and "^ucx" not in finding["remedy"]
    assert not first_finding(site, ended(site, wrap=UCX))["known_at_site"]
    for job in leaks:
        site.wait_for_end(job)
    assert [first_finding(site, job)["known_at_site"] for job in leaks] == [True, False]
    assert "Intel's compilers" in first_finding(site, leaks[0])["remedy"]


def test_a_time_limit_a_hang_and_a_hang_after_one_rank_died_are_told_apart(shared_cluster, slow):
    for name, job in slow.items():
        shared_cluster.wait_for_end(job, timeout=120)
        assert diagnosis(shared_cluster, job) == ("failed", [name])
    assert "bad mesh" in first_finding(shared_cluster, slow["dead-rank"])["evidence"]
