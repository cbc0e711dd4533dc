"""[ssh], with OpenSSH's sshd and the PAM module."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from harness import ALICE, BOB, Network, is_alive, wait_for
from harness.answers import answer
from harness.software.modules import Trees
from harness.programs import BUILD, prefix
from harness.hosts.sshd import PAM, Sshd, add_users

RULES = """
[ssh]
exempt_users = "erin"
exempt_groups = ["support"]
[private_tmp]
folder = "{folder}/scratch"
"""
NO_JOB = "You have no job on n1, and a compute node lets you in only while one of yours runs there."
BURN = """python3 -c 'import time
held = b"x" * (80 << 20)
while time.process_time() < 1.2: pass
time.sleep(1.5)'"""


class Site:
    """n1 has cgroups, and n2 has none."""

    def __init__(self, network):
        self.network = network.build(nodes=2)
        self.head, self.login = network.head, network.login
        add_users(network)
        self.sshd = {name: Sshd(network[name]).use_module().start() for name in ("login", "n1", "n2")}
        network["n2"].down()
        network["n2"].allot("up", env={"ALLOT_CONTAINMENT": "polling"})
        rules = RULES.format(folder=network.folder)
        network.edit_site(lambda text: f'administrators = ["carol"]\n{text}{rules}')
        wait_for(
            lambda: all((node.state_dir / "spool/rules").exists() for node in network.nodes), "the rules"
        )
        network.wait_for_nodes(n1="idle", n2="idle")

    def ssh(self, name, script, node="n1"):
        return self.head.run(*self.sshd[node].command(name, script), check=False)

    def lets_in(self, name, node="n1"):
        return self.ssh(name, "id -un", node).stdout == f"{name}\n"

    def refusal(self, name, node="n1"):
        result = self.ssh(name, "echo in", node)
        assert (result.returncode, result.stdout) == (255, "")
        return result.stderr

    def job(self, *options, node="n1", user=ALICE, first="true"):
        """One that has begun, and ends well once the file end.JOB exists."""
        script = f"{first}; echo $PPID; until [ -e end.$SLURM_JOB_ID ]; do sleep 0.1; done"
        job = self.login.sbatch("-w", node, "--mem=200M", *options, wrap=script, user=user)
        self.supervisor_of(job)
        return job

    def supervisor_of(self, job):
        return int(self.head.wait_for_file(f"slurm-{job}.out"))

    def end(self, job):
        self.head.write(f"end.{job}", "")
        self.head.wait_for_state(job, "COMPLETED")

    def session(self, node="n1"):
        """Gives the client, and the id of a daemon that the session has started, which ignores SIGHUP."""
        script = "setsid nohup sleep 600 >/dev/null 2>&1 & echo $!; exec sleep 600"
        client = self.head.popen(*self.sshd[node].command("alice", script))
        daemon = int(client.stdout.readline())
        wait_for(lambda: Path(f"/proc/{daemon}/comm").read_text() == "sleep\n", "the daemon to start")
        return client, daemon


@pytest.fixture(scope="module")
def shared_site():
    with contextlib.closing(Network()) as network:
        yield Site(network)


@pytest.fixture
def site(shared_site):
    yield shared_site
    shared_site.head.run("scancel", "--partition", "main")
    shared_site.network.wait_for_nodes(n1="idle", n2="idle")


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]


def needs_cgroups(node):
    if node.status()["containment"] == "polling":
        pytest.skip("needs cgroups")


def test_a_user_gets_in_only_where_and_while_they_have_a_job(site):
    job = site.job()
    assert site.lets_in("alice")
    said = site.refusal("bob")
    assert NO_JOB in said and "squeue --me" in said and "srun --pty bash" in said
    assert "You have no job on n2" in site.refusal("alice", "n2")
    site.end(job)
    assert NO_JOB in site.refusal("alice")
    assert site.lets_in("bob", "login")


def test_a_session_has_the_newest_jobs_variables_and_tmp(site):
    older = site.job(first="echo older > /tmp/note")
    newer = site.job(first="echo newer > /tmp/note; echo kept > /dev/shm/note")
    script = "echo $SLURM_JOB_ID $TMPDIR $(cat /tmp/note /dev/shm/note)"
    assert site.ssh("alice", script).stdout == f"{newer} /tmp newer kept\n"
    shell = site.head.run(*site.sshd["n1"].command("alice", terminal=True), input="exit\n")
    assert f"This session is part of your job {newer}: it shares its limits, and ends" in shell.stdout
    site.end(newer)
    assert site.ssh("alice", script).stdout == f"{older} /tmp older\n"


