"""The limits of `allot import`, `allot simulate`, `srun --multi-prog` and the dashboard."""

import contextlib
import functools
import socket

from harness.waiting import PATIENCE_S
from harness.dashboard.web import Web

from .table import Elsewhere, Keeping, Lab, Refusing, Stated

on_import = functools.partial(Stated, "admin/importing.md")
on_simulate = functools.partial(Stated, "admin/simulator.md")
on_web = functools.partial(Stated, "users/dashboard.md")
CONF = "ClusterName=lab\nNodeName=n[1-4] RealMemory=8000\nPartitionName=main Nodes=ALL Default=YES\n"
SWF_JOB = "1 0 0 10 1 -1 -1 1 60 -1 1 1 1 -1 -1 -1 -1 -1"


def import_(lab, more, *options):
    return lab.attempt("allot", "import", "slurm", lab.write("slurm.conf", CONF + more), *options)


def with_nested_includes(lab, depth):
    for level in range(1, depth + 1):
        lab.write(f"level{level}", f"Include level{level + 1}\n" * (level < depth))
    return import_(lab, "Include level1\n")


def with_files(lab, count):
    for number in range(1, count):
        lab.write(f"part{number}", "")
    return import_(lab, "".join(f"Include part{number}\n" for number in range(1, count)))


def settings(count):
    return " ".join(f"Key{number}=1" for number in range(count))


def with_settings_of_a_qos(lab, count):
    lines = ["sacctmgr add qos q"] + [f"sacctmgr modify qos q set Priority={n}" for n in range(count)]
    return import_(lab, "", "--dump", lab.write("dump", "\n".join(lines) + "\n"))


