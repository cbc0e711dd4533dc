"""The login guard under real systemd, and on cgroup v2 without it. It acts on the whole virtual machine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import NOBODY, is_alive, wait_for
from harness.cluster import make_folder
from harness.hosts.login_hosts import cpu_cgroup, cpu_quota, descendants, end, times_throttled
from harness.processes import command_line
from harness.shell import Shell
from test_systemd import Machine

RULE = """
[login_guard]
cpus = 0.1
throttle_cpus = 0.2
memory = "100 MB"
interval = "1s"
warn_after = "2s"
throttle_after = "2s"
release_after = "3s"
block_after = "never"
"""
UNIT = f"user-{NOBODY.uid}.slice"
SLICE = Path("/sys/fs/cgroup/user.slice", UNIT)
DROP_INS = Path(f"/run/systemd/system.control/{UNIT}.d")
GROW = "dd if=/dev/zero of=/dev/null bs=250M count=1000000"


def only_in(suite):
    return pytest.mark.skipif(os.environ.get("ALLOT_TEST_VM") != suite, reason="run it with tests/qemu/run")


def pid_of(work, starting):
    def found():
        return [pid for pid in descendants(work.pid) if command_line(pid).startswith(starting)]

    return wait_for(found, f"{starting} to start")[0]


def events(folder):
    return {name: int(count) for name, count in map(str.split, (folder / "memory.events").open())}


def set_rule(host, site, rule):
    site.write_text(site.read_text().partition("\n[login_guard]")[0] + rule)
    host.run("scontrol", "reconfigure")


@pytest.fixture
def machine():
    host = Machine(make_folder(), None)
    try:
        host.site = Path(host.allot("init")["site_file"])
        yield host
    finally:
        print(host.out("journalctl", "--no-pager", "-n", "40", check=False))
        host.run("loginctl", "terminate-user", NOBODY.uid, check=False)
        host.end_commands()
        host.run("systemctl", "disable", "--now", "allot-controller")
        host.shut_down()
        shutil.rmtree("/var/lib/allot")


@only_in("systemd")
def test_the_guard_throttles_a_slice_through_systemd_and_leaves_it_as_it_was(machine):
    own_limit = Path("/etc/systemd/system/user-.slice.d/90-site.conf")
    own_limit.parent.mkdir()
    own_limit.write_text("[Slice]\nCPUQuota=150%\n")
    machine.run("systemctl", "daemon-reload")
    machine.run("systemctl", "start", "systemd-logind")
    # pam_systemd makes the session.
    session = machine.terminal("/usr/sbin/runuser", "--login", "--shell=/bin/sh", NOBODY.name)
    session.expect("$ ")
    os.chown(f"/proc/{session.process.pid}/fd/0", NOBODY.uid, -1)
    set_rule(machine, machine.site, RULE)
    session.send("sha1sum /dev/zero\n")
    busy = pid_of(session.process, "sha1sum")
    scope = cpu_cgroup(busy)
    assert scope.parent == SLICE and scope.name.startswith("session-")

    session.expect("srun --cpus-per-task=1 --mem=256M sha1sum /dev/zero")
    session.expect("now slowed to 0.2 CPUs")
    wait_for(lambda: cpu_quota(SLICE) == 0.2 and times_throttled(SLICE) > 0, "the quota to bite")
    assert machine.property_of(UNIT, "CPUQuotaPerSecUSec") == "200ms" and cpu_cgroup(busy) == scope
    assert machine.property_of(UNIT, "MemoryHigh") == (SLICE / "memory.high").read_text().strip() != "max"

    machine.run("systemctl", "daemon-reload")  # by which the site's own drop-in wins again
    machine.run("systemctl", "restart", "allot-controller")
    wait_for(lambda: cpu_quota(SLICE) == 0.2, "the quota to be set again")
    session.send("\x03")
    session.expect("full speed again")
    wait_for(lambda: cpu_quota(SLICE) == 1.5, "the site's own quota")
    assert (SLICE / "memory.high").read_text() == "max\n" and not DROP_INS.exists()

    session.send(f"sha1sum /dev/zero & read go; {GROW}\n")
    session.expect("now slowed")
    wait_for(lambda: (SLICE / "memory.high").read_text() != "max\n", "a ceiling")
    session.send("\n")
    greedy = pid_of(session.process, "dd")
    wait_for(lambda: events(SLICE)["high"] > 0, "the ceiling to bite")
    assert is_alive(greedy) and events(SLICE)["oom_kill"] == 0
    set_rule(machine, machine.site, "")
    wait_for(lambda: cpu_quota(SLICE) == 1.5 and not DROP_INS.exists(), "the throttle to go with the rule")
    assert (SLICE / "memory.high").read_text() == "max\n"
    end(session.process)


@only_in("systemd")
def test_the_guard_says_so_when_a_heavy_process_is_outside_the_slice(machine):
    set_rule(machine, machine.site, RULE)
    stray = machine.popen("sha1sum", "/dev/zero", user=NOBODY)
    home = cpu_cgroup(stray.pid)

    def breaches():
        return machine.allot("status", check=False)["breaches"]

    assert "outside its user's slice" in wait_for(breaches, "a breach")[0]
    assert cpu_cgroup(stray.pid) == home
    stray.kill()
    wait_for(lambda: not breaches(), "the breach to end")


@only_in("cgroup2")
def test_the_guard_throttles_in_a_cgroup_of_its_own_and_puts_processes_back():
    folder = make_folder()
    host = Shell(folder, folder / "state/allot.sock")
    state = ["--state", folder / "state"]
    home = Path("/sys/fs/cgroup/elsewhere")
    home.mkdir()
    site = Path(json.loads(host.out("allot", "init", "--name=vm", "--json", *state))["site_file"])
    try:
        script = f"read go; sha1sum /dev/zero & read go; {GROW}"
        work = host.popen("sh", "-c", script, user=NOBODY, stdin=subprocess.PIPE)
        (home / "cgroup.procs").write_text(str(work.pid))
        set_rule(host, site, RULE)
        print(file=work.stdin, flush=True)
        busy = pid_of(work, "sha1sum")
        wait_for(lambda: cpu_quota(cpu_cgroup(busy)) == 0.2 and cpu_cgroup(work.pid) != home, "a throttle")
        throttle = cpu_cgroup(busy)
        assert throttle.parents[1] == Path("/sys/fs/cgroup/session")
        wait_for(lambda: times_throttled(throttle) > 0, "the quota to bite")
        print(file=work.stdin, flush=True)
        greedy = pid_of(work, "dd")
        wait_for(lambda: events(throttle)["high"] > 0, "the ceiling to bite")

        host.run("allot", "down", *state)
        host.run("allot", "up", *state)
        set_rule(host, site, "")
        wait_for(lambda: not throttle.parent.exists(), "the cgroups to go")
        assert [cpu_cgroup(pid) for pid in (work.pid, busy, greedy)] == [home] * 3 and is_alive(greedy)
    finally:
        host.end_commands()
        host.run("allot", "down", *state)
    assert Path("/sys/fs/cgroup/session/cgroup.subtree_control").read_text().strip() == ""
