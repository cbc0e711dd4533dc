"""`allot guide`: its script and commands at each example site, and its forms.

tests/unit/guide has random sites, and what depends on the date.
"""

import html.parser
import shlex
import shutil
import subprocess

import pytest

from harness.answers import answer
from harness.programs import ROOT

EXAMPLES = ROOT / "examples/sites"
# Each kind of ordinary user: their Unix groups, and their accounts.
USERS = {
    "palma": [(["u0clstr"], ["uni"])],
    "kassel": [([], []), (["project"], [])],
    "luis": [([], []), (["institute"], [])],
    "hopper": [(["research"], ["research"]), (["class"], ["class"]), (["class", "research"],) * 2],
    "noctua": [([], [])],
}
# What each site's own pages tell its users.
TOLD = {
    "palma": [
        "A job may run for 7 days",
        "an administrator can grant",
        "a shorter job fits into more gaps",
        "zen3-[01-02] 2 128 1 TB zen3, infiniband",
        "4 × v100",
        "0.25 for each GB of memory",
        "AllocTRES%50",
        "comes with the Unix group u0clstr",
        "Invalid account or account/partition combination specified",
        "allot fit JOB",
        "toolchain",
        "skylake or broadwell",
        "The log says `mm ep failed to connect to remote FIFO id`: - Where: on nodes with the feature zen3",
        "`mpirun --mca pml ^ucx`",
    ],
    "kassel": [
        "Do not compute on its-cs1.",
        "its-cs10 interactive work",
        "slowed 3 times within 30 days, you cannot log in",
        "ReqNodeNotAvail",
        "SwitchA its-cs[200-201] thphysik",
        "--constraint='[Switch1|Switch2|Switch3]'",
        "2 GHz to 3.06 GHz",
        "--constraint=Xeon5675",
        "/scratch every node no backup",
        "module use",
        "allot report JOB",
    ],
    "luis": [
        "2 separate networks",
        "cloud-storage 192.0.2.1 tcp 443",
        "an address within 198.51.100.0/24",
        "/project only login[01-02],transfer01",
        "250000 MB 256 GB",
        "5 GB/CPU",
        "This gets 8 CPUs, and not 4: sbatch --cpus-per-task=4 --mem=40G job.sh",
        "Only group institute can use partition fch, Monday to Friday, 08:00 to 20:00",
        "under 12 hours, or in the longest gap under 60 hours",
        "--partition=fch --time=11:59:00",
    ],
    "hopper": [
        "matlab 10 account research",
        "class account class each job: 1 hour, 10 nodes",
        "normal account research each job: 5 nodes",
        "Job violates accounting/QOS policy",
        "is stopped 5 minutes later",
        "--qos=preempt --requeue --open-mode=append --signal=2",
        "SLURM_RESTART_COUNT",
        "sbatch --time=00:30:00 job.sh",
        "`ssh NODE` works only while a job of yours runs there",
        "fair share",
        "is powered off",
    ],
    "noctua": [
        "Each job has a /tmp and a /dev/shm of its own",
        "SLURM_PMIX_TMPDIR=/dev/shm",
        "srun --mpi=pmix",
        "srun --unbuffered",
        "for mardyn, with GCC/11.2.0 and OpenMPI/4.1.1",
        "Where: in partition gpu",
        "OMPI_MCA_pml=ucx",
    ],
}
# Markup of each form, and what a shell or sbatch would act on.
HOSTILE = [
    "<script>alert(1)</script> <b>x</b> &amp; \"q\" 'q' <!-- <https://example.org>",
    "[a](https://example.org) ![b](c) **b** _i_ ~~s~~ www.example.org me@example.org \\* {} $x$",
    "1. # a `b",
    "- a ``` $(touch owned) #SBATCH --bogus",
]
needs_cmark = pytest.mark.skipif(not shutil.which("cmark-gfm"), reason="needs cmark-gfm")


