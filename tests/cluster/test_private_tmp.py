"""[private_tmp]. The nodes share its folder. That, their state and `work` lie under the machine's /tmp."""

import contextlib
import os
import shutil
import signal
from pathlib import Path

import pytest
from harness import ALICE, BOB, Network, wait_for
from harness.answers import answer, ended
from harness.examples import tables_of
from harness.software.mpi import expected_lines, mpi_environment, rank_lines, ranks_program

WAIT = "echo $PPID; until [ -e end.$SLURM_JOB_ID ]; do sleep 0.1; done"
BOOKEND = """#!/bin/sh
echo "$SLURM_SCRIPT_CONTEXT $(ls {folder}/hosts) $(cat $ALLOT_JOB_TMP/note)" \
  >> {folder}/work/seen.$SLURM_JOB_ID
echo prolog > $ALLOT_JOB_TMP/from-prolog
"""


def shelf_of(node):
    return node.folder / f"scratch/allot-tmp.{node.name}"


def folders_on(node):
    return sorted(shelf_of(node).glob("*.*"))


def rule_with(folder):
    return f'[private_tmp]\nfolder = "{folder}"\n'


@pytest.fixture(scope="module")
def shared_site():
    with contextlib.closing(Network()) as network:
        bookend = network.folder / "bookend"
        bookend.write_text(BOOKEND.format(folder=network.folder))
        bookend.chmod(0o755)
        upkeep = f'[upkeep]\nprolog = "{bookend}"\nepilog = "{bookend}"\n'
        network.build(nodes=2, site=upkeep + rule_with(network.folder / "scratch"))
        wait_for(lambda: all(shelf_of(node).exists() for node in network.nodes), "the rule to hold")
        yield network


@pytest.fixture
def site(shared_site):
    """No folder may outlast the test's jobs."""
    yield shared_site
    shared_site.head.run("scancel", "--partition", "main")
    shared_site.wait_for_nodes(n1="idle", n2="idle")
    assert [folders_on(node) for node in shared_site.nodes] == [[], []]


def start(site, script, *options, then="true"):
    """Alice's job on n1, which waits after `script`. Gives its id and its supervisor's."""
    job = site.login.sbatch("-w", "n1", "--mem=200M", *options, wrap=f"{script}\n{WAIT}\n{then}", user=ALICE)
    return job, int(site.login.wait_for_file(f"slurm-{job}.out"))


def end(site, job):
    """Gives what it printed after the wait."""
    site.head.write(f"end.{job}", "")
    return site.head.output_of(job).partition("\n")[2]


def output(site, script, *options, user=ALICE, **more):
    return site.login.output_of(site.login.sbatch("--mem=200M", *options, wrap=script, user=user, **more))


def test_two_users_jobs_cannot_see_each_others_tmp(site):
    name = f"{site.folder.name}.secret"
    job, _ = start(site, f"echo alice | tee /tmp/{name} > /dev/shm/{name}", then=f"cat /tmp/{name}")
    [folder] = folders_on(site["n1"])
    assert (folder / name).read_text() == "alice\n"
    assert not Path("/tmp", name).exists()
    assert site["n1"].out("ls", "/dev/shm") == ""
    assert "Permission denied" in site["n1"].refusal("cat", folder / name, user=BOB)

    script = f"ls -A /dev/shm; test -e /tmp/{name} || echo bob > /tmp/{name}; cat /tmp/{name}"
    assert output(site, script, "-w", "n1", user=BOB) == "bob\n"
    # The login node sees an open folder under that name, and so lets it pass.
    site.login.namespaces.configure(f"mount -t tmpfs tmpfs {folder.parent}; mkdir {folder}")
    chosen = site.login.run("srun", "-w", "n1", "--mem=99M", "-D", folder, "ls", user=BOB, check=False)
    site.login.namespaces.configure(f"umount {folder.parent}")
    assert chosen.stdout == "" and "cannot enter the working folder" in chosen.stderr
    assert end(site, job) == "alice\n"


def test_steps_and_sbcast_share_it_on_each_node(site):
    script = """echo sent > /tmp/source; sbcast /tmp/source /tmp/copy
        srun sh -c 'hostname > /dev/shm/own; hostname > /tmp/own'
        srun sh -c 'echo $(cat /tmp/copy /tmp/own /dev/shm/own)' | sort; cat /tmp/own"""
    assert output(site, script, "-N2") == "sent n1 n1\nsent n2 n2\nn1\n"


def test_a_working_folder_that_cannot_be_mounted_fails_the_job_and_not_the_node(site):
    link = site.login.work / "into-another-job"
    start(site, f"mkdir /tmp/inner; ln -s /proc/$$/root/tmp/inner {link}")
    job = site.login.sbatch("-w", "n1", "--mem=200M", "--chdir", link, wrap="true", user=ALICE)
    site.login.wait_for_state(job, "FAILED")
    assert site.node_states()["n1"] == "mix"


