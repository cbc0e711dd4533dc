"""The limits of `allot import`, `allot simulate`, the answers, mail, and `srun`'s --multi-prog and MPI."""

import contextlib
import functools

from harness import wait_for

from .table import Elsewhere, Keeping, Lab, Refusing, Stated

on_import = functools.partial(Stated, "admin/importing.md")
on_simulate = functools.partial(Stated, "admin/simulator.md")
on_answers = functools.partial(Stated, "reference/answers.md")
CONF = "ClusterName=lab\nNodeName=n[1-4] RealMemory=8000\nPartitionName=main Nodes=ALL Default=YES\n"
SITE = '[[nodes]]\nnames = "n1"\ncores = 8\nmemory = "8 GB"\n[partitions.main]\nnodes = "all"\n'
SWF_JOB = "1 0 0 10 1 -1 -1 1 60 -1 1 1 1 -1 -1 -1 -1 -1"


def import_(lab, more, *options):
    return lab.attempt("allot", "import", "slurm", lab.write("slurm.conf", CONF + more), *options)


def with_nested_includes(lab, depth):
    for level in range(1, depth + 1):
        lab.write(f"level{level}", f"Include level{level + 1}\n" * (level < depth))
    return import_(lab, "Include level1\n")


def with_files(lab, count):
    for number in range(1, count):
        lab.write(f"part{number}", "")
    return import_(lab, "".join(f"Include part{number}\n" for number in range(1, count)))


def settings(count):
    return " ".join(f"Key{number}=1" for number in range(count))


def with_settings_of_a_qos(lab, count):
    lines = ["sacctmgr add qos q"] + [f"sacctmgr modify qos q set Priority={n}" for n in range(count)]
    return import_(lab, "", "--dump", lab.write("dump", "\n".join(lines) + "\n"))


def with_names(lab, count):
    lists = "".join(f"PartitionName=p{n} Nodes=m[1-50000]\n" for n in range(count // 50_000 + 1))
    return import_(lab, f"NodeName=m[1-50000]\n{lists}")


def simulate(lab, log, *options):
    return lab.attempt("allot", "simulate", lab.write("log.swf", log), *options)


def with_jobs_in_a_log(lab, count):
    return lab.attempt("sh", "-c", f"yes -- '{SWF_JOB}' | head -n {count} | allot simulate --processors=1 -")


def with_multi_prog(lab, size):
    return lab.attempt("srun", "--multi-prog", lab.write("programs", "0 true\n".ljust(size, "\n")))


def with_refused_items(lab, count):
    return import_(lab, "".join(f"NodeName=m{n} RealMemory={1000 + n} Features=a&b\n" for n in range(count)))


def check_mail_in_hand(_, count):
    with contextlib.closing(Lab()) as lab:
        stuck = lab.write("sendmail", "#!/bin/sh\nexec sleep 600\n", 0o755)
        lab.start_with_site(f'{SITE}[mail]\nsendmail = "{stuck}"\n')
        options = ["--mail-type=BEGIN,ARRAY_TASKS", "--mem=10M", "-o", "/dev/null"]
        lab.sbatch("--wait", f"--array=1-{count}", *options, wrap="true")
        assert "too much waiting" not in lab.log.read_text()
        lab.sbatch("--array=1-100", *options, wrap="true")  # some of the first are with sendmail
        wait_for(lambda: "its owner has too much waiting to be sent" in lab.log.read_text())


def check_tasks_examined(lab, count):
    job = lab.sbatch(f"--array=0-{count}", "--mem=10M", wrap="exit 1")
    wait_for(lambda: not lab.out("squeue", "-h", "-j", job))
    said = " ".join(lab.run(*lab.caps, "allot", "doctor", job, check=False).stdout.split())
    assert f"Only {count:,} tasks were examined" in said, said


def check_runs_searched(lab, count):
    script = lab.write("rare.sh", "#!/bin/sh\n#SBATCH --mem=100M\nsleep 1\n")
    lab.sbatch("--wait", script)
    lab.sbatch("--wait", f"--array=2-{count}", "--mem=10M", "-o", "/dev/null", wrap="true")
    assert lab.out(*lab.caps, "allot", "fit", script).startswith("Ask for")
    lab.sbatch("--wait", "--mem=10M", wrap="true")
    assert lab.out(*lab.caps, "allot", "fit", script).startswith("No job like this one")


LIMITS = {
    "slurm.conf": Refusing(
        on_import("A file, with those", "32 MiB"),
        lambda lab, n: import_(lab, "#" * (n - len(CONF))),
        "32 MiB",
    ),
    "slurm.conf written out": Elsewhere(
        on_import("A file, with those", "256 MiB"), "e2e/site/test_import.py", "what_would_fill_the_memory"
    ),
    "depth of Include": Refusing(on_import("`Include`", "16 deep"), with_nested_includes, "16 deep"),
    "included files": Refusing(on_import("`Include`", "1,000 files"), with_files, "1000 files"),
    "settings on a line": Refusing(
        on_import("Settings on a line", "200"), lambda lab, n: import_(lab, settings(n)), "200"
    ),
    "settings of a QOS": Refusing(
        on_import("Settings on a line", "1,000"), with_settings_of_a_qos, "1000 settings"
    ),
    "names written out": Refusing(
        on_import("Names, with all lists", "8,000,000"),
        with_names,
        "8000000 names",
        can_be_met=False,
        dear_past=True,
    ),
    "replays": Refusing(
        on_simulate("Each machine is replayed", "up to 32"),
        lambda lab, n: simulate(lab, SWF_JOB, *(f"--processors={size + 1}" for size in range(n))),
        "32",
    ),
    "line of a log": Refusing(
        on_simulate("A file may be gzip", "1 MiB"),
        lambda lab, n: simulate(lab, f"{';' * n}\n{SWF_JOB}\n", "--processors=1"),
        "line 1 is over 1 MiB",
    ),
    "jobs of a log": Refusing(
        on_simulate("A file may be gzip", "20 million"),
        with_jobs_in_a_log,
        "over 20 million",
        can_be_met=False,
        dear_past=True,
        memory_mib=6 << 10,
    ),
    "multi-prog": Refusing(
        Stated("users/steps.md", "The file may have", "4 MiB"), with_multi_prog, "4194304 bytes"
    ),
    "refused items": Refusing(
        on_import("Items that allot would refuse", "5,000"),
        with_refused_items,
        "no site file can be made",
        can_be_met=False,
        past_by=200,
    ),
    "mail in hand": Keeping(
        Stated("users/mail.md", "Of one user's mail", "5,000"), check_mail_in_hand, dear=True
    ),
    "tasks examined": Keeping(
        on_answers("it examines up to", "1,000 tasks"), check_tasks_examined, dear=True
    ),
    "runs searched": Keeping(
        on_answers("It goes by the latest", "2,000 runs"), check_runs_searched, dear=True
    ),
    "MPI fence": Elsewhere(
        Stated("users/mpi.md", "One fence carries", "1 GiB"), "unit/mpi/hub_test.cpp", "LimitOfAFence"
    ),
}
