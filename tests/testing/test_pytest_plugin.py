"""`pytest --explore`, in real runs of the tests in explored_suite."""

import re
import shlex
import shutil
from pathlib import Path
from subprocess import PIPE, STDOUT
from xml.etree import ElementTree

import pytest

SUITE = Path(__file__).parent / "explored_suite"
CAUGHT = {
    *(f"test_{name}[careless]" for name in ("asyncio", "anyio", "django", "method")),
    *("test_case", "test_checked_in_teardown"),
}


@pytest.fixture
def run_pytest(spawn, tmp_path):
    def run_pytest(*arguments, plugins=()):
        # The entry point has the module's name, so -p finds it whether or not that is installed.
        loading = [f"-p{name}" for name in ("pytest_postroom", "no:cacheprovider", *plugins)]
        env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        process = spawn(
            "-m", "pytest", *loading, *arguments, env=env, cwd=tmp_path, stdout=PIPE, stderr=STDOUT
        )
        return process.communicate()[0]

    return run_pytest


def test_a_suite_is_explored_and_a_failure_replays(run_pytest, tmp_path):
    shutil.copytree(SUITE, tmp_path, dirs_exist_ok=True)
    plugins = ("asyncio", "anyio", "django", "timeout")
    printed = run_pytest("--explore=20", "-n1", "--junitxml=report.xml", plugins=(*plugins, "xdist"))
    cases = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    ends = {case.get("name"): case[0] for case in cases if len(case)}

    assert {name for name, end in ends.items() if "--explore-replay=" in (end.text or "")} == CAUGHT, printed
    assert {name: end.tag for name, end in ends.items() if name not in CAUGHT} == {
        "test_known_bug": "skipped",
        "test_skipped": "skipped",
        "test_unrepeatable": "failure",
        "test_wrong_marker": "error",
    }, printed
    assert "explore(runs=0)" in ends["test_unrepeatable"].text
    assert ends["test_unrepeatable"].text.count("differs under the same choices") == 1
    assert "explore(runs=500)" in ends["test_wrong_marker"].text
    assert "6 failed, 10 passed, 1 skipped, 1 xfailed, 2 errors" in printed
    assert "tests explored: 14; passed: 6;" in printed, printed
    assert printed.count("\nsending\n") == 1  # the output of the replay alone

    failure = ends["test_asyncio[careless]"].text
    assert "assert 10 == 5" in failure
    arguments = shlex.split(re.search(r"pytest (.* --explore-replay=\S+)", failure)[1])
    replayed = run_pytest(*arguments, plugins=plugins)
    assert "assert 10 == 5" in replayed and " 1 failed in " in replayed, replayed
    assert "tests explored: 1; passed: 0; with every course tried: 0; runs: 1\n" in replayed


def test_unused_it_imports_nothing_of_postroom(run_pytest, tmp_path):
    (tmp_path / "test_it.py").write_text("import sys\ndef test_it(): assert 'postroom' not in sys.modules")
    assert " 1 passed in " in run_pytest()


def test_a_bad_option_is_refused_before_any_test(run_pytest):
    assert "--explore: runs must be a whole number" in run_pytest("--explore=-1")
