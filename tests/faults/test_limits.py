"""Each stated limit is tried just past its value, and at it, under a cap on memory and CPU time.

The values come from the docs' own words, so a limit and its page cannot drift apart.
"""

import contextlib
import re

import pytest
from harness import ALICE
from harness.programs import ROOT
from limit_tables import dashboard, requests, site_file, tools
from limit_tables.table import Elsewhere, Keeping, Lab, Refusing, capped, skip_unless_dear_is_wanted

LIMITS = requests.LIMITS | site_file.LIMITS | tools.LIMITS | dashboard.LIMITS


def each(kind, condition=lambda _: True):
    chosen = {name: case for name, case in LIMITS.items() if isinstance(case, kind) and condition(case)}
    return pytest.mark.parametrize("case", chosen.values(), ids=chosen.keys())


@pytest.fixture(scope="module")
def lab():
    with contextlib.closing(Lab()) as made:
        yield made.start_capped()


def reach(lab, case, amount):
    lab.caps = capped(case.memory_mib)
    try:
        return case.reach(lab, amount)
    finally:
        lab.caps = capped()


@each(Refusing)
def test_one_more_is_refused_in_a_few_words_that_name_the_limit(lab, case):
    if case.dear_past:
        skip_unless_dear_is_wanted()
    refusal = reach(lab, case, case.stated.value + case.past_by)
    assert refusal and re.search(case.says, refusal) and len(refusal) < 2000, refusal
    assert lab.daemon.poll() is None


@each(Refusing, lambda case: case.can_be_met)
def test_the_limit_itself_is_accepted(lab, case):
    if case.dear_at_value:
        skip_unless_dear_is_wanted()
    assert reach(lab, case, case.stated.value) is None


@each(Keeping)
def test_no_more_is_kept(lab, case):
    if case.dear:
        skip_unless_dear_is_wanted()
    case.check(lab, case.stated.value)


def test_each_case_has_its_words_in_the_docs_and_each_test_that_it_names_exists():
    assert [name for name, case in LIMITS.items() if not case.stated.lines()] == []
    others = [case for case in LIMITS.values() if isinstance(case, Elsewhere)]
    assert [case for case in others if case.test not in (ROOT / "tests" / case.file).read_text()] == []


@pytest.mark.parametrize(
    "page, heading",
    [
        ("reference/limits.md", "# Limits"),
        ("reference/site-file.md", "## Sizes"),
        ("users/dashboard.md", "## Limits"),
    ],
)
def test_each_row_of_the_docs_has_a_case(page, heading):
    section = (ROOT / "docs" / page).read_text().partition(f"{heading}\n")[2]
    rows = [
        line for line in section.splitlines() if line.startswith("| ") and not line.startswith("| What |")
    ]
    tried = {line for case in LIMITS.values() if case.stated.page == page for line in case.stated.lines()}
    assert rows and [row for row in rows if row not in tried] == []


def test_streams_of_one_user(network):
    """Half of 96 open files."""
    login = network.build(nodes=1).login
    login.down()
    login.run("prlimit", "--nofile=96", "allot", "up", "--state", login.state_dir)
    job = login.sbatch(wrap="exec sleep 600", user=ALICE)
    login.wait_for_state(job, "RUNNING")
    step = ["srun", f"--jobid={job}", "--overlap", "sh", "-c", "echo up; exec sleep 600"]
    for _ in range(48):
        assert login.popen(*step, user=ALICE).stdout.readline() == "up\n"
    assert "you have 48 streams to nodes already" in login.run(*step, user=ALICE, check=False).stderr
