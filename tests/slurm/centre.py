"""A small centre on real Slurm, which the tests of the answers share."""

import contextlib

from harness import wait_for
from harness.software.slurm import Slurm

# Slurm looks at its queue every second here, and not every half minute.
CONF = """
PriorityType=priority/multifactor
PriorityWeightAge=1000
PriorityWeightFairshare=10000
PriorityWeightQOS=50000
AccountingStorageEnforce=associations,limits,qos
JobAcctGatherFrequency=1
SchedulerParameters=bf_interval=1,sched_interval=1,batch_sched_delay=0
KillWait=1
PartitionName=main Nodes=n[1-2] Default=YES MaxTime=1-0 TRESBillingWeights="CPU=1.0,Mem=0.25G"
PartitionName=side Nodes=n3 AllowGroups=staff
"""
ACCOUNTING = """
add qos high priority=100
add qos small MaxTRESPerUser=cpu=8
add qos brief MaxWall=30
add qos budget GrpTRESMins=cpu=100 Flags=NoDecay
add account physics,biology
add user ann account=physics qos=normal,small,brief,budget
add user bob account=biology qos=normal,high
exit
"""


class Centre(Slurm):
    """Commands run as ann, of account physics, unless they name a user. Only she may use partition side."""

    def __init__(self, directory, conf=""):
        self.ann = directory.user("ann", ("staff",))
        self.bob = directory.user("bob")
        self.root = type(self.ann)(0, 0)
        super().__init__("--nodes", 3, conf=CONF + conf)
        try:
            self.run("sacctmgr", "-i", input=ACCOUNTING.lstrip())
            self.owner = self.ann
            wait_for(
                lambda: self.run(
                    "sbatch", "--test-only", "-q", "high", "--wrap=true", user=self.bob, check=False
                ).returncode
                == 0,
                "the controller to know its users",
            )
        except BaseException:
            self.close()
            raise

    def admin(self, *command):
        return self.out(*command, user=self.root)

    def reason(self, job):
        return self.admin("squeue", "-h", "-j", job, "-o", "%r")

    def running(self, *options, **more):
        job = self.sbatch(*options, wrap="exec sleep 3000", **more)
        self.wait_for_state(job, "RUNNING")
        return job

    def waiting(self, reason, *options, wrap="exec sleep 3000", **more):
        """Submits a job, and returns once Slurm's reason for it begins so."""
        job = self.sbatch(*options, wrap=wrap, **more)
        wait_for(lambda: self.reason(job).startswith(reason), lambda: f"{reason}, not {self.reason(job)}")
        return job

    def states(self, job):
        return self.admin("squeue", "-h", "-t", "all", "-j", job, "-o", "%T").split()

    def accounted(self, job, user=None):
        """Waits until the database has the job's end."""

        def has_end():
            ends = self.out("sacct", "-nP", "-j", job, "-o", "End", user=user).split()
            return len(ends) > 1 and "Unknown" not in ends

        wait_for(has_end, f"sacct to have the end of job {job}", timeout=150)
        return job

    def forget_cache(self):
        for path in (self.folder / "xdg-run").glob("*/allot-slurm/*"):
            path.unlink()

    @contextlib.contextmanager
    def cleared_afterwards(self):
        try:
            yield self
        finally:
            self.admin("scancel", "-p", "main")
            wait_for(lambda: not self.admin("squeue", "-h", "-p", "main"), "the queue to empty")
            self.forget_cache()

    def wrap_commands(self, **bodies):
        """An environment in which shell code stands for some of Slurm's commands. `$real` is the command."""
        folder = self.work / "wrappers"
        folder.mkdir(exist_ok=True)
        for old in folder.iterdir():
            old.unlink()
        for name, body in bodies.items():
            self.write(f"wrappers/{name}", f"#!/bin/sh\nreal=/usr/bin/{name}\n{body}\n")
        return {"PATH": f"{folder}:{self.environment()['PATH']}"}
