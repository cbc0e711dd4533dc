"""An hour of a busy cluster, and what accounting must say of it afterwards."""

import itertools

SITE = """
[[nodes]]
names = "n[1-4]"
cores = 16
memory = "64G"

[partitions.main]
nodes = "all"
default_memory_per_cpu = "200M"

[qos.normal]
per_user = {{ cpus = {cpus} }}

[licences.solver]
count = 4
"""
QUERIES = [
    "squeue",
    "squeue --start",
    "sinfo",
    "sshare",
    "sprio",
    "sdiag",
    "scontrol show node",
    "allot metrics",
]
PAGES = ["cluster", "jobs", "plan?span_s=86400", "history?span_s=604800", "nodes/n1?span_s=86400", "usage"]
CANCELLED = ("CANCELLED", "0:0", 0)
EVER = ["--starttime=now-1days", "--endtime=now+400days"]


class Load:
    """Every submission has a name, a script and an environment of its own."""

    def __init__(self, cluster, web, users, dice):
        self.expected = {}  # sacct's JobID: (State, ExitCode, steps besides the script)
        self._cluster, self._web, self._users, self._dice = cluster, web, users, dice
        self._serial = itertools.count()
        self._never_eligible = []

    def run_small_arrays(self, count):
        for _ in range(count):
            array = self._submit(self._users[0], "exit $SLURM_ARRAY_TASK_ID", "--array=0-1")
            for task in (0, 1):
                self._expect(f"{array}_{task}", task)

    def read_all_history(self):
        for _ in range(4):  # so that each of the daemon's readers has a turn
            self._cluster.run("sacct", "-a", *EVER)

    def work_for_an_hour(self):
        kinds = [self._plain] * 20 + [self._array] * 3 + [self._steps, self._chain, self._cancelled] * 2
        kinds += [self._interactive, self._requeued, self._refused, self._administer]
        self._dice.shuffle(kinds)
        for kind in kinds:
            kind(self._dice.choice(self._users))
        self._look()

    def audit(self):
        """Call it once the queue is empty. Gives each job that accounting has otherwise than it should."""
        sacct = ["sacct", "-anP", "-o", "JobID,State,ExitCode"]
        # As in Slurm, a job that was never eligible lies in no period.
        rows = self._cluster.out(*sacct, *EVER).splitlines()
        rows += self._cluster.out(*sacct, "-j", ",".join(self._never_eligible)).splitlines()
        found = {}
        for row in rows:
            name, state, exit_code = row.split("|")
            job, _, step = name.partition(".")
            if not step:
                found[job] = (state.split()[0], exit_code, 0)
            elif step != "batch":
                found[job] = (*found[job][:2], found[job][2] + 1)
        jobs = sorted(found.keys() | self.expected.keys())
        return [
            (job, found.get(job), self.expected.get(job))
            for job in jobs
            if found.get(job) != self.expected.get(job)
        ]

    def _submit(self, user, script, *options):
        name = f"run-{next(self._serial)}"
        text = f"#!/bin/sh\n# {name}\n{script}\n"
        common = ["-J", name, "-o", "/dev/null", f"--time={self._dice.randint(5, 600)}"]
        return self._cluster.sbatch(*common, *options, input=text, user=user, env={"RUN": name})

    def _expect(self, job, status=0, steps=0):
        self.expected[str(job)] = ("FAILED" if status else "COMPLETED", f"{status}:0", steps)

    def _plain(self, user):
        status = self._dice.choice([0, 0, 0, 1, 42])
        extra = self._dice.choice([[], [], ["-L", "solver"], ["-N2"], ["--mail-type=BEGIN"]])
        self._expect(self._submit(user, f"exit {status}", f"-c{self._dice.randint(1, 8)}", *extra), status)

    def _array(self, user):
        tasks = self._dice.randint(20, 100)
        array = self._submit(user, "exit $((SLURM_ARRAY_TASK_ID % 10 == 0))", f"--array=1-{tasks}%16")
        for task in range(1, tasks + 1):
            self._expect(f"{array}_{task}", int(task % 10 == 0))

    def _steps(self, user):
        self._expect(self._submit(user, "srun true; srun -n1 false; srun true", "-N2", "-n4"), steps=3)

    def _chain(self, user):
        first = self._submit(user, "exit 1")
        self._expect(first, 1)
        self._expect(self._submit(user, "true", f"--dependency=afternotok:{first}"))

    def _cancelled(self, user):
        waiting, running = self._submit(user, "true", "--hold"), self._submit(user, "exec sleep 600")
        self._cluster.wait_for_state(running, "RUNNING")
        self._cluster.run("allot", "why", waiting, user=user)
        self._cluster.run("scancel", waiting, running, user=user)
        self.expected[str(waiting)] = self.expected[str(running)] = CANCELLED
        self._never_eligible.append(str(waiting))

    def _interactive(self, user):
        self._expect(self._cluster.out("srun", "printenv", "SLURM_JOB_ID", user=user), steps=1)

    def _requeued(self, user):
        job = self._submit(user, '[ "$SLURM_RESTART_COUNT" ] || exec sleep 600')
        self._cluster.wait_for_state(job, "RUNNING")
        self._cluster.run("scontrol", "requeue", job, user=user)
        self._expect(job)

    def _refused(self, user):
        self._cluster.refusal("sbatch", f"-c{self._dice.randint(17, 9999)}", "--wrap=true", user=user)

    def _administer(self, _):
        self._cluster.write("site.toml", SITE.format(cpus=self._dice.randint(48, 64)), 0o644)
        self._cluster.run("scontrol", "reconfigure")
        for change in (["State=DRAIN", f"Reason=fan {next(self._serial)}"], ["State=RESUME"]):
            self._cluster.run("scontrol", "update", "NodeName=n4", *change)

    def _look(self):
        for query in QUERIES:
            self._cluster.run(*query.split(), user=self._dice.choice(self._users))
        for page in PAGES:
            self._web.get(f"api/{page}")
        assert self._web.request("metrics").status == 200
        job = self._dice.choice(list(self.expected))
        self._cluster.run("sacct", "-j", job)
        self._cluster.run("allot", "doctor", job, check=False)
