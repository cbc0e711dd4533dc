"""What a user's job and commands can get from root's daemon and supervisors on their own host."""

import contextlib
import os
import signal
import socket
import struct
from pathlib import Path

import pytest
from harness import ALICE, BOB, processes, wait_for
from requests_by_hand import FROM_SUPERVISOR, TO_SUPERVISOR, Connection, choose, chosen, frame, request

pytestmark = pytest.mark.usefixtures("as_root")

USAGE_QUERY = choose(TO_SUPERVISOR, "QueryUsage", {})


def start_under(cluster, *wrapper):
    up = cluster.up_command()
    cluster.up_command = lambda: [*wrapper, *up]
    return cluster.start()


def start_job(cluster, user=ALICE):
    """Gives its id, and its supervisor's."""
    job = cluster.sbatch("-w", "n1", "--mem=100M", wrap="echo $PPID; exec sleep 600", user=user)
    return job, int(cluster.wait_for_file(f"slurm-{job}.out"))


@pytest.fixture
def running(shared_cluster):
    job, supervisor = start_job(shared_cluster)
    yield job, supervisor
    shared_cluster.run("scancel", job)
    shared_cluster.wait_for_end(job)


def attached(cluster, job):
    connection = Connection(cluster, ALICE)
    assert chosen(FROM_SUPERVISOR, connection.ask("Attach", {1: {1: job}, 2: "n1"}))[0] == "Attached"
    return connection


