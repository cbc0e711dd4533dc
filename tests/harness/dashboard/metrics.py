"""Prometheus's text format, as tests read it."""

import shutil
import subprocess

import pytest


def series_in(text):
    """Such as {'allot_nodes{state="idle"}': 2.0}."""
    lines = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    series = {name: float(value) for name, value in lines}
    assert len(series) == len(lines), "a series is there twice"
    return series


def require_prometheus():
    if not (shutil.which("promtool") and shutil.which("prometheus")):
        pytest.skip("needs prometheus")


def assert_promtool_accepts(text):
    require_prometheus()
    checked = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True, text=True)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
