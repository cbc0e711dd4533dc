"""allot's answers on a real Slurm, as an ordinary user who has only the one file."""

import contextlib
import json
import tarfile
import time

import pytest

from centre import Centre
from harness import wait_for
from harness.answers import answer, hold
from harness.programs import prefix

ODD_NAME = "a|b\nc \"d\" 'e',f\x1fg NumNodes=7-9 ExcNodeList=n[1-2]"
CACHE_LIFE_S = 10
COMMANDS = "squeue sinfo scontrol sacct sacctmgr sprio sshare sbatch".split()


@pytest.fixture(scope="module")
def shared_centre(directory):
    with contextlib.closing(Centre(directory)) as made:
        # Slurm's shortest limit is a minute, which passes during the other tests.
        made.timed_out = made.sbatch("-p", "side", "-t", 1, wrap="echo working; sleep 3000")
        yield made


@pytest.fixture
def centre(shared_centre):
    with shared_centre.cleared_afterwards():
        yield shared_centre


def follow(centre, job, advice):
    """Types the command, as its owner. The job must then start."""
    centre.run("sh", "-c", advice["command"])
    wait_for(lambda: "RUNNING" in centre.states(job), lambda: f"{advice} to work: {centre.reason(job)}")


def suggestion(said, option):
    found = [each for each in said["suggestions"] if any(word.startswith(option) for word in each["options"])]
    assert found and found[0]["starts_now"], said
    return found[0]


def ended(centre, *options, **more):
    return centre.accounted(centre.sbatch(*options, **more))


def test_why_for_resources(centre):
    busy = centre.running("-N2", "--ntasks-per-node=12", "-t", 120, "-J", ODD_NAME, user=centre.bob)
    job = centre.waiting("Resources", "-c", 8, "-t", 30, "-J", ODD_NAME)
    said = answer(centre, "why", job)
    assert (said["engine"], said["reason"], said["state"]) == ("slurm", "Resources", "PENDING")
    assert "2 have too few free CPUs (n[1-2])" in said["explanation"]
    assert f"{busy} (bob)" in said["explanation"]
    ends = int(centre.out("squeue", "-h", "-j", busy, "-o", "%e", env={"SLURM_TIME_FORMAT": "%s"}))
    assert abs(said["start_time"] - ends) <= 60
    advice = suggestion(said, "--cpus-per-task=4")
    assert advice["confirmed"]
    follow(centre, job, advice)
    assert "is running" in answer(centre, "why", job)["explanation"]  # and not what the cache has


@pytest.mark.parametrize(
    "options, lowered",
    [
        (["-n", 12], "--ntasks=8"),
        (["-N", "1-2", "-n", 10], "--ntasks=8"),
        (["-n", 2, "-c", 6], "--cpus-per-task=4"),
        (["--mem=60G"], "--mem=50G"),
        (["-c", 2, "--mem-per-cpu=30G"], "--mem-per-cpu=25G"),
    ],
)
def test_each_kind_of_change_works_with_slurms_scontrol(centre, options, lowered):
    centre.running("-N2", "--ntasks-per-node=12", "-t", 120, user=centre.bob)
    job = centre.waiting("Resources", *options, "-t", 30)
    follow(centre, job, suggestion(answer(centre, "why", job), lowered))


def test_fewer_nodes_another_partition_and_what_only_a_new_job_can_have(centre):
    centre.running("-w", "n1", "--exclusive", "-t", 120, user=centre.bob)
    job = centre.waiting("Resources", "-N", 2, "-n", 2, "-t", 30)
    follow(centre, job, suggestion(answer(centre, "why", job), "--nodes=1"))
    job = centre.waiting("Resources", "-N", 1, "--ntasks-per-node=15", "-t", 30)
    said = answer(centre, "why", job)
    assert (
        "With --ntasks-per-node=14 it starts now. Slurm does not let you change that" in said["explanation"]
    )
    follow(centre, job, suggestion(said, "--partition=side"))
    centre.run("scancel", job)


@pytest.mark.parametrize("options", [["-c", 8], ["-n", 12], ["-N", 2, "-n", 12], ["--mem=60G"]])
def test_a_change_is_offered_only_if_the_jobs_srun_survives_it(centre, options):
    centre.running("-N2", "--ntasks-per-node=12", "-t", 120, user=centre.bob)
    job = centre.waiting("Resources", *options, "-t", 30, wrap="srun true && echo stepped")
    said = answer(centre, "why", job)
    changes = [each for each in said["suggestions"] if "--partition=side" not in each["options"]]
    if "-n" in options and centre.version() < (26, 0):
        assert changes == [] and "so that takes a new job" in said["explanation"]
    else:
        centre.run("sh", "-c", changes[0]["command"])
        assert centre.output_of(job) == "stepped\n"


