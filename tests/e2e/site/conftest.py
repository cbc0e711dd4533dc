import pytest

from harness.directory import private_directory


@pytest.fixture
def directory(as_root, tmp_path):
    """Users and groups that only this test and its daemons see."""
    with private_directory(tmp_path) as made:
        yield made
