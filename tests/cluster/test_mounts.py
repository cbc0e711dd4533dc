"""[file_systems.NAME] on real hosts, whose mounts come and go."""

import contextlib
import subprocess
import sys

import pytest

from harness import ALICE, processes, wait_for
from harness.programs import ROOT


@pytest.fixture
def data(network):
    """A folder that is a mount on none of the hosts yet: head, n1 and n2."""
    network.build(nodes=2, login=False)
    folder = network.folder / "shared data"
    folder.mkdir()
    return folder


def declare(network, path, *lines):
    table = "\n".join(["[file_systems.data]", f'path = "{path}"', *lines, ""])
    network.edit_site(lambda text: text.split("[file_systems.")[0] + "\n" + table)


def mount(host, folder, kind="tmpfs"):
    host.namespaces.configure(f"mount -t {kind} none '{folder}'; chmod 777 '{folder}'")


def unmount(host, folder):
    host.namespaces.configure(f"umount --lazy --no-canonicalize '{folder}'")


def wait_for_reason(network, node, words):
    def reason():
        return network.head.out("sinfo", "-hR", "-n", node, "-o", "%E")

    wait_for(lambda: words in reason(), lambda: f"{words!r} in {reason()!r}")
    network.wait_for_nodes(**{node: "drain"})


def probes_on(host):
    def name(pid):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/comm") as file:
            return file.read().strip()

    return [pid for pid in host.namespaces.members() if name(pid) == "allot-probe"]


@contextlib.contextmanager
def server_on(host, folder):
    """Gives a function that takes "hang" or "answer"."""
    server = host.popen(
        sys.executable, ROOT / "tests/harness/hosts/hung_mount.py", folder, stdin=subprocess.PIPE
    )
    try:
        if not server.stdout.readline():
            pytest.skip(f"needs FUSE: {server.stderr.read()}")
        yield lambda order: print(order, file=server.stdin, flush=True)
    finally:
        server.communicate()


def test_a_node_is_drained_for_as_long_as_it_lacks_a_mount(network, data):
    head, n1, n2 = network.head, network["n1"], network["n2"]
    for node in (n1, n2):
        mount(node, data)
    declare(network, data, 'roles = "compute"', 'type = "tmpfs"')
    unmount(n1, data)
    wait_for_reason(network, "n1", f"[file_systems.data]: {data} is not mounted")
    assert head.output_of(head.sbatch(wrap="hostname", user=ALICE)) == "n2\n"
    waiting = head.sbatch("-wn1", wrap="hostname", user=ALICE)
    mount(n1, data, "ramfs")
    wait_for_reason(network, "n1", "is ramfs and not tmpfs")
    assert head.states(waiting) == ["PENDING"]
    mount(n1, data)
    assert head.output_of(waiting) == "n1\n"
    assert "file_systems" not in n2.log.read_text()


def test_an_agent_that_starts_without_a_mount_says_so_until_the_rule_goes(network, data):
    n1 = network["n1"]
    mount(n1, data)
    declare(network, data, 'nodes = "n1"')
    n1.down()
    unmount(n1, data)
    assert f"{data} is not mounted" in n1.allot("up", check=False).stderr
    wait_for_reason(network, "n1", "is not mounted")
    network.edit_site(lambda text: text.split("[file_systems.")[0])
    network.wait_for_nodes(n1="idle", n2="idle")


def test_a_job_goes_to_the_node_that_has_its_folder(network, data):
    mount(network["n2"], data)
    network["n2"].namespaces.configure(f"echo here >'{data}/mark'")
    declare(network, data, 'nodes = "n2"')
    assert network.head.out("srun", "-D", data, "sh", "-c", "hostname; cat mark", user=ALICE) == "n2\nhere"


def test_a_folder_within_a_mount_and_a_servers_own_folder_count_if_they_are_declared(network, data):
    n1 = network["n1"]
    mount(n1, data)
    declare(network, data / "part", 'roles = "compute"')
    wait_for_reason(network, "n1", f'set mount_point = "{data}"')
    wait_for_reason(network, "n2", "is not mounted")
    declare(
        network,
        data / "part",
        'nodes = "n1"',
        f'mount_point = "{data}"',
        'servers = "n2"',
        'probe_timeout = "1s"',
    )
    wait_for_reason(network, "n1", "No such file or directory")
    n1.namespaces.configure(f"mkdir '{data}/part'")
    network.wait_for_nodes(n1="idle", n2="idle")


def test_a_server_that_hangs_or_dies_drains_the_node_and_never_holds_up_its_agent(network, data):
    n1 = network["n1"]
    with server_on(n1, data) as tell:
        declare(network, data, 'nodes = "n1"', 'probe_timeout = "1s"')
        tell("hang")
        wait_for_reason(network, "n1", "has not answered for 1 s")
        (stuck,) = probes_on(n1)
        network.head.run("scontrol", "reconfigure")
        assert n1.status()["pid"] and probes_on(n1) == [stuck]
        tell("answer")
        network.wait_for_nodes(n1="idle")

        tell("hang")
        wait_for_reason(network, "n1", "has not answered")
        (stuck,) = probes_on(n1)
        n1.down()
        wait_for(lambda: not processes.is_alive(stuck), "the probe to end with its agent")
        n1.allot("up", check=False)
    wait_for_reason(network, "n1", "Transport endpoint is not connected")
    unmount(n1, data)
    mount(n1, data)
    network.wait_for_nodes(n1="idle")


def test_a_new_mount_in_the_place_of_a_hung_one_brings_the_node_back(network, data):
    n1 = network["n1"]
    with server_on(n1, data) as tell:
        tell("hang")
        declare(network, data, 'nodes = "n1"', 'probe_timeout = "1s"')
        wait_for_reason(network, "n1", "has not answered")
        (stuck,) = probes_on(n1)
        unmount(n1, data)
        mount(n1, data)
        network.wait_for_nodes(n1="idle")
        wait_for(lambda: not processes.is_alive(stuck), "the old probe to end")
