"""allot site check, allot up --site, the example sites and the reference."""

import json
import re

import pytest
from harness import NOBODY
from harness.programs import ROOT

EXAMPLES = sorted((ROOT / "examples/sites").glob("*.toml"))
REFERENCE = (ROOT / "docs/reference/site-file.md").read_text()
SMALL = """\
name = "lab"
[[nodes]]
names = "a[1-2]"
cores = 4
memory = "8 GB"
[partitions.work]
nodes = "all"
"""


@pytest.fixture
def host(make_cluster):
    """No cluster yet, and a small site.toml."""
    cluster = make_cluster(start=False)
    cluster.write("site.toml", SMALL)
    yield cluster
    cluster.run("allot", "down", "--cancel-jobs", "--state", cluster.state_dir)


def check(host, text):
    host.write("checked.toml", text)
    result = host.run("allot", "site", "check", "--json", "checked.toml", check=False)
    reading = json.loads(result.stdout)
    assert result.returncode == (0 if reading["valid"] else 1)
    return reading


def test_check_says_what_a_good_file_declares(host):
    assert host.out("allot", "site", "check", "site.toml").splitlines() == [
        "site.toml has no errors. It declares the site lab:",
        "  Nodes         a[1-2]: 4 CPUs and 8G of memory each",
        "  Partitions    work",
    ]
    site = check(host, SMALL + 'max_time = "1.5 days"')["site"]
    assert [(node["name"], node["usable_memory_mib"]) for node in site["nodes"]] == [
        ("a1", 8192),
        ("a2", 8192),
    ]
    assert site["partitions"][0]["max_time_s"] == 36 * 3600


def test_check_shows_the_switches_and_the_sites_commands(host):
    more = "[switches.s]\nnodes = 'all'\n[power]\noff = ['/bin/off', '-f']\non = '/bin/on'\nidle_time = '1h'"
    site = check(host, SMALL + more)["site"]
    assert site["switches"] == [{"name": "s", "nodes": "a[1-2]", "switches": []}]
    assert [site["power"][key] for key in ("off", "on", "idle_time_s")] == [
        ["/bin/off", "-f"],
        ["/bin/on"],
        3600,
    ]
    assert (site["upkeep"]["prolog"], site["failure"]["node_timeout_s"]) == ([], 300)


def test_a_site_with_no_compute_node_yet_refuses_jobs_until_it_gains_one(make_cluster):
    first = SMALL.replace('"a[1-2]"', '"head"\nrole = "login"')
    cluster = make_cluster(start=False).start_with_site(first)
    assert cluster.out("sinfo", "-ho", "%P %D") == "work* 0"
    for command in ("sshare", "sprio", "squeue", "allot status", "scontrol show partition"):
        cluster.run(*command.split())
    assert "no nodes in partition work yet" in cluster.refusal("sbatch", "--wrap", "true")
    cluster.write("site.toml", first + '[[nodes]]\nnames = "n1"\ncores = 1\nmemory = "1G"\n')
    cluster.run("scontrol", "reconfigure")
    assert cluster.out("srun", "printenv", "SLURMD_NODENAME") == "n1"


def test_check_reports_every_mistake(host):
    reading = check(host, SMALL + 'MaxTime = "1d"\nqos = "norml"\nallow_groups = []\n')
    assert reading["site"] is None
    places = [(each["severity"], each["line"], each["column"]) for each in reading["findings"]]
    assert places == [("error", 8, 1), ("error", 9, 7), ("warning", 10, 16)]
    said = host.run("allot", "site", "check", "checked.toml", check=False).stdout.splitlines()
    assert said[0] == 'checked.toml:8:1: error: unknown key "MaxTime" in partitions.work; write max_time'
    assert len(said) == 3

    missing = host.run("allot", "site", "check", "missing.toml", check=False)
    assert missing.returncode == 1 and "No such file" in missing.stdout


