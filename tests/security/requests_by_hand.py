"""Messages that no command would send, in the encoding of src/base/codec.h.

Alternatives and causes are numbered by position, so their names are read from the headers.
"""

import contextlib
import os
import re
import socket
import struct

from harness.programs import ROOT
from harness.waiting import PATIENCE_S


def _listed(header, start, end):
    text = re.sub(r"//.*", "", (ROOT / "src" / header).read_text())
    names = re.search(f"{start}(.*?){end}", text, re.DOTALL).group(1)
    return [name.split("::")[-1] for name in re.findall(r"[\w:]+", names)]


def alternatives(header, name):
    """Those of `using NAME = std::variant<...>`, or of the variant in `struct NAME`."""
    return _listed(header, rf"(?:using {name} =|struct {name} {{)\s*std::variant<", ">")


CALLS = alternatives("wire/calls.h", "Call")
REPLIES = alternatives("wire/calls.h", "Reply")
TO_SUPERVISOR = alternatives("wire/session.h", "ToSupervisor")
FROM_SUPERVISOR = alternatives("wire/session.h", "FromSupervisor")
CAUSES = _listed("model/job/rejection.h", r"enum class Cause : std::uint8_t {", "}")


def _varint(number):
    number &= (1 << 64) - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def encode(fields):
    """`fields` maps each number to an int, text, bytes, such a map, or a list of those."""
    encoded = b""
    for tag, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                encoded += _varint(tag << 3) + _varint(value)
                continue
            body = encode(value) if isinstance(value, dict) else os.fsencode(value)
            encoded += _varint(tag << 3 | 2) + _varint(len(body)) + body
    return encoded


def decode(data):
    """Maps each number to its first value, which is an int or bytes."""

    def take_varint():
        nonlocal data
        size = next(at for at, byte in enumerate(data) if byte < 128) + 1
        digits, data = data[:size], data[size:]
        return sum((byte & 127) << 7 * at for at, byte in enumerate(digits))

    fields = {}
    while data:
        key, value = take_varint(), take_varint()
        if key & 7 == 2:
            value, data = data[:value], data[value:]
        fields.setdefault(key >> 3, value)
    return fields


def choose(names, name, fields):
    return {names.index(name) + 1: fields}


def chosen(names, data):
    """The name of a variant's alternative, and its fields."""
    ((tag, body),) = decode(data).items()
    return names[tag - 1], decode(body)


def request(call, fields):
    return {1: 1, 2: choose(CALLS, call, fields)}


def submission(script="#!/bin/sh\n", more=None):
    """The fields of a Submit. `more` are those of its JobRequest."""
    return {2: {2: "by-hand", 8: {}, 21: "/", 22: {2: "/dev/null"}, **(more or {})}, 3: {1: script}}


def frame(fields):
    body = encode(fields)
    return struct.pack("<I", len(body)) + body


@contextlib.contextmanager
def _acting_as(user):
    groups, group = os.getgroups(), os.getegid()
    os.setgroups(user.groups)
    os.setegid(user.gid)
    os.seteuid(user.uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)
        os.setgroups(groups)


class Connection(socket.socket):
    """To the daemon of a cluster or a host, from `user`."""

    def __init__(self, shell, user):
        super().__init__(socket.AF_UNIX)
        with _acting_as(user):
            self.connect(str(shell.socket))
        self.settimeout(PATIENCE_S)

    def ask(self, call, fields):
        """Gives the first message of the answer."""
        self.sendall(frame(request(call, fields)))
        return self.next_message()

    def next_message(self):
        (size,) = struct.unpack("<I", self._exactly(4))
        return self._exactly(size)

    def _exactly(self, size):
        data = b""
        while len(data) < size:
            more = self.recv(size - len(data))
            assert more, "the other end has closed"
            data += more
        return data
