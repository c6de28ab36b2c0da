"""The search, the shrinking and the replay, against a model whose courses brute force can list."""

import asyncio
import itertools
import os
import random
import re
import subprocess
import sys

import pytest

from postroom import ConfigurationError
from postroom.testing import Counterexample, explore, explore_sync
from postroom.testing.exploring.course import Course, Move, current_course, following
from postroom.testing.exploring.departures import PlanChooser, format_plan, parse_plan, plan_of
from tests.support.processes import ROOT
from tests.testing.exploring.model import Task, every_course, play, random_tasks

SIZES = [(2, 0), (2, 1), (3, 0)]  # tasks and crashes


def counters(count):
    return [Task(f"t{n}", (f"own{n}",), (f"own{n}",)) for n in range(count)]


def lost_update():
    tasks = [*counters(4), Task("a", ("x",), ("x",)), *counters(8)[4:], Task("b", ("x",), ("x",))]
    assert dict(play(tasks).cells)["x"][1] is not None, "an update was lost"


def failure_of(scenario, **options):
    with pytest.raises(Counterexample) as caught:
        explore_sync(scenario, **options)
    return caught.value


@pytest.mark.parametrize("random_ids", [False, True])
@pytest.mark.parametrize(("count", "crashes"), SIZES)
def test_exhausted_means_that_every_ending_was_seen(count, crashes, random_ids):
    for seed in range(4):
        tasks, seen = random_tasks(seed, count), []
        endings = [ending for _, ending in every_course(tasks, crashes)]
        result = explore_sync(
            lambda tasks=tasks, seen=seen: seen.append(play(tasks, random_ids=random_ids)),
            runs=len(endings) * 2,
            seed=seed,
            crashes=crashes,
        )
        assert result.exhausted
        assert set(seen) == set(endings)
        assert len(set(endings)) <= result.distinct <= result.runs == len(seen)


def test_it_skips_orders_that_differ_only_in_independent_steps():
    tasks = [Task("a"), Task("b"), Task("c")]
    result = explore_sync(lambda: play(tasks), crashes=0)
    assert len(list(every_course(tasks, 0))) == 90
    assert (result.exhausted, result.distinct) == (True, 6)
    assert result.runs < 60


def test_one_run_too_few_is_not_exhausted():
    tasks = random_tasks(1, 2)
    whole = explore_sync(lambda: play(tasks), runs=1000)
    cut = explore_sync(lambda: play(tasks), runs=whole.runs - 1)
    assert (whole.exhausted, cut.exhausted, cut.runs) == (True, False, whole.runs - 1)


def test_a_scenario_with_one_course_runs_once():
    result = explore_sync(lambda: play([Task("a", then=[Task("b")])]), crashes=0)
    assert (result.runs, result.distinct, result.exhausted) == (1, 1, True)


def test_a_large_scenario_hardly_repeats_itself():
    result = explore_sync(lambda: play(counters(10)), runs=100)
    assert (result.runs, result.exhausted) == (100, False)
    assert result.distinct >= 95


@pytest.mark.parametrize(("count", "crashes"), SIZES)
def test_the_choices_of_any_course_lead_to_that_course(count, crashes):
    tasks = random_tasks(2, count)
    for course, _ in every_course(tasks, crashes):
        with following(Course(PlanChooser(parse_plan(format_plan(plan_of(course)))), crashes)) as again:
            play(tasks)
        assert [each.name for each in again.taken] == [each.name for each in course.taken]


@pytest.mark.parametrize("seed", range(5))
def test_a_lost_update_among_bystanders_shrinks_to_one_departure(seed):
    found = failure_of(lost_update, seed=seed)
    assert [line[5:].strip() for line in found.story if line.startswith("*")] == [
        "a starts on DoA(), reads x, and is slow to commit."
    ]
    assert len(found.story) == 4
    assert found.story[-1].endswith("The test fails: an update was lost")
    assert "Give them a shared key" in " ".join(str(found).split())
    assert str(found).endswith(f'explore_sync(scenario, replay="{found.choices}")')
    assert failure_of(lost_update, replay=found.choices).story == found.story


@pytest.mark.parametrize("seed", range(8))
def test_shrinking_reaches_the_fewest_departures_that_brute_force_finds(seed):
    tasks, fewest = random_tasks(seed, 3), {}
    for course, ending in every_course(tasks, 0):
        fewest[ending] = min(fewest.get(ending, 99), len(plan_of(course)))
    bad = random.Random(seed).choice([each for each, count in fewest.items() if count])

    def scenario():
        assert play(tasks) != bad

    found = failure_of(scenario, runs=5000, seed=seed, crashes=0)
    assert len(parse_plan(found.choices)) == fewest[bad]


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_a_bug_that_needs_a_crash_and_a_delay(seed):
    def scenario():
        outside = play([Task("a"), Task("b"), *counters(3)]).outside
        assert [each for each in outside if each in ("a", "b")] != ["a", "b", "a"]

    assert sorted(each.is_crash for each in parse_plan(failure_of(scenario, seed=seed).choices)) == [
        False,
        True,
    ]
    assert explore_sync(scenario, runs=30, seed=seed, crashes=0).runs == 30


