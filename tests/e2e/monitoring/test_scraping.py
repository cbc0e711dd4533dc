"""The metrics and the history as their readers get them, through `allot web`."""

import contextlib
import json
import re
import urllib.parse
import urllib.request

from harness import wait_for
from harness.dashboard.metrics import require_prometheus
from harness.programs import ROOT
from harness.dashboard.web import Web


def documented_configuration(port, secret_file):
    """The manual's, for this server, and quicker."""
    (text,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/admin/monitoring.md").read_text(), re.DOTALL)
    text = text.replace("127.0.0.1:7412", f"127.0.0.1:{port}")
    return "global: {scrape_interval: 1s}\n" + text.replace("/etc/prometheus/allot.secret", str(secret_file))


@contextlib.contextmanager
def prometheus(cluster, configuration):
    """Gives a function from a query to its values."""
    log = cluster.work / "prometheus.log"
    with open(log, "w") as errors:
        server = cluster.popen(
            "prometheus",
            f"--config.file={cluster.write('prometheus.yml', configuration)}",
            f"--storage.tsdb.path={cluster.work / 'series'}",
            "--web.listen-address=127.0.0.1:0",
            stderr=errors,
        )
    try:
        said = cluster.wait_for_file(log.name, "ready to receive web requests")
        address = re.search(r'"Listening on" address=(127\.0\.0\.1:\d+)', said)[1]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def values(query):
            with direct.open(f"http://{address}/api/v1/query?query={urllib.parse.quote(query)}") as reply:
                return [float(each["value"][1]) for each in json.load(reply)["data"]["result"]]

        yield values
    finally:
        server.kill()
        server.wait()


def test_prometheus_scrapes_the_metrics_as_the_manual_says(cluster):
    require_prometheus()
    cluster.wait_for_state(cluster.sbatch("-c4", wrap="sleep 1000"), "RUNNING")
    cluster.sbatch("--hold", "--array=1-3", wrap="true")
    secret = cluster.work / "secret"
    with Web(cluster, "--metrics-only", f"--secret-file={secret}") as web:
        with prometheus(cluster, documented_configuration(web.port, secret)) as values:
            wait_for(lambda: values("up") == [1], "a scrape")
            assert values('allot_pending_jobs{reason="JobHeldUser"}') == [3]
            assert values("allot_allocated_cpus / allot_cpus") == [4 / 32]
            assert values("histogram_quantile(0.5, allot_commit_seconds_bucket)")[0] > 0
            cluster.stop()
            wait_for(lambda: values("up") == [0], "the cluster's absence to show")


def test_the_history_outlasts_a_killed_controller(cluster):
    def allocations(history):
        return dict(zip(history["times"], history["allocated_cpus"]))

    job = cluster.sbatch("-c4", "-wn2", wrap="sleep 1000")
    path = "api/history?span_s=3600&node=n2"
    with Web(cluster) as web:
        # The newest point may yet be replaced.
        before = allocations(web.wait_for(path, lambda history: 4 in history["allocated_cpus"][:-1]))
    cluster.run("scancel", job)
    cluster.wait_for_end(job)
    cluster.restart()
    with Web(cluster) as web:
        after = allocations(web.wait_for(path, lambda history: history["allocated_cpus"][-1:] == [0]))
    assert set(list(before.items())[:-1]) <= after.items()
