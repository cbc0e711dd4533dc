"""A controller and its agents as separate daemons on loopback, which speak gRPC with TLS as between hosts."""

import contextlib
import json
import os
import subprocess
from pathlib import Path
from typing import Any, Iterator

HERE = Path(__file__).resolve().parent
BUILD = (HERE.parent / os.environ.get("ALLOT_BUILD", "build/release")).resolve()
PORT = 16817  # each daemon has a loopback number of its own


def allot(command: str, state: Path, *arguments: str) -> dict[str, Any]:
    line: list[str | Path] = [BUILD / "bin/allot", command, "--json", "--state", state, *arguments]
    answer: dict[str, Any] = json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)
    return answer


def reach(state: Path, variables: dict[str, str]) -> dict[str, str]:
    """The environment in which Slurm's commands are allot's, and talk to that daemon."""
    return variables | {"PATH": f"{BUILD}/bin:{variables['PATH']}", "ALLOT_SOCKET": str(state / "allot.sock")}


@contextlib.contextmanager
def controller(state: Path, *options: str) -> Iterator[dict[str, Any]]:
    """Gives what `allot init` says."""
    started = allot("init", state, "--name=head", f"--listen=127.77.0.1:{PORT}", *options)
    try:
        yield started
    finally:
        allot("down", state)


@contextlib.contextmanager
def cluster(folder: Path, nodes: int) -> Iterator[Path]:
    """With the first site file and n1 to nN, as large as with-slurm's. Gives the head's state folder."""
    with contextlib.ExitStack() as stack:
        token = stack.enter_context(controller(folder / "head"))["token"]
        for index in range(1, nodes + 1):
            state, address = folder / f"n{index}", f"127.77.1.{index}:{PORT}"
            allot(
                "join",
                state,
                token,
                f"--name={state.name}",
                f"--listen={address}",
                "--cpus=16",
                "--memory=64000M",
            )
            stack.callback(allot, "down", state)
        yield folder / "head"
