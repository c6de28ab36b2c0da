"""`explore` catches each planted bug, which the plain run misses, and passes each fixed twin."""

import pytest

from postroom.testing import Counterexample
from tests.planted.collection import APPS, first_failing_run, run_explored
from tests.support.processes import ROOT

each_app = pytest.mark.parametrize("name", APPS)


def counterexample(name, **options):
    with pytest.raises(Counterexample) as found:
        run_explored(name, fixed=False, **options)
    return found.value


@each_app
def test_the_bug_is_caught(name):
    assert first_failing_run(name, seed=0)


def test_the_readme_shows_a_real_story():
    story = "\n".join(counterexample("write_skew").story)
    assert f"```text\n{story}\n```" in (ROOT / "README.md").read_text(encoding="utf-8")


@each_app
@pytest.mark.long
def test_the_story_replays(name):
    found = counterexample(name)
    assert counterexample(name, replay=found.choices).story == found.story


@each_app
def test_the_twin_passes(name):
    exploration = run_explored(name, fixed=True, runs=4)
    assert exploration.exhausted or exploration.runs == 4


@each_app
@pytest.mark.long
@pytest.mark.timeout(900)
def test_19_of_20_seeds_catch_the_bug_and_the_twin_passes_2000_runs(name):
    assert sum(first_failing_run(name, seed) is not None for seed in range(20)) >= 19
    exploration = run_explored(name, fixed=True, runs=2000)
    assert exploration.exhausted or exploration.runs == 2000
