"""The samples of 0.1's docs run on today's code, after the changelog's upgrade steps."""

from typing import NamedTuple

import pytest

from tests.docs.samples import run_samples
from tests.support.markdown import FENCE
from tests.support.processes import ROOT
from tests.support.releases import released_paths, released_text

NAMES = """
    aggregates architecture benchmarks blocking chaos cli concepts console contributing databases demo
    django fastapi folders handlers handles http-api install keys messages observability operations
    projections rabbitmq read-models reference remote-steps sagas sending services slips stores
    subscriptions testing transactions tutorial wire-format worklist
"""
PAGES = ["README.md", *(f"docs/{name}.md" for name in NAMES.split())]


class Difference(NamedTuple):
    """A deliberate change that a sample needs. `step` is a phrase of its entry in the changelog."""

    page: str
    old: str
    new: str
    step: str


DIFFERENCES = [
    Difference("docs/console.md", "the admin 'admin'", "the admin 'supervisor'", "`supervisor`"),
    Difference("docs/tutorial.md", " Slip ", " Slip or run ", '"Slip or run"'),
]


@pytest.mark.long
@pytest.mark.no_schema
@pytest.mark.parametrize("page", PAGES)
def test_samples_run(page, request, tmp_path_factory):
    markdown = released_text(1, page)
    for difference in DIFFERENCES:
        if difference.page == page:
            assert difference.old in markdown
            markdown = markdown.replace(difference.old, difference.new)
    copy = tmp_path_factory.mktemp("page") / page.removeprefix("docs/")  # tracebacks quote its lines
    copy.write_text(markdown, encoding="utf-8")
    run_samples(copy, markdown, request)


@pytest.mark.long
def test_every_page_with_a_sample_is_listed():
    pages = [path for path in released_paths(1) if path.startswith("docs/") and path.endswith(".md")]
    assert ["README.md", *(page for page in pages if FENCE.search(released_text(1, page)))] == PAGES


def test_each_difference_is_in_the_changelog():
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text(encoding="utf-8").split())
    assert [each.step for each in DIFFERENCES if each.step not in changelog] == []