def test_an_app_that_polls_for_a_held_move_comes_to_rest():
    def scenario():
        course, work = current_course(), Move("work", "start", "work", "work", "Work()")
        course.harnesses += 1
        for n in itertools.count():
            if course.take([work, Move(f"poll{n}", "start", "poll", "poll", "Poll()")]) is work:
                return

    assert not explore_sync(scenario, runs=20).exhausted


def test_another_process_with_another_hash_seed_finds_the_same():
    code = f"import {__name__} as m; print(m.failure_of(m.lost_update, seed=3))"
    env = os.environ | {"PYTHONHASHSEED": "77"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=env, text=True)
    assert printed.strip() == str(failure_of(lost_update, seed=3))


def test_a_plain_run_that_fails_is_reported_at_once():
    runs = []

    def scenario():
        runs.append(play(counters(2)))
        pytest.fail("bad \x1b[2J text")

    found = failure_of(scenario)
    assert (len(runs), found.choices) == (1, "plain")
    assert isinstance(found.__cause__, pytest.fail.Exception)
    assert found.story[-1].endswith(r"bad \x1b[2J text")


def test_state_that_is_left_from_an_earlier_run_is_not_blamed_on_the_app():
    runs = []

    def scenario():
        runs.append(play(counters(2)))
        assert len(runs) == 1

    with pytest.raises(ConfigurationError, match=r"(?s)differs under the same choices.*plain run passed at"):
        explore_sync(scenario)


def test_a_failure_that_does_not_come_again_is_no_counterexample():
    runs = itertools.count()

    def scenario():
        play(counters(2))
        assert next(runs) != 3

    with pytest.raises(ConfigurationError, match="passed when it was run again"):
        explore_sync(scenario)


def test_other_steps_under_the_same_choices_are_named():
    names = iter("abc")
    with pytest.raises(ConfigurationError, match=r"start of a on DoA.*and another .*start of b on DoB"):
        explore_sync(lambda: play([Task(next(names)), Task("z")]))


def test_a_replay_passes_once_the_bug_is_gone_and_is_refused_by_another_scenario():
    choices = failure_of(lost_update).choices
    assert explore_sync(lambda: play([Task("a"), Task("b")]), replay=choices).runs == 1
    with pytest.raises(ConfigurationError, match="names a step that this scenario does not take"):
        explore_sync(lambda: play(counters(2)), replay=choices)


@pytest.mark.parametrize("ending", [KeyboardInterrupt, asyncio.CancelledError, pytest.skip.Exception])
def test_an_interrupt_or_a_skip_is_no_failure(ending):
    def scenario():
        play(counters(2))
        raise ending

    with pytest.raises(ending):
        explore_sync(scenario)
    assert current_course() is None


async def idle():
    pass


@pytest.mark.parametrize(
    ("scenario", "options", "error"),
    [
        (idle, {"runs": 0}, "runs must be a whole number, 1 or more, not 0"),
        (idle, {"runs": True}, "runs must be"),
        (idle, {"seed": "1"}, "seed must be"),
        (idle, {"crashes": -1}, "crashes must be"),
        (idle, {"replay": "h12"}, "replay takes the `choices` of a Counterexample"),
        (idle, {"replay": ""}, "replay takes"),
        (idle, {"replay": 5}, "replay takes"),
        (idle, {}, "opened no Harness"),
        (None, {}, "takes a function"),
        (lambda harness: idle(), {}, "'harness'"),
        (lambda: None, {}, "use explore_sync"),
        (lambda: (yield), {}, "not one that yields"),
    ],
)
async def test_bad_arguments_are_explained(scenario, options, error):
    with pytest.raises(ConfigurationError, match=re.escape(error)):
        await explore(scenario, **options)


async def test_a_scenario_that_was_called_or_is_async_is_explained():
    with pytest.raises(ConfigurationError, match=re.escape("not `scenario()`")):
        await explore(idle())
    with pytest.raises(ConfigurationError, match="await explore"):
        explore_sync(idle)


@pytest.mark.parametrize("seed", range(3))
def test_deliveries_that_share_state_are_tried_first_in_a_large_scenario(seed):
    def scenario():
        tasks = [*counters(60), Task("a", ("x",), ("x",)), Task("b", ("x",), ("x",))]
        assert dict(play(tasks).cells)["x"][1] is not None

    assert len(parse_plan(failure_of(scenario, runs=12, seed=seed).choices)) == 1
