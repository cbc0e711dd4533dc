"""What the tables are made of."""

import os
import re
from dataclasses import dataclass
from typing import Callable

import pytest
from harness import Cluster
from harness.programs import ROOT
from strain import IS_SANITIZED, start_under

WANTS_DEAR = bool(os.environ.get("ALLOT_TEST_DEAR_LIMITS"))
UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "million": 10**6}


def capped(memory_mib=512, cpu_s=30):
    """A command that runs another. A sanitizer reserves terabytes, and takes many times as long."""
    return [] if IS_SANITIZED else ["prlimit", f"--data={memory_mib << 20}", f"--cpu={cpu_s}"]


class Lab(Cluster):
    """A cluster whose daemon is capped, as are the commands that go through attempt()."""

    def __init__(self, **settings):
        super().__init__(**({"cpus": 4, "nodes": 1} | settings))
        self.caps = capped()

    def start_capped(self, *further):
        return start_under(self, *capped(cpu_s=300), *further)

    def attempt(self, *command, **options):
        """Gives what the command says if it refuses, and None if it succeeds."""
        done = self.run(*self.caps, *command, check=False, **options)
        assert done.returncode in (0, 1, 2), f"{command[0]} gave status {done.returncode}: {done.stderr}"
        return done.stderr + done.stdout if done.returncode else None


def skip_unless_dear_is_wanted():
    if not WANTS_DEAR:
        pytest.skip("takes too long for every run; see `make test-limits`")


@dataclass(frozen=True)
class Stated:
    """Where a limit stands: on a page under docs/, on the line that has `row`, in the words `amount`."""

    page: str
    row: str
    amount: str

    def lines(self):
        text = (ROOT / "docs" / self.page).read_text()
        return [line for line in text.splitlines() if self.row in line and self.amount in line]

    @property
    def value(self):
        number, unit = re.search(r"(\d[\d,]*) ?(\w*)", self.amount).groups()
        return int(number.replace(",", "")) * UNITS.get(unit, 1)


@dataclass(frozen=True)
class Refusing:
    """`reach(lab, amount)` asks for that much, and gives the refusal or None. One past the limit must be
    refused with the pattern `says`, and the limit itself accepted.
    """

    stated: Stated
    reach: Callable
    says: str
    dear_at_value: bool = False
    dear_past: bool = False
    # If another limit lies nearer, or the amount cannot be met exactly, only the refusal is tried.
    can_be_met: bool = True
    past_by: int = 1
    memory_mib: int = 512


@dataclass(frozen=True)
class Keeping:
    """`check(lab, amount)` goes past a bound that refuses nothing, and asserts what is kept."""

    stated: Stated
    check: Callable
    dear: bool = False


@dataclass(frozen=True)
class Elsewhere:
    """A test under tests/ that goes past it, at the level of one part or with fixtures of its own."""

    stated: Stated
    file: str
    test: str
