"""The answers where Slurm hides other users, forgets quickly, or has no accounting."""

import contextlib
import os

import pytest

from centre import Centre
from harness import wait_for
from harness.answers import answer, hold

GUARDED = """
PrivateData=jobs,usage,users,accounts
#slurmdbd: PrivateData=jobs,usage,users,accounts
MinJobAge=2
JobAcctGatherFrequency=30
"""


@pytest.fixture(scope="module")
def guarded(directory):
    """With jobs that the controller has forgotten."""
    with contextlib.closing(Centre(directory, GUARDED)) as made:
        made.write("killed.sh", "#!/bin/sh\n#SBATCH -o logs-of-%x.txt\necho started\nexit 137\n")
        made.write("edited.sh", "#!/bin/sh\n#SBATCH -o first-%j.out\nno-such-program\n")
        made.jobs = {
            "killed": made.sbatch("-J", "two words", "killed.sh"),
            "edited": made.sbatch("edited.sh"),
            "short": made.sbatch("--mem=4G", "-t", 60, wrap=hold(300)),
            "bobs": made.sbatch(wrap="true", user=made.bob),
        }
        wait_for(lambda: not made.admin("squeue", "-h"), "those to end")
        yield made


def purged(centre, name, user=None):
    job = centre.jobs[name]
    wait_for(
        lambda: str(job) not in centre.admin("squeue", "-h", "-t", "all", "-o", "%i").split(), timeout=150
    )
    return centre.accounted(job, user)


def test_hidden_jobs_are_counted_from_the_nodes(guarded):
    with guarded.cleared_afterwards():
        guarded.running("-N2", "--ntasks-per-node=12", "-t", 120, user=guarded.bob)
        job = guarded.waiting("Resources", "-c", 8, "-t", 30)
        said = answer(guarded, "why", job)
        assert "Jobs that Slurm does not show you are on 2 of the busy nodes" in said["explanation"]
        assert "bob" not in said["explanation"]
        assert any("PrivateData" in gap for gap in said["gaps"])
        guarded.run("sh", "-c", said["suggestions"][0]["command"])
        guarded.wait_for_state(job, "RUNNING")


def test_a_hidden_job_ahead_gives_no_false_promise(guarded):
    with guarded.cleared_afterwards():
        guarded.running("-N1", "-c", 16, "-t", 120, user=guarded.bob)
        guarded.waiting("Resources", "-N2", "--exclusive", "-t", 600, "-q", "high", user=guarded.bob)
        said = answer(guarded, "why", guarded.waiting("Priority", "-t", 300))
        assert "waits its turn" in said["explanation"] and "should start" not in said["explanation"]
        assert said["suggestions"] == []


def test_a_forgotten_jobs_log_is_found_by_its_script(guarded):
    said = answer(guarded, "doctor", purged(guarded, "killed"))
    assert not any("could not be read" in gap for gap in said["gaps"])
    if guarded.version() < (26, 0):
        assert any("9 may have been 137" in gap for gap in said["gaps"])
    else:
        assert "exit status 137" in said["summary"]


def test_or_by_its_name_if_the_script_has_changed(guarded):
    job = purged(guarded, "edited")
    os.utime(guarded.write("edited.sh", "#!/bin/sh\n#SBATCH -o second-%j.out\ntrue\n"))
    said = answer(guarded, "doctor", job)
    assert "no-such-program" in said["findings"][0]["evidence"]
    assert any("no longer has the script" in gap for gap in said["gaps"])


def test_memory_that_was_never_sampled_is_not_lowered(guarded):
    said = answer(guarded, "fit", purged(guarded, "short"))
    assert (said["options"][0], said["peak_memory_bytes"], said["confidence"]) == ("--mem=4G", None, "low")
    assert any("every 30 s" in gap for gap in said["gaps"])


def test_cost_gives_no_rank_among_hidden_users(guarded):
    said = answer(guarded, "cost", purged(guarded, "short"))
    assert said["standing"]["rank"] is None and said["standing_without_job"] is None
    assert any("PrivateData" in gap for gap in said["gaps"])


def test_a_job_that_is_not_there(guarded):
    for job in purged(guarded, "bobs", guarded.bob), 987654:
        for command in "why", "doctor", "fit", "cost", "report":
            assert f"Slurm has no job {job} that you may see" in guarded.refusal("allot", command, job)


def test_with_no_accounting_and_no_count_of_memory(make_slurm, directory):
    ann = directory.user("ann", ("staff",))
    slurm = make_slurm(
        conf="AccountingStorageType=accounting_storage/none\nJobAcctGatherType=jobacct_gather/none\n"
        "SelectTypeParameters=CR_Core\nDefMemPerCPU=0\nPriorityType=priority/basic\n"
        "SchedulerParameters=bf_interval=1,batch_sched_delay=0\n"
    )
    slurm.owner = ann
    failed = slurm.sbatch("-c", 4, wrap="no-such-program")
    slurm.wait_for_end(failed)
    for command in "doctor", "fit", "cost":
        said = answer(slurm, command, failed)
        assert any("no accounting" in gap for gap in said["gaps"]), command
    assert "no-such-program" in answer(slurm, "doctor")["findings"][0]["evidence"]
    assert "no accounting" in slurm.refusal("allot", "doctor", 987654)
    assert "no accounting" in slurm.refusal("allot", "simulate", "history")

    slurm.wait_for_state(slurm.sbatch("-c", 12, "-t", 60, wrap="exec sleep 3000"), "RUNNING")
    job = slurm.sbatch("-c", 8, "-t", 5, wrap="exec sleep 3000")
    wait_for(lambda: slurm.out("squeue", "-h", "-j", job, "-o", "%r") == "Resources")
    said = answer(slurm, "why", job)
    assert "memory" not in said["explanation"]
    slurm.run("sh", "-c", said["suggestions"][0]["command"])
    slurm.wait_for_state(job, "RUNNING")
