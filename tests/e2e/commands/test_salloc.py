"""salloc's signals, revocation and terminal. What it prints in plain cases is in the differential tests."""

import signal
import termios
from subprocess import PIPE

import pytest
from harness import is_alive, wait_for

IDLE = "echo $$; while :; do sleep 0.05; done"


def start(cluster, *options, script=IDLE):
    salloc = cluster.popen("salloc", *options, "sh", "-c", script)
    salloc.command = int(salloc.stdout.readline())
    return salloc


def open_shell(cluster, *options):
    """salloc with no command, typed into a shell that has job control."""
    cluster.write("shell", "#!/bin/sh\nPS1='job> ' exec bash --norc\n")
    terminal = cluster.terminal("bash", "--norc", env={"PS1": "login> ", "SHELL": cluster.work / "shell"})
    terminal.expect("login> ")
    terminal.send(f"salloc {' '.join(options)}\n")
    terminal.expect("Granted job allocation 1")
    terminal.expect("job> ")
    return terminal


@pytest.mark.parametrize("script, row", [("true", "COMPLETED|0:0"), ("exit 3", "FAILED|3:0")])
def test_the_job_ends_as_the_command_did(cluster, script, row):
    cluster.run("salloc", "sh", "-c", script, check=False)
    assert cluster.out("sacct", "-nXP", "-o", "State,ExitCode") == row


def test_a_shell_has_job_control_and_runs_steps(cluster):
    terminal = open_shell(cluster, "-N2")
    terminal.send("srun printenv SLURMD_NODENAME | sort | xargs\n")
    terminal.expect("n1 n2")
    terminal.send("sh -c 'echo a\"\"sleep; exec sleep 1000'\n")
    terminal.expect("asleep")
    terminal.send("\x1a")
    terminal.expect("Stopped")
    terminal.send("kill -9 %1; wait; suspend\n")
    terminal.expect("login> ")
    assert cluster.states(1) == ["RUNNING"]
    terminal.send("fg\n")
    terminal.expect("job> ")
    terminal.send("exit 0\n")
    terminal.expect("Relinquishing job allocation 1")
    terminal.expect("login> ")
    assert cluster.states(1) == ["COMPLETED"]


def test_the_terminal_is_restored_after_a_killed_shell(cluster):
    terminal = cluster.terminal("salloc", "bash", "--norc", env={"PS1": "job> "})
    terminal.expect("job> ")
    terminal.send("stty raw -echo; kill -9 $$\n")
    terminal.wait()
    assert terminal.settings()[3] & termios.ICANON and terminal.settings()[3] & termios.ECHO


def test_kill_command_hangs_up_on_a_shell(cluster):
    terminal = open_shell(cluster, "-K")
    cluster.run("scancel", "1")
    terminal.expect("Job allocation 1 has been revoked.")
    terminal.expect("login> ")


def test_ctrl_c_is_the_commands_business(cluster):
    terminal = cluster.terminal("salloc", "sh", "-c", f"trap 'echo caught; exit 6' INT; echo up; {IDLE}")
    terminal.expect("up")
    terminal.send("\x03")
    assert terminal.wait() == 6
    assert terminal.output.count("caught") == 1


def test_sigterm_goes_to_the_command(shared_cluster):
    salloc = start(shared_cluster, script=f"trap 'exit 9' TERM; {IDLE}")
    salloc.terminate()
    assert salloc.wait(60) == 9


def test_sighup_gives_the_job_back(cluster):
    salloc = start(cluster)
    salloc.send_signal(signal.SIGHUP)
    assert salloc.wait(60) == 1
    assert cluster.states(1) == ["COMPLETED"]
    wait_for(lambda: not is_alive(salloc.command), "the command to end")


def test_killing_salloc_cancels_the_job(cluster):
    salloc = start(cluster, script="echo $$; exec srun sleep 1000")
    salloc.kill()
    cluster.wait_for_state(1, "CANCELLED")
    wait_for(lambda: not is_alive(salloc.command), "srun to end")


def test_a_signal_withdraws_a_waiting_job(cluster):
    salloc = cluster.popen("salloc", "--hold", "touch", "ran")
    cluster.wait_for_state(1, "PENDING")
    salloc.send_signal(signal.SIGINT)
    assert salloc.communicate(timeout=60)[1].endswith("salloc: Job aborted due to signal\n")
    assert (salloc.returncode, cluster.states(1)) == (1, ["CANCELLED"])
    assert not (cluster.work / "ran").exists()


def test_waiting_and_holding_survive_a_restart(cluster):
    salloc = cluster.popen("salloc", "--hold", "sh", "-c", "echo in; read go; srun echo step", stdin=PIPE)
    cluster.wait_for_state(1, "PENDING")
    cluster.restart()
    cluster.run("scontrol", "release", "1")
    assert salloc.stdout.readline() == "in\n"
    cluster.restart()
    assert salloc.communicate("\n", timeout=60)[0] == "step\n"
    assert cluster.states(1) == ["COMPLETED"]


def test_a_job_within_a_job_is_its_own(cluster):
    inner = "salloc -Q sh -c 'echo $SLURM_JOB_ID ${SLURM_NTASKS-none}; srun printenv SLURM_STEP_NUM_TASKS'"
    assert cluster.out("salloc", "-n4", "sh", "-c", inner) == "2 none\n1"
