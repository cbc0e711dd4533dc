"""A cluster of many hosts on one machine. Each has a network, a host name and mounts of its own.

They are joined by a bridge in a further namespace, and reach nothing else. They share `work`, as they would a
home folder. The cluster is set up with the commands of docs/admin/administration.md alone.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import pytest

from .. import processes
from ..cluster import make_folder
from ..programs import base_environment
from ..shell import Shell
from ..waiting import wait_for

TOOLS = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}

# For the site's own commands, which run on one host and must act on another.
ON_HOST = """#!/bin/sh
# on-host HOST COMMAND...
host=$1; shift
exec nsenter --target "$(cat {folder}/$host/holder)" --net --uts --mount env {variables} "$@"
"""


class Namespaces:
    """They last until close(), or until this process ends."""

    def __init__(self):
        command = ["unshare", "--net", "--uts", "--mount", "sh", "-c", "echo; exec cat"]
        self.holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=TOOLS)
        if not self.holder.stdout.readline():
            self.close()
            pytest.skip("cannot make namespaces")
        self.enter = ["nsenter", f"--target={self.holder.pid}", "--net", "--uts", "--mount"]

    def configure(self, script):
        subprocess.run([*self.enter, "sh", "-ec", script], check=True, env=TOOLS)

    def members(self):
        """The live processes in them, which can only descend from those that the test started."""
        own = os.readlink(f"/proc/{self.holder.pid}/ns/net")
        found = []
        for pid in (int(name) for name in os.listdir("/proc") if name.isdigit()):
            with contextlib.suppress(OSError):
                if pid != self.holder.pid and os.readlink(f"/proc/{pid}/ns/net") == own:
                    found.append(pid)
        return [pid for pid in found if processes.is_alive(pid)]

    def close(self):
        self.holder.communicate()


class Host(Shell):
    def __init__(self, network, name, number):
        self.name = name
        self.address = f"10.77.0.{number}"
        self.home = network.folder / name
        self.state_dir = self.home / "state"
        self.log = self.state_dir / "allotd.log"
        super().__init__(network.folder, self.state_dir / "allot.sock")
        self.namespaces = Namespaces()
        self.home.mkdir()
        (self.home / "holder").write_text(str(self.namespaces.holder.pid))
        self.new_boot_id()
        network.switch.configure(
            f"ip link add port{number} type veth peer name eth0 netns {self.namespaces.holder.pid}\n"
            f"ip link set port{number} master bridge0 up"
        )
        self.namespaces.configure(
            f"hostname {name}; ip link set lo up\n"
            f"ip address add {self.address}/24 dev eth0; ip link set eth0 up\n"
            f"mount --bind {network.folder}/hosts /etc/hosts; mount -t tmpfs tmpfs /dev/shm\n"
            f"mount --bind {self.home}/boot_id /proc/sys/kernel/random/boot_id"
        )

    def _as_user(self, command, user):
        become = []
        if user:
            groups = f"--groups={','.join(map(str, user.groups))}" if user.groups else "--clear-groups"
            become = ["setpriv", f"--reuid={user.uid}", f"--regid={user.gid}", groups]
        return [*self.namespaces.enter, "--wd=.", *become, *command], {}

    def allot(self, command, *arguments, **options):
        """Runs one of allot's own commands on this host's state folder."""
        return self.run("allot", command, "--state", self.state_dir, *arguments, **options)

    def status(self):
        return json.loads(self.allot("status", "--json", check=False).stdout)

    def up(self):
        self.allot("up")

    def down(self):
        self.allot("down")

    def kill_daemon(self):
        """kill -9 of the daemon alone."""
        pid = self.status()["pid"]
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not processes.is_alive(pid), "the daemon to die")

    def power_off(self):
        """Kills every process of the host. The next up() follows a boot."""

        def kill_all():
            members = self.namespaces.members()
            for pid in members:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            return not members

        wait_for(kill_all, f"{self.name}'s processes to die")
        self.new_boot_id()

    def new_boot_id(self):
        (self.home / "boot_id").write_text(f"{uuid.uuid4()}\n")

    def cut_off(self):
        """Drops every packet to and from other hosts."""
        self.namespaces.configure(
            "nft add table inet cut\n"
            "nft 'add chain inet cut in { type filter hook input priority 0; }'\n"
            "nft add rule inet cut in iif eth0 drop\n"
            "nft 'add chain inet cut out { type filter hook output priority 0; }'\n"
            "nft add rule inet cut out oif eth0 drop"
        )

    def reconnect(self):
        self.namespaces.configure("nft flush ruleset")

    def wait_for_log(self, text):
        wait_for(lambda: text in self.log.read_text(), f"{text!r} in the log of {self.name}")


class Network:
    """`network["n1"]` is a host. `on_host` is a program: see ON_HOST."""

    host_type = Host

    def __init__(self):
        if os.geteuid() != 0 or not all(shutil.which(tool, path=TOOLS["PATH"]) for tool in ("ip", "nft")):
            pytest.skip("needs root, iproute2 and nftables")
        self.switch = Namespaces()
        self.switch.configure("ip link add bridge0 type bridge; ip link set bridge0 up")
        self.folder = make_folder()
        self.hosts = {}
        self.nodes = []
        self.head = self.login = None
        (self.folder / "hosts").write_text("127.0.0.1 localhost\n")
        variables = " ".join(f"'{name}={value}'" for name, value in base_environment().items())
        self.on_host = self.folder / "on-host"
        self.on_host.write_text(ON_HOST.format(folder=self.folder, variables=variables))
        self.on_host.chmod(0o755)

    def __getitem__(self, name):
        return self.hosts[name]

    def add_host(self, name):
        """A bare one, which the others know by name."""
        host = self.hosts[name] = self.host_type(self, name, len(self.hosts) + 1)
        with open(self.folder / "hosts", "a") as names:
            names.write(f"{host.address} {name}\n")
        return host

    def build(self, nodes=4, site="", init_options=(), cpus=2, login=True):
        """Sets up `head`, `login` and n1 to nN. `site` goes at the end of the site file once all have joined.

        Root is an administrator only on `head`, so on `login` a test submits as ALICE or BOB.
        """
        self.head = self.add_host("head")
        token = json.loads(self.head.allot("init", "--listen", "head", "--json", *init_options).stdout)[
            "token"
        ]
        if login:
            self.login = self.add_host("login")
            self.login.allot("join", self.token("--host", "login", "--role", "login"))
        for index in range(1, nodes + 1):
            self.nodes.append(self.add_host(f"n{index}"))
            self.nodes[-1].allot("join", token, "--cpus", cpus, "--memory", "4G")
        if site:
            self.edit_site(lambda text: f"{text}\n{site}")
        self.wait_for_nodes(**{node.name: "idle" for node in self.nodes})
        return self

    def token(self, *options):
        return self.head.allot("token", *options).stdout.strip()

    def edit_site(self, change):
        """Gives the site file's text to `change`, and puts what that returns in force."""
        path = Path(self.head.status()["site_file"])
        path.write_text(change(path.read_text()))
        self.head.run("scontrol", "reconfigure")

    def node_states(self):
        """As sinfo's %t has them, such as {"n1": "idle", "n2": "down*"}."""
        return dict(line.split() for line in self.head.out("sinfo", "-hN", "-o", "%N %t").splitlines())

    def wait_for_nodes(self, **states):
        wait_for(
            lambda: states.items() <= self.node_states().items(),
            lambda: f"the nodes to be {states}, not {self.node_states()}",
        )

    def close(self):
        """Ends every job and daemon. Fails if a process outlives them, after killing it."""
        try:
            self._shut_down()
            for host in self.hosts.values():
                members = host.namespaces.members
                wait_for(
                    lambda: not members(), lambda: f"{list(map(processes.command_line, members()))} to end"
                )
        finally:
            for host in self.hosts.values():
                host.power_off()
                host.namespaces.close()
                if host.log.exists():  # pytest shows this only for a test that failed
                    print(f"The log of {host.name} ends:", *host.log.read_text().splitlines()[-25:], sep="\n")
            self.switch.close()
            shutil.rmtree(self.folder, ignore_errors=True)

    def _shut_down(self):
        """Only a daemon can end jobs and remove their cgroups, so each is started once more."""
        members = [host for host in self.hosts.values() if (host.state_dir / "host/membership").exists()]
        members.sort(key=lambda host: host is not self.head)
        for host in self.hosts.values():
            host.end_commands()
            host.reconnect()
        for host in members:
            if "pid" not in host.status():
                host.up()
        if self.head in members:
            self.head.allot("down", "--cancel-jobs")
        for host in members:
            host.down()
