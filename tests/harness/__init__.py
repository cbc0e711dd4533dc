"""Throw-away clusters of the built programs, for tests. See CONTRIBUTING.md for an example."""

from .cluster import Cluster
from .hosts.network import Network
from .processes import is_alive
from .terminal import Terminal
from .users import ALICE, BOB, NOBODY, User
from .waiting import wait_for

__all__ = ["ALICE", "BOB", "NOBODY", "Cluster", "Network", "Terminal", "User", "is_alive", "wait_for"]
