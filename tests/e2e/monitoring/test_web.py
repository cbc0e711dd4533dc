"""The dashboard's API on allot's own cluster. web/src/api.ts states it."""

import os
import signal
import time

import pytest

from harness import ALICE, BOB, wait_for
from harness.answers import answer, ended, hold
from harness.dashboard.web import Web

SITE = """\
name = "lab"
support = "help@example.org"
[[nodes]]
names = "n[1-4]"
cores = 4
memory = "8G"
features = ["fast"]
[partitions.main]
nodes = "n[1-3]"
max_time = "12h"
[partitions.night]
nodes = "n4"
[switches]
left.nodes = "n[1-2]"
right.nodes = "n[3-4]"
[reservations.owners]
nodes = "n4"
users = ["nobody"]
weekly = "daily 08:00-20:00"
"""
SLEEP = "exec sleep 3000"
HOUR = 3600


@pytest.fixture
def lab(make_cluster):
    return make_cluster(start=False).start_with_site(SITE)


@pytest.fixture
def web(lab):
    with Web(lab) as made:
        yield made


def running(cluster, *options, wrap=SLEEP, **more):
    job = cluster.sbatch(*options, wrap=wrap, **more)
    cluster.wait_for_state(job, "RUNNING")
    return job


def ids(lines):
    return [line["id"] for line in lines]


def refusal(web, path, method="GET"):
    reply = web.request(path, method)
    assert reply.json()["error"].endswith(".")
    return reply.status


def test_an_empty_cluster(web):
    site = web.get("api/site")
    assert (site["name"], site["engine"], site["support"]) == ("lab", "allot", "help@example.org")
    assert site["administrator"] and not site["public"]
    cluster = web.get("api/cluster")
    assert cluster["total"] == {"cpus": 16, "memory_mib": 32768, "gpus": 0}
    assert cluster["waiting"] == cluster["running"] == cluster["reasons"] == cluster["gaps"] == []
    main = cluster["partitions"][0]
    assert (main["name"], main["default"], main["max_time_s"]) == ("main", True, 12 * HOUR)
    assert main["switches"] == [{"name": "left", "nodes": [0, 1]}, {"name": "right", "nodes": [2]}]
    assert web.get("api/jobs")["jobs"] == web.get("api/nodes/n1")["jobs"] == []
    usage = web.get("api/usage")
    assert usage["billing"]["mine_hours"] == [0] * 30 and usage["gaps"] == usage["waste"] == []
    assert usage["billing"]["days"][-1] <= time.time()


def test_the_queue_agrees_with_squeue(lab, web):
    lab.run("scontrol", "update", "NodeName=n3", "State=DRAIN", "Reason=fan")
    full = running(lab, "-w", "n1", "-c", 4, "-t", 60)
    half = running(lab, "-w", "n2", "-c", 2, "-t", 60)
    held = lab.sbatch("--hold", "--array=1-7", wrap="true")
    wide = [lab.sbatch("-N", 2, "-t", 30, wrap="true") for _ in range(3)]
    lab.sbatch(f"--dependency=afterok:{full}", wrap="true")

    def agrees(cluster):
        reasons = [
            line.split(",")[0] for line in lab.out("squeue", "-hr", "-t", "PD", "-o", "%r").splitlines()
        ]
        counted = {each["reason"]: each["jobs"] for each in cluster["reasons"]}
        return counted == {reason: reasons.count(reason) for reason in reasons} and len(counted) == 4

    cluster = web.wait_for("api/cluster", lambda each: agrees(each) and each["waiting"][0]["start_time"])
    assert [node["state"] for node in cluster["nodes"][:3]] == ["allocated", "mixed", "drained"]
    assert (cluster["running_jobs"], cluster["pending_jobs"], cluster["allocated"]["cpus"]) == (2, 11, 6)
    assert [(p["running_jobs"], p["pending_jobs"]) for p in cluster["partitions"]] == [(2, 11), (0, 0)]
    assert ids(cluster["running"]) == [str(half), str(full)]
    assert cluster["waiting"][0]["id"] == str(wide[0])
    assert {f"{held}_[1-7]": str(held)}.items() <= {j["id"]: j["link"] for j in cluster["waiting"]}.items()

    lab.run("scancel", "-p", "main")
    cluster = web.wait_for("api/cluster", lambda each: each["running_jobs"] == 0)
    assert (cluster["pending_jobs"], cluster["reasons"], cluster["waiting"]) == (0, [], [])


