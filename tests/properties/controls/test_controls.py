"""All the scheduling controls together keep their promises, and the referee notices when one does not."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from postroom import RetryLater
from postroom.engine import lanes
from postroom.engine.slots import Slots
from postroom.schedules.definition import Recurrence
from postroom.schedules.state import ScheduleState
from postroom.storage.sqlite import cancellation
from postroom.storage.sqlite.limits import Limits
from tests.properties.controls.driver import drive

SEEDS = [*range(2), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 40))]


@pytest.mark.parametrize("seed", SEEDS)
def test_all_controls_together_keep_their_promises(url, seed, monkeypatch):
    drive(url, seed, monkeypatch)


def admit_twice_as_many(bound, limits, key):
    concurrency, pace = bound(limits, key)
    return 2 * concurrency, pace


def admit_twice_as_fast(bound, limits, key):
    concurrency, pace = bound(limits, key)
    return concurrency, pace // 2


def keep_the_slot(free, slots, claim):
    if claim.starts_at is None:
        free(slots, claim)


def keep_the_keys(step, statement, **values):
    rows = yield from step(statement, **values)
    if statement is cancellation.SQL["remove_delivery"]:
        yield "DELETE FROM postroom_released_keys", ()
    return rows


def leave_the_limit_open(init, request, delay, *, limit):
    init(request, delay)


def ignore_priority(lane, handler, name, version, priority, *rest):
    return lane(handler, name, version, priority if handler in ("bulk", "digest") else 0, *rest)


def ignore_fair_by(lane, handler, name, version, priority, value, *rest):
    return lane(handler, name, version, priority, value if handler == "digest" else "", *rest)


def lose_late_due_times(take_due, state, now, *, is_busy):
    return [each for each in take_due(state, now, is_busy=is_busy) if now - each[1] < timedelta(seconds=1)]


def repeat_the_hour(after, recurrence, moment, due=None):
    again = moment + timedelta(hours=1)
    if recurrence.cron and (local := again.astimezone(ZoneInfo(recurrence.tz))).fold and local.minute == 30:
        return again
    return after(recurrence, moment, due)


# The fault, what it wraps, the rule that must notice, and the first seed to try.
FAULTS = [
    (admit_twice_as_many, Limits, "_bound", "concurrency", 3),
    (admit_twice_as_fast, Limits, "_bound", "rate", 0),
    (keep_the_slot, Slots, "free", "deadlock", 1),
    (keep_the_keys, cancellation, "step", "stuck", 0),
    (leave_the_limit_open, RetryLater, "__init__", "closed limit", 2),
    (ignore_priority, lanes, "_lane", "priority", 1),
    (ignore_fair_by, lanes, "_lane", "turns", 12),
    (lose_late_due_times, ScheduleState, "take_due", "schedules", 0),
    (repeat_the_hour, Recurrence, "after", "schedules", 0),
]


@pytest.mark.parametrize(
    ("fault", "owner", "name", "rule", "first"), FAULTS, ids=[f[0].__name__ for f in FAULTS]
)
def test_the_referee_notices_a_fault(fault, owner, name, rule, first, tmp_path, monkeypatch):
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: fault(original, *given, **named))
    patience = 1 if rule == "deadlock" else 60
    with pytest.raises(AssertionError, match=f"(?m)^{rule}"):
        for seed in range(first, first + 30):
            drive(f"sqlite:///{tmp_path}/{seed}.db", seed, monkeypatch, patience=patience)
