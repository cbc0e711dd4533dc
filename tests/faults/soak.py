"""A week of work in minutes: `make soak`. The daemon's clock is stepped an hour after each round of jobs.

After the first days nothing that the daemon or its nursery holds may grow, and each job is accounted for.
"""

import collections
import os
import random
import statistics
from pathlib import Path

from harness import ALICE, BOB, NOBODY, wait_for
from harness.dashboard.web import Web
from soak_load import SITE, Load
from strain import SteppedClock, descriptors, status_of

DAYS = int(os.environ.get("ALLOT_SOAK_DAYS", "7"))
SEED = int(os.environ.get("ALLOT_TEST_SEED", "1"))
# SQLite's caches fill during these, as the store outgrows them.
WARM_UP_DAYS = 3
# The dashboard's tallies are kept for so many arrays, which this load would take two months to submit.
ARRAYS_KEPT = 4096
# Over the days after them, a leak of 50 bytes for each job would pass this.
MEMORY_SLACK_KIB = 1024


def nursery_of(daemon):
    children = " ".join(path.read_text() for path in Path(f"/proc/{daemon}/task").glob("*/children")).split()
    return next(
        int(pid) for pid in children if b"allot-supervisor" in Path(f"/proc/{pid}/cmdline").read_bytes()
    )


def cgroups_of(cluster):
    spool = (cluster.state_dir / "spool").stat()
    name = f"allot.{spool.st_dev:x}.{spool.st_ino:x}"
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    roots = [Path(f"/sys/fs/cgroup/{names}{path}", name) for _, names, path in lines]
    return [folder for root in roots for folder, _, _ in os.walk(root)]


def add_heap_gauge(cluster):
    library = cluster.folder / "heap_gauge.so"
    cluster.run("gcc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("heap_gauge.c"))
    cluster.daemon_env["LD_PRELOAD"] = f"{cluster.daemon_env['LD_PRELOAD']}:{library}"
    cluster.daemon_env["HEAP_GAUGE"] = cluster.folder / "heap"


def wait_until_idle(cluster):
    wait_for(lambda: not cluster.out("squeue", "-h"), lambda: f"an empty queue:\n{cluster.out('squeue')}")


def holdings(cluster, web):
    """Call it while no job runs."""
    daemon = cluster.daemon.pid
    programs = {"daemon": daemon, "nursery": nursery_of(daemon), "web": web.process.pid}
    held = {"cgroups": len(cgroups_of(cluster)), "spool": len(os.listdir(cluster.state_dir / "spool"))}
    held["daemon heap KiB"] = int((cluster.folder / "heap").read_text()) >> 10
    for name, pid in programs.items():
        held[f"{name} KiB"] = status_of(pid, "RssAnon")
        held[f"{name} fds"] = len(descriptors(pid))
        held[f"{name} threads"] = status_of(pid, "Threads")
    return held


def test_a_week_of_work_leaves_nothing_behind(make_cluster):
    cluster = make_cluster(start=False)
    clock = SteppedClock(cluster)
    add_heap_gauge(cluster)
    users = [ALICE, BOB, NOBODY] if os.geteuid() == 0 else [None]
    days = []
    with Web(cluster.start_with_site(SITE.format(cpus=64))) as web:
        load = Load(cluster, web, users, random.Random(SEED))
        for _ in range(
            ARRAYS_KEPT // 128
        ):  # a few at a time: memory that a peak leaves free would hide a leak
            load.run_small_arrays(128)
            wait_until_idle(cluster)
            clock.step(600)
        for day in range(1, DAYS + 1):
            hours = collections.defaultdict(list)
            for _ in range(24):
                load.work_for_an_hour()
                wait_until_idle(cluster)
                clock.step(3600)
                for name, amount in holdings(cluster, web).items():
                    hours[name].append(amount)
            if day < WARM_UP_DAYS:
                load.read_all_history()
            # The median leaves out a connection or a folder that was just about to go.
            days.append({name: statistics.median_low(amounts) for name, amounts in hours.items()})
            print(
                f"day {day}: {len(load.expected)} jobs;", ", ".join(f"{k} {v}" for k, v in days[-1].items())
            )

    assert load.audit() == []
    assert " error: " not in cluster.log.read_text()
    warm, last = days[WARM_UP_DAYS - 1], days[-1]
    slack = {name: MEMORY_SLACK_KIB * name.endswith("KiB") for name in warm}
    assert {name: (warm[name], last[name]) for name in warm if last[name] > warm[name] + slack[name]} == {}
