"""srun's streams, signals and terminal. What it prints in plain cases is in the differential tests."""

import fcntl
import os
import random
import signal
import struct
import subprocess
import termios

import pytest
from harness import NOBODY, is_alive, wait_for

UNTIL_GO = "until [ -e go ]; do sleep 0.02; done"


def start(cluster, *options, script="exec sleep 1000", tasks=1, **settings):
    """Starts srun, and returns it once each task has printed a line. `pids` are the tasks'."""
    srun = cluster.popen("srun", f"-n{tasks}", *options, "sh", "-c", f"echo $$; {script}", **settings)
    srun.pids = [int(srun.stdout.readline()) for _ in range(tasks)]
    return srun


def finish(srun):
    """Its status and the rest of its stderr."""
    errors = srun.communicate(timeout=60)[1]
    return srun.returncode, errors


def state_of(cluster, job_or_step):
    rows = cluster.out("sacct", "-nP", "-o", "JobID,State,ExitCode").splitlines()
    return dict(row.split("|", 1) for row in rows)[job_or_step]


def is_full(pipe):
    waiting = struct.unpack("i", fcntl.ioctl(pipe, termios.FIONREAD, b"\0" * 4))[0]
    return waiting > fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ) // 2


# Streams


@pytest.mark.parametrize("options", [[], ["--unbuffered"]])
def test_binary_data_passes_unchanged_both_ways(shared_cluster, options):
    data = random.Random(1).randbytes(3_000_000)
    assert shared_cluster.run("srun", *options, "cat", input=data).stdout == data


def test_input_reaches_every_task_even_if_one_never_reads(shared_cluster):
    script = "[ $SLURM_PROCID = 1 ] || wc -c"
    result = shared_cluster.run("srun", "-N2", "-n4", "sh", "-c", script, input=b"x" * 2_000_000)
    assert result.stdout.split() == [b"2000000"] * 3


def test_lines_of_many_tasks_stay_whole_and_in_order(shared_cluster):
    script = 'seq -f "%g $(printf %0200d 0)" 2000'
    lines = shared_cluster.out("srun", "-l", "-N2", "-n6", "sh", "-c", script).splitlines()
    for rank in range(6):
        own = [line for line in lines if line.startswith(f"{rank}: ")]
        assert own == [f"{rank}: {n} {0:0200}" for n in range(1, 2001)]


def test_a_slow_reader_holds_the_task_back_and_loses_nothing(cluster):
    srun = cluster.popen("srun", "sh", "-c", "seq 4000000; touch written", text=False)
    wait_for(lambda: is_full(srun.stdout), "the pipe to fill")
    srun.send_signal(signal.SIGINT)
    assert b"interrupt" in srun.stderr.readline(), "srun still answers"
    assert not (cluster.work / "written").exists()
    assert srun.communicate(timeout=60)[0] == subprocess.check_output(["seq", "4000000"])
    assert srun.returncode == 0


def test_sigterm_ends_srun_although_nobody_reads(shared_cluster):
    srun = shared_cluster.popen("srun", "yes")
    wait_for(lambda: is_full(srun.stdout), "the pipe to fill")
    srun.terminate()
    assert srun.wait(60) == 137


@pytest.mark.parametrize("script, status", [("exec yes", 141), ("trap '' PIPE; exec yes", 143)])
def test_a_closed_pipe_ends_the_tasks(shared_cluster, script, status):
    srun = start(shared_cluster, script=script)
    srun.stdout.close()
    assert srun.wait(60) == status
    assert not is_alive(srun.pids[0])


def test_a_full_disk_is_an_error(shared_cluster):
    result = shared_cluster.run("srun", "-o", "/dev/full", "echo", "lost", check=False)
    assert (result.returncode, result.stderr) == (
        1,
        "srun: error: could not write to /dev/full: No space left on device\n",
    )


def test_unbuffered_output_needs_no_newline_and_no_flush(shared_cluster):
    srun = shared_cluster.popen("srun", "-u", "sed", "s/a/b/", stdin=subprocess.PIPE)
    srun.stdin.write("a\n")
    srun.stdin.flush()
    assert srun.stdout.readline() == "b\n"
    assert finish(srun) == (0, "")
    srun = shared_cluster.popen("srun", "-u", "sh", "-c", "printf prompt; cat", stdin=subprocess.PIPE)
    assert srun.stdout.read(6) == "prompt"
    assert finish(srun) == (0, "")


