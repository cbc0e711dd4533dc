"""The dashboard's limits."""

import contextlib
import functools
import signal
import socket

from harness import wait_for
from harness.dashboard.web import Web
from harness.waiting import PATIENCE_S

from .table import Elsewhere, Keeping, Lab, Refusing, Stated

on_web = functools.partial(Stated, "users/dashboard.md")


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


def with_plan_of(lab, days):
    with Web(lab) as web:
        reply = web.request(f"api/plan?span_s={days * 86400}")
    return None if reply.status == 200 else str(reply.json())


def check_jobs_in_a_row(_, count):
    with contextlib.closing(Lab(cpus=count + 1)) as lab, Web(lab.start_capped()) as web:
        job = lab.sbatch(f"--array=0-{count}", "--mem=10M", "-o", "/dev/null", wrap="exec sleep 600")
        wait_for(lambda: lab.states(job).count("RUNNING") == count + 1)
        assert len(web.get("api/plan")["rows"][0]["stays"]) == count


def check_nodes_plotted(_, count):
    with contextlib.closing(Lab(nodes=count + 1)) as lab, Web(lab.start_capped()) as web:
        job = lab.sbatch("--wait", f"-N{count + 1}", "--mem=100M", wrap="srun sleep 2")
        assert len(web.get(f"api/jobs/{job}")["samples"]) == count


def check_time_to_answer(_, seconds):
    with contextlib.closing(Lab()) as lab, Web(lab.start_capped()) as web:
        lab.daemon.send_signal(signal.SIGSTOP)
        try:
            reply = web.request("api/cluster")
        finally:
            lab.daemon.send_signal(signal.SIGCONT)
        assert reply.status == 503 and f"not answered in {seconds} seconds" in str(reply.json())


ACCESS = "e2e/monitoring/test_web_access.py"
HEADERS = "A request's headers; its body"

LIMITS = {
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
    "span of the plan": Refusing(on_web("Nodes on a page of the plan", "31 days"), with_plan_of, "span_s"),
    "jobs in a row of the plan": Keeping(
        on_web("Nodes on a page of the plan", "300"), check_jobs_in_a_row, dear=True
    ),
    "nodes plotted": Keeping(on_web("Nodes whose samples", "8"), check_nodes_plotted),
    "time to answer": Keeping(on_web("Time to send a request", "30 s"), check_time_to_answer, dear=True),
    "jobs of a node": Keeping(on_web("Jobs on a node's page", "100"), check_jobs_of_a_node),
    "fair-share tree": Elsewhere(
        on_web("Rows of the fair-share tree", "300"), "unit/overview/overview_test.cpp", "ALargeTreeKeeps"
    ),
    "log in the dashboard": Keeping(on_web("Of a log", "256 KiB"), check_log_window),
    "public time": Elsewhere(
        on_web("Time that a public server", "a tenth"), "unit/web/answers_test.cpp", "ThePublicCannotKeep"
    ),
}