def resident_mib(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20


def test_a_job_has_nothing_of_what_the_daemon_was_started_with(make_cluster):
    cluster = make_cluster(start=False, daemon_env={"OF_THE_DAEMON": "1"})
    powers = [
        "--groups=0,61200",
        "--inh-caps=+chown",
        "--ambient-caps=+chown",
        "--securebits=+no_setuid_fixup",
    ]
    wrapper = [
        "setpriv",
        *powers,
        "nice",
        "-n",
        "-5",
        "prlimit",
        "--core=4096",
        "sh",
        "-c",
        'exec "$@" 7</',
        "sh",
    ]
    if cluster.run(*wrapper, "true", check=False).stderr:
        pytest.skip("needs a root that can give itself capabilities and precedence")
    start_under(cluster, *wrapper)
    script = (
        "cat /proc/self/status; echo Nice: $(nice); echo Open: $(ls /proc/self/fd); echo Core: $(ulimit -Hc)"
    )
    script += "; echo Variable: $OF_THE_DAEMON"
    for printed in (
        cluster.output_of(cluster.sbatch("--export=NONE", wrap=script, user=ALICE)),
        cluster.out("srun", "--mpi=none", "sh", "-c", script, user=ALICE),
    ):
        facts = {
            name: value.split() for name, _, value in (line.partition(":") for line in printed.split("\n"))
        }
        assert facts["Uid"] == [str(ALICE.uid)] * 4 and facts["Gid"] == [str(ALICE.gid)] * 4
        assert facts["Groups"] == list(map(str, ALICE.groups))
        assert [int(facts[f"Cap{kind}"][0], 16) for kind in ("Inh", "Prm", "Eff", "Amb")] == [0] * 4
        assert (facts["Nice"], facts["Variable"]) == (["0"], [])
        assert facts["Open"] == ["0", "1", "2", "3"]  # the last is the listing's own
        assert facts["Core"] == ["8"]  # in blocks: the one thing that is the daemon's


def test_the_id_that_would_leave_a_process_root_is_not_taken(shared_cluster):
    for ids in ([2**32 - 1, ALICE.gid], [ALICE.uid, 2**32 - 1]):
        assert "no user or group has the id" in shared_cluster.refusal("allot", "appraise", 1, *ids)


@pytest.mark.parametrize(
    "deed",
    [
        "chmod u+w $0",
        "echo >>$0",
        "touch ${0%/*}/new",
        "cat ${0%/*}/journal",
        "kill -0 $PPID",
        "cat /proc/$PPID/environ",
        "readlink /proc/$PPID/fd/0",
    ],
)
def test_a_job_cannot_get_at_its_spool_or_its_supervisor(shared_cluster, deed):
    script = f"if ({deed}) >/dev/null 2>&1; then echo done; else echo refused; fi"
    assert shared_cluster.output_of(shared_cluster.sbatch(wrap=script, user=ALICE)) == "refused\n"
    assert shared_cluster.output_of(shared_cluster.sbatch(wrap=script)) == "done\n"
    for left in shared_cluster.state_dir.glob("spool/*/new"):
        left.unlink()


def test_a_job_can_write_to_no_file_of_its_cgroups(shared_cluster):
    if "cgroup" not in shared_cluster.out("allot", "status", "--json"):
        pytest.skip("needs cgroups")
    ours = "find /sys/fs/cgroup -path '*/allot.*' -path \"*/$SLURM_JOB_ID.0.n?/*\""
    script = f"{ours} -name cgroup.procs 2>&- | grep -c -m1 .; {ours} -writable 2>&-"
    assert shared_cluster.output_of(shared_cluster.sbatch(wrap=script, user=ALICE)) == "1\n"


def test_another_user_can_do_nothing_to_a_job_with_the_commands(shared_cluster, running):
    job, _ = running
    for command in (
        ["scancel", job],
        ["scancel", "--full", "--signal=TERM", job],
        ["scontrol", "requeue", job],
        ["scontrol", "update", f"JobId={job}", "Comment=bob"],
        ["scontrol", "write", "batch_script", job, "-"],
        ["srun", f"--jobid={job}", "--overlap", "touch", "by-bob"],
        ["sbcast", f"--jobid={job}", "/bin/true", shared_cluster.work / "by-bob"],
    ):
        refused = shared_cluster.run(*command, user=BOB, check=False)
        assert refused.returncode != 0 and "denied" in refused.stderr, command
    assert shared_cluster.out("squeue", "-h", "-j", job, "-o", "%T %k") == "RUNNING (null)"
    assert not (shared_cluster.work / "by-bob").exists()


def test_a_step_that_root_starts_in_a_users_job_is_the_users(shared_cluster, running):
    assert shared_cluster.out("srun", f"--jobid={running[0]}", "--overlap", "id", "-u") == str(ALICE.uid)


def test_root_does_not_save_a_script_through_its_authors_link(shared_cluster, running):
    job, _ = running
    private, theirs = shared_cluster.write("private", "root's\n", 0o600), shared_cluster.work / "of-alice"
    shared_cluster.run("sh", "-c", f"mkdir {theirs}; ln -s {private} {theirs}/slurm-{job}.sh", user=ALICE)
    assert "failed to open" in shared_cluster.refusal("scontrol", "write", "batch_script", job, cwd=theirs)
    assert private.read_text() == "root's\n"


def test_a_users_text_cannot_steer_roots_terminal(shared_cluster):
    text = "a\x1b]0;b\x07\x1b[2J\x9b2J\rc"
    shared_cluster.run("mkdir", text, user=ALICE)
    options = [f"--{name}={text}" for name in ("job-name", "comment", "wckey", "account", "chdir", "output")]
    script = shared_cluster.write(f"{text}.sh", f"#!/bin/sh\nsrun -J '{text}' echo 'Error: {text}'\nexit 1\n")
    ended = shared_cluster.sbatch(*options, script, text, user=ALICE)
    failed = shared_cluster.sbatch(*options, f"--input={text}/none", script, user=ALICE)
    held = shared_cluster.sbatch(*options, "--hold", script, user=ALICE)
    for job in (ended, failed):
        shared_cluster.wait_for_end(job)
    commands = [["squeue", "-t", "all", "-o", "%all"], ["scontrol", "-d", "show", "job"], ["sprio", "-l"]]
    commands += [["sacct", "-a", "-o", "ALL"], ["sacct", "-aP", "-o", "ALL"], ["sshare", "-a"]]
    commands += [
        ["sacctmgr", "show", "assoc"],
        ["sreport", "cluster", "AccountUtilizationByUser", "End=tomorrow"],
    ]
    commands += [
        ["allot", verb, job] for verb in ("why", "doctor", "cost", "fit") for job in (ended, failed, held)
    ]
    commands += [
        ["seff", ended],
        ["cat", shared_cluster.log, shared_cluster.state_dir / "spool/supervisors.log"],
    ]
    shown = {}
    for command in commands:
        done = shared_cluster.run(*command, text=False, check=False)
        shown[" ".join(map(str, command))] = (done.stdout + done.stderr).decode()
    shared_cluster.run("scancel", held)
    assert "]0;b" in shown["scontrol -d show job"] and "]0;b" in shown[f"allot doctor {ended}"]
    assert [command for command, output in shown.items() if set(output) & set("\x1b\x07\x9b\r")] == []


def test_unfinished_messages_cannot_fill_a_supervisors_memory(shared_cluster, running, without_sanitizers):
    job, supervisor = running
    size = 15 << 20
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            connection = stack.enter_context(attached(shared_cluster, job))
            with contextlib.suppress(ConnectionError):
                connection.sendall(struct.pack("<I", size) + bytes(size - 1))
        assert resident_mib(supervisor) < 150
        assert b"over 64 MiB at once" in connection.next_message()
    assert shared_cluster.out("srun", f"--jobid={job}", "--overlap", "echo", "on", user=ALICE) == "on"


def test_a_long_message_is_not_kept_once_it_is_answered(shared_cluster, running, without_sanitizers):
    job, supervisor = running
    padded = frame(choose(TO_SUPERVISOR, "QueryUsage", {99: bytes(15 << 20)}))
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            connection = stack.enter_context(attached(shared_cluster, job))
            connection.sendall(padded)
            assert chosen(FROM_SUPERVISOR, connection.next_message())[0] == "UsageReport"
        assert resident_mib(supervisor) < 150


def test_a_supervisor_keeps_no_descriptor_that_a_command_sends(shared_cluster, running):
    job, supervisor = running
    with attached(shared_cluster, job) as connection, open("/dev/zero") as zero:
        with contextlib.suppress(PermissionError):  # where the kernel can refuse them
            socket.send_fds(connection, [frame(USAGE_QUERY)], [zero.fileno()])
            connection.next_message()
        assert "/dev/zero" not in processes.open_files(supervisor)


def test_the_daemons_socket_takes_no_descriptors(shared_cluster):
    with Connection(shared_cluster, ALICE) as connection:
        try:
            connection.getsockopt(socket.SOL_SOCKET, 83)
        except OSError:
            pytest.skip("needs SO_PASSRIGHTS, of Linux 6.16")
        with pytest.raises(PermissionError):
            socket.send_fds(connection, [b"\0"], [0])


def test_commands_that_wait_for_a_stuck_supervisor_leave_descriptors_for_others(make_cluster):
    limit = 200
    cluster = start_under(make_cluster(start=False), "prlimit", f"--nofile={limit}")
    job, supervisor = start_job(cluster)
    os.kill(supervisor, signal.SIGSTOP)
    try:
        # More than the supervisor's socket holds. The agent takes them in order, and so has
        # dealt with each before it refuses the one for a job that it does not have.
        for _ in range(50):
            for _ in range(20):
                with Connection(cluster, ALICE) as connection:
                    connection.sendall(frame(request("Attach", {1: {1: job}, 2: "n1"})))
            with Connection(cluster, BOB) as connection:
                connection.sendall(frame(request("Attach", {1: {1: job + 1}, 2: "n1"})))
                assert connection.next_message()
        assert cluster.out("srun", "--mem=100M", "echo", "served", user=BOB) == "served"
    finally:
        os.kill(supervisor, signal.SIGCONT)
    wait_for(
        lambda: len(processes.open_files(cluster.daemon.pid)) < limit / 2, "the commands to be passed on"
    )


@pytest.mark.parametrize("flaw", ["owner", "mode", "link"])
def test_root_is_warned_of_a_state_folder_that_a_user_could_replace(make_cluster, flaw):
    cluster = make_cluster(start=False)
    place = cluster.folder / "open"
    place.mkdir()
    if flaw == "mode":
        place.chmod(0o777)
    else:
        os.chown(place, BOB.uid, BOB.gid)
    (cluster.folder / "link").symlink_to(place)
    state = (cluster.folder / "link" if flaw == "link" else place) / "state"
    terminal = cluster.terminal("allot", "up", "--state", state)
    try:
        terminal.expect(f"a user other than root can change {place},")
        terminal.expect("The cluster is up")
    finally:
        cluster.run("allot", "down", "--state", state)
    assert f"a user other than root can change {place}," in (state / "allotd.log").read_text()


def test_root_is_warned_of_a_site_file_that_a_user_could_change(make_cluster):
    cluster = make_cluster(start=False)
    site = cluster.write(
        "site.toml",
        '[[nodes]]\nnames = "n1"\ncores = 1\nmemory = "1G"\n[partitions.main]\nnodes = "all"\n',
        0o666,
    )
    cluster.hardware = {"--site": site}
    warnings = [line for line in cluster.start().log.read_text().splitlines() if "other than root" in line]
    assert [line for line in warnings if str(cluster.folder) in line and f"can change {site}," in line]
    assert not [line for line in warnings if str(cluster.state_dir) in line]


def test_root_opens_no_log_in_a_users_state_folder(make_cluster):
    cluster = make_cluster(start=False)
    theirs = cluster.work / "state"
    cluster.run("sh", "-c", f"mkdir {theirs}; mkfifo {theirs}/allotd.log", user=BOB)
    assert "belongs to another user" in cluster.refusal("allot", "up", "--state", theirs)
