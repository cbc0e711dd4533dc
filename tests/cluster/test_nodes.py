"""Nodes that fall silent, lack hardware, reboot and save power."""

import json

from harness import ALICE, wait_for

FAILURE = '[failure]\nnode_timeout = "1s"\n'
# Says where each attempt runs, and keeps a lock for as long as it lives.
TENANT = (
    "exec 9>lock.$(hostname); flock 9; hostname >>places.$SLURM_JOB_ID\n"
    "until [ -e stop ]; do sleep 0.05; done"
)


def setting(network, key, script):
    """A line of the site file that makes `script` the command for `key`. It runs in the work folder."""
    path = network.head.write(key, f"#!/bin/sh -e\ncd {network.head.work}\n{script}\n")
    return f"{key} = {json.dumps(str(path))}\n"


def add_to_site(network, text):
    network.edit_site(lambda before: f"{before}\n{text}")


def place_of(head, job):
    return head.out("squeue", "-h", "-j", job, "-o", "%t %R")


def node_words(head, name):
    return head.out("scontrol", "show", "node", name)


def test_a_node_is_given_up_and_comes_back_with_the_job_alive(network):
    head = network.build(nodes=2, site=FAILURE, login=False).head
    job = head.sbatch(wrap=TENANT, user=ALICE)
    head.wait_for_file(f"places.{job}")
    network["n1"].cut_off()
    network.wait_for_nodes(n1="down*")
    assert head.out("sinfo", "-hR", "-o", "%N %E") == "n1 Not responding"
    assert head.out("sinfo", "-hd", "-o", "%N") == "n1"
    assert place_of(head, job) == "R (NodeDown, awaiting n1 or an administrator)"
    assert "`scontrol update NodeName=n1 State=DOWN`" in head.out("scontrol", "show", "job", job)

    head.run("scontrol", "update", "nodename=n1", "state=down", "reason=unplugged")
    assert head.wait_for_file(f"places.{job}", "n2") == "n1\nn2\n"
    head.run("scontrol", "update", "nodename=n1", "state=resume")
    after = head.sbatch("-w", "n1", wrap="flock -n lock.n1 echo free", user=ALICE)
    network["n1"].reconnect()
    assert head.output_of(after) == "free\n"
    head.write("stop", "")
    head.wait_for_state(job, "COMPLETED")
    attempts = head.out("sacct", "-nXPD", "-j", job, "-o", "State,NodeList", user=ALICE)
    assert attempts.split() == ["NODE_FAIL|n1", "COMPLETED|n2"]


def test_a_silent_node_is_fenced_before_its_job_runs_again(network):
    head = network.build(nodes=2, login=False).head
    add_to_site(
        network, FAILURE + setting(network, "fence", 'echo "$@" >>asked; echo no BMC; test -e is-off')
    )
    job = head.sbatch(wrap=TENANT, user=ALICE)
    once = head.sbatch("--no-requeue", "-w", "n1", wrap="echo; sleep 600", user=ALICE)
    head.wait_for_file(f"places.{job}")
    head.wait_for_file(f"slurm-{once}.out")
    network["n1"].kill_daemon()
    head.wait_for_file("asked", "n1\nn1\n")
    head.wait_for_log("fence command for n1 exited with status 1: no BMC")
    assert place_of(head, job) == "R (NodeDown, awaiting n1, fencing or an administrator)"

    network["n1"].power_off()
    head.write("is-off", "")
    assert head.wait_for_file(f"places.{job}", "n2") == "n1\nn2\n"
    assert head.states(once) == ["NODE_FAIL"]
    assert head.out("sinfo", "-hR", "-o", "%N %E") == "n1 Not responding; fenced"
    network["n1"].up()
    network.wait_for_nodes(n1="idle")