def test_a_waiting_srun_is_not_resized(centre):
    centre.running("-N2", "--ntasks-per-node=12", "-t", 120, user=centre.bob)
    centre.popen("srun", "-c", 8, "-t", 30, "true")
    wait_for(lambda: "Resources" in centre.out("squeue", "-h", "-o", "%r"))
    said = answer(centre, "why")
    assert [each["options"] for each in said["suggestions"]] == [["--partition=side"]]
    assert "With --cpus-per-task=4 it starts now. Its srun or salloc would still ask" in said["explanation"]


def test_a_suspended_and_a_requeued_job(centre):
    job = centre.running("-t", 30)
    centre.admin("scontrol", "suspend", job)
    wait_for(lambda: centre.out("sacct", "-nPX", "-j", job, "-o", "State") == "SUSPENDED")
    assert "is suspended after" in answer(centre, "doctor", job)["summary"]
    ran = int(centre.out("sacct", "-nPX", "-j", job, "-o", "ElapsedRaw"))
    assert answer(centre, "cost", job)["billed_hours"] == pytest.approx(ran / 3600, abs=1e-6)
    centre.admin("scontrol", "resume", job)
    centre.admin("scontrol", "requeue", job)
    wait_for(lambda: centre.states(job) == ["PENDING"] and centre.reason(job) == "BeginTime")
    assert "was preempted or requeued" in answer(centre, "why", job)["explanation"]
    assert "back in the queue, after 1 earlier run" in answer(centre, "doctor", job)["summary"]


def test_each_part_of_a_heterogeneous_job_is_said_to_be_one(centre):
    job = centre.sbatch("-c", 1, ":", "-c", 8, input="#!/bin/sh\nsleep 1\n")
    centre.wait_for_end(job)
    centre.accounted(job)
    costs = [answer(centre, "cost", f"{job}+{part}") for part in (0, 1)]
    assert [each["billing"] for each in costs] == [1, 9]
    assert all("heterogeneous" in " ".join(each["gaps"]) for each in costs)


def test_fit_types_no_command_again_whose_quotes_are_lost(centre):
    centre.write("quick.sh", "#!/bin/sh\nsleep 1\n")
    jobs = [centre.sbatch(*words) for words in (["quick.sh", "arg one"], ["--comment=run 1", "quick.sh"])]
    for job in jobs:
        wait_for(lambda: centre.out("sacct", "-nPX", "-j", centre.accounted(job), "-o", "SubmitLine"))
        assert answer(centre, "fit", job)["command"] is None


def test_uneven_shares_are_found_from_the_nodes(centre):
    centre.running("-n", 20, "-t", 120, user=centre.bob)
    free = {int(cpus.split("/")[1]) for cpus in centre.out("sinfo", "-hN", "-p", "main", "-o", "%C").split()}
    job = centre.waiting("Resources", "-c", 16, "-t", 30)
    follow(centre, job, suggestion(answer(centre, "why", job), f"--cpus-per-task={max(free)}"))


def test_why_for_priority(centre):
    centre.running("-N1", "-c", 16, "-t", 120, user=centre.bob)
    ahead = centre.waiting("Resources", "-N2", "-c", 4, "-t", 600, "-q", "high", user=centre.bob)
    # It would fit beside the job ahead, but Slurm keeps whole nodes for that.
    job = centre.waiting("Priority", "-t", 300)
    said = answer(centre, "why", job)
    assert said["reason"] == "Priority"
    assert "1 job is ahead on the priority of their QOS" in said["explanation"]
    assert f"Room is kept for job {ahead}" in said["explanation"]
    advice = suggestion(said, "--time=1:45:00")
    follow(centre, job, advice)
    assert centre.states(ahead) == ["PENDING"]


def test_why_for_a_limit_of_a_qos(centre):
    first = centre.running("-q", "small", "-c", 6, "-t", 60)
    job = centre.waiting("QOSMaxCpuPerUserLimit", "-q", "small", "-c", 4, "-t", 60)
    said = answer(centre, "why", job)
    assert "is at a limit" in said["explanation"] and f"{first} (yours)" in said["explanation"]
    options = [each["options"] for each in said["suggestions"]]
    assert ["--qos=normal"] in options and ["--qos=high"] not in options
    follow(centre, job, suggestion(said, "--cpus-per-task=2"))


