"""GPUs, with harmless devices for their files and tests/stand_ins/nvml.cpp for NVIDIA's library."""

import json
import os
import re

import pytest
from harness import ALICE, NOBODY, wait_for
from harness.programs import BUILD

REAL_HARDWARE = {"cpus": None, "memory": None, "nodes": None}
STAND_INS = ("/dev/zero", "/dev/full", "/dev/random")
SHOW = "echo $CUDA_VISIBLE_DEVICES"
HOLD = "until [ -e end ]; do sleep 0.05; done"
SITE = """
[[nodes]]
names = "g[1-2]"
cores = 8
memory = "8 GB"
gpus = {{ a100 = 2, v100 = 1 }}
{devices}

[partitions.main]
nodes = "all"
"""


def with_site(cluster, devices=""):
    return cluster.start_with_site(SITE.format(devices=devices))


def with_device_files(cluster):
    for number, device in enumerate(STAND_INS):
        (cluster.work / f"nvidia{number}").symlink_to(device)
    return with_site(cluster, f'gpu_devices = "{cluster.work}/nvidia[0-2]"')


def with_nvml(cluster, *gpus):
    """Each GPU is a line for the stand-in. With none, there is no driver."""
    if gpus:
        cluster.write("gpus", "\n".join(gpus) + "\n")
    cluster.daemon_env |= {"LD_LIBRARY_PATH": BUILD / "stand_ins", "STAND_IN_GPUS": cluster.work / "gpus"}
    return cluster


@pytest.fixture
def declared(make_cluster):
    return with_site(make_cluster(start=False))


def test_gpus_are_found_and_numbered_by_pci_address(make_cluster):
    gpus = ["9 200 0 0 0 Tesla V100-SXM2-32GB", "8 201 0 0 4 Not ours", "7 202 0 0 0 NVIDIA A100-SXM4-80GB"]
    cluster = with_nvml(make_cluster(start=False, **REAL_HARDWARE), *gpus).start()
    assert cluster.out("sinfo", "-ho", "%G") == "gpu:a100:1,gpu:v100:1"
    assert cluster.out("srun", "--gres=gpu:v100:1", "sh", "-c", SHOW) == "1"


def test_the_sampler_is_no_process_of_the_job_also_in_a_stream_of_jobs(make_cluster):
    cluster = with_nvml(make_cluster(start=False, **REAL_HARDWARE), "7 200 0 0 0 NVIDIA L4").start()
    job = cluster.sbatch("--gpus=1", "--array=0-5%1", "--wait", wrap="ps -o comm= --ppid $PPID")
    assert {(cluster.work / f"slurm-{job}_{task}.out").read_text() for task in range(6)} == {"slurm_script\n"}


def test_claimed_hardware_has_no_gpus(make_cluster):
    cluster = with_nvml(make_cluster(start=False), "7 200 0 0 0 NVIDIA L4").start()
    assert cluster.out("sinfo", "-ho", "%G") == "(null)"


def test_the_log_says_why_gpus_are_missing(make_cluster):
    cluster = with_nvml(make_cluster(start=False, **REAL_HARDWARE)).start()
    assert cluster.out("sinfo", "-ho", "%G") == "(null)"
    assert "nvmlInit_v2: Driver Not Loaded" in cluster.log.read_text()


def test_a_job_outlives_a_restart_at_which_its_gpu_is_not_found(make_cluster):
    cluster = with_nvml(make_cluster(start=False, **REAL_HARDWARE), "7 200 0 0 0 NVIDIA L4").start()
    job = cluster.sbatch("--gpus=1", wrap=f"echo began; {HOLD}")
    cluster.wait_for_file(f"slurm-{job}.out")
    (cluster.work / "gpus").unlink()
    cluster.restart()
    cluster.write("end", "")
    cluster.wait_for_state(job, "COMPLETED")


def test_a_restart_drains_a_busy_node_whose_gpus_are_renumbered(make_cluster):
    cluster = with_device_files(make_cluster(start=False))
    job = cluster.sbatch("-wg1", "--gres=gpu:2", wrap=f"echo began; {HOLD}")
    cluster.wait_for_file(f"slurm-{job}.out")
    cluster.write("site.toml", SITE.format(devices=f'gpu_devices = "{cluster.work}/nvidia[1-3]"'))
    cluster.restart()
    assert cluster.out("sinfo", "-Nho", "%N %T %E").splitlines() == [
        "g1 draining GPUs were renumbered while jobs ran",
        "g2 idle none",
    ]
    cluster.write("end", "")
    cluster.wait_for_state(job, "COMPLETED")


def test_jobs_side_by_side_see_different_gpus(declared):
    script = f'echo "${{CUDA_VISIBLE_DEVICES-unset}}|$ROCR_VISIBLE_DEVICES|$SLURM_JOB_GPUS"; {HOLD}'
    seen = []
    for asked in "gpu:v100:1", "gpu:2", "none":
        job = declared.sbatch("-wg1", f"--gres={asked}", wrap=script, env={"CUDA_VISIBLE_DEVICES": "0,1,2"})
        seen.append(declared.wait_for_file(f"slurm-{job}.out"))
    assert seen == ["2|2|2\n", "0,1|0,1|0,1\n", "||\n"]


