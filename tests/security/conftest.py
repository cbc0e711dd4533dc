"""One cluster of three hosts for the tests of this folder that need more than one."""

import contextlib

import pytest
from harness import NOBODY, Network


@pytest.fixture(scope="module")
def site():
    """`nobody` is an administrator. The fence command has the argument "site-password"."""
    with contextlib.closing(Network()) as network:
        network.build(nodes=1, cpus=8)
        fence = '\n[failure]\nfence = ["/bin/false", "site-password"]\n'
        network.edit_site(lambda text: f'administrators = ["{NOBODY.name}"]\n{text}{fence}')
        yield network
