"""Keeps a worker's starts to the times that ticks have booked under rate limits.

A start may come a little after its time. So the pace is that of `rate` starts in `per` and a margin, and a
start that is later than the margin allows is booked anew. Then no span of `per` holds more than `rate`.
"""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator

from postroom.model.durations import MICROSECONDS, whole_microseconds
from postroom.storage import queue
from postroom.storage.database import Database
from postroom.storage.rows import Claim, LimitBounds
from postroom.wiring.limits import BY_SEPARATOR, Limit

# Seconds ahead that a tick books starts, so that a high rate needs no tick for each.
_LOOKAHEAD = 0.04
# The margin as a part of `per`, and its least and most seconds.
_MARGIN, _MARGIN_RANGE = 0.06, (0.01, 1.0)
# The part of the margin by which a start may be late. The rest is for the error in the database's time.
_LATENESS = 0.75
_CLOCK_READINGS = 32


class Pacer:
    """Under a test clock, which stands still while handlers start, there is no margin and no waiting."""

    def __init__(self, database: Database, limits: Iterable[Limit]) -> None:
        self._database = database
        self._is_real = database.clock is None
        self.lookahead = whole_microseconds(_LOOKAHEAD) if self._is_real else 0
        self.bounds: list[LimitBounds] = []
        self._lateness: dict[str, float] = {}
        self._offsets: deque[float] = deque(maxlen=_CLOCK_READINGS)
        for limit in dict.fromkeys(limits):
            least, most = _MARGIN_RANGE
            margin = min(max(limit.per * _MARGIN, least), most) if self._is_real else 0
            pace = math.ceil(whole_microseconds(limit.per + margin) / limit.rate) if limit.rate else 0
            self.bounds.append(LimitBounds(limit.name, limit.concurrency, pace))
            if limit.rate and self._is_real:
                self._lateness[limit.name] = margin * _LATENESS

    def read_clock(self, now: int) -> None:
        """Note the database's time, from a reply that has just come."""
        self._offsets.append(time.monotonic() - now / MICROSECONDS)

    def local_time(self, booked: int) -> float:
        """A time of the database on this process's monotonic clock, by the quickest recent reply."""
        return booked / MICROSECONDS + min(self._offsets) if self._is_real else 0

    def is_in_time(self, claim: Claim, booked: float) -> bool:
        return time.monotonic() - booked <= self._allowed_lateness(claim)

    def widths(self, claim: Claim) -> Iterator[float]:
        """The spans to book for one try after another. They grow, so that a busy loop gets its start too."""
        yield 0
        width = self._allowed_lateness(claim)
        while True:
            yield width
            width *= 2

    async def book(self, claim: Claim, width: float) -> float:
        """Book one more start, for any moment within `width` seconds, and return the first."""
        assert claim.limits
        first, now = await queue.book_start(self._database, claim.limits, whole_microseconds(width))
        self.read_clock(now)
        return self.local_time(first)

    def _allowed_lateness(self, claim: Claim) -> float:
        names = (key.partition(BY_SEPARATOR)[0] for key in claim.limits or ())
        return min((self._lateness.get(name, math.inf) for name in names), default=math.inf)
