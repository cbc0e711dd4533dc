"""Daemons and the network come and go while jobs run."""

import json
import shutil
import subprocess
import time

from harness import ALICE, wait_for

TIMEOUTS = '[failure]\nnode_timeout = "3s"\n'
# Counts without pause, so that any lost or repeated piece of the stream shows.
COUNTER = (
    "i=0; until [ -e stop ]; do echo $(hostname) $i; i=$((i + 1)); sleep 0.01; done; echo $(hostname) end"
)
# A second copy of a run finds its mark taken, and says so.
ONCE = "mkdir mark.$SLURM_JOB_ID || echo twice >>twice; echo up; until [ -e stop ]; do sleep 0.05; done"


def assert_counted(text, hosts):
    for host in hosts:
        words = [line.split()[1] for line in text.splitlines() if line.split()[0] == host]
        assert words == [*map(str, range(len(words) - 1)), "end"]


def await_progress(shell, name):
    """Until both nodes have added to the file."""
    path = shell.work / name
    size = path.stat().st_size if path.exists() else 0
    wait_for(
        lambda: path.exists() and all(host in path.read_text()[size:] for host in ("n1 ", "n2 ")), "output"
    )


def assert_all_free(network):
    network.wait_for_nodes(**{node.name: "idle" for node in network.nodes})
    status = network.head.status()
    assert (status["running_jobs"], {node["allocated_memory_mib"] for node in status["nodes"]}) == (0, {0})
    assert not (network.head.work / "twice").exists()
    wait_for(lambda: not list(network.folder.glob("n*/state/spool/*/journal")), "the spools to empty")


def test_the_controller_stays_away_for_longer_than_every_timeout(network):
    network.build(site=TIMEOUTS)
    login = network.login
    wide = login.sbatch("-N2", "-o", "wide", wrap=f"srun sh -c '{COUNTER}'", user=ALICE)
    early = login.sbatch(
        "-w", "n3", wrap="until [ -e early ]; do sleep 0.05; done; echo >done; exit 3", user=ALICE
    )
    steady = login.sbatch("-w", "n4", wrap=ONCE, user=ALICE)
    waiting = login.sbatch("-N4", "--exclusive", wrap="srun hostname | sort", user=ALICE)
    queued = login.popen("srun", "-N4", "--exclusive", "true", user=ALICE)
    assert "queued and waiting" in queued.stderr.readline()
    await_progress(login, "wide")

    network.head.kill_daemon()
    gone_at = time.monotonic()
    login.write("early", "")
    login.wait_for_file("done")
    # This waits ten seconds for a restart, which is over three times the site's time-out.
    assert "Unable to contact slurm controller" in login.refusal("sbatch", "--wrap", "true", user=ALICE)
    assert time.monotonic() - gone_at > 9
    await_progress(login, "wide")

    network.head.up()
    login.wait_for_state(early, "FAILED")
    login.write("stop", "")
    assert login.output_of(waiting).split() == ["n1", "n2", "n3", "n4"]
    assert queued.wait() == 0
    assert login.states(wide) + login.states(steady) == ["COMPLETED"] * 2
    assert_counted((login.work / "wide").read_text(), ["n1", "n2"])
    assert_all_free(network)


def test_streams_resume_when_each_agent_is_killed_in_turn(network):
    network.build(nodes=2)
    login = network.login
    with open(login.work / "out", "w") as out:
        srun = login.popen("srun", "-N2", "sh", "-c", COUNTER, stdout=out, user=ALICE)
    await_progress(login, "out")
    queued = login.popen("srun", "-N2", "--exclusive", "true", user=ALICE)
    assert "queued and waiting" in queued.stderr.readline()
    for host in (network["n1"], login, network["n2"], network.head):
        host.kill_daemon()
        host.up()
        await_progress(login, "out")
        host.down()
        host.up()
        await_progress(login, "out")
    login.write("stop", "")
    assert (srun.wait(), srun.stderr.read(), queued.wait()) == (0, "", 0)
    assert_counted((login.work / "out").read_text(), ["n1", "n2"])
    assert_all_free(network)


def test_a_job_that_ends_while_its_agent_is_dead_keeps_its_status(network):
    network.build(nodes=1)
    job = network.login.sbatch(wrap=f"{ONCE}; echo >done; exit 4", user=ALICE)
    network.login.wait_for_file(f"slurm-{job}.out")
    network["n1"].kill_daemon()
    later = network.login.sbatch(wrap=ONCE, user=ALICE)
    network.login.write("stop", "")
    network.login.wait_for_file("done")
    network["n1"].up()
    network.login.wait_for_state(later, "COMPLETED")
    assert network.login.out("sacct", "-nXP", "-j", job, "-o", "State,ExitCode", user=ALICE) == "FAILED|4:0"
    assert_all_free(network)