@pytest.mark.parametrize(
    "way", [["--state", "kept"], ["--foreground", "--state", "kept"], ["--", "touch", "kept"]]
)
def test_a_bad_file_starts_nothing(host, way):
    host.write("site.toml", SMALL + "max_time = 60\n")
    result = host.run("allot", "up", "--site", "site.toml", *way, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith('site.toml:8:12: error: max_time: "60" lacks a unit')
    assert not (host.work / "kept").exists()


def test_the_references_examples_make_one_site(host):
    examples = re.findall(r"```toml\n(.*?)```", REFERENCE, re.DOTALL)
    assert len(examples) > 1
    for count in range(1, len(examples) + 1):
        assert check(host, "\n".join(examples[:count]))["findings"] == []


@pytest.mark.parametrize(
    "section, table",
    [
        ("", ""),
        ("[jobs]", "[jobs]"),
        ("[[nodes]]", "[[nodes]]\nnames = 'b'\ncores = 1\nmemory = '1G'"),
        ("[partitions.NAME]", "[partitions.b]\nnodes = 'all'"),
        ("[partitions.NAME]", "[partition_defaults]"),
        ("[switches.NAME]", "[switches.b]\nnodes = 'all'"),
        ("[upkeep]", "[upkeep]"),
        ("[failure]", "[failure]"),
        ("[power]", "[power]"),
        ("[billing]", "[billing]"),
        ("[priority]", "[priority]"),
        ("[qos.NAME]", "[qos.normal]"),
        ("[qos.NAME]", "[qos.normal.per_user]"),
        ("[accounts.NAME]", "[accounts.b]"),
        ("[accounts.NAME]", "[[accounts.b.users]]\nname = 'c'"),
        ("[users.NAME]", "[users.b]"),
        ("[users.NAME]", "[users.b.exception]"),
        ("[licences.NAME]", "[licences.b]\ncount = 1"),
        ("[reservations.NAME]", "[reservations.b]\nnodes = 'all'"),
    ],
)
def test_the_reference_has_every_key(host, section, table):
    """The reader lists a table's keys when it meets one that is like none of them."""
    stranger = "zzzzzzzzzz = 1\n"
    findings = check(host, f"{SMALL}{table}\n{stranger}" if table else stranger + SMALL)["findings"]
    (keys,) = [
        each["fix"].partition("the keys here are ")[2] for each in findings if "zzz" in each["message"]
    ]
    headings = (f"`{section}`", "`[billing]`", "Limits") if section else ""
    text = "".join(part for part in REFERENCE.split("\n## ") if part.startswith(headings))
    assert keys
    assert [key for key in keys.split(", ") if not re.search(rf"`\[*{key}[`\].]", text)] == []


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_short_and_clean(host, example):
    text = example.read_text()
    assert check(host, text)["findings"] == []
    assert len(text.splitlines()) < 120 and "illustrative" in text


@pytest.mark.parametrize("owner", [None, NOBODY], ids=["tester", "nobody"])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_starts_and_runs_a_job(make_cluster, example, owner):
    host = make_cluster(start=False, owner=owner)
    host.write(example.name, example.read_text())
    job = ["srun", "--time=1", "printenv", "SLURM_CLUSTER_NAME"]
    result = host.run("allot", "up", "--site", example.name, "--", *job, env={"TMPDIR": host.work})
    assert (result.stdout, result.stderr) == (example.stem + "\n", "")


def test_a_lasting_cluster_knows_its_file(host):
    up = ["allot", "up", "--state", host.state_dir]
    host.write("site.toml", SMALL + "allow_groups = []\n")
    started = host.run(*up, "--site", "./site.toml")
    assert "site.toml:8:16: warning:" in started.stderr
    assert f"lab, from {host.work}/site.toml" in host.out("allot", "status")
    assert json.loads(host.out("allot", "status", "--json"))["site_file"] == f"{host.work}/site.toml"
    assert host.out("sinfo", "-ho", "%P %N %c %m") == "work* a[1-2] 4 8192"

    assert "scontrol reconfigure" in host.out(*up, "--site", "site.toml")
    assert host.out(*up).startswith("The cluster is already up.")
    host.write("other.toml", SMALL)
    for other in (["--site", "other.toml"], ["--cpus", "4"]):
        assert f"with the site file {host.work}/site.toml" in host.run(*up, *other, check=False).stderr


def test_a_site_in_the_foreground_gives_jobs_its_variables(make_cluster):
    cluster = make_cluster(site=ROOT / "examples/sites/noctua.toml")
    assert cluster.output_of(cluster.sbatch(wrap="echo $SLURM_PMIX_TMPDIR")) == "/dev/shm\n"


def test_a_cluster_keeps_its_file_until_it_is_given_other_hardware(host):
    def again(*options):
        host.run("allot", "down", "--state", host.state_dir)
        host.run("allot", "up", "--state", host.state_dir, *options)
        return host.out("sinfo", "-ho", "%P %l")

    assert again("--site", "site.toml") == "work* infinite"
    host.write("site.toml", SMALL + 'max_time = "1h"\n')
    assert again() == "work* 1:00:00"
    host.write("site.toml", "broken")
    assert again() == "work* 1:00:00"
    assert again("--nodes=1") == "main* infinite"


def test_a_file_that_anyone_can_write_gets_a_warning(host):
    host.write("site.toml", SMALL, 0o666)
    assert "warning: any user can write this file" in host.out("allot", "site", "check", "site.toml")


def test_reconfigure_shows_another_administrator_nothing_of_a_file(host, as_root):
    host.write("site.toml", 'administrators = ["nobody"]\n' + SMALL)
    host.run("allot", "up", "--state", host.state_dir, "--site", "site.toml")
    host.write("site.toml", "secret = 1\n", 0o600)
    said = host.run("scontrol", "reconfigure", user=NOBODY, check=False).stderr
    assert "allot site check" in said and "secret" not in said


def test_check_flags_limits_that_contradict_each_other(host):
    text = SMALL + 'min_nodes = 2\ndefault_time = "12h"\nallow_qos = "normal"\n'
    text += '[qos.normal]\nmax_time = "2h"\nper_job = { nodes = 1 }\n'
    text += "[accounts.top]\ntotal = { cpus = 2 }\n"
    text += '[accounts.sub]\nparent = "top"\nusers = "ada"\ntotal = { cpus = 4 }\n'
    assert [(each["line"], each["message"]) for each in check(host, text)["findings"]] == [
        (8, "partition work: min_nodes is 2, but no QOS that it takes allows more than 1"),
        (9, "partition work: default_time is 12h, but no QOS that it takes allows more than 2h"),
        (19, "nothing can reach accounts.sub.total.cpus, 4: account top allows 2"),
    ]
