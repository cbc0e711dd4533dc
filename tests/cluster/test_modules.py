"""[modules] with the real Lmod and the example's trees. n1 and login are Skylakes, and n2 is a Zen 3."""

import contextlib
import tarfile

import pytest

from harness import ALICE, Network
from harness.answers import answer
from harness.software.modules import Trees

DEMO = "module load foss\nml SciPy-bundle\nscipy-demo\n"
FOSS = "foss/2023a,SciPy-bundle/2023.07"


def built_for(tree, toolchain="foss"):
    return f"a stand-in for SciPy-bundle, built with {toolchain} for {tree}\n"


def with_feature(text, node, feature):
    return text.replace(f'names = "{node}"\n', f'names = "{node}"\nfeatures = "{feature}"\n')


class Site:
    def __init__(self, network):
        self.network = network
        self.trees = Trees(network.folder)
        network.build(nodes=2)
        network.edit_site(
            lambda text: with_feature(with_feature(text, "n1", "skylake"), "n2", "zen3") + self.trees.rule
        )
        self.login = network.login

    def shell(self, commands, **env):
        """What ALICE types on the login host."""
        return self.login.run("bash", "-ec", commands, user=ALICE, env=self.trees.login("skylake") | env)

    def submit(self, script, options="-w n2", before="", first="#!/bin/bash", **env):
        self.login.write("job.sh", f"{first}\n{script}")
        return int(self.shell(f"{before}\nsbatch --parsable {options} job.sh", **env).stdout)

    def output(self, *arguments, **more):
        return self.login.output_of(self.submit(*arguments, **more))

    def recorded(self, job):
        self.login.wait_for_end(job)
        return self.login.out("sacct", "-nPX", "-j", job, "-o", "modules", user=ALICE)

    def diagnosis(self, job):
        self.login.wait_for_end(job)
        return answer(self.login, "doctor", job, user=ALICE)["findings"]


@pytest.fixture(scope="module")
def site():
    with contextlib.closing(Network()) as network:
        yield Site(network)


@pytest.mark.parametrize("node, tree", [("n1", "skylake"), ("n2", "zen3")])
def test_palma_8_each_node_gives_its_own_tree_to_a_job_that_brings_nothing(site, node, tree):
    script = f"#!/bin/bash\nset -euo pipefail\n{DEMO}module load reference-data\necho $REFERENCE_DATA\n"
    job = site.login.sbatch("-w", node, input=script, user=ALICE)
    assert site.login.output_of(job) == built_for(tree) + "/data/reference/2024\n"
    assert site.recorded(job) == FOSS + ",reference-data/2024"


@pytest.mark.parametrize(
    "first, options",
    [
        ("#!/bin/bash -eu", ""),
        ("#!/bin/bash -l", ""),
        ("#!/bin/bash", "--export=NONE"),
        ("#!/bin/bash", "--export=ALL,BASH_ENV=/dev/null"),
        ("#!/bin/sh -e", ""),
        ("#!/usr/bin/env sh", "--export=NONE"),
    ],
)
def test_module_works_however_the_script_begins(site, first, options):
    job = site.submit(DEMO, f"-w n2 {options}", first=first)
    assert site.login.output_of(job) == built_for("zen3")
    assert site.recorded(job) == FOSS


def test_module_works_in_wrap_and_an_sh_script_keeps_its_arguments_and_status(site):
    assert site.login.output_of(site.login.sbatch("-w", "n1", wrap=DEMO, user=ALICE)) == built_for("skylake")
    script = site.login.write("args.sh", '#!/bin/sh\nml foss\necho "${0##*/} $# $1"\nexit 3\n')
    job = site.login.sbatch(script, "a b", "c", user=ALICE)
    assert site.login.output_of(job) == "slurm_script 2 a b\n"
    assert site.login.out("sacct", "-nPX", "-j", job, "-o", "exitcode", user=ALICE) == "3:0"


@pytest.mark.parametrize("options", ["", "--export=NONE"])
def test_module_works_under_srun(site, options):
    assert site.shell(f"srun -w n2 {options} bash -c '{DEMO}'").stdout == built_for("zen3")


def test_modules_that_were_loaded_on_a_login_node_of_another_type_are_loaded_again(site):
    # After the swap, Lmod lists SciPy-bundle before its toolchain.
    before = "ml foss SciPy-bundle; ml intel; PATH=/venv/bin:$PATH"
    script = "scipy-demo\necho ${PATH%%:*}\nenv | grep -c modules/skylake\nmodule -q reset; scipy-demo\n"
    job = site.submit(script, before=before, LMOD_SYSTEM_DEFAULT_MODULES="foss:SciPy-bundle")
    assert site.login.output_of(job) == built_for("zen3", "intel") + "/venv/bin\n0\n" + built_for("zen3")


def test_a_tree_is_known_also_through_a_link(site):
    (site.trees.folder / "current").symlink_to("skylake")
    path = f"{site.trees.folder}/current/Core/"
    assert site.output("scipy-demo", before="ml foss SciPy-bundle", MODULEPATH=path) == built_for("zen3")


def test_a_module_that_the_nodes_type_lacks_is_not_run_and_the_job_is_told(site):
    job = site.submit("gmx", before="ml foss GROMACS")
    said = site.login.output_of(job)
    assert "running without GROMACS/2023.3" in said and "gmx: command not found" in said
    assert [each["name"] for each in site.diagnosis(job)] == ["module-left-behind"]
    assert site.recorded(job) == "foss/2023a"


