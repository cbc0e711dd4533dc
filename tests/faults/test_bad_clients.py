"""A client that sends nonsense, stops halfway, floods or never reads harms nobody but its own user."""

import contextlib
import random
import socket
import struct
import threading

import pytest
from harness import wait_for
from raw_calls import AMEND, AWAIT_JOB, MAX_REQUEST_BYTES, QUERY_HISTORY, QUERY_QUEUE
from raw_calls import connect, connections, field, frame, read_until_closed, request
from strain import IS_SANITIZED, assert_serves, descriptors, status_of

CALLS_AT_ONCE = 32
LONG_ANSWERS = pytest.mark.parametrize("call", [QUERY_QUEUE, QUERY_HISTORY], ids=["queue", "history"])


@pytest.fixture(scope="module")
def bulky(shared_cluster):
    """300 rows of over 2 KB make an answer several times what a socket holds."""
    labels = ("-J", "n" * 1000, "--comment", "c" * 1000, "--mem=10M", "-o", "/dev/null")
    shared_cluster.sbatch("--wait", "--array=1-300", *labels, wrap="true")
    return shared_cluster


@contextlib.contextmanager
def memory_grows_by_less_than(cluster, mib):
    before_kib = status_of(cluster.daemon.pid, "VmRSS")
    yield
    assert IS_SANITIZED or status_of(cluster.daemon.pid, "VmRSS") - before_kib < mib << 10


def wait_for_answers_to_begin(stalled):
    for connection in stalled:
        wait_for(lambda: len(connection.recv(4096, socket.MSG_PEEK)) == 4096, "the answer to begin")


@pytest.mark.parametrize(
    "sent",
    [
        pytest.param(b"GET / HTTP/1.1\r\n\r\n", id="another protocol"),
        pytest.param(struct.pack("<I", MAX_REQUEST_BYTES + 1), id="over the limit"),
        pytest.param(frame(b"\xff" * 64), id="not a message"),
        pytest.param(request(999), id="an unknown call"),
    ],
)
def test_a_bad_frame_closes_only_its_own_connection(shared_cluster, sent):
    with connect(shared_cluster) as connection:
        connection.sendall(sent)
        read_until_closed(connection)
    assert_serves(shared_cluster)


def test_a_small_request_cannot_unfold_into_gigabytes(cluster):
    with connect(cluster) as connection:
        connection.sendall(request(AMEND, field(2, field(1, b"")) * 1_000_000))
        assert b"the message is damaged" in read_until_closed(connection)
    assert IS_SANITIZED or status_of(cluster.daemon.pid, "VmHWM") < 300 << 10


def test_random_frames_do_not_stop_the_daemon(shared_cluster):
    dice = random.Random(1)
    for _ in range(300):
        fields = dice.randbytes(dice.randrange(40))
        with connect(shared_cluster) as connection:
            connection.sendall(request(dice.randint(1, 11), fields))  # any but Shutdown
    assert_serves(shared_cluster)


def test_clients_that_stop_in_mid_request_hold_nobody_up(shared_cluster):
    with contextlib.ExitStack() as stack:
        for sent in [b"", b"\x10", struct.pack("<I", MAX_REQUEST_BYTES) + b"partial"] * 10:
            stack.enter_context(connect(shared_cluster)).sendall(sent)
        assert_serves(shared_cluster)
        assert_serves(shared_cluster, user=None)


def test_a_call_that_waits_does_not_keep_its_bytes(cluster):
    held = cluster.sbatch("--hold", wrap="true")
    swollen = request(AWAIT_JOB, field(1, held), size=MAX_REQUEST_BYTES)
    with contextlib.ExitStack() as stack, memory_grows_by_less_than(cluster, mib=128):
        waiting = stack.enter_context(connections(cluster, 20, swollen))
        cluster.run("scancel", held)
        assert all(connection.recv(1) for connection in waiting)


@LONG_ANSWERS
def test_clients_that_never_read_hold_nobody_up(bulky, call):
    with connections(bulky, CALLS_AT_ONCE - 1, request(call)) as stalled:
        wait_for_answers_to_begin(stalled)
        assert_serves(bulky, user=None)
        bulky.stop()
    bulky.start()


def test_too_many_that_never_read_take_little_memory_and_their_user_is_told(bulky, as_root):
    with contextlib.ExitStack() as stack, memory_grows_by_less_than(bulky, mib=100):
        stalled = stack.enter_context(connections(bulky, 500, request(QUERY_QUEUE)))
        wait_for_answers_to_begin(stalled[:CALLS_AT_ONCE])
        assert_serves(bulky)
        assert "32 commands that do not read their answers" in bulky.refusal("squeue")
    assert_serves(bulky, user=None)


def test_commands_beyond_a_users_slots_wait_for_one(bulky):
    with connections(bulky, 3 * CALLS_AT_ONCE, request(QUERY_QUEUE)) as callers:
        for connection in callers:
            wait_for_answers_to_begin([connection])
            connection.close()


@contextlib.contextmanager
def flood(cluster, call):
    """Asks and hangs up, as fast as it can. Gives a function that counts the calls so far."""
    enough, calls = threading.Event(), 0

    def ask():
        nonlocal calls
        while not enough.is_set():
            with connections(cluster, 1, request(call)):
                calls += 1

    asker = threading.Thread(target=ask)
    asker.start()
    try:
        yield lambda: calls
    finally:
        enough.set()
        asker.join()


@LONG_ANSWERS
def test_a_flood_leaves_no_backlog_for_others_to_wait_behind(bulky, as_root, call):
    running = bulky.sbatch("--mem=10M", wrap="exec sleep 600")
    bulky.wait_for_state(running, "RUNNING")
    usual = len(descriptors(bulky.daemon.pid))
    with flood(bulky, call) as calls:
        wait_for(lambda: calls() > 10_000, "the flood to rise")
        assert_serves(bulky)
    assert_serves(bulky, user=None)
    wait_for(lambda: len(descriptors(bulky.daemon.pid)) <= usual, "the flood's descriptors to be closed")
    assert bulky.states(running) == ["RUNNING"]
