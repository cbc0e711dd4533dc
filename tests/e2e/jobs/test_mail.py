"""--mail-type and --mail-user. aftermath_test.cpp has which occasions give a mail."""

import pytest

from harness import ALICE
from harness.answers import ended, hold
from harness.software.mail import Mailbox

SITE = """
[[nodes]]
names = "n1"
cores = 8
memory = "8 GB"
[partitions.main]
nodes = "all"
[mail]
{}
"""


@pytest.fixture
def posting(make_cluster):
    cluster = make_cluster(start=False)
    mailbox = Mailbox(cluster.folder)
    keys = f'sendmail = "{mailbox.sendmail}"\nfrom = "hpc@example.org"\ndomain = "example.org"'
    return cluster.start_with_site(SITE.format(keys)), mailbox


def test_the_mail_at_the_end_has_the_diagnosis_and_the_fit(posting):
    cluster, mailbox = posting
    job = ended(
        cluster,
        "-J",
        "sim",
        "--mail-type=ALL",
        "--mail-user=ada,bob@lab.example.org",
        wrap="nosuch; echo done",
    )
    began = mailbox.wait_for(f"Slurm Job_id={job} Name=sim Began, Queued time 00:00:0")
    assert (began["From"], began["To"]) == ("hpc@example.org", "ada@example.org, bob@lab.example.org")
    text = mailbox.wait_for("COMPLETED, ExitCode 0").get_content()
    assert "something in it failed" in text and "nosuch: not found" in text and "Ask for --mem" in text


def test_a_run_with_more_memory_is_announced(posting, without_sanitizers):
    cluster, mailbox = posting
    header = "#!/bin/sh\n#SBATCH --mem=50M --mail-type=REQUEUE\n#ALLOT --retry-mem=100M\n"
    cluster.sbatch(input=header + hold(200))
    assert "is run again with more" in mailbox.wait_for("Requeued").get_content()


def test_the_log_is_read_with_the_owners_rights(posting, as_root):
    cluster, mailbox = posting
    secret = cluster.write("secret", "hunter2: command not found\n", 0o600)
    ended(cluster, "-o", "log", "--mail-type=FAIL", wrap=f"ln -sf {secret} log; exit 1", user=ALICE)
    message = mailbox.wait_for("Failed")
    assert message["To"] == f"{ALICE.name}@example.org"
    assert "hunter2" not in message.get_content() and "Permission denied" in message.get_content().replace(
        "\n", " "
    )


def test_an_array_and_a_job_that_never_started_get_one_mail_each(posting):
    cluster, mailbox = posting
    array = ended(cluster, "--array=1-4", "--mail-type=END", wrap="exit $((SLURM_ARRAY_TASK_ID == 3))")
    assert (
        "Task 3: The program itself failed"
        in mailbox.wait_for(f"Array Summary Job_id={array}_*").get_content()
    )
    cluster.run("scancel", cluster.sbatch("--hold", "--mail-type=END", wrap="true"))
    mailbox.wait_for("CANCELLED")
    assert len(mailbox.all()) == 2


def test_a_users_text_adds_no_header_and_no_recipient(posting):
    cluster, mailbox = posting
    for address in ("a@b.org\nBcc: eve@example.org", "-oQ/tmp", "|/bin/sh", "/etc/passwd"):
        ended(cluster, "--mail-type=BEGIN", f"--mail-user={address}", wrap="true")
    ended(cluster, "--mail-type=END", "-J", "größe\nBcc: eve@example.org\n\n.\n", wrap="true")
    message = mailbox.wait_for("Ended")
    assert message["Bcc"] is None and "größe?Bcc" in message.get_content() and len(mailbox.all()) == 1
    cluster.terminal("sbatch", "--mail-type=END", "--mail-user=a b", "--wrap=true").expect(
        "so no mail is sent"
    )


def test_a_cluster_with_no_site_file_uses_the_sendmail_on_its_path(make_cluster):
    cluster = make_cluster(start=False)
    mailbox = Mailbox(cluster.folder)
    cluster.daemon_env["PATH"] = f"{mailbox.folder}:{cluster.environment()['PATH']}"
    ended(cluster.start(), "--mail-type=END", wrap="true")
    mailbox.wait_for("Ended")


def test_sbatch_says_so_where_no_mail_is_sent(make_cluster):
    cluster = make_cluster(start=False).start_with_site(SITE.format("enabled = false"))
    cluster.terminal("sbatch", "--mail-type=END", "--wrap=true").expect("this cluster sends no mail")
