"""What `allot export slurm` writes and says. tests/slurm/test_export.py gives the files to a real Slurm."""

import json
import re
import shlex
import shutil

import pytest

from harness import NOBODY
from harness.programs import ROOT

FILES = [
    "README.txt",
    "cgroup.conf",
    "gres.conf",
    "qos.sh",
    "reservations.sh",
    "sacctmgr.cfg",
    "slurm.conf",
    "topology.conf",
]
NODES = '[[nodes]]\nnames = "n[1-4]"\ncores = 8\nmemory = "32 GB"\n'
MAIN = '[partitions.main]\nnodes = "all"\n'
EXPORT = ("allot", "export", "slurm", "--site=site.toml", "--out=out")

# As a directory server might answer. cy is in physics only by her primary group.
GETENT = """#!/bin/sh
case $1 in
group) echo physics:x:500:ada,Bo; echo "odd:x:501:o'neil"; exit 2 ;;
passwd) for user in daemon:x:1:1 ada:x:1001:100 Bo:x:1002:100 cy:x:1003:500 nobody:x:65534:100; do
  echo $user::/:/bin/sh; done ;;
esac
"""


class Exporter:
    def __init__(self, shell):
        self.shell = shell
        self.folder = shell.work / "out"
        shell.write("getent", GETENT)
        self.env = {"PATH": f"{shell.work}:{shell.environment()['PATH']}"}
        self.report = {}

    def write_site(self, rules="", top="", nodes=NODES, partitions=MAIN):
        self.site = top + "\n" + nodes + partitions + rules
        self.shell.write("site.toml", self.site, 0o644)

    def __call__(self, *rules, **parts):
        self.write_site(*rules, **parts)
        self.report = json.loads(
            self.shell.out(*EXPORT, "--json", "--force", "--controller=head", env=self.env)
        )

    def refusal(self, *options, **more):
        return self.shell.refusal(*EXPORT, *options, env=self.env, **more)

    def lines(self, name, start=""):
        lines = (self.folder / name).read_text().splitlines()
        return [each for each in lines if each and not each.startswith("#") and each.startswith(start)]

    def note(self, topic, saying=""):
        """The only such note, with `source` as its line of the site file."""
        (note,) = [
            each for each in self.report["notes"] if each["topic"] == topic and saying in each["difference"]
        ]
        return note | {"source": note["line"] and self.site.splitlines()[note["line"] - 1]}

    def calls(self, script, program, *arguments):
        """The words with which a script runs a program in the work folder."""
        self.shell.write(program, '#!/bin/sh\nprintf "%s\\0" "$@"; echo\n')
        said = self.shell.run(self.folder / script, *arguments, env=self.env).stdout
        return [line.split("\0")[:-1] for line in said.splitlines()]


