"""`allot guide` on a real Slurm, as an ordinary user."""

import contextlib
import shlex

from centre import Centre
from harness.answers import answer


def test_slurm_runs_the_script_and_accepts_each_example(directory):
    with contextlib.closing(Centre(directory)) as centre:
        guide = answer(centre, "guide", "--slurm")
        assert guide["engine"] == "slurm" and any("GrpTRESMins" in gap for gap in guide["gaps"])
        text = " ".join(guide["text"].split())
        for part in ("side: only for group staff", "each job: 30 minutes", "0.25 for each GB", "physics"):
            assert part in text
        assert {"ann", "bob"}.isdisjoint(text.replace(",", " ").replace(".", " ").split())

        centre.run("allot", "guide", "--slurm", "--script", "--out", "job.sh")
        assert len(guide["examples"]) >= 6
        for user in (centre.ann, centre.bob):
            job = centre.sbatch("job.sh", user=user)
            assert len(centre.output_of(job).split()) == 1 and centre.states(job) == ["COMPLETED"]
        for each in guide["examples"]:
            program, *words = shlex.split(each["command"])
            centre.run(program, "--test-only", *words, user=centre.ann if each["groups"] else centre.bob)
