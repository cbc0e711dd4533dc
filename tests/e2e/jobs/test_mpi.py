"""MPI programs under srun, with PMI and PMIx, on several claimed nodes."""

import contextlib
import re
import sys
from pathlib import Path

import pytest

from harness import ALICE, BOB, Cluster, is_alive, processes, wait_for
from harness.software.mpi import expected_lines, mpi_environment, rank_lines, ranks_program

SERVICE = {"openmpi": "pmix", "mpich": "pmi2"}

# A rank that speaks a PMI wire protocol by hand.
PMI_CLIENT = """
import os, socket, sys
rank, size = int(os.environ["PMI_RANK"]), int(os.environ["PMI_SIZE"])
server = socket.socket(fileno=int(os.environ["PMI_FD"])).makefile("rw")

def ask(line):
    print(line, file=server, flush=True)
    return server.readline().strip()

def ask_two(text):
    print(f"{len(text):<6}{text}", end="", file=server, flush=True)
    return dict(field.split("=", 1) for field in server.read(int(server.read(6))).split(";")[:-1])
"""


@pytest.fixture(scope="module")
def small_nodes():
    """Nodes with two CPUs, so that few ranks span several."""
    with contextlib.closing(Cluster(nodes=3, cpus=2, memory="8G")) as cluster:
        yield cluster.start()


def run_mpi(cluster, *command, env=None, **options):
    return cluster.run(*command, env=mpi_environment() | (env or {}), **options)


def python(script):
    return [sys.executable, "-Sc", PMI_CLIENT + script]


def servers(folder):
    return [pid for pid in processes.mentioning(folder) if "/allot-mpi " in processes.command_line(pid)]


def start_hanging_ranks(cluster, **options):
    """Four ranks of Open MPI on two nodes, once all have begun. Their PMIx files are in work/pmix."""
    env = mpi_environment() | {"SLURM_PMIX_TMPDIR": cluster.work / "pmix"}
    srun = cluster.popen(
        "srun", "--mpi=pmix", "-N2", "-n4", ranks_program("openmpi"), "hang", 3, env=env, **options
    )
    assert srun.stdout.readline() == "hanging\n"
    return srun


@pytest.mark.parametrize("library", SERVICE)
@pytest.mark.parametrize("layout, near", [("block", [2, 2, 2, 2, 1]), ("cyclic", [2, 2, 1, 2, 2])])
def test_an_allreduce_spans_nodes(small_nodes, library, layout, near):
    program = ranks_program(library)
    result = run_mpi(small_nodes, "srun", f"--mpi={SERVICE[library]}", "-N3", "-n5", "-m", layout, program)
    assert (rank_lines(result.stdout), result.stderr) == (expected_lines(near), "")


def test_the_sites_default_serves_both_libraries_also_one_after_the_other(make_cluster):
    site = '[jobs]\nmpi = "both"\n[[nodes]]\nnames = "n[1-4]"\ncores = 2\nmemory = "8G"\n'
    site += '[partitions.main]\nnodes = "all"\n'
    cluster = make_cluster(start=False).start_with_site(site)
    programs = [ranks_program(library) for library in ("openmpi", "mpich", "openmpi")]
    result = run_mpi(cluster, "srun", "-N4", "-n5", "sh", "-ec", "; ".join(map(str, programs)))
    assert rank_lines(result.stdout) == sorted(expected_lines([2, 2, 1, 1, 1]) * 3)
    assert re.search(r"^MpiDefault += both$", cluster.out("scontrol", "show", "config"), re.M)
    assert "PMI" not in cluster.out("srun", "--mpi=none", "printenv")


def test_ranks_fetch_each_others_addresses_when_no_fence_brings_them(small_nodes):
    direct = {"OMPI_MCA_pmix_base_async_modex": 1, "OMPI_MCA_pmix_base_collect_data": 0}
    result = run_mpi(small_nodes, "srun", "--mpi=pmix_v4", "-N2", "-n4", ranks_program("openmpi"), env=direct)
    assert rank_lines(result.stdout) == expected_lines([2] * 4)


@pytest.mark.parametrize("launcher, library", [("mpirun.openmpi", "openmpi"), ("mpiexec.mpich", "mpich")])
def test_a_librarys_own_launcher_spans_nodes_from_within_a_step(small_nodes, launcher, library):
    """Its ranks must not find the servers of that step, nor of the one that starts its daemons."""
    env = {"SLURM_MPI_TYPE": "both", "SLURM_OVERLAP": 1, "OMPI_MCA_btl": "self,tcp"}
    outer = ["salloc", "-N2", "-n4", "srun", "-E", "-N1", "-n1"]
    # Called by its full path, mpirun would put /usr/bin, and any srun there, first on PATH.
    result = run_mpi(small_nodes, *outer, "sh", "-c", f"{launcher} {ranks_program(library)}", env=env)
    assert rank_lines(result.stdout) == expected_lines([2] * 4)