def test_the_plan_shows_where_a_short_job_fits(lab, web):
    busy = running(lab, "-w", "n1", "-c", 3, "-t", 120, "--mem=1G")
    running(lab, "-w", "n2", "-c", 1, "-t", 120, "--mem=8G")
    wide = lab.sbatch("-N", 3, "--exclusive", "-t", 60, wrap="true")
    plan = web.wait_for("api/plan?span_s=21600", lambda each: each["rows"][2]["stays"])
    first, planned = plan["rows"][0]["stays"]
    assert (first["link"], first["planned"], first["cpus"], first["mine"]) == (str(busy), False, 3, True)
    assert (planned["link"], planned["planned"], planned["cpus"]) == (str(wide), True, 4)
    assert first["end_time"] - first["start_time"] == 2 * HOUR <= planned["start_time"] - first["start_time"]
    room = {each["time_limit_s"]: (each["cpus"], each["whole_nodes"]) for each in plan["room"]}
    assert room == {900: (5, 1), HOUR: (5, 1), 4 * HOUR: (0, 0), 12 * HOUR: (0, 0)}
    assert [row["room_cpus"][1] for row in plan["rows"]] == [1, 0, 4]  # n2 has no memory left
    cpus = plan["free"]["cpus"]
    assert (plan["free"]["times"][0], cpus[0], min(cpus), cpus[-1]) == (plan["time"], 5, 0, 12)
    # What the plan promises, the scheduler does.
    running(lab, "-c", 4, "-t", 60)

    closures = web.get(f"api/plan?partition=night&span_s={72 * HOUR}")["rows"][0]["closures"]
    assert len(closures) >= 3 and {(each["name"], each["kind"]) for each in closures} == {
        ("owners", "owners")
    }
    assert refusal(web, "api/plan?partition=none") == 404


def test_a_large_partition_comes_in_parts(make_cluster):
    with Web(make_cluster(nodes=70)) as web:
        first, second = (web.get(f"api/plan?from={place}") for place in (0, 64))
        assert (len(first["rows"]), first["node_count"], first["room"][0]["whole_nodes"]) == (64, 70, 70)
        assert [row["node"] for row in second["rows"]] == [f"n{n}" for n in range(65, 71)]


def test_my_jobs_are_grouped_and_searched(lab, web):
    good = ended(lab, "-J", "Train <b>", "--mem=200M", "-t", 1, wrap=hold(100))
    array = ended(lab, "-J", "sweep", "--array=1-4", wrap='[ "$SLURM_ARRAY_TASK_ID" != 3 ]')
    mixed = lab.sbatch("-J", "mixed", "--array=1-5%2", wrap=SLEEP)
    wait_for(lambda: lab.states(mixed).count("RUNNING") == 2)

    def check():
        listed = web.wait_for("api/jobs", lambda each: each["running_jobs"] == 2)
        assert ids(listed["jobs"]) == [str(mixed), str(array), str(good)] and listed["pending_jobs"] == 3
        assert [(job["state"], job["tasks"]) for job in listed["jobs"]] == [
            ("RUNNING", {"PENDING": 3, "RUNNING": 2}),
            ("FAILED", {"COMPLETED": 3, "FAILED": 1}),
            ("COMPLETED", None),
        ]
        assert 0.5 < listed["jobs"][2]["efficiency"]["memory"] <= 1

    check()
    found = {"search=tRAIN+%3Cb": [good], f"search={array}": [array], "state=failed": [array]}
    found |= {
        "state=waiting": [mixed],
        "state=running": [mixed],
        "state=done&search=tr": [good],
        "search=%25": [],
    }
    found |= {f"array={array}&state=failed": [f"{array}_3"]}
    found |= {f"array={mixed}": [f"{mixed}_1", f"{mixed}_2", f"{mixed}_[3-5%2]"]}
    for query, jobs in found.items():
        assert ids(web.get(f"api/jobs?{query}")["jobs"]) == [str(job) for job in jobs], query
    lab.restart()
    web.stop()
    web.start()
    check()


