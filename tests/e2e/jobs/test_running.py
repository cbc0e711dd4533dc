"""What a running job may do and is kept from, with cgroups and without.

tests/qemu/run repeats it on cgroup v2.
"""

import contextlib
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from harness import ALICE, BOB, NOBODY, Cluster, is_alive, wait_for

MIB = 1 << 20
IS_ROOT = os.geteuid() == 0
POLLING = {"ALLOT_CONTAINMENT": "polling"}
SETTINGS = {"cgroup": {}, "polling": {"daemon_env": POLLING}, "rootless": {"owner": NOBODY}}
# Holds 200 MiB until it is killed.
HOG = "dd if=/dev/zero of=/dev/null bs=200M"
# Leaves its parent, process group and session, and then writes its id to a file.
DAEMON = "(setsid sh -c 'echo $$ > {0}; exec sleep 1000' &); until [ -s {0} ]; do sleep 0.05; done"


def containment(cluster):
    return json.loads(cluster.out("allot", "status", "--json"))["containment"]


@contextlib.contextmanager
def cluster_of(kind, **settings):
    with contextlib.closing(Cluster(**SETTINGS[kind], **settings)) as cluster:
        cluster.start()
        if kind == "cgroup" and containment(cluster) == "polling":
            pytest.skip("this user cannot make cgroups here")
        # Under root's daemon, the jobs are another user's.
        cluster.user = ALICE if IS_ROOT and not cluster.owner else None
        yield cluster


@pytest.fixture(scope="module", params=list(SETTINGS))
def node(request):
    with cluster_of(request.param) as cluster:
        yield cluster


@pytest.fixture(params=["cgroup", "polling"])
def own_node(request):
    with cluster_of(request.param) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def plain():
    """For what does not depend on the containment."""
    with contextlib.closing(Cluster()) as cluster:
        cluster.user = ALICE if IS_ROOT else None
        yield cluster.start()


def submit(cluster, script, *options, **more):
    return cluster.sbatch(*options, input=f"#!/bin/bash\n{script}\n", **({"user": cluster.user} | more))


def pid_in(cluster, name):
    pid = int(cluster.wait_for_file(name))
    (cluster.work / name).unlink()
    return pid


def record(cluster, job, step, fields):
    cluster.wait_for_end(job)
    rows = cluster.out("sacct", "-j", job, "-Pn", "--noconvert", "-o", f"JobID,{fields}").splitlines()
    return next(row.split("|")[1:] for row in rows if row.startswith(f"{job}{step}|"))


def amount(text):
    scale = 1024 ** ("KMGT".index(text[-1]) + 1) if text[-1].isalpha() else 1
    return float(text.rstrip("KMGT")) * scale


