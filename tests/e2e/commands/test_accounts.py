"""sacctmgr, sshare and sprio, where Slurm's recorded answers cannot be the measure."""

import grp
import shlex

import pytest

from harness import ALICE, BOB, NOBODY, wait_for

POLICY = "Job violates accounting/QOS policy"
NO_ACCOUNT = "Invalid account or account/partition combination specified"
SITE = """\
administrators = ["nobody"]
[[nodes]]
names = "n1"
cores = 4
memory = "16 GB"
[partitions.main]
nodes = "all"
[accounts.uni]
users = ["61001", "61002"]
[priority]
age = 0
"""


def manage(cluster, *commands, **options):
    for command in commands:
        cluster.run("sacctmgr", "-i", *shlex.split(command), **options)


def shown(cluster, question, **options):
    return cluster.out("sacctmgr", "-nP", "show", *shlex.split(question), **options).splitlines()


def job_refusal(cluster, *arguments, **options):
    return cluster.refusal("sbatch", "--wrap=true", *arguments, **options)


@pytest.fixture
def site(make_cluster):
    return make_cluster(start=False).start_with_site(SITE)


def test_the_owner_of_a_plain_cluster_limits_its_jobs(make_cluster):
    cluster = make_cluster(owner=NOBODY)
    manage(cluster, "add cluster allot", "add qos short maxwall=10 maxcpus=2")
    assert POLICY in job_refusal(cluster, "-q", "short", "-t", "11")
    assert POLICY in job_refusal(cluster, "-q", "short", "-c", "3")
    assert cluster.output_of(cluster.sbatch("-q", "short", wrap="echo $SLURM_JOB_QOS")) == "short\n"
    manage(cluster, "modify qos short set maxwall=-1")
    cluster.sbatch("-q", "short", "-t", "11", wrap="true")


def test_raising_a_limit_starts_the_job_that_waited_for_it(cluster):
    manage(cluster, "modify qos normal set maxjobsperuser=1")
    first, second = (cluster.sbatch(wrap="sleep 600") for _ in range(2))
    cluster.wait_for_state(first, "RUNNING")
    assert cluster.out("squeue", "-h", "-j", second, "-o", "%r") == "QOSMaxJobsPerUserLimit"
    manage(cluster, "modify qos normal set maxjobsperuser=2")
    cluster.wait_for_state(second, "RUNNING")


def test_changes_and_their_record_survive_a_restart(cluster):
    manage(
        cluster,
        "add qos short maxwall=10 priority=3",
        "add account lab,gone qos=normal,short grptres=cpu=8",
        "add user ada account=lab until=2099-01-01 exceptionmaxwall=9-0 blocked='On leave'",
        "add group staff account=lab fairshare=2",
        "delete account gone",
    )
    questions = ("qos", "assoc", "group", "user ada withassoc format=until,exception,blocked", "transactions")
    before = [shown(cluster, question) for question in questions]
    assert before[3] == ["2099-01-02T00:00:00|MaxWall=9-00:00:00|On leave"]
    cluster.restart()
    assert [shown(cluster, question) for question in questions] == before
    assert shown(cluster, "account format=account") == ["lab", "root"]
    assert POLICY in job_refusal(cluster, "-A", "lab", "-c", "9")


def test_only_administrators_change_policy_and_each_change_is_recorded(site):
    manage(site, "add qos short")
    for command in ("add account own", "modify qos short set priority=9", "delete qos short"):
        for mode in (["-i"], []):
            denied = site.refusal("sacctmgr", *mode, *command.split(), user=ALICE, input="y\n")
            assert "Access/permission denied" in denied
    manage(site, "modify qos short set priority=2", user=NOBODY)
    assert shown(site, "transactions format=action,actor,where,info", user=ALICE) == [
        f"Start With Site File|root|{site.work}/site.toml|",
        "Add QOS|root|short|",
        "Modify QOS|nobody|short|priority=2",
    ]
    assert shown(site, "transactions actor=nobody start=now-1hour format=where") == ["short"]
    assert shown(site, "transactions end=now-1hour") == []


def test_what_the_file_declares_is_changed_there(site):
    for command, line in (("modify account uni set maxjobs=1", 8), ("delete user 61001", 9)):
        assert f"site.toml, line {line}" in site.refusal("sacctmgr", "-i", *command.split())
    manage(site, "add account guests parent=uni", "add user ada account=uni")
    assert shown(site, "assoc account=uni withsub format=account,user") == [
        "uni|",
        "uni|61001",
        "uni|61002",
        "uni|ada",
        "guests|",
    ]


def test_a_membership_expires_and_a_renewal_counts_at_once(cluster):
    manage(cluster, "add account lab", f"add user {ALICE.name} account=lab until=2020-01-01")
    refused = job_refusal(cluster, "-A", "lab", user=ALICE)
    assert NO_ACCOUNT in refused and "expired" in refused
    manage(cluster, f"modify user {ALICE.name} set until=now+1day")
    assert cluster.output_of(cluster.sbatch(wrap="echo $SLURM_JOB_ACCOUNT", user=ALICE)) == "lab\n"
    assert NO_ACCOUNT in job_refusal(cluster, "-A", "lab", user=BOB)


def test_a_group_gives_its_users_an_account(cluster):
    group = grp.getgrgid(NOBODY.gid).gr_name
    manage(cluster, "add account lab", f"add group {group} account=lab maxwall=5")
    assert shown(cluster, "user nobody withassoc format=account,group,maxwall") == [f"lab|{group}|00:05:00"]
    assert POLICY in job_refusal(cluster, "-t", "6", user=NOBODY)
    cluster.wait_for_end(cluster.sbatch("-A", "lab", wrap="true", user=NOBODY))
    manage(cluster, f"delete group {group}")
    assert NO_ACCOUNT in job_refusal(cluster, "-A", "lab", user=NOBODY)
    assert shown(cluster, "user nobody withassoc") == []