def test_my_jobs_come_fifty_at_a_time(lab, web):
    jobs = [str(lab.sbatch("--hold", wrap="true")) for _ in range(53)][::-1]
    for query in ("", "&state=waiting"):
        first, second = (web.get(f"api/jobs?from={place}{query}") for place in (0, 50))
        assert (ids(first["jobs"]), first["more"]) == (jobs[:50], True)
        assert (ids(second["jobs"]), second["more"]) == (jobs[50:], False)
    assert ids(web.get("api/cluster")["waiting"]) == jobs[::-1][:50]


def test_a_job_is_held_released_and_cancelled(lab, web):
    job = lab.sbatch("--begin=now+1hour", wrap="true")
    path = f"api/jobs/{job}"
    assert web.get(path)["actions"] == ["cancel", "hold"]
    assert web.get(f"{path}/why")["reason"] == "BeginTime"
    assert "not started" in web.get(f"{path}/log")["missing"]
    assert refusal(web, f"{path}/cancel") == 405 and lab.states(job) == ["PENDING"]

    assert web.get(f"{path}/hold", "POST") == {}
    assert web.get(path)["actions"] == ["cancel", "release"]
    assert web.get(f"{path}/why")["reason"].startswith("JobHeld")
    web.get(f"{path}/release", "POST")
    assert web.get(path)["job"]["reason"] == "BeginTime"
    web.get(f"{path}/cancel", "POST")
    assert lab.states(job) == ["CANCELLED"] and web.get(path)["actions"] == []
    assert refusal(web, f"{path}/hold", "POST") == 409


def test_one_task_of_an_array(lab, web):
    array = lab.sbatch("--hold", "--array=1-9", wrap="true")
    assert web.get(f"api/jobs/{array}_4")["job"]["id"] == f"{array}_4"
    web.get(f"api/jobs/{array}_4/cancel", "POST")
    assert web.get(f"api/jobs/{array}")["job"]["tasks"] == {"PENDING": 8, "CANCELLED": 1}
    assert "Each task" in web.get(f"api/jobs/{array}/log")["missing"]
    for job in (f"{array}_10", "999", f"{array}_[1-2]", "1,2", "-1", "--help", "9" * 30):
        assert refusal(web, f"api/jobs/{job}") == refusal(web, f"api/jobs/{job}/why") == 404


def test_samples_and_advice(lab, web, without_sanitizers):
    job = running(
        lab,
        "--mem=300M",
        wrap=hold(100, "import os, time\nwhile not os.path.exists('go'): time.sleep(0.1)\nexit(3)"),
    )
    path = f"api/jobs/{job}"

    def shows_memory(details):
        return details["samples"] and max(details["samples"][0]["memory_mib"], default=0) >= 100

    samples = web.wait_for(path, shows_memory)["samples"][0]
    assert samples["has"] == {"cpus": 1, "memory_mib": 300, "gpus": 0} and samples["busy_gpus"] is None
    assert len(samples["times"]) == len(samples["busy_cpus"]) == len(samples["memory_mib"])
    assert web.get(f"{path}/doctor")["verdict"] != "failed"

    lab.write("go", "")
    details = web.wait_for(path, lambda each: each["job"]["state"] == "FAILED")
    assert details["exit_code"] == "3:0" and shows_memory(details)
    assert web.get(f"{path}/doctor") == answer(lab, "doctor", job)
    assert web.get(f"{path}/fit") == answer(lab, "fit", job)