def test_tmpdir_is_the_private_one_unless_the_job_chooses_another(site):
    inherited = {"TMPDIR": site.head.work}
    script = "echo $TMPDIR; srun printenv TMPDIR; TMPDIR=/dev/shm/mine srun printenv TMPDIR"
    assert output(site, script, env=inherited) == "/tmp\n/tmp\n/dev/shm/mine\n"
    assert site.login.out("salloc", "srun", "printenv", "TMPDIR", user=ALICE, env=inherited) == "/tmp"


def test_the_prolog_and_the_epilog_have_the_hosts_tmp_and_the_path_of_the_jobs(site):
    job, _ = start(site, "echo left > /tmp/note", then="cat /tmp/from-prolog")
    assert end(site, job) == "prolog\n"
    hosts = site.folder / "hosts"
    seen = (site.head.work / f"seen.{job}").read_text()
    assert seen == f"prolog_slurmd {hosts} \nepilog_slurmd {hosts} left\n"


def test_output_that_would_vanish_fails_the_job_with_the_reason(site):
    job = site.login.sbatch("--chdir=/tmp", wrap="true", user=ALICE)
    site.login.wait_for_state(job, "FAILED")
    said = " ".join(site.login.out("allot", "doctor", job, user=ALICE, check=False).split())
    assert f"/tmp/slurm-{job}.out would vanish with the job" in said and "give --output a file" in said
    site.login.run(
        "sbatch", "--wait", "--chdir=/tmp", "-o", "/dev/null", "--wrap=cat from-prolog", user=ALICE
    )


def test_check_and_doctor_know_that_the_hosts_tmp_is_out_of_sight(site):
    staged = site.folder / "hosts"
    script = site.login.write(
        "reads.sh", f'#!/bin/sh\ntouch "$TMPDIR/own" {site.login.work}/kept\ncat {staged}\n'
    )
    checked = answer(site.login, "check", script, user=ALICE, env={"TMPDIR": "/tmp"})
    assert checked["warnings"] == []
    said = " ".join(site.login.out("allot", "check", script, user=ALICE, env={"TMPDIR": "/tmp"}).split())
    assert f"Line 3 names {staged}. A job has a /tmp" in said
    (warning,) = answer(site.login, "check", "-e/dev/shm/log", script, user=ALICE, check=False)["warnings"]
    assert warning["message"].startswith("/dev/shm/log would vanish") and "--error" in warning["message"]

    job = ended(site.login, script, user=ALICE)
    (finding,) = answer(site.login, "doctor", job, user=ALICE, check=False)["findings"]
    assert finding["name"] == "private-tmp" and "sbcast" in finding["remedy"]


def test_dev_shm_counts_as_the_jobs_memory(site):
    if site["n1"].status()["containment"] == "polling":
        pytest.skip("needs cgroups")
    script = "head -c 150M /dev/zero > /dev/shm/held && python3 -c 'b\"x\" * (100 << 20)'"
    site.login.wait_for_state(site.login.sbatch("--mem=200M", wrap=script, user=ALICE), "OUT_OF_MEMORY")


def test_later_mounts_reach_a_job_and_none_of_its_own_reaches_the_host(site):
    node, late, own = site["n1"], site.head.work / "late", site.head.work / "own"
    before = node.out("cat", "/proc/self/mountinfo")
    job, _ = start(site, "mkdir late own", then="cat late/file")
    script = f"mount -t tmpfs tmpfs {own}; findmnt -no FSTYPE {own}"
    assert site.head.out("srun", "-w", "n1", "--mem=99M", "sh", "-c", script) == "tmpfs"
    assert node.out("cat", "/proc/self/mountinfo") == before
    node.namespaces.configure(f"mount -t tmpfs tmpfs {late}; echo mounted > {late}/file")
    assert end(site, job) == "mounted\n"


def test_the_clean_up_takes_all_that_a_job_left_and_nothing_else(site):
    outside = site.head.work / "outside"
    site.head.write(
        "litter",
        f"""#!/usr/bin/python3
import os
os.mkdir("{outside}"); open("{outside}/file", "w").close()
os.chdir("/tmp")
os.symlink("{outside}", "link"); os.mkfifo("-fifo\\n"); os.mkdir("mounted")
os.makedirs("closed/inner"); os.chmod("closed/inner", 0); os.chmod("closed", 0)
for level in range(300):
    os.mkdir("deep" * 5); os.chdir("deep" * 5)
""",
    )
    job, _ = start(site, "./litter")
    node = site["n1"]
    [folder] = folders_on(node)
    node.namespaces.configure(f"mount --bind {outside} {folder}/mounted")
    end(site, job)
    assert os.listdir(folder) == ["mounted"] and os.listdir(outside) == ["file"]
    assert "mounted is a mount" in (node.state_dir / "spool/supervisors.log").read_text()

    node.namespaces.configure(f"umount {folder}/mounted")
    node.down()
    node.up()
    wait_for(lambda: not folder.exists(), "the rest to be removed")


def test_it_goes_when_the_supervisor_is_killed(site):
    job, supervisor = start(site, "echo left > /tmp/note", "--no-requeue")
    os.kill(supervisor, signal.SIGKILL)
    site.head.wait_for_end(job)
    assert folders_on(site["n1"]) == []
    assert (site.head.work / f"seen.{job}").read_text().endswith(" left\n")


