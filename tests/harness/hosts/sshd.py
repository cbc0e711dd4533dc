"""OpenSSH's sshd on a test's hosts, with users, keys and a PAM configuration that only those hosts see."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ..programs import prefix
from ..users import ALICE, BOB, User
from ..waiting import wait_for

SSHD = "/usr/sbin/sshd"
USERS = {
    "alice": ALICE,
    "bob": BOB,
    "carol": User(61003, 61003),
    "dave": User(61004, 61004, (61200,)),
    "erin": User(61005, 61005),
    "service": User(961, 961),
}
GROUPS = {"support": 61200}

SETTINGS = """HostKey /etc/ssh/key
AuthorizedKeysFile /etc/ssh/key.pub
StrictModes no
PidFile none
UsePAM yes
PasswordAuthentication no
KbdInteractiveAuthentication no
KexAlgorithms curve25519-sha256
"""
PAM = """auth required pam_unix.so
account required pam_unix.so
session required pam_unix.so
"""


def add_users(network):
    """Gives USERS and GROUPS to every host that the network has so far. Their home is `work`."""
    home = network.folder / "work"
    passwd = [f"root:*:0:0::{home}:/bin/sh\n"]
    passwd += [f"{name}:*:{user.uid}:{user.gid}::{home}:/bin/sh\n" for name, user in USERS.items()]
    group = [f"{name}:*:{user.gid}:\n" for name, user in USERS.items()]
    for name, gid in GROUPS.items():
        group.append(f"{name}:*:{gid}:{','.join(each for each in USERS if gid in USERS[each].groups)}\n")
    for name, lines in (("passwd", passwd), ("group", group)):
        path = network.folder / name
        path.write_text("".join(lines) + Path("/etc", name).read_text())
        path.chmod(0o644)
        for host in network.hosts.values():
            host.namespaces.configure(f"mount --bind {path} /etc/{name}")


class Sshd:
    """One host's. `pam` and `settings` are its two files. It does not know of allot before use_module()."""

    def __init__(self, host):
        if not os.path.exists(SSHD) or not shutil.which("ssh"):
            pytest.skip("needs openssh-server and openssh-client")
        self.host = host
        self.pam = host.home / "pam.d/sshd"
        self.settings = host.home / "ssh/sshd_config"
        self.key = host.home / "ssh/key"  # the host's, and every user's
        self.log = host.home / "sshd.log"
        for path, text in ((self.pam, PAM), (self.settings, SETTINGS)):
            path.parent.mkdir()
            path.write_text(text)
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.key], check=True)
        host.namespaces.configure(
            f"mount --bind {self.pam.parent} /etc/pam.d; mount --bind {self.settings.parent} /etc/ssh\n"
            "mount -t tmpfs -o mode=755 tmpfs /run; mkdir /run/sshd; mount -t tmpfs tmpfs /var/log"
        )

    def use_module(self):
        rest = f"required {prefix()}/libexec/allot/pam_allot.so state={self.host.state_dir}"
        self.pam.write_text(f"{PAM}account {rest}\nsession {rest}\n")
        return self

    def start(self):
        """It runs until the network is closed."""
        self.log.write_text("")
        self.host.popen(SSHD, "-D", "-E", self.log)
        wait_for(lambda: "Server listening" in self.log.read_text(), self.log.read_text)
        return self

    def command(self, name, *words, terminal=False):
        """What root types on any host to log in to this one as `name`."""
        options = ["BatchMode=yes", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"]
        client = ["ssh", "-F", "none", "-i", self.key, *(f"-o{option}" for option in options)]
        return [*client, "-tt" if terminal else "-T", f"{name}@{self.host.address}", *words]
