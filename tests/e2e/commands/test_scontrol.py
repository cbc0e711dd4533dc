"""Partitions and reservations that scontrol makes, and what it does with a site file."""

import re

import pytest

from harness import ALICE, NOBODY, wait_for
from harness.programs import ROOT

EXAMPLES = ROOT / "examples/sites"

SITE = """\
name = "lab"

[[nodes]]
names = "head"
role = "login"
cores = 4
memory = "8 GB"

[[nodes]]
names = "n[1-2]"
cores = 4
memory = "8 GB"

[[nodes]]
names = "g1"
cores = 8
memory = "32 GB"
usable_memory = "30 GB"
features = ["zen3", "ib"]
gpus = { a100 = 2 }

[partitions.batch]
nodes = "n1"
max_time = "1h"

[partitions.gpu]
nodes = "g1"
billing = { per_cpu = 1, per_gpu = 10 }

[licences.matlab]
count = 2

[reservations.service]
nodes = "n2"
maintenance = true
start = 2099-01-01
end = 2099-01-02
"""
UNTIL_TOLD = "until [ -e go ]; do sleep 0.05; done"


@pytest.fixture
def lab(make_cluster):
    return make_cluster(start=False).start_with_site(SITE)


def shown(cluster, *what):
    """The keys and values of one record."""
    return dict(re.findall(r"(?:^| )([\w/:]+)=(\S*)", cluster.out("scontrol", "-o", "show", *what)))


def reserve(cluster, name, *settings):
    cluster.run("scontrol", "create", f"ReservationName={name}", *settings)


def wait_for_reason(cluster, job, reason):
    def current():
        return cluster.out("squeue", "-h", "-j", job, "-o", "%r")

    wait_for(lambda: current() == reason, lambda: f"{reason}, not {current()}")


def reconfigure(cluster, text):
    cluster.write("site.toml", text, mode=0o644)
    cluster.run("scontrol", "reconfigure")


def rules(cluster):
    return [cluster.out("scontrol", "show", what) for what in ("partitions", "reservations", "licenses")]


# With no site file


def test_what_commands_made_and_removed_survives_a_crash(cluster):
    cluster.run("scontrol", "create", "PartitionName=short", "Nodes=n1", "MaxTime=30", "Default=YES")
    cluster.run("scontrol", "create", "PartitionName=gone", "Nodes=n2")
    cluster.run("scontrol", "delete", "PartitionName=gone")
    cluster.run("scontrol", "update", "PartitionName=main", "State=DOWN", "MaxNodes=1")
    reserve(cluster, "r", "Start=2099-01-05T20:00", "Duration=60", "Users=nobody", "NodeCnt=1", "Flags=DAILY")
    before = rules(cluster)
    cluster.restart()
    assert rules(cluster) == before
    assert cluster.out("sinfo", "-ho", "%P %a").splitlines() == ["main down", "short* up"]
    assert "time limit is invalid" in cluster.refusal("sbatch", "-t", "31", "--wrap", "true")


def test_only_administrators_change_the_rules(cluster, as_root):
    reserve(cluster, "r", "StartTime=2099-01-01", "Duration=60", "Users=nobody", "Nodes=n1")
    before = rules(cluster)
    for command in (
        "create PartitionName=mine Nodes=n1",
        "update PartitionName=main MaxTime=1",
        "update PartitionName=main State=DOWN",
        "delete PartitionName=main",
        "create ReservationName=mine StartTime=now Duration=60 Users=nobody Nodes=n2",
        "update ReservationName=r StartTime=now",
        "delete ReservationName=r",
        "reconfigure",
    ):
        assert "only an administrator" in cluster.refusal("scontrol", *command.split(), user=NOBODY), command
    assert rules(cluster) == before


def test_whoever_started_the_cluster_is_an_administrator(make_cluster):
    cluster = make_cluster(owner=ALICE)
    cluster.run("scontrol", "create", "PartitionName=mine", "Nodes=n2")
    assert cluster.out("srun", "-p", "mine", "printenv", "SLURMD_NODENAME") == "n2"


