"""call_as_host.py HOST_FOLDER CONTROLLER: relays the HostCall on stdin as that host's agent would."""

import sys
import threading
from pathlib import Path

import grpc

folder = Path(sys.argv[1])
identity = (folder / "identity.pem").read_bytes()
credentials = grpc.ssl_channel_credentials((folder / "authority.pem").read_bytes(), identity, identity)
options = [("grpc.ssl_target_name_override", "controller.allot")]


def messages():
    """The end of the stream would say that the agent has gone."""
    yield sys.stdin.buffer.read()
    answered.wait()


answered = threading.Event()
with grpc.secure_channel(sys.argv[2], credentials, options) as channel:
    sys.stdout.buffer.write(next(channel.stream_stream("/allot.Controller/Call")(messages())))
    answered.set()