def test_a_jobs_own_ssh_to_another_of_its_nodes_joins_it_and_not_a_newer_one(site):
    wide = site.job("-wn1,n2")
    newer = site.job(node="n2")
    login = site.sshd["n2"].command("alice", "printenv SLURM_JOB_ID")
    assert (site.network["n1"].out(*login), site.head.out(*login)) == (str(wide), str(newer))


def test_check_and_doctor_know_where_a_job_cannot_log_in(site):
    script = site.login.write("hop.sh", "#!/bin/sh\nssh login true\nssh -x n2 hostname\n")
    (warning,) = answer(site.login, "check", "-wn1", script, user=ALICE)["warnings"]
    assert warning["line"] == 3 and "only while one of your jobs runs there" in warning["message"]
    assert answer(site.login, "check", "-wn1,n2", script, user=ALICE)["warnings"] == []
    log = site.refusal("bob")
    found = answer(site.login, "doctor", "--log", "-", "--exit-code", 255, input=log, user=BOB, check=False)
    assert found["findings"][0]["name"] == "ssh-without-job"


@pytest.mark.parametrize("node", ["n1", "n2"])
def test_a_session_is_suspended_and_ended_with_its_job(site, node):
    job = site.job(node=node)
    client, daemon = site.session(node)
    site.head.run("scontrol", "suspend", job)
    wait_for(lambda: state_of(daemon) == "T", "the session to stop")
    assert f"Your job {job} on {node} is suspended." in site.refusal("alice", node)
    site.head.run("scontrol", "resume", job)
    wait_for(lambda: state_of(daemon) == "S", "the session to go on")
    site.end(job)
    assert not is_alive(daemon)
    assert client.wait(60) == 255


@pytest.mark.parametrize("node", ["n1", "n2"])
def test_what_a_session_uses_is_the_jobs(site, node):
    job = site.job(node=node)
    assert site.ssh("alice", BURN, node).returncode == 0
    site.end(job)
    report = site.head.out("seff", job)
    assert re.search("CPU Utilized: 00:00:0[12]", report), report
    assert float(re.search(r"Memory Utilized: ([\d.]+) MB", report)[1]) >= 80


def test_a_session_is_held_to_its_jobs_memory(site):
    needs_cgroups(site.network["n1"])
    job = site.job()
    assert site.ssh("alice", "python3 -c 'b\"x\" * (400 << 20)'; echo $?").stdout == "137\n"
    site.end(job)


@pytest.mark.parametrize("node", ["n1", "n2"])
def test_a_session_ends_when_its_jobs_supervisor_is_killed(site, node):
    job = site.job("--no-requeue", node=node)
    client, daemon = site.session(node)
    os.kill(site.supervisor_of(job), signal.SIGKILL)
    site.head.wait_for_end(job)
    assert not is_alive(daemon)
    assert client.wait(60) == 255


def test_an_ending_job_lets_nobody_in(site):
    job = site.job(first="trap 'echo > asked.$SLURM_JOB_ID' TERM")
    site.head.run("scancel", job)
    site.head.wait_for_file(f"asked.{job}")
    assert f"Your job {job} on n1 is ending" in site.refusal("alice")
    site.head.write(f"end.{job}", "")


def test_the_rule_holds_and_its_exceptions_get_in_with_the_agent_down(site):
    job = site.job()
    site.network["n1"].kill_daemon()
    try:
        for name in ("root", "carol", "dave", "erin", "service"):
            assert site.ssh(name, "echo $(id -un) $SLURM_JOB_ID").stdout == f"{name}\n"
        assert site.ssh("alice", "echo $SLURM_JOB_ID").stdout == f"{job}\n"
        assert NO_JOB in site.refusal("bob")
    finally:
        site.network["n1"].up()


def test_damaged_rules_let_only_root_and_the_system_in_until_the_agent_mends_them(site):
    node = site.network["n1"]
    node.kill_daemon()
    try:
        (node.state_dir / "spool/rules").write_bytes(b"\x03\0\0\0\xff\xff\xff")
        assert "spool/rules is damaged" in site.refusal("bob")
        assert site.lets_in("root") and site.lets_in("service")
    finally:
        node.up()
    assert site.lets_in("carol")