@pytest.fixture
def export(make_cluster):
    return Exporter(make_cluster(start=False))


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/sites/*.toml")), ids=lambda path: path.stem)
def test_each_note_is_printed_and_kept_with_the_steps(export, example):
    export(top=example.read_text(), nodes="", partitions="")
    assert set(FILES) <= set(export.report["files"]) == {each.name for each in export.folder.iterdir()}
    printed = export.shell.out(*EXPORT, "--force", "--controller=head", env=export.env)
    guide = " ".join((export.folder / "README.txt").read_text().split())
    for note in export.report["notes"]:
        for text in (printed, guide):
            assert note["difference"] in text and note["remedy"] in text
            assert not note["line"] or f"site.toml:{note['line']}: " in text
    assert all(command in guide for step in export.report["steps"] for command in step["commands"])
    assert export.note("time_zone")["source"].startswith("time_zone = ")


def test_a_plain_site_stays_open_to_all(export):
    export.shell.write("getent", "#!/bin/sh\nexit 1\n")  # it is not needed
    export()
    assert sorted(export.report["files"]) == FILES
    conf = export.lines("slurm.conf")
    assert {"SlurmctldHost=head", "AccountingStorageHost=head", "EnforcePartLimits=ANY"} <= set(conf)
    assert conf[-2:] == [
        "NodeName=n[1-4] CPUs=8 Sockets=1 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=32768",
        "PartitionName=main Nodes=ALL Default=YES DefMemPerCPU=4096 State=UP",
    ]
    assert not export.lines("slurm.conf", "AccountingStorageEnforce")
    assert export.note("open_access", "anybody can submit")


def test_limits_with_no_accounts_put_todays_people_in_root(export):
    export('[qos.normal]\nmax_time = "1h"\n[qos.long]\n')
    assert export.lines("slurm.conf", "AccountingStorageEnforce")
    assert [each.split("'")[1] for each in export.lines("sacctmgr.cfg", "User")] == [
        "Bo",
        "ada",
        "cy",
        "root",
    ]
    assert export.lines("sacctmgr.cfg", "Cluster") == ["Cluster - 'allot':Fairshare=1:QOS='normal,long'"]
    assert export.note("open_access", "the 3 users")


def test_groups_become_their_members_of_today(export):
    export(
        '[accounts.lab]\ngroups = [{ name = "physics", shares = 5 }, "odd", "nosuch"]\n'
        'users = [{ name = "ada", until = 2090-01-01 }, { name = "old", until = 2020-01-01 }]\n'
    )
    assert export.lines("sacctmgr.cfg")[-4:] == [
        "Parent - 'lab'",
        "User - 'Bo':DefaultAccount='lab':Fairshare=5",
        "User - 'ada':DefaultAccount='lab':Fairshare=1",
        "User - 'cy':DefaultAccount='lab':Fairshare=5",
    ]
    assert "the 3 that" in export.note("group_members", "physics")["difference"]
    assert "no such group" in export.note("group_members", "nosuch")["difference"]
    assert export.note("expiry", "should end at 2090-01-02T00:00:00")["source"].startswith("users = ")
    assert export.note("expiry", "left out") and export.note("user_name", "o'neil")
    assert "PreserveCaseUser" in export.note("user_name", "Bo")["remedy"]


def test_a_parent_is_loaded_before_its_children(export):
    export('[accounts.c]\nparent = "b"\nusers = ["ada"]\n[accounts.b]\nparent = "a"\n[accounts.a]\n')
    heads = [each.split(":")[0].replace("'", "").replace(" - ", " ") for each in export.lines("sacctmgr.cfg")]
    assert heads[3:] == [
        "Account a",
        "Parent a",
        "Account b",
        "Parent b",
        "Account c",
        "Parent c",
        "User ada",
    ]


def test_a_blocked_user_stays_out_where_a_qos_would_replace_their_limit(export):
    rules = '[accounts.lab]\nusers = ["ada"]\n[users.ada]\nblocked = true\n'
    export(rules)
    assert export.lines("sacctmgr.cfg", "User - 'ada'")[0].endswith(":GrpJobs=0:GrpSubmitJobs=0")
    assert export.note("blocked_user")["source"] == "blocked = true"
    export(rules + "[qos.normal]\ntotal = { submitted_jobs = 100 }\n")
    assert not export.lines("sacctmgr.cfg", "User - 'ada'") and export.note("blocked_user", "in no account")


def test_an_exception_is_a_qos_until_it_has_ended(export):
    rules = (
        '[accounts.lab]\nusers = ["ada"]\n[users.ada]\nexception = { max_time = "2d", until = YEAR-01-01 }\n'
    )
    export(rules.replace("YEAR", "2090"))
    assert "PartitionTimeLimit MaxWall=2-00:00:00" in export.lines("qos.sh")[-1]
    assert "2090-01-02" in export.note("exception", "normal-ada")["remedy"]
    export(rules.replace("YEAR", "2020"))
    assert len(export.lines("qos.sh")) == 1 and export.note("exception", "has ended")


def test_preemption_goes_by_partition_unless_a_qos_preempts(export):
    rules = '[partitions.spare]\nnodes = "all"\ntier = 0\nwhen_preempted = "cancel"\ngrace = "1 min"\n'
    export(rules)
    assert "PreemptType=preempt/partition_prio" in export.lines("slurm.conf")
    main, spare = export.lines("slurm.conf", "PartitionName")
    assert "PreemptMode=OFF" in main and "PriorityTier=0 PreemptMode=CANCEL GraceTime=60" in spare
    export(rules + '[qos.normal]\npreempts = ["low"]\n[qos.low]\n')
    assert "PreemptType=preempt/qos" in export.lines("slurm.conf")
    assert export.note("preemption", "spare do not give way")["source"] == 'when_preempted = "cancel"'


@pytest.mark.parametrize(
    "weekly, made",
    [
        ("daily 22:00-06:00", [("r", "2090-01-02T22:00:00", "08:00:00", "DAILY")]),
        ("Mon-Fri 08:00-20:00", [("r", "2090-01-03T08:00:00", "12:00:00", "WEEKDAY")]),
        ("Sat, Sun", [("r", "2090-01-07T00:00:00", "1-00:00:00", "WEEKEND")]),
        ("Tue 09:30-10:00", [("r", "2090-01-03T09:30:00", "00:30:00", "WEEKLY")]),
        (
            "Mon, Sun 08:00-09:00",
            [
                ("r-mon", "2090-01-09T08:00:00", "01:00:00", "WEEKLY"),
                ("r-sun", "2090-01-08T08:00:00", "01:00:00", "WEEKLY"),
            ],
        ),
    ],
)
def test_weekly_hours_begin_with_the_next_whole_ones(export, weekly, made):
    monday_noon = "2090-01-02T12:00:00"
    export(
        f'[reservations.r]\nnodes = "n1"\nusers = "ada"\nstart = {monday_noon}\nweekly = "{weekly}"\n',
        top='time_zone = "Asia/Tokyo"',
    )
    calls = [
        dict(word.split("=") for word in words[2:]) for words in export.calls("reservations.sh", "scontrol")
    ]
    assert [
        (c["ReservationName"], c["StartTime"], c["Duration"], c["Flags"].split(",")[0]) for c in calls
    ] == made
    assert "export TZ=Asia/Tokyo" in export.lines("reservations.sh")


def test_a_reservation_for_strangers_is_pointed_out(export):
    export('[reservations.r]\nnodes = "n1"\nusers = ["ada", "DOM\\\\x$"]\n')
    assert "Users=ada,DOM\\x$" in export.calls("reservations.sh", "scontrol")[0]
    assert export.note("reservation_users", "no user DOM\\x$.") and export.note("reservation_dates", "a year")


def test_switches_get_the_shape_that_slurm_requires(export):
    login = '[[nodes]]\nnames = "login"\nrole = "login"\ncores = 1\nmemory = "1 GB"\n'
    export(
        '[switches]\na.nodes = "n1"\nb.nodes = "login"\ntop = { nodes = "n2", switches = "a,b" }\n',
        nodes=NODES + login,
    )
    assert export.lines("topology.conf") == [
        "SwitchName=a Nodes=n1",
        "SwitchName=top Switches=a,top-nodes",
        "SwitchName=top-nodes Nodes=n2",
        "SwitchName=other-nodes Nodes=n[3-4]",
        "SwitchName=all-nodes Switches=top,other-nodes",
    ]
    assert export.note("switches") and export.note("node_role", "login")["source"] == 'role = "login"'


def test_values_are_brought_within_slurms_ranges(export):
    export(
        '[jobs]\nkill_wait = "2d"\nkeep_listed = "0"\n[priority]\nhalf_life = "never"\n',
        top='name = "My.Lab"\npolicy = "fcfs"',
    )
    expected = "ClusterName=my-lab KillWait=65533 MinJobAge=2 PriorityUsageResetPeriod=NONE"
    expected += " SchedulerType=sched/builtin"
    assert set(expected.split()) <= set(export.lines("slurm.conf"))
    assert export.note("value_range", "172800 s")["source"] == 'kill_wait = "2d"'


def test_a_commands_words_stay_words(export):
    program = export.shell.work / "it's #1"
    words = ["$(touch pwned)", "a b", "'", "", "\\", "*"]
    export(f'[power]\noff = {json.dumps([str(program), *words])}\non = "/sbin/on"\nkeep_on = "n1"\n')
    assert export.calls("power-off.sh", program.name, "n[2-3]") == [[*words, "n[2-3]"]]
    expected = {"SuspendProgram=/etc/slurm/power-off.sh", "ResumeProgram=/sbin/on", "SuspendExcNodes=n1"}
    assert expected <= set(export.lines("slurm.conf"))


def test_a_description_stays_text(export):
    text = json.dumps("a:b # $(touch pwned) 'c'\nMaxTime=1 \\")
    export(f"description = {text}\n[qos.normal]\ndescription = {text}\n")
    assert "Description=a:b # $(touch pwned) `c` MaxTime=1 \\" in export.calls("qos.sh", "sacctmgr")[0]
    assert not re.search(r"^MaxTime|\\$", (export.folder / "slurm.conf").read_text(), re.M)
    assert not (export.shell.work / "pwned").exists()


def test_a_subject_adds_no_header_to_mail(export):
    sendmail = export.shell.write("post", '#!/bin/sh\necho "$@"; cat\n')
    export(f'[mail]\nsendmail = "{sendmail}"\nfrom = "hpc@example.org"\n')
    sent = export.shell.run(export.folder / "mail.sh", "-s", "Job\nBcc: x", "ada").stdout
    assert sent == "-i -t\nFrom: hpc@example.org\nTo: ada\nSubject: Job Bcc: x\n\n"
    export("[mail]\nenabled = false\n")
    assert "MailProg=/bin/true" in export.lines("slurm.conf")


def test_nothing_is_replaced_without_force(export):
    export.write_site()
    export.folder.mkdir()
    mine = export.shell.write("mine", "kept")
    (export.folder / "gres.conf").symlink_to(mine)
    assert "out/gres.conf exists; add --force" in export.refusal()
    assert [each.name for each in export.folder.iterdir()] == ["gres.conf"]
    (export.folder / "other").write_text("")
    export()
    assert mine.read_text() == "kept"
    assert sorted(each.name for each in export.folder.iterdir()) == sorted([*FILES, "other"])


def test_a_failure_to_write_leaves_all_as_it_was(export):
    export()
    before = {each.name: each.read_text() for each in export.folder.iterdir()}
    export.write_site(top='name = "other"')
    for folder in ("out", "new/deep"):
        line = f"trap '' XFSZ; ulimit -f 1; exec {shlex.join(EXPORT[:-1])} --force --out={folder}"
        assert "File too large" in export.shell.refusal("sh", "-c", line)
    assert {each.name: each.read_text() for each in export.folder.iterdir()} == before
    assert not (export.shell.work / "new").exists()


def test_an_unusable_folder_is_named(export):
    export.write_site()
    export.folder.write_text("")
    assert "out is not a folder" in export.refusal("--force")
    export.folder.unlink()
    (export.folder / "qos.sh").mkdir(parents=True)
    assert "out/qos.sh is a folder" in export.refusal("--force")
    shutil.rmtree(export.folder)
    export.folder.mkdir(0o755)
    assert "cannot write in out: Permission denied" in export.refusal(user=NOBODY)


@pytest.mark.parametrize(
    "parts, options, said",
    [
        ({"rules": "max_tme = 1\n"}, [], "site.toml:8:1: error: unknown key"),
        ({"partitions": MAIN.replace("main", "default")}, [], "rename it on line 6"),
        ({"nodes": NODES.replace("n[1-4]", "DEFAULT")}, [], "DEFAULT"),
        ({"nodes": NODES + 'role = "login"\n'}, [], "compute node"),
        ({}, ["--controller=a\nProlog=/x"], "'a?Prolog=/x' is not a host's name"),
        ({"rules": '[accounts.lab]\ngroups = "physics"\n'}, [], "`getent group` failed: no server"),
    ],
)
def test_what_cannot_be_exported_writes_nothing(export, parts, options, said):
    export.shell.write("getent", "#!/bin/sh\necho no server >&2; exit 1\n")
    export.write_site(**parts)
    assert said in export.refusal(*options)
    assert not export.folder.exists()
