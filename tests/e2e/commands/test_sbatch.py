"""sbatch where it goes beyond Slurm, and what the differential cases cannot compare."""

import pytest

SCRIPT = r"""#!/bin/bash
#SBATCH -J saved
#SBATCH -c 2
words=(a \
b)
echo $SLURM_JOB_NAME ${words[@]} $SLURM_CPUS_PER_TASK
"""


@pytest.fixture
def cluster(shared_cluster):
    yield shared_cluster
    shared_cluster.run("scancel", "--me")


def refusal(cluster, *arguments, **options):
    """What sbatch says when it refuses. Nothing may be printed as a result, or created."""
    before = cluster.out("squeue", "-h", "-t", "all", "-o", "%A")
    result = cluster.run("sbatch", *arguments, check=False, **options)
    assert result.returncode != 0 and result.stdout == ""
    assert set(cluster.out("squeue", "-h", "-t", "all", "-o", "%A").split()) <= set(before.split())
    return result.stderr


def reason(cluster, job):
    return cluster.out("squeue", "-h", "-j", job, "-o", "%r")


@pytest.mark.parametrize(
    "encoding, line_end", [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-8-sig", "\r\n")]
)
def test_a_script_saved_on_windows_runs(cluster, encoding, line_end):
    script = cluster.write("saved.sh", SCRIPT.replace("\n", line_end).encode(encoding))
    assert cluster.output_of(cluster.sbatch(script)) == "saved a b 2\n"


def test_utf_16_is_named_as_the_cause(cluster):
    assert "UTF-16" in refusal(cluster, cluster.write("wide.sh", SCRIPT.encode("utf-16")))


def test_the_script_is_copied_at_submission(cluster):
    script = cluster.write("brief.sh", "#!/bin/sh\necho kept\n")
    job = cluster.sbatch("--hold", script)
    script.unlink()
    cluster.run("scontrol", "release", job)
    assert cluster.output_of(job) == "kept\n"


@pytest.mark.parametrize(
    "options, limit",
    [
        (["-c17"], "17 CPUs per task, and the most in partition main is 16"),
        (["--mem=100G"], "100G of memory per node, and the most in partition main is 64000M"),
        (["-N3"], "3 nodes, and the most in partition main is 2"),
        (["-n100", "-c2"], "100 tasks, and the most in partition main is 16"),
        (["-N5", "-c64", "--mem=1T"], "64 CPUs per task"),
    ],
)
def test_a_job_that_can_never_run_is_told_what_fits(cluster, options, limit):
    said = refusal(cluster, *options, "--wrap=true")
    assert "Batch job submission failed" in said and limit in said
    nearest = said.split("nearest request that fits: ")[1].split()
    assert cluster.output_of(cluster.sbatch(*options, *nearest, wrap="echo fits")) == "fits\n"


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["-n1", ":", "-n2", "job.sh"], "heterogeneous jobs are not supported"),
        (["--container=/bundle", "--wrap=true"], "--container is not supported"),
        (["--chdir=nowhere", "--wrap=true"], "nowhere: No such file or directory"),
        (["--clusters=other", "--wrap=true"], "this cluster is allot"),
        (["--array=0-4000001", "--wrap=true"], "the highest array index is 4000000"),
        (["-J", "x" * 2000, "--wrap=true"], "over the limit of 1024"),
        (["/dev/zero"], "larger than the limit of 4 MiB"),
        (["\u2013mem=4G", "job.sh"], "write --mem=4G"),
    ],
)
def test_bad_input_gets_a_clear_error_and_creates_nothing(cluster, arguments, words):
    assert words in refusal(cluster, *arguments)


def test_an_environment_over_the_limit_is_refused(cluster):
    cluster.write("large", "".join(f"V{n}={'x' * 100_000}\0" for n in range(20)))
    said = refusal(cluster, "--export-file=large", "--export=ALL,MORE=" + "x" * 100_000, "--wrap=true")
    assert "the limit is 2097152" in said


def test_warnings_go_only_to_a_terminal(cluster):
    command = ["sbatch", "-H", "--contiguous", "-d", "afterok:999999", "--wrap=true"]
    assert cluster.run(*command).stderr == ""
    terminal = cluster.terminal(*command)
    assert terminal.wait() == 0
    for words in ["--contiguous has no effect", "no job 999999"]:
        assert words in terminal.output


def test_a_job_submitted_by_a_job_has_only_its_own_variables(cluster):
    cluster.write("inner.sh", "#!/bin/sh\n#SBATCH --mem=1G -o inner.out\nenv\n")
    outer = ["--wait", "-a3", "-n4", "-c2", "--mem-per-cpu=100", "-m", "cyclic"]
    cluster.sbatch(*outer, wrap="sbatch --wait inner.sh")
    inner = cluster.wait_for_file("inner.out")
    assert "SLURM_MEM_PER_NODE=1024\n" in inner
    for name in ["MEM_PER_CPU", "NTASKS", "CPUS_PER_TASK", "ARRAY_TASK_ID", "DISTRIBUTION"]:
        assert f"SLURM_{name}=" not in inner


def test_a_job_reaches_its_cluster_whatever_is_exported(cluster):
    job = cluster.sbatch("--export=NIL", wrap='echo "$ALLOT_SOCKET $SECRET."', env={"SECRET": "x"})
    assert cluster.output_of(job) == f"{cluster.socket} .\n"


