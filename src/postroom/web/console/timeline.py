"""The time axis on which timeline.html draws its rows."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import datetime
from itertools import accumulate, pairwise

_MOST_BREAKS = 3
_BREAK_WIDTH = 18  # percent
_BREAK_RATIO = 3  # of a pause to all shorter ones together
_SHORTEST_BREAK = 1  # seconds


class TimeAxis:
    """Runs from the first of some moments to the last. Give it the start and the end of every row.

    It is linear, except that a pause which dwarfs the rest is drawn short, as a break. Two days of waiting
    for a person would otherwise squeeze all the work into one pixel.
    """

    def __init__(self, moments: Iterable[datetime]) -> None:
        self._moments = sorted(set(moments))
        self.start, self.end = self._moments[0], self._moments[-1]
        pauses = [(later - earlier).total_seconds() for earlier, later in pairwise(self._moments)]
        longest = sorted(range(len(pauses)), key=lambda index: -pauses[index])
        broken, rest = [], sum(pauses)
        for count, index in enumerate(longest[: min(_MOST_BREAKS, len(pauses) - 1)], 1):
            rest -= pauses[index]
            if pauses[index] >= max(_SHORTEST_BREAK, _BREAK_RATIO * rest):
                broken = sorted(longest[:count])
        linear = sum(pause for index, pause in enumerate(pauses) if index not in broken)
        scale = (100 - _BREAK_WIDTH * len(broken)) / (linear or 1)
        widths = (_BREAK_WIDTH if index in broken else pause * scale for index, pause in enumerate(pauses))
        self._places = list(accumulate(widths, initial=0.0))
        self.breaks = [(self._moments[index], self._moments[index + 1]) for index in broken]

    def place(self, moment: datetime) -> float:
        """In percent, of one of its moments."""
        return round(self._places[max(bisect_right(self._moments, moment) - 1, 0)], 2)