def test_a_log_is_followed(lab, web):
    job = running(lab, "-o", "out", "-e", "err", wrap=f"echo one; echo bad >&2; {SLEEP}")
    path = f"api/jobs/{job}/log"
    first = web.wait_for(path, lambda log: log["text"] == "one\n")
    assert (first["path"], first["has_error_file"], first["next_offset"]) == (f"{lab.work}/out", True, 4)
    web.wait_for(f"{path}?stream=error", lambda log: log["text"] == "bad\n")

    def after(more, offset):
        with open(lab.work / "out", "ab") as file:
            file.write(more)
        log = web.get(f"{path}?offset={offset}")
        return log["text"], log["offset"], log["next_offset"]

    euro = "€".encode()
    assert after(b'\xff\0"\x1b' + euro[:2], 4) == ('\ufffd\0"\x1b', 4, 8)
    assert after(euro[2:], 8) == ("€", 8, 11)
    text, offset, end = after(euro * 100_000, 11)
    assert set(text) == {"€"} and end == 300_011 and 65_533 <= end - offset <= 65_536
    lab.write("out", "anew\n")
    assert after(b"", end) == ("anew\n", 0, 5)

    (lab.work / "out").unlink()
    os.mkfifo(lab.work / "out")
    assert "not a regular file" in web.get(path)["missing"]


def test_a_node_and_the_usage_outlast_a_restart(lab, web):
    array = ended(lab, "-w", "n2", "--array=1-300", wrap="true")
    idle = ended(lab, "-w", "n1", "-c", 4, "--mem=8G", wrap="sleep 2")
    busy = running(lab, "-w", "n1")
    lab.run("scancel", busy)
    lab.wait_for_end(busy)
    lab.run("scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=fan")

    def read():
        usage = web.wait_for("api/usage", lambda each: not each["gaps"])
        node = web.get("api/nodes/n1?span_s=3600")
        assert (node["state"], node["reason"], node["switch"]) == ("drained", "fan", "left")
        assert (node["partitions"], node["features"]) == (["main"], ["fast"])
        assert ids(node["jobs"]) == [str(busy), str(idle)]
        tasks = ids(web.get("api/nodes/n2")["jobs"])
        assert len(set(tasks)) == 100 and f"{array}_300" in tasks
        assert usage["waste"][0]["id"] == str(idle) and any(row["mine"] for row in usage["shares"])
        hours = sum(usage["billing"]["mine_hours"])
        assert hours == pytest.approx(sum(usage["billing"]["accounts"][0]["hours"]))
        assert hours > usage["waste"][0]["wasted_hours"] > 7 / HOUR
        return hours

    hours = read()
    web.stop()
    lab.restart()
    web.start()
    assert read() == pytest.approx(hours, rel=1e-5)


def test_history_and_metrics(lab, web):
    running(lab, "-w", "n1", "-c", 2)
    history = web.wait_for("api/history?span_s=3600", lambda each: any(each["allocated_cpus"]))
    assert {len(column) for key, column in history.items() if key not in ("time", "gaps")} == {
        len(history["times"])
    }
    assert history["cpus"][-1] == 16
    node = web.get("api/history?span_s=3600&node=n1")
    assert (node["cpus"][-1], node["running_jobs"][-1]) == (4, None)
    assert refusal(web, "api/history?node=n9") == refusal(web, "api/nodes/n9") == 404
    metrics = web.request("metrics")
    assert metrics.headers["Content-Type"].startswith("text/plain") and b"# TYPE allot_" in metrics.body


