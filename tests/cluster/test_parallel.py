"""Jobs and steps that span hosts."""

import hashlib
import random
import signal

import pytest
from harness import ALICE, BOB, wait_for


@pytest.fixture
def login(shared_network):
    yield shared_network.login
    shared_network.wait_for_nodes(n1="idle", n2="idle", n3="idle", n4="idle")


def lines(host, *command, **options):
    return sorted(host.out(*command, user=ALICE, **options).splitlines())


def test_a_step_runs_on_each_host_as_its_user(login):
    assert lines(login, "srun", "-N4", "sh", "-c", "echo $(hostname) $(id -u) $(id -G)") == [
        f"n{index} 61001 61001 61100" for index in (1, 2, 3, 4)
    ]


@pytest.mark.parametrize("how, hosts", [("block", "1122"), ("cyclic", "1212")])
def test_ranks_are_distributed(login, how, hosts):
    shown = lines(login, "srun", "-l", "-N2", "--ntasks-per-node=2", "-m", how, "hostname")
    assert shown == [f"{rank}: n{host}" for rank, host in enumerate(hosts)]


def test_a_batch_script_starts_steps_on_its_own_host_and_others(login):
    job = login.sbatch("-N4", wrap="srun hostname | sort; srun -N1 -n1 -r2 hostname", user=ALICE)
    assert login.output_of(job).split() == ["n1", "n2", "n3", "n4", "n3"]
    rows = login.out("sacct", "-nP", "-j", job, "-o", "State,NodeList", user=ALICE).split()
    assert rows == ["COMPLETED|n[1-4]", "COMPLETED|n1", "COMPLETED|n[1-4]", "COMPLETED|n3"]


def test_an_administrators_job_starts_steps_from_a_node_that_is_not_trusted(shared_network, login):
    head = shared_network.head
    assert head.output_of(head.sbatch("-N2", wrap="srun hostname | sort")).split() == ["n1", "n2"]


def test_input_and_output_cross_whole(login):
    data = random.Random(1).randbytes(6 << 20)
    digest = hashlib.sha256(data).hexdigest()
    assert (
        login.run("srun", "-N3", "sha256sum", input=data, user=ALICE).stdout.split()[::2]
        == [digest.encode()] * 3
    )
    assert login.run("srun", "-u", "cat", input=data, user=ALICE).stdout == data


def test_the_worst_exit_status_comes_back_with_its_host(login):
    result = login.run("srun", "-N4", "sh", "-c", "[ $(hostname) != n3 ] || exit 7", user=ALICE, check=False)
    assert (result.returncode, result.stderr) == (7, "srun: error: n3: task 2: Exited with exit code 7\n")


def test_signals_reach_every_host(login):
    script = "trap 'echo got $(hostname); exit' USR1; echo ready; sleep 600 & wait"
    srun = login.popen("srun", "-N4", "sh", "-c", script, user=ALICE)
    assert [srun.stdout.readline() for _ in range(4)] == ["ready\n"] * 4
    srun.send_signal(signal.SIGUSR1)
    assert sorted(srun.communicate()[0].splitlines()) == [f"got n{index}" for index in (1, 2, 3, 4)]


def test_a_killed_srun_takes_its_job_with_it(login):
    srun = login.popen("srun", "-N4", "sh", "-c", "echo $SLURM_JOB_ID; exec sleep 600", user=ALICE)
    job = srun.stdout.readline().strip()
    srun.kill()
    login.wait_for_state(job, "CANCELLED")


def test_a_killed_srun_leaves_the_queue(login):
    srun = login.popen("srun", "--hold", "true", user=ALICE)
    job = wait_for(lambda: login.out("squeue", "-h", "-t", "PD", "-o", "%i"))
    wait_for(lambda: "queued and waiting" in srun.stderr.readline())
    # Nothing shows when srun's wait has reached the controller, and until then its death goes unseen.
    login.run("srun", "true", user=BOB)
    srun.kill()
    login.wait_for_state(job, "CANCELLED")


def test_a_terminal_on_another_host(login):
    terminal = login.terminal("srun", "-w", "n2", "--pty", "sh", user=ALICE, rows=31, columns=97)
    terminal.send("echo $(hostname) $(stty size); exit 5\n")
    terminal.expect("n2 31 97")
    assert terminal.wait() == 5


def test_salloc_holds_other_hosts_for_a_command_on_this_one(login):
    assert lines(login, "salloc", "-Q", "-N2", "sh", "-c", "hostname; srun hostname") == ["login", "n1", "n2"]


def test_sstat_reads_every_host_but_only_for_the_owner(login):
    job = login.sbatch("-N2", wrap="srun sh -c 'echo up; sleep 600'", user=ALICE)
    login.wait_for_file(f"slurm-{job}.out", "up\nup\n")
    assert login.out("sstat", "-nP", "-j", f"{job}.0", "-o", "NTasks,Nodelist", user=ALICE) == "2|n[1-2]"
    assert "Access/permission denied" in login.run("sstat", "-j", f"{job}.0", user=BOB, check=False).stderr
    login.run("scancel", job, user=ALICE)


def test_a_long_answer_comes_whole(login):
    login.run("sh", "-c", "for i in $(seq 600); do sbatch -Q --hold --wrap true; done", user=ALICE)
    assert len(lines(login, "squeue", "-h", "-t", "PD")) == 600
    login.run("scancel", "--me", user=ALICE)


def test_tasks_are_told_the_address_of_sruns_host(shared_network, login):
    for host in (login, shared_network.head):
        assert host.out("srun", "printenv", "SLURM_LAUNCH_NODE_IPADDR", user=ALICE) == host.address