def test_a_supervisor_that_hangs_is_given_up_on(site):
    job = site.job(user=BOB)
    supervisor = site.supervisor_of(job)
    os.kill(supervisor, signal.SIGSTOP)
    try:
        said = site.refusal("bob")
    finally:
        os.kill(supervisor, signal.SIGCONT)
    assert f"Your job {job} on n1 cannot take this login: its supervisor does not answer" in said
    assert site.lets_in("bob")
    advice = shlex.split(re.search("srun .* --pty", said)[0])[:-1]
    assert site.login.out(*advice, "printenv", "SLURM_JOB_ID", user=BOB) == str(job)


def test_the_rule_is_turned_on_as_the_node_advises_and_off_again(network):
    network.build(nodes=1, login=False)
    head, node = network.head, network["n1"]
    add_users(network)
    sshd = Sshd(node).start()
    job = head.sbatch(wrap="echo; sleep 600", user=ALICE)
    head.wait_for_file(f"slurm-{job}.out")

    def job_seen_by(name):
        return head.out(*sshd.command(name, "echo ${SLURM_JOB_ID-none}"), check=False)

    network.edit_site(lambda text: text + "[ssh]\n")
    network.wait_for_nodes(n1="drng")
    [breach] = node.status()["breaches"]
    assert breach.startswith("[ssh] sshd does not ask allot about logins; end /etc/pam.d/sshd with the lines")
    sshd.pam.write_text(PAM + "".join(f"{line}\n" for line in re.findall("'(.*?)'", breach)))
    network.wait_for_nodes(n1="mix")
    assert (job_seen_by("alice"), job_seen_by("bob")) == (str(job), "")

    network.edit_site(lambda text: text.replace("[ssh]\n", ""))
    wait_for(lambda: job_seen_by("bob") == "none", "bob to get in")


def test_a_session_has_only_its_jobs_cpus_and_gpus(network):
    network.build(nodes=0, login=False)
    head, node = network.head, network.add_host("n1")
    add_users(network)
    sshd = Sshd(node).use_module().start()
    gpus = head.write("gpus", "7 200 0 0 0 NVIDIA A100\n8 201 0 0 0 NVIDIA A100\n")
    node.allot("join", network.token(), env={"LD_LIBRARY_PATH": BUILD / "stand_ins", "STAND_IN_GPUS": gpus})
    needs_cgroups(node)
    devices = 'gpu_devices = ["/dev/full", "/dev/zero"]'
    network.edit_site(lambda text: re.sub("gpu_devices = .*", devices, text) + "[ssh]\n")
    network.wait_for_nodes(n1="idle")

    script = "echo $CUDA_VISIBLE_DEVICES $(taskset -c 0-999 nproc) $(cd /dev; head -vc0 full zero 2>&-)"
    in_job = head.output_of(head.sbatch("--gpus=1", wrap=script, user=ALICE))
    job = head.sbatch("--gpus=1", wrap="echo; sleep 600", user=ALICE)
    head.wait_for_file(f"slurm-{job}.out")
    assert head.run(*sshd.command("alice", script)).stdout == in_job
    assert re.fullmatch(r"0 \d+ ==> full <==\n", in_job)


def test_a_session_and_a_file_that_sh_reads_have_the_nodes_modules(network):
    network.build(nodes=1, login=False)
    head, trees = network.head, Trees(network.folder)
    add_users(network)
    sshd = Sshd(network["n1"]).use_module().start()
    network.edit_site(lambda text: f'{text}[ssh]\n[modules]\ncommon = "{trees.folder}/zen3/Core"\n')
    wait_for((network["n1"].state_dir / "spool/rules").exists, "the rules")
    head.write("env.sh", "module load foss SciPy-bundle\n")
    job = head.sbatch(wrap=". ./env.sh && scipy-demo; sleep 600", user=ALICE)
    in_job = head.wait_for_file(f"slurm-{job}.out")
    assert "zen3" in in_job
    assert head.run(*sshd.command("alice", ". $MODULESHOME/init/sh; . ./env.sh; scipy-demo")).stdout == in_job


def test_the_module_brings_nothing_into_sshd():
    module = prefix() / "libexec/allot/pam_allot.so"
    dynamic = subprocess.check_output(["readelf", "--dynamic", module], text=True)
    assert set(re.findall(r"Shared library: \[(\w+)", dynamic)) == {"libpam", "libc"}
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", "-j", module], text=True)
    assert symbols.split() == ["pam_sm_acct_mgmt", "pam_sm_close_session", "pam_sm_open_session"]