def with_names(lab, count):
    lists = "".join(f"PartitionName=p{n} Nodes=m[1-50000]\n" for n in range(count // 50_000 + 1))
    return import_(lab, f"NodeName=m[1-50000]\n{lists}")


def simulate(lab, log, *options):
    return lab.attempt("allot", "simulate", lab.write("log.swf", log), *options)


def with_jobs_in_a_log(lab, count):
    return lab.attempt("sh", "-c", f"yes -- '{SWF_JOB}' | head -n {count} | allot simulate --processors=1 -")


def with_multi_prog(lab, size):
    return lab.attempt("srun", "--multi-prog", lab.write("programs", "0 true\n".ljust(size, "\n")))


@contextlib.contextmanager
def dashboard_client(lab):
    with Web(lab) as web, socket.create_connection(("127.0.0.1", web.port), PATIENCE_S) as client:
        yield client


def with_http(lab, headers_size=100, body_size=0):
    head = f"Host: localhost\r\nContent-Length: {body_size}\r\nX: "
    head = head.ljust(headers_size - 4, "x") + "\r\n\r\n"
    with dashboard_client(lab) as client:
        client.sendall(f"POST / HTTP/1.1\r\n{head}{'x' * body_size}".encode())
        status = client.recv(4096).decode()
    return status if status.split()[1] in ("413", "431") else None


def check_time_to_send(lab, _):
    with dashboard_client(lab) as client:
        client.sendall(b"GET / HT")
        assert client.recv(1) == b""


def check_lists(_, count):
    with contextlib.closing(Lab()) as lab, Web(lab.start_capped()) as web:
        for _ in range(count + 1):
            lab.sbatch("--hold", wrap="true")
        mine = web.get("api/jobs")
        assert (len(mine["jobs"]), mine["more"], len(web.get("api/cluster")["waiting"])) == (
            count,
            True,
            count,
        )


def check_jobs_of_a_node(_, count):
    with contextlib.closing(Lab()) as lab, Web(lab.start_capped()) as web:
        lab.sbatch("--wait", f"--array=0-{count}", "--mem=10M", "-o", "/dev/null", wrap="true")
        web.wait_for("api/nodes/n1?span_s=3600", lambda node: len(node["jobs"]) == count)


def check_log_window(lab, size):
    job = lab.sbatch("--wait", "--mem=100M", wrap="head -c 1M /dev/zero | tr '\\0' x")
    with Web(lab) as web:
        assert len(web.get(f"api/jobs/{job}/log?stream=output")["text"]) == 64 << 10
        assert len(web.get(f"api/jobs/{job}/log?stream=output&offset=0")["text"]) <= size


ACCESS = "e2e/monitoring/test_web_access.py"
HEADERS = "A request's headers; its body"

LIMITS = {
    "slurm.conf": Refusing(
        on_import("A file, with those", "32 MiB"),
        lambda lab, n: import_(lab, "#" * (n - len(CONF))),
        "32 MiB",
    ),
    "slurm.conf written out": Elsewhere(
        on_import("A file, with those", "256 MiB"), "e2e/site/test_import.py", "what_would_fill_the_memory"
    ),
    "depth of Include": Refusing(on_import("`Include`", "16 deep"), with_nested_includes, "16 deep"),
    "included files": Refusing(on_import("`Include`", "1,000 files"), with_files, "1000 files"),
    "settings on a line": Refusing(
        on_import("Settings on a line", "200"), lambda lab, n: import_(lab, settings(n)), "200"
    ),
    "settings of a QOS": Refusing(
        on_import("Settings on a line", "1,000"), with_settings_of_a_qos, "1000 settings"
    ),
    "names written out": Refusing(
        on_import("Names, with all lists", "8,000,000"),
        with_names,
        "8000000 names",
        can_be_met=False,
        dear_past=True,
    ),
    "replays": Refusing(
        on_simulate("Each machine is replayed", "up to 32"),
        lambda lab, n: simulate(lab, SWF_JOB, *(f"--processors={size + 1}" for size in range(n))),
        "32",
    ),
    "line of a log": Refusing(
        on_simulate("A file may be gzip", "1 MiB"),
        lambda lab, n: simulate(lab, f"{';' * n}\n{SWF_JOB}\n", "--processors=1"),
        "line 1 is over 1 MiB",
    ),
    "jobs of a log": Refusing(
        on_simulate("A file may be gzip", "20 million"),
        with_jobs_in_a_log,
        "over 20 million",
        can_be_met=False,
        dear_past=True,
        memory_mib=6 << 10,
    ),
    "multi-prog": Refusing(
        Stated("users/steps.md", "The file may have", "4 MiB"), with_multi_prog, "4194304 bytes"
    ),
    # The HTTP library does not count the whole lines of its first read.
    "HTTP headers": Refusing(
        on_web(HEADERS, "16 KiB"), lambda lab, n: with_http(lab, headers_size=n), "431", past_by=512
    ),
    "HTTP body": Refusing(on_web(HEADERS, "1 KiB"), lambda lab, n: with_http(lab, body_size=n), "413"),
    "HTTP connections": Elsewhere(
        on_web("| Connections |", "256"), ACCESS, "idle_connections_lock_nobody_out"
    ),
    "time to send": Keeping(on_web("Time to send a request", "15 s"), check_time_to_send, dear=True),
    "lists of jobs": Keeping(on_web("Jobs in the cluster's lists", "50"), check_lists),
    "paging": Elsewhere(on_web("searched or paged through", "10,000"), ACCESS, "jobs?from=10001"),
    "nodes of the plan": Elsewhere(
        on_web("Nodes on a page of the plan", "64"),
        "e2e/monitoring/test_web.py",
        "large_partition_comes_in_parts",
    ),
    "jobs of a node": Keeping(on_web("Jobs on a node's page", "100"), check_jobs_of_a_node),
    "fair-share tree": Elsewhere(
        on_web("Rows of the fair-share tree", "300"), "unit/overview/overview_test.cpp", "ALargeTreeKeeps"
    ),
    "log in the dashboard": Keeping(on_web("Of a log", "256 KiB"), check_log_window),
    "public time": Elsewhere(
        on_web("Time that a public server", "a tenth"), "unit/web/answers_test.cpp", "ThePublicCannotKeep"
    ),
}
