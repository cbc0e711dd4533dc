"""[file_systems.NAME] in a rehearsal: what is refused, where jobs go, and what `check` and `why` say."""

import json
import os
import pwd

import pytest

NO_SUCH_NODES = "Requested node configuration is not available"

SITE = """
[[nodes]]
names = "login"
role = "login"
cores = 2
memory = "4 GB"

[[nodes]]
names = "n[1-3]"
cores = 2
memory = "4 GB"

[partitions.main]
nodes = "all"

[partitions.first]
nodes = "n1"
"""

FILE_SYSTEMS = """
[file_systems.home]
path = "{work}/home"

[file_systems.bigwork]
path = "{work}/bigwork"
backup = false
purged_after = "30d"

[file_systems.project]
path = "{work}/project"
roles = "login"

[file_systems.fast]
path = "{work}/fast"
nodes = "n3"
"""


@pytest.fixture
def site(make_cluster):
    """`work` has a folder for each file system, and home/link leads to project."""
    cluster = make_cluster(start=False)
    for name in ("home", "bigwork", "project", "fast"):
        (cluster.work / name).mkdir()
    (cluster.work / "home/link").symlink_to("../project")
    return cluster.start_with_site(SITE + FILE_SYSTEMS.format(work=cluster.work))


def flat(text):
    return " ".join(text.split())


def test_a_job_whose_folder_its_nodes_lack_is_refused_by_every_command(site):
    work = site.work
    said = site.refusal("sbatch", "--wrap=true", cwd=work / "project")
    assert said.replace("sbatch: error: ", "").splitlines() == [
        f"Batch job submission failed: {NO_SUCH_NODES}",
        f"the working folder {work}/project is on file system project, which is mounted only on login; "
        "no node of partition main has it",
        "waiting will not help",
        f"use a file system that all those nodes have: {work}/home, "
        f"{work}/bigwork (no backup; purged after 30 days)",
    ]
    for command in (["srun", "true"], ["salloc", "true"], ["sbatch", "--test-only", "--wrap=true"]):
        said = site.refusal(*command, cwd=work / "project")
        assert NO_SUCH_NODES in said and "is on file system project" in said, command
    assert site.out("squeue", "-h", "-t", "all") == ""
    job = site.sbatch("--chdir", work / "home", wrap="pwd", cwd=work / "project")
    assert site.wait_for_file(f"home/slurm-{job}.out") == f"{work}/home\n"


def test_links_dots_and_patterns_are_seen_through(site):
    home, user = site.work / "home", pwd.getpwuid(os.geteuid()).pw_name
    (home / user).symlink_to(home / "link")
    (home / "in").symlink_to("link/input")
    (site.work / "project/back").symlink_to(home)
    (home / "through").symlink_to("link/back")
    for options, words in [
        (["-D", "link"], f"the working folder {home}/link leads to {site.work}/project, and so"),
        (["-D", "through"], f"leads to {site.work}/project/back, and so"),
        (["-o", "../project/%j.out"], f"the output file {home}/../project/%j.out is on"),
        (["-e", "link/not/yet/%j"], "the error file"),
        (["-i", "in"], "the input file"),
        (["-o", "%u/%j.out"], f"leads to {site.work}/project/%j.out"),
        (["-J", "link", "-o", "%x/out"], f"leads to {site.work}/project/out"),
        (["-D", "../project/../home"], "is reached through file system project"),
    ]:
        assert words in site.refusal("sbatch", "--wrap=true", *options, cwd=home), options


def test_a_link_that_leads_nowhere_or_is_the_callers_own_is_no_cause_to_refuse(site):
    (site.work / "loop").symlink_to("loop")
    site.sbatch("--hold", "-o", "loop/out", wrap="true")
    with open(site.work / "project/log", "w") as log:
        site.run("sbatch", "--hold", "-o", "/dev/stdout", "--wrap=true", stdout=log)


def test_srun_writes_a_shared_file_itself_and_a_task_its_own(site):
    site.run("srun", "-o", "project/shared", "echo", "one")
    site.run("srun", "--label", "-o", "project/labelled.%t", "echo", "two")
    assert site.wait_for_file("project/shared") + site.wait_for_file("project/labelled.0") == "one\n0: two\n"
    assert "is on file system project" in site.refusal("srun", "-o", "project/own.%t", "true")


def test_a_job_goes_only_where_its_file_system_is_and_why_says_so(site):
    first = site.sbatch("-Dfast", "-c2", wrap="sleep 1000")
    site.wait_for_state(first, "RUNNING")
    assert site.out("squeue", "-hj", first, "-o%N") == "n3"
    said = flat(site.out("allot", "why", site.sbatch("-Dfast", wrap="true")))
    assert "2 lack a file system that it needs (n[1-2])" in said
    assert "is on file system fast, which is mounted only on n3." in said
    assert "accepted with --partition=main" in site.refusal("sbatch", "-Dfast", "-pfirst", "--wrap=true")
    assert "--nodelist names n2, which lacks it" in site.refusal("sbatch", "-Dfast", "-wn2", "--wrap=true")


def test_scontrol_cannot_move_a_job_out_of_sight(site):
    job = site.sbatch("--hold", wrap="true")
    said = site.refusal("scontrol", "update", f"JobId={job}", f"StdOut={site.work}/project/out")
    assert NO_SUCH_NODES in said and "is on file system project" in said


@pytest.mark.parametrize("how", ["reconfigure", "restart"])
def test_a_waiting_job_is_judged_by_a_rule_that_came_after_it(site, how):
    def declare(text):
        site.write("site.toml", text, 0o644)
        site.run("scontrol", "reconfigure") if how == "reconfigure" else site.restart()

    declare(SITE)
    job = site.sbatch("--hold", "-Dhome/link", wrap="true")
    declare(SITE + FILE_SYSTEMS.format(work=site.work))
    site.run("scontrol", "release", job)
    assert site.out("squeue", "-hj", job, "-o%T %r") == "PENDING BadConstraints"
    said = flat(site.out("allot", "why", job))
    assert "can no longer start" in said and f"scontrol update JobId={job} WorkDir=" in said
    site.run("scontrol", "update", f"JobId={job}", f"WorkDir={site.work}/home")
    site.wait_for_state(job, "COMPLETED")


def test_check_warns_of_the_scripts_paths_and_notes_a_lack_of_backup(site):
    lines = [
        "#!/bin/bash",
        "#SBATCH --chdir=bigwork",
        "# cp $PROJECT/old .",
        "DATA=$PROJECT/data",
        'cp "$DATA/in" .',
        "rsync login:$PROJECT/more .",
        "cat ~/home/link/notes",
    ]
    script = site.write("job.sh", "\n".join(lines) + "\n")
    found = json.loads(site.out("allot", "check", "--json", script, env={"PROJECT": site.work / "project"}))
    assert found["accepted"] and [each["line"] for each in found["warnings"]] == [5, 7]
    assert found["warnings"][0]["message"].startswith(
        f"{site.work}/project/data/in is on file system project"
    )
    assert "which has no backup and where files are purged after 30 days" in flat(
        site.out("allot", "check", script)
    )
    assert "no node of partition main has it" in flat(
        site.run("allot", "check", "-Dproject", script, check=False).stdout
    )
