"""Tests share helpers through tests/support only."""

import re

from tests.support.processes import ROOT

TESTS = ROOT / "tests"


def modules_named_in(path):
    """The files under tests/ that it imports, or names in a string for another process."""
    text = path.read_text(encoding="utf-8")
    names = re.findall(r"\btests(?:\.\w+)+", text)
    for package, members in re.findall(r"from (tests[\w.]*) import (\([^)]*\)|.*)", text):
        names += [f"{package}.{member}" for member in re.findall(r"\w+", members)]
    files = {ROOT / f"{name.replace('.', '/')}.py" for name in names}
    return {file for file in files if file.is_file() and file != path}


def may_use(user, used):
    """A helper serves its own folder, subfolders included. Those in tests/support serve all."""
    if used.name.startswith("test_") or used.parent == TESTS:
        return False
    return used.is_relative_to(TESTS / "support") or user.is_relative_to(used.parent)


def test_no_test_module_and_no_helper_of_another_folder_is_imported():
    uses = [(user, used) for user in TESTS.rglob("*.py") for used in modules_named_in(user)]
    assert uses
    assert [f"{user} uses {used}" for user, used in uses if not may_use(user, used)] == []