def test_each_change_is_recorded_with_its_settings(cluster):
    cluster.run("scontrol", "create", "PartitionName=p", "Nodes=n1", "MaxTime=30")
    cluster.refusal("scontrol", "update", "PartitionName=p", "Nodes=nosuch")
    cluster.run("scontrol", "delete", "PartitionName=p")
    trail = cluster.out("sacctmgr", "-nP", "show", "transactions", "format=Action,Where,Info")
    assert trail.splitlines() == ["Create Partition|p|Nodes=n1 MaxTime=30", "Delete Partition|p|"]


def test_commands_that_run_at_once_lose_no_change(cluster):
    cluster.run("scontrol", "create", "PartitionName=p", "Nodes=n1")
    groups = [f"g{number}" for number in range(8)]
    commands = [cluster.popen("scontrol", "update", "PartitionName=p", f"AllowGroups+={g}") for g in groups]
    assert [command.wait() for command in commands] == [0] * len(groups)
    assert sorted(shown(cluster, "partition", "p")["AllowGroups"].split(",")) == groups


def test_a_job_for_several_partitions_keeps_those_that_can_run_it(cluster):
    cluster.run("scontrol", "create", "PartitionName=short", "Nodes=n1", "MaxTime=30")
    jobs = [cluster.sbatch("--hold", "-p", "short,main", "-t", minutes, wrap="true") for minutes in (30, 31)]
    assert [shown(cluster, "job", job)["Partition"] for job in jobs] == ["short,main", "main"]


def test_the_default_memory_follows_a_limit_that_comes_and_goes(cluster):
    for limit, default in (("1000", "1000"), ("UNLIMITED", "4000")):
        cluster.run("scontrol", "update", "PartitionName=main", f"MaxMemPerCPU={limit}")
        assert shown(cluster, "partition", "main")["DefMemPerCPU"] == default
        assert cluster.out("srun", "printenv", "SLURM_CPUS_ON_NODE") == "1"


def test_a_reservation_can_be_extended_over_its_own_jobs_and_ended_early(cluster):
    me = cluster.environment()["USER"]
    reserve(cluster, "r", "StartTime=now", "Duration=60", f"Users={me}", "Nodes=n1")
    inside = cluster.sbatch("--reservation=r", "-t", "10", wrap=UNTIL_TOLD)
    outside = cluster.sbatch("-w", "n1", wrap="true")
    cluster.wait_for_state(inside, "RUNNING")
    cluster.run("scontrol", "update", "ReservationName=r", "Duration+=30")
    assert shown(cluster, "reservation", "r")["Duration"] == "01:30:00"
    cluster.write("go", "")
    cluster.wait_for_state(inside, "COMPLETED")
    assert cluster.states(outside) == ["PENDING"]
    cluster.run("scontrol", "update", "ReservationName=r", "EndTime=now+1")
    cluster.wait_for_state(outside, "COMPLETED")
    assert cluster.out("sinfo", "-T") == "No reservations in the system"


def test_reconfigure_says_that_it_has_nothing_to_read(cluster):
    terminal = cluster.terminal("scontrol", "reconfigure")
    assert terminal.wait() == 0
    assert "no site file" in terminal.output


# With a site file


def test_nodes_show_their_gpus_features_and_usable_memory(lab):
    job = lab.sbatch("-p", "gpu", "-c2", "--mem=1G", "--gpus=a100:1", "-L", "matlab", wrap="sleep 600")
    lab.wait_for_state(job, "RUNNING")
    node = shown(lab, "node", "g1")
    assert (node["Gres"], node["AvailableFeatures"]) == ("gpu:a100:2", "zen3,ib")
    assert node["CfgTRES"] == "cpu=8,mem=30G,billing=28,gres/gpu=2"
    assert node["AllocTRES"] == "cpu=2,mem=1G,gres/gpu=1"
    assert lab.out("sinfo", "-h", "-p", "gpu", "-o", "%m %f %G") == "30720 zen3,ib gpu:a100:2"
    assert lab.out("sinfo", "-h", "-p", "gpu", "-O", "GresUsed") == "gpu:a100:1"
    resources = shown(lab, "job", job)["TRES"].split(",")
    assert {"billing=12", "gres/gpu=1", "gres/gpu:a100=1", "license/matlab=1"} <= set(resources)


def test_a_login_node_is_in_no_partition(lab):
    lab.run("scontrol", "create", "PartitionName=all", "Nodes=ALL")
    assert lab.out("sinfo", "-h", "-o", "%N") == "g1,n[1-2]"
    assert shown(lab, "node", "head")["Extra"] == "role=login"
    assert "head" in lab.refusal("scontrol", "update", "PartitionName=all", "Nodes+=head")


