"""The published rules of five clusters, each against its file in examples/sites, as their users meet them.

tests/unit/core/scheduling/sites_test.cpp has the same lines on the virtual clock, with those that take hours.
"""

import datetime
import re
import subprocess

import pytest

from harness import wait_for
from harness.answers import answer
from harness.software.modules import needs_lmod
from harness.programs import ROOT

NO_ACCOUNT = "Invalid account or account/partition combination specified"
POLICY = "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
STAY = "sleep 1000"


@pytest.fixture
def site(directory, make_cluster, request):
    """The example that the test's name begins with, from a copy that the test may edit."""
    name = request.node.name.split("_")[1]
    text = (ROOT / f"examples/sites/{name}.toml").read_text()
    return make_cluster(start=False).start_with_site(text)


def refusal(site, user, *options):
    return site.refusal("sbatch", "--wrap=true", *options, user=user)


def shown(site, job, columns):
    return site.out("squeue", "-h", "-t", "all", "-j", job, "-o", columns)


def started(site, user, *options):
    job = site.sbatch(*options, wrap=STAY, user=user)
    site.wait_for_state(job, "RUNNING")
    return job


def test_palma_1_only_an_administrator_grants_more_than_seven_days(site, directory):
    ada, marie = (directory.user(name, ["u0clstr"]) for name in ("ada", "marie"))
    said = refusal(site, ada, "-t", "8-0")
    assert "Requested time limit is invalid" in said and "7-00:00:00" in said
    job = started(site, ada, "-t", "7-0")
    longer = ("scontrol", "update", f"JobId={job}", "TimeLimit=9-0")
    assert "Access/permission denied" in site.run(*longer, user=ada, check=False).stderr
    site.run(*longer)
    assert shown(site, job, "%l") == "9-00:00:00"
    assert shown(site, started(site, marie, "-t", "14-0"), "%l") == "14-00:00:00"
    record = site.out("sacctmgr", "-nP", "show", "transactions", "format=actor,info", user=ada)
    assert "root|TimeLimit=9-00:00:00" in record.splitlines()


def test_palma_2_a_job_that_would_run_into_maintenance_waits(site, directory):
    ada = directory.user("ada", ["u0clstr"])
    shutdown = ("StartTime=now+2hours", "Duration=60", "Nodes=ALL", "Users=root", "Flags=MAINT")
    site.run("scontrol", "create", "ReservationName=soon", *shutdown)
    too_long = site.sbatch("-t", "180", wrap="true", user=ada)
    started(site, ada, "-t", "60")
    assert shown(site, too_long, "%T %r") == "PENDING ReqNodeNotAvail, Reserved for maintenance"
    site.run("scontrol", "delete", "ReservationName=soon")
    site.wait_for_state(too_long, "COMPLETED")


def test_palma_3_jobs_share_nodes_and_a_shorter_one_starts_sooner(site, directory):
    ada, bo = (directory.user(name, ["u0clstr"]) for name in ("ada", "bo"))
    assert shown(site, started(site, ada), "%N") == shown(site, started(site, bo), "%N")
    started(site, ada, "-pgpu", "-N2", "--exclusive", "-t120")
    wide = site.sbatch("-pgpu", "-N3", "--exclusive", "-t120", wrap="true", user=bo)
    long_one = site.sbatch("-pgpu", "-t180", wrap="true", user=ada)
    started(site, ada, "-pgpu", "-t60")
    assert [shown(site, job, "%r") for job in (wide, long_one)] == ["Resources", "Priority"]


def test_palma_4_nodes_differ_and_larger_ones_arrive(site, directory):
    ada = directory.user("ada", ["u0clstr"])
    where = ("sh", "-c", "echo $SLURMD_NODENAME $CUDA_VISIBLE_DEVICES")
    assert site.out("srun", "-C", "broadwell&omnipath", *where, user=ada) == "bdw01"
    assert site.out("srun", "-pgpu", "--gres=gpu:a100:2", *where, user=ada) == "gpu03 0,1"
    assert "--partition=gpu" in refusal(site, ada, "--gres=gpu:v100:1")
    assert "Requested node configuration is not available" in refusal(site, ada, "--mem=4000G")

    earlier = started(site, ada)
    text = re.sub(r"^# (\[\[nodes|names|cores|memory)", r"\1", (site.work / "site.toml").read_text(), 0, re.M)
    site.write("site.toml", text.replace('"zen3-[01-02]"]', '"zen3-[01-02]", "big[01-02]"]'), 0o644)
    site.run("scontrol", "reconfigure")
    assert site.out("srun", "--mem=4000G", *where, user=ada) == "big01"
    assert site.states(earlier) == ["RUNNING"]