def test_closed_standard_streams_do_no_harm(shared_cluster):
    shared_cluster.run("sh", "-c", "srun sh -c 'cat; echo a; echo b >&2' <&- >&- 2>&-")


def test_files_are_the_users_and_their_folders_are_made(cluster):
    cluster.write("input0", "zero\n")
    cluster.write("input1", "one\n")
    cluster.run("srun", "-n2", "-i", "input%t", "-o", "a/b/%t", "-e", "c/d/e", "cat", user=NOBODY)
    assert [(cluster.work / "a/b" / name).read_text() for name in "01"] == ["zero\n", "one\n"]
    assert {(cluster.work / name).stat().st_uid for name in ["a", "a/b/1", "c/d/e"]} == {NOBODY.uid}


@pytest.mark.parametrize(
    "options, cause",
    [
        (["-i", "missing"], "No such file"),
        (["-i", "missing%t"], "No such file"),
        (["-o", "/dev/null/x"], "Not a directory"),
        (["-D", "/no/such/folder"], "/no/such/folder"),
        (["--prolog=false"], "prolog failed"),
        (["echo", ":"], "heterogeneous"),
    ],
)
def test_a_step_that_cannot_start_says_why_and_frees_its_cpus(shared_cluster, options, cause):
    script = 'srun "$@" echo ran; [ $? != 0 ] && srun --immediate=30 echo next'
    result = shared_cluster.run("salloc", "-Q", "sh", "-c", script, "sh", *options)
    assert result.stdout == "next\n"
    assert cause in result.stderr


# Endings


def test_the_job_has_ended_by_the_time_srun_returns(cluster):
    assert cluster.run("srun", "sh", "-c", "exit 3", check=False).returncode == 3
    assert cluster.out("squeue", "-h") == ""
    assert state_of(cluster, "1") == state_of(cluster, "1.0") == "FAILED|3:0"


def test_kill_on_bad_exit_reaches_other_nodes(shared_cluster):
    script = "[ $SLURM_PROCID = 0 ] && exit 2; exec sleep 1000"
    result = shared_cluster.run("srun", "-K", "-N2", "sh", "-c", script, check=False)
    assert result.returncode == 143
    assert "n1: task 0: Exited with exit code 2\n" in result.stderr
    assert "n2: task 1: Terminated\n" in result.stderr


def test_wait_ends_the_stragglers(shared_cluster):
    result = shared_cluster.run("srun", "-W1", "-n2", "sh", "-c", "sleep ${SLURM_PROCID}000", check=False)
    assert result.returncode == 137
    assert "First task exited 1s ago" in result.stderr and "task 1: running" in result.stderr


def test_out_of_memory_is_named(shared_cluster):
    hog = "import time; data = b'x' * (300 << 20); time.sleep(1000)"
    result = shared_cluster.run("srun", "--mem=50M", "/usr/bin/python3", "-c", hog, check=False)
    assert result.returncode == 253
    assert "n1: task 0: Out Of Memory" in result.stderr


def test_scancel_aborts_the_step(cluster):
    srun = start(cluster, tasks=2)
    cluster.run("scancel", "1")
    status, errors = finish(srun)
    assert status == 143
    assert "Job step aborted" in errors and "*** STEP 1.0 ON n1 CANCELLED AT" in errors


def test_a_cancelled_scripts_step_keeps_its_time_to_finish(cluster):
    cluster.write(
        "task",
        f"#!/bin/sh\ntrap 'echo term; {UNTIL_GO}; echo saved; exit' TERM\necho up\nsleep 1000 &\nwait\n",
    )
    job = cluster.sbatch("-o", "out", wrap="exec srun ./task")
    cluster.wait_for_file("out", "up")
    cluster.run("scancel", "--full", job)
    cluster.wait_for_file("out", "term\n")
    cluster.wait_for_file("out", "Job step aborted")
    cluster.write("go", "")
    cluster.wait_for_file("out", "saved")


def test_killing_srun_ends_its_tasks_and_its_job(cluster):
    srun = start(cluster, "-N2", tasks=2)
    srun.kill()
    cluster.wait_for_state(1, "CANCELLED")
    wait_for(lambda: not any(map(is_alive, srun.pids)), "the tasks to end")


