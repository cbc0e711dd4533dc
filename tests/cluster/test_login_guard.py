"""The login guard against real processes, on hosts whose PID namespaces hold nothing else."""

import contextlib
import json
import re
import shutil

import pytest
from harness import ALICE, BOB, User, is_alive, wait_for
from harness.hosts.login_hosts import GuardedNetwork, cpu_cgroup, cpu_quota, end, times_throttled

# So low that a busy process is over it however busy the machine is.
QUICK = """
cpus = 0.03
throttle_cpus = 0.1
interval = "1s"
warn_after = "2s"
throttle_after = "1s"
release_after = "2s"
"""
BUSY = ["sha1sum", "/dev/zero"]
HOARD = "import os, time; held = b'x' * (60 << 20); [os.fork() for _ in range({forks})]; time.sleep(1000)"


@contextlib.contextmanager
def guarded(nodes):
    with contextlib.closing(GuardedNetwork()) as made:
        made.build(nodes=nodes)
        made.guard(QUICK)
        made.login.down()
        if "cpu controller" in made.login.allot("up", check=False).stderr:
            pytest.skip("needs a writable cgroup with the cpu controller")
        yield made


@pytest.fixture
def site():
    with guarded(nodes=0) as made:
        yield made


def records(host, user=None):
    return json.loads(host.allot("guard", "--json", user=user).stdout)


def spells(site, action="throttled"):
    return [each for each in records(site.head)["offences"] if each["action"] == action]


def start(host, user, *command):
    """Gives the Popen, and the id of its process."""
    work = host.popen(*command, user=user)
    return work, wait_for(lambda: host.processes_of(work, str(command[0])), "the work to start")[0]


def wait_for_quota(pid, cpus):
    wait_for(lambda: cpu_quota(cpu_cgroup(pid)) == cpus, f"a quota of {cpus} CPUs")
    return cpu_cgroup(pid)


def test_a_user_is_warned_throttled_let_go_blocked_for_a_repeat_and_pardoned():
    """kassel 1, hopper 6."""
    with guarded(nodes=1) as site:
        site.guard(QUICK + "block_after = 2")
        login = site.login
        working, idle, bobs = login.log_in(ALICE), login.log_in(ALICE), login.log_in(BOB)
        borrowed = login.log_in(ALICE, owner=BOB)
        [shell] = login.processes_of(idle.process)
        home = cpu_cgroup(shell)
        working.send("sha1sum /dev/zero $'two words\\e[2J'\n")
        for terminal in (working, idle):
            terminal.expect("allot: login is a login node, and is not for computing.")
            terminal.expect("    srun --cpus-per-task=1 --mem=256M sha1sum /dev/zero 'two words?[2J'\r")
            terminal.expect("now slowed to 0.1 CPUs")
        [busy] = login.processes_of(working.process, "sha1sum")
        throttle = wait_for_quota(busy, 0.1)
        wait_for(lambda: times_throttled(throttle) > 0, "the kernel to hold it back")
        assert cpu_cgroup(login.processes_of(bobs.process)[0]) == home

        working.send("\x03")
        idle.expect("allot: your programs on login run at full speed again.")
        assert cpu_cgroup(shell) == home and not throttle.exists()
        wait_for(lambda: [each["end"] is not None for each in spells(site)] == [True], "the end on record")
        assert records(site.head)["blocks"] == []

        repeat, pid = start(site.head, ALICE, *BUSY)
        idle.expect(
            "allot: You are blocked from the login nodes for computing on them, the last time with `sha1sum"
        )
        assert cpu_quota(cpu_cgroup(shell)) == 0.1 and is_alive(pid)
        end(repeat)
        assert [each["node"] for each in spells(site)] == ["login", "head"]
        listing = site.head.allot("guard").stdout
        assert f"`allot guard lift {ALICE.name}`" in listing
        assert re.search(rf"(?m)^{ALICE.name} +head .* throttled .* sha1sum /dev/zero$", listing)
        assert login.output_of(login.sbatch(wrap="echo ran", user=ALICE)) == "ran\n"

        assert [each["uid"] for each in records(login, ALICE)["blocks"]] == [ALICE.uid]
        assert len(records(login, ALICE)["offences"]) == 2
        assert records(login, BOB)["blocks"] == records(login, BOB)["offences"] == []
        assert "Ask on the controller's host" in login.allot("guard").stdout
        lift = ["allot", "guard", "lift"]
        assert "only an administrator" in login.refusal(*lift, ALICE.name, user=ALICE)
        assert "not trusted" in login.refusal(*lift, ALICE.name)
        assert "no user 'nemo'" in site.head.refusal(*lift, "nemo")

        assert (
            site.head.out(*lift, ALICE.name) == f"{ALICE.name} is no longer blocked. Forgotten: 2 offences."
        )
        idle.expect("full speed again")
        assert cpu_cgroup(shell) == home
        assert records(site.head)["blocks"] == records(site.head)["offences"] == []
        assert json.loads(site.head.out(*lift, "--json", ALICE.name))["was_blocked"] is False
        assert "allot:" not in bobs.output + borrowed.output


