"""docs/reference/guarantees.md names a test for each claim, and each of those tests exists."""

import re

from tests.support.processes import ROOT

PAGE = ROOT / "docs" / "reference" / "guarantees.md"
TEXT = PAGE.read_text(encoding="utf-8")
NAMED = re.compile(r"`(test_\w+)`(?:\]\(([^)]+)\))?")


def defines(path, name):
    return path and f"def {name}(" in (PAGE.parent / path).read_text(encoding="utf-8")


def test_each_test_that_is_named_is_in_the_file_that_it_links_to():
    assert [name for name, path in NAMED.findall(TEXT) if not defines(path, name)] == []


def test_each_guarantee_and_each_situation_names_a_test():
    guarantees = re.findall(r"^## G(\d+) (.*?)(?=^## )", TEXT, re.MULTILINE | re.DOTALL)
    situations = re.findall(r"^(\d+)\. (.*(?:\n +.*)*)", TEXT, re.MULTILINE)
    assert [int(number) for number, text in guarantees if NAMED.search(text)] == list(range(1, 18))
    assert [int(number) for number, text in situations if NAMED.search(text)] == list(range(1, 23))
