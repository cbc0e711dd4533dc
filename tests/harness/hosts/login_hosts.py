"""Hosts that each have a PID namespace and a /proc of their own, so that a login guard sees nobody else.

The ids that their commands print are those of the namespace. Those that this module gives are the tester's.
"""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from .. import processes
from .network import TOOLS, Host, Network
from ..waiting import PATIENCE_S, wait_for

# With SIGCHLD ignored, the first process leaves no orphan a zombie.
FIRST_PROCESS = """
mount -t proc proc /proc
mount --bind {home}/boot_id /proc/sys/kernel/random/boot_id
echo
exec env --ignore-signal=CHLD cat
"""


def descendants(pid):
    """Each after its parent."""
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    return found


def end(command):
    """Kills all that a Popen of such a host has started. nsenter is left to collect its child."""

    def is_over():
        for pid in descendants(command.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return command.poll() is not None

    if command.poll() is None:
        wait_for(is_over, "the command to end")


def cpu_cgroup(pid):
    """The folder that decides a process's share of the CPUs."""
    lines = [line.split(":", 2) for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines()]
    for _, controllers, path in lines:
        if "cpu" in controllers.split(","):
            return Path(f"/sys/fs/cgroup/cpu{path}")
    return Path(f"/sys/fs/cgroup{lines[-1][2]}")


def cpu_quota(folder):
    """In CPUs, or None."""
    names = ["cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"]
    with contextlib.suppress(OSError, ValueError):
        quota, period = " ".join(
            (folder / name).read_text() for name in names if (folder / name).exists()
        ).split()
        return int(quota) / int(period) if int(quota) > 0 else None
    return None


def times_throttled(folder):
    return int(dict(map(str.split, (folder / "cpu.stat").read_text().splitlines()))["nr_throttled"])


class LoginHost(Host):
    def __init__(self, network, name, number):
        super().__init__(network, name, number)
        script = FIRST_PROCESS.format(home=self.home)
        command = [*self.namespaces.enter, "unshare", "--pid", "--kill-child", "sh", "-ec", script]
        self._keeper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=TOOLS)
        if not self._keeper.stdout.readline():
            self.namespaces.close()
            pytest.skip("cannot make a PID namespace")
        self.namespaces.enter.append(f"--pid=/proc/{self._keeper.pid}/ns/pid_for_children")

    def log_in(self, user, owner=None):
        """An interactive shell on a terminal that belongs to `owner`, by default the user."""
        become = ["setpriv", f"--reuid={user.uid}", f"--regid={user.gid}", "--clear-groups"]
        shell = ["env", "--default-signal", "bash", "--norc", "--noediting", "-i"]
        variables = {"PS1": "ready$ ", "HISTFILE": "/dev/null"}
        terminal = self.terminal("setsid", "--ctty", *become, *shell, env=variables)
        terminal.expect("ready$ ")
        os.chown(f"/proc/{terminal.process.pid}/fd/0", (owner or user).uid, -1)
        return terminal

    def kill_daemon(self):
        pid = self.status()["pid"]
        self.run("sh", "-c", f"kill -9 {pid}")
        wait_for(lambda: self.run("test", "-e", f"/proc/{pid}", check=False).returncode, "the daemon to die")

    def end_commands(self, but=None):
        for child in self._children:
            if child is not but:
                end(child)
        super().end_commands(but)

    def end_namespace(self):
        """That kills whatever is left in it."""
        self._keeper.communicate(timeout=PATIENCE_S)

    def processes_of(self, command, starting=""):
        """Those that a Popen has started, and whose command line begins so."""
        return [pid for pid in descendants(command.pid) if processes.command_line(pid).startswith(starting)]


class GuardedNetwork(Network):
    """`head` and `login` are both login nodes."""

    host_type = LoginHost

    def guard(self, lines=None):
        """Replaces [login_guard], which must be the file's last table. With no lines, takes it out."""
        table = "" if lines is None else f"[login_guard]\n{lines}\n"
        self.edit_site(lambda text: f"{text.partition('[login_guard]')[0].rstrip()}\n{table}")

    def _shut_down(self):
        """Throttles outlive an agent, so the rule is taken out first."""
        try:
            for host in self.hosts.values():
                host.end_commands()
                host.reconnect()
                if (host.state_dir / "host/membership").exists() and "pid" not in host.status():
                    host.allot("up", check=False)
            if self.head:
                self.guard()
                wait_for(lambda: not list(self.folder.glob("*/state/spool/guard")), "the throttles to go")
            super()._shut_down()
        finally:
            for host in self.hosts.values():
                host.end_namespace()
