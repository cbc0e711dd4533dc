"""What a host that lies, or a stranger on the network, gets from the controller; and the hosts' files."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import ALICE, BOB, processes
from requests_by_hand import CAUSES, REPLIES, chosen, decode, encode, request, submission

PYTHON = "/usr/bin/python3"
NO_ID = 2**32 - 1  # setresuid() takes it for "unchanged"
STRANGERS = """
import socket, sys
held = [socket.create_connection((sys.argv[1], int(sys.argv[2]))) for _ in range(int(sys.argv[3]))]
print(flush=True)
sys.stdin.read()
"""


def submit_from(site, host, user, group, groups=()):
    """The host claims that identity for its caller. Gives the job's `id`, or the cause of the refusal."""
    pytest.importorskip("grpc")
    script = f"#!/bin/sh\necho $(id -u) $(id -G) >{host.work}/id.$SLURM_JOB_ID\n"
    call = {1: {1: user, 2: group, 3: list(groups)}, 2: request("Submit", submission(script))}
    relay = [PYTHON, Path(__file__).with_name("call_as_host.py"), host.state_dir / "host", "head:6817"]
    kind, fields = chosen(REPLIES, decode(host.run(*relay, input=encode(call)).stdout)[1])
    if kind == "Refusal":
        return CAUSES[decode(fields[1])[1]]
    return host.wait_for_file(f"id.{fields[1]}").strip()


@pytest.mark.parametrize(
    "claim, outcome",
    [
        ((BOB.uid, BOB.gid, [61100]), f"{BOB.uid} {BOB.gid} 61100"),
        ((BOB.uid, 0, [0, 6]), f"{BOB.uid} 65534"),
        ((0, 0), "not_vouched"),
        ((2**32, BOB.gid), "not_vouched"),
        ((NO_ID, BOB.gid), "not_vouched"),
        ((BOB.uid, NO_ID), "not_vouched"),
        ((BOB.uid, BOB.gid, [NO_ID]), "not_vouched"),
    ],
    ids=["a user", "system groups", "root", "root in 33 bits", "no user", "no group", "no further group"],
)
def test_a_login_host_gets_no_job_with_roots_user_or_group(site, claim, outcome):
    assert submit_from(site, site.login, *claim) == outcome


def test_a_node_cannot_submit_for_a_user_who_has_no_job_there(site):
    assert submit_from(site, site["n1"], ALICE.uid, ALICE.gid) == "not_vouched"


def test_users_can_read_nothing_of_a_state_folder_but_the_site_and_their_own_script(site):
    job = site.login.sbatch(wrap="echo $0; exec sleep 600", user=ALICE)
    script = Path(site.login.wait_for_file(f"slurm-{job}.out").strip())
    folders = [host.state_dir for host in site.hosts.values()]
    paths = [path for folder in folders for path in folder.rglob("*")]

    def those(user, test):
        each = f'for path; do if {test}; then echo "$path"; fi; done'
        return set(map(Path, site.head.out("sh", "-c", each, "sh", *folders, *paths, user=user).split()))

    readable = {user: those(user, '[ -r "$path" ]') for user in (ALICE, BOB)}
    writable = {user: those(user, '[ -w "$path" ] || [ -O "$path" ]') for user in (ALICE, BOB)}
    site.head.run("scancel", job)
    sockets = {host.socket for host in site.hosts.values()}
    public = {*folders, *sockets, site.head.state_dir / "site.toml"}
    assert readable == {ALICE: public | {script}, BOB: public}
    assert writable == {ALICE: sockets, BOB: sockets}


@pytest.mark.parametrize("name, port", [("head", 6817), ("n1", 6818)])
def test_strangers_cannot_use_up_a_daemons_descriptors(site, name, port):
    host, limit = site[name], 400
    host.down()
    host.run("prlimit", f"--nofile={limit}", "allot", "up", "--state", host.state_dir)
    site.wait_for_nodes(n1="idle")
    assert site.login.out("srun", "hostname", user=ALICE) == "n1"
    losses = site.head.log.read_text().count("lost the link")
    # From the login host, whose own link and streams must not suffer for it.
    crowd = site.login.popen(PYTHON, "-c", STRANGERS, name, port, 2 * limit, user=BOB, stdin=subprocess.PIPE)
    assert crowd.stdout.readline()
    host.wait_for_log("too many have shown no certificate")
    assert site.login.out("srun", "hostname", user=ALICE) == "n1"
    assert len(processes.open_files(host.status()["pid"])) < limit / 2
    assert site.head.log.read_text().count("lost the link") == losses
    crowd.communicate("")


@pytest.mark.parametrize("command", [["init"], ["join", "head:6817/" + "/".join(["0" * 32] * 2)]])
def test_a_host_is_not_set_up_beneath_a_users_folder(site, command):
    theirs = site.folder / f"of-bob-{command[0]}"
    theirs.mkdir()
    os.chown(theirs, BOB.uid, BOB.gid)
    said = site.login.refusal("allot", *command, "--no-start", "--state", theirs / "state")
    assert f"a user other than root can change {theirs}," in said
    assert not (theirs / "state/host").exists()
