"""allot must print what the real Slurm printed for the same command lines."""

import contextlib
import difflib
import functools
import os

import pytest

import transcript
from harness import Cluster

CASES = [
    pytest.param(file, name, id=f"{file.stem}.{name}")
    for file in transcript.case_files()
    for name in transcript.case_names(file)
]


@functools.cache
def our_answers(file):
    with contextlib.closing(Cluster()) as cluster:
        if (site := file.with_suffix(".toml")).exists():
            cluster.hardware = {"--site": site}
        return transcript.play(file, cluster.start().environment())


@pytest.mark.parametrize("file, name", CASES)
def test_same_as_slurm(file, name):
    recorded = transcript.load(file).get(name)
    assert recorded is not None, f"not recorded yet: run tests/differential/record {file.stem}"
    ours = our_answers(file).get(name)
    if os.geteuid() != 0 and (ours is None or transcript.depends_on_identity(recorded)):
        pytest.skip("needs root, or shows who ran it and was recorded by root")
    ours = transcript.without_advice(ours, recorded)
    if ours != recorded:
        lines = difflib.unified_diff(recorded.split("\n"), ours.split("\n"), "slurm", "allot", lineterm="")
        pytest.fail("\n".join(f"{line}$" if line.endswith(" ") else line for line in lines), pytrace=False)


def test_advice_may_only_follow_slurms_own_lines():
    recorded = "$ sbatch\n! refused\n[advice may follow]\n[exit 1]\n$ squeue\n! lost\n"
    advised = recorded.replace("! refused\n", "! refused\n! try less\n")
    assert transcript.without_advice(advised, recorded) == recorded
    for wrong in (advised.replace("! refused\n", ""), recorded + "! try less\n"):
        assert transcript.without_advice(wrong, recorded) != recorded
