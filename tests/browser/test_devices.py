"""The pages by keyboard, on a phone and in dark mode."""

import re

from harness.dashboard.browser import DOWN, ENTER, ESCAPE, PHONE, RIGHT, TAB, UP
from sample_jobs import STAY, blocked, ended, running


def tab_to(page, text):
    seen = []
    while len(seen) < 40:
        page.press(TAB)
        if page.focused().startswith(text):
            return
        seen.append(page.focused())
    raise AssertionError(f"the Tab key never reached {text!r}, only {seen}")


def test_the_map_is_one_stop_with_arrow_keys_inside(browser, serve, make_cluster):
    browser.open(serve(make_cluster(nodes=100, cpus=2, memory="1G")).link)
    browser.settle()
    tab_to(browser, "n1\n")
    browser.press(RIGHT, DOWN)
    width = browser.each("#map .node", "e.offsetTop").count(browser.each("#map .node", "e.offsetTop")[0])
    browser.see(f"n{2 + width} idle: 0 of 2 CPUs", ".tooltip")
    browser.press(UP)
    browser.see_refresh()
    assert browser.focused().startswith("n2\n")

    browser.press(TAB)
    assert browser.texts("#map :focus") == []
    tab_to(browser, "n2\n")
    browser.press(ENTER)
    browser.see("Node n2", "h1")


def test_a_job_is_found_in_the_plan_and_cancelled_by_keyboard(page, cluster):
    first, second = blocked(cluster)
    tab_to(page, "Plan")
    page.press(ENTER)
    page.find(".track .planned")
    tab_to(page, "n1\n")
    page.press(RIGHT)
    page.see(f"Job {first} first (yours) running on 8 CPUs of n1", ".tooltip")
    page.press(RIGHT, DOWN)
    page.see(f"Job {second} second (yours) planned on 16 CPUs of n2", ".tooltip")
    page.press(ENTER)
    page.see(f"Job {second}", "h1")

    tab_to(page, "Cancel…")
    page.press(ENTER, ESCAPE)
    assert (page.focused(), page.texts("dialog[open]")) == ("Cancel…", [])
    page.press(ENTER, TAB, ENTER)
    cluster.wait_for_state(second, "CANCELLED")


def test_no_page_is_wider_than_a_phone(page, cluster):
    long = "x" * 200
    done = ended(cluster, "-J", long, wrap=f"echo {long}; {long}")
    ended(cluster, "-a", "1-3")
    busy = running(cluster, "-J", long, "-w", "n1", "-t", 60, wrap=f"echo {long}; {STAY}")
    _, waiting = blocked(cluster, "-J", long)
    page.go(f"#/job/{busy}")
    page.find("#samples canvas")  # which must shrink
    page.look(PHONE)
    for route in (f"job/{busy}", f"job/{waiting}", f"job/{done}", "", "plan", "jobs", "node/n1", "usage"):
        page.go(f"#/{route}")
        page.settle()
        assert page.script("return document.documentElement.scrollWidth") == PHONE[0], route


def contrast(*colours):
    """As the Web Content Accessibility Guidelines define it, of two such as "rgb(1, 2, 3)"."""

    def luminance(colour):
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_dark_mode_follows_the_system_and_text_stays_legible(page):
    for dark in (True, False):
        page.look(dark=dark)
        backgrounds = page.each("body, #map", "getComputedStyle(e).backgroundColor")
        texts = set(page.each("h1, .answer, .faint, #map h3 a", "getComputedStyle(e).color"))
        assert len(texts) == 3
        assert (contrast(backgrounds[0], "rgb(0, 0, 0)") < 2) == dark
        assert min(contrast(text, background) for text in texts for background in backgrounds) >= 4.5