def test_palma_5_billing_is_shown_and_lowers_later_priority(site, directory):
    ada, bo = (directory.user(name, ["u0clstr"]) for name in ("ada", "bo"))
    site.run("srun", "-pgpu", "-c4", "--mem=8G", "--gres=gpu:a100:1", "sleep", "2", user=ada)
    bill = site.out("sacct", "--format=Partition,User,AllocTres%50", "-u", "ada", user=ada).splitlines()[2]
    assert bill.split()[:2] == ["gpu", "ada"] and "billing=26," in bill
    whole = ("-pgpu", "-N3", "--exclusive")
    blocker = started(site, None, *whole)
    adas, bos = (site.sbatch(*whole, wrap=STAY, user=user) for user in (ada, bo))
    wait_for(lambda: int(shown(site, adas, "%Q")) < int(shown(site, bos, "%Q")), "the use to count")
    site.run("scancel", blocker)
    site.wait_for_state(bos, "RUNNING")
    assert site.states(adas) == ["PENDING"]


def test_palma_6_an_expired_member_is_told_and_a_renewal_works_at_once(site, directory):
    ada = directory.user("ada", ["u0clstr"])
    assert shown(site, started(site, ada), "%a") == "uni"
    renewed_in_an_old_login = directory.user("ada", [])
    for options in ([], ["-A", "uni"]):
        said = refusal(site, ada, *options)
        assert NO_ACCOUNT in said and "u0clstr" in said
    directory.user("ada", ["u0clstr"])
    assert shown(site, started(site, renewed_in_an_old_login), "%a") == "uni"


def test_palma_8_each_cpu_type_has_its_tree_and_one_lacks_a_program(make_cluster):
    needs_lmod()
    host = make_cluster(start=False)
    asked = ("allot", "modules", "--site", ROOT / "examples/sites/palma.toml")
    assert "module load intel/2023a SciPy-bundle/2023.07" in host.out(*asked, "scipy")
    said = host.out(*asked, "GROMACS")
    assert "module load foss/2023a GROMACS/2023.3" in said and "missing on gpu03" in said


def test_kassel_1_the_login_node_is_guarded_and_the_interactive_one_is_not(site):
    declared = answer(site, "site", "check", "site.toml")["site"]
    assert [node["name"] for node in declared["nodes"] if node["role"] == "login"] == ["its-cs1"]
    assert declared["login_guard"]["block_after"] == 3
    assert "only rehearses its site" in site.out("allot", "guard")


def test_kassel_2_a_waiting_job_has_one_of_three_reasons(site, directory):
    ada, member = directory.user("ada"), directory.user("bo", ["project"])
    started(site, ada, "-pthphysik", "-n48")
    for options in (["-pthphysik", "-n48"], ["-pthphysik", "-n2"], ["-pproject"]):
        site.sbatch(*options, wrap="true", user=ada)
    started(site, member, "-pproject")
    reasons = re.findall(r"\((\w+)", site.out("squeue", "-tPD", "-Si", user=ada))
    assert reasons == ["REASON", "Resources", "Priority", "ReqNodeNotAvail"]
    assert "Requested node configuration is not available" in refusal(site, ada, "-C", "8Cores&InfiniBand")


def test_kassel_3_constraints_work_in_three_ways(site, directory):
    ada = directory.user("ada")
    where = "echo $SLURM_JOB_NODELIST"
    assert site.output_of(site.sbatch("--constraint", "Xeon5675", wrap=where, user=ada)) == "its-cs110\n"
    script = f"#!/bin/sh\n#SBATCH --constraint SwitchB\n#SBATCH -p thphysik\n{where}\n"
    assert site.output_of(site.sbatch(input=script, user=ada)) == "its-cs202\n"
    assert site.out("salloc", "-pmpi1", "--constraint=Switch3", "sh", "-c", where, user=ada) == "its-cs130"


