"""A daemon in a temporary folder, and commands that talk to it."""

import contextlib
import functools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from . import processes
from .programs import base_environment
from .terminal import Terminal
from .users import User, switch_to
from .waiting import PATIENCE_S, wait_for


class Cluster:
    """Nodes n1..nN in partition "main". `cpus=None, memory=None, nodes=None` uses the real hardware, and
    `site` the nodes and rules of that site file.

    `owner` runs the daemon, and the commands unless they name a user. `daemon_env` is added to the daemon's
    environment. Commands run in `work`, where every user may write.
    """

    def __init__(self, cpus=16, memory="64000M", nodes=2, owner=None, daemon_env=None, site=None):
        switch_to(owner)  # skips the test before anything is made
        self.owner = owner
        self.daemon = None
        self.daemon_env = dict(daemon_env or {})
        self.hardware = {"--cpus": cpus, "--memory": memory, "--nodes": nodes}
        if site:
            self.hardware = {"--site": site}
        self._children = []
        self._terminals = []
        # Not pytest's tmp_path: that is closed to other users, and too long for a socket's name.
        self.folder = Path(tempfile.mkdtemp(prefix="allot-test.", dir="/tmp"))
        self.state_dir = self.folder / "state"
        self.socket = self.state_dir / "allot.sock"
        self.log = self.folder / "daemon.log"
        self.work = self.folder / "work"
        self.work.mkdir()
        self.work.chmod(0o1777)
        self.folder.chmod(0o755)
        if owner:
            os.chown(self.folder, owner.uid, owner.gid)

    # The daemon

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
            self._end_commands()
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

    def _end_commands(self):
        for terminal in self._terminals:
            terminal.hang_up()
        for child in self._children:
            if child is not self.daemon and child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()

    def _shut_down(self):
        if self.daemon.poll() is not None:
            self.start()  # only a daemon can end the jobs and remove their cgroups
        self.run("allot", "down", "--cancel-jobs")
        assert self.daemon.wait(PATIENCE_S) == 0, "the daemon did not exit cleanly"

    def _describe_survivors(self):
        return f"these to end: {[processes.command_line(p) for p in processes.mentioning(self.folder)]}"

    # Commands

    def environment(self, user=None):
        name = (user or self.owner or User(os.geteuid(), os.getegid())).name
        return base_environment() | {
            "ALLOT_SOCKET": str(self.socket),
            "HOME": str(self.work),
            "USER": name,
            "LOGNAME": name,
            # Keeps a command that loses ALLOT_SOCKET away from the tester's own cluster.
            "XDG_STATE_HOME": str(self.folder / "xdg-state"),
            "XDG_RUNTIME_DIR": str(self.folder / "xdg-run"),
        }

    def popen(self, *command, user=None, env=None, **options):
        """Starts a command in a session of its own, with text pipes for its output unless told otherwise.

        `env` is added to the environment, where None removes a variable. `options` go to subprocess.Popen.
        """
        variables = self.environment(user) | (env or {})
        defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        defaults |= {"cwd": self.work, "text": True, "start_new_session": True}
        child = subprocess.Popen(
            [word if isinstance(word, bytes) else str(word) for word in command],
            env={name: str(value) for name, value in variables.items() if value is not None},
            **switch_to(user or self.owner),
            **(defaults | options),
        )
        self._children.append(child)
        return child

    def run(self, *command, input=None, check=True, timeout=PATIENCE_S, **options):
        """Runs a command as popen() does, and returns its CompletedProcess. It must succeed if `check`."""
        if input is not None:
            options = {"stdin": subprocess.PIPE, "text": isinstance(input, str)} | options
        child = self.popen(*command, **options)
        stdout, stderr = child.communicate(input, timeout)
        self._children.remove(child)
        assert not check or child.returncode == 0, f"{command} gave status {child.returncode}: {stderr}"
        return subprocess.CompletedProcess(command, child.returncode, stdout, stderr)

    def out(self, *command, **options):
        """What a command prints, without white space at either end."""
        return self.run(*command, **options).stdout.strip()

    def refusal(self, *command, **options):
        """What a command says as it fails with the status 1 and no output."""
        result = self.run(*command, check=False, **options)
        assert (result.returncode, result.stdout) == (1, "")
        return result.stderr

    def terminal(self, *command, rows=24, columns=80, **options):
        terminal = Terminal(functools.partial(self.popen, *command, **options), rows, columns)
        self._terminals.append(terminal)
        return terminal

    def write(self, name, content, mode=0o755):
        """Makes a file in `work`, and returns its path."""
        path = self.work / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        return path

    # Jobs

    def sbatch(self, *arguments, wrap=None, **options):
        """Submits a job and returns its id. The script is `wrap`, `input` or a file among the arguments."""
        wrapped = [] if wrap is None else ["--wrap", wrap]
        return int(self.out("sbatch", "--parsable", *wrapped, *arguments, **options).split(";")[0])

    def states(self, job):
        """The state of each of squeue's rows for a job or an array, such as ["RUNNING", "PENDING"]."""
        return self.out("squeue", "-h", "-t", "all", "-j", job, "-o", "%T", check=False).split()

    def wait_for_state(self, job, state, timeout=PATIENCE_S):
        """Waits until the job, or every task of the array, is in `state`."""
        wait_for(
            lambda: set(self.states(job)) == {state},
            lambda: f"job {job} to be {state}, not {self.states(job)}",
            timeout,
        )

    def wait_for_end(self, job, timeout=PATIENCE_S):
        """Waits until the job, or every task of the array, has ended in any way and left its nodes."""
        live = {"PENDING", "RUNNING", "SUSPENDED", "COMPLETING"}
        wait_for(
            lambda: (states := self.states(job)) and live.isdisjoint(states),
            lambda: f"job {job} to end, not be {self.states(job)}",
            timeout,
        )

    def wait_for_file(self, name, containing="\n", timeout=PATIENCE_S):
        """Waits until a file in `work` holds some text, by default a whole line, and returns all of it."""
        path = self.work / name
        wait_for(
            lambda: path.exists() and containing in path.read_text(), f"{containing!r} in {name}", timeout
        )
        return path.read_text()

    def output_of(self, job):
        """Waits for a job to end, and returns what is in its default output file."""
        self.wait_for_end(job)
        return (self.work / f"slurm-{job}.out").read_text()
