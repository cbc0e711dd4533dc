"""`allot doctor --log`, with no cluster: each failure that a log shows, and what only looks like it."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest

from harness.programs import ROOT, base_environment

CASES = tomllib.loads(Path(__file__).with_name("failure_logs.toml").read_text())["case"]
# The findings of each entry. The numbers that are missing need a record, and are in tests/unit/advice and
# test_doctor.py.
NAMES = {
    1: "out-of-memory",
    2: "killed",
    4: "java-heap",
    5: "stack-overflow",
    6: "allocation-refused",
    7: "shared-memory-full",
    8: "gpu-memory",
    9: "collective-timeout",
    10: "no-gpu",
    11: "gpu-build",
    12: "gpu-hardware",
    13: "port-in-use",
    14: "time-limit",
    15: "preempted",
    16: "node-failure",
    17: "cancelled step-cancelled",
    18: "unkillable",
    19: "module-hidden module-unknown",
    20: "conda-not-set-up",
    21: "package-missing",
    22: "command-not-found not-executable",
    23: "wrong-shell",
    24: "windows-line-ends",
    25: "spooled-script",
    26: "library-missing library-too-old",
    27: "ucx-shared-memory",
    28: "ud-qp-warning",
    29: "mpi-tmp-warning",
    30: "dead-rank",
    31: "launch-too-large",
    32: "mpi-mismatch all-rank-zero",
    33: "too-many-threads",
    35: "inherited-variables",
    37: "folder-not-on-node",
    38: "over-quota disk-full",
    39: "file-locked no-file-locks",
    40: "no-network",
    41: "illegal-instruction",
    42: "segfault traceback aborted gave-up mpi-abort task-failed",
    43: "licence-seats licence-server licence-checkout",
    46: "bad-account",
    47: "policy-limit",
    48: "no-such-nodes",
    50: "controller-busy",
}


@pytest.fixture
def doctor(tmp_path):
    def run(*words, log=None, check=True, **options):
        if log is not None:
            (tmp_path / "job.out").write_bytes(log if isinstance(log, bytes) else log.encode())
            words = ("--log", "job.out", *words)
        environment = base_environment() | {"ALLOT_SOCKET": str(tmp_path / "none")}
        command = ["allot", "doctor", *map(str, words)]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, check=check, timeout=60, **options
        )

    return run


@pytest.fixture
def diagnose(doctor):
    return lambda log, code, *words: json.loads(doctor("--json", "--exit-code", code, *words, log=log).stdout)


def failures(answer):
    return [each["name"] for each in answer["findings"] if each["kind"] == "failure"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['entry']}-{case['kind']}-{case['about']}")
def test_each_log_gets_its_verdict_and_first_cause(case, diagnose):
    answer = diagnose(case["log"], case["exit"])
    assert answer["verdict"] == case["verdict"]
    assert all(each["cause"] and each["evidence"] and each["remedy"] for each in answer["findings"])
    if case["entry"] == 0:
        assert failures(answer) in ([[]] if case["exit"] == 0 else [["unknown"], ["fatal-message"]])
    elif case["kind"] == "match":
        assert answer["findings"][0]["name"] in NAMES[case["entry"]].split()
    else:
        assert not set(failures(answer)) & set(NAMES[case["entry"]].split())


def test_every_entry_has_a_match_and_a_look_alike():
    assert {(entry, kind) for entry in NAMES for kind in ("match", "alike")} <= {
        (c["entry"], c["kind"]) for c in CASES
    }


TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 9, in {}\n{}\n'
FOOTER = "Job ID: 7\nNode: n1\nResults are in out/\n"


@pytest.mark.parametrize(
    "log, name",
    [
        (TRACEBACK.format("<module>", "KeyError: 'x'") + FOOTER, "traceback"),
        (TRACEBACK.format("<module>", "RuntimeError: CUDA out of memory.") + FOOTER, "gpu-memory"),
        (TRACEBACK.format("load", "KeyError: 'x'") + FOOTER, None),
        ("ERROR on item 3\n" + TRACEBACK.format("<module>", "KeyError: 'x'") + FOOTER, None),
        ("python3: can't open file '/w/trian.py': [Errno 2] No such file or directory\n", "file-missing"),
        ("job.sh: line 9: cd: /scratch/x: No such file or directory\n", "file-missing"),
        ("rm: cannot remove 'old.out': No such file or directory\n", None),
        ("FATAL:   could not open image /w/x.sif\n", "fatal-message"),
        ("Fatal error:\nThere is no domain decomposition for 64 ranks\n", "fatal-message"),
        ("Fatal errors: 0\n", None),
        ('Out of memory. Type "help memory" for your options.\n', "allocation-refused"),
        ("ERROR: LoadError: OutOfMemoryError()\n", "allocation-refused"),
        ('Cannot load module "GCC/12" because these module(s) are loaded: GCC/11\n', "module-conflict"),
        ("EnvironmentNameNotFound: torch2\nModuleNotFoundError: No module named 'torch'\n", "conda-unknown"),
        ("RuntimeError: CUDA error: an illegal instruction was encountered\n", "gpu-kernel"),
        ("Error: protect(): protection stack overflow\nExecution halted\n", "gave-up"),
        ("trapFpe: Floating point exception trapping enabled (FOAM_SIGFPE).\n", None),
        ("Downloading dataset: Stack Overflow questions\n", None),
        ("Installing signal handlers for SIGSEGV, SIGABRT\n", None),
        ("tests/test_sig.py::test_handler[SIGILL] PASSED\n", None),
    ],
)
def test_a_job_that_exits_with_0_is_doubted_only_with_cause(diagnose, log, name):
    assert failures(diagnose(log, 0)) == ([name] if name else [])


def test_the_message_that_ended_the_program_is_quoted(diagnose):
    of_r = "Error in file(f) : cannot open\nCalls: read.csv\nIn addition: Warning message:\nExecution halted"
    assert "Error in file(f)" in str(diagnose(of_r, 1)["findings"][0]["evidence"])
    two = "using json\n".join(TRACEBACK.format("<module>", each) for each in ("KeyError: 1", "OSError: 2"))
    assert "OSError: 2" in str(diagnose(two, 1)["findings"][0]["evidence"])


def test_opposite_remedies_for_ucx_are_never_given_together(diagnose):
    log = (
        "Failed to modify UD QP to INIT on mlx5_0\nUCX ERROR mm ep failed to connect to remote FIFO id 0x1\n"
    )
    for site in (
        [],
        ["--site", ROOT / "examples/sites/noctua.toml"],
        ["--site", ROOT / "examples/sites/palma.toml"],
    ):
        assert "pml=ucx" not in " ".join(each["remedy"] for each in diagnose(log, 1, *site)["findings"])


def test_more_memory_is_advised_only_where_it_helps(diagnose):
    for line in (
        "CUDA out of memory.",
        "java.lang.OutOfMemoryError: Java heap space",
        "forrtl: severe (174): SIGSEGV",
    ):
        assert "--mem" not in diagnose(line, 1)["findings"][0]["remedy"]


@pytest.mark.parametrize(
    "code, name",
    [
        ("139", "segfault"),
        ("0:11", "segfault"),
        ("-9", "killed"),
        ("124", "timeout-command"),
        ("3", "unknown"),
    ],
)
def test_an_exit_status_speaks_where_the_log_is_silent(diagnose, code, name):
    assert failures(diagnose("step 1\nstep 2\n", code)) == [name]


def test_both_ends_of_a_huge_log_are_read(doctor, tmp_path):
    with open(tmp_path / "huge", "wb") as log:
        log.write(b"Lmod has detected the following error: The following module(s) are unknown: foo\n")
        log.seek(100 << 30)
        log.write(b"write error: Disk quota exceeded\n")
    answer = json.loads(doctor("--json", "--log=huge", "--exit-code=1").stdout)
    assert failures(answer) == ["module-unknown", "over-quota"]
    assert "only its beginning and its end" in answer["gaps"][0]


def test_a_sign_is_found_in_one_endless_line_and_on_stdin(doctor, diagnose):
    log = b"x" * 3_000_000 + b" CUDA out of memory " + b"y" * 100_000
    assert failures(diagnose(log, 1)) == ["gpu-memory"]
    assert b"GPU's own memory" in doctor("--log", "-", "--exit-code=1", input=log).stdout


def test_no_control_character_reaches_the_terminal(doctor):
    shown = doctor(
        "--exit-code=1", log=b"\x1b]0;title\x07\x1b[2J\x9b31m\xc2\x9b\x08\xe2\x80\xaeit failed\n"
    ).stdout.decode()
    assert "it failed" in shown and all(c == "\n" or c.isprintable() for c in shown)


def test_what_is_no_log_is_refused_at_once(doctor, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for words, says in [
        (["--log=pipe"], b"not a regular file"),
        (["--log=/dev/zero"], b"not a regular file"),
        (["--log=missing"], b"No such file"),
        (["--log=pipe", "--exit-code=boom"], b"not an exit status"),
        (["--exit-code=1"], b"go with --log"),
    ]:
        done = doctor(*words, check=False)
        assert done.returncode != 0 and says in done.stderr


def test_a_module_that_was_left_behind_is_the_cause_only_if_something_is_then_missing(diagnose):
    told = "running without GROMACS/2023: loaded from the module tree sky, and not in this node's tree zen\n"
    assert failures(diagnose(told + "job.sh: line 3: gmx: command not found\n", 127)) == [
        "module-left-behind"
    ]
    assert failures(diagnose(told + "done\n", 0)) == []
