"""What a site does to a job on its node: the grace time of a preemption, and variables for every job."""

import pytest

SITE = """
[variables]
SCRATCH = "/work"
TMPDIR = "/var/tmp"

[[nodes]]
names = "n[1-2]"
cores = 1
memory = "1 GB"

[partitions.main]
nodes = "all"

[qos.normal]
preempts = ["preempt", "brief"]

[qos.preempt]
when_preempted = "requeue"
grace = "5 min"

[qos.brief]
when_preempted = "cancel"
grace = "2s"
"""
TRAIN = """#!/usr/bin/python3
import os, signal, sys, time
def save(number, frame):
    while not os.path.exists("disk-ready"):
        time.sleep(0.05)
    os.write(1, b"saved\\n")
    sys.exit(0)
signal.signal(signal.SIGINT, save)
if "SLURM_RESTART_COUNT" in os.environ:
    sys.exit(print("resumed", os.environ["SLURM_RESTART_COUNT"]))
os.write(1, b"began\\n")
while True:
    time.sleep(0.05)
"""
RECIPE = ("--qos=preempt", "--requeue", "--open-mode=append", "--signal=2", "-N2")


@pytest.fixture
def site(make_cluster):
    cluster = make_cluster(start=False)
    cluster.write("train", TRAIN)
    return cluster.start_with_site(SITE)


@pytest.mark.parametrize(
    "script",
    ["./train", "./train & wait", "./train | tee log", "srun -N1 -wn1 ./train", "srun -N1 -wn2 ./train"],
)
def test_a_job_checkpoints_and_goes_on_later(site, script):
    site.write("disk-ready", "")
    victim = site.sbatch(*RECIPE, wrap=script)
    site.wait_for_file(f"slurm-{victim}.out")
    site.sbatch(wrap=f"echo urgent >> slurm-{victim}.out")
    site.wait_for_state(victim, "COMPLETED")
    assert site.output_of(victim) == "began\nsaved\nurgent\nresumed 1\n"


def test_a_checkpoint_outlasts_a_restart_of_the_daemon(site):
    victim = site.sbatch(*RECIPE, wrap="trap 'echo warned' INT; ./train & wait; wait")
    site.wait_for_file(f"slurm-{victim}.out")
    site.sbatch(wrap="true")
    site.wait_for_file(f"slurm-{victim}.out", "warned")
    site.restart()
    site.write("disk-ready", "")
    site.wait_for_state(victim, "COMPLETED")
    assert site.output_of(victim) == "began\nwarned\nsaved\nresumed 1\n"


def test_a_job_that_outlasts_its_grace_is_stopped(site):
    victim = site.sbatch("--qos=brief", "-N2", wrap="echo began; exec sleep 1000")
    site.wait_for_file(f"slurm-{victim}.out")
    site.wait_for_state(site.sbatch(wrap="true"), "COMPLETED")
    site.wait_for_state(victim, "PREEMPTED")
    assert site.output_of(victim).endswith(" DUE TO PREEMPTION ***\n")


@pytest.mark.parametrize("export", ["ALL", "NONE", "NIL", "OTHER=1"])
def test_the_sites_variables_reach_scripts_and_steps(site, export):
    show = "echo $SCRATCH $TMPDIR"
    assert site.output_of(site.sbatch(f"--export={export}", wrap=show)) == "/work /var/tmp\n"
    assert site.out("srun", f"--export={export}", "/bin/sh", "-c", show) == "/work /var/tmp"


def test_a_jobs_own_variables_come_before_the_sites(site):
    job = site.sbatch(wrap="echo $SCRATCH; SCRATCH=step srun printenv SCRATCH", env={"SCRATCH": "own"})
    assert site.output_of(job) == "own\nstep\n"
