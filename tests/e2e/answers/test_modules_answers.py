"""`allot modules`, `check` and `doctor --log`, which ask the real Lmod about the example's trees."""

import contextlib

import pytest

from harness import Cluster
from harness.answers import answer
from harness.software.modules import LMOD, Trees

NODES = """
[[nodes]]
names = "sky[1-2]"
cores = 4
memory = "8 GB"
features = "skylake"

[[nodes]]
names = "zen1"
cores = 16
memory = "8 GB"
features = "zen3"

[partitions.mixed]
default = true
nodes = "all"

[partitions.intel]
nodes = "sky[1-2]"

[partitions.amd]
nodes = "zen1"
"""


@pytest.fixture(scope="module")
def site():
    with contextlib.closing(Cluster()) as cluster:
        cluster.trees = Trees(cluster.folder)
        cluster.trees.add("common/rival/1.lua", 'conflict("foss")')
        cluster.trees.add("common/picky/1.lua", 'if not os.getenv("SEAT") then LmodError("no seat") end')
        yield cluster.start_with_site(NODES + cluster.trees.rule)


def check(site, lines, *options, before=":"):
    site.write("job.sh", f"#!/bin/bash\n{lines}\n")
    command = f'{before}; exec "$@"'
    words = ["bash", "-ec", command, "-", "allot", "check", *options, "job.sh"]
    return site.out(*words, env=site.trees.login("skylake"))


def warnings(*arguments, **more):
    return [
        line.strip() for line in check(*arguments, **more).splitlines() if line.startswith(("  line", "  -"))
    ]


def test_palma_8_modules_shows_the_line_to_write_and_where_it_works(site):
    assert site.out("allot", "modules", "gromacs").splitlines() == [
        "GROMACS: Molecular dynamics",
        "",
        "  module load foss/2023a GROMACS/2023.3",
        "    on every node of intel",
        "    in mixed only with --constraint=skylake; it is missing on zen1",
        "    not in amd",
    ]
    [scipy] = answer(site, "modules", "scipy")["modules"]
    assert sorted(build["load"] for build in scipy["builds"]) == [
        f"module load {toolchain}/2023a SciPy-bundle/2023.07" for toolchain in ("foss", "intel")
    ]
    assert {"name": "amd", "nodes": "zen1", "missing_on": None, "option": None} in scipy["builds"][0][
        "partitions"
    ]


def test_modules_lists_all_and_corrects_a_near_miss(site):
    rows = [" ".join(line.split()) for line in site.out("allot", "modules").splitlines()]
    assert rows[:2] == [
        "foss 2023a, in mixed, intel and amd",
        "GROMACS 2023.3, in mixed (some nodes) and intel",
    ]
    assert "the closest is GROMACS" in site.refusal("allot", "modules", "gromcas")
    assert "no version 9 of GROMACS" in site.refusal("allot", "modules", "GROMACS/9")
    assert "`allot modules` lists" in site.refusal("allot", "modules", "Matlab")


def test_modules_says_what_the_site_or_the_host_lacks(site):
    def refusal(rule):
        return site.refusal("allot", "modules", "--site", site.write("other.toml", NODES + rule, 0o644))

    assert "no [modules]" in refusal("")
    assert "no Lmod in /opt/none" in refusal('[modules]\nlmod = "/opt/none"\ncommon = "/tmp"')
    assert f"cannot read the module tree common: {site.work}/none" in refusal('[modules]\ncommon = "none"')


def test_modules_reads_lmods_system_cache_where_there_is_one(site):
    trees = site.trees
    trees.add("lone/cached/1.lua")
    trees.add("cache/stamp")
    trees.add("cache/spiderT.lua", site.out(LMOD / "libexec/spider", "-o", "spiderT", trees.folder / "lone"))
    trees.add(
        "rc.lua",
        f'scDescriptT = {{{{dir = "{trees.folder}/cache", timestamp = "{trees.folder}/cache/stamp"}}}}',
    )
    trees.add("lone/newer/1.lua")
    file = site.write("lone.toml", NODES + '[modules]\ncommon = "../modules/lone"', 0o644)

    def names(**env):
        return [each["name"] for each in answer(site, "modules", "--site", file, env=env)["modules"]]

    assert names(LMOD_RC=trees.folder / "rc.lua") == ["cached"]
    assert names() == ["cached", "newer"]


