"""Keeps a cluster's state as files that can be committed, puts it back, and says what it should show."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

HERE = Path(__file__).resolve().parent
HISTORY = (
    "JobID,JobName,User,Account,QOS,Partition,State,ExitCode,Submit,Start,End,Timelimit,NodeList,NCPUS,"
    "ReqMem,MaxRSS,TotalCPU,Comment,WCKey,WorkDir"
)
QUEUE = "%i|%j|%T|%r|%E|%l|%D|%C|%m|%y|%n|%x|%k|%Z"
EVERY_JOB = f"--allusers --duplicates -E 2098-01-01 -j {','.join(map(str, range(1, 30)))}"
OF_EACH_START = "Start With Site File"
# A sample has those of these files that there were when it was made.
LISTINGS = {
    "shown.txt": [f"sacct {EVERY_JOB} -P -o {HISTORY}", f"squeue -S i -o {QUEUE}", "sinfo -N -o %N|%T|%E|%H"],
    "policy.txt": [
        f"sacct {EVERY_JOB} -XP -o JobID,AllocTRES",
        "sacctmgr -P show qos format=name,priority,preempt,maxwall,maxtrespu",
        "sacctmgr -P show assoc format=account,user,share,grpjobs,maxsubmit,qos,until",
        "sacctmgr -P show user format=user,blocked,exception",
        "sacctmgr -P show transactions",
        "sinfo -o %P|%l|%N",
        "scontrol -o show reservation",
    ],
    "site.txt": [
        "sinfo -N -o %N|%c|%m|%G|%f",
        "scontrol -o show licenses",
        "scontrol show topology",
        "squeue -S i -o %i|%b|%W|%f|%q|%a",
        "sacctmgr -P show account format=account,description",
    ],
}


def samples():
    return sorted(HERE.glob("format-*"))


def shown(cluster, listing):
    text = "".join(cluster.run(*command.split(), env={"TZ": "UTC"}).stdout for command in LISTINGS[listing])
    return "".join(line for line in text.splitlines(True) if OF_EACH_START not in line)


def save(state_dir, sample):
    with contextlib.closing(sqlite3.connect(state_dir / "allot.db")) as store:
        marks = [
            f"PRAGMA {name} = {store.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("application_id", "user_version")
        ]
        (sample / "store.sql").write_text("\n".join([*marks, *store.iterdump(), ""]))
    spool_only = shutil.ignore_patterns("socket", "slurm_script", "*.log")
    shutil.copytree(state_dir / "spool", sample / "spool", ignore=spool_only)


def restore(sample, state_dir):
    state_dir.mkdir(mode=0o755)
    with contextlib.closing(sqlite3.connect(state_dir / "allot.db")) as store:
        store.executescript((sample / "store.sql").read_text())
    shutil.copytree(sample / "spool", state_dir / "spool")