def test_a_block_and_an_exception_hold_for_one_user(cluster):
    manage(cluster, "modify qos normal set maxwall=60", f"modify user {BOB.name} set exceptionmaxwall=120")
    cluster.sbatch("-t", "120", wrap="true", user=BOB)
    assert POLICY in job_refusal(cluster, "-t", "120", user=ALICE)
    manage(cluster, f"modify user {BOB.name} set exception=-1 blocked='Computing on the login node'")
    assert "Computing on the login node" in job_refusal(cluster, user=BOB)
    cluster.sbatch(wrap="true", user=ALICE)
    manage(cluster, f"modify user {BOB.name} set blocked=no")
    assert POLICY in job_refusal(cluster, "-t", "120", user=BOB)
    cluster.sbatch(wrap="true", user=BOB)


def test_what_unfinished_jobs_use_cannot_be_deleted(cluster):
    manage(cluster, "add qos short", "add account lab qos=short")
    job = cluster.sbatch("--hold", "-A", "lab", "-q", "short", wrap="true")
    for command in ("delete account lab", "delete qos short"):
        assert "job" in cluster.refusal("sacctmgr", "-i", *command.split())
    cluster.run("scancel", job)
    manage(cluster, "delete account lab", "delete qos short")


def test_commands_at_once_all_take_effect(cluster):
    manage(cluster, "add qos " + ",".join(names := [f"q{i}" for i in range(8)]), "add account lab")
    commands = [
        cluster.popen("sacctmgr", "-i", "modify", "account", "lab", "set", f"qos+={n}") for n in names
    ]
    assert [command.wait() for command in commands] == [0] * 8
    assert shown(cluster, "assoc account=lab format=qos") == [",".join(["normal", *names])]


def test_nothing_changes_until_the_answer_is_yes(cluster):
    unanswered = cluster.run("sacctmgr", "add", "account", "lab", check=False)
    assert unanswered.returncode == 1 and "-i" in unanswered.stderr
    terminal = cluster.terminal("sacctmgr", "add", "account", "lab")
    terminal.expect("(N/y): ")
    assert shown(cluster, "account lab") == []
    terminal.send("y\n")
    assert terminal.wait() == 0
    assert shown(cluster, "account lab") == ["lab|lab|lab"]


def test_a_yes_holds_only_for_what_was_shown(cluster):
    manage(cluster, "add account lab")
    terminal = cluster.terminal("sacctmgr", "delete", "account", "lab")
    terminal.expect("(N/y): ")
    manage(cluster, "add account new parent=lab")
    terminal.send("y\n")
    assert terminal.wait() == 1 and "changed while you decided" in terminal.output
    assert shown(cluster, "account format=account") == ["lab", "new", "root"]


def test_a_file_of_commands_runs_to_its_end(cluster):
    lines = [
        "\ufeff# set-up",
        "add cluster allot",
        "add qos normal",
        "",
        'ADD Account Lab Description="Wet Lab"',
        "exit",
        "add qos x",
    ]
    result = cluster.run("sacctmgr", "-i", input="\r\n".join(lines).encode(), check=False)
    assert (result.returncode, result.stderr) == (1, b"")  # the QOS was there already
    assert shown(cluster, "account lab") == ["lab|Wet Lab|lab"]
    assert shown(cluster, "qos x") == []


def test_use_lowers_the_share_and_then_the_priority(site):
    job = site.sbatch("-c", "4", "-t", "100", wrap="sleep 600", user=ALICE)
    site.wait_for_state(job, "RUNNING")

    def share(field, user):
        return site.out("sshare", "-nPU", "-o", field, user=user)

    wait_for(lambda: int(share("RawUsage", ALICE)) > 0, "the job's use to count")
    assert float(share("FairShare", ALICE)) < float(share("FairShare", BOB))
    for row in site.out(
        "sshare", "-nP", "-o", "TRESRunMins", user=ALICE
    ).splitlines():  # root, uni and her own
        assert 0 < int(row.split(",")[0].removeprefix("cpu=")) <= 400

    hers, his = (str(site.sbatch(wrap="true", user=user)) for user in (ALICE, BOB))
    site.restart()
    assert site.out("sprio", "-h", "-S", "-y", "-o", "%i").split() == [his, hers]
    assert site.out("sprio", "-h", "-o", "%i %Y") == site.out(
        "squeue", "-h", "-t", "PD", "-S", "i", "-o", "%i %Q"
    )


def test_sprio_and_sshare_work_with_no_site_file(cluster):
    cluster.wait_for_state(cluster.sbatch("-N2", "--exclusive", wrap="sleep 600"), "RUNNING")
    job = cluster.sbatch(wrap="true")
    assert cluster.out("sprio", "-h", "-o", "%i %Y") == cluster.out("squeue", "-h", "-j", job, "-o", "%i %Q")
    assert cluster.out("sshare", "-nPU", "-o", "account,user") == "root|" + cluster.environment()["USER"]


def test_priorities_follow_the_use_of_jobs_that_are_still_running(site):
    site.run("srun", "sleep", "1", user=BOB)
    site.wait_for_state(site.sbatch("-c4", wrap="sleep 600", user=ALICE), "RUNNING")
    alices, bobs = (site.sbatch(wrap="true", user=user) for user in (ALICE, BOB))
    wait_for(lambda: site.out("squeue", "-htPD", "-S-Q", "-o%i") == f"{bobs}\n{alices}", "the use to count")
