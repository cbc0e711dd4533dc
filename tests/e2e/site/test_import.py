"""allot import slurm, from files."""

import json
import os
import re

import pytest
from harness.programs import ROOT

EXAMPLES = sorted((ROOT / "examples/sites").glob("*.toml"))
PLAIN = """\
ClusterName=lab
KillWait=10
NodeName=n[1-4] Sockets=2 CoresPerSocket=4 RealMemory=8000 Features=a,b
PartitionName=main Nodes=n[1-4] Default=YES MaxTime=60 DefMemPerCPU=500
"""
ENFORCING = PLAIN + "AccountingStorageEnforce=limits,qos\n"


class Importer:
    def __init__(self, host):
        self.host = host

    def write(self, files):
        for name, text in files.items():
            (self.host.work / name).parent.mkdir(parents=True, exist_ok=True)
            self.host.write(name, text, 0o644)

    def site_in(self, path):
        """What the file declares, with each named thing under its name and no lines."""
        site = json.loads(self.host.out("allot", "site", "check", "--json", path))["site"]
        for part in (
            "nodes",
            "partitions",
            "qos",
            "accounts",
            "users",
            "licences",
            "reservations",
            "problems",
        ):
            site[part] = {each.pop("name"): each for each in site[part]}
        site["members"] = {f"{m.get('user') or m['group']}@{m['account']}": m for m in site["members"]}
        return site

    def __call__(self, conf, *options, files=None):
        """The imported site. The command's answer is kept as `answer`."""
        self.write({"slurm.conf": conf, **(files or {})})
        command = ("allot", "import", "slurm", "slurm.conf", "--out", "site.toml", "--force", "--json")
        self.answer = json.loads(self.host.out(*command, *options, env={"TZ": "UTC"}))
        return self.site_in("site.toml")

    def lost(self):
        return {(each["key"], each["value"], each["of"]) for each in self.answer["lost"]}

    def refusal(self, conf, *options, files=None):
        self.write({"slurm.conf": conf, **(files or {})})
        return self.host.refusal("allot", "import", "slurm", "slurm.conf", *options)


@pytest.fixture
def importer(make_cluster):
    return Importer(make_cluster(start=False))


# slurm.conf

SPELLINGS = {
    "case": re.sub(r"\w+=", lambda key: key[0].upper(), PLAIN).replace("YES", "yes"),
    "spaces": PLAIN.replace("=", " = ").replace("\n", " \t\n\n"),
    "comments": "# NodeName=x\n" + PLAIN.replace("\n", " # not continued \\\n"),
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "continuation": PLAIN.replace(" ", " \\ # more\n   "),
    "quotes": re.sub(r"=(\S+)", r'="\1"', PLAIN) + 'GresTypes=""',
    "repeated": "KillWait=99\n" + PLAIN,
    "one line": PLAIN.replace("lab\n", "lab "),
    "old names": PLAIN.replace("Sockets=2", "Procs=8")
    .replace("Features", "Feature")
    .replace("YES", "YES Shared=NO")
    + "ControlMachine=x\nFastSchedule=1\nCryptoType=crypto/munge\n"
    + "SlurmctldDebug=3\nSelectType=select/cons_res\n",
    "boards": PLAIN.replace("Sockets=2", "Boards=2 SocketsPerBoard=1"),
    "defaults": """ClusterName=lab KillWait=10
        NodeName=DEFAULT Sockets=2 RealMemory=1
        NodeName=default CoresPerSocket=4 RealMemory=8000 Features=z
        NodeName=n[1-2] Features=a,b
        NodeName=n3,n4 Features=a,b State=UNKNOWN
        NodeSet=first Nodes=n[1-2]
        NodeSet=labelled Feature=b
        PartitionName=DEFAULT MaxTime=1:00:00 DefMemPerNode=7 State=UP
        PartitionName=main Nodes=first,labelled Default=YES DefMemPerCPU=500""",
}


