"""Real Slurm starts on what `allot export slurm` writes, and then treats submissions as allot does."""

import contextlib
import datetime
import json
import os
import re
import shlex
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from harness import Cluster, wait_for
from harness.programs import ROOT
from harness.software.slurm import Slurm

DATA = Path(__file__).parent / "export"
PLAN = tomllib.loads((DATA / "submissions.toml").read_text())
SITES = {path.stem: path for path in (*sorted(ROOT.glob("examples/sites/*.toml")), DATA / "campus.toml")}
FIELDS = {"time": "%l", "memory": "%m", "qos": "%q", "account": "%a", "partition": "%P"}
WEEKEND = datetime.timedelta(days=3, hours=1)  # the longest from one weekday's start to the next


class Move:
    """One site on both engines. Slurm was set up by the export's own steps."""

    def __init__(self, name, users, stack):
        self.plan = PLAN[name]
        self.users = {user: users[user] for user in self.plan["users"]}
        self.allot = stack.enter_context(contextlib.closing(Cluster()))
        self.allot.start_with_site(SITES[name].read_text())
        self.folder = self.allot.work / "out"
        export = ("allot", "export", "slurm", "--site=site.toml", "--out=out", "--json")
        self.report = json.loads(self.allot.out(*export))
        slurm = Slurm("--site", self.folder, "--before", self.commands("before_controller"))
        self.slurm = stack.enter_context(contextlib.closing(slurm))
        self.slurm.run("sh", "-ec", self.commands("after_controller"))
        stored = set(self.stored("user", "user"))
        wait_for(lambda: stored <= self.users_of_controller(), "slurmctld to learn of the users")

    def commands(self, stage):
        lines = [line for step in self.report["steps"] if step["stage"] == stage for line in step["commands"]]
        return "\n".join([f"cd {self.folder}", *lines])

    def users_of_controller(self):
        return set(re.findall(r"UserName=([^(\s]+)", self.slurm.out("scontrol", "show", "assoc_mgr")))

    def stored(self, entity, columns, *conditions):
        return self.slurm.out(
            "sacctmgr", "-nP", "show", entity, *conditions, f"format={columns}"
        ).splitlines()

    def reservations(self, zone):
        shown = self.slurm.out("scontrol", "-o", "show", "reservation", env={"TZ": zone}).splitlines()
        rows = (dict(re.findall(r"(\w+)=(\S*)", line)) for line in shown)
        return {row["ReservationName"]: row for row in rows}

    def submissions(self, user):
        lists = ("everyone", "first") if user == next(iter(self.users)) else ("everyone",)
        patterns = [each for plan in (PLAN["all"], self.plan) for key in lists for each in plan.get(key, [])]
        return list(expand(*patterns))

    def is_listed(self, submission, field):
        return any(
            re.search(known["for"], submission) and field in known["fields"] and self.has_note(known)
            for plan in (PLAN["all"], self.plan)
            for known in plan.get("differences", [])
        )

    def has_note(self, known):
        notes = self.report["notes"]
        return any(each["topic"] == known["topic"] and known["says"] in each["difference"] for each in notes)


def site_of(test_class):
    return test_class.__name__.removeprefix("Test").lower()


@pytest.fixture(scope="module")
def moves(request, directory):
    """A future Move for each chosen site. Slurm mostly waits as it starts and stops, so they overlap."""
    groups = {}
    for name in SITES:
        for user, own in PLAN[name]["users"].items():
            groups.setdefault(user, []).extend(own)
    users = {user: directory.user(user, own) for user, own in groups.items()}
    tests = (each for each in request.session.items if each.path == request.path and each.cls)
    stacks = {site_of(each.cls): contextlib.ExitStack() for each in tests}
    threads = len(os.listdir("/proc/self/task"))
    try:
        with ThreadPoolExecutor(3) as pool:
            yield {name: pool.submit(Move, name, users, stack) for name, stack in stacks.items()}
    finally:
        with ThreadPoolExecutor(len(stacks)) as pool:
            closed = [pool.submit(stack.close) for stack in stacks.values()]
        # The directory's namespace cannot be left before that.
        wait_for(lambda: len(os.listdir("/proc/self/task")) <= threads, "the threads to end")
    for each in closed:
        each.result()


@pytest.fixture
def move(request, moves):
    return moves[site_of(request.cls)].result()


def expand(*patterns):
    for pattern in patterns:
        if braces := re.fullmatch(r"(.*?)\{(.*?)\}(.*)", pattern):
            yield from expand(*(braces[1] + word + braces[3] for word in braces[2].split(",")))
        else:
            yield pattern


