"""The dashboard in Chromium, for an ordinary user of a real Slurm."""

import contextlib

import pytest

from centre import Centre
from harness.dashboard.browser import Browser
from harness.dashboard.web import Web


@pytest.fixture
def centre(directory):
    with contextlib.closing(Centre(directory)) as made, made.on_its_network():
        yield made


@pytest.fixture
def page(centre):
    with Web(centre, "--refresh=1") as web, contextlib.closing(Browser()) as browser:
        browser.open(web.link)
        yield browser
        assert not browser.complaints()


def test_a_job_is_followed_from_the_queue_to_its_end(centre, page):
    busy = centre.running("-N2", "--ntasks-per-node=12", "-t", 120, user=centre.bob)
    job = centre.waiting(
        "Resources", "-c", 8, "-t", 30, "-J", "<script>", wrap="echo '<b>up</b>'; sleep 3000"
    )
    page.see("on Slurm", ".top")
    page.see("and 1 job waits.", ".answer")
    page.see("n1 12 of 16", "#map .node")
    page.click("#map .node", "n1")
    page.see("bob", "#jobs tbody tr")
    page.see("Slurm keeps no history", "#history .gaps")
    page.click(".top a", "Plan")
    page.see("on up to 8 CPUs of partition main", ".answer")

    page.click(".top a", "My jobs")
    page.see_all(["<script>"], "#jobs .name")
    page.click("#jobs td a")
    page.see("too few free CPUs", "#why")
    page.click("button", "Hold")
    page.see("It is on hold", ".answer")
    centre.admin("scancel", busy)
    page.click("button", "Release")
    page.see_all(["<b>up</b>"], ".log")

    page.click("button", "Cancel…")
    page.click("dialog button", "Cancel the job")
    page.see("It was cancelled", ".answer")
    assert centre.states(job) == ["CANCELLED"]
    page.see("CANCELLED", "#doctor")
    page.click(".top a", "Usage")
    page.see("ann (you)", "#shares tr.mine")