def test_a_job_keeps_it_and_its_commands_when_the_agent_restarts(site):
    job, _ = start(site, "echo kept > /tmp/note", then="srun cat /tmp/note")
    node = site["n1"]
    node.kill_daemon()
    stray = shelf_of(node) / f"{job}.0.0123456789abcdef"
    (stray / "inner").mkdir(parents=True)
    node.up()
    wait_for(lambda: not stray.exists(), "the stray to be removed")
    assert end(site, job) == "kept\n"


def test_it_goes_while_the_agent_is_down(site):
    job, _ = start(site, "touch /tmp/note")
    site["n1"].kill_daemon()
    site.head.write(f"end.{job}", "")
    wait_for(lambda: not folders_on(site["n1"]), "the folder to be removed")
    site["n1"].up()


def test_it_goes_after_a_power_cut_and_the_other_nodes_stays(site):
    other = site.login.sbatch("-w", "n2", wrap=f"echo kept > /tmp/note; {WAIT}; cat /tmp/note", user=BOB)
    site.login.wait_for_file(f"slurm-{other}.out")
    job, _ = start(site, "touch /tmp/note", "--no-requeue")
    site["n1"].power_off()
    assert len(folders_on(site["n1"])) == 1
    site["n1"].up()
    site.head.wait_for_state(job, "NODE_FAIL")
    assert folders_on(site["n1"]) == []
    assert end(site, other) == "kept\n"


@pytest.mark.parametrize("launcher", ["mpirun.openmpi", "srun --mpi=pmix"])
def test_open_mpi_runs_in_it(site, launcher):
    shutil.copy(ranks_program("openmpi"), site.head.work / "ranks")
    script = f"test ! -e {site.folder}/hosts && {launcher} ./ranks meeting.$SLURM_JOB_ID"
    said = output(site, script, "-N2", "-n4", "--mem=1G", "-t1", env=mpi_environment("eth0"))
    assert rank_lines(said) == expected_lines([2] * 4), said


def test_noctua_1_open_mpi_keeps_its_files_in_the_jobs_dev_shm(network):
    rules = tables_of("noctua", "private_tmp", "variables").replace('"/scratch/', f'"{network.folder}/')
    network.build(nodes=2, site=rules)
    wait_for(lambda: len(list(network.folder.glob("job-tmp/*"))) == 2, "the rule to hold")
    shutil.copy(ranks_program("openmpi"), network.head.work / "ranks")
    launch = ("srun", "--mpi=pmix", "-N2", "-n4", "--mem=1G", "./ranks")
    ranks = {"user": ALICE, "env": mpi_environment("eth0")}
    assert rank_lines(network.login.out(*launch, "meeting", **ranks)) == expected_lines([2] * 4)

    assert network.login.popen(*launch, "hang", 3, **ranks).stdout.readline() == "hanging\n"
    seen = network.login.out("srun", "--jobid=2", "--overlap", "-N2", "-n2", "ls", "/dev/shm", user=ALICE)
    assert seen.count("allot-pmix.2.0.") == 2
    assert [node.out("ls", "-A", "/dev/shm") for node in network.nodes] == ["", ""]


def test_a_bad_folder_drains_the_node_until_it_is_mended_and_the_rule_can_be_undone(network):
    folder = network.folder / "missing/scratch"
    network.build(nodes=1, login=False)
    node = network["n1"]
    network.edit_site(lambda text: text + rule_with(folder))
    network.wait_for_nodes(n1="drain")
    node.down()
    started = node.allot("up", check=False)
    assert started.returncode == 1
    assert f"[private_tmp] cannot make {folder}: No such file or directory" in started.stderr

    folder.mkdir(parents=True)
    folder.chmod(0o777)
    wait_for(lambda: f"run chmod +t {folder}" in network.head.out("sinfo", "-ho", "%E"), "the next reason")
    folder.chmod(0o1777)
    network.wait_for_nodes(n1="idle")
    sees_hosts_tmp = ["srun", "test", "-e", network.folder / "hosts"]
    assert network.head.run(*sees_hosts_tmp, check=False).returncode == 1

    network.wait_for_nodes(n1="idle")
    network.edit_site(lambda text: text.replace(rule_with(folder), ""))
    wait_for(lambda: not os.listdir(folder), "the node's folder to be removed")
    network.head.run(*sees_hosts_tmp)


def test_an_agent_that_is_not_root_says_that_it_cannot_keep_the_rules(network):
    network.build(nodes=1, login=False, site=rule_with(network.folder / "scratch"))
    node, token = network.add_host("n2"), network.token()
    os.chown(node.home, ALICE.uid, ALICE.gid)
    joined = node.allot("join", token, user=ALICE, check=False)
    node.allot("down", user=ALICE)
    shutil.rmtree(node.state_dir)
    assert joined.returncode == 1 and "[private_tmp] needs an agent that is root" in joined.stderr