def test_kassel_6_an_openmp_program_has_a_thread_for_each_of_its_cpus(site):
    source = """#include <omp.h>
        #include <stdio.h>
        int main(void) {
          #pragma omp parallel
          printf("%d\\n", omp_get_thread_num());
        }"""
    subprocess.run(
        ["gcc", "-fopenmp", "-o", site.work / "threads", site.write("threads.c", source)], check=True
    )
    job = site.sbatch("-c3", wrap="OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK ./threads")
    assert sorted(site.output_of(job).split()) == ["0", "1", "2"]


def test_kassel_7_scratch_is_on_every_node_and_has_no_backup(site):
    script = site.write("job.sh", "#!/bin/sh\n./solve > /scratch/ada/result\n")
    assert answer(site, "check", "-pthphysik", script)["warnings"] == []
    assert "file system scratch, which has no backup" in " ".join(site.out("allot", "check", script).split())


def test_luis_1_a_job_stays_within_one_tree_and_on_one_leaf_if_it_can(site, directory):
    ada = directory.user("ada")
    started(site, ada, "--exclusive", "-wamo-n002")
    assert shown(site, started(site, ada, "--exclusive", "-N4"), "%N") == "amo-n[005-008]"
    assert "Batch job submission failed" in refusal(site, ada, "-pamo,fch", "-N9")


def test_luis_2_check_warns_of_a_download(site):
    script = site.write("job.sh", "#!/bin/sh\nwget https://example.org/data.tar\n")
    (warning,) = answer(site, "check", script)["warnings"]
    assert warning["line"] == 2 and "cloud-storage" in warning["message"]


def test_luis_3_a_job_cannot_write_to_project(site, directory):
    ada = directory.user("ada")
    said = refusal(site, ada, "--output=/project/ada/log")
    assert "mounted only on login[01-02],transfer01" in said and "/bigwork (for temporary data" in said
    site.run("sbatch", "--test-only", "--output=/bigwork/ada/log", "--wrap=true", user=ada)


def test_luis_4_usable_memory_is_less_than_installed(site, directory):
    ada = directory.user("ada")
    assert "CfgTRES=cpu=40,mem=250000M," in site.out("scontrol", "show", "nodes", "amo-n001", user=ada)
    assert "185000M" in refusal(site, ada, "-pfch", "--mem=192G")


def test_luis_5_four_cores_and_forty_gigabytes_give_eight_cores(site, directory):
    ada = directory.user("ada")
    limits = site.out("scontrol", "show", "partition", "amo", user=ada).split()
    assert {"MaxMemPerCPU=5120", "MaxMemPerNode=204800"} <= set(limits)
    assert shown(site, started(site, ada, "-c4", "--mem=40G"), "%C") == "8"
    assert site.run("sbatch", "-c4", "--mem=40G", "--wrap=true", user=ada).stderr == ""
    site.terminal("sbatch", "-c4", "--mem=40G", "--wrap=true", user=ada).expect("8 CPUs")


def test_luis_6_guests_run_outside_the_owners_hours(site, directory):
    guest, owner = directory.user("ada"), directory.user("bo", ["institute"])
    berlin = {"TZ": "Europe/Berlin"}
    said = site.run("sbatch", "--test-only", "-pfch", "-t59:00:00", "--wrap=true", user=guest, env=berlin)
    start = datetime.datetime.fromisoformat(re.search(r"to start at (\S+)", said.stderr)[1])
    assert start.strftime("%a") == "Fri" and start.hour >= 20
    assert "--time=2-11:59:00" in refusal(site, guest, "-pfch", "-t60:00:00")
    started(site, owner, "-pfch", "-t100:00:00")


def test_hopper_1_matlab_is_for_research_only(site, directory):
    ada, student = directory.user("ada", ["research"]), directory.user("bo", ["class"])
    assert shown(site, started(site, ada, "-Lmatlab"), "%a %W") == "research matlab"
    assert shown(site, started(site, student), "%a") == "class"
    assert "license matlab is not for this account" in refusal(site, student, "-Lmatlab")
    assert NO_ACCOUNT in refusal(site, student, "-Lmatlab", "-Aresearch")