@pytest.mark.parametrize("form", SPELLINGS)
def test_every_spelling_gives_the_same_site(importer, form):
    plain = importer(PLAIN)
    assert (plain["name"], plain["kill_wait_s"], plain["partitions"]["main"]["max_time_s"]) == (
        "lab",
        10,
        3600,
    )
    assert [plain["nodes"]["n4"][key] for key in ("sockets", "cores", "memory_mib", "features")] == [
        2,
        8,
        8000,
        ["a", "b"],
    ]
    assert importer(SPELLINGS[form]) == plain
    assert importer.lost() == set()


def test_includes_are_followed(importer):
    lines = PLAIN.splitlines()
    files = {
        "lab.d/1.conf": "Include inner/nodes",
        "lab.d/inner/nodes": lines[2],
        "lab.d/2.conf": "INCLUDE top",
    }
    included = importer(
        f"{lines[0]}\ninclude %c.d/*.conf\n{lines[1]}", files=files | {"top": lines[3] + " LLN=YES"}
    )
    assert [(each["source"], each["line"]) for each in importer.answer["lost"]] == [("top", 1)]
    assert included == importer(PLAIN)


@pytest.mark.parametrize(
    "line, said",
    [
        ("Include slurm.conf", "slurm.conf includes itself"),
        ("Include absent", "cannot include absent: No such file"),
        ("Include *.absent", "no file matches"),
        ("Include .", "not a regular file"),
        ("MinJobAge=", "MinJobAge has no value: write a number of seconds"),
        ("just words", "not KEY=VALUE"),
        ('PartitionName=p Nodes="n1', "quote is not closed"),
        ("PartitionName=main Nodes=n1", "declared twice"),
        ("PartitionName=p Nodes=n1 MaxTime=1h", "MaxTime=1h: .*1:00:00"),
        ("NodeName=n2 RealMemory=5", "n2 is declared twice"),
        ("NodeName=m[1-200000]", "at most 100000 nodes"),
        ("NodeName=m Sockets=60000 CoresPerSocket=60000", "at most 65535 CPUs"),
        ("NodeName=m Gres=gpu:4000000000", "at most 1024"),
    ],
)
def test_a_mistake_is_named_with_its_line(importer, line, said):
    assert re.search(f"slurm.conf:5: .*{said}", importer.refusal(PLAIN + line))


def test_what_is_no_configuration_is_refused(importer):
    assert "save it as UTF-8" in importer.refusal(PLAIN.encode("utf-16"))
    assert "no NodeName line" in importer.refusal("")
    assert "16 deep" in importer.refusal("include 0", files={str(n): f"include {n + 1}" for n in range(20)})
    os.truncate(importer.host.work / "0", 1 << 30)
    assert "at most 32 MiB" in importer.refusal("include 0")
    assert "name slurm.conf" in importer.host.refusal(
        "sh", "-c", 'a=$(command -v allot); PATH=/nowhere "$a" import slurm'
    )


def test_what_would_fill_the_memory_is_refused(importer):
    long = "x" * 1_000_000
    lines = "".join(f"NodeName=m{number}\n" for number in range(10_000))
    assert "over 256 MiB" in importer.refusal(f"{PLAIN}NodeName=DEFAULT Reason={long}\n{lines}")
    assert "more than 8000000 names" in importer.refusal(f"{PLAIN}NodeName=m[1-90000] Features={long}")
    assert "slurm.conf:5: " in importer.refusal(f"{PLAIN}NodeName={long}[1-90000]")
    users = ",".join(f"u{number}" for number in range(10_000))
    dump = f"add user {users} account=a comment={long}"
    assert "over 256 MiB" in importer.refusal(PLAIN, "--dump=d", files={"d": dump})


