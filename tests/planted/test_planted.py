"""`explore` catches each planted bug, which the plain run misses, and passes each fixed twin."""

import pytest

from postroom.testing import Counterexample
from tests.planted.collection import APPS, hunt, run_explored

each_app = pytest.mark.parametrize("name", APPS)


@each_app
def test_the_bug_is_caught_and_replays(name):
    caught = hunt(name, seed=0)
    assert caught
    with pytest.raises(Counterexample) as again:
        run_explored(name, fixed=False, replay=caught.counterexample.choices)
    assert again.value.story == caught.counterexample.story


@each_app
def test_the_twin_passes(name):
    exploration = run_explored(name, fixed=True, runs=6)
    assert exploration.exhausted or exploration.runs == 6


@each_app
@pytest.mark.long
@pytest.mark.timeout(900)
def test_19_of_20_seeds_catch_the_bug_and_the_twin_passes_2000_runs(name):
    assert sum(hunt(name, seed) is not None for seed in range(20)) >= 19
    exploration = run_explored(name, fixed=True, runs=2000)
    assert exploration.exhausted or exploration.runs == 2000
