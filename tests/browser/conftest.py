"""One Chromium for all. A test fails if the console has a complaint, such as the security policy's."""

import contextlib

import pytest

from harness.dashboard.browser import Browser
from harness.dashboard.web import Web


@pytest.fixture(scope="session")
def chromium():
    with contextlib.closing(Browser()) as made:
        yield made


@pytest.fixture
def serve(make_cluster):  # so that the servers end before their clusters do
    """A function that takes Web's arguments and gives a running server, whose pages refresh often."""
    with contextlib.ExitStack() as stack:
        yield lambda shell, *options, **more: stack.enter_context(Web(shell, "--refresh=1", *options, **more))


@pytest.fixture
def browser(chromium, serve):
    chromium.look()
    chromium.complaints()
    yield chromium
    complaints = chromium.complaints()
    chromium.forget()
    assert not complaints


@pytest.fixture
def page(browser, serve, cluster):
    """The browser, after opening the secret link of `cluster`'s dashboard."""
    browser.open(serve(cluster).link)
    browser.settle()
    return browser
