"""Fixtures for the tests that need a real Slurm."""

import contextlib

import pytest

from harness.directory import private_directory
from harness.software.slurm import Slurm


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """Users and groups that only this file's tests and daemons see. Make them before Slurm looks for them."""
    with private_directory(tmp_path_factory.mktemp("directory")) as made:
        yield made


@pytest.fixture
def make_slurm(directory):
    """A function that takes Slurm's arguments and gives a running one, until the end of the test."""
    with contextlib.ExitStack() as stack:
        yield lambda *options, **more: stack.enter_context(contextlib.closing(Slurm(*options, **more)))
