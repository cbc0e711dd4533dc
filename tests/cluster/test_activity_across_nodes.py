"""Live figures and statistics on a cluster of many machines."""

from harness import ALICE, wait_for
from harness.dashboard.metrics import series_in

FAILURE = '[failure]\nnode_timeout = "8s"\n'
WORDS = "CPUsLoad,FreeMem,CPUsBusy,AvailMem,NetIn,NetOut"


def test_a_node_has_live_figures_only_while_it_answers(network):
    head = network.build(nodes=2, site=FAILURE, login=False).head

    def figures(node):
        return head.out("sinfo", "-hN", "-n", node, "-O", WORDS).split()

    # Its own beats are traffic.
    wait_for(lambda: {"N/A", "0"}.isdisjoint(figures("n1")[3:]), lambda: figures("n1"))
    network["n1"].kill_daemon()
    wait_for(lambda: set(figures("n1")) == {"N/A"}, lambda: figures("n1"))
    record = head.out("scontrol", "show", "node", "n1")
    assert "CPULoad=N/A" in record and "FreeMem=N/A" in record and "Arch=" in record
    wait_for(lambda: "N/A" not in figures("n2"))

    # A compute node may ask, but is not believed to speak for an administrator.
    assert series_in(network["n2"].out("allot", "metrics", user=ALICE))['allot_nodes{state="idle"}'] == 1
    assert "permission denied" in network["n2"].run("sdiag", "-r", check=False).stderr
    network["n1"].up()
    wait_for(lambda: "N/A" not in figures("n1"))