def test_luis_shows_the_limits_that_it_tells_its_users_to_look_for(make_cluster):
    cluster = make_cluster(site=EXAMPLES / "luis.toml")
    node = shown(cluster, "nodes", "amo-n001")
    assert "mem=250000M" in node["CfgTRES"].split(",")
    assert node["Extra"] == "installed_memory=256G"
    partition = shown(cluster, "partition", "amo")
    assert (partition["MaxMemPerCPU"], partition["MaxMemPerNode"]) == ("5120", "204800")


@pytest.mark.parametrize(
    "command, heading",
    [
        ("update PartitionName=batch MaxTime=120", "[partitions.batch]"),
        ("update PartitionName=gpu State=DOWN MaxNodes=1", "[partitions.gpu]"),
        ("delete PartitionName=gpu", "[partitions.gpu]"),
        ("update ReservationName=service Duration=10", "[reservations.service]"),
        ("delete ReservationName=service", "[reservations.service]"),
    ],
)
def test_what_the_file_declares_is_refused_with_its_line(lab, command, heading):
    before = rules(lab)
    line = SITE.splitlines().index(heading) + 1
    assert f"{lab.work}/site.toml, line {line}" in lab.refusal("scontrol", *command.split())
    assert rules(lab) == before


def test_a_declared_partitions_state_can_be_set_and_lasts(lab):
    lab.run("scontrol", "update", "PartitionName=batch", "State=DOWN")
    job = lab.sbatch(wrap="true")
    reconfigure(lab, SITE.replace('"1h"', '"2h"'))
    lab.restart()
    assert lab.out("sinfo", "-h", "-p", "batch", "-o", "%a %l") == "down 2:00:00"
    wait_for_reason(lab, job, "PartitionDown")
    lab.run("scontrol", "update", "PartitionName=batch", "State=UP")
    lab.wait_for_state(job, "COMPLETED")


def test_reconfigure_keeps_jobs_and_what_commands_made(lab):
    lab.run("scontrol", "create", "PartitionName=extra", "Nodes=n2")
    running = lab.sbatch("--exclusive", wrap=f"{UNTIL_TOLD}; echo finished")
    lab.wait_for_state(running, "RUNNING")
    waiting = lab.sbatch(wrap="printenv SLURMD_NODENAME")
    wait_for_reason(lab, waiting, "Resources")
    reconfigure(lab, SITE.replace("n[1-2]", "n[1-3]").replace('nodes = "n1"', 'nodes = "n[1,3]"'))
    assert lab.output_of(waiting) == "n3\n"
    assert lab.states(running) == ["RUNNING"]
    lab.write("go", "")
    assert lab.output_of(running) == "finished\n"
    assert shown(lab, "partition", "extra")["Nodes"] == "n2"


def test_a_stricter_file_spares_a_running_job_and_keeps_a_waiting_one(lab):
    running = lab.sbatch("--exclusive", "-t", "60", wrap=UNTIL_TOLD)
    lab.wait_for_state(running, "RUNNING")
    waiting = lab.sbatch("-t", "60", wrap="true")
    reconfigure(lab, SITE.replace('"1h"', '"30min"'))
    assert lab.out("squeue", "-h", "-j", running, "-o", "%T %l") == "RUNNING 1:00:00"
    lab.write("go", "")
    lab.wait_for_state(running, "COMPLETED")
    wait_for_reason(lab, waiting, "PartitionTimeLimit")
    reconfigure(lab, SITE)
    lab.wait_for_state(waiting, "COMPLETED")


def test_a_bad_file_leaves_the_old_one_in_force(lab):
    before = rules(lab)
    bad = SITE.replace("count = 2", "count = 5").replace("max_time", "max_tme")
    lab.write("site.toml", bad, mode=0o644)
    errors = lab.refusal("scontrol", "reconfigure")
    assert f"site.toml:{SITE.splitlines().index('[partitions.batch]') + 3}:1" in errors
    assert "max_time" in errors and "stays in force" in errors
    (lab.work / "site.toml").unlink()
    assert "No such file" in lab.refusal("scontrol", "reconfigure")
    assert rules(lab) == before
    assert lab.out("srun", "echo", "still working") == "still working"