def test_a_node_is_cut_off_and_comes_back(network):
    network.build(site=TIMEOUTS)
    login = network.login
    wide = login.sbatch("-w", "n[1-2]", "-o", "wide", wrap=f"srun sh -c '{COUNTER}'", user=ALICE)
    alone = login.sbatch("-w", "n2", wrap=ONCE, user=ALICE)
    await_progress(login, "wide")

    network["n2"].cut_off()
    network.wait_for_nodes(n2="down*")
    assert login.states(wide) + login.states(alone) == ["RUNNING"] * 2
    assert sorted(login.out("srun", "-N3", "hostname", user=ALICE).split()) == ["n1", "n3", "n4"]

    network["n2"].reconnect()
    await_progress(login, "wide")
    login.write("stop", "")
    for job in (wide, alone):
        login.wait_for_state(job, "COMPLETED")
    assert_counted((login.work / "wide").read_text(), ["n1", "n2"])
    assert_all_free(network)


def test_srun_ends_when_a_node_of_its_step_has_restarted(network):
    network.build(nodes=2)
    srun = network.login.popen("srun", "-N2", "sh", "-c", "echo $SLURM_JOB_ID; exec sleep 600", user=ALICE)
    job = srun.stdout.readline().strip()
    assert srun.stdout.readline().strip() == job
    network["n2"].power_off()
    network["n2"].up()
    assert "srun: error: n2:" in srun.communicate()[1] and srun.returncode != 0
    network.login.wait_for_state(job, "NODE_FAIL")
    assert_all_free(network)


def test_the_controller_moves_to_another_host_while_jobs_run(network):
    network.build(nodes=2)
    login, old, new = network.login, network.head, network.add_host("newhead")
    job = login.sbatch("-N2", "-o", "wide", wrap=f"srun sh -c '{COUNTER}'", user=ALICE)
    await_progress(login, "wide")
    old.down()
    shutil.copytree(old.state_dir, new.state_dir, ignore=shutil.ignore_patterns("*.sock"))
    new.allot("init", "--listen", "newhead")
    network.head = new
    for host in (login, *network.nodes):
        host.allot("join", "--controller", "newhead")
    await_progress(login, "wide")
    login.write("stop", "")
    login.wait_for_state(job, "COMPLETED")
    assert_counted((login.work / "wide").read_text(), ["n1", "n2"])

    old.up()
    told = json.loads(network["n1"].allot("join", "--controller", "head", "--json", check=False).stdout)
    assert "a later controller" in told["link_trouble"]


def test_a_machine_that_takes_a_busy_nodes_name_does_not_get_its_job(network):
    network.build(nodes=1, login=False)
    head = network.head
    job = head.sbatch(wrap="echo $SLURM_RESTART_COUNT >>runs; until [ -e stop ]; do sleep 0.05; done")
    head.wait_for_file("runs")
    spare = network.add_host("spare")
    spare.allot("join", network.token("--host", "n1"), "--name", "n1", "--cpus", 2, "--memory", "4G")
    wait_for(lambda: f"may still run at {network['n1'].address}" in head.out("sinfo", "-ho%E"), "the reason")
    assert "awaiting n1 or an administrator" in head.out("squeue", "-ho%R")

    network["n1"].power_off()
    head.write("stop", "")
    head.run("scontrol", "update", "NodeName=n1", "State=DOWN", "Reason=replaced")
    head.run("scontrol", "update", "NodeName=n1", "State=RESUME")
    head.wait_for_state(job, "COMPLETED")
    assert (head.work / "runs").read_text() == "\n1\n"


def test_the_sruns_of_a_login_host_end_once_it_has_restarted(network):
    network.build(nodes=1, site=TIMEOUTS)
    login = network.login
    batch = login.sbatch("--hold", wrap="true", user=ALICE)
    assert login.popen("srun", "-c2", "sh", "-c", "echo; sleep 999", user=ALICE).stdout.readline() == "\n"
    assert "queued and waiting" in login.popen("srun", "true", user=ALICE).stderr.readline()
    login.cut_off()
    login.power_off()
    network.head.wait_for_log("lost the link to login")
    assert network.head.out("squeue", "-ho%t", "-Si").split() == ["PD", "R", "PD"]
    login.reconnect()
    login.up()
    for job in (batch + 1, batch + 2):
        login.wait_for_state(job, "CANCELLED")
    assert login.states(batch) == ["PENDING"]


def test_a_revoked_node_is_sent_no_more_input(network):
    network.build(nodes=1)
    srun = network.login.popen("srun", "-u", "tee", "heard", stdin=subprocess.PIPE, user=ALICE)
    print("before", file=srun.stdin, flush=True)
    assert srun.stdout.readline() == "before\n"
    network.head.allot("revoke", "n1")
    network.login.run("squeue", user=ALICE)  # the news came first, on the same connection
    print("secret", file=srun.stdin, flush=True)
    network.head.run("scontrol", "update", "NodeName=n1", "State=DOWN", "Reason=stolen")
    assert srun.wait(60) != 0
    assert (network.head.work / "heard").read_text() == "before\n"
    network["n1"].power_off()  # nobody else can end its job now