def submit(engine, user, submissions, *common):
    """The id of each job, or else the words of its refusal."""
    commands = (["sbatch", "--parsable", "--wrap=true", *common, *each.split()] for each in submissions)
    script = "".join(f"{shlex.join(command)} 2>&1; echo @@\n" for command in commands)
    return [answer.strip() for answer in engine.out("sh", input=script, user=user).split("@@")[:-1]]


def waiting_jobs(engine, user, submissions):
    answers = submit(engine, user, submissions, "--begin=now+1hour")
    rows = engine.out("squeue", "-ah", "-o", "|".join(["%F", *FIELDS.values()])).splitlines()
    jobs = {job: dict(zip(FIELDS, values)) for job, *values in (row.split("|") for row in rows)}
    return [{"accepted": answer in jobs, "said": answer} | jobs.get(answer, {}) for answer in answers]


def started_job(engine, job, options):
    """Such as {"cpu": "4", "mem": "8G", "billing": "6"}, once the job has run."""
    assert job.isdigit(), job
    engine.wait_for_state(job, "COMPLETED")
    held = engine.out("squeue", "-h", "-tall", "-j", job, "-O", "tres-alloc:200").lower()
    # Only Slurm names the model of a GPU that was not asked for by model.
    shown = (each for each in held.split(",") if "gpu:" not in each or "--gres=gpu:" in options)
    return {"accepted": True} | dict(each.split("=") for each in shown)


def compare(move, results):
    """`results` has "USER OPTIONS", allot's result and Slurm's for each submission."""
    listed, unlisted = set(), []
    for submission, ours, theirs in results:
        fields = (
            ["accepted"] if ours["accepted"] != theirs["accepted"] else sorted({*ours, *theirs} - {"said"})
        )
        for field in (each for each in fields if ours.get(each) != theirs.get(each)):
            if move.is_listed(submission, field):
                listed.add(submission)
            else:
                unlisted.append(f"{submission}: {field} differs between {ours} and Slurm's {theirs}")
    print(f"{len(results)} submissions, {len(listed)} with a listed difference")
    assert not unlisted, "\n".join(unlisted)


class AnySite:
    def test_slurm_has_no_complaint_about_the_files(self, move):
        as_written = {"SLURM_CONF": move.folder / "slurm.conf"}
        assert move.slurm.run("scontrol", "show", "hostnames", "n1", env=as_written).stderr == ""
        log = (Path(move.slurm.conf).parent / "slurmctld.log").read_text()
        assert not re.findall(
            r"(?im)^.*(?:error|warning).*(?:invalid|ignor|defunct|deprecat|lack|gres).*", log
        )

    def test_the_nodes_are_the_same(self, move):
        columns = ("sinfo", "-ahN", "-o", "%N %R %c %z %m %d %f %G")
        assert set(move.slurm.out(*columns).splitlines()) == set(move.allot.out(*columns).splitlines())

    def test_started_jobs_get_the_same_and_are_billed_alike(self, move):
        runs = [(user, each) for user, patterns in move.plan["runs"].items() for each in expand(*patterns)]
        sides = []
        for engine in (move.allot, move.slurm):
            jobs = [(submit(engine, move.users[user], [options])[0], options) for user, options in runs]
            sides.append([started_job(engine, *each) for each in jobs])
        compare(move, list(zip(map(" ".join, runs), *sides)))

    def test_submissions_fare_alike_or_as_a_note_says(self, move):
        results = []
        for name, user in move.users.items():
            submissions = move.submissions(name)
            both = (waiting_jobs(engine, user, submissions) for engine in (move.allot, move.slurm))
            results += zip((f"{name} {each}" for each in submissions), *both, strict=True)
        compare(move, results)
        assert 0.2 < sum(ours["accepted"] for _, ours, _ in results) / len(results) < 0.8


def test_each_example_has_a_class():
    assert set(map(site_of, AnySite.__subclasses__())) == set(SITES)


class TestPalma(AnySite):
    def test_the_maintenance_is_by_the_sites_clock(self, move):
        shutdown = move.reservations("UTC")["maintenance"]
        assert (shutdown["StartTime"], shutdown["EndTime"]) == ("2030-03-04T07:00:00", "2030-03-06T17:00:00")
        assert "MAINT" in shutdown["Flags"] and shutdown["NodeCnt"] == "19"


class TestKassel(AnySite):
    def test_the_switches_are_the_same(self, move):
        def switches(engine):
            return set(
                re.findall(r"SwitchName=(\S+).* Nodes=(\S+)", engine.out("scontrol", "show", "topology"))
            )

        assert len(switches(move.allot)) == 8 and switches(move.slurm) == switches(move.allot)


