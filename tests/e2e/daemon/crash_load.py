"""A mixed load for a daemon that keeps being killed, and the audit of what became of it.

Every job has a name of its own, and writes its start and its end to one ledger. So the ledger tells what
really ran, and the audit holds accounting to it. A submission may fail while the daemon is away; then the job
need not exist, but if it does it is audited like the others.
"""

import collections
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

UNREACHABLE = "Unable to contact slurm controller"
ARRAY_TASKS = 4

# work LABEL SECONDS STATUS. A line this short is appended in one piece.
WORK = """#!/bin/sh
echo "start $1" >>ledger
sleep "$2"
echo "end $1" >>ledger
exit "$3"
"""


@dataclass
class Submission:
    name: str
    status: int  # of the job; of an array's first task, and one more for each task after it
    tasks: int = 0
    has_step: bool = False
    after: "Submission | None" = None
    job: str | None = None  # once it is acknowledged

    def runs(self, job):
        """The id, ledger label and exit status of each run that this should become."""
        if not self.tasks:
            return [(job, self.name, self.status)]
        return [(f"{job}_{task}", f"{self.name}_{task}", self.status + task) for task in range(self.tasks)]


class Load:
    """Within `with`, one thread for each kind of job submits over and over."""

    def __init__(self, cluster, seed):
        self.cluster = cluster
        self.submissions = []
        self._seed = seed
        self._stop = threading.Event()
        self._kinds = (self._plain, self._array, self._chain, self._step, self._waited)
        self._threads = ThreadPoolExecutor(len(self._kinds))
        cluster.write("work", WORK)

    def __enter__(self):
        self._submitters = [self._threads.submit(self._repeat, kind) for kind in self._kinds]
        return self

    def __exit__(self, failure, *_):
        self._stop.set()
        self._threads.shutdown(wait=not failure)
        if not failure:
            for submitter in self._submitters:
                submitter.result()

    def has_done_every_kind(self):
        """Raises what a submitter failed with, if one has."""
        for submitter in self._submitters:
            if submitter.done():
                submitter.result()
        kinds = {each.name.partition("-")[0] for each in list(self.submissions) if each.job}
        return len(kinds) == len(self._kinds)

    def _repeat(self, kind):
        label = kind.__name__.lstrip("_")
        dice = random.Random(f"{self._seed} {label}")
        for number in itertools.count():
            kind(f"{label}-{number}", dice.choice([0, 0.05, 0.3, 1]), dice.choice([0, 0, 1, 7, 42]))
            if self._stop.wait(dice.uniform(0, 0.2)):
                return

    def _sbatch(self, submission, script, *options):
        self.submissions.append(submission)
        common = ("--parsable", "--mem=500M", "-J", submission.name, "-o", "%x.out", "--open-mode=append")
        done = self.cluster.run("sbatch", *common, *options, "--wrap", script, check=False)
        submission.job = done.stdout.strip() or None
        assert submission.job or UNREACHABLE in done.stderr, done
        return done

    def _plain(self, name, seconds, status):
        self._sbatch(Submission(name, status), f"./work {name} {seconds} {status}")

    def _array(self, name, seconds, status):
        script = f"./work {name}_$SLURM_ARRAY_TASK_ID {seconds} $(({status} + SLURM_ARRAY_TASK_ID))"
        self._sbatch(Submission(name, status, tasks=ARRAY_TASKS), script, f"--array=0-{ARRAY_TASKS - 1}%2")

    def _chain(self, name, seconds, status):
        first = Submission(name, status)
        self._sbatch(first, f"./work {name} {seconds} {status}")
        if first.job:
            dependency = f"--dependency={'afternotok' if status else 'afterok'}:{first.job}"
            self._sbatch(Submission(f"{name}b", 0, after=first), f"./work {name}b 0 0", dependency)

    def _step(self, name, seconds, status):
        self._sbatch(Submission(name, status, has_step=True), f"srun ./work {name} {seconds} {status}")

    def _waited(self, name, seconds, status):
        submission = Submission(name, status)
        done = self._sbatch(submission, f"./work {name} {seconds} {status}", "--wait")
        assert not submission.job or done.returncode == status, done


def audit(cluster, submissions):
    """Call it once the queue is empty. Returns a sentence for each promise that was broken."""
    rows = cluster.out(
        "sacct", "-nP", "--duplicates", "-S", "now-1days", "-o", "JobID,JobName,State,ExitCode"
    )
    endings, jobs_named = collections.defaultdict(list), collections.defaultdict(set)
    for row in rows.splitlines():
        job, name, state, status = row.split("|")
        endings[job].append((state, status))
        jobs_named[name].add(job.partition("_")[0])
    ledger = (cluster.work / "ledger").read_text().splitlines()
    places = {line: place for place, line in enumerate(ledger)}

    faults, due = [], collections.Counter()
    for submission in submissions:
        jobs = jobs_named[submission.name]
        if len(jobs) > 1 or (submission.job and jobs != {submission.job}):
            faults.append(f"{submission} is in accounting as {sorted(jobs)}")
        for job in jobs:
            for run, label, status in submission.runs(job):
                due.update([f"start {label}", f"end {label}"])
                ending = ("FAILED" if status else "COMPLETED", f"{status}:0")
                for row in [run, f"{run}.batch"] + [f"{run}.0"] * submission.has_step:
                    if endings[row] != [ending]:
                        faults.append(f"{row} ({label}) ended as {endings[row]}, not {ending}")
        if submission.after and (start := places.get(f"start {submission.name}")) is not None:
            if start < places.get(f"end {submission.after.name}", len(ledger)):
                faults.append(f"{submission.name} started before {submission.after.name} ended")

    written = collections.Counter(ledger)
    faults += [f"the ledger lacks '{line}'" for line in due - written]
    faults += [f"the ledger has '{line}' too often" for line in written - due]
    return faults