def test_a_reboot_waits_for_the_jobs_and_ends_when_the_machine_is_back(network):
    head = network.build(nodes=1, login=False).head
    assert "set upkeep.reboot in the site file" in head.refusal("scontrol", "reboot", "n1")
    add_to_site(network, "[upkeep]\n" + setting(network, "reboot", "hostname >rebooting"))
    job = head.sbatch(wrap=TENANT, user=ALICE)
    head.wait_for_file(f"places.{job}")
    head.run("scontrol", "reboot", "n1")
    assert head.out("sinfo", "-h", "-o", "%t %E") == "mix@ reboot requested"
    head.run("scontrol", "cancel_reboot", "n1")
    assert "Invalid node state" in head.refusal("scontrol", "cancel_reboot", "n1")

    head.run("scontrol", "reboot", "ASAP", "reason=kernel", "ALL")
    assert "State=MIXED+DRAIN+REBOOT_REQUESTED " in node_words(head, "n1")
    after = head.sbatch(wrap="echo done", user=ALICE)
    head.write("stop", "")
    assert head.wait_for_file("rebooting") == "n1\n"
    assert head.out("sinfo", "-h", "-o", "%t %E") == "boot^ kernel : reboot issued"
    assert head.states(after) == ["PENDING"]
    network["n1"].power_off()
    network["n1"].up()
    assert head.output_of(after) == "done\n"


def test_nodes_with_too_little_hardware_or_no_agent_are_not_used(network):
    head = network.build(nodes=1, login=False).head
    network.edit_site(
        lambda text: text.replace('"4 GB"', '"8 GB"')
        + '\n[[nodes]]\nnames = "n2"\ncores = 2\nmemory = "4G"\n'
    )
    assert network.node_states() == {"n1": "inval", "n2": "unk*"}
    assert "Reason=Low RealMemory (4096 found, 8192 declared)" in node_words(head, "n1")
    assert f"NodeAddr={network['n1'].address} NodeHostName=n1 Port=" in node_words(head, "n1")
    job = head.sbatch(wrap="hostname", user=ALICE)
    assert "Invalid node state" in head.refusal("scontrol", "update", "nodename=n1", "state=resume")
    assert place_of(head, job) == "PD (ReqNodeNotAvail, UnavailableNodes:n[1-2])"
    network.edit_site(lambda text: text.replace('"8 GB"', '"4 GB"'))
    assert head.output_of(job) == "n1\n"


def test_power_saving_stops_and_starts_agents(network):
    head = network.build(nodes=3, login=False).head

    def switch(verb):
        return (
            'for host in $(scontrol show hostnames "$1"); do\n'
            f"  echo $host >>{verb}.log; until [ ! -e hold ]; do sleep 0.05; done\n"
            "  [ -e broken.$host ] ||"
            f" {network.on_host} $host allot {verb} --state {network.folder}/$host/state\n"
            "done"
        )

    commands = setting(network, "off", switch("down")) + setting(network, "on", switch("up"))
    add_to_site(
        network, f'{FAILURE}[power]\n{commands}idle_time = "1s"\noff_time = "1s"\nboot_time = "30s"\n'
    )
    network.wait_for_nodes(n1="idle~", n2="idle~", n3="idle~")
    assert not any("pid" in node.status() for node in network.nodes)

    head.write("hold", "")
    srun = head.popen("srun", "-N2", "hostname", user=ALICE)
    network.wait_for_nodes(n1="mix#", n2="mix#", n3="idle~")
    assert head.out("squeue", "-h", "-o", "%T %M %N") == "CONFIGURING 0:00 n[1-2]"
    (head.work / "hold").unlink()
    assert sorted(srun.communicate()[0].split()) == ["n1", "n2"]
    assert head.wait_for_file("up.log") == "n1\nn2\n"
    network.wait_for_nodes(n1="idle~", n2="idle~")

    head.write("broken.n1", "")
    network.edit_site(lambda text: text.replace('boot_time = "30s"', 'boot_time = "1s"\nboot_timeout = "6s"'))
    job = head.sbatch("--no-requeue", wrap="hostname", user=ALICE)
    wait_for(lambda: head.states(job) == ["COMPLETED"], "the job to run elsewhere")
    assert head.output_of(job) != "n1\n"
    assert "down~ ResumeTimeout reached" in head.out("sinfo", "-h", "-n", "n1", "-o", "%t %E")
