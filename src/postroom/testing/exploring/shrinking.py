"""Makes a failing run simpler: fewer departures first, and then shorter holds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from postroom.testing.exploring.course import Course
from postroom.testing.exploring.departures import Departure, Plan, find_detours, plan_of, steps_of, tag

MAX_SHRINKING_RUNS = 300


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
    last_moves = {each.actor: each for each in steps}
    for index, detour in enumerate(detours):
        if detour.departure.is_crash:
            continue
        # The story is simpler if the delivery that overtakes runs to its end.
        whole = replace(detour.departure, until=tag(last_moves[steps[detour.end - 1].actor]))
        yield (*plan[:index], whole, *plan[index + 1 :])
        cut = (detour.end - detour.begin) // 2
        ends = [detour.end - (cut >> shift) for shift in range(cut.bit_length())]
        # Holding for less may pass where holding for much less fails, so short holds are tried in full.
        for end in [*ends[:-3], *range(detour.begin + 1, min(detour.end, detour.begin + 12)), *ends[-3:]]:
            shorter = replace(detour.departure, until=tag(steps[end - 1]))
            yield (*plan[:index], shorter, *plan[index + 1 :])
