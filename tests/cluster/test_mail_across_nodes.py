"""The mail at a job's end is made on its node, and sent from the controller's host."""

from harness import ALICE
from harness.software.mail import Mailbox


def test_a_node_that_is_not_trusted_can_still_read_its_last_jobs_script(network):
    mailbox = Mailbox(network.folder)
    network.build(nodes=1, site=f'[mail]\nsendmail = "{mailbox.sendmail}"\n')
    script = "#!/bin/sh\n#SBATCH --mail-type=FAIL -t 1:00\nnosuch\n"
    network.login.sbatch(input=script, user=ALICE)
    text = " ".join(mailbox.wait_for("Failed").get_content().split())
    assert "nosuch: not found" in text and "sbatch warned: line 2" in text and "Ask for --mem" in text