def process_state(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


# No process survives


def test_a_daemon_dies_with_its_job(node):
    job = submit(node, DAEMON.replace("setsid", "env -i setsid").format("daemon"))
    node.wait_for_state(job, "COMPLETED")
    assert not is_alive(pid_in(node, "daemon"))


def test_a_daemon_dies_with_its_step_and_spares_the_scripts(node):
    step = node.write("step.sh", "#!/bin/sh\n" + DAEMON.format("of-step"))
    job = submit(node, DAEMON.format("of-script") + f"\nsrun {step}; echo over; sleep 1000")
    node.wait_for_file(f"slurm-{job}.out", "over")
    assert not is_alive(pid_in(node, "of-step"))
    survivor = pid_in(node, "of-script")
    assert is_alive(survivor)
    node.run("scancel", job)
    node.wait_for_state(job, "CANCELLED")
    assert not is_alive(survivor)
    assert f"slurmstepd-n1: error: *** JOB {job} ON n1 CANCELLED AT 2" in node.output_of(job)


def test_a_process_that_keeps_changing_its_id_dies_with_its_job(node):
    hopper = node.write("hop", "#!/bin/sh\n[ -e enough ] || { echo >> hops; setsid $0 & }\n")
    job = submit(node, f"exec 9> lock; flock 9; {hopper}; until [ -s hops ]; do sleep 0.05; done; rm hops")
    try:
        node.wait_for_state(job, "COMPLETED")
        node.run("flock", "--nonblock", "lock", "rm", "-f", "hops", user=node.user)
    finally:
        node.write("enough", "")


def test_suspension_stops_every_process(node):
    job = submit(node, DAEMON.format("daemon") + "\nsrun sh -c 'echo $$ > task; exec sleep 1000'")
    pids = [pid_in(node, "task"), pid_in(node, "daemon")]
    node.run("scontrol", "suspend", job)
    wait_for(lambda: {process_state(pid) for pid in pids} == {"T"}, "the processes to stop")
    node.run("scontrol", "resume", job)
    wait_for(lambda: {process_state(pid) for pid in pids} == {"S"}, "the processes to go on")
    node.run("scontrol", "suspend", job)
    node.run("scancel", job)
    assert record(node, job, ".0", "ExitCode") == ["0:15"]


@pytest.mark.parametrize("daemon_is_away", [False, True])
def test_the_processes_of_a_vanished_supervisor_are_killed(own_node, daemon_is_away):
    job = submit(own_node, DAEMON.format("daemon") + "\necho $PPID > supervisor; echo $$ > shell; sleep 1000")
    pids = [pid_in(own_node, "shell"), pid_in(own_node, "daemon")]
    if daemon_is_away:
        own_node.kill()
    os.kill(pid_in(own_node, "supervisor"), signal.SIGKILL)
    if daemon_is_away:
        own_node.start()
    own_node.wait_for_state(job, "NODE_FAIL")
    assert not any(map(is_alive, pids))


def test_jobs_run_and_start_after_the_nursery_of_supervisors_has_died(own_node):
    script = "ps -o ppid= -p $PPID > nursery; ps -o args= -p $PPID; until [ -e go ]; do sleep 0.05; done"
    before = submit(own_node, script)
    nursery = pid_in(own_node, "nursery")
    os.kill(nursery, signal.SIGKILL)
    wait_for(lambda: not is_alive(nursery), "the nursery to die")
    after = submit(own_node, "touch go; echo ran")
    assert own_node.output_of(after) == "ran\n"
    assert own_node.output_of(before).endswith(f"/spool/{before}.0.n1\n")
    assert record(own_node, before, "", "State") == ["COMPLETED"]


def test_a_stream_of_short_jobs_keeps_users_and_endings_apart(as_root, own_node):
    """A supervisor may go on to the next job."""
    script = "echo $PPID $(id -u) $(ls /proc/self/fd) $(umask); umask 0; exit $((SLURM_ARRAY_TASK_ID % 3))"
    jobs = {user: submit(own_node, script, "--array=0-23%2", user=user) for user in (ALICE, BOB)}
    supervisors = {}
    for user, job in jobs.items():
        codes = [record(own_node, f"{job}_{task}", "", "ExitCode") for task in range(24)]
        assert codes == [[f"{task % 3}:0"] for task in range(24)]
        said = [(own_node.work / f"slurm-{job}_{task}.out").read_text().split(" ", 1) for task in range(24)]
        assert {rest for _, rest in said} == {f"{user.uid} 0 1 2 3 0022\n"}
        supervisors[user] = {pid for pid, _ in said}
    assert not supervisors[ALICE] & supervisors[BOB]
    wait_for(lambda: not any(is_alive(int(pid)) for pid in supervisors[ALICE]), "the spares to leave")


def test_a_signal_to_a_supervisor_between_jobs_spares_its_next(own_node, without_sanitizers):
    script = "echo $PPID $(ps -o ppid= $PPID) >pids; until [ -e go ]; do sleep 0.05; done"
    submit(own_node, script)
    supervisor, nursery = map(int, own_node.wait_for_file("pids").split())
    os.kill(nursery, signal.SIGSTOP)  # or it would soon dismiss the spare
    try:
        own_node.write("go", "")
        wait_for(lambda: "/spare" in Path(f"/proc/{supervisor}/cmdline").read_text(), "a spare")
        os.kill(supervisor, signal.SIGTERM)
        job = submit(own_node, "sleep 0.2; echo $PPID", "--no-requeue")
        own_node.wait_for_state(job, "RUNNING")
    finally:
        os.kill(nursery, signal.SIGCONT)
    assert record(own_node, job, "", "State") == ["COMPLETED"]


def test_a_job_keeps_its_exit_status_while_the_daemon_is_away(own_node):
    job = submit(own_node, "echo $PPID > supervisor; until [ -e go ]; do sleep 0.05; done; echo ran; exit 7")
    supervisor = pid_in(own_node, "supervisor")
    own_node.kill()
    own_node.write("go", "")
    wait_for(lambda: not is_alive(supervisor), "the supervisor to exit")
    own_node.start()
    assert record(own_node, job, "", "State,ExitCode") == ["FAILED", "7:0"]
    assert own_node.output_of(job) == "ran\n"


# Memory and usage


def test_a_job_over_its_memory_is_killed_and_told_why(node):
    job = submit(node, HOG, "--mem=60M")
    node.wait_for_state(job, "OUT_OF_MEMORY")
    output = node.output_of(job)
    assert f"slurmstepd-n1: error: Detected 1 oom-kill event(s) in StepId={job}.batch." in output
    assert "exceeded its memory limit of 60 MiB" in output


def test_steps_share_their_jobs_memory(node, without_sanitizers):
    job = submit(node, f"srun {HOG}", "--mem=60M")
    node.wait_for_state(job, "OUT_OF_MEMORY")
    assert record(node, job, ".0", "State") == ["OUT_OF_MEMORY"]


def test_a_steps_own_limit_spares_the_job(node):
    job = submit(node, f"srun --mem=60M {HOG}; echo on", "--mem=1G")
    node.wait_for_state(job, "COMPLETED")
    assert record(node, job, ".0", "State") == ["OUT_OF_MEMORY"]
    assert "task 0: Out Of Memory" in node.output_of(job)


def test_pages_shared_after_a_fork_count_once(node):
    script = "import os, time\nheld = b'x' * (60 << 20)\nos.fork(); os.fork()\ntime.sleep(1)"
    job = submit(node, f"{sys.executable} -S {node.write('forks.py', script)}", "--mem=130M")
    state, peak = record(node, job, ".batch", "State,MaxRSS")
    assert state == "COMPLETED"
    assert 55 * MIB < amount(peak) < 100 * MIB


def test_the_peak_of_a_short_job_is_recorded(node):
    job = submit(node, "dd if=/dev/zero of=/dev/null bs=80M count=1")
    assert 75 * MIB < amount(record(node, job, ".batch", "MaxRSS")[0]) < 100 * MIB


def test_file_cache_is_io_and_not_memory(node, without_sanitizers):
    if os.popen(f"stat -f -c %T {node.work}").read().strip() == "tmpfs":
        pytest.skip("files in /tmp are memory here")
    job = submit(node, "head -c 100M /dev/zero > big; cat big big > /dev/null; rm big", "--mem=60M")
    state, *amounts = record(node, job, ".batch", "State,MaxRSS,MaxDiskWrite,MaxDiskRead")
    peak, written, read = (amount(text) / MIB for text in amounts)
    assert state == "COMPLETED"
    assert peak < 20 and 300 <= written < 310 and 300 <= read < 310


def test_cpu_time_includes_an_orphans(node):
    # Not `ulimit -t`, which goes by clock ticks, and so strikes early on a busy machine.
    node.write("burn.py", "import time\nwhile time.process_time() < 1: pass\n")
    burn = f"echo $$ > burner; exec {sys.executable} burn.py"
    wait = "until [ -s burner ]; do sleep 0.1; done; while kill -0 $(< burner); do sleep 0.1; done; rm burner"
    job = submit(node, f"(setsid sh -c '{burn}' &); {wait}")
    minutes, seconds = record(node, job, ".batch", "TotalCPU")[0].split(":")
    assert 60 * int(minutes) + float(seconds) > 0.9


# Cgroups and CPUs


@pytest.mark.parametrize("kind", ["cgroup", "polling"])
def test_jobs_get_their_own_cpus_on_real_hardware(kind):
    with cluster_of(kind, cpus=None, memory=None, nodes=None) as cluster:
        if int(cluster.out("sinfo", "-ho", "%X")) * int(cluster.out("sinfo", "-ho", "%Y")) < 2:
            pytest.skip("needs two cores")
        escape = f"taskset -pc {','.join(map(str, os.sched_getaffinity(0)))} $$ > /dev/null; " * (
            kind == "cgroup"
        )
        jobs = [submit(cluster, escape + "echo $$; sleep 1000", "--mem=100M") for _ in range(2)]
        pids = [int(cluster.wait_for_file(f"slurm-{job}.out")) for job in jobs]
        assert os.sched_getaffinity(pids[0]).isdisjoint(os.sched_getaffinity(pids[1]))


def test_claimed_cpus_are_not_bound(plain):
    assert plain.output_of(submit(plain, "nproc")) == f"{len(os.sched_getaffinity(0))}\n"


def test_cgroups_go_with_their_job_and_their_cluster():
    with cluster_of("cgroup") as cluster:
        listing = cluster.output_of(submit(cluster, "cat /proc/self/cgroup"))
        step = next(line for line in listing.splitlines() if line.endswith("/batch")).split(":/", 1)[1]
        root = Path("/sys/fs/cgroup", "memory" if "v1" in containment(cluster) else "", step).parents[1]
        assert root.name.startswith("allot.")
        assert not [entry for entry in root.iterdir() if entry.is_dir()]
    assert not root.exists()


# What a job inherits


def test_a_job_has_its_users_identity_umask_and_limits(plain):
    probe = "id -u; id -G; umask; ulimit -Sn; ulimit -Ss"
    prepared = ["bash", "-c", 'umask 027; ulimit -Sn 333; ulimit -Ss 4444; exec "$@"', "-"]
    expected = plain.run(*prepared, "bash", "-c", probe, user=plain.user).stdout
    job = plain.out(*prepared, "sbatch", "--parsable", "--wrap", probe, user=plain.user)
    assert plain.output_of(job) == expected
    assert (plain.work / f"slurm-{job}.out").stat().st_mode & 0o777 == 0o640
    assert plain.run(*prepared, "srun", "bash", "-c", probe, user=plain.user).stdout == expected


def test_no_descriptor_or_signal_setting_leaks(plain):
    probe = ["grep", "-hE", "^Sig(Blk|Ign)", "/proc/self/status"]
    clean = f"SigBlk:\t{0:016}\nSigIgn:\t{0:016}\n"
    job = plain.sbatch(input="#!/usr/bin/env -S grep -hE ^Sig(Blk|Ign) /proc/self/status\n")
    assert plain.output_of(job) == clean
    assert plain.run("srun", "-n2", *probe).stdout == clean * 2
    assert plain.output_of(submit(plain, "ls /proc/self/fd")).split() == ["0", "1", "2", "3"]  # 3 is ls's own
    assert plain.out("srun", "ls", "/proc/self/fd").split() == ["0", "1", "2", "3"]


def test_a_task_can_reopen_its_streams(plain):
    done = plain.run("srun", "sh", "-c", "cat /dev/stdin > /dev/stderr", input="hello\n", user=plain.user)
    assert done.stderr == "hello\n"


def test_export_none_gives_a_login_environment_that_reaches_the_cluster(plain):
    script = 'echo "${SECRET-unset} ${SLURM_STEP_ID-unset} $HOME"; squeue -hj $SLURM_JOB_ID -o %T'
    job = submit(plain, script, "--export=NONE", env={"SECRET": "1"}, user=NOBODY if IS_ROOT else None)
    home = os.path.expanduser("~nobody" if IS_ROOT else "~" + plain.environment()["USER"])
    assert plain.output_of(job) == f"unset unset {home}\nRUNNING\n"


def test_a_script_submitted_from_a_step_is_not_a_step(plain):
    job = submit(plain, "echo ${SLURM_STEP_ID-unset}", env={"SLURM_STEP_ID": "3"})
    assert plain.output_of(job) == "unset\n"


# Files


def test_missing_output_folders_are_made_as_the_user(plain):
    plain.wait_for_end(submit(plain, "echo hello", "-o", "deep/er/out"))
    assert (plain.work / "deep/er/out").read_text() == "hello\n"
    assert (plain.work / "deep").stat().st_uid == (plain.user.uid if plain.user else os.geteuid())


def test_a_working_folder_that_has_gone_is_an_error(plain):
    folder = plain.work / "gone"
    folder.mkdir()
    jobs = [submit(plain, "echo ran", "-H", "-D", folder, *more) for more in ([], ["-o", plain.work / "why"])]
    folder.rmdir()
    for job in jobs:
        plain.run("scontrol", "release", job)
        plain.wait_for_state(job, "FAILED")
    assert not folder.exists()
    assert (plain.work / "why").read_text() == (
        f"slurmstepd-n1: error: cannot enter the working folder {folder}: No such file or directory\n"
    )


@pytest.mark.parametrize("option", ["--output", "--error", "--input"])
def test_files_are_opened_with_the_users_rights(as_root, plain, option):
    private = plain.write("private", "secret\n", 0o600)
    job = submit(plain, "cat", option, private)
    plain.wait_for_state(job, "FAILED")
    assert private.read_text() == "secret\n"


def test_another_user_cannot_read_the_script(as_root, plain):
    job = submit(plain, "echo $0; sleep 1000")
    script = plain.wait_for_file(f"slurm-{job}.out").strip()
    assert "sleep" in plain.out("cat", script, user=ALICE)
    assert "Permission denied" in plain.run("cat", script, user=BOB, check=False).stderr
    plain.run("scancel", job)


def test_a_job_does_not_get_the_daemons_keys(make_cluster, as_root):
    cluster = make_cluster(start=False)
    if not shutil.which("keyctl") or cluster.run("keyctl", "session", "-", "true", check=False).returncode:
        pytest.skip("needs keyctl, and a kernel that lets it work")
    up = cluster.up_command()
    keep_a_key = 'keyctl add user ticket secret @s >key && exec "$@"'
    cluster.up_command = lambda: ["keyctl", "session", "-", "sh", "-c", keep_a_key, "sh", *up]
    cluster.start()
    key = cluster.wait_for_file("key").strip()

    assert cluster.out("srun", "keyctl", "print", key) == "secret"
    assert "denied" in cluster.run("srun", "keyctl", "print", key, user=ALICE, check=False).stderr
    own_key = "keyctl print $(keyctl add user mine kept @s)"
    assert cluster.out("srun", "sh", "-c", own_key, user=ALICE) == "kept"


def test_an_owner_cannot_undo_a_suspension(cluster):
    job = cluster.sbatch(wrap="echo $$; exec sleep 1000")
    process = int(cluster.wait_for_file(f"slurm-{job}.out"))
    cluster.run("scontrol", "suspend", job)
    for _ in range(2):
        wait_for(lambda: cluster.out("ps", "-o", "stat=", process).startswith("T"), "the job to stop")
        os.kill(process, signal.SIGCONT)
