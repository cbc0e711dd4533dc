"""A daemon in a temporary folder, and commands that talk to it."""

import contextlib
import os
import shutil
import signal
import tempfile
from pathlib import Path

from . import processes
from .programs import ROOT
from .shell import Shell
from .users import switch_to
from .waiting import PATIENCE_S, wait_for


def make_folder(owner=None):
    """With `work` in it. Not pytest's tmp_path: that is closed to other users, and too long for a socket."""
    folder = Path(tempfile.mkdtemp(prefix="allot-test.", dir="/tmp"))
    (folder / "work").mkdir()
    (folder / "work").chmod(0o1777)
    folder.chmod(0o755)
    if owner:
        os.chown(folder, owner.uid, owner.gid)
    return folder


class Cluster(Shell):
    """Nodes n1..nN in partition "main". `cpus=None, memory=None, nodes=None` uses the real hardware, and
    `site` the nodes and rules of that site file.

    `owner` runs the daemon, and the commands unless they name a user. `daemon_env` is added to the daemon's
    environment. Commands run in `work`, where every user may write.
    """

    def __init__(self, cpus=16, memory="64000M", nodes=2, owner=None, daemon_env=None, site=None):
        switch_to(owner)  # skips the test before anything is made
        folder = make_folder(owner)
        super().__init__(folder, folder / "state/allot.sock", owner)
        self.daemon = None
        # So that no test's mail reaches a real mailer.
        path = f"{self.environment()['PATH']}:{ROOT}/tests/stand_ins"
        self.daemon_env = {"PATH": path} | (daemon_env or {})
        self.hardware = {"--cpus": cpus, "--memory": memory, "--nodes": nodes}
        if site:
            self.hardware = {"--site": site}
        self.state_dir = folder / "state"
        self.log = folder / "daemon.log"

    def up_command(self):
        claims = [f"{option}={value}" for option, value in self.hardware.items() if value is not None]
        return ["allot", "up", "--foreground", "--state", self.state_dir, *claims]

    def launch(self):
        """Starts the daemon, and does not wait for it."""
        with open(self.log, "ab") as log:
            self.daemon = self.popen(*self.up_command(), env=self.daemon_env, stdout=log, stderr=log)

    def start(self):
        """Starts the daemon, again if it was stopped or killed, and waits until it answers."""
        self.launch()

        def answers():
            assert self.daemon.poll() is None, f"the daemon exited:\n{self.log.read_text()}"
            return self.socket.exists() and self.run("allot", "status", check=False).returncode == 0

        wait_for(answers, "the daemon to answer")
        return self

    def kill(self):
        """kill -9 of the daemon alone."""
        self.daemon.kill()
        self.daemon.wait()

    def stop(self):
        """SIGTERM, after which jobs go on too."""
        self.daemon.terminate()
        assert self.daemon.wait(PATIENCE_S) == 0, "the daemon did not exit cleanly"

    def start_with_site(self, text):
        """Starts from a site.toml in `work`."""
        self.hardware = {"--site": self.write("site.toml", text, 0o644)}
        return self.start()

    def restart(self):
        self.kill()
        self.start()

    def close(self):
        """Ends every job and the daemon. Fails if a process outlives them, after killing it."""
        try:
            self.end_commands(but=self.daemon)
            if self.daemon:
                self._shut_down()
            wait_for(lambda: not processes.mentioning(self.folder), self._describe_survivors)
        finally:
            for pid in processes.mentioning(self.folder):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            if self.log.exists():  # pytest shows this only for a test that failed
                print("The daemon's log ends:", *self.log.read_text().splitlines()[-40:], sep="\n")
            shutil.rmtree(self.folder, ignore_errors=True)

    def _shut_down(self):
        if self.daemon.poll() is not None:
            self.start()  # only a daemon can end the jobs and remove their cgroups
        self.run("allot", "down", "--cancel-jobs")
        assert self.daemon.wait(PATIENCE_S) == 0, "the daemon did not exit cleanly"

    def _describe_survivors(self):
        return f"these to end: {[processes.command_line(p) for p in processes.mentioning(self.folder)]}"
