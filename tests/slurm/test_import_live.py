"""allot import slurm, from a running Slurm and from the files that it writes."""

import contextlib
import json
import os

import pytest
from harness.software.slurm import Slurm

CONF = """\
NodeName=DEFAULT CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000 Features=ib,fast
GresTypes=gpu
NodeName=g1 NodeAddr=127.0.0.1 Port=7100 Gres=gpu:a100:2,gpu:v100:1 MemSpecLimit=1000 CoreSpecCount=2
PartitionName=main Nodes=g1,n[1-2] Default=YES MaxTime=2-0 TRESBillingWeights="CPU=1,Mem=0.25G,GRES/gpu=4"
PartitionName=owned Nodes=n1 Hidden=YES OverSubscribe=EXCLUSIVE DefMemPerNode=500 AllowAccounts=physics
Licenses=matlab:4
AccountingStorageEnforce=limits,qos
AccountingStorageTRES=gres/gpu,gres/gpu:a100
PriorityType=priority/multifactor
PriorityWeightAge=100
PriorityDecayHalfLife=14-0
PreemptType=preempt/qos
PreemptMode=CANCEL
KillWait=7
"""
SETUP = """\
sacctmgr -i add qos long Priority=10 Preempt=normal MaxTRESPU=cpu=4,mem=1536M MaxWall=1-0 GrpTRESMins=cpu=100
sacctmgr -i add account science Description='one: two' Fairshare=5 GrpTRES=gres/gpu:a100=1 MaxJobs=7
sacctmgr -i add account physics Parent=science MaxWall=60
sacctmgr -i add user ada Account=physics,science DefaultAccount=physics
sacctmgr -i modify user ada where Account=physics set QOS+=long MaxSubmit=3
sacctmgr -i add user bob Account=science
scontrol create reservation Reservation=days Start=2036-03-04T08:00 Duration=720 \
    Nodes=n2 Users=root Flags=WEEKDAY
scontrol update NodeName=n1 State=DRAIN Reason='x RealMemory=1' Comment='a

NodeName=zz CPUTot=1'
"""


@pytest.fixture(scope="module")
def ada(directory):
    directory.user("bob")
    return directory.user("ada")


@pytest.fixture(scope="module")
def slurm(ada):
    with contextlib.closing(Slurm("--nodes", 2, conf=CONF)) as running:
        running.run("sh", "-e", input=SETUP)
        yield running


def imported(slurm, name, *options, user=None):
    """The command's answer, and what its file declares."""
    answer = json.loads(slurm.out("allot", "import", "slurm", "--json", *options, user=user))
    slurm.write(name, answer["text"], 0o644)
    site = json.loads(slurm.out("allot", "site", "check", "--json", name))["site"]
    for part in ("nodes", "partitions", "qos", "accounts", "reservations"):
        site[part] = {each["name"]: each for each in site[part]}
    site["members"] = {(each["user"], each["account"]): each for each in site["members"]}
    return answer, site


def test_an_ordinary_user_imports_the_running_cluster(slurm, ada):
    answer, site = imported(slurm, "live.toml", user=ada)
    hardware = ("cores", "threads_per_core", "usable_memory_mib", "gpus")
    assert {name: [node[key] for key in hardware] for name, node in site["nodes"].items()} == {
        "g1": [6, 2, 63000, ["a100", "a100", "v100"]],
        "n1": [8, 2, 64000, []],
        "n2": [8, 2, 64000, []],
    }
    main, owned = site["partitions"]["main"], site["partitions"]["owned"]
    assert (main["max_time_s"], main["default_memory_per_cpu_mib"], main["exclusive"]) == (
        172800,
        1000,
        False,
    )
    assert (owned["default_memory_per_node_mib"], owned["exclusive"], owned["allow_accounts"]) == (
        500,
        True,
        ["physics"],
    )
    assert (site["kill_wait_s"], site["priority"]["age"], site["half_life_s"]) == (7, 100, 14 * 86400)
    assert (site["qos"]["long"]["preempts"], site["qos"]["normal"]["when_preempted"]) == (
        ["normal"],
        "cancel",
    )
    assert sorted(site["members"]["ada", "physics"]["qos"]) == ["long", "normal"]
    for line in (
        "billing = { per_gb = 0.25, per_gpu = 4 }",
        'per_user = { cpus = 4, memory = "1536 MB" }',
        'description = "one: two"',
        "total = { gpus = { a100 = 1 } }",
        'ada = { default_account = "physics" }',
        'weekly = "Mon-Fri 08:00-20:00"',
    ):
        assert line in answer["text"]
    assert answer["unread"] == []
    assert {each["key"] for each in answer["lost"]} == {
        "EnforcePartLimits",
        "GrpTRESMins",
        "Hidden",
        "MaxJobCount",
        "The choice of specialised cores",
    }


def test_its_files_give_the_same_site(slurm):
    slurm.run("sh", "-c", "sacctmgr dump peer file=dump; sacctmgr -P show qos > qos; scontrol show res > res")
    dumps = ["--dump=dump"] + (["--dump=qos"] if slurm.version() < (26, 5) else [])
    answer, from_files = imported(
        slurm, "files.toml", os.path.dirname(slurm.conf), *dumps, "--reservations=res"
    )
    _, live = imported(slurm, "live.toml")
    for site in (from_files, live):
        site["members"]["ada", "physics"]["qos"].sort()
    assert from_files == live
    assert "munge.sock" not in json.dumps(answer)  # it is the AccountingStoragePass
