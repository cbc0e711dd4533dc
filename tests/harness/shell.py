"""Commands as a user types them on one host, and what tests want to know of jobs."""

import functools
import os
import signal
import subprocess

from .programs import base_environment
from .terminal import Terminal
from .users import User, switch_to
from .waiting import PATIENCE_S, wait_for


class Shell:
    """Commands run in `folder`/work and talk to `socket`. They run as `owner` unless they name a user."""

    def __init__(self, folder, socket, owner=None):
        self.folder = folder
        self.work = folder / "work"
        self.socket = socket
        self.owner = owner
        self._children = []
        self._terminals = []

    def end_commands(self, but=None):
        for terminal in self._terminals:
            terminal.hang_up()
        for child in self._children:
            if child is not but and child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()

    def _as_user(self, command, user):
        """The command line and Popen's further arguments."""
        return command, switch_to(user)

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
        command, identity = self._as_user(command, user or self.owner)
        child = subprocess.Popen(
            [word if isinstance(word, bytes) else str(word) for word in command],
            env={name: str(value) for name, value in variables.items() if value is not None},
            **identity,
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
        live = {"PENDING", "CONFIGURING", "RUNNING", "SUSPENDED", "COMPLETING"}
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
