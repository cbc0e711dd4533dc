"""The shipped units under real systemd. These change the machine, so only tests/qemu/run runs them."""

import json
import os
import re
import shutil
import uuid
from pathlib import Path

import pytest
from harness import NOBODY, is_alive, wait_for
from harness.cluster import make_folder
from harness.programs import ROOT
from harness.shell import Shell

JOBS = Path("/sys/fs/cgroup/system.slice/allot-jobs.service")
UNITS = "/usr/local/lib/systemd/system"
POLICY = Path("/usr/sbin/policy-rc.d")
BOOT_ID = "/proc/sys/kernel/random/boot_id"
STAY = "echo $$ $(cat /proc/self/cgroup); until [ -e stop ]; do sleep 0.2; done; exit 7"

pytestmark = pytest.mark.skipif(not Path("/run/command").exists(), reason="run it with make test-systemd")


class Machine(Shell):
    """With the installed commands, which find the cluster by themselves."""

    def environment(self, user=None):
        return {"PATH": "/usr/local/bin:/usr/bin:/bin"}

    def allot(self, *arguments, **options):
        return json.loads(self.out("allot", *arguments, "--json", **options))

    def property_of(self, unit, name):
        return self.out("systemctl", "show", "--value", "-p", name, unit)

    def shut_down(self):
        """Stops the units as a shutdown does, through a conflict. boot-systemd makes this unit."""
        self.run("systemctl", "start", "like-shutdown")
        assert self.property_of("allot-jobs", "ActiveState") == "inactive" and not JOBS.exists()


def become_controller(machine):
    site = Path(machine.allot("init")["site_file"])
    site.write_text(re.sub(r"(?m)^role = .*$", "", site.read_text()))
    machine.run("scontrol", "reconfigure")


def become_agent(machine):
    head = ["--state", machine.folder / "head"]
    controller = machine.allot("init", *head, "--name", "head", "--listen", "127.0.0.1:6817")
    machine.allot("join", controller["token"], "--listen", "127.0.0.1:6818")
    with open(controller["site_file"], "a") as site:
        site.write("trusted = true\n")  # so that jobs can be submitted on this compute node
    machine.run("env", f"ALLOT_SOCKET={controller['socket']}", "scontrol", "reconfigure")


@pytest.fixture(params=["controller", "agent"])
def unit(request):
    return f"allot-{request.param}.service"


@pytest.fixture
def machine(unit):
    host = Machine(make_folder(), None)
    try:
        (become_controller if "controller" in unit else become_agent)(host)
        yield host
    finally:
        print(host.out("journalctl", "--no-pager", "-n", "60", "-u", "allot-*", check=False))
        host.run("systemctl", "disable", "--now", unit)
        host.run("allot", "down", "--state", host.folder / "head", check=False)
        host.shut_down()
        shutil.rmtree("/var/lib/allot")


def test_jobs_outlive_the_daemons_unit_and_are_requeued_after_a_shutdown(machine, unit):
    assert [machine.property_of(unit, name) for name in ("ActiveState", "UnitFileState")] == [
        "active",
        "enabled",
    ]
    job = machine.sbatch("--mem=100M", wrap=STAY, user=NOBODY)
    pid, cgroup = machine.wait_for_file(f"slurm-{job}.out").split()
    run = Path(cgroup.replace("0::", "/sys/fs/cgroup")).parent
    assert run.parents[1] == JOBS and (run / "memory.max").read_text() == f"{100 << 20}\n"

    machine.run("systemctl", "restart", unit)
    machine.run("systemctl", "daemon-reload")
    daemon = machine.property_of(unit, "MainPID")
    os.kill(int(daemon), 9)
    wait_for(lambda: machine.property_of(unit, "MainPID") not in ("0", daemon), "systemd to start it again")
    machine.run("systemctl", "start", unit)
    greedy = machine.sbatch("--mem=30M", wrap="dd if=/dev/zero of=/dev/null bs=100M count=1", user=NOBODY)
    machine.wait_for_state(greedy, "OUT_OF_MEMORY")
    assert machine.run("systemctl", "restart", "allot-jobs", check=False).returncode != 0

    machine.run("systemctl", "stop", unit)
    assert is_alive(int(pid))
    machine.write("stop", "")
    wait_for(lambda: not is_alive(int(pid)), "the job to end")
    machine.run("systemctl", "start", unit)
    machine.wait_for_state(job, "FAILED")
    assert "ExitCode=7:0" in machine.out("scontrol", "show", "job", job)

    again = machine.sbatch(wrap='echo up; [ -n "$SLURM_RESTART_COUNT" ] || sleep 1000', user=NOBODY)
    machine.wait_for_file(f"slurm-{again}.out")
    machine.shut_down()
    machine.run("mount", "--bind", machine.write("boot_id", f"{uuid.uuid4()}\n"), BOOT_ID)
    machine.run("systemctl", "start", unit)
    machine.wait_for_state(again, "COMPLETED")


@pytest.mark.parametrize("unit", ["allot-controller.service"])
def test_jobs_keep_their_limits_through_the_packages_upgrade_and_removal(machine, unit):
    def as_dpkg(script, *arguments):
        return machine.out(ROOT / f"packaging/debian/allot.{script}", *arguments)

    if POLICY.exists():  # a container's, which forbids packages to touch services
        machine.run("mount", "--bind", "/bin/true", POLICY)
    job = machine.sbatch("--mem=100M", wrap=STAY, user=NOBODY)
    pid, cgroup = machine.wait_for_file(f"slurm-{job}.out").split()
    limit = Path(cgroup.replace("0::", "/sys/fs/cgroup")).parent / "memory.max"

    daemon = machine.property_of(unit, "MainPID")
    as_dpkg("prerm", "upgrade", "1.0")
    as_dpkg("postrm", "upgrade", "1.0")
    assert "systemctl restart allot-controller" in as_dpkg("postinst", "configure", "0.1")
    assert machine.property_of(unit, "MainPID") == daemon

    as_dpkg("prerm", "remove")
    machine.run("mount", "-t", "tmpfs", "removed", UNITS)
    try:
        as_dpkg("postrm", "remove")
        assert not is_alive(int(daemon)) and not list(Path("/etc/systemd/system").rglob("allot*"))
        assert machine.property_of("allot-jobs", "Delegate") == "yes"
        assert is_alive(int(pid)) and limit.read_text() == f"{100 << 20}\n"
    finally:
        machine.run("umount", UNITS)

    as_dpkg("postinst", "configure", "")
    assert machine.property_of("allot-jobs", "FragmentPath") == f"{UNITS}/allot-jobs.service"
    machine.allot("init")
    machine.write("stop", "")
    machine.wait_for_state(job, "FAILED")