def test_each_setting_is_used_or_listed_and_no_password_is_shown(importer):
    conf = PLAIN + (
        "AccountingStoragePass=hunter2\nStoragePasword=hunter2\nJobSubmitPlugins=lua\nJobSubmitPlugins2=\n"
        "DownNodes=n1 State=DOWN\n"
        "PartitionName=p Nodes=n[4-5] OverSubscribe=FORCE:4 DefMemPerCPU=1 Hidden=NO\n"
    )
    importer(conf)
    assert importer.lost() == {
        ("StoragePasword", None, None),
        ("JobSubmitPlugins", "lua", None),
        ("JobSubmitPlugins2", None, None),
        ("DownNodes", "n1", None),
        ("Nodes", "n5", "partition p"),
        ("OverSubscribe", "FORCE:4", "partition p"),
    }
    assert [(each["key"], each["line"]) for each in importer.answer["not_needed"]] == [
        ("AccountingStoragePass", 5),
        ("Hidden", 10),
    ]
    shown = importer.host.run("allot", "import", "slurm", ".")
    assert shown.stdout == importer.answer["text"].replace("  slurm.conf", "  ./slurm.conf")
    for text in (shown.stdout, shown.stderr):
        assert "slurm.conf:7: JobSubmitPlugins=lua: " in text and "AccountingStoragePass:5" in text
    refused = importer.refusal(PLAIN + "AccountingStoragePass=my hunter2")
    assert "hunter2" not in json.dumps(importer.answer) + shown.stderr + refused


def test_what_allot_would_refuse_is_left_out_alone(importer):
    site = importer(
        PLAIN.replace("a,b", 'a,"x\x1b[2J",é,b')
        + "PartitionName=a+b Nodes=n1 DefMemPerCPU=1\nPartitionName=empty DefMemPerCPU=1\n"
        "PartitionName=p.q Nodes=n1 MaxTime=5 DefaultTime=6 DefMemPerCPU=500\n"
    )
    assert site["nodes"]["n1"]["features"] == ["a", "b"]
    assert list(site["partitions"]) == ["main", "p.q"]
    assert (site["partitions"]["p.q"]["max_time_s"], site["partitions"]["p.q"]["default_time_s"]) == (
        300,
        None,
    )
    assert [(each["line"], each["key"]) for each in importer.answer["lost"]] == [
        (3, "features"),
        (3, "features"),
        (5, None),
        (6, None),
        (7, "default_time"),
    ]
    assert "\x1b" not in importer.answer["text"]


def test_hardware_and_the_files_beside(importer):
    site = importer(
        PLAIN
        + "NodeName=g1 CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=900 MemSpecLimit=100 "
        "Gres=gpu:a100:2,mps:100,gpu:1\nNodeName=s1 CPUs=16 ThreadsPerCore=2 CpuSpecList=0-2 RealMemory=900\n"
        "NodeName=later State=FUTURE\nTopologyPlugin=topology/tree\n",
        files={
            "gres.conf": "NodeName=g1 Name=gpu Type=a100 File=/dev/nvidia[1-2]\n"
            "Name=gpu Type=t4 File=/dev/nvidia0",
            "topology.conf": "SwitchName=leaf Nodes=n[1-4],g1,s1\n"
            "SwitchName=s1 Switches=leaf\nSwitchName=s2 Switches=leaf",
            "cgroup.conf": "ConstrainCores=yes\nAllowedRAMSpace=120",
        },
    )
    gpu = site["nodes"]["g1"]
    assert (gpu["cores"], gpu["threads_per_core"], gpu["memory_mib"], gpu["usable_memory_mib"]) == (
        8,
        1,
        900,
        800,
    )
    assert list(zip(gpu["gpus"], gpu["gpu_devices"])) == [
        ("a100", "/dev/nvidia1"),
        ("a100", "/dev/nvidia2"),
        ("t4", "/dev/nvidia0"),
    ]
    assert (site["nodes"]["s1"]["cores"], site["nodes"]["s1"]["threads_per_core"]) == (6, 2)
    assert [each["name"] for each in site["switches"]] == ["leaf", "s1"]
    assert {of for _, _, of in importer.lost()} == {"node g1", "node s1", "node later", "switch s2", None}
    assert ("AllowedRAMSpace", "120", None) in importer.lost()


