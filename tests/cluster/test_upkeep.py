"""The site's prolog, epilog and health check on real nodes."""

from harness import ALICE, wait_for


def build(network, **scripts):
    """Two nodes, with each script as the command of that name. They run in `work`."""
    network.build(nodes=2, login=False)
    head = network.head
    table = '[upkeep]\nhealth_interval = "1s"\n' if "health_check" in scripts else "[upkeep]\n"
    for name, script in scripts.items():
        path = head.write(name, f"#!/bin/sh\ncd {head.work}\n{script}\n")
        table += f'{name} = "{path}"\n'
    network.edit_site(lambda text: f"{text}\n{table}")
    return head


def reasons(head):
    return head.out("sinfo", "-hR", "-o", "%N %E")


def test_each_node_runs_the_prolog_before_its_tasks_and_the_epilog_after(network):
    note = "echo $SLURM_SCRIPT_CONTEXT $(id -u) $SLURM_JOB_UID >>$SLURMD_NODENAME.log; chmod 666 *.log"
    # The script starts on n1 while n2's prolog is still at work, so its srun has to wait.
    wait = "[ $(hostname) = n1 ] || until squeue -hs | grep -q '\\.0 '; do sleep 0.05; done"
    head = build(network, prolog=f"{wait}\n{note}", epilog=note)
    job = head.sbatch("-N2", wrap="srun sh -c 'echo task >>$(hostname).log'", user=ALICE)
    head.wait_for_state(job, "COMPLETED")
    expected = [f"prolog_slurmd 0 {ALICE.uid}", "task", f"epilog_slurmd 0 {ALICE.uid}"]
    assert [(head.work / f"{node}.log").read_text().splitlines() for node in ("n1", "n2")] == [expected] * 2


def test_sbcast_waits_for_the_prolog_that_makes_its_folder(network):
    head = build(network, prolog="sleep 0.3\nmkdir -p scratch")
    head.run("salloc", "-N2", "sbcast", "-f", "/bin/true", "scratch/true")
    assert (head.work / "scratch/true").exists()


def test_a_failed_prolog_moves_the_job_and_a_failed_epilog_drains_its_node(network):
    head = build(
        network,
        prolog="[ $(hostname) = n2 ] || { echo no scratch; exit 1; }",
        epilog="[ $(hostname) = n1 ] || { echo cannot clean; exit 2; }",
    )
    job = head.sbatch(wrap="hostname", user=ALICE)
    head.wait_for_state(job, "COMPLETED")
    assert head.output_of(job) == "n2\n"
    network.wait_for_nodes(n1="drain", n2="drain")
    assert "prolog exited with status 1: no scratch" in reasons(head)
    assert "epilog exited with status 2: cannot clean" in reasons(head)


def test_a_node_is_drained_for_as_long_as_its_health_check_fails(network):
    head = build(network, health_check="! cat $(hostname).fault 2>/dev/null")
    fault = head.write("n2.fault", "disk is full\n")
    wait_for(lambda: "disk is full" in reasons(head), "the complaint")
    network.wait_for_nodes(n1="idle", n2="drain")
    fault.unlink()
    network.wait_for_nodes(n2="idle")