@pytest.mark.parametrize(
    "lines, why, instead",
    [
        ("module load SciPy-bundle", "needs the toolchain foss/2023a", "foss/2023a SciPy-bundle"),
        ("module load SciPy-bundle intel", "needs the toolchain intel/2023a", "intel/2023a SciPy-bundle"),
        ("ml foss scipy-bundle/2023.07", "the closest is SciPy-bundle", "foss SciPy-bundle/2023.07"),
        ("module load foss/2021b\nml SciPy-bundle", "foss has no version 2021b", "foss/2023a"),
    ],
)
def test_palma_8_check_finds_a_load_that_will_fail_and_its_line_works(site, lines, why, instead):
    [warning] = warnings(site, lines)
    assert warning.startswith("line 2: ") and why in warning
    assert warning.endswith(f"; write `module load {instead}`")
    assert warnings(site, f"module load {instead}") == []


def test_palma_8_check_goes_by_the_nodes_that_the_job_can_get(site):
    lines = "module purge\nmodule load foss GROMACS"
    assert warnings(site, lines) == [
        "line 3: on zen1, the module GROMACS is built for skylake but not for zen3; "
        "add `#SBATCH --constraint=skylake`"
    ]
    assert warnings(site, lines, "-p", "intel") == warnings(site, lines, "-C", "skylake") == []
    assert warnings(site, lines, "-w", "sky1") == []
    assert warnings(site, lines + "\nml Matlab")[1] == "line 4: there is no module Matlab"
    for options in (["-p", "amd"], ["-c", "8"]):
        [warning] = warnings(site, lines, *options)
        assert warning.endswith("`allot modules GROMACS` shows where it is")


def test_check_knows_which_modules_the_job_inherits(site):
    assert warnings(site, "ml SciPy-bundle", before="ml foss") == []
    assert "needs the toolchain" in warnings(site, "ml SciPy-bundle", "--export=NONE", before="ml foss")[0]
    assert "inherit your module GROMACS/2023.3" in warnings(site, "gmx", before="ml foss GROMACS")[0]
    assert warnings(site, "module purge", before="ml foss GROMACS") == []


def test_check_quotes_a_conflict_and_is_silent_on_what_a_job_may_change(site):
    assert 'Cannot load module "rival/1" because' in warnings(site, "ml foss\nml rival")[0]
    assert warnings(site, "export SEAT=1\nml picky") == []
    assert warnings(site, "module load $CHAIN\nmodule load SciPy-bundle") == []


def test_check_says_from_where_on_it_cannot_follow_the_modules(site):
    assert len(warnings(site, "source $LMOD_PKG/init/bash\nmodule load SciPy-bundle")) == 1
    script = site.write("late.sh", "#!/bin/bash\nml foss\nsource ~/.bashrc\nmodule load nonsense\n")
    assert "not checked from line 4 on" in answer(site, "check", script)["explanation"]


def test_check_runs_nothing_that_the_script_names(site):
    ran = site.work / "ran"
    site.trees.add("own/tool/1.lua", f'io.open("{ran}", "w"):close()')
    own = site.trees.folder / "own"
    site.write("rc", f"touch {ran}")
    for lines in (
        f"module use {own}\nml tool",
        f"#SBATCH --export=ALL,MODULEPATH={own}\nml tool",
        f"#SBATCH --export=ALL,LMOD_RC={own}/tool/1.lua\nml none",
        f"ml {own}/tool/1.lua",
        f"ml foss $(touch {ran})",
        "source rc\nml foss",
    ):
        check(site, lines)
    assert not ran.exists()


def test_check_takes_module_in_sh_and_says_when_it_cannot_ask_lmod(site):
    site.write("sh.sh", "#!/bin/sh\nmodule load foss\n")
    assert answer(site, "check", "sh.sh")["warnings"] == []
    zen3 = site.trees.folder / "zen3"
    zen3.rename(zen3.with_name("away"))
    try:
        assert "Its modules were not checked. This host cannot read the module tree zen3" in check(
            site, "ml x"
        )
    finally:
        zen3.with_name("away").rename(zen3)


@pytest.mark.parametrize("language", ["C", "de_DE", "fr_FR"])
def test_doctor_and_check_understand_lmod_in_the_users_language(site, language):
    env = site.trees.login("skylake") | {"LANG": language}
    failed = site.run("bash", "-c", "ml GROMACS; ml fosss", env=env, check=False)
    findings = answer(site, "doctor", "--log", site.write("job.out", failed.stderr))["findings"]
    assert [each["command"] for each in findings] == ["module load foss/2023a GROMACS", "module load foss"]
    assert "needs the toolchain" in warnings(site, "ml GROMACS", "-p", "intel", before=f"LANG={language}")[0]
