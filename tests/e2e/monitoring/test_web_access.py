"""Who may ask the dashboard, what the public sees, and its limits."""

import contextlib
import socket
import stat

import pytest

from harness import NOBODY, wait_for
from harness.answers import ended
from harness.waiting import PATIENCE_S
from harness.dashboard.web import Web

FACTS = ["api/site", "api/cluster", "api/plan", "api/history", "api/nodes/n1", "metrics"]
PRIVATE_FACTS = [
    "api/jobs",
    "api/usage",
    "api/jobs/1",
    "api/jobs/1/log",
    "api/jobs/1/why",
    "api/jobs/1/doctor",
]
MARKED_SITE = """\
support = "MARKED-support"
[[nodes]]
names = "n[1-3]"
cores = 2
memory = "4G"
[partitions.main]
nodes = "all"
[qos.marked-qos]
[accounts.marked-account]
users = ["nobody"]
qos = ["marked-qos"]
[reservations.marked-reservation]
nodes = "n2"
users = ["nobody"]
"""


@pytest.fixture(scope="module")
def web(shared_cluster):
    with Web(shared_cluster) as made:
        yield made


def connect(web):
    return socket.create_connection(("127.0.0.1", web.port), PATIENCE_S)


def status_for(web, request):
    with connect(web) as connection:
        connection.sendall(request)
        return int(connection.makefile("rb").readline().split()[1])


def test_facts_need_the_secret(web):
    assert web.link == f"http://127.0.0.1:{web.port}/#secret={web.secret}" and len(web.secret) >= 32
    for path in FACTS + PRIVATE_FACTS + ["api/nothing"]:
        for wrong in (
            None,
            "Bearer ",
            f"Bearer {web.secret[:-1]}",
            f"Bearer {web.secret}0",
            f"Basic {web.secret}",
        ):
            assert web.request(path, headers={"Authorization": wrong}).status == 401, (path, wrong)
    elsewhere = {"Authorization": None, "Cookie": f"secret={web.secret}"}
    assert web.request(f"api/site?secret={web.secret}", headers=elsewhere).status == 401
    assert [web.request(path).status for path in FACTS] == [200] * len(FACTS)


def test_the_files_need_none_and_hold_none(web):
    types = {"": "text/html", "app.js": "text/javascript", "app.css": "text/css", "icon.svg": "image/svg+xml"}
    for path, media_type in types.items():
        reply = web.request(path, headers={"Authorization": None, "Sec-Fetch-Site": "cross-site"})
        assert (reply.status, reply.headers.get_content_type()) == (200, media_type)
        assert reply.body and web.secret.encode() not in reply.body
    for path in ("../etc/passwd", "app.js/x", "%2e%2e/", "api", "api/jobs/1/log/x"):
        assert web.request(path).status == 404
    head = web.request("app.js", "HEAD")
    assert head.body == b"" and int(head.headers["Content-Length"]) == len(web.request("app.js").body)


def test_every_response_is_guarded(web):
    for path in ("", "api/site", "nothing"):
        headers = web.request(path).headers
        policy = headers["Content-Security-Policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")
        assert "Set-Cookie" not in headers and "Access-Control-Allow-Origin" not in headers


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "example.org", "Origin": "http://example.org"},
        {"Host": "127.0.0.1.example.org"},
        {"Host": "localhost:1@example.org"},
    ],
)
def test_another_origin_is_refused(shared_cluster, web, headers):
    job = shared_cluster.sbatch("--hold", wrap="true")
    assert web.request("api/cluster", headers=headers).status == 403
    assert web.request(f"api/jobs/{job}/cancel", "POST", headers).status == 403
    assert shared_cluster.states(job) == ["PENDING"]


@pytest.mark.parametrize("host", ["localhost:9999", "127.0.0.1:9999", "[::1]:9999", "localhost"])
def test_a_tunnel_may_have_any_port(web, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert web.request("api/site", headers=headers).status == 200


@pytest.mark.parametrize(
    "path",
    [
        "plan?span_s=0",
        "plan?span_s=1e9",
        "plan?from=-1",
        "history?span_s=99999999999999999999",
        "jobs?state=odd",
    ]
    + ["jobs?array=x", "jobs?from=10001", "jobs?search=" + "x" * 257, "jobs?search=%0", "jobs?search=%00"]
    + ["jobs/1/log?stream=input", "jobs/1/log?offset=-1"],
)
def test_a_bad_question_is_told_so(web, path):
    reply = web.request(f"api/{path}")
    assert reply.status == 400 and reply.json()["error"]


def test_limits_on_a_request(web):
    assert web.request("api/site", headers={"Cookie": "x" * 8000}).status == 200
    assert web.request("api/site", headers={"Cookie": "x" * 20_000}).status == 431
    assert status_for(web, b"POST /api/site HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n") == 413
    assert status_for(web, b"\x16\x03\x01 not HTTP\r\n\r\n") == 400
    assert web.request("", "DELETE").status == web.request("api/site", "POST").status == 405


def test_idle_connections_lock_nobody_out(web):
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(connect(web)) for _ in range(300)]
        assert web.request("api/site").status == 200
        assert idle[0].recv(1) == b""