def test_why_for_a_job_that_slurm_keeps_for_ever(centre):
    job = centre.waiting("QOSMaxWall", "-q", "brief", "-t", 45)
    said = answer(centre, "why", job)
    assert "never start as it is" in said["explanation"]
    follow(centre, job, suggestion(said, "--time="))
    job = centre.waiting("PartitionTimeLimit", "-t", "3-0")
    follow(centre, job, suggestion(answer(centre, "why", job), "--time="))


def test_a_rule_that_is_not_modelled_is_named_and_no_change_is_guessed(centre):
    centre.admin("sacctmgr", "-i", "modify", "qos", "budget", "set", "GrpTRESMins=cpu=0")
    job = centre.waiting("QOSGrpCPUMinutesLimit", "-q", "budget", "-t", 600)
    said = answer(centre, "why", job)
    assert "budget of computing time" in said["explanation"]
    assert said["suggestions"] == []
    assert any("GrpTRESMins" in gap for gap in said["gaps"])
    assert "GrpTRESMins=cpu=0" in centre.out("sh", "-c", said["next_steps"][0]["command"])


def test_why_for_a_dependency(centre):
    first = centre.running("-t", 60)
    job = centre.waiting("Dependency", f"--dependency=afterok:{first}", "-t", 5)
    said = answer(centre, "why", job)
    assert f"Job {first} must succeed: it is running" in said["explanation"]
    assert "it would start at once" in said["explanation"]
    follow(centre, job, said["next_steps"][-1])


def test_why_for_a_failed_dependency_and_a_hold(centre):
    first = centre.sbatch("--hold", wrap="exit 1")
    job = centre.waiting("Dependency", f"--dependency=afterok:{first}", "-t", 5)
    assert "it is waiting itself, as JobHeldUser" in answer(centre, "why", job)["explanation"]
    centre.run("sh", "-c", answer(centre, "why", first)["next_steps"][0]["command"])
    wait_for(lambda: centre.reason(job) == "DependencyNeverSatisfied")
    assert f"Job {first} had to succeed, and it did not" in answer(centre, "why")["explanation"]


def test_why_for_maintenance(centre):
    centre.admin(
        *"scontrol create reservation ReservationName=repair StartTime=now+1hour Duration=120".split(),
        *"Nodes=n[1-2] Users=root Flags=MAINT,IGNORE_JOBS".split(),
    )
    try:
        job = centre.waiting("ReqNodeNotAvail", "-t", 180)
        said = answer(centre, "why", job)
        assert "would run into the maintenance repair: it asks for 3 h" in said["explanation"]
        follow(centre, job, suggestion(said, "--time=0:55:00"))
    finally:
        centre.admin("scontrol", "delete", "reservation=repair")


def test_why_for_a_drained_node(centre):
    centre.admin("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=bad fan|x State=IDLE")
    try:
        job = centre.waiting("", "-w", "n2", "-t", 10)
        wait_for(lambda: centre.reason(job) != "None")
        said = answer(centre, "why", job)
        assert 'n2 is drained: "bad fan|x State=IDLE"' in said["explanation"]
    finally:
        centre.admin("scontrol", "update", "NodeName=n2", "State=RESUME")


def test_why_for_an_array(centre):
    job = centre.sbatch("--array=1-9:2%2", "-t", 30, wrap="exec sleep 3000")
    wait_for(lambda: "JobArrayTaskLimit" in centre.reason(job))
    said = answer(centre, "why", job)
    assert "allows 2 at once" in said["explanation"] and "2 running jobs" in said["explanation"]
    assert "is running" in answer(centre, "why", f"{job}_3")["explanation"]


def test_anybody_may_ask_why_but_not_for_a_diagnosis(centre):
    centre.running("-N2", "--exclusive", "-t", 60)
    job = centre.waiting("Resources", "-t", 5)
    assert answer(centre, "why", job, user=centre.bob)["reason"] == "Resources"
    assert "another user's" in centre.refusal("allot", "doctor", job, user=centre.bob)