def test_each_task_gets_its_own(declared):
    job = declared.sbatch("-N1", "-n3", "--gpus-per-task=1", wrap=f"srun -l sh -c '{SHOW}' | sort")
    assert declared.output_of(job) == "0: 0\n1: 1\n2: 2\n"


def test_a_step_gets_what_it_asks_for_and_waits_for_it(declared):
    job = declared.sbatch("-N1", "-n4", "--gres=gpu:3", wrap="sleep 1000")
    declared.wait_for_state(job, "RUNNING")
    srun = ("srun", f"--jobid={job}", "--exact", "-n1")
    show = f"{SHOW}/$SLURM_STEP_GPUS"

    def hold(option):
        return declared.popen(*srun, option, "sh", "-c", f"{show}; {HOLD}")

    assert hold("--gres=gpu:v100:1").stdout.readline() == "2/2\n"
    assert hold("--gpus=1").stdout.readline() == "0/0\n"
    assert declared.out(*srun, "--gres=none", "sh", "-c", show) == "/"
    assert declared.out(*srun, "--gpus=2", "--overlap", "sh", "-c", show) == "0,1/0,1"
    waiting = hold("--gpus=2")
    assert "step creation temporarily disabled" in waiting.stderr.readline()
    declared.write("end", "")
    assert waiting.stdout.readline().count(",") == 2


def test_a_step_is_laid_out_where_its_gpus_are(declared):
    def lines(*options):
        script = f"srun -l {' '.join(options)} sh -c '{SHOW}' 2>&1 | sort"
        return declared.output_of(
            declared.sbatch("-N2", "--exclusive", "--gres=gpu:3", wrap=script)
        ).splitlines()

    assert lines("-n2", "--gpus=5") == ["0: 0,1,2", "1: 0,1"]
    assert lines("-n4", "--gpus-per-task=1") == ["0: 0", "1: 1", "2: 0", "3: 1"]
    assert "asked for 7 GPUs, and the most is 6" in "".join(lines("--gpus=7"))
    assert "asked for 2 GPUs of model v100, and the most is 1" in "".join(lines("--gres=gpu:v100:2"))


def test_a_cgroup_keeps_a_job_from_the_others_device_files(make_cluster, as_root):
    cluster = with_device_files(make_cluster(start=False))
    containment = json.loads(cluster.out("allot", "status", "--json"))["containment"]
    if containment != "cgroup_v2" and not (
        containment == "cgroup_v1" and os.access("/sys/fs/cgroup/devices", os.W_OK)
    ):
        pytest.skip("there is no device controller")
    cluster.write(
        "look", f"#!/bin/sh\n{SHOW}\nfor f in nvidia?; do head -c1 $f 2>&1 >/dev/null; done\ntrue\n"
    )

    def denied(*gpus):
        return "".join(f"head: cannot open 'nvidia{n}' for reading: Operation not permitted\n" for n in gpus)

    job = cluster.sbatch("--gres=gpu:v100:1", wrap=f"./look; {HOLD}; srun ./look", user=ALICE)
    cluster.wait_for_file(f"slurm-{job}.out")
    cluster.restart()
    cluster.write("end", "")
    assert cluster.output_of(job) == 2 * ("0\n" + denied(0, 1))
    assert cluster.run("srun", "./look").stdout == "\n" + denied(0, 1, 2)
    assert cluster.run("srun", "--gres=gpu:3", "./look").stdout == "0,1,2\n"


def test_an_ordinary_users_daemon_only_names_the_gpus(make_cluster):
    cluster = with_device_files(make_cluster(start=False, owner=NOBODY if os.geteuid() == 0 else None))
    assert (
        cluster.out("srun", "--gres=gpu:v100:1", "sh", "-c", f"head -c1 nvidia0 >/dev/null && {SHOW}") == "2"
    )


def test_sstat_and_sacct_show_gpu_use(make_cluster):
    gpus = ["1 0 80 1000 0 A", "2 1 60 24 0 B", "3 2 100 9000 0 C"]
    cluster = with_site(with_nvml(make_cluster(start=False), *gpus))
    job = cluster.sbatch("--gres=gpu:a100:2", wrap=HOLD)
    cluster.wait_for_state(job, "RUNNING")

    def use(command):
        shown = cluster.out(command, "-nP", "-j", f"{job}.batch", "-o", "TRESUsageInTot", check=False)
        return dict(re.findall(r"gres/(gpu\w+)=(\w+)", shown))

    wait_for(lambda: int(use("sstat").get("gpuutil", 0)) > 100, "the mean to pass one whole GPU")
    assert use("sstat")["gpumem"] == "1G"
    cluster.write("end", "")
    cluster.wait_for_end(job)
    assert use("sacct")["gpumem"] == "1G"
    assert 0 < int(use("sacct")["gpuutil"]) <= 140
