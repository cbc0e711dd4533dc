"""Switches and --switches, through the commands. What they show is as Slurm 22.05 shows it."""

import pytest

SITE = """\
[[nodes]]
names = "n[1-5]"
cores = 1
memory = "1G"
[partitions.main]
nodes = "all"
[switches]
a.nodes = "n1"
b.nodes = "n[2-3]"
c.nodes = "n[4-5]"
mid.switches = "a,b"
top.switches = "mid,c"
"""


@pytest.fixture
def tree(make_cluster):
    return make_cluster(start=False).start_with_site(SITE)


def test_scontrol_shows_the_tree_or_a_part_of_it(tree):
    def shown(*name):
        return tree.out("scontrol", "show", "topology", *name).splitlines()

    whole = [
        "SwitchName=a Level=0 LinkSpeed=1 Nodes=n1",
        "SwitchName=b Level=0 LinkSpeed=1 Nodes=n[2-3]",
        "SwitchName=c Level=0 LinkSpeed=1 Nodes=n[4-5]",
        "SwitchName=mid Level=1 LinkSpeed=1 Nodes=n[1-3] Switches=a,b",
        "SwitchName=top Level=2 LinkSpeed=1 Nodes=n[1-5] Switches=mid,c",
    ]
    assert shown() == whole
    assert shown("mid") == [whole[3]]
    assert shown("n[1-2]") == whole[3:]
    missing = tree.run("scontrol", "show", "topology", "zz").stderr
    assert missing == "scontrol: error: Topology information contains no switch or node named zz\n"


def test_a_job_gets_one_switch_or_waits_its_time_for_one(tree):
    assert tree.output_of(tree.sbatch("-N2", wrap="echo $SLURM_JOB_NODELIST")) == "n[2-3]\n"
    patient = tree.sbatch("-N3", "-t1", "--switches=1@1:00:00", wrap="true")
    tree.wait_for_state(tree.sbatch("-N3", "-t1", "--switches=1@0:01", wrap="true"), "COMPLETED")
    assert tree.out("squeue", "-hj", patient, "-o", "%T %r") == "PENDING Resources"


def test_the_option_and_its_variables_are_shown(tree):
    def shown(*options, **variables):
        job = tree.sbatch("-H", *options, wrap="true", env=variables)
        (word,) = [each for each in tree.out("scontrol", "show", "job", job).split() if "Switches" in each]
        return [word, *tree.out("squeue", "-hj", job, "-O", "ReqSwitch,Wait4Switch").split()]

    assert shown("--switches=1") == ["Switches=1@00:05:00", "1", "5:00"]
    assert shown("--switches=1@1:30") == ["Switches=1@00:01:30", "1", "1:30"]
    assert shown("--switches=1@0") == ["Switches=1@00:00:00", "1", "0:00"]
    assert shown(SBATCH_REQ_SWITCH="2", SBATCH_WAIT4SWITCH="3") == ["Switches=2@00:03:00", "2", "3:00"]
    assert 'Invalid numeric value "0" for --switches.' in tree.refusal(
        "sbatch", "--switches=0@5", "--wrap=true"
    )


def test_a_cluster_without_switches_says_so(cluster):
    terminal = cluster.terminal("srun", "-N2", "--switches=1", "true")
    assert terminal.wait() == 0
    assert "--switches has no effect: this cluster declares no switches" in terminal.output
    assert "No topology information available" in cluster.run("scontrol", "show", "topology").stderr