def test_hopper_2_each_qos_has_its_users_and_its_range(site, directory):
    ada, student = directory.user("ada", ["research"]), directory.user("bo", ["class"])
    assert shown(site, started(site, student, "-N10"), "%q %l") == "class 1:00:00"
    assert shown(site, started(site, ada, "-N5"), "%q %l") == "normal UNLIMITED"
    assert shown(site, started(site, ada, "-qshort", "-N16"), "%l") == "2:00:00"
    started(site, student, "-qpreempt", "-N16", "-t100-0")
    assert "Invalid qos specification" in refusal(site, student, "-qshort")


def test_hopper_3_going_past_a_limit_is_refused(site, directory):
    ada, student = directory.user("ada", ["research"]), directory.user("bo", ["class"])
    for user, options in ((student, ["-t61"]), (student, ["-N11"]), (ada, ["-qshort", "-t121"])):
        assert POLICY in refusal(site, user, *options)
    said = refusal(site, ada, "-N6", "-t60")
    assert POLICY in said and "--qos=short" in said and "--nodes=5" in said


def test_hopper_4_a_preempted_job_checkpoints_and_starts_again(site, directory):
    ada, student = directory.user("ada", ["research"]), directory.user("bo", ["class"])
    script = "trap 'echo saved; exit' INT; echo run $SLURM_RESTART_COUNT; sleep 1000 & wait"
    guest = ("--qos", "preempt", "--open-mode=append", "--signal=2", "-n64")
    asked, silent = (site.sbatch(*guest, *more, wrap=script, user=student) for more in (["--requeue"], []))
    for job in (asked, silent):
        site.wait_for_file(f"slurm-{job}.out")
    site.wait_for_state(site.sbatch("-qshort", "-n128", wrap="true", user=ada), "COMPLETED")
    assert site.wait_for_file(f"slurm-{asked}.out", "run 1") == "run\nsaved\nrun 1\n"
    assert site.states(silent) == ["PREEMPTED"]


def test_hopper_5_more_cpus_than_exist_are_refused_with_the_figures(site, directory):
    said = refusal(site, directory.user("ada", ["research"]), "-qpreempt", "-n1000")
    assert "1000" in said and "128" in said


def test_hopper_7_fair_share_balances_users(site, directory):
    ada, bo = (directory.user(name, ["research"]) for name in ("ada", "bo"))
    everything = ("-qshort", "-n128", "-oturns", "--open-mode=append")
    site.write("turns", "", 0o666)
    blocker = started(site, None, "-qshort", "-n128")
    for user in (ada, bo):
        last = site.sbatch(*everything, "-a1-3", wrap="echo $USER; sleep 1", user=user)
    site.run("scancel", blocker)
    site.wait_for_end(last)
    turns = (site.work / "turns").read_text().split()
    assert turns[0] == "ada" and "bo" in turns[:3]


def test_hopper_9_a_script_for_qsub_runs(site, directory):
    script = "#!/bin/sh\n#PBS -N old\n#PBS -l nodes=2:ppn=4,walltime=0:30:00\nsleep 1000\n"
    job = site.sbatch(input=script, user=directory.user("bo", ["class"]))
    site.wait_for_state(job, "RUNNING")
    assert shown(site, job, "%j %D %C %l") == "old 2 8 30:00"


def test_every_rule_in_the_examples_index_names_tests_that_exist():
    index = (ROOT / "examples/sites/README.md").read_text()
    counts = {"palma": 10, "kassel": 8, "luis": 6, "hopper": 9, "noctua": 6}
    for section in index.split("\n## ")[1:]:
        rows = re.findall(r"^\| (\d+) \|.*\| (.*) \|$", section, re.M)
        assert [int(number) for number, _ in rows] == list(range(1, counts.pop(section.split()[0]) + 1))
        for _, cell in rows:
            named = re.findall(r"`([\w/.-]+)(?:::(\w+))?`", cell)
            assert named, cell
            for path, test in named:
                assert test in (ROOT / "tests" / path).read_text(), cell
    assert counts == {}
