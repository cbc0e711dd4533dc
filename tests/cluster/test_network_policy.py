"""[network] with real nftables, between hosts in namespaces. `outside` stands for the rest of the world."""

import datetime

import pytest
from harness import ALICE, NOBODY, wait_for
from harness.answers import answer, ended
from harness.examples import tables_of

SERVICE, EXCEPTED, OTHER, SERVICE_V6, OTHER_V6 = (
    "192.0.2.1",
    "198.51.100.1",
    "203.0.113.1",
    "2001:db8::1",
    "2001:db8::2",
)

POLICY = f"""
[network]
cluster = "10.77.0.0/24"
exception_ranges = "198.51.100.0/24"
[network.services.storage]
address = ["{SERVICE}", "{SERVICE_V6}"]
ports = 443
"""

# Echoes on two ports of every address.
SERVER = """
import socket, threading
def echo(peer):
    while data := peer.recv(9):
        peer.send(data)
def serve(listener):
    while True:
        threading.Thread(target=echo, args=[listener.accept()[0]]).start()
for port in 443, 8080:
    listener = socket.create_server(("", port), family=socket.AF_INET6, dualstack_ipv6=True)
    threading.Thread(target=serve, args=[listener]).start()
print(flush=True)
"""

# Says of each HOST/PORT or HOST/PORT/udp whether it is open. A dropped packet would give TimeoutError.
PROBE = """#!/usr/bin/python3
import socket, sys
for host, port, *udp in (word.split("/") for word in sys.argv[1:]):
    try:
        if udp:
            socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", (host, int(port)))
        else:
            socket.create_connection((host, int(port)), timeout=30).close()
        print("open")
    except OSError as error:
        print(type(error).__name__)
"""
REFUSED = "ConnectionRefusedError"


def exception(until):
    return f"""
[network.exceptions.licences]
reason = "A licence server"
contact = "ada@example.org"
address = "{EXCEPTED}"
ports = "8000-8100"
protocols = ["tcp", "udp"]
until = {until}
"""


def serve(host):
    assert host.popen("/usr/bin/python3", "-c", SERVER).stdout.readline()


@pytest.fixture
def site(network):
    """Two nodes and a login host, which can all reach `outside`. No rule is on yet."""
    network.build(nodes=2)
    outside = network.add_host("outside")
    addresses = [SERVICE, EXCEPTED, OTHER, f"{SERVICE_V6}/64 nodad", f"{OTHER_V6}/64 nodad"]
    outside.namespaces.configure("\n".join(f"ip address add {each} dev eth0" for each in addresses))
    for number, host in enumerate([network.login, *network.nodes], start=10):
        host.namespaces.configure(
            f"ip route add default via {outside.address}; ip address add 2001:db8::{number}/64 nodad dev eth0"
        )
    serve(outside)
    network.login.write("probe", PROBE)
    return network


def turn_on(network, text=POLICY):
    network.edit_site(lambda site: f"{site}\n{text}")
    for node in network.nodes:
        wait_for(lambda: "allot" in tables(node), "allot's table")


def tables(host):
    return host.out("/usr/sbin/nft", "list", "tables")


def from_job(network, *targets):
    return network.login.out("srun", "-w", "n1", "./probe", *targets, user=ALICE).split()


def from_host(host, *targets, user=ALICE):
    return host.out("./probe", *targets, user=user).split()


def test_a_job_reaches_the_cluster_and_the_service_and_is_refused_all_else(site):
    serve(site["n2"])
    allowed = [f"{SERVICE}/443", f"{SERVICE_V6}/443", "n2/8080"]
    others = [
        f"{SERVICE}/8080",
        f"{OTHER}/443",
        f"{OTHER_V6}/443",
        f"::ffff:{OTHER}/443",
        f"{SERVICE}/443/udp",
    ]
    assert from_job(site, *allowed, *others) == ["open"] * 8
    turn_on(site)
    assert from_job(site, *allowed, *others) == ["open"] * 3 + [REFUSED] * 4 + ["PermissionError"]
    assert from_host(site.login, *others) == ["open"] * 5
    assert tables(site.login) == ""


def test_luis_2_jobs_reach_the_cloud_storage_and_no_more(site):
    turn_on(site, tables_of("luis", "network"))
    assert from_job(site, f"{SERVICE}/443", f"{OTHER}/443", f"{EXCEPTED}/443") == ["open", REFUSED, REFUSED]


def test_the_agent_and_administrators_are_never_cut_off(site):
    site.edit_site(lambda text: f'administrators = ["nobody"]\n{text}')
    # The controller, at .1, is outside this range.
    turn_on(site, '[network]\ncluster = ["10.77.0.3", "10.77.0.4"]')
    node = site["n1"]
    node.down()
    node.up()
    assert from_job(site, f"{OTHER}/443") == [REFUSED]
    assert [from_host(node, f"{OTHER}/443", user=user) for user in (None, NOBODY)] == [["open"]] * 2


