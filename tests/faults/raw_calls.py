"""The daemon's socket, as a client that misbehaves would use it."""

import contextlib
import os
import socket
import struct

from harness.users import switch_to
from harness.waiting import PATIENCE_S

MAX_REQUEST_BYTES = 16 << 20
# Places in wire::Call, counted from 1.
AWAIT_JOB, QUERY_QUEUE, QUERY_HISTORY, QUERY_PAYLOAD, AMEND = 2, 3, 4, 7, 13


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    """In the Protocol Buffers encoding: a whole number, or bytes."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def frame(body):
    return struct.pack("<I", len(body)) + body


def request(call, fields=b"", size=None):
    """With `size`, a field that nobody knows fills it up to that many bytes, which must be over 2 MiB."""
    body = field(1, 1) + field(2, field(call, fields))
    return frame(body + (field(15, bytes(size - len(body) - 5)) if size else b""))


@contextlib.contextmanager
def _acting_as(user):
    if switch_to(user):
        os.seteuid(user.uid)
    try:
        yield
    finally:
        os.seteuid(os.getuid())


def connect(cluster, user=None):
    connection = socket.socket(socket.AF_UNIX)
    # Python's own timeout would make it fail, and not wait, while the daemon's backlog is full.
    for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
        connection.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", int(PATIENCE_S), 0))
    with _acting_as(user):
        connection.connect(str(cluster.socket))
    return connection


@contextlib.contextmanager
def connections(cluster, count, sending=b"", user=None):
    """Each has sent those bytes, or as many as the daemon took before it refused them."""
    with contextlib.ExitStack() as stack:
        made = []
        for _ in range(count):
            made.append(stack.enter_context(connect(cluster, user)))
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                made[-1].sendall(sending)
        yield made


def read_until_closed(connection):
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while data := connection.recv(1 << 16):
            received += data
    return received
