"""[network] in the site file, and in `allot doctor --log`."""

import json

import pytest
from harness.answers import answer

SITE = """\
name = "lab"
[[nodes]]
names = "a[1-2]"
cores = 4
memory = "8 GB"
[partitions.work]
nodes = "all"
[network]
cluster = "10.0.0.0/16"
exception_ranges = ["198.51.100.0/24", "2001:db8::/32"]
"""
EXCEPTION = {
    "reason": '"Licences"',
    "contact": '"ada@example.org"',
    "address": '"198.51.100.7"',
    "ports": "27000",
    "protocols": '"tcp"',
    "until": "2099-03-31",
}


@pytest.fixture(scope="module")
def host(shared_cluster):
    return shared_cluster


def check(host, **changes):
    lines = [f"{key} = {value}\n" for key, value in (EXCEPTION | changes).items() if value is not None]
    host.write("net.toml", SITE + "[network.exceptions.flex]\n" + "".join(lines))
    return json.loads(host.run("allot", "site", "check", "--json", "net.toml", check=False).stdout)


@pytest.mark.parametrize("key", EXCEPTION)
def test_an_exception_needs_every_key(host, key):
    reading = check(host, **{key: None})
    assert not reading["valid"] and key in reading["findings"][0]["message"]


@pytest.mark.parametrize(
    "key, value, message",
    [
        ("address", '"203.0.113.7"', "203.0.113.7 is not within exception_ranges"),
        ("address", '"198.51.0.0/16"', "is not within exception_ranges"),
        ("address", '"2001:db9::1"', "is not within exception_ranges"),
        ("address", '"198.51.100.7/24"', "198.51.100.7 alone or all of 198.51.100.0/24"),
        ("address", '"198.51.100.7/33"', "a number up to 32"),
        ("address", '"licences.example.org"', "not an IP address"),
        ("address", '"198.051.100.7"', "not an IP address"),
        ("address", "[]", "the list is empty"),
        ("ports", "0", "not a port"),
        ("ports", "65536", "not a port"),
        ("ports", '"90-80"', "not a port"),
        ("ports", '"80 } accept"', "not a port"),
        ("protocols", '"icmp"', "icmp"),
        ("reason", '" "', "it is empty"),
    ],
)
def test_a_mistake_is_named_on_its_line(host, key, value, message):
    (finding,) = check(host, **{key: value})["findings"]
    assert message in finding["message"]
    assert finding["line"] == SITE.count("\n") + 2 + list(EXCEPTION).index(key)


def test_lists_are_read_as_people_type_them(host):
    reading = check(
        host,
        address='"198.51.100.7, 2001:DB8:0::1/128"',
        ports='[80, "27000 – 27009"]',
        protocols='"TCP, udp"',
    )
    (exception,) = reading["site"]["network"]["exceptions"]
    assert exception["addresses"] == ["198.51.100.7", "2001:db8::1"]
    assert (exception["ports"], exception["protocols"]) == (["80", "27000-27009"], ["tcp", "udp"])


def test_a_name_server_without_udp_gets_a_warning(host):
    host.write("dns.toml", SITE + '[network.services.dns]\naddress = "192.0.2.53"\nports = 53\n')
    (finding,) = answer(host, "site", "check", "dns.toml")["findings"]
    assert "only TCP" in finding["message"]


def test_a_lapsed_exception_is_only_a_warning(host):
    reading = check(host, until="2020-01-01")
    assert reading["valid"] and "flex has lapsed" in reading["findings"][0]["message"]


@pytest.mark.parametrize(
    "log, is_the_policy",
    [
        ("curl: (7) Failed to connect to example.org port 443 after 1 ms: Couldn't connect to server", True),
        ("Connecting to example.org (example.org)|203.0.113.9|:443... failed: Connection refused.", True),
        ("ssh: connect to host git.example.org port 22: Connection refused", True),
        (
            "ConnectionError: HTTPSConnectionPool(host='example.org', port=443): "
            "[Errno 111] Connection refused",
            True,
        ),
        (
            "WARNING: Retrying (Retry(total=0)) after connection broken by "
            "'NewConnectionError('<HTTPSConnection object at "
            "0x7f>: Failed to establish a new connection: [Errno 111] Connection refused')': /simple/numpy/\n"
            "ERROR: Could not find a version that satisfies the requirement numpy (from versions: none)\n"
            "ERROR: No matching distribution found for numpy",
            True,
        ),
        ("urllib.error.URLError: <urlopen error [Errno 111] Connection refused>", True),
        (
            "CondaHTTPError: HTTP 000 CONNECTION FAILED for url <https://conda.example.org/repodata.json>\n"
            "Elapsed: -\n\n"
            "An HTTP error occurred when trying to retrieve this URL.\n"
            "HTTP errors are often intermittent, and a simple retry will get you on your way.",
            True,
        ),
        ("HTTPConnectionPool(host='a1', port=80): Failed to establish a new connection: [Errno 111]", False),
        ("curl: (6) Could not resolve host: example.org", True),
        ("curl: (7) Failed to connect to localhost port 80 after 0 ms: Couldn't connect to server", False),
        ("Cannot connect to tcp://10.0.3.4:8786: Connection refused", False),
        ("Cannot connect to tcp://a2.cluster.example.org:8786: Connection refused", False),
        (
            "Failed to connect to example.org: Connection refused\nstep 1\nstep 2\nstep 3\nstep 4\nBad input",
            False,
        ),
    ],
)
def test_doctor_blames_the_policy_only_for_peers_outside(host, log, is_the_policy):
    host.write("plain.toml", SITE)
    said = answer(
        host, "doctor", "--log", "-", "--exit-code", 1, "--site", "plain.toml", input=log + "\n", check=False
    )
    assert ("reach only the cluster" in json.dumps(said["findings"])) == is_the_policy


def test_check_tells_a_download_from_what_stays_in_the_cluster(make_cluster):
    site = make_cluster(start=False).start_with_site(SITE)

    def is_warned_of(lines):
        return answer(site, "check", site.write("job.sh", f"#!/bin/bash\n{lines}\n"))["warnings"] != []

    outside = ["conda env create -f e.yml", "git pull", "uv sync", "rsync -a out ada@box.example.org:results"]
    inside = [
        "curl http://a2:8080/",
        "export https_proxy=http://10.0.0.1:3128\npip install x",
        "scp x a1:/tmp",
    ]
    assert [lines for lines in outside + inside if is_warned_of(lines)] == outside