class TestLuis(AnySite):
    def test_the_owners_have_their_hours(self, move):
        owners = move.reservations("Europe/Berlin")["owners"]
        start = datetime.datetime.fromisoformat(owners["StartTime"])
        assert start.weekday() < 5 and start.hour == 8 and owners["Duration"] == "12:00:00"
        assert start.replace(tzinfo=ZoneInfo("Europe/Berlin")) < datetime.datetime.now(datetime.UTC) + WEEKEND
        assert {"WEEKDAY", "MAGNETIC"} <= set(owners["Flags"].split(",")) and owners["Groups"] == "institute"


class TestHopper(AnySite):
    def test_a_guest_gets_its_signal_as_its_grace_time_begins(self, move):
        slurm = move.slurm
        if slurm.version() >= (23, 2):  # as the note says
            conf = Path(slurm.conf)
            conf.write_text(conf.read_text().replace("# PreemptParameters=", "PreemptParameters="))
            slurm.run("scontrol", "reconfigure")
        # Without cgroups, Slurm loses a process whose parent has ended.
        script = "trap 'kill $!; echo saved; exit' USR1; sleep 1000 & echo run; wait"
        guest = slurm.sbatch("-qpreempt", "-n128", "--signal=B:USR1", wrap=script, user=move.users["bo"])
        slurm.wait_for_file(f"slurm-{guest}.out")
        slurm.sbatch("-qshort", wrap="true", user=move.users["ada"])
        slurm.wait_for_file(f"slurm-{guest}.out", "saved")


class TestNoctua(AnySite):
    def test_jobs_get_the_sites_variable(self, move):
        assert move.slurm.out("srun", "printenv", "SLURM_PMIX_TMPDIR", user=move.users["ada"]) == "/dev/shm"


class TestCampus(AnySite):
    def test_text_stays_text(self, move):
        assert move.stored("qos", "description", "normal") == ["it`s: `usual` # $(touch pwned); a=b"]
        texts = "it`s: `science` # $(touch pwned) \\ a=b|café: `x`"
        assert move.stored("account", "description,organization", "science") == [texts]
        show = ("srun", "sh", "-c", 'printf "%s|" "$AWKWARD" "$KEPT" "$TWO"')
        said = move.slurm.out(*show, env={"KEPT": ""}, user=move.users["ada"])
        assert said == 'it\'s "$(touch pwned)" `id` \\n # a=b|||'
        assert not [*move.folder.rglob("pwned"), *move.slurm.work.rglob("pwned")]

    def test_the_limits_that_no_one_submission_meets_are_stored(self, move):
        columns = (
            "name,priority,usagefactor,gracetime,grptres,maxtrespu,maxjobspu,maxsubmitpu,maxtrespa,maxjobspa"
        )
        listing = ("sacctmgr", "-nP", "show", "qos", "normal,long,low,gpu", f"format={columns},maxsubmitpa")
        assert sorted(move.slurm.out(*listing).splitlines()) == sorted(move.allot.out(*listing).splitlines())
        assert move.stored("qos", "preempt", "normal") == ["low,low-eve"]  # long never gives way
        assert move.stored("qos", "preemptmode", "low") == ["cancel"]
        assert move.stored("assoc", "share,grpsubmit", "account=science", "user=") == ["70|900"]
        assert move.stored("assoc", "maxjobs,grptres", "account=physics", "user=ada") == ["5|mem=100G"]
        assert move.stored("user", "adminlevel", "boss") == ["Administrator"]

    def test_reservations_repeat_on_their_days_for_their_users(self, move):
        made = move.reservations("Asia/Tokyo")
        assert set(made) == {"course-mon", "course-wed", "project"}
        for day in ("Mon", "Wed"):
            course = made[f"course-{day.lower()}"]
            assert datetime.datetime.fromisoformat(course["StartTime"]).strftime("%a %H:%M") == f"{day} 22:00"
            assert (course["Duration"], set(course["Users"].split(","))) == ("04:00:00", {"sam", "ada"})

    def test_the_health_check_drains_a_node_for_as_long_as_it_fails(self, move):
        script = (move.folder / "health-check.sh").read_text()

        def state_after(check):
            move.slurm.run("sh", input=script.replace("/usr/sbin/nhc", check), env={"SLURMD_NODENAME": "c3"})
            return move.slurm.out("sinfo", "-h", "-pmain", "-nc3", "-o", "%E")

        assert state_after("sh -c 'echo full; exit 1'") == "health check: full"
        assert state_after("true") == "none"
        move.slurm.run("scontrol", "update", "NodeName=c3", "State=DRAIN", "Reason=repair")
        assert state_after("false") == state_after("true") == "repair"
