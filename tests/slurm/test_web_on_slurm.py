"""The dashboard's API on a real Slurm, as an ordinary user."""

import contextlib

import pytest

from centre import Centre
from harness.dashboard.web import Web


@pytest.fixture(scope="module")
def centre(directory):
    with contextlib.closing(Centre(directory)) as made, made.on_its_network():
        made.failed = made.sbatch("-J", "broken", "-w", "n1", wrap="echo begun; sleep 2; exit 3")
        made.array = made.sbatch("-J", "sweep", "--array=1-3", wrap="true")
        made.accounted(made.failed)
        made.accounted(made.array)
        made.bobs = made.running("-N2", "--ntasks-per-node=12", "-t", 120, "-J", "MARKED", user=made.bob)
        made.wide = made.waiting("Resources", "-N2", "--ntasks-per-node=16", "-t", 30, "-J", "MARKED")
        yield made


@pytest.fixture(scope="module")
def web(centre):
    with Web(centre, "--slurm") as made:
        yield made


def test_the_cluster_and_its_plan(centre, web):
    assert {"engine": "slurm", "user": "ann", "administrator": False}.items() <= web.get("api/site").items()
    plan = web.wait_for("api/plan?span_s=21600", lambda each: len(each["rows"][0]["stays"]) == 2)
    stays = [(stay["user"], stay["planned"], stay["cpus"]) for stay in plan["rows"][0]["stays"]]
    assert stays == [("bob", False, 12), ("ann", True, 16)]
    assert [each["cpus"] for each in plan["room"][:3]] == [8, 8, 0]
    cluster = web.get("api/cluster")
    assert [(node["state"], node["allocated_cpus"]) for node in cluster["nodes"]] == [("mixed", 12)] * 2 + [
        ("idle", 0)
    ]
    assert cluster["reasons"] == [{"reason": "Resources", "jobs": 1}]
    history = web.get("api/history?node=n1")
    assert (history["allocated_cpus"][-1], history["busy_cpus"][-1]) == (12, None) and history["gaps"]
    assert {str(centre.bobs), str(centre.failed)} <= {job["id"] for job in web.get("api/nodes/n1")["jobs"]}
    assert web.request("metrics").status == 200


def test_my_jobs(centre, web):
    jobs = web.get("api/jobs")["jobs"]
    assert [(job["id"], job["state"], job["tasks"]) for job in jobs] == [
        (str(centre.wide), "PENDING", None),
        (str(centre.array), "COMPLETED", {"COMPLETED": 3}),
        (str(centre.failed), "FAILED", None),
    ]
    assert len(web.get(f"api/jobs?array={centre.array}")["jobs"]) == 3
    assert web.get(f"api/jobs/{centre.array}_2")["job"]["id"] == f"{centre.array}_2"
    assert web.get(f"api/jobs/{centre.failed}")["exit_code"] == "3:0"
    assert web.get(f"api/jobs/{centre.failed}/log")["text"] == "begun\n"
    assert web.get(f"api/jobs/{centre.failed}/doctor")["verdict"] == "failed"
    assert web.get(f"api/jobs/{centre.wide}/why")["reason"] == "Resources"
    assert web.request("api/jobs/9999").status == 404


def test_usage(centre, web):
    usage = web.get("api/usage")
    assert [row["account"] for row in usage["shares"] if row["mine"]] == ["physics"]
    assert sum(usage["billing"]["mine_hours"]) > 0 and usage["waste"] is None
    with Web(centre, "--slurm", user=centre.root) as roots:
        usage = roots.get("api/usage")
        assert {account["name"] for account in usage["billing"]["accounts"]} == {"physics", "biology"}
        assert str(centre.failed) in {job["id"] for job in usage["waste"]}


def test_the_public_sees_no_names(centre):
    with Web(centre, "--slurm", "--public") as public:
        said = str([public.get(f"api/{path}") for path in ("site", "cluster", "plan", "history", "nodes/n1")])
        assert "'Resources'" in said and not any(
            each in said for each in ("MARKED", "'ann'", "'bob'", "physics")
        )


def test_many_requests_make_few_calls(centre):
    counting = centre.wrap_commands(squeue=f'echo >>{centre.work}/calls; exec $real "$@"')
    with Web(centre, "--slurm", env=counting) as web:
        assert not (centre.work / "calls").exists()
        times = {web.get(f"api/plan?span_s={3600 + more}")["time"] for more in range(20)}
    assert len((centre.work / "calls").read_text()) == 2 * len(times) < 20


def test_changes(centre, web):
    job = centre.waiting("BeginTime", "--begin=now+1hour")
    path = f"api/jobs/{job}"
    web.get(f"{path}/hold", "POST")
    assert centre.reason(job) == "JobHeldUser" and web.get(path)["actions"] == ["cancel", "release"]
    web.get(f"{path}/release", "POST")
    assert centre.reason(job) != "JobHeldUser"
    web.get(f"{path}/cancel", "POST")
    assert centre.states(job) == ["CANCELLED"] and web.get(path)["job"]["state"] == "CANCELLED"

    assert web.request(f"api/jobs/{centre.bobs}/log").status == 403
    refused = web.request(f"api/jobs/{centre.bobs}/cancel", "POST")
    assert refused.status == 409 and "denied" in refused.json()["error"]
    assert centre.states(centre.bobs) == ["RUNNING"]