def test_a_step_outlives_the_daemon(cluster):
    srun = start(cluster, script=f"{UNTIL_GO}; echo still here; exit 4")
    cluster.kill()
    cluster.write("go", "")
    assert srun.stdout.readline() == "still here\n"
    assert finish(srun)[0] == 4
    cluster.start()
    cluster.wait_for_state(1, "FAILED")


def test_task_epilog_runs_after_a_task_that_was_killed(cluster):
    epilog = cluster.write("epilog", "#!/bin/sh\ntouch after$SLURM_PROCID\n")
    srun = start(cluster, f"--task-epilog={epilog}")
    srun.send_signal(signal.SIGUSR1)
    assert finish(srun) == (138, "srun: error: n1: task 0: User defined signal 1\n")
    assert (cluster.work / "after0").exists()


# Signals


def test_user_signals_reach_every_task(shared_cluster):
    script = "trap 'echo got; exit' USR2; echo ready; while :; do sleep 0.05; done"
    srun = shared_cluster.popen("srun", "-N2", "sh", "-c", script)
    assert [srun.stdout.readline() for _ in range(2)] == ["ready\n"] * 2
    srun.send_signal(signal.SIGUSR2)
    assert srun.stdout.read() == "got\ngot\n"


def test_sigterm_forces_termination(shared_cluster):
    srun = start(shared_cluster)
    srun.terminate()
    status, errors = finish(srun)
    assert status == 137
    assert errors.startswith("srun: forcing job termination\n") and errors.endswith("task 0: Killed\n")


def test_ctrl_c_shows_the_tasks_and_a_second_aborts(cluster):
    terminal = cluster.terminal("srun", "-n2", "sh", "-c", "echo up; exec sleep 1000")
    terminal.expect("up\nup\n")
    terminal.send("\x03")
    terminal.expect("interrupt (one more within 1 sec to abort)\nsrun: StepId=1.0 tasks 0-1: running\n")

    def answers():
        return terminal.output.count("srun: interrupt") + terminal.output.count("sending Ctrl-C")

    while "sending Ctrl-C to StepId=1.0" not in terminal.output:  # once, unless the machine stalls
        before = answers()
        terminal.send("\x03")
        wait_for(lambda before=before: answers() > before, "an answer to Ctrl-C")
    assert terminal.wait() == 130
    cluster.wait_for_state(1, "CANCELLED")


def test_quit_on_interrupt_kills_a_task_that_ignores_it(shared_cluster):
    srun = start(shared_cluster, "--quit-on-interrupt", script="trap '' INT; echo deaf; exec sleep 1000")
    srun.stdout.readline()
    srun.send_signal(signal.SIGINT)
    assert finish(srun)[0] == 137


def test_disable_status_passes_ctrl_c_on(shared_cluster):
    srun = start(shared_cluster, "-X", script="trap 'exit 5' INT; echo ready; while :; do sleep 0.05; done")
    srun.stdout.readline()
    srun.send_signal(signal.SIGINT)
    assert finish(srun)[0] == 5


def test_a_signal_withdraws_a_waiting_job(cluster):
    srun = cluster.popen("srun", "--hold", "true")
    assert srun.stderr.readline() == "srun: Job is in held state, pending scheduler release\n"
    assert srun.stderr.readline() == "srun: job 1 queued and waiting for resources\n"
    srun.send_signal(signal.SIGINT)
    assert finish(srun) == (1, "srun: Job allocation 1 has been revoked\n")
    assert cluster.states(1) == ["CANCELLED"]


def test_steps_wait_for_their_turn(cluster):
    cluster.run("salloc", "--no-shell", "-n1")
    first = start(cluster, "--jobid=1", script=UNTIL_GO)
    second, third = (cluster.popen("srun", "--jobid=1", "printenv", "SLURM_STEP_ID") for _ in range(2))
    for srun in (second, third):
        assert "step creation temporarily disabled, retrying" in srun.stderr.readline()
    second.terminate()
    assert "Cancelled pending job step with signal 15" in finish(second)[1]
    cluster.write("go", "")
    assert third.communicate(timeout=60) == ("1\n", "srun: Step created for job 1\n")
    assert finish(first) == (0, "")


