"""allot up, status and down."""

import json
import os
import shutil
import signal
import time
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import NOBODY, is_alive, processes, wait_for


@pytest.fixture(params=[None, NOBODY], ids=["tester", "nobody"])
def host(request, make_cluster):
    """A user with no cluster yet. Commands find one in the default places, which are in the test's folder."""
    cluster = make_cluster(start=False, owner=request.param)
    environment = cluster.environment
    cluster.environment = lambda user=None: environment(user) | {"ALLOT_SOCKET": None, "TMPDIR": cluster.work}
    cluster.run("mkdir", "-m", "700", cluster.folder / "xdg-run")
    yield cluster
    for state in ([], ["--state", "elsewhere"]):
        cluster.run("allot", "down", "--cancel-jobs", *state)


def status(host, *options):
    return json.loads(host.run("allot", "status", "--json", *options, check=False).stdout)


def test_a_lasting_cluster_from_start_to_stop(host):
    absent = host.run("allot", "status", check=False)
    assert (absent.returncode, absent.stdout) == (1, "No cluster is up. `allot up` starts one.\n")

    assert host.out("allot", "up").startswith("The cluster is up.")
    facts = status(host)
    assert Path(facts["state_dir"]).is_relative_to(host.folder / "xdg-state")
    assert (host.folder / "xdg-run/allot/allot.sock").samefile(facts["socket"])
    assert [node["cpus"] for node in facts["nodes"]] == [len(os.sched_getaffinity(0))]
    assert facts["started"] <= time.time()
    assert host.out("srun", "--mem=100", "echo", "hello") == "hello"

    assert host.out("allot", "up").startswith("The cluster is already up.")
    assert status(host)["pid"] == facts["pid"]
    assert "allot down" in host.run("allot", "up", "--nodes", "3", check=False).stderr

    assert host.out("allot", "down") == "The cluster is down."
    assert not is_alive(facts["pid"])
    assert status(host) == {"up": False}
    assert "allot up" in host.run("squeue", check=False).stderr


def test_jobs_outlast_down_unless_it_cancels_them(host):
    claim = ["--cpus", "4", "--memory", "8G"]
    host.run("allot", "up", *claim)
    job = host.sbatch("-o", "pid", wrap="echo $$; exec sleep 1000")
    host.sbatch("--hold", wrap="true")
    pid = int(host.wait_for_file("pid"))
    stopped = json.loads(host.out("allot", "down", "--json"))
    assert (stopped["running_jobs"], stopped["pending_jobs"], stopped["cancelled_jobs"]) == (1, 1, 0)
    assert is_alive(pid)

    assert json.loads(host.out("allot", "up", "--json", *claim))["nodes"][0]["allocated_cpus"] == 1
    assert host.out("allot", "down", "--cancel-jobs") == "The cluster is down, with 2 jobs cancelled."
    assert not is_alive(pid)
    host.run("allot", "up", *claim)
    assert host.states(job) == ["CANCELLED"]


def test_a_cluster_outlasts_the_runtime_folder(host):
    host.run("allot", "up")
    job = host.sbatch("--mem=500", wrap="until [ -e go ]; do sleep 0.05; done; srun echo step")
    shutil.rmtree(host.folder / "xdg-run")
    host.write("go", "")
    assert host.output_of(job) == "step\n"
    assert host.out("allot", "up").startswith("The cluster is already up.")


def test_jobs_can_be_cancelled_while_the_cluster_is_down(host):
    host.run("allot", "up", "--cpus", "1")
    running = host.sbatch(wrap="echo $$; exec sleep 1000")
    waiting = host.sbatch(wrap="true")
    process = int(host.wait_for_file(f"slurm-{running}.out"))
    host.run("allot", "down")

    assert "cancelled" in host.out("allot", "down", "--cancel-jobs")
    assert not is_alive(process) and status(host) == {"up": False}
    host.run("allot", "up")
    assert host.states(f"{running},{waiting}") == ["CANCELLED"] * 2
    assert not (host.work / f"slurm-{waiting}.out").exists()


@pytest.mark.parametrize("claim", [["--cpus", "2"], ["--nodes", "2", "--cpus", "2"]])
def test_running_jobs_go_on_when_the_hardware_shrinks(host, claim):
    host.run("allot", "up", "--nodes", "2", "--cpus", "8")
    job = host.sbatch("-w", "n2", "-c", "8", wrap="echo; until [ -e go ]; do sleep 0.05; done; exit 6")
    host.wait_for_file(f"slurm-{job}.out")
    host.run("allot", "down")

    host.run("allot", "up", *claim)
    assert host.out("srun", "printenv", "SLURMD_NODENAME") == "n1"
    host.write("go", "")
    host.wait_for_end(job)
    assert host.out("sacct", "-nXP", "-j", job, "-o", "State,ExitCode") == "FAILED|6:0"


