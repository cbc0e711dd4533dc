"""A controller's backup, brought back on its own host and on another."""

from harness import wait_for

UNTIL_STOP = "echo >>runs; until [ -e stop ]; do sleep 0.05; done"


def test_a_lost_controller_comes_back_on_another_host_and_finds_its_jobs(network):
    network.build(nodes=1, login=False)
    old, node, new = network.head, network["n1"], network.add_host("newhead")
    job = old.sbatch(wrap=UNTIL_STOP)
    old.wait_for_file("runs")
    token = network.token()
    old.allot("backup", "saved")
    assert "is an agent's folder" in node.allot("backup", "other", check=False).stderr
    old.down()

    assert "--listen ADDRESS` starts this one" in new.allot("restore", "saved").stdout
    new.allot("init", "--listen", "newhead")
    network.head = new
    node.allot("join", "--controller", "newhead")
    new.write("stop", "")
    new.wait_for_state(job, "COMPLETED")
    assert (new.work / "runs").read_text() == "\n"
    assert new.out("srun", "hostname") == "n1"
    stranger = network.add_host("stranger")
    assert "token is unknown" in stranger.allot("join", token, "--controller", "newhead", check=False).stderr


def test_a_restore_in_place_keeps_who_has_joined_and_been_revoked_since(network):
    head = network.build(nodes=1, login=False).head
    head.allot("backup", "saved")
    head.allot("revoke", "n1")
    network.add_host("n2").allot("join", network.token(), "--cpus", 2, "--memory", "4G")
    head.down()

    head.allot("restore", "saved")
    head.up()
    assert head.out("srun", "-w", "n2", "hostname") == "n2"
    wait_for(lambda: "revoked" in network["n1"].status()["link_trouble"], "n1 to be refused")
