"""The programs are replaced on disk under a daemon, its jobs and an srun, and the daemon is then restarted.

ALLOT_TEST_OLD_PREFIX names an installation of the release to begin with. By default that is this build.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import wait_for
from harness.programs import prefix

OLD = Path(os.environ.get("ALLOT_TEST_OLD_PREFIX") or prefix())
AWAIT = "until [ -e {} ]; do sleep 0.05; done"


def install(source, target):
    """As a package manager does: each file is a new one, and running programs keep the old."""
    for path in sorted(path for folder in ("bin", "libexec") for path in (source / folder).rglob("*")):
        place = target / path.relative_to(source)
        if not path.is_dir():
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, place.with_name("fresh"), follow_symlinks=False).replace(place)


@pytest.fixture
def old_cluster(make_cluster):
    cluster = make_cluster(start=False)
    cluster.prefix = cluster.folder / "prefix"
    install(OLD, cluster.prefix)
    usual, path = cluster.environment, {"PATH": f"{cluster.prefix}/bin:/usr/bin:/bin"}
    cluster.environment = lambda user=None: usual(user) | path
    cluster.daemon_env |= path
    return cluster.start()


def echoes(srun, line):
    srun.stdin.write(line)
    srun.stdin.flush()
    return srun.stdout.readline() == line


def test_jobs_and_steps_go_on_through_an_upgrade(old_cluster):
    cluster = old_cluster
    earlier = cluster.sbatch("--wait", wrap="srun true")
    steps = "; ".join(f"srun -n2 echo {when}; {AWAIT.format(f'{when}.go')}" for when in ("old", "between"))
    lasting = cluster.sbatch("-N2", "-o", "lasting", wrap=f"{steps}; srun -n2 echo new; exit 5")
    unheard = cluster.sbatch(wrap=f"{AWAIT.format('unheard.go')}; exit 7")
    follower = cluster.sbatch(f"--dependency=afternotok:{unheard}", wrap="echo followed")
    srun = cluster.popen("srun", "-u", "cat", stdin=subprocess.PIPE)
    assert echoes(srun, "old\n")
    cluster.wait_for_file("lasting", "old\nold\n")

    install(prefix(), cluster.prefix)
    assert os.readlink(f"/proc/{cluster.daemon.pid}/exe").endswith("allotd (deleted)")
    cluster.write("old.go", "")
    cluster.wait_for_file("lasting", "between\nbetween\n")
    assert cluster.output_of(cluster.sbatch(wrap="srun echo served")) == "served\n"
    cluster.run("allot", "backup", "before")

    cluster.stop()
    cluster.write("unheard.go", "")
    assert echoes(srun, "with no daemon\n")
    cluster.start()
    assert os.readlink(f"/proc/{cluster.daemon.pid}/exe") == str(cluster.prefix / "libexec/allot/allotd")
    cluster.write("between.go", "")
    assert srun.communicate("new\n") == ("new\n", "") and srun.returncode == 0
    assert cluster.output_of(follower) == "followed\n"
    cluster.wait_for_end(lasting)
    assert (cluster.work / "lasting").read_text() == "old\nold\nbetween\nbetween\nnew\nnew\n"
    endings = cluster.out("sacct", "-nXPD", "-j", f"{earlier},{lasting},{unheard}", "-o", "State,ExitCode")
    assert endings.split() == ["COMPLETED|0:0", "FAILED|5:0", "FAILED|7:0"]

    wait_for(lambda: not cluster.out("squeue", "-h"), "the queue to empty")
    cluster.stop()
    cluster.run("allot", "restore", "before")
    assert cluster.start().out("sacct", "-nXPj", earlier, "-o", "State") == "COMPLETED"