def test_an_exception_lapses_by_itself_even_with_every_daemon_down(site):
    targets = [f"{EXCEPTED}/8080", f"{EXCEPTED}/8100/udp", f"{EXCEPTED}/443"]
    turn_on(site, POLICY + exception("2099-01-01"))
    assert from_job(site, *targets) == ["open", "open", REFUSED]
    node = site["n1"]
    talk = f"import socket, time; s = socket.create_connection(('{EXCEPTED}', 8080)); print(flush=True)\n"
    talking = node.popen(
        "/usr/bin/python3", "-c", talk + "while s.send(b'x') and s.recv(1): time.sleep(0.1)", user=ALICE
    )
    assert talking.stdout.readline()
    end = (datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(seconds=4)).replace(
        microsecond=0
    )
    site.edit_site(lambda text: text.replace("2099-01-01", end.isoformat()))
    wait_for(lambda: "2099" not in node.out("/usr/sbin/nft", "list", "ruleset"), "the new date")
    site.head.down()
    node.down()
    wait_for(lambda: from_host(node, targets[0]) == [REFUSED], "the exception to lapse")
    assert datetime.datetime.now(datetime.timezone.utc) >= end
    assert from_host(node, targets[1], f"{SERVICE}/443") == ["PermissionError", "open"]
    assert "ConnectionResetError" in talking.communicate(timeout=60)[1]


def test_the_table_outlasts_a_flush_and_a_reboot_and_goes_with_the_rule(site):
    node = site["n1"]
    turn_on(site)
    for meddling in "flush ruleset", "insert rule inet allot users accept":
        node.namespaces.configure(f"nft {meddling}")
        wait_for(
            lambda: from_host(node, f"{OTHER}/443") == [REFUSED], f"the table to be mended after {meddling}"
        )
    site.head.down()
    node.power_off()
    node.namespaces.configure("nft flush ruleset; nft add table inet others")
    node.popen("allot", "up", "--state", node.state_dir)
    wait_for(lambda: "allot" in tables(node), "the table, with no controller")
    site.head.up()
    site.edit_site(lambda text: text.replace(POLICY, ""))
    wait_for(lambda: tables(node) == "table inet others", "the table to go")
    assert from_job(site, f"{OTHER}/443") == ["open"]


def test_a_node_that_leaves_the_site_is_opened_also_if_its_agent_was_away(site):
    turn_on(site)
    site["n2"].down()
    site.edit_site(lambda text: text.replace('names = "n', 'names = "other'))
    site["n2"].up()
    wait_for(lambda: [tables(node) for node in site.nodes] == ["", ""], "the tables to go")


def test_a_node_that_cannot_keep_the_rule_says_so_and_gets_no_job(site):
    broken = site["n1"]
    broken.down()
    broken.namespaces.configure("mount --bind /dev/null /usr/sbin/nft")
    try:
        site.edit_site(lambda text: f"{text}\n{POLICY}")
        started = broken.allot("up", check=False)
        assert (
            started.returncode == 1
            and "[network]: there is no /usr/sbin/nft; install nftables" in started.stderr
        )
        assert "install nftables" in broken.status()["breaches"][0]
        site.wait_for_nodes(n1="drain", n2="idle")
        site.head.run("scontrol", "update", "NodeName=n1", "State=RESUME", check=False)
        assert "install nftables" in site.head.out("sinfo", "-hR", "-o", "%E")
        job = site.login.sbatch("-w", "n1", wrap=f"./probe {OTHER}/443", user=ALICE)
        assert "install nftables" in site.login.out("allot", "why", job, user=ALICE).replace("\n   ", "")
    finally:
        broken.namespaces.configure("umount /usr/sbin/nft")
    assert site.login.output_of(job) == f"{REFUSED}\n"
    assert broken.allot("status").returncode == 0


def test_a_cluster_range_that_misses_the_node_drains_it_until_the_file_is_mended(site):
    turn_on(site, POLICY.replace("10.77.0.0/24", "10.78.0.0/24"))
    site.wait_for_nodes(n1="drain", n2="drain")
    assert "no address of this host is within `cluster`" in site.head.out("sinfo", "-hR", "-o", "%E")
    site.edit_site(lambda text: text.replace("10.78.", "10.77."))
    site.wait_for_nodes(n1="idle", n2="idle")


def test_check_and_doctor_know_the_policy(site):
    turn_on(site, POLICY + exception("2020-01-31"))
    login = site.login
    script = f"""#!/bin/sh
# pip install commented
curl https://{SERVICE}/data
curl http://localhost:8080/
pip install numpy
run --licence=8080@{EXCEPTED}
"""
    login.write("job.sh", script)
    warnings = answer(login, "check", "job.sh", user=ALICE)["warnings"]
    assert [each["line"] for each in warnings] == [5, 6]
    assert "reach only the cluster and storage" in warnings[0]["message"]
    assert "lapsed on 2020-02-01" in warnings[1]["message"] and "ada@example.org" in warnings[1]["message"]

    def diagnosis(address, port):
        job = ended(login, wrap=f"bash -c 'exec 3</dev/tcp/{address}/{port}'", user=ALICE)
        return answer(login, "doctor", job, user=ALICE, check=False)["findings"][0]

    assert "reach only the cluster and storage" in diagnosis(OTHER, 443)["evidence"]
    assert "renew that exception" in diagnosis(EXCEPTED, 8080)["remedy"]
    assert diagnosis(site["n2"].address, 9)["name"] != "no-network"