def test_work_without_a_terminal_is_told_of_on_the_next_one_and_a_pipeline_is_named_whole(site):
    work, pid = start(site.login, ALICE, *BUSY)
    wait_for_quota(pid, 0.1)
    end(work)
    wait_for(lambda: spells(site) and spells(site)[0]["end"], "the spell to end")
    site.login.down()
    site.login.up()
    terminal = site.login.log_in(ALICE)
    terminal.expect("your programs kept using too much of it, and were slowed.")
    terminal.expect("sha1sum /dev/zero")
    terminal.send("cat /dev/zero | sha1sum\n")
    terminal.expect("bash -c 'cat /dev/zero | sha1sum'")


def test_memory_counts_once_however_many_share_it_and_nobody_is_killed(site):
    site.guard(QUICK.replace("0.03", "8") + 'memory = "100 MB"')
    login = site.login
    sharers, _ = start(login, BOB, "python3", "-c", HOARD.format(forks=2))
    wait_for(lambda: len(login.processes_of(sharers)) == 4, "the forks")
    hoarders = [start(login, ALICE, "python3", "-c", HOARD.format(forks=0)) for _ in range(2)]
    wait_for_quota(hoarders[0][1], 0.1)

    late = login.log_in(ALICE)
    late.expect("M of memory; the limit here is 100M.")
    late.expect("srun --cpus-per-task=1 --mem=256M python3 -c 'import os, time;")
    [spell] = records(site.head)["offences"]
    assert spell["uid"] == ALICE.uid and 120 <= spell["memory_mib"] < 200
    assert all(is_alive(pid) for _, pid in hoarders)
    end(hoarders[0][0])
    late.expect("full speed again")
    assert cpu_quota(cpu_cgroup(hoarders[1][1])) is None


def test_report_only_tells_the_administrator_and_touches_nobody(site):
    site.guard(QUICK + "report_only = true\nblock_after = 1")
    terminal = site.login.log_in(ALICE)
    terminal.send("sha1sum /dev/zero\n")
    [spell] = wait_for(lambda: spells(site), "a spell on record")
    [busy] = site.login.processes_of(terminal.process, "sha1sum")
    assert spell["report_only"] and records(site.head)["blocks"] == []
    assert "would be throttled" in site.head.allot("guard").stdout
    assert "allot:" not in terminal.output and cpu_quota(cpu_cgroup(busy)) is None

    site.guard(QUICK)
    terminal.expect("After 1 second more")


