"""The limits on what users send, and the bounds on what is kept of it."""

import contextlib
import functools
import re
import resource
import signal
import struct

import pytest
from harness import wait_for
from raw_calls import MAX_REQUEST_BYTES, QUERY_PAYLOAD, QUERY_QUEUE, connections, field, request

from .table import Elsewhere, Keeping, Lab, Refusing, Stated

stated = functools.partial(Stated, "reference/limits.md")
HEAD = "#!/bin/sh\n"


def submit(lab, *options, script=HEAD, **more):
    """Options go in the script, where they may be longer than a word of a command line."""
    header = "".join(f"#SBATCH {option}\n" for option in options)
    return lab.attempt("sbatch", "--hold", input=script + header, **more)


def with_environment(lab, size):
    """With --export-file, sbatch adds its umask and the like, whose size is learnt from a refusal."""

    def send(size):
        whole, rest = divmod(size, 1 << 16)
        sizes = [1 << 16] * (whole - 1) + [(1 << 16) + rest]
        lab.write(
            "variables", "".join(f"V{n:03}=".ljust(each - 1, "x") + "\0" for n, each in enumerate(sizes))
        )
        return lab.attempt("sbatch", "-H", "--export-file=variables", lab.write("script", HEAD), "x" * 1000)

    probe = size - 500
    added = int(re.search(r"\d{7}", send(probe))[0]) - probe
    return send(size - added)


def uneven_ranges(count):
    """No two of them make one range with a step."""
    return ",".join(f"{5 * n}-{5 * n + 2}" for n in range(count))


def with_tasks_cancelled(lab, ranges):
    array = lab.sbatch("--hold", input=f"{HEAD}#SBATCH --array=0-8,{uneven_ranges(ranges)[8:]}\n")
    return lab.attempt("scancel", f"{array}_5")


def with_dependencies(lab, count):
    first = lab.sbatch("--hold", f"--array=1-{count}", wrap="true")
    return submit(lab, "--dependency=afterok:" + ":".join(f"{first}_{n + 1}" for n in range(count)))


def only_for_its_size(refusal):
    """No account or feature has such a name, but that is not the limit's doing."""
    return refusal if refusal and "over the limit" in refusal else None


def named(option):
    return lambda lab, size: only_for_its_size(submit(lab, f"{option}={'a' * size}"))


def with_nesting(lab, depth):
    refusal = submit(lab, f"--constraint={'(' * depth}a{')' * depth}")
    return refusal if "parentheses" in refusal else None


def with_tasks(lab, count):
    with contextlib.closing(Lab(cpus=8192, memory="9000G")) as wide:
        return submit(wide.start_capped(), "--nodes=1", f"--ntasks={count}")


def with_tasks_of_a_step(lab, count):
    return lab.attempt("srun", "--overcommit", "-N1", f"-n{count}", "-i", "none", "-o", "none", "true")


def with_request_of(lab, size):
    with connections(lab, 1, request(QUERY_QUEUE, size=size)) as [connection]:
        answer = connection.recv(1 << 16).decode(errors="replace")
    return answer if "over the limit" in answer else None


def with_connections(hard_limit):
    def reach(_, count):
        own_limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        if own_limits[1] < hard_limit:
            pytest.skip(f"needs a hard limit of {hard_limit} open files")
        resource.setrlimit(resource.RLIMIT_NOFILE, (own_limits[1],) * 2)
        try:
            with contextlib.closing(Lab()) as lab:
                lab.start_capped("prlimit", f"--nofile={hard_limit}")
                with connections(lab, count - 1):
                    return lab.attempt("squeue")
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, own_limits)

    return reach


