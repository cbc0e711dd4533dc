"""Who sees what: the secret, the public mode, a proxy, and text that looks like markup."""

import contextlib
import http.server
import threading

from harness import ALICE
from sample_jobs import STAY, blocked, ended, running

NAME = "<script>window.hit=1</script>"
LINE = "<img src=x onerror=window.hit=1><b>&amp;</b>"
ALL_MARKUP = "return document.documentElement.outerHTML"


def test_the_secret_leaves_the_address_and_is_kept(browser, serve, cluster):
    web = serve(cluster)
    browser.open(web.link)
    browser.see("No job is running", ".answer")
    assert browser.driver.current_url == f"{web.url}#/"
    entries = browser.driver.execute_cdp_cmd("Page.getNavigationHistory", {})["entries"]
    assert not [entry for entry in entries if web.secret in entry["url"]]

    browser.open(f"{web.url}#/jobs")
    browser.see("You have no job", ".answer")
    asked = browser.script("return performance.getEntriesByType('resource').map(e => e.name)")
    assert asked and all(address.startswith(web.url) and web.secret not in address for address in asked)


def test_a_shared_address_opens_only_with_the_secret(browser, serve, cluster):
    job = running(cluster, "-J", "confidential")
    web = serve(cluster)
    browser.open(f"{web.url}#/job/{job}")
    browser.see("You need its secret link", ".answer")
    assert "confidential" not in browser.script(ALL_MARKUP)

    browser.find("input").send_keys(web.link, "\n")
    browser.see(f"Job {job} confidential", "h1")
    browser.excuse("status of 401")


def test_a_wrong_secret_is_told_from_a_lost_connection(browser, serve, cluster):
    web = serve(cluster)
    browser.open(f"{web.url}#secret=outdated")
    browser.see("is not the right one", ".answer")
    assert browser.texts(".banner p") == []

    browser.go(f"#secret={web.secret}")
    browser.see("No job is running", ".answer")
    assert browser.route() == "#/"
    browser.excuse("status of 401")


def test_markup_in_names_and_logs_stays_text(page, cluster):
    cluster.write("line", LINE + "\n")
    failed = ended(cluster, "-J", NAME, wrap="cat line; exit 1")
    job = running(cluster, "-J", NAME, "-w", "n1", "-c", 16, "-t", 480, wrap=f"cat line; {STAY}")
    cluster.run("scontrol", "update", "NodeName=n1", "State=DRAIN", f"Reason={LINE}")
    for route, shown in {
        "#/": {"#queue .name": NAME},
        "#/plan": {".track .stay": NAME},
        "#/jobs?search=<script>": {"#jobs .name": NAME},
        f"#/job/{job}": {"h1": NAME, ".log": LINE},
        f"#/job/{failed}": {"#doctor": LINE, ".log": LINE},
        "#/node/n1": {".lead": LINE, "#jobs .name": NAME},
        "#/node/<b>": {"h1": "Node <b>"},
    }.items():
        page.go(route)
        for selector, text in shown.items():
            page.see(text, selector)
        assert page.texts("main :is(script, img, b)") == []
    assert page.script("return window.hit") is None
    page.excuse("status of 40")


def test_the_public_pages_need_no_secret_and_name_nobody(browser, serve, cluster):
    first, _ = blocked(cluster, user=ALICE)
    web = serve(cluster, "--public")
    for route, selector in {"#/": "#queue td", "#/plan": ".track .planned", "#/node/n1": "#jobs td"}.items():
        browser.open(web.url + route)
        browser.find(selector)
        markup = browser.script(ALL_MARKUP)
        assert not [word for word in ("first", "second", ALICE.name, "#/job") if word in markup]
    assert browser.texts(".top nav a") == ["Cluster", "Plan"]

    browser.go(f"#/job/{first}")
    browser.see("This is the public status page", ".answer")


@contextlib.contextmanager
def proxy(web, prefix):
    """The address of a site's web server that has `web` under `prefix`, and nothing else."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith(prefix):
                return self.send_error(404)
            answer = web.request(self.path.removeprefix(prefix))
            self.send_response(answer.status)
            for name in ("Content-Type", "Content-Security-Policy"):
                self.send_header(name, answer.headers[name])
            self.end_headers()
            self.wfile.write(answer.body)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{prefix}"
        finally:
            server.shutdown()
            thread.join()


def test_the_pages_work_under_a_proxys_path(browser, serve, cluster):
    with proxy(serve(cluster, "--public"), "/hpc/status/") as address:
        browser.open(address)
        browser.click("#map .node", "n2")
        browser.see("It is idle", ".answer")
        assert browser.driver.current_url == f"{address}#/node/n2"
        browser.forget()
