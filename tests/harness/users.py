"""Identities that a test run by root can take."""

import os
import pwd
from dataclasses import dataclass

import pytest


@dataclass(frozen=True)
class User:
    uid: int
    gid: int
    groups: tuple = ()

    @property
    def name(self):
        try:
            return pwd.getpwuid(self.uid).pw_name
        except KeyError:
            return str(self.uid)


NOBODY = User(65534, 65534)
# These two have no entry in the user database, so tests need not add one.
ALICE = User(61001, 61001, (61100,))
BOB = User(61002, 61002)


def switch_to(user):
    """The arguments that make Popen run as `user`. Skips the test if that is not in our power."""
    if user is None:
        return {}
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    return {"user": user.uid, "group": user.gid, "extra_groups": list(user.groups)}
