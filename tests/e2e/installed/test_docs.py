"""Every link of the docs leads somewhere, and so does every page that the code names."""

import functools
import html
import re
import subprocess

import pytest

from harness.programs import ROOT

FOLDERS = ("bench", "docs", "examples", "packaging", "scripts", "src", "systemd", "tests", "web/src")
FILES = sorted(
    file
    for file in [*ROOT.glob("*"), *(file for folder in FOLDERS for file in (ROOT / folder).rglob("*"))]
    if file.is_file() and file.suffix != ".pyc"
)
PAGES = [file for file in FILES if file.suffix == ".md"]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@functools.cache
def rendered(page):
    return subprocess.run(
        ["cmark-gfm", "-e", "table", page], capture_output=True, text=True, check=True
    ).stdout


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", rendered(page))
    texts = (html.unescape(re.sub(r"<.*?>", "", heading)) for heading in headings)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def relative_links(page):
    return re.findall(r'<(?:a href|img src)="([^":]*)"', rendered(page))


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_links_lead_somewhere(page):
    assert [link for link in relative_links(page) if not leads_somewhere(page, link)] == []


@each_page
def test_the_sources_that_a_page_names_exist(page):
    named = re.findall(r"<code>((?:bench|docs|scripts|src|tests|web)/[a-z0-9_./-]+)</code>", rendered(page))
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_pages_that_the_code_names_exist():
    named = {
        (str(file.relative_to(ROOT)), page)
        for file in FILES
        for page in re.findall(r"(?<![\w/])docs/[\w/-]+\.(?:md|png)", file.read_text(errors="replace"))
    }
    assert named
    assert [(file, page) for file, page in sorted(named) if not (ROOT / page).exists()] == []


def test_the_manual_lists_every_page():
    contents = ROOT / "docs/README.md"
    listed = {contents.parent / link for link in relative_links(contents)}
    assert set(contents.parent.rglob("*.md")) - listed == {contents}
