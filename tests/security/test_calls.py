"""Who may make each call of the protocol, and what its answer tells them."""

from typing import Callable, NamedTuple

import pytest
from harness import ALICE, BOB, NOBODY, User, is_alive, wait_for
from requests_by_hand import CALLS, CAUSES, FROM_SUPERVISOR, REPLIES, Connection
from requests_by_hand import alternatives, choose, chosen, decode, submission

ROOT = User(0, 0)
# All but the last call from the controller's host. The login host is not trusted to speak for root.
CALLERS = {"owner": ALICE, "other": BOB, "administrator": NOBODY, "root": ROOT, "root on login": ROOT}
ANYBODY = set(CALLERS)
VOUCHED = ANYBODY - {"root on login"}
ADMINISTRATORS = {"administrator", "root"}
OWNER_OR_ADMINISTRATORS = ADMINISTRATORS | {"owner"}
OWNER_OR_ROOT = {"owner", "root"}

# Each is in the script, the command line and the environment of the job, or in the site's fence command.
SECRETS = {b"job-secret": OWNER_OR_ADMINISTRATORS, b"site-password": ADMINISTRATORS}

CHANGES = alternatives("model/job/change.h", "JobChange")
QUERIES = alternatives("wire/monitor.h", "Query")
QUESTIONS = alternatives("model/watch/overview.h", "Question")


class Row(NamedTuple):
    name: str  # the call, and after a space which kind of it
    allowed: set
    fields: Callable = lambda job: {}
    shows: tuple = ()  # the secrets that those who may know them must get


def change(name, allowed, fields=None):
    kind = choose(CHANGES, name.split()[0], fields or {})
    return Row(f"ChangeJobs {name}", allowed, lambda job: {1: {1: {1: job}}, 2: kind})


def monitor(name, allowed=ANYBODY, fields=None):
    return Row(
        f"Monitor {name}", allowed, lambda job: {1: {1: choose(QUERIES, name.split()[0], fields or {})}}
    )


def question(name, fields=lambda job: {}, shows=()):
    def asking(job):
        return {1: {1: choose(QUERIES, "Question", {1: choose(QUESTIONS, name, fields(job))})}}

    return Row(f"Monitor Question {name}", ANYBODY, asking, shows)


JOB, SITE = SECRETS
HELD = {16: 1}
TABLE = [
    Row("Submit", VOUCHED, lambda job: submission(more=HELD)),
    Row("Submit with a negative nice", ADMINISTRATORS, lambda job: submission(more=HELD | {17: -1})),
    Row("Submit with a priority", ADMINISTRATORS, lambda job: submission(more=HELD | {18: 5})),
    Row("AwaitJob", ANYBODY, lambda job: {1: job, 2: 0}, (JOB,)),
    Row("QueryQueue", ANYBODY, lambda job: {3: 1}, (JOB,)),
    Row("QueryHistory", ANYBODY, lambda job: {1: {1: {1: job}}}, (JOB,)),
    Row("QuerySnapshot", ANYBODY, shows=(JOB, SITE)),
    Row("QueryCluster", ANYBODY, lambda job: {2: 1}, (SITE,)),
    Row("QueryAssociations", ANYBODY),
    Row("QueryShares", ANYBODY),
    Row("QueryPolicyChanges", ANYBODY),
    Row("QueryHost", ANYBODY),
    Row("QueryPayload", OWNER_OR_ADMINISTRATORS, lambda job: {1: job}, (JOB,)),
    Row("CreateStep", OWNER_OR_ADMINISTRATORS, lambda job: {2: job, 3: {13: 1}}, (JOB,)),
    Row("Introduce", OWNER_OR_ROOT, lambda job: {1: {1: job}, 2: "n1"}),
    Row("Attach", OWNER_OR_ROOT, lambda job: {1: {1: job}, 2: "n1", 3: 1}),
    Row("Tunnel with the owner's ticket", {"owner"}),
    change("Cancel", OWNER_OR_ADMINISTRATORS),
    change("Signal", OWNER_OR_ADMINISTRATORS, {1: 10, 2: 2}),
    change("PutOnHold", OWNER_OR_ADMINISTRATORS),
    change("Release", OWNER_OR_ADMINISTRATORS),
    change("Requeue", OWNER_OR_ADMINISTRATORS, {1: 1}),
    change("Suspend", ADMINISTRATORS),
    change("Resume", ADMINISTRATORS),
    change("Update of its comment", OWNER_OR_ADMINISTRATORS, {2: "changed"}),
    change("Update to a longer time", ADMINISTRATORS, {3: {2: 120}}),
    change("Update to a negative nice", ADMINISTRATORS, {10: -1}),
    monitor("AskHistory"),
    monitor("AskMetrics"),
    monitor("AskDiagnosis"),
    monitor("AskDiagnosis with a reset", ADMINISTRATORS, {1: 1}),
    question("AskSite"),
    question("AskCluster"),
    question("AskPlan", lambda job: {2: 3600}),
    question("AskJobs", lambda job: {1: ALICE.uid}),
    question("AskJob", lambda job: {1: {1: job}}, (JOB,)),
    question("AskNode", lambda job: {1: "n1", 2: 3600}),
    question("AskUsage", lambda job: {1: ALICE.uid}),
    Row("ChangeNodes", ADMINISTRATORS, lambda job: {1: {1: "n1", 4: 0}}),
    Row("Amend", ADMINISTRATORS),
    Row("Reconfigure", ADMINISTRATORS),
    Row("MakeToken", ADMINISTRATORS, lambda job: {1: 60}),
    Row("Revoke", ADMINISTRATORS, lambda job: {2: 1}),
    Row("QueryEnrolments", ADMINISTRATORS),
    # On the login host it stops only that host's agent.
    Row("Shutdown", ADMINISTRATORS | {"root on login"}),
]

