"""MPI programs and sbcast across hosts."""

import hashlib
import random

import pytest
from harness import ALICE
from harness.software.mpi import expected_lines, mpi_environment, rank_lines, ranks_program

ENVIRONMENT = mpi_environment("eth0") | {"UCX_TLS": "self,tcp", "UCX_NET_DEVICES": "eth0"}


@pytest.mark.parametrize(
    "launcher, library",
    [
        ("mpirun.openmpi", "openmpi"),
        ("srun --mpi=pmix", "openmpi"),
        ("srun", "openmpi"),
        ("mpiexec.mpich", "mpich"),
        ("srun --mpi=pmi2", "mpich"),
        ("srun", "mpich"),
    ],
)
def test_an_allreduce_over_eight_ranks_on_four_hosts(shared_network, launcher, library):
    login = shared_network.login
    script = f"{launcher} {ranks_program(library)} meeting.$SLURM_JOB_ID"
    job = login.sbatch("-N4", "-n8", "-t1", wrap=script, user=ALICE, env=ENVIRONMENT)
    output = login.output_of(job)
    assert rank_lines(output) == expected_lines([2] * 8), output
    assert login.states(job) == ["COMPLETED"]


@pytest.mark.parametrize("library", ["openmpi", "mpich"])
def test_a_dying_rank_ends_the_step_on_every_host_and_is_named(shared_network, library):
    command = ["srun", "-N4", "-n8", ranks_program(library), "signal", 5]
    result = shared_network.login.run(*command, user=ALICE, env=ENVIRONMENT, check=False)
    assert "srun: error: MPI rank 5 on n3 died of signal 9 (Killed) before MPI_Finalize\n" in result.stderr
    assert result.returncode == 137
    shared_network.wait_for_nodes(n1="idle", n2="idle", n3="idle", n4="idle")


def test_sbcast_gives_each_host_a_file_of_its_own(shared_network):
    login = shared_network.login
    content = random.Random(1).randbytes(5 << 20)
    login.write("source", content, 0o644)
    script = "sbcast source /dev/shm/copy && srun sh -c 'echo $(hostname) $(sha256sum < /dev/shm/copy)'"
    shown = login.out("salloc", "-N4", "sh", "-c", script, user=ALICE).splitlines()
    assert sorted(shown) == [f"n{index} {hashlib.sha256(content).hexdigest()} -" for index in (1, 2, 3, 4)]
    assert login.run("test", "-e", "/dev/shm/copy", check=False).returncode == 1


def test_sbcast_changes_no_host_if_one_refuses(shared_network):
    shared_network["n3"].run("touch", "/dev/shm/taken")
    script = "sbcast /bin/true /dev/shm/taken; srun sh -c '[ ! -e /dev/shm/taken ] || hostname'"
    result = shared_network.login.run("salloc", "-Q", "-N4", "sh", "-c", script, user=ALICE)
    assert result.stderr == "sbcast: error: n3: /dev/shm/taken: File exists; --force replaces it\n"
    assert result.stdout == "n3\n"
