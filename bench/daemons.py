"""What a system's processes use, read from the kernel."""

import contextlib
import time
from pathlib import Path
from typing import Iterable


def with_descendants(daemons: Iterable[str]) -> list[str]:
    pids = list(daemons)
    for pid in pids:
        with contextlib.suppress(OSError):  # it has just exited
            for children in Path("/proc", pid).glob("task/*/children"):
                pids += [child for child in children.read_text().split() if child not in pids]
    return pids


def memory(daemons: Iterable[str]) -> dict[str, dict[str, float]]:
    """MiB by program name, for these processes and their descendants. PSS counts shared pages once."""
    total: dict[str, dict[str, float]] = {}
    for proc in (Path("/proc", pid) for pid in with_descendants(daemons)):
        with contextlib.suppress(OSError):
            entry = total.setdefault((proc / "comm").read_text().strip(), {"rss": 0, "pss": 0})
            for line in (proc / "smaps_rollup").read_text().splitlines():
                key, _, value = line.lower().partition(":")
                if key in entry:
                    entry[key] = round(entry[key] + int(value.split()[0]) / 1024, 1)
    return total


def cpu_s(pid: int) -> float:
    """Of all its threads, living or not. The id of a process's clock is made as in clock_getcpuclockid()."""
    return time.clock_gettime((~pid << 3) | 2)
