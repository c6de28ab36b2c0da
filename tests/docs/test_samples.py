"""Runs the samples of every page. docs/contributing.md gives the convention."""

import re

import pytest

from tests.docs.samples import run_samples
from tests.support.markdown import FENCE, blocks_of
from tests.support.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@each_page
@pytest.mark.no_schema
def test_samples_run(page, request):
    run_samples(page, page.read_text(encoding="utf-8"), request)


@each_page
def test_no_command_hides_in_a_text_block(page):
    texts = [block.text for block in blocks_of(page.read_text(encoding="utf-8")) if block.language == "text"]
    commands = re.findall(r"^(?:\$|postroom|python3?|uvicorn|curl) .*", "".join(texts), re.MULTILINE)
    assert [command for command in commands if not re.search(r" [A-Z]{2,}\b", command)] == []


@each_page
def test_nothing_is_installed_by_the_bare_name(page):
    """postroom is not on PyPI, so that would fail, or install someone else's package."""
    text = page.read_text(encoding="utf-8")
    assert re.findall(r"""pip install (?:-\S+ )*["']?postroom\b(?!(?:\[[\w,]+\])? @ ).*""", text) == []


@each_page
def test_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!\w+:)([^)#\s]+)", re.sub(r"`[^`\n]*`", "", prose))
    assert [link for link in links if not (page.parent / link).exists()] == []
