"""Makes a failing run simpler: fewer departures first, and then shorter holds."""

from collections.abc import Iterator
from dataclasses import replace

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
        while len(tried) <= MAX_SHRINKING_RUNS:
            tried.add(plan_of(self.best))
            plan = next((each for each in _simpler(self.best) if each not in tried), None)
            if plan is None:
                return
            tried.add(plan)
            yield plan


def _size(course: Course) -> tuple[int, int, int]:
    """Departures, then crashes, then the moves for which the holds last."""
    detours = find_detours(course)
    crashes = sum(each.departure.is_crash for each in detours)
    return len(detours), crashes, sum(each.end - each.begin for each in detours)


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
        cut = (detour.end - detour.begin) // 2
        ends = [detour.end - (cut >> shift) for shift in range(cut.bit_length())]
        # Holding for less may pass where holding for much less fails, so short holds are tried in full.
        for end in [*ends[:-3], *range(detour.begin + 1, min(detour.end, detour.begin + 12)), *ends[-3:]]:
            shorter = replace(detour.departure, until=tag(steps[end - 1]))
            yield (*plan[:index], shorter, *plan[index + 1 :])
