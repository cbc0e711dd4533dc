"""`allot check`, and the same warnings from sbatch."""

import json

import pytest

from harness.answers import answer
from harness.programs import ROOT

# The lines after #!, the number of the one that is misread, and a part of the fix.
MISREAD = [
    ("#SBATCH -J a#b", 2, "in quotes"),
    ("#SBTACH -t 5", 2, "begin its line with #SBATCH"),
    ("#sbatch -t 5", 2, "begin its line with #SBATCH"),
    ("  #SBATCH -t 5", 2, "begin its line with #SBATCH"),
    ("set -e\n\n#SBATCH -t 5", 4, "move it above line 2"),
    ("#SBATCH --mail-type=END,ABORT", 2, "ABORT is not a mail type"),
    ("#SBATCH -o $HOME/out", 2, "not expanded"),
    ("#SBATCH -o ~/out", 2, "not expanded"),
    ("#SBATCH -o logs/x\nmkdir logs", 2, "mkdir -p logs"),
    ("#SBATCH -a 1-9\n#SBATCH -o all.out", 3, "%A_%a"),
    ("#SBATCH --tasks=4", 2, "--ntasks=4"),
    ("#SBATCH --cores=4", 2, "--cpus-per-task=4"),
    ("#SBATCH -exclusive", 2, "--exclusive"),
    ("#SBATCH -output=o", 2, "--output=o"),
    ("#SBATCH -J=ab", 2, "-J ab"),
    ('#SBATCH --job-name ="ab"', 2, "--job-name=ab"),
    ("#SBATCH -J “ab”", 2, '"ab"'),
    ("#PBS -N old\n#SBATCH -J new", 2, "overrides the #SBATCH of line 3"),
    ("true\n#PBS -N late", 3, "--ignore-pbs"),
    ("#SBATCH -t 10:00", 2, "--time=10:00:00"),
    ("#SBATCH --mem=16", 2, "--mem=16G"),
    ("#ALLOT --retry-memory=4G", 2, "--retry-mem=SIZE"),
    ("#SBATCH --no-requeue\n#ALLOT --retry-mem=4G", 3, "no effect with --no-requeue"),
    ("cd $(dirname $0)", 2, "$SLURM_SUBMIT_DIR"),
    ("conda activate ml", 2, "conda.sh"),
    ("#SBATCH -c 2\nmpirun -np 2 ./sim", 3, "--ntasks"),
    ("#SBATCH -o /dev/null/logs/x", 2, "cannot make it"),
]
MEANT = """#!/bin/bash -l
##SBATCH --mem=1
# SBATCH -t 1:00
#SBATCH -J "a#b" --tasks-per-node=2 --mem=4000 # two tasks
#SBATCH -t 5#five
#SBATCH --time-min=0-0:05 -a 1-9 -o %x-%A_%3a.out
cat >inner.sh <<END
#SBATCH -t 5
END
"""


@pytest.mark.parametrize("lines, number, fix", MISREAD, ids=[each[0] for each in MISREAD])
def test_what_is_silently_misread_is_found_with_its_line_and_fix(shared_cluster, lines, number, fix):
    shared_cluster.write("job.sh", f"#!/bin/bash\n{lines}\n")
    warnings = answer(shared_cluster, "check", "job.sh")["warnings"]
    assert [each["line"] for each in warnings if fix in each["message"]] == [number]


def test_what_is_meant_gets_no_warning_and_nothing_is_submitted(cluster):
    cluster.write("job.sh", MEANT)
    said = answer(cluster, "check", "job.sh")
    assert (said["accepted"], said["warnings"], said["billing"], said["most_hours"]) == (True, [], 2, 1.5)
    assert "would start at once" in said["explanation"] and cluster.out("sacct", "-n") == ""


def test_retry_mem_is_pointed_to_its_own_line(shared_cluster):
    refused = shared_cluster.run("sbatch", "--retry-mem=8G", "--wrap=true", check=False)
    assert refused.returncode != 0 and "#ALLOT --retry-mem" in refused.stderr


def test_a_misspelt_interpreter_is_found(shared_cluster):
    shared_cluster.write("job.sh", "#! /bin/bsah -l\n")
    (warning,) = answer(shared_cluster, "check", "job.sh")["warnings"]
    assert warning["line"] == 1 and "no program /bin/bsah," in warning["message"]


def test_an_option_after_the_script_is_pointed_out(shared_cluster):
    shared_cluster.write("job.sh", "#!/bin/sh\n")
    (warning,) = answer(shared_cluster, "check", "job.sh", "input", "--mem=4G")["warnings"]
    assert warning["message"].startswith("--mem=4G follows the script's name")


def test_sbatch_warns_on_a_terminal_and_nowhere_else(shared_cluster):
    shared_cluster.write("job.sh", "#!/bin/sh\n#SBATCH -t 10:00 --hold\n")
    assert shared_cluster.run("sbatch", "job.sh").stderr == ""
    shared_cluster.terminal("sbatch", "job.sh").expect("warning: line 2: --time=10:00 is minutes and seconds")


def test_it_says_how_the_site_adjusts_a_job_and_why_it_refuses_one(make_cluster):
    luis = make_cluster(site=ROOT / "examples/sites/luis.toml")
    luis.write("job.sh", "#!/bin/sh\n#SBATCH -p amo -c 4 --mem=40G\n")
    assert "so it gets 8 CPUs and not 4" in " ".join(answer(luis, "check", "job.sh")["adjustments"])
    refused = luis.run("allot", "check", "--json", "--mem=40T", "job.sh", check=False)
    said = json.loads(refused.stdout)
    assert (refused.returncode, said["accepted"]) == (1, False) and "nearest request that fits" in said[
        "errors"
    ][-1]


def test_a_name_that_the_cluster_does_not_check_is_said_so(shared_cluster):
    said = answer(shared_cluster, "check", "-A", "lba", "--qos=fsat", "--wrap=true")
    assert sum("is not checked" in each for each in said["adjustments"]) == 2


def test_a_script_is_read_with_no_cluster_and_as_it_was_saved(shared_cluster):
    shared_cluster.write("job.sh", "\ufeff#!/bin/sh\r\n#SBATCH --mem=16\r\n")
    said = answer(shared_cluster, "check", "job.sh", env={"ALLOT_SOCKET": "/nonexistent"})
    assert said["accepted"] is None and [each["line"] for each in said["warnings"]] == [1, 2]
    shared_cluster.write("job.sh", "#!/bin/sh\n#SBATCH -t 1:30\n#SBATCH --mem=4 G\n")
    refused = shared_cluster.run("allot", "check", "job.sh", check=False)
    assert (
        refused.returncode == 1
        and "line 3: remove the space" in refused.stdout
        and "line 2: --time" in refused.stdout
    )
