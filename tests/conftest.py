"""Fixtures for every test. Each cluster is shut down afterwards, and must leave no process behind."""

import contextlib
import os
import signal

import pytest

pytest.register_assert_rewrite("harness", "limit_tables")

from harness import Cluster, Network  # noqa: E402 (after the line that gives its assertions details)

# Under nohup, every command would inherit an ignored SIGHUP.
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@contextlib.contextmanager
def _clusters():
    with contextlib.ExitStack() as stack:

        def make(start=True, **settings):
            cluster = stack.enter_context(contextlib.closing(Cluster(**settings)))
            return cluster.start() if start else cluster

        yield make


@pytest.fixture
def make_cluster():
    """A function that takes Cluster's arguments and gives a cluster, running unless `start=False`."""
    with _clusters() as make:
        yield make


@pytest.fixture
def cluster(make_cluster):
    """A fresh cluster: nodes n1 and n2, each with 16 CPUs and 64000 MiB."""
    return make_cluster()


@pytest.fixture(scope="module")
def shared_cluster():
    """The same, kept for all tests of a file."""
    with _clusters() as make:
        yield make()


@pytest.fixture
def network():
    """No hosts yet: see Network.build()."""
    with contextlib.closing(Network()) as made:
        yield made


@pytest.fixture(scope="module")
def shared_network():
    """A controller, a login host and n1 to n4 with 2 CPUs each, kept for all tests of a file."""
    with contextlib.closing(Network()) as made:
        yield made.build()


@pytest.fixture
def as_root():
    if os.geteuid() != 0:
        pytest.skip("needs root")


@pytest.fixture
def without_sanitizers():
    if "ALLOT_TEST_SANITIZED" in os.environ:
        pytest.skip("a sanitizer's own memory would count as the job's")
