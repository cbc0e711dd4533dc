"""A private, real Slurm, and commands as its users type them."""

import contextlib
import ctypes
import os
import shutil
import subprocess

import pytest

from ..cluster import make_folder
from ..programs import ROOT, prefix
from ..shell import Shell
from ..users import switch_to
from ..waiting import PATIENCE_S

CLONE_NEWNET = 0x40000000
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"


class Slurm(Shell):
    """`scripts/with-slurm OPTIONS`, with `conf` as its further settings. Commands run as root unless they
    name a user, who must be in the user database: see directory.py, and enter that first.

    PATH has Slurm's commands, and of allot's only a lone copy of `allot`, as in a user's home folder.
    """

    def __init__(self, *options, conf=None):
        if os.geteuid() != 0:
            pytest.skip("a private Slurm needs root")
        if not shutil.which("slurmdbd", path=SYSTEM_PATH):
            pytest.skip("Slurm is not installed: run `scripts/install-packages slurm`")
        super().__init__(make_folder(), socket=None)
        (self.folder / "bin").mkdir()
        shutil.copy(prefix() / "bin/allot", self.folder / "bin")
        (self.folder / "xdg-run").mkdir()
        if conf is not None:
            options = ("--conf", self.write("extra.conf", conf, 0o644), *options)
        self._keeper = subprocess.Popen(
            [
                ROOT / "scripts/with-slurm",
                *map(str, options),
                "--",
                "sh",
                "-c",
                'echo "$SLURM_CONF"; exec cat',
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={"PATH": SYSTEM_PATH, "TZ": "UTC"},
        )
        self.conf = self._keeper.stdout.readline().strip()
        if not self.conf:
            self.close()
            raise AssertionError("Slurm did not start")

    def _as_user(self, command, user):
        identity = switch_to(user)
        enter = ["/usr/bin/nsenter", f"--net=/proc/{self._keeper.pid}/ns/net"]
        if identity:
            groups = ",".join(map(str, (user.gid, *user.groups)))
            enter += ["/usr/bin/setpriv", f"--reuid={user.uid}", f"--regid={user.gid}", f"--groups={groups}"]
        return [*enter, *command], {}

    def environment(self, user=None):
        user = user or self.owner
        runtime = self.folder / "xdg-run" / str(user.uid if user else 0)
        runtime.mkdir(mode=0o700, exist_ok=True)
        os.chown(runtime, user.uid if user else 0, -1)
        return super().environment(user) | {
            "PATH": f"{self.folder}/bin:/usr/bin:/bin",
            "ALLOT_SOCKET": None,
            "SLURM_CONF": self.conf,
            "XDG_RUNTIME_DIR": runtime,
        }

    @contextlib.contextmanager
    def on_its_network(self):
        """Moves this thread to Slurm's own loopback, where a server that one of its users starts listens."""
        setns = ctypes.CDLL(None).setns
        with open("/proc/thread-self/ns/net") as ours, open(f"/proc/{self._keeper.pid}/ns/net") as its:
            assert setns(its.fileno(), CLONE_NEWNET) == 0
            try:
                yield self
            finally:
                assert setns(ours.fileno(), CLONE_NEWNET) == 0

    def version(self):
        """Such as (22, 5)."""
        return tuple(map(int, self.out("sinfo", "--version").split()[1].split(".")[:2]))

    def close(self):
        self.end_commands()
        self._keeper.communicate(timeout=3 * PATIENCE_S)
        shutil.rmtree(self.folder, ignore_errors=True)
