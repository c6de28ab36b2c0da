"""Makes a failing run simpler: fewer departures first, and then shorter holds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from postroom.testing.exploring.course import Course, Move
from postroom.testing.exploring.departures import (
    Departure,
    Detour,
    Plan,
    find_detours,
    plan_of,
    steps_of,
    tag,
)

MAX_SHRINKING_RUNS = 300
_SHORT_HOLDS = 6


class Shrinker:
    """Iterate over `plans`, and pass the course of each one that fails to `failed`."""

    def __init__(self, course: Course) -> None:
        self.best = course

    def failed(self, course: Course) -> None:
        self.best = min(self.best, course, key=_size)

    def plans(self) -> Iterator[Plan]:
        tried: set[Plan] = {()}
        runs, base = 0, None
        while base is not self.best:
            base = self.best
            tried.add(plan_of(base))
            for plan in _simpler(base):
                if self.best is not base or runs == MAX_SHRINKING_RUNS:
                    break
                if plan not in tried:
                    tried.add(plan)
                    runs += 1
                    yield plan


def _size(course: Course) -> tuple[int, ...]:
    """Departures, then crashes, then interrupted deliveries, then the moves for which the holds last."""
    detours = find_detours(course)
    crashes = sum(each.departure.is_crash for each in detours)
    breaks = sum(
        before.actor != after.actor and after.kind in ("load", "commit")
        for before, after in pairwise(course.taken)
    )
    return len(detours), crashes, breaks, sum(each.end - each.begin for each in detours)


def _simpler(course: Course) -> Iterator[Plan]:
    """Plans to try in place of this course, the boldest first."""
    detours, steps = find_detours(course), steps_of(course)
    plan = tuple(each.departure for each in detours)
    # A hold may have ended at a move that came late only through another hold. So try it open-ended too.
    open_ended = tuple(replace(each, until="") for each in plan)
    size = len(plan) // 2
    while size:
        for start in range(0, len(plan), size):
            yield plan[:start] + plan[start + size :]
        size //= 2
    if len(plan) > 1:
        for index in range(len(plan)):
            yield (plan[index],)
            yield (open_ended[index],)
            yield open_ended[:index] + open_ended[index + 1 :]
        # One hold, earlier or later in the same delivery, may do the work of several.
        held = {each.move.actor for each in detours}
        yield from ((Departure(tag(each)),) for each in steps if each.actor in held)
    for index, detour in enumerate(detours):
        for other in _alternatives(detour, steps):
            yield (*plan[:index], other, *plan[index + 1 :])


def _alternatives(detour: Detour, steps: Sequence[Move]) -> Iterator[Departure]:
    """Departures that may fail the test as this one does, with a simpler story and a truer likely fix."""
    own = [index for index, each in enumerate(steps) if each.actor == detour.move.actor]
    starts = [index for index in own if steps[index].kind == "start"]
    begun = [tag(steps[index]) for index in starts if index < detour.begin][-1:]
    if detour.departure.is_crash:
        # A crash delays its delivery too, and that may be all that matters.
        for rerun in [index for index in starts if index > detour.end + 1][:1]:
            yield from (Departure(each, tag(steps[rerun - 1])) for each in [*begun, detour.departure.move])
        return
    if detour.move.kind in ("load", "commit"):
        # If the delivery may as well start late, the fault is in the order, and not in an overlap.
        yield from (replace(detour.departure, move=each) for each in begun)
    # The delivery that overtakes runs to its end.
    rival = steps[detour.end - 1].actor
    yield replace(detour.departure, until=tag(next(each for each in reversed(steps) if each.actor == rival)))
    # Holds that end sooner. A short one may fail where a longer one passes, so each of those is tried.
    ends = [
        end
        for end in range(detour.begin + 1, detour.end)
        if steps[end].actor != steps[end - 1].actor or steps[end].kind == "start"
    ]
    halved = [ends[-(len(ends) >> shift)] for shift in range(1, len(ends).bit_length())]
    yield from (
        replace(detour.departure, until=tag(steps[end - 1])) for end in [*ends[:_SHORT_HOLDS], *halved]
    )
