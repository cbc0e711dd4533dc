"""Making a cluster, and who may be part of it."""

import json
import shutil
import time

import pytest
from harness import ALICE, BOB, User, wait_for


def listening(host):
    return [line.split()[3] for line in host.out("ss", "-Hltn").splitlines()]


def refusal(host, command, *arguments):
    return host.refusal("allot", command, "--state", host.state_dir, *arguments)


def hosts_of(network):
    return {host["name"]: host for host in json.loads(network.head.allot("hosts", "--json").stdout)["hosts"]}


def test_nothing_listens_until_it_is_asked_for(network):
    head = network.head = network.add_host("head")
    assert "allot init --state" in head.allot("init").stdout
    assert listening(head) == []
    assert "--listen" in refusal(head, "token")
    assert "allot join head:7000/" in head.allot("init", "--listen", "head:7000").stdout
    assert [address.replace("[::ffff:", "").replace("]", "") for address in listening(head)] == [
        "10.77.0.1:7000"
    ]


@pytest.mark.parametrize(
    "address, advice",
    [
        ("0.0.0.0", "other hosts cannot call"),
        ("10.77.0.99", "an address of this host"),
        ("head:x", "not an address"),
    ],
)
def test_an_address_that_cannot_work_is_refused(network, address, advice):
    head = network.add_host("head")
    assert advice in refusal(head, "init", "--listen", address)
    assert not (head.state_dir / "authority").exists()


def test_a_node_is_added_with_its_real_hardware_and_removed_with_no_restart(network):
    network.build(nodes=1)
    controller = network.head.status()["pid"]
    job = network.login.sbatch("-w", "n1", wrap="sleep 600", user=ALICE)
    fresh = network.add_host("fresh")
    fresh.allot("join", "-", input=network.token() + "\r\n")
    cpus = fresh.out("nproc")
    assert network.login.out("sinfo", "-hn", "fresh", "-o", "%c") == cpus
    assert network.login.out("srun", "-w", "fresh", "-c", cpus, "hostname", user=ALICE) == "fresh"

    network.head.allot("revoke", "fresh")
    network.edit_site(lambda text: text[: text.rindex("[[nodes]]")])
    assert network.node_states().keys() == {"n1"}
    assert network.head.status()["pid"] == controller
    assert network.login.states(job) == ["RUNNING"]


def test_tasks_are_bound_to_the_real_cpus_of_their_host(network):
    network.build(nodes=0)
    node = network.add_host("real")
    node.allot("join", network.token())
    count = int(network.head.out("sinfo", "-h", "-o", "%c"))
    if count < 2:
        pytest.skip("needs two CPUs")
    masks = network.login.out(
        "srun",
        "-n",
        count,
        "--cpu-bind=threads",
        "grep",
        "Cpus_allowed_list",
        "/proc/self/status",
        user=ALICE,
    )
    assert len(set(masks.splitlines())) == count


def test_the_controllers_own_host_can_run_jobs(network):
    network.build(nodes=1, init_options=["--cpus", "2"])
    network.edit_site(lambda text: text.replace('role = "login"\n', "", 1))
    for host in (network.head, network.login):
        assert sorted(host.out("srun", "-N2", "hostname", user=ALICE).split()) == ["head", "n1"]


def test_a_wrong_address_is_refused_before_it_is_saved(network):
    node = network.build(nodes=1, login=False)["n1"]
    assert "with --controller" in node.allot("join", "--controller", "hed", check=False).stderr
    assert "no other host could call" in node.allot("join", "--listen", "127.0.0.1", check=False).stderr
    assert network.head.out("srun", "hostname") == "n1"


def test_bad_tokens_are_refused_and_logged(network):
    network.build(nodes=1, login=False)
    stranger = network.add_host("stranger")
    address, pin, secret = network.token().split("/")
    assert "not a whole token" in refusal(stranger, "join", f"{address}/{pin}/{secret[:-3]}")
    assert "told nothing" in refusal(stranger, "join", f"{address}/{'0' * 32}/{secret}")
    assert "unknown" in refusal(stranger, "join", f"{address}/{pin}/{'0' * 32}")
    network.head.wait_for_log("refused a stranger at 10.77.0.3")

    brief = json.loads(network.head.allot("token", "--expires", "1s", "--json").stdout)
    wait_for(lambda: time.time() > brief["token_expires"] + 1)
    assert "expired" in refusal(stranger, "join", brief["token"])
    network.head.wait_for_log("the token expired")
    network.head.allot("revoke", "--tokens")
    assert "revoked" in refusal(stranger, "join", f"{address}/{pin}/{secret}")
    assert hosts_of(network).keys() == {"head", "n1"}
    assert network.node_states() == {"n1": "idle"}


