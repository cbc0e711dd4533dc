"""What each release stored opens whole. A sample is never made again; `record` adds one for a new format."""

import os

import pytest

import sample


@pytest.fixture(params=sample.samples(), ids=lambda folder: folder.name)
def upgraded(request, make_cluster):
    cluster = make_cluster(start=False)
    sample.restore(request.param, cluster.state_dir)
    if (request.param / "site.txt").exists():
        cluster.hardware = {}  # its site file is gone, so the rules can only come from the store
    return cluster.start(), request.param


def test_the_history_the_queue_the_nodes_and_the_policy_are_the_same(upgraded):
    cluster, folder = upgraded
    listings = {path.name: path.read_text() for path in folder.glob("*.txt")}
    assert listings
    assert {name: sample.shown(cluster, name) for name in listings} == listings


def test_a_waiting_job_runs_with_its_script_arguments_and_environment(upgraded):
    cluster, _ = upgraded
    if os.geteuid() != 0:
        pytest.skip("the sample's jobs are root's")
    held, follower = (cluster.out("squeue", "-h", "-n", name, "-o", "%i") for name in ("held", "follower"))
    cluster.run("scontrol", "release", held)
    cluster.wait_for_state(follower, "COMPLETED")
    assert cluster.out("sacct", "-nXP", "-j", held, "-o", "ExitCode") == "42:0"