def test_the_top_of_the_file_holds_for_each_partition(importer):
    site = importer(
        PLAIN + "SelectType=select/linear\nDefMemPerCPU=7\nDefMemPerNode=100\nSchedulerType=sched/builtin\n"
        "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\n"
        "PriorityType=priority/basic\nPriorityWeightAge=5\n"
        'PartitionName=top Nodes=ALL Priority=9 TRESBillingWeights="Mem=0.25G,Node=2"\n'
    )
    keys = (
        "exclusive",
        "default_memory_per_cpu_mib",
        "default_memory_per_node_mib",
        "when_preempted",
        "tier",
    )
    assert [[each[key] for key in keys] for each in site["partitions"].values()] == [
        [True, 500, None, "cancel", 1],
        [True, None, 100, "off", 9],
    ]
    assert "billing = { per_cpu = 0, per_gb = 0.25, per_node = 2 }" in importer.answer["text"]
    assert (site["policy"], site["priority"]["age"], site["priority"]["fair_share"]) == ("fcfs", 0, 0)


def test_no_file_is_replaced_unasked(importer):
    importer.write({"site.toml": "mine"})
    assert "--force" in importer.refusal(PLAIN, "--out", "site.toml")
    assert "one of Slurm's files" in importer.refusal(PLAIN, "--force", "--out", "./slurm.conf")
    assert [(importer.host.work / name).read_text() for name in ("site.toml", "slurm.conf")] == [
        "mine",
        PLAIN,
    ]


# Accounts and QOS

TREE = """\
Cluster - 'lab':Fairshare=1:QOS='normal'
Parent - 'root'
User - 'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=1
Account - 'sci':Description='it: is #1':Organization='sci':Fairshare=5:\
GrpTRES=cpu=40,gres/gpu:a100=2,mem=1.50G
Parent - 'sci'
User - 'ada':DefaultAccount='phy':AdminLevel='Administrator':Fairshare=1:QOS='+long'
Account - 'phy':Description='phy':Organization='sci':Fairshare=2147483647:MaxWallDurationPerJob=60
Parent - 'phy'
User - 'ada':DefaultAccount='phy':AdminLevel='Administrator':Fairshare=1:MaxSubmitJobs=3
"""
QOS_LINE = "QOS - 'long':Flags='PartitionTimeLimit,NoDecay':MaxJobsPA=3:MaxTRESPerUser=cpu=4:Priority=10\n"
QOS_TABLE = (
    "Name|Priority|Flags|MaxTRESPU|MaxJobsPA\nnormal|0|||\nlong|10|PartitionTimeLimit,NoDecay|cpu=4|3\n"
)
COMMANDS = """\
#!/bin/sh
set -e
sacctmgr -i add qos long MaxCPUsPU=9 MaxNodesPU=2 flags=PartitionTimeLimit  # a comment
sudo /usr/bin/sacctmgr --immediate modify qos where name=long \\
    set prio=10 MaxTRESPU=cpu=4,node=-1 maxjobspa=3 Flags+=NoDecay > /dev/null
add account sci descr="it: is #1" share=5 GrpCPUs=40 GrpMem=1536 GrpTRES=gres/gpu:a100=2
add account phy parent=sci fairshare=parent maxwall=1:00:00; add user ada account=phy,sci adminlevel=admin
modify user ada where account=sci set qos+=long
modify user where name=ada account=phy set maxsubmit=3
"""


@pytest.mark.parametrize(
    "dumps", [[QOS_LINE + TREE], [TREE, QOS_TABLE], [COMMANDS]], ids=["26.05", "22.05", "commands"]
)
def test_accounts_and_qos(importer, dumps):
    files = {f"dump{number}": text for number, text in enumerate(dumps)}
    conf = ENFORCING.replace("Features", "Gres=gpu:a100:1 Features")
    importer(conf, *(f"--dump={name}" for name in files), files=files)
    assert 'administrators = ["ada"]' in importer.answer["text"]
    assert re.search(r"\[qos\.long].*?(?=\n\n#)", importer.answer["text"], re.S)[0].splitlines() == [
        "[qos.long]",
        "priority = 10",
        "per_user = { cpus = 4 }",
        "per_account = { running_jobs = 3 }",
        "over_partition_time = true",
        "",
        "[accounts.sci]",
        'description = "it: is #1"',
        "shares = 5",
        'total = { cpus = 40, memory = "1536 MB", gpus = { a100 = 2 } }',
        'users = [{ name = "ada", qos = ["normal", "long"] }]',
        "",
        "[accounts.phy]",
        'parent = "sci"',
        'max_time = "1h"',
        'users = [{ name = "ada", per_user = { submitted_jobs = 3 } }]',
        "",
        "[users]",
        'ada = { default_account = "phy" }',
    ]
    assert importer.lost() == {("Flags", "NoDecay", "QOS long"), ("Fairshare", "parent", "account phy")}


