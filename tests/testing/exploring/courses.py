"""Runs a scenario on chosen courses, without the search."""

import random

from postroom.storage.sqlite.temporary import reusing_files
from postroom.testing.exploring.course import Course, following


def plain(moves):
    return moves[0]


def at_random(seed):
    return random.Random(seed).choice


async def run(scenario, choose=plain, crashes=0):
    """Returns the scenario's result and its course."""
    with following(Course(choose, crashes)) as course:
        return await scenario(), course


async def every_course(scenario, crashes=0):
    """The result of each course that there is."""
    with reusing_files():
        return await _walk(scenario, crashes)


async def _walk(scenario, crashes):
    results, prefix = [], []
    while True:
        rest = iter(prefix)
        result, course = await run(scenario, lambda moves, rest=rest: moves[next(rest, 0)], crashes)
        results.append(result)
        pairs = [
            (moves.index(move), len(moves)) for move, moves in zip(course.taken, course.offered, strict=True)
        ]
        while pairs and pairs[-1][0] == pairs[-1][1] - 1:
            pairs.pop()
        if not pairs:
            return results
        prefix = [index for index, _ in pairs]
        prefix[-1] += 1