def test_an_array_of_a_million_is_throttled(cluster):
    job = cluster.sbatch("--array=0-999999%3", wrap="exec sleep 600")
    cluster.wait_for_state(f"{job}_2", "RUNNING")
    rows = cluster.out("squeue", "-h", "-j", job, "-o", "%K %T").splitlines()
    assert sorted(rows) == ["0 RUNNING", "1 RUNNING", "2 RUNNING", "3-999999%3 PENDING"]


def test_each_kind_of_dependency(cluster):
    first = cluster.sbatch("--hold", "-J", "first", "-a", "0-1", wrap="exit $SLURM_ARRAY_TASK_ID")
    met = [
        "after:{}",
        "afterany:{}",
        "afternotok:{}",
        "afterok:{}_0",
        "afterok:{0}?afternotok:{0}",
        "singleton",
    ]
    jobs = [
        cluster.sbatch("-J", "first" if d == "singleton" else d, "-d", d.format(first), wrap="true")
        for d in met
    ]
    stuck = cluster.sbatch(f"--dependency=afterok:{first}", wrap="true")
    dropped = cluster.sbatch(f"--dependency=afterok:{first}", "--kill-on-invalid-dep=yes", wrap="true")
    paired = cluster.sbatch(f"--dependency=aftercorr:{first}", "-a", "0-1", wrap="true")
    assert {reason(cluster, job) for job in [*jobs, stuck, dropped, paired]} == {"Dependency"}

    cluster.run("scontrol", "release", first)
    for job in [*jobs, f"{paired}_0"]:
        cluster.wait_for_state(job, "COMPLETED")
    cluster.wait_for_state(dropped, "CANCELLED")
    assert reason(cluster, stuck) == reason(cluster, f"{paired}_1") == "DependencyNeverSatisfied"


def test_a_dependent_job_may_work_in_a_folder_that_its_predecessor_makes(cluster):
    first = cluster.sbatch("--hold", wrap="mkdir later")
    cluster.sbatch(f"--dependency=afterok:{first}", "--chdir=later", "-o", "where", wrap="pwd")
    cluster.run("scontrol", "release", first)
    assert cluster.wait_for_file("later/where") == f"{cluster.work}/later\n"


def test_begin_holds_a_job_until_then(cluster):
    assert reason(cluster, cluster.sbatch("--begin=now+1hour", wrap="true")) == "BeginTime"
    assert cluster.output_of(cluster.sbatch("--begin=now+1", wrap="echo late")) == "late\n"


def test_the_shell_is_signalled_before_its_limit(cluster):
    job = cluster.sbatch("-t1", "--signal=B:USR1@57", wrap="trap 'echo warned; exit' USR1; sleep 600 & wait")
    assert cluster.output_of(job) == "warned\n"


def test_wait_prints_the_id_first_and_outlasts_a_requeue(cluster):
    script = '[ "$SLURM_RESTART_COUNT" ] && exit 7; echo up; exec sleep 600'
    waiting = cluster.popen("sbatch", "--parsable", "--wait", "--requeue", "--wrap", script)
    job = int(waiting.stdout.readline())
    cluster.wait_for_file(f"slurm-{job}.out")
    cluster.run("scontrol", "requeue", job)
    assert waiting.wait(60) == 7


def test_test_only_creates_nothing(cluster):
    result = cluster.run("sbatch", "--test-only", "-J", "trial", "--wrap=true")
    assert "using 1 processors on nodes n" in result.stderr
    assert cluster.out("squeue", "-h", "-t", "all", "-n", "trial") == ""


def test_the_options_that_real_scripts_use_are_understood(cluster):
    options = """
        --time=5 --job-name=all --output=o --partition=main --nodes=1 --cpus-per-task=1 --mem=1G --ntasks=1
        --gres=gpu:0 --error=e --mail-type=ALL --account=lab --ntasks-per-node=1 --mail-user=me --array=1
        --qos=long --constraint= --exclusive --export=ALL --gpus=0 --gpus-per-node=0 --chdir=.
        --tasks-per-node=1 --exclude=n2 --nodelist=n1 --hint=nomultithread --gpus-per-task=0 --no-requeue
        --open-mode=append --requeue --signal=USR1 --reservation= --get-user-env --comment=c
        --ntasks-per-core=1 --threads-per-core=1 --clusters=allot --out=o --gpu-bind=closest --tmp=0
        --dependency=singleton --distribution=block:block --ntasks-per-socket=1 --overcommit --tasks=1
        --licenses= --gres-flags=enforce-binding --cores-per-socket=1 --verbose --err=e --cluster=allot
        --oversubscribe --wait-all-nodes=1 --parsable --nice --begin=now --time-min=1 --mincpus=1
    """
    header = "".join(f"#SBATCH {option}\n" for option in options.split())
    cluster.sbatch(input=f"#!/bin/sh\n{header}echo ran\n")
    assert cluster.wait_for_file("o") == "ran\n"


def test_the_cause_of_a_failed_start_is_kept(cluster):
    job = cluster.sbatch("-o", "/proc/none/out", wrap="true")
    cluster.wait_for_state(job, "FAILED")
    assert "/proc/none" in cluster.out("sacct", "-nXP", "-j", job, "-o", "SystemComment")
    assert "SystemComment=" in cluster.out("scontrol", "show", "job", job)