def test_limits_that_slurm_does_not_enforce_are_only_listed(importer):
    site = importer(PLAIN + "AccountingStorageEnforce=associations", "--dump=d", files={"d": QOS_LINE + TREE})
    assert site["accounts"]["phy"]["max_time_s"] is None
    assert site["accounts"]["root"]["qos"] == ["long", "normal"]
    assert ("MaxWall", "60", "account phy") in importer.lost()


def test_a_dump_without_qos_says_how_to_get_them(importer):
    importer(ENFORCING, "--dump=d", files={"d": TREE})
    assert ("QOS", "long", "user ada in account sci") in importer.lost()
    assert "sacctmgr -P show qos" in importer.answer["unread"][0]


@pytest.mark.parametrize(
    "dump, said",
    [
        (TREE + "Usr - 'x'", "d:10: a line of a dump begins"),
        (TREE + "User - 'x", "d:10: a quote is not closed"),
        (TREE + "Cluster - 'other'", "d:10: this is a second cluster"),
        (TREE + "User - 'x':MaxJobs=many", "d:10: MaxJobs=many: write a whole number"),
        ("add account a parent=b\nadd account b parent=a", "circle"),
        ("for q in a b; do\nsacctmgr add qos $q; done", "d:2: allot expands no"),
        ("Name|Priority\na|1|2", "d:2: this line does not have the columns"),
        ("Name   Priority\n---- ----", "list the QOS with -P"),
        ("Account|User\nsci|ada", "d:1: a table must be of QOS"),
        ("Dear all,", "neither what sacctmgr writes nor"),
    ],
)
def test_a_bad_dump_is_refused(importer, dump, said):
    assert said in importer.refusal(ENFORCING, "--dump=d", files={"d": dump})


# Reservations

SHOWN = """\
ReservationName=owners StartTime=2030-03-04T08:00:00 EndTime=2030-03-04T20:00:00 Duration=12:00:00
   Nodes=n[1-2] NodeCnt=2 CoreCnt=16 Features=(null) PartitionName=(null) Flags=WEEKDAY,SPEC_NODES,FLEX
   Users=(null) Groups=staff Accounts=(null) Licenses=(null) State=INACTIVE

ReservationName=cores StartTime=2030-03-04T08:00:00 EndTime=2030-03-04T20:00:00 Duration=12:00:00
   Nodes=n3 NodeCnt=1 CoreCnt=2 Features=(null) PartitionName=main Flags=
     NodeName=n3 CoreIDs=0-1
   Users=ada Groups=(null)

ReservationName=down StartTime=2030-03-05T08:00:00 EndTime=2031-03-05T08:00:00 Duration=365-00:00:00
   Nodes=n[1-4] NodeCnt=4 CoreCnt=32 PartitionName=(null) Flags=MAINT,SPEC_NODES,ALL_NODES
   Users=root
"""
CREATED = """\
scontrol create reservation Reservation=owners start=2030-03-04T08:00 duration=720 \\
    nodes='n[1-2]' group=staff flags=weekday,FLEX
scontrol create res ReservationName=cores StartTime=2030-03-04T08:00:00 Duration=10 \\
    Nodes=n3 CoreCnt=2 Users=ada
TZ=UTC scontrol create ReservationName=down StartTime=2030-03-05T08:00:00 Duration=infinite \\
    Nodes=ALL user=root flags=maint
"""


@pytest.mark.parametrize(
    "text", [SHOWN, re.sub(r"\n +", " ", SHOWN), CREATED], ids=["shown", "oneliner", "commands"]
)
def test_reservations(importer, text):
    owners, down = importer(PLAIN, "--reservations=r", files={"r": text})["reservations"].values()
    assert (owners["nodes"], owners["groups"], owners["end"], owners["automatic"]) == (
        "n[1-2]",
        ["staff"],
        None,
        False,
    )
    assert owners["weekly"] == {
        "days": ["Mon", "Tue", "Wed", "Thu", "Fri"],
        "from_s": 8 * 3600,
        "until_s": 20 * 3600,
    }
    assert (down["nodes"], down["start"], down["end"], down["maintenance"]) == (
        "n[1-4]",
        1898928000,
        None,
        True,
    )
    assert importer.lost() == {("Flags", "FLEX", "reservation owners"), (None, None, "reservation cores")}