def test_who_is_left_alone_and_who_only_hopes_so(site):
    login = site.login
    cheats = [User(61010 + index, 61010) for index in range(3)]
    listed, system, administrator = User(61020, 61020), User(999, 999), User(65534, 65534)
    site.edit_site(lambda text: f'administrators = ["{administrator.name}"]\n{text}')
    desk = site.add_host("desk")
    site.guard()
    desk.allot("join", site.token("--host", "desk", "--role", "interactive"))
    site.guard(QUICK + 'report_only = true\nexempt_programs = ["md5sum"]')

    start(login, listed, "md5sum", "/dev/zero")
    start(login, system, *BUSY)
    start(login, administrator, *BUSY)
    start(desk, ALICE, *BUSY)
    login.run("cp", shutil.which("sha1sum"), "md5sum", user=cheats[0])
    start(login, cheats[0], "./md5sum", "/dev/zero")
    login.popen("bash", "-c", "exec -a md5sum sha1sum /dev/zero", user=cheats[1])
    crowd = "while :; do head -c 2000000 /dev/zero | sha1sum >/dev/null; done"
    start(login, cheats[2], "sh", "-c", crowd)

    wait_for(lambda: len(spells(site)) >= len(cheats), lambda: f"three spells, not {records(site.head)}")
    commands = {each["uid"]: each["command"] for each in records(site.head)["offences"]}
    expected = ["./md5sum /dev/zero", "md5sum /dev/zero", f"sh -c '{crowd}'"]
    assert commands == {user.uid: command for user, command in zip(cheats, expected)}


def test_a_job_is_left_alone_on_a_node_that_becomes_a_login_node():
    with guarded(nodes=1) as site:
        node = site["n1"]
        job = site.login.sbatch(wrap="echo up; sha1sum /dev/zero", user=ALICE)
        node.wait_for_file(f"slurm-{job}.out")
        site.guard()
        site.add_host("n2").allot("join", site.token(), "--cpus", 1, "--memory", "1G")
        site.edit_site(lambda text: re.sub(r'(?m)^names = "n1"$', r'\g<0>\nrole = "login"', text))
        site.guard(QUICK + "report_only = true")
        start(node, BOB, *BUSY)
        wait_for(lambda: spells(site), "a spell on record")
        assert [each["uid"] for each in records(site.head)["offences"]] == [BOB.uid]
        assert site.head.states(job) == ["RUNNING"]


def test_throttles_and_records_survive_restarts_and_go_with_the_rule(site):
    site.guard(QUICK + "block_after = 2")
    login = site.login
    _, idler = start(login, ALICE, "sleep", "1000")
    home = cpu_cgroup(idler)
    site.head.down()
    work, busy = start(login, ALICE, *BUSY)
    throttle = wait_for_quota(busy, 0.1)

    login.kill_daemon()
    login.up()
    _, newcomer = start(login, ALICE, "sleep", "1001")
    wait_for_quota(newcomer, 0.1)
    site.head.up()
    wait_for(lambda: spells(site), "the spell on record")

    login.kill_daemon()
    end(work)
    site.head.kill_daemon()
    site.head.up()
    assert cpu_cgroup(idler) == throttle
    login.up()
    wait_for(lambda: cpu_cgroup(idler) == home, "the next agent to let go")
    wait_for(lambda: spells(site)[0]["end"], "the end on record")
    assert len(records(site.head)["offences"]) == 1 and records(site.head)["blocks"] == []

    _, busy = start(login, ALICE, *BUSY)
    wait_for(lambda: records(site.head)["blocks"], "a block")
    login.down()
    site.guard()
    assert cpu_cgroup(busy) == throttle
    login.up()
    wait_for(lambda: not throttle.parent.exists(), "the cgroups to go")
    assert cpu_cgroup(busy) == cpu_cgroup(idler) == home
    assert "which has no effect now" in site.head.allot("guard").stdout


def test_a_host_that_cannot_throttle_says_so_and_can_still_report(site):
    login = site.login
    login.down()
    login.namespaces.configure("mount -t tmpfs -o ro tmpfs /sys/fs/cgroup")
    complaint = login.allot("up", check=False)
    assert complaint.returncode == 1
    assert "[login_guard]: cannot throttle: this host has neither systemd nor" in complaint.stderr
    site.guard(QUICK + "report_only = true")
    wait_for(lambda: login.status()["breaches"] == [], "the breach to end")
    login.down()
    login.namespaces.configure("umount /sys/fs/cgroup")