def test_steps_in_a_row_never_speak_of_waiting(shared_cluster):
    result = shared_cluster.run("salloc", "-Q", "sh", "-ec", "for i in $(seq 20); do srun true; done")
    assert result.stderr == ""


# Terminals


def test_pty_is_a_real_terminal_and_ours_is_restored(shared_cluster):
    terminal = shared_cluster.terminal(
        "srun", "--pty", "bash", "--norc", rows=30, columns=100, env={"PS1": "job> "}
    )
    terminal.expect("job> ")
    assert not terminal.settings()[3] & (termios.ICANON | termios.ECHO | termios.ISIG)
    terminal.send("stty size\r")
    terminal.expect("30 100")
    terminal.send("until [ \"$(stty size)\" = '40 120' ]; do sleep 0.02; done; echo re''sized\r")
    terminal.resize(40, 120)
    terminal.expect("resized")
    terminal.send("sh -c 'echo a\"\"sleep; exec sleep 1000'\r")
    terminal.expect("asleep")
    terminal.send("\x03")
    terminal.expect("job> ")
    terminal.send("exit 7\r")
    assert terminal.wait() == 7
    assert terminal.settings()[3] & termios.ICANON and terminal.settings()[3] & termios.ECHO


@pytest.mark.parametrize("ending", ["scancel", "sigterm"])
def test_the_terminal_is_restored_after_a_violent_end(cluster, ending):
    terminal = cluster.terminal("srun", "--pty", "sh", "-c", "echo up; exec sleep 1000")
    terminal.expect("up")
    if ending == "scancel":
        cluster.run("scancel", "1")
    else:
        terminal.process.terminate()
    assert terminal.wait() > 128
    assert terminal.settings()[3] & termios.ICANON


def test_hanging_up_ends_the_job(cluster):
    terminal = cluster.terminal("srun", "--pty", "sh", "-c", "echo up; exec sleep 1000")
    terminal.expect("up")
    terminal.hang_up()
    cluster.wait_for_end(1)


def test_in_the_background_srun_leaves_the_keyboard_alone(shared_cluster):
    terminal = shared_cluster.terminal("bash", "--norc", env={"PS1": "$ "})
    terminal.send("srun sh -c 'echo u\"\"p; read line; echo got $line' &\n")
    terminal.expect("up")
    terminal.send("jobs; fg\n")
    terminal.expect("Running")
    terminal.expect("got $line'\n")
    terminal.send("typed\n")
    terminal.expect("got typed")


def test_tasks_are_bound_to_cpus_of_their_own(make_cluster):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    cluster = make_cluster(cpus=None, memory=None, nodes=None)
    show = ["grep", "Cpus_allowed_list", "/proc/self/status"]
    assert len(set(cluster.out("srun", "-n2", "--mem=100", *show).splitlines())) == 2
    assert len(set(cluster.out("srun", "-n2", "--mem=100", "--cpu-bind=none", *show).splitlines())) == 1


def test_a_signal_to_the_whole_job_reaches_a_task_once(cluster):
    cluster.write("task", "#!/bin/sh\ntrap 'echo one' USR1; trap 'exit' USR2; echo up; while :; do :; done\n")
    job = cluster.sbatch("-o", "out", wrap="trap : USR1; srun ./task & echo $! >srun; wait; wait")
    cluster.wait_for_file("out", "up")
    srun = int(cluster.wait_for_file("srun"))
    os.kill(srun, signal.SIGSTOP)  # so that the two signals cannot merge
    cluster.run("scancel", "--full", "--signal=USR1", job)
    wait_for(lambda: int(cluster.out("ps", "-o", "pending=", srun), 16), "srun to be signalled")
    os.kill(srun, signal.SIGCONT)
    cluster.wait_for_file("out", "one")
    os.kill(srun, signal.SIGUSR2)  # follows any echo of the first
    cluster.wait_for_end(job)
    assert (cluster.work / "out").read_text().split() == ["up", "one"]


def test_waiting_steps_of_several_shapes_all_run(cluster):
    script = "for i in $(seq 60); do srun -Q --exact -n1 -c$((i % 3 + 1)) echo $i & done; wait"
    job = cluster.sbatch("-N1", "-n4", wrap=script)
    assert sorted(map(int, cluster.output_of(job).split())) == list(range(1, 61))