def test_a_common_token_cannot_take_a_name_that_has_rights(network):
    declared = '[[nodes]]\nnames = "admin"\ncores = 1\nmemory = "1G"\ntrusted = true\n'
    network.build(nodes=0, site=declared.replace("trusted", 'role = "login"\ntrusted'))
    stranger = network.add_host("stranger")
    token = network.token()
    for name, why in [
        ("login", "has joined before"),
        ("admin", "may speak for more"),
        ("head", "controller's host"),
    ]:
        assert why in refusal(stranger, "join", token, "--name", name)
    assert "cannot be a node's name" in refusal(stranger, "join", token, "--name", 'x"\ntrusted = true #')
    assert "not for stranger" in refusal(stranger, "join", network.token("--host", "admin"))


def test_a_revoked_host_is_shut_out_until_it_joins_again(network):
    network.build(nodes=2)
    common, node = network.token(), network["n2"]
    network.head.allot("revoke", "n2")
    network.head.wait_for_log("refused n2 at 10.77.0.4")
    assert hosts_of(network)["n2"]["link"] == "revoked"
    assert "revoked" in node.run("sinfo", check=False).stderr
    assert "revoked" in node.status()["link_trouble"]
    assert network.login.out("srun", "hostname", user=ALICE) == "n1"

    assert "has joined before" in refusal(node, "join", common)
    node.allot("join", network.token("--host", "n2"))
    assert network.login.out("srun", "-w", "n2", "hostname", user=ALICE) == "n2"


def test_a_host_of_another_cluster_and_raw_bytes_disturb_nothing(network):
    network.build(nodes=1)
    other, outsider = network.add_host("other"), network.add_host("outsider")
    outsider.allot("join", json.loads(other.allot("init", "--listen", "other", "--json").stdout)["token"])
    assert outsider.allot("join", "--controller", "head", check=False).returncode == 1
    for address in ("head/6817", "n1/6818"):
        outsider.run("bash", "-c", f"head -c 9999 /dev/zero | tr '\\0' x >/dev/tcp/{address}", check=False)
    network["n1"].wait_for_log("Handshake failed")
    network.head.wait_for_log("Handshake failed")
    assert network.login.out("srun", "hostname", user=ALICE) == "n1"
    assert "lost the link" not in network.head.log.read_text()


def test_certificates_renew_themselves(network):
    network.build(nodes=1, init_options=["--certificate-life", "8s"])
    last_to_end = max(host["certificate_expires"] for host in hosts_of(network).values())
    wait_for(lambda: time.time() > last_to_end + 1, "every first certificate to end")
    for host in (network.login, network["n1"]):
        host.down()
        host.up()
    assert network.login.out("srun", "hostname", user=ALICE) == "n1"


def test_a_copy_of_a_linked_host_is_refused(network):
    network.build(nodes=1, login=False)
    twin = network.add_host("twin")
    shutil.copytree(network["n1"].state_dir / "host", twin.state_dir / "host")
    twin.up()
    assert "another agent with its certificate" in twin.status()["link_trouble"]
    assert network.head.out("srun", "hostname") == "n1"


class TestVouching:
    def test_a_login_host_speaks_for_users_but_not_for_root(self, shared_network):
        login = shared_network.login
        assert login.output_of(login.sbatch(wrap="id -u", user=ALICE)) == "61001\n"
        assert "login is not trusted" in login.refusal("sbatch", "--wrap", "true")
        assert (
            "not trusted"
            in login.run("scontrol", "update", "node=n1", "state=drain", "reason=x", check=False).stderr
        )
        assert "not trusted" in refusal(login, "token")
        assert "owner or root" in shared_network.head.refusal("allot", "token", user=ALICE)
        assert set(shared_network.node_states().values()) == {"idle"}

    def test_a_compute_node_speaks_only_for_users_with_a_job_there(self, shared_network):
        login, node = shared_network.login, shared_network["n1"]
        job = login.sbatch("-w", "n1", "-J", "secret", wrap="sleep 600", user=ALICE)
        login.wait_for_state(job, "RUNNING")
        assert "speaks only for users" in node.refusal("sbatch", "--wrap", "true", user=BOB)
        assert "speaks only for users" in shared_network["n2"].refusal("sbatch", "--wrap", "true", user=ALICE)
        assert node.out("squeue", "-h", "-o", "%j", user=BOB) == "secret"
        login.wait_for_end(node.sbatch(wrap="true", user=ALICE))
        assert node.run("scancel", job, check=False).returncode != 0
        node.run("scancel", job, user=ALICE)
        login.wait_for_end(job)

    def test_a_host_that_is_not_trusted_cannot_grant_system_groups(self, shared_network):
        disk_user = User(61003, 0, (6, 61100))
        assert shared_network.login.out("srun", "id", "-G", user=disk_user) == "65534 61100"
        assert shared_network.head.out("srun", "id", "-G", user=disk_user) == "0 6 61100"

    def test_a_trusted_host_speaks_for_root(self, network):
        network.build(nodes=1)
        network.edit_site(lambda text: text.replace('names = "login"', 'names = "login"\ntrusted = true'))
        assert network.login.out("srun", "id", "-u") == "0"
        assert network.login.allot("token").stdout.startswith("head:6817/")