# There and back

# The fields of which each kind of the export's notes warns. `{}` is the name in the note's key.
WARNED = {
    "time_zone": "time_zone",
    "node_role": r"nodes\.[^.]+",
    "description": r".*\.(description|clock_mhz)|nodes\..*\.memory_mib",
    "gpu_devices": r"nodes\..*\.gpu_devices",
    "boot_time": "power.boot_time_s",
    "group_members": r"members\..*@{}",
    "licence_accounts": r"licences.{}.accounts|accounts\..*\.total.license/{}",
    "memory_per_node": "partitions.{}.max_memory_per_node_mib",
    "exception": "users.{}",
    "variables": r"variables\..*",
    "known_problems": r"problems\..*",
    "host_rule": "TABLE",
}


def differences(a, b, path=()):
    if isinstance(a, dict) and isinstance(b, dict):
        return [each for key in a | b for each in differences(a.get(key), b.get(key), (*path, key))]
    return [] if a == b else [".".join(path)]


def there_and_back(importer, path):
    """The two sites, with the defaults filled in that the export writes out, and the export's notes."""
    host = importer.host
    notes = json.loads(host.out("allot", "export", "slurm", "--site", path, "--out", "conf", "--json"))[
        "notes"
    ]
    said = host.run("allot", "import", "slurm", "conf", "--out", "back.toml").stderr
    assert "conf/qos.sh, conf/sacctmgr.cfg, conf/reservations.sh" in said
    original, back = importer.site_in(path), importer.site_in("back.toml")
    usual = {"age": 1000, "fair_share": 10000, "size": 0, "partition": 1000, "qos": 10000}
    for site in (original, back):
        site["priority"] = site["priority"] or usual | {"max_age_s": 7 * 86400, "favour_small": False}
    partitions = list(original["partitions"].values())
    partitions[0]["default"] |= not any(each["default"] for each in partitions)
    for each in partitions:
        if not (each["default_memory_per_cpu_mib"] or each["default_memory_per_node_mib"]):
            nodes = [
                original["nodes"][name]
                for name in host.out("scontrol", "show", "hostnames", each["nodes"]).split()
            ]
            each["default_memory_per_cpu_mib"] = min(
                n["usable_memory_mib"] // (n["cores"] * n["threads_per_core"]) for n in nodes
            )
    for name, each in original["reservations"].items():
        # Slurm wants a start, and somebody whom it is for.
        each["start"] = each["start"] or back["reservations"][name]["start"]
        each["users"] += [] if each["users"] or each["groups"] or each["accounts"] else ["root"]
    for key in ("off", "on"):
        # Slurm takes no arguments, so the export wraps these.
        if len(original["power"][key]) > 1:
            assert " ".join(original["power"][key]) in (host.work / "conf" / f"power-{key}.sh").read_text()
            original["power"][key] = [f"/etc/slurm/power-{key}.sh"]
    return original, back, notes


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_exported_example_comes_back_but_for_what_the_export_listed(importer, example):
    original, back, notes = there_and_back(importer, example)
    warned = [
        WARNED[note["topic"]]
        .replace("{}", "".join(note["key"][1:2]))
        .replace("TABLE", "".join(note["key"][:1]))
        for note in notes
        if note["topic"] in WARNED
    ]
    assert [path for path in differences(original, back) if not re.fullmatch("|".join(warned), path)] == []
    assert set(back["nodes"]) == {
        name for name, node in original["nodes"].items() if node["role"] == "compute"
    }


def test_a_site_that_slurm_can_express_comes_back_whole(importer):
    original, back, _ = there_and_back(importer, ROOT / "tests/e2e/site/expressible_site.toml")
    assert differences(original, back) == []