def test_several_ups_at_once_share_one_daemon(host):
    ups = [host.popen("allot", "up", "--json", "--state", "elsewhere") for _ in range(4)]
    assert len({json.loads(up.communicate(timeout=60)[0])["pid"] for up in ups}) == 1
    assert status(host, "--state", "elsewhere")["socket"] == str(host.work / "elsewhere/allot.sock")
    assert "export ALLOT_SOCKET=" in host.out("allot", "up", "--state", "elsewhere")
    assert status(host) == {"up": False}


def test_a_command_gets_a_cluster_and_gives_its_status(host):
    script = "sinfo -h -o '%P %N %c %m'; srun -N3 --export=NONE /bin/sh -c 'test -S $ALLOT_SOCKET' && exit 7"
    claim = ["--nodes", "3", "--cpus", "8", "--memory", "2G"]
    result = host.run("allot", "up", *claim, "--", "sh", "-c", script, check=False, env={"SLURM_JOB_ID": 99})
    assert (result.returncode, result.stdout, result.stderr) == (7, "main* n[1-3] 8 2048\n", "")
    assert host.run("allot", "up", "--", "no-such-command", check=False).returncode == 127
    assert list(host.work.iterdir()) == []


@pytest.mark.parametrize("ending", ["exit", "sigterm", "sigkill", "group killed", "daemon killed"])
def test_a_commands_cluster_leaves_nothing_behind(host, ending):
    job = "(setsid sleep 1000 &); cat /proc/self/cgroup; echo up; sleep 1000"
    script = f"sbatch -Q -o out --mem=100 --wrap '{job}'; echo $ALLOT_DAEMON_PID; read line"
    up = host.popen("allot", "up", "--", "sh", "-c", script, stdin=PIPE)
    daemon = int(up.stdout.readline())
    groups = host.wait_for_file("out", "up\n")
    if ending == "daemon killed":
        os.kill(daemon, signal.SIGKILL)
    elif ending == "group killed":
        os.killpg(up.pid, signal.SIGKILL)
    elif ending != "exit":
        up.send_signal(getattr(signal, ending.upper()))
    up.communicate("\n", timeout=60)

    def leftovers():
        files = [path for path in host.work.iterdir() if path.name != "out"]
        return files + processes.mentioning(host.folder) + cgroups_made_for(groups)

    if up.returncode == -signal.SIGKILL:
        wait_for(lambda: not leftovers(), lambda: f"these to go: {leftovers()}")
    assert leftovers() == []


def cgroups_made_for(membership):
    """The folders that still exist of the groups in a /proc/PID/cgroup, other than the tester's own."""
    lines = set(membership.splitlines()) - set(Path("/proc/self/cgroup").read_text().splitlines())
    groups = [line.split(":", 2)[2].lstrip("/") for line in lines if line.count(":") >= 2]
    root = Path("/sys/fs/cgroup")
    return [path for group in groups for path in [root / group, *root.glob(f"*/{group}")] if path.exists()]


def test_in_the_foreground_the_process_is_the_daemon(cluster):
    facts = status(cluster)
    assert (facts["pid"], facts["socket"]) == (cluster.daemon.pid, str(cluster.state_dir / "allot.sock"))
    second = cluster.run("allot", "up", "--foreground", "--state", cluster.state_dir, check=False)
    assert second.returncode == 1 and "already" in second.stderr
    assert status(cluster)["pid"] == facts["pid"]
    cluster.daemon.terminate()
    assert cluster.daemon.wait(60) == 0


def test_roots_cluster_serves_everyone_and_only_root_stops_it(cluster, as_root):
    assert cluster.out("srun", "id", "-u", user=NOBODY) == str(NOBODY.uid)
    refused = cluster.run("allot", "down", user=NOBODY, check=False)
    assert refused.returncode == 1 and "owner or root" in refused.stderr
    assert json.loads(cluster.out("allot", "status", "--json", user=NOBODY))["up"]


@pytest.mark.parametrize(
    "arguments, advice",
    [
        ("up --cpus 0", "1 or more"),
        ("up --memory 1.5G", "write 1536M"),
        ("up --site site.toml --cpus 4", "declares its own nodes"),
        ("site", "allot site check site.toml"),
        ("site check", "allot site check site.toml"),
        ("site site.toml", "allot site check site.toml"),
        ("site check one.toml two.toml", "name one site file"),
        ("up bash", "allot up -- bash"),
        ("up --", "no command"),
        ("up --state x -- true", "neither --state"),
        ("upp", "the commands are"),
    ],
)
def test_a_mistake_gets_one_line_and_starts_nothing(make_cluster, arguments, advice):
    cluster = make_cluster(start=False)
    result = cluster.run("allot", *arguments.split(), check=False)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert advice in result.stderr
    assert [path.name for path in cluster.folder.rglob("*")] == ["work"]