def test_the_public_sees_no_names(make_cluster, as_root):
    cluster = make_cluster(start=False).start_with_site(MARKED_SITE)
    marks = ["-J", "MARKED-name", "--comment=MARKED", "-o", "MARKED.out", "-w", "n1", "-c", 2, "-t", 10]
    ended(cluster, *marks, wrap="echo MARKED", user=NOBODY)
    jobs = [cluster.sbatch(*marks, wrap="echo MARKED; sleep 3000", user=NOBODY) for _ in range(2)]
    cluster.run("scontrol", "update", "NodeName=n3", "State=DRAIN", "Reason=MARKED-reason")
    paths = FACTS + ["api/nodes/n3", "api/history?node=n1", "api/nodes/n9", "api/plan?partition=none"]

    def all_that_is_said(web):
        return b"".join(web.request(path).body for path in paths).decode().lower()

    with Web(cluster, "--public", user=NOBODY) as public, Web(cluster, user=NOBODY) as private:
        for web in (public, private):
            stays = web.wait_for("api/plan", lambda plan: len(plan["rows"][0]["stays"]) == 2)["rows"][0][
                "stays"
            ]
            assert [stay["mine"] for stay in stays] == [web is private] * 2
        told = all_that_is_said(private)
        assert all(f"marked-{each}" in told for each in ("name", "support", "reason", "reservation"))
        assert "nobody" in told
        said = all_that_is_said(public)
        assert "marked" not in said and "nobody" not in said and str(cluster.folder) not in said
        assert len(public.get("api/nodes/n1")["jobs"]) == 2

        assert public.secret is None and [public.request(path).status for path in PRIVATE_FACTS] == [404] * 6
        assert public.request(f"api/jobs/{jobs[0]}/cancel", "POST").status == 404
        assert cluster.states(jobs[0]) == ["RUNNING"]
        cluster.stop()
        wait_for(lambda: public.request("api/cluster").status == 503)
        assert str(cluster.folder) not in all_that_is_said(public)


def test_the_public_mode_works_behind_a_proxy(shared_cluster):
    with Web(shared_cluster, "--public") as web:
        reply = web.request(
            "api/cluster", headers={"Host": "hpc.example.org", "Sec-Fetch-Site": "same-origin"}
        )
        assert reply.status == 200 and "X-Frame-Options" not in reply.headers
        assert "frame-ancestors" not in reply.headers["Content-Security-Policy"]
        assert web.request("api/cluster", headers={"Origin": "https://example.com"}).status == 403
        page = web.request("").body
        assert b'src="' in page and b'="/' not in page


def test_a_lasting_secret_for_the_metrics(shared_cluster):
    file = shared_cluster.work / "secret"
    with Web(shared_cluster, "--metrics-only", f"--secret-file={file}") as web:
        secret = web.secret
        assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == (secret + "\n", 0o600)
        web.stop()
        assert web.start().secret == secret
        assert web.request("metrics", headers={"Host": "head:7411"}).status == 200
        assert web.request("metrics", headers={"Authorization": None}).status == 401
        assert web.request("api/jobs").status == web.request("").status == 404
    file.chmod(0o640)
    assert "chmod 600" in shared_cluster.refusal("allot", "web", "--port=0", f"--secret-file={file}")
    shared_cluster.write("secret", "short\n", 0o600)
    assert "16 to 256" in shared_cluster.refusal("allot", "web", "--port=0", f"--secret-file={file}")


def test_where_it_listens(shared_cluster, web):
    assert "only on loopback" in shared_cluster.refusal("allot", "web", "--port=0", "--listen=0.0.0.0")
    assert "not an address" in shared_cluster.refusal("allot", "web", "--public", "--listen=head")
    assert "in use" in shared_cluster.refusal("allot", "web", f"--port={web.port}")
    for options in (["--port=65536"], ["--metrics-only"], ["--public", "--secret-file=x"], ["--refresh=0"]):
        assert shared_cluster.run("allot", "web", *options, check=False).returncode == 2


def test_two_servers_find_ports_and_tell_of_ssh(shared_cluster):
    servers = [shared_cluster.popen("allot", "web", env={"SSH_CONNECTION": "a 1 b 22"}) for _ in range(2)]
    ports = set()
    for server in servers:
        lines = [server.stdout.readline().strip() for _ in range(9)]
        port = lines[2].split(":")[2].split("/#secret=")[0]
        assert lines[6].startswith(f"ssh -N -L {port}:127.0.0.1:{port} ")
        ports.add(port)
    for server in servers:
        server.terminate()
        assert server.wait(PATIENCE_S) == 0
    assert len(ports) == 2