def test_version_two_of_the_wire_protocol_spans_nodes(small_nodes):
    script = """
ask("cmd=init pmi_version=2 pmi_subversion=0")
assert ask_two("cmd=fullinit;")["rank"] == str(rank)
ask_two(f"cmd=kvs-put;key=k{rank};value=from {rank};")
ask_two("cmd=kvs-fence;")
print(rank, ask_two(f"cmd=kvs-get;key=k{size - 1 - rank};")["value"])
ask_two("cmd=finalize;")
"""
    output = small_nodes.out("srun", "--mpi=pmi2", "-N2", "-n3", *python(script))
    assert sorted(output.splitlines()) == ["0 from 2", "1 from 1", "2 from 0"]


def test_a_fence_may_be_larger_than_a_frame(small_nodes):
    script = """
ask("cmd=init pmi_version=1")
for key in range(9000):
    ask(f"cmd=put key={rank}-{key} value={key:01000}")
ask("cmd=barrier_in")
print(int(ask(f"cmd=get key={1 - rank}-8999").split("value=")[1]))
ask("cmd=finalize")
"""
    assert small_nodes.out("srun", "--mpi=pmi2", "-N2", *python(script)) == "8999\n8999"


@pytest.mark.parametrize("library", SERVICE)
@pytest.mark.parametrize(
    "fate, status, words",
    [
        ("signal", 137, "died of signal 9 (Killed) before MPI_Finalize"),
        ("fail", 3, "exited with code 3 before MPI_Finalize"),
        ("leave", 1, "exited with code 0 before MPI_Finalize"),
        ("abort", 7, "called MPI_Abort with code 7"),
    ],
)
def test_a_dying_rank_ends_the_step_and_is_named(small_nodes, library, fate, status, words):
    command = ["srun", "--mpi=both", "-N2", "-n3", ranks_program(library), fate, 2]
    result = run_mpi(small_nodes, *command, check=False)
    assert re.findall("srun: error: MPI (.*)", result.stderr) == [f"rank 2 on n2 {words}"]
    assert result.returncode == status


@pytest.mark.parametrize("library", SERVICE)
def test_a_rank_that_never_begins_does_not_leave_the_others_waiting(small_nodes, library):
    script = f"[ $SLURM_PROCID = 1 ] && exit 4; exec {ranks_program(library)}"
    result = run_mpi(small_nodes, "srun", "--mpi=both", "-N2", "-n3", "sh", "-c", script, check=False)
    assert "srun: error: MPI rank 1 on n1 exited with code 4 before MPI_Init\n" in result.stderr
    assert result.returncode == 4


@pytest.mark.parametrize("library", SERVICE)
def test_a_lone_task_outlives_its_programs_abort(small_nodes, library):
    script = f"{ranks_program(library)} abort 0; echo $?"
    assert run_mpi(small_nodes, "srun", "--mpi=both", "sh", "-c", script).stdout == "7\n"


@pytest.mark.parametrize("first", ["", 'ask("cmd=init pmi_version=1"); ask("cmd=finalize")'])
def test_a_failure_without_mpi_or_after_it_leaves_the_other_tasks_alone(cluster, first):
    last = "\nif rank == 0: sys.exit(5)\nprint(input())"
    srun = cluster.popen("srun", "--mpi=both", "-N2", *python(first + last), stdin=-1)
    assert srun.stderr.readline() == "srun: error: n1: task 0: Exited with exit code 5\n"
    assert srun.communicate("still here\n") == ("still here\n", "")
    assert srun.returncode == 5


def test_a_reader_that_takes_nothing_holds_up_neither_a_fence_nor_the_end(cluster):
    script = """
import select
ask("cmd=init pmi_version=1")
open(f"pid{rank}", "w").write(f"{os.getpid()}\\n")
os.set_blocking(1, False)
while select.select([], [1], [], 0.3)[1]:
    os.write(1, b"x" * 4095 + b"\\n")
ask("cmd=barrier_in")
if rank == 0:
    select.select([], [], [])
"""
    srun = cluster.popen("srun", "--mpi=pmi2", "-N2", *python(script))
    waiting = int(cluster.wait_for_file("pid0"))
    wait_for(lambda: not is_alive(waiting), "rank 0 to be killed")
    assert "MPI rank 1 on n2 exited with code 0 before MPI_Finalize" in srun.communicate()[1]