class Page(html.parser.HTMLParser):
    """The elements and the words of a page's body."""

    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.ids, self.cells, self.text = set(), [], set(), 0, ""
        self.feed(text.partition("<body>")[2] or text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.cells += tag == "td"
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


def page_of(shell, form, *options):
    text = shell.out("allot", "guide", "--format", form, *options)
    if form == "markdown":
        extensions = ("-e", "table", "-e", "autolink", "-e", "strikethrough")
        text = subprocess.run(
            ["cmark-gfm", "--unsafe", *extensions], input=text, capture_output=True, text=True, check=True
        ).stdout
    return Page(text)


def cells_of(guide):
    blocks = [block for section in guide["sections"] for block in section["blocks"]]
    return sum(len(row) for block in blocks for row in block.get("rows", []))


def in_one_line(shell, *options, **more):
    return " ".join(shell.out("allot", "guide", *options, env={"COLUMNS": 110}, **more).split())


@pytest.fixture
def no_cluster(make_cluster):
    return make_cluster(start=False)


@pytest.mark.parametrize("name", USERS)
def test_the_script_runs_and_each_example_is_accepted(name, directory, make_cluster):
    users = [
        (directory.user(f"user{at}", groups), accounts) for at, (groups, accounts) in enumerate(USERS[name])
    ]
    site = make_cluster(start=False)
    shutil.copytree(ROOT / "examples/modules", site.folder / "modules")
    site.start_with_site((EXAMPLES / f"{name}.toml").read_text())
    guide = answer(site, "guide", user=users[0][0])
    assert guide["examples"] == answer(site, "guide", "--site", "site.toml")["examples"]
    site.run("allot", "guide", "--script", "--out", "job.sh", user=users[0][0])
    untried = {each["command"] for each in guide["examples"]}
    for user, accounts in users:
        checked = answer(site, "check", "job.sh", user=user)
        assert (checked["accepted"], checked["warnings"]) == (True, [])
        job = site.sbatch("job.sh", user=user)
        assert len(site.output_of(job).split()) == 1 and site.states(job) == ["COMPLETED"]
        for each in guide["examples"]:
            if each["accounts"] and not set(each["accounts"]) & set(accounts):
                continue
            program, *words = shlex.split(each["command"])
            site.run(program, "--test-only", *words, user=user)
            untried.discard(each["command"])
    assert not untried and len(guide["examples"]) >= 6


@pytest.mark.parametrize("name", TOLD)
def test_a_guide_has_what_the_site_tells_its_users(name, no_cluster):
    text = in_one_line(no_cluster, "--site", EXAMPLES / f"{name}.toml")
    assert [part for part in TOLD[name] if part not in text] == []
    assert [part for part in ("marie", "example.org", "ipmipower", "job-tmp") if part in text] == []
    page = no_cluster.out("allot", "guide", "--quick", "--site", EXAMPLES / f"{name}.toml").splitlines()
    assert len(page) <= 60 and max(map(len, page)) <= 80


def test_the_commands_that_only_look_work_as_printed(directory, make_cluster):
    ada = directory.user("ada", ["research"])
    site = make_cluster(start=False).start_with_site((EXAMPLES / "hopper.toml").read_text())
    site.run("srun", "true", user=ada)
    blocks = [block for each in answer(site, "guide")["sections"] for block in each["blocks"]]
    shown = {
        line.split()[0]: site.out("sh", "-c", line, user=ada)
        for block in blocks
        for line in block.get("lines", [])
        if line.startswith("sacct")
    }
    assert "research" in shown["sacctmgr"] and "short" in shown["sacctmgr"]
    assert "billing=1" in shown["sacct"]
    assert "ada" in site.out("sshare", "-U", user=ada)


def test_a_laptops_guide_follows_what_commands_add(make_cluster):
    cluster = make_cluster(cpus=1, memory="200M", nodes=1)
    cluster.run("allot", "guide", "--script", "-o", "job.sh")
    job = cluster.sbatch("job.sh")
    cluster.wait_for_state(job, "COMPLETED")
    before = in_one_line(cluster)
    assert [part for part in ("administrator", "QOS", "account", "Maintenance") if part in before] == []

    cluster.run("scontrol", "create", "PartitionName=brief", "Nodes=n1", "MaxTime=3", "Default=YES")
    shutdown = ("StartTime=now+2days", "Duration=60", "Nodes=ALL", "Users=root", "Flags=MAINT")
    cluster.run("scontrol", "create", "ReservationName=soon", *shutdown)
    cluster.run("sacctmgr", "-i", "add", "qos", "long", "MaxWall=3-0")
    cluster.run("sacctmgr", "-i", "add", "account", "physics", "Description=Quarks")
    after = in_one_line(cluster)
    for part in ("--partition=brief", "--time=00:02:00", "each job: 3 days", "physics", "Maintenance of all"):
        assert part in after


@pytest.mark.parametrize("form", ["html", pytest.param("markdown", marks=needs_cmark)])
def test_a_sites_texts_stay_text(form, no_cluster):
    def toml(text):
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'

    text = f"support = {toml(HOSTILE[0])}\n[partitions.main]\nnodes = 'all'\n"
    text += '[variables]\nOMP_X = "a|b\\\\|c`d"\nOMP_Y = "x\\n# y\\u001b[2J"\n'
    for at, each in enumerate(HOSTILE):
        text += f"[[nodes]]\nnames = 'n{at}'\ncores = 2\nmemory = '4 GB'\ndescription = {toml(each)}\n"
        text += f"[problems.p{at}]\ntext = {toml(each)}\ncause = 'None.'\nremedy = {toml(each)}\n"
    no_cluster.write("site.toml", text + "[file_systems.odd]\npath = '/a`b<i>'\n")
    page = page_of(no_cluster, form, "--site", "site.toml")
    assert [each for each in HOSTILE if page.text.count(each) < 3] == []
    assert "OMP_X=a|b\\|c`d" in page.text and "/a`b<i>" in page.text
    assert page.tags.isdisjoint({"script", "b", "i", "em", "strong", "del", "img", "ol", "blockquote"})
    assert page.links and all(link.startswith("#") for link in page.links)
    guide = answer(no_cluster, "guide", "--site", "site.toml")
    assert page.cells == cells_of(guide)
    assert "\x1b" not in guide["text"] + page.text and "owned" not in guide["script"]


@pytest.mark.parametrize("form", ["html", pytest.param("markdown", marks=needs_cmark)])
def test_each_form_has_the_script_and_every_cell(form, no_cluster):
    site = ("--site", EXAMPLES / "kassel.toml")
    page, guide = page_of(no_cluster, form, *site), answer(no_cluster, "guide", *site)
    assert guide["script"].strip() in page.text and page.cells == cells_of(guide)
    assert page.links == [f"#{each['id']}" for each in guide["sections"]]
    assert form == "markdown" or page.ids == {each["id"] for each in guide["sections"]}


def test_a_terminal_gets_its_width_and_colours(no_cluster):
    command = ("allot", "guide", "--site", EXAMPLES / "palma.toml")
    narrow = no_cluster.out(*command, env={"COLUMNS": 40}).splitlines()
    too_long = [line.split()[0] for line in narrow if len(line) > 40]
    assert set(too_long) <= {"#SBATCH", "#", "export", "sbatch", "srun", "sacct", "sacctmgr"}
    no_cluster.terminal(*command, "--quick", env={"TERM": "xterm", "NO_COLOR": None}).expect("\x1b[36m")


def test_a_file_is_written_as_its_name_says_and_never_by_accident(no_cluster):
    no_cluster.write("site.toml", (EXAMPLES / "luis.toml").read_text())
    guide = ("allot", "guide", "--site", "site.toml")
    for name, start in (("a.html", "<!DOCTYPE html>"), ("a.md", "# luis"), ("a.txt", "luis: ")):
        assert no_cluster.out(*guide, "--out", name) == ""
        assert (no_cluster.work / name).read_text().startswith(start)
    assert "--force" in no_cluster.refusal(*guide, "--script", "-o", "a.txt")
    said = answer(no_cluster, *guide[1:], "--script", "-o", "a.txt", "--force")
    assert (no_cluster.work / said["file"]).read_text() == said["script"] == said["text"]
    assert "is the site file" in no_cluster.refusal(*guide, "-o", "./site.toml", "--force")
    assert "No space left" in no_cluster.refusal(*guide, "-o", "/dev/full", "--force")


def test_mistakes_say_what_to_do(no_cluster):
    assert "--site FILE" in no_cluster.refusal("allot", "guide")
    no_cluster.write("bad.toml", "nmae = 'x'\n")
    assert "bad.toml:1:1: error" in no_cluster.refusal("allot", "guide", "--site", "bad.toml")
    no_cluster.write(
        "shut.toml",
        "nodes = [{ names = 'n1', cores = 1, memory = '1 GB' }]\n"
        "partitions.main = { nodes = 'all', state = 'drain' }",
    )
    assert "no script" in no_cluster.refusal("allot", "guide", "--site", "shut.toml", "--script")
    for options, advice in (
        ("--format pdf", "text, markdown or html"),
        ("--quick --script", "not both"),
        ("--script --format html", "no --format"),
        ("--site x --slurm", "no --slurm"),
        ("--force", "--out FILE"),
    ):
        result = no_cluster.run("allot", "guide", *options.split(), check=False)
        assert (result.returncode, result.stdout) == (2, "") and advice in result.stderr