DENIALS = {"access_denied", "not_vouched"}
# The caller had the right, and the job or the site was not in the state for it.
BY_STATE = {
    "already_finished",
    "job_suspended",
    "not_suspended",
    "not_running",
    "not_pending",
    "stale_revision",
}


def test_every_call_and_every_kind_of_it_has_a_row():
    named = {tuple(row.name.split()[:length]) for row in TABLE for length in (1, 2, 3)}
    needed = {(call,) for call in CALLS} | {("ChangeJobs", kind) for kind in CHANGES}
    needed |= {("Monitor", kind) for kind in QUERIES} | {("Monitor", "Question", kind) for kind in QUESTIONS}
    assert needed - named == set()


def start_job(site):
    options = {"user": ALICE, "env": {"TOKEN": JOB.decode()}}
    job = site.login.sbatch("-t", 60, "--mem=100M", wrap=f"echo {JOB.decode()}; exec sleep 600", **options)
    site.login.wait_for_file(f"slurm-{job}.out")
    return job


@pytest.fixture(scope="module")
def shared_job(site):
    return start_job(site)


@pytest.fixture
def job(site, shared_job, row):
    if not row.name.startswith("ChangeJobs"):
        yield shared_job
        return
    own = start_job(site)
    yield own
    site.head.run("scancel", own, check=False)


def is_granted(reply):
    kind, fields = chosen(REPLIES, reply)
    rejection = {"Refusal": lambda: fields[1], "JobsChanged": lambda: decode(fields[1]).get(2)}
    if kind not in rejection or rejection[kind]() is None:
        return True
    cause = CAUSES[decode(rejection[kind]())[1]]
    assert cause in DENIALS | BY_STATE, f"the table's request is wrong: {reply}"
    return cause in BY_STATE


def whole_answer(connection, call, fields):
    parts = [connection.ask(call, fields)]
    while True:
        kind, part = chosen(REPLIES, parts[-1])
        if kind not in ("QueueRows", "HistoryRows", "SnapshotPart") or part[3]:
            return parts
        parts.append(connection.next_message())


def attempt(site, row, job, caller):
    """Whether it was granted, and all of the answer."""
    call = row.name.split()[0]
    host = site.login if caller == "root on login" else site["n1"] if call == "Attach" else site.head
    daemon = host.status()["pid"] if call == "Shutdown" else None
    with Connection(host, CALLERS[caller]) as connection:
        if call == "Attach":
            answer = connection.ask(call, row.fields(job))
            return chosen(FROM_SUPERVISOR, answer)[0] == "Attached", answer
        if call == "Tunnel":
            with Connection(site.head, ALICE) as owners:
                ticket = chosen(REPLIES, owners.ask("Introduce", {1: {1: job}, 2: "n1"}))[1][1]
            connection.ask(call, {1: ticket, 2: 1})
            parcel = connection.next_message()
            return 6 not in decode(parcel), parcel  # it is not severed
        parts = whole_answer(connection, call, row.fields(job))
    if daemon and is_granted(parts[0]):
        wait_for(lambda: not is_alive(daemon), "the daemon to stop")
        host.up()
    return is_granted(parts[0]), b"".join(parts)


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row.name)
def test_a_call_is_granted_to_those_of_its_row_and_tells_nobody_elses_secret(site, job, row):
    def record():
        return site.head.out(
            "squeue", "-h", "-j", job, "-O", "State,Reason,Comment,TimeLimit,Nice,RestartCnt"
        )

    before = record()
    for caller in [each for each in CALLERS if each not in row.allowed]:
        granted, answer = attempt(site, row, job, caller)
        assert not granted, caller
        assert not any(secret in answer for secret in SECRETS), caller
    assert record() == before
    for caller in [each for each in CALLERS if each in row.allowed]:
        granted, answer = attempt(site, row, job, caller)
        assert granted, caller
        told = {secret for secret in SECRETS if secret in answer}
        assert told == {secret for secret in row.shows if caller in SECRETS[secret]}, caller