def with_bytes_in_transit(lab, size):
    """Requests that each lack their last bytes leave no room for a whole one."""
    unfinished = struct.pack("<I", MAX_REQUEST_BYTES).ljust(MAX_REQUEST_BYTES, b"\0")
    with connections(lab, size // MAX_REQUEST_BYTES, unfinished):
        return wait_for(lambda: lab.attempt("squeue"), "the daemon to have read it all")


def with_host_name(lab, size):
    state = lab.work / f"head{size}"
    return lab.attempt(
        "allot", "init", "--state", state, "--no-start", "--listen=127.0.0.1", f"--name={'h' * size}"
    )


def check_command_line(lab, size):
    job = lab.sbatch("--hold", lab.write("script", HEAD), "x" * size)
    assert len(lab.out("sacct", "-nPX", "-j", job, "-o", "SubmitLine")) == size


def check_dependencies_shown(lab, short):
    def shown_after_one_is_met(count):
        first = lab.sbatch("--hold", f"--array=1-{count}", wrap="true")
        tasks = ":".join(f"{first}_{n + 1}" for n in range(count))
        follower = lab.sbatch(f"--dependency=afterany:{tasks}", wrap="true")
        lab.run("scancel", f"{first}_1")
        return lab.out("squeue", "-h", "-j", follower, "-o", "%E").count("afterany")

    assert shown_after_one_is_met(short) == short - 1
    assert shown_after_one_is_met(short + 1) in (short, short + 1)


def check_wait_for_an_answer(lab, seconds):
    lab.daemon.send_signal(signal.SIGSTOP)
    try:
        assert "timed out" in lab.attempt("squeue", timeout=2 * seconds)
    finally:
        lab.daemon.send_signal(signal.SIGCONT)


def check_warnings(lab, count):
    job = lab.sbatch("--hold", input=f"{HEAD}true\n" + "#SBATCH --time=5\n" * (count + 1))
    with connections(lab, 1, request(QUERY_PAYLOAD, field(1, job))) as [connection]:
        assert connection.recv(1 << 20).count(b"this is ignored") == count


def check_pipe_to_doctor(lab, _):
    assert "is over 1 GiB" in lab.attempt("sh", "-c", "yes 'step done' | allot doctor --exit-code=0 --log -")


def with_slurm_that(script, says, **variables):
    def check(lab, _):
        (lab.work / "slurm").mkdir(exist_ok=True)
        for command in ("scontrol", "squeue", "sinfo", "sacct", "sacctmgr", "sprio", "sshare"):
            lab.write(f"slurm/{command}", f"{HEAD}exec {script}\n")
        path = {"PATH": f"{lab.work}/slurm:{lab.environment()['PATH']}"}
        assert says in lab.refusal(
            "prlimit", f"--data={8 << 30}", "allot", "why", "--slurm", 1, env=path | variables
        )

    return check


NAME = stated("A name, comment, account, QOS or constraint", "1,024 bytes")
RANGES = stated("Evenly spaced ranges", "20,000")
TASKS = stated("Tasks of a job or a step on one node", "4,096")
CONNECTED = "One user's commands connected at once"
CORE = "unit/core/limits_test.cpp"

LIMITS = {
    "script": Refusing(
        stated("A job script", "4 MiB"),
        lambda lab, n: submit(lab, script=HEAD.ljust(n, "\n")),
        "limit of 4 MiB",
    ),
    "environment": Refusing(stated("A job's environment", "2 MiB"), with_environment, "2097153.* 2097152"),
    "array index": Refusing(
        stated("An array's highest index", "4,000,000"), lambda lab, n: submit(lab, f"-a 0-{n}"), "4000000"
    ),
    "array ranges": Refusing(RANGES, lambda lab, n: submit(lab, f"-a {uneven_ranges(n)}"), "20001 .* 20000"),
    "array ranges after scancel": Refusing(RANGES, with_tasks_cancelled, "20001 .* 20000"),
    "dependencies": Refusing(stated("Dependencies of a job", "10,000"), with_dependencies, "10000"),
    **{
        option[2:]: Refusing(NAME, named(option), "1025 is over the limit of 1024")
        for option in ("--job-name", "--comment", "--account", "--qos", "--constraint")
    },
    "path": Refusing(
        stated("A path", "4,096 bytes"),
        lambda lab, n: submit(lab, f"-o {'/a' * (n // 2)}{'a' * (n % 2)}"),
        "4096",
    ),
    "constraint nesting": Refusing(stated("Nesting in a constraint", "16"), with_nesting, "16"),
    "host list": Refusing(
        stated("Names in a host list", "262,144"),
        lambda lab, n: lab.attempt("scontrol", "show", "hostnames", f"n[1-{n}]"),
        "262144",
    ),
    "tasks of a job": Refusing(TASKS, with_tasks, "4096"),
    "tasks of a step": Refusing(TASKS, with_tasks_of_a_step, "4096", dear_at_value=True),
    "steps": Elsewhere(stated("Steps of a job", "100,000"), CORE, "StepsOfAJob"),
    "unfinished jobs": Elsewhere(stated("Unfinished jobs", "2,000,000"), CORE, "UnfinishedJobs"),
    "request": Refusing(
        stated("One request to the daemon", "16 MiB"), with_request_of, "16777217 .* 16777216"
    ),
    "connections": Refusing(stated(CONNECTED, "10,000"), with_connections(20_000), "limit of 10000 commands"),
    "calls": Elsewhere(
        stated("One user's calls", "32"), "faults/test_bad_clients.py", "test_too_many_that_never_read"
    ),
    "bytes in transit": Refusing(
        stated("One user's requests in transit", "256 MiB"),
        with_bytes_in_transit,
        "limit of 268435456 bytes",
        can_be_met=False,
    ),
    "streams": Elsewhere(
        stated("One user's streams", "as many as commands"),
        "faults/test_limits.py",
        "test_streams_of_one_user",
    ),
    "processes": Elsewhere(
        stated("One user's processes", "three quarters"), "faults/test_processes.py", "forks_without_end"
    ),
    "in transit to a job": Elsewhere(
        stated("What a job's commands have", "64 MiB"),
        "security/test_one_host.py",
        "test_unfinished_messages",
    ),
    "strangers": Elsewhere(
        stated("shown no certificate", "1,024"),
        "security/test_hosts_and_strangers.py",
        "test_strangers_cannot_use_up",
    ),
    "host name": Refusing(stated("A host's name", "64 bytes"), with_host_name, "up to 64"),
    "report": Elsewhere(stated("An agent's report", "1 MiB"), "unit/cluster/hub_test.cpp", '"too long"'),
    "finished jobs": Elsewhere(
        stated("A finished job in", "300 s, and the latest 20,000"), CORE, "FinishedJobs"
    ),
    "command line": Keeping(stated("A command line kept", "8,192 bytes"), check_command_line),
    "samples": Elsewhere(
        stated("Samples of a run", "256"), "unit/supervisor/measures_test.cpp", "StaysBounded"
    ),
    "forecasts": Elsewhere(stated("Waiting jobs with a", "2,000 shapes"), CORE, "WaitingJobsWithAForecast"),
    "dependencies shown": Keeping(stated("dependencies, as shown", "more than 64"), check_dependencies_shown),
    "wait": Keeping(stated("A command's wait for an answer", "60 s"), check_wait_for_an_answer, dear=True),
    "warnings": Keeping(stated("Warnings of `sbatch`", "50"), check_warnings),
    "log": Elsewhere(
        stated("reads of a log", "4 MiB at each end"),
        "e2e/answers/test_doctor_logs.py",
        "both_ends_of_a_huge_log",
    ),
    "log from a pipe": Keeping(stated("reads of a log", "1 GiB"), check_pipe_to_doctor, dear=True),
    "history": Elsewhere(
        stated("| The history |", "keep_history"), "e2e/daemon/test_retention.py", "test_old_jobs_go"
    ),
    "Slurm's time": Keeping(stated("A command of", "30 s"), with_slurm_that("sleep 100", "30 s"), dear=True),
    "Slurm's output": Keeping(
        stated("A command of", "1 GiB"),
        with_slurm_that("cat /dev/zero", "printed too much", ALLOT_SLURM_TIMEOUT=300),
        dear=True,
    ),
}