def test_no_server_runs_until_a_task_calls_on_it(cluster):
    env = {"SLURM_PMIX_TMPDIR": cluster.work / "pmix"}
    srun = cluster.popen(
        "srun", "--mpi=both", "sh", "-c", "echo $PMI_SIZE $PMIX_RANK; cat", env=env, stdin=-1
    )
    assert srun.stdout.readline() == "1 0\n"
    assert not servers(cluster.work) and not (cluster.work / "pmix").exists()


def test_the_server_is_the_users_and_the_steps_and_cleans_up_after_a_kill(cluster):
    srun = start_hanging_ranks(cluster, user=ALICE)
    in_step = cluster.out("sstat", "-nP", "-o", "Pids", "1.0").split(",")
    pids = servers(cluster.work)
    assert len(pids) == 2 and {str(pid) for pid in pids} < set(in_step)
    assert {Path(f"/proc/{pid}").stat().st_uid for pid in pids} == {ALICE.uid}
    assert [folder.stat().st_uid for folder in (cluster.work / "pmix").iterdir()] == [ALICE.uid] * 2
    maps = "".join(Path(f"/proc/{pid}/maps").read_text() for pid in in_step)
    segments = set(re.findall(r"/dev/shm/vader_segment\S+", maps))
    assert segments
    cluster.run("scancel", "-s", "KILL", "1.0")
    assert "MPI rank" not in srun.communicate()[1]
    assert not list((cluster.work / "pmix").iterdir())
    assert not [name for name in segments if Path(name).exists()]


def test_a_killed_server_ends_the_step_and_its_files_still_go(cluster):
    srun = start_hanging_ranks(cluster)
    server = next(pid for pid in servers(cluster.work) if " n2 " in processes.command_line(pid))
    cluster.run("kill", "-KILL", server)
    assert "slurmstepd-n2: error: the step's MPI server died: Killed" in srun.communicate()[1]
    assert srun.returncode != 0
    assert not list((cluster.work / "pmix").iterdir())


def test_another_user_cannot_talk_to_the_server(cluster):
    script = "env | grep ^PMIX_ > variables; read -r _; exec " + str(ranks_program("openmpi"))
    srun = cluster.popen(
        "srun", "--mpi=pmix", "sh", "-c", script, user=ALICE, env=mpi_environment(), stdin=-1
    )
    port = re.search(r"tcp4://127.0.0.1:(\d+)", cluster.wait_for_file("variables", "tcp4"))[1]
    # libpmix itself would wait for this caller to speak.
    caller = f"import socket; print(socket.create_connection(('127.0.0.1', {port})).recv(1))"
    assert cluster.out("/usr/bin/python3", "-Sc", caller, user=BOB) == "b''"
    assert rank_lines(srun.communicate("\n")[0]) == expected_lines([1])


def test_an_unusable_folder_for_pmix_is_named(small_nodes):
    env = {"SLURM_PMIX_TMPDIR": "/dev/null/x"}
    result = run_mpi(small_nodes, "srun", "--mpi=pmix", ranks_program("openmpi"), env=env, check=False)
    assert "n1: MPI: cannot make a folder for PMIx in /dev/null/x: Not a directory" in result.stderr
    assert result.returncode == 1


def test_steps_and_jobs_from_within_a_step_do_not_inherit_its_servers(cluster):
    script = "srun --overlap printenv; sbatch -Q --wait -o inner --wrap printenv; cat inner"
    output = cluster.out("srun", "--mpi=both", "sh", "-ec", script)
    assert output.count("SLURM_JOB_ID=") == 2 and not re.search("^PMI", output, re.M)


def test_the_types_are_listed(small_nodes):
    assert small_nodes.out("srun", "--mpi=list").split()[4:8] == ["none", "pmi2", "pmix", "both"]


def test_a_node_that_fails_takes_the_step_with_it_and_its_ranks_are_named(cluster):
    srun = start_hanging_ranks(cluster)
    server = next(pid for pid in servers(cluster.work) if " n2 " in processes.command_line(pid))
    supervisor = cluster.out("ps", "-o", "ppid=", "-p", server)
    cluster.run("kill", "-KILL", supervisor)
    assert "srun: error: MPI lost rank 3 on n2\n" in srun.communicate()[1]
    assert srun.returncode != 0