def test_calls_are_few_and_a_second_question_spares_the_controller(centre):
    centre.running("-N2", "--ntasks-per-node=12", "-t", 120, user=centre.bob)
    job = centre.waiting("Resources", "-c", 8, "-t", 30)
    log = centre.write("calls", "", 0o666)
    logged = centre.wrap_commands(**{name: f'echo "{name} $*" >>{log}; exec $real "$@"' for name in COMMANDS})
    hostile = {
        "SQUEUE_FORMAT2": "Name",
        "SQUEUE_STATES": "R",
        "SLURM_TIME_FORMAT": "relative",
        "SBATCH_QOS": "no",
    }
    began = time.monotonic()
    first = answer(centre, "why", job, env=logged | hostile)
    calls = log.read_text().splitlines()
    tests = [call for call in calls if call.startswith("sbatch")]
    assert len(calls) - len(tests) <= 11 and len(tests) <= 5
    assert all(call.startswith("sbatch --test-only") for call in tests)
    log.write_text("")
    again = answer(centre, "why", job, env=logged)
    if time.monotonic() - began < CACHE_LIFE_S:  # as it is, but on a very busy machine
        assert all(str(job) in call or "--test-only" in call for call in log.read_text().splitlines())
    assert [each["command"] for each in again["suggestions"]] == [
        each["command"] for each in first["suggestions"]
    ]
    cache = centre.folder / f"xdg-run/{centre.ann.uid}/allot-slurm"
    assert {path.stat().st_mode & 0o077 for path in [cache, *cache.iterdir()]} == {0}


@pytest.mark.parametrize(
    "squeue, complaint",
    [
        ("exec sleep 600", "squeue did not answer within 2 s"),
        (
            "echo 'slurm_load_jobs error: Socket timed out on send/recv operation' >&2; exit 1",
            "Socket timed out",
        ),
        ('$real "$@" | head -c 100', "cannot read"),
        ('echo Welcome; $real "$@"', "cannot read"),
        ('$real "$@" | sed s/5:00/soon/', "TimeLimit that allot cannot read: 'soon'"),
        ("kill -SEGV $$", "died of signal 11"),
    ],
)
def test_a_command_that_fails_gives_an_error_and_no_answer(centre, squeue, complaint):
    job = centre.sbatch("--hold", "-t", 5, wrap="true")
    env = centre.wrap_commands(squeue=squeue) | ({"ALLOT_SLURM_TIMEOUT": 2} if "sleep" in squeue else {})
    assert complaint in centre.refusal("allot", "why", job, env=env)


def test_allots_own_commands_are_never_taken_for_slurm(centre):
    job = centre.sbatch("--hold", wrap="true")
    own = prefix() / "bin"
    if not (own / "squeue").exists():
        pytest.skip("allot's own squeue is not built")
    linked = {"PATH": f"{own}:/usr/bin:/bin"}
    wrapped = centre.wrap_commands(**{name: f'exec {own}/{name} "$@"' for name in COMMANDS})
    for env in linked, wrapped:
        assert answer(centre, "why", job, env=env)["reason"] == "JobHeldUser"
    alone = centre.run(own / "allot", "why", "--slurm", job, env={"PATH": own}, check=False)
    assert "Slurm's own squeue is not on PATH" in alone.stderr


def test_a_named_cluster_of_allots_comes_first_unless_slurm_is_asked_for(centre):
    job = centre.sbatch("--hold", wrap="true")
    env = {"ALLOT_SOCKET": centre.work / "absent.sock"}
    assert "absent.sock" in centre.refusal("allot", "why", job, env=env)
    assert answer(centre, "why", "--slurm", job, env=env)["engine"] == "slurm"


def test_doctor_finds_a_hidden_failure(centre):
    job = ended(
        centre,
        "-J",
        ODD_NAME,
        "-o",
        "hidden-%j.log",
        wrap="/usr/bin/python3 -c 'import no_such_module'; echo done",
    )
    said = answer(centre, "doctor", job)
    assert said["verdict"] == "suspect"
    assert "no_such_module" in said["findings"][0]["evidence"]


def test_doctor_finds_a_segfault(centre):
    crash = "/usr/bin/python3 -c 'import ctypes; ctypes.string_at(0)'"
    for wrap in crash, f"exec {crash}", f"srun {crash}":
        said = answer(centre, "doctor", ended(centre, wrap=wrap))
        assert (said["verdict"], said["findings"][0]["name"]) == ("failed", "segfault"), wrap
        assert "exit status 139" in said["summary"]  # which 22.05's sacct shows as 11


def test_doctor_on_healthy_cancelled_and_unlaunched_jobs(centre):
    assert answer(centre, "doctor", ended(centre, wrap="srun echo fine"))["verdict"] == "healthy"
    job = centre.running()
    centre.run("scancel", job)
    assert "cancelled by ann" in answer(centre, "doctor", centre.accounted(job))["findings"][0]["cause"]
    job = ended(centre, "-o", "/proc/none/out", wrap="true")
    assert answer(centre, "doctor", job)["findings"][0]["name"] == "output-not-opened"


def test_doctor_on_an_array(centre):
    job = centre.sbatch("--array=1-4", wrap='[ "$SLURM_ARRAY_TASK_ID" != 3 ] || no-such-program')
    centre.wait_for_end(job)
    finding = answer(centre, "doctor", centre.accounted(job))["findings"][0]
    assert (finding["tasks"], "no-such-program" in finding["evidence"]) == ("3", True)