def test_a_job_does_not_start_if_another_types_modules_cannot_be_unloaded(site):
    site.trees.add("skylake/Core/clingy/1.lua", 'if mode() == "unload" then os.exit(3) end')
    job = site.submit("echo started", before="ml clingy")
    assert "started" not in site.login.output_of(job)
    assert "cannot unload the modules of another CPU type" in site.login.output_of(job)
    assert site.login.states(job) == ["FAILED"]


def test_a_job_is_told_of_modules_whose_files_its_node_cannot_read(site):
    site.trees.add("skylake/Core/gone/1.lua")
    said = site.output("true", before="ml gone", options="-w n2 --export=ALL,_LMFILES_=/gone/1.lua")
    assert "cannot unload gone/1, since this node cannot read the module tree skylake" in said


def test_each_task_of_a_step_runs_the_build_for_its_own_node(site):
    job = site.submit("ml foss SciPy-bundle\nsrun scipy-demo | sort\n", "-N 2")
    assert site.login.output_of(job) == built_for("skylake") + built_for("zen3")
    assert site.recorded(job) == FOSS


def test_kassel_6_a_users_own_modules_survive_and_are_run_only_as_that_user(site):
    mine = 'mkdir -p modules/mine; echo \'setenv("MINE", (capture("printf $(id -u)")))\' >modules/mine/1.lua'
    script = "echo $MINE; srun -w n2 bash -c 'ml -mine; ml mine; echo $MINE'"
    before = f"{mine}; module use ~/modules; ml foss mine; export MINE=stale"
    assert site.output(script, before=before).split() == [str(ALICE.uid)] * 2


def test_the_record_has_what_a_killed_job_loaded_and_not_what_it_purged_first(site):
    script = "module purge; ml intel SciPy-bundle; kill -9 $$"
    job = site.submit(script, "-w n1", before="ml foss GROMACS")
    assert site.recorded(job) == "intel/2023a,SciPy-bundle/2023.07"
    assert "It had loaded intel/2023a and SciPy-bundle/2023.07." in site.shell(f"allot doctor {job}").stdout
    site.shell(f"allot report {job}")
    with tarfile.open(site.login.work / f"allot-report-{job}.tar.gz") as report:
        assert report.extractfile(f"allot-report-{job}/modules.txt").read().startswith(b"intel/2023a\n")
    assert "Modules" not in site.login.out("sacct", "-j", job, "-o", "all", user=ALICE)


def test_a_job_cannot_fill_the_nodes_disk_through_its_record(site):
    script = "record=$ALLOT_MODULE_HOOK/modules; yes = | head -c 4M >>$record; ml foss; stat -c %s $record"
    job = site.submit(script, "-w n1")
    assert site.login.output_of(job) == "0\n"
    assert "foss/2023a" in site.recorded(job)


def test_the_sites_own_site_package_works_as_before(site):
    own = """require("Hook").register("load", function(t) io.stderr:write("hook ", t.modFullName, "\\n") end)
        dofile(os.getenv("LMOD_PACKAGE_PATH") .. "/more.lua")"""
    site.trees.add("package/SitePackage.lua", own)
    site.trees.add("package/more.lua")
    job = site.submit("ml foss", LMOD_PACKAGE_PATH=site.trees.folder / "package")
    assert site.login.output_of(job) == "hook foss/2023a\n"
    assert site.recorded(job) == "foss/2023a"


def test_a_longer_job_is_recorded_even_if_a_profile_puts_the_hook_out_of_use(site):
    job = site.submit("unset LMOD_PACKAGE_PATH; ml intel; sleep 3; true")
    assert site.recorded(job) == "intel/2023a"


def test_palma_8_doctor_names_the_missing_toolchain(site):
    job = site.submit("module load SciPy-bundle\nscipy-demo\n")
    [finding] = site.diagnosis(job)
    assert "SciPy-bundle needs the toolchain foss/2023a" in finding["cause"]
    assert "cannot be loaded as requested" in " ".join(site.login.output_of(job).split())
    assert site.output(f"{finding['command']}\nscipy-demo\n") == built_for("zen3")


def test_palma_8_doctor_says_which_nodes_have_a_program_that_one_tree_lacks(site):
    [finding] = site.diagnosis(site.submit("ml foss\nml GROMACS\ngmx\n"))
    assert "built for skylake but not for zen3" in finding["cause"]
    assert "--constraint=skylake" in finding["remedy"]


def test_a_node_without_its_tree_or_lmod_is_drained_until_that_is_mended(site):
    network, zen3 = site.network, site.trees.folder / "zen3"

    def reason_while(**states):
        network.wait_for_nodes(**states)
        return network.head.out("sinfo", "-h", "-n", "n2", "-o", "%E")

    zen3.rename(zen3.with_name("away"))
    assert f"the module tree zen3 is missing ({zen3}/Core" in reason_while(n1="idle", n2="drain")
    zen3.with_name("away").rename(zen3)
    network.edit_site(lambda text: text.replace("[modules]\n", '[modules]\nlmod = "/opt/none"\n'))
    assert "Lmod is missing (/opt/none/libexec/lmod" in reason_while(n1="drain", n2="drain")
    network.edit_site(lambda text: text.replace('lmod = "/opt/none"\n', "").replace('"zen3"', '"zen4"'))
    assert "needs one module tree" in reason_while(n1="idle", n2="drain")
    network.edit_site(lambda text: text.replace('"zen4"', '"zen3"'))
    network.wait_for_nodes(n1="idle", n2="idle")


def test_without_the_rule_a_job_gets_nothing_of_it(site):
    site.network.edit_site(lambda text: text.replace(site.trees.rule, ""))
    try:
        job = site.login.sbatch(wrap="env", user=ALICE)
        assert "MOD" not in site.login.output_of(job)
    finally:
        site.network.edit_site(lambda text: text + site.trees.rule)
