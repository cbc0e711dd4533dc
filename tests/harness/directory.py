"""Users and groups that are made for one test, and that only it and its children see."""

import contextlib
import ctypes
import os
import subprocess
from pathlib import Path

import pytest

from .users import User

CLONE_NEWNS = 0x20000
FIRST_ID = 62001


class Directory:
    """Each user has a group of their own. A change is seen by the next look-up, as with LDAP."""

    def __init__(self, folder):
        self.files = {name: Path(folder) / name for name in ("passwd", "group")}
        self._hosts = {name: Path("/etc", name).read_text() for name in self.files}
        self._ids = {}
        self._groups_of = {}
        self._save()

    def user(self, name, groups=()):
        """Adds a user, or gives them other groups."""
        self._groups_of[name] = groups
        ids = [self._ids.setdefault(each, FIRST_ID + len(self._ids)) for each in (name, *groups)]
        self._save()
        return User(ids[0], ids[0], tuple(ids[1:]))

    def _save(self):
        def members(group):
            return ",".join(user for user, groups in self._groups_of.items() if group in groups)

        added = {
            "passwd": [
                f"{name}:x:{self._ids[name]}:{self._ids[name]}::/:/bin/sh\n" for name in self._groups_of
            ],
            "group": [f"{name}:x:{number}:{members(name)}\n" for name, number in self._ids.items()],
        }
        for name, path in self.files.items():
            path.write_text("".join(added[name]) + self._hosts[name])
            path.chmod(0o644)


@contextlib.contextmanager
def private_directory(folder):
    """Moves this process into a mount namespace of its own, where the directory's files cover the host's."""
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/self/ns/mnt") as hosts_namespace:
        if libc.unshare(CLONE_NEWNS) != 0:
            pytest.skip(f"cannot make a mount namespace: {os.strerror(ctypes.get_errno())}")
        try:
            if subprocess.run(["mount", "--make-rprivate", "/"]).returncode != 0:
                pytest.skip("may not mount")
            directory = Directory(folder)
            for name, path in directory.files.items():
                subprocess.run(["mount", "--bind", path, f"/etc/{name}"], check=True)
            yield directory
        finally:
            with contextlib.chdir("."):  # setns() leaves the process in /
                assert libc.setns(hosts_namespace.fileno(), CLONE_NEWNS) == 0