def test_fit_and_cost_agree_with_sacct_and_sshare(centre):
    centre.write(
        "big.sh", f"#!/bin/sh\n#SBATCH -c 4 --mem=8G -t 60\n{hold(300, 'import time; time.sleep(4)')}\n"
    )
    job = ended(centre, "big.sh")
    wait_for(lambda: centre.out("sacct", "-nPX", "-j", job, "-o", "SubmitLine"))
    rows = centre.out(
        "sacct", "-nP", "--noconvert", "-j", job, "-o", "MaxRSS,ElapsedRaw,AllocTRES"
    ).splitlines()
    _, elapsed, held = rows[0].split("|")
    peak = int(rows[1].split("|")[0])
    fit = answer(centre, "fit", job)
    assert fit["peak_memory_bytes"] == peak > 300 << 20
    assert fit["options"] == [fit["options"][0], "--time=0:01:00", "--cpus-per-task=1"]
    assert peak < int(fit["options"][0].removeprefix("--mem=")[:-1]) << 20 < 1.2 * peak
    assert any("MaxRSS" in gap for gap in fit["gaps"])
    assert answer(centre, "fit", "big.sh")["options"] == fit["options"]

    def shares():
        return centre.out("sshare", "-nP", "-U", "-o", "RawUsage,FairShare")

    before, cost, after = shares(), answer(centre, "cost", job), shares()
    assert f"billing={cost['billing']}," in held and cost["billing"] == 6
    assert cost["billed_hours"] == pytest.approx(6 * int(elapsed) / 3600)
    standing = cost["standing"]
    assert f"{round(standing['usage_hours'] * 3600)}|{standing['fair_share']:.6f}" in (before, after)

    again = int(centre.out("sh", "-c", fit["command"]).split()[-1])
    assert answer(centre, "doctor", centre.accounted(again))["verdict"] == "healthy"


def test_fit_adds_up_the_tasks_on_a_node(centre):
    centre.write("task.sh", f"#!/bin/sh\n{hold(100, 'import time; time.sleep(4)')}\n")
    job = ended(centre, "-n", 3, "-N", 1, wrap="srun task.sh")
    assert 300 << 20 < answer(centre, "fit", job)["peak_memory_bytes"] < 400 << 20


def test_check_has_slurms_verdict_and_submits_nothing(centre):
    centre.write("good.sh", "#!/bin/bash\n#SBATCH -c 4 --mem=8G -t 30 --exclusive=user\n#SBTACH -N 2\ntrue\n")
    said = answer(centre, "check", "good.sh")
    assert (said["accepted"], said["billing"], said["most_hours"]) == (True, 6, 3)
    assert [each["line"] for each in said["warnings"]] == [3]
    refused = centre.run("allot", "check", "--slurm", "-c", 17, "good.sh", check=False)
    assert refused.returncode == 1
    assert "Requested node configuration is not available" in refused.stdout
    assert "nearest request that fits" in refused.stdout
    for_ever = centre.run("allot", "check", "-t", "3-0", "good.sh", check=False).stdout
    assert "1-00:00:00" in for_ever and "would start" not in for_ever
    centre.write("dos.sh", "#!/bin/bash\r\ntrue\r\n")
    assert "DOS line breaks" in centre.run("allot", "check", "dos.sh", check=False).stdout
    assert centre.admin("squeue", "-h", "-p", "main") == ""


def test_report_and_simulate(centre):
    job = ended(centre, wrap="echo hello; exit 3")
    archive = answer(centre, "report", job)["archive"]
    with tarfile.open(centre.work / archive) as packed:
        files = {
            each.name.split("/")[-1]: packed.extractfile(each).read() for each in packed if each.isfile()
        }
    assert files["stdout.log"] == b"hello\n" and b"exit 3" in files["script.sh"]
    assert json.loads(files["record.json"])["user"] == "ann"
    replay = centre.run("allot", "simulate", "history", "--policy", "fcfs,easy")
    assert "fcfs" in replay.stdout and "last 30 days" in replay.stderr


def test_doctor_finds_a_time_out(centre):
    said = answer(centre, "doctor", centre.accounted(centre.timed_out))
    assert (said["verdict"], said["findings"][0]["name"]) == ("failed", "time-limit")
    assert "DUE TO TIME LIMIT" in said["findings"][0]["evidence"]
    assert "--time=0:02:00" in answer(centre, "fit", centre.timed_out)["options"]