def test_another_users_job(cluster):
    job = running(cluster, "-J", "hers", wrap=f"echo private; {SLEEP}", user=ALICE)
    path = f"api/jobs/{job}"
    with Web(cluster, user=BOB) as bobs, Web(cluster, user=ALICE) as hers, Web(cluster) as roots:
        details = bobs.get(path)
        assert (details["job"]["user"], details["mine"]) == (ALICE.name, False)
        assert details["actions"] == details["samples"] == bobs.get("api/jobs")["jobs"] == []
        assert [refusal(bobs, f"{path}/{part}") for part in ("log", "doctor", "fit")] == [403] * 3
        assert refusal(bobs, f"{path}/cancel", "POST") == 403 and cluster.states(job) == ["RUNNING"]
        assert bobs.get("api/usage")["waste"] is None and not bobs.get("api/site")["administrator"]
        assert ids(hers.get("api/jobs")["jobs"]) == [str(job)]
        assert hers.request("api/site", headers={"Authorization": f"Bearer {bobs.secret}"}).status == 401
        for web in (hers, roots):
            web.wait_for(f"{path}/log", lambda log: log["text"] == "private\n")

        # Root reads a log with its owner's rights, wherever the owner makes its name lead.
        roots_own = cluster.write("roots-own", "for root alone\n", 0o600)
        cluster.run("ln", "-sf", roots_own, f"slurm-{job}.out", user=ALICE)
        log = roots.get(f"{path}/log")
        assert log["text"] == "" and "Permission denied" in log["missing"]
        roots.get(f"{path}/cancel", "POST")


def test_a_lost_cluster_comes_back(lab, web):
    job = running(lab)
    lab.stop()
    for path in ("site", "cluster", "jobs", f"jobs/{job}", f"jobs/{job}/why", f"jobs/{job}/log", "history"):
        reply = web.request(f"api/{path}")
        assert reply.status == 503 and "allot up" in reply.json()["error"], path
    assert web.request("").status == 200
    lab.start()
    web.wait_for("api/cluster", lambda cluster: cluster["running_jobs"] == 1)


def test_a_job_whose_supervisor_hangs_still_has_its_page_and_its_cancel(lab):
    job = lab.sbatch(wrap=f"echo $PPID; {SLEEP}")
    supervisor = int(lab.wait_for_file(f"slurm-{job}.out"))
    os.kill(supervisor, signal.SIGSTOP)
    try:
        with Web(lab) as web:
            page = web.get(f"api/jobs/{job}")
            assert (page["samples"], page["actions"]) == ([], ["cancel"])
            lab.run("scancel", job)
            web.wait_for(f"api/jobs/{job}", lambda each: each["job"]["state"] != "RUNNING")
    finally:
        os.kill(supervisor, signal.SIGCONT)


def test_a_task_is_found_by_its_id_and_has_its_arrays_reason(lab):
    array = lab.sbatch("--array=0-5%1", wrap=SLEEP)
    lab.wait_for_state(f"{array}_0", "RUNNING")
    with Web(lab) as web:
        web.wait_for(f"api/jobs/{array}_4", lambda each: each["job"]["reason"] == "JobArrayTaskLimit")
        assert [each["link"] for each in web.get(f"api/jobs?search={array}_4")["jobs"]] == [str(array)]


def test_the_plan_offers_no_cpus_that_lack_memory(lab):
    lab.wait_for_state(lab.sbatch("-wn1", "-c1", "--mem=8000M", "-t600", wrap=SLEEP), "RUNNING")
    with Web(lab) as web:
        assert web.get("api/plan")["room"][0]["cpus"] == 8


def test_a_log_at_dev_stderr_is_not_the_servers_own(lab):
    job = ended(lab, "--output=/dev/stderr", wrap="true")
    wrapper = lab.write("allot", f'#!/bin/sh\nPATH=${{PATH#*:}} exec allot "$@" 2>{lab.work}/private\n')
    with Web(lab, env={"PATH": f"{wrapper.parent}:{lab.environment()['PATH']}"}) as web:
        assert "this command's own output" in web.get(f"api/jobs/{job}/log")["missing"]
