"""Spaces out, and logs, the runs of a delivery that meets outages which use no attempt."""

import logging
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from postroom.engine.attempt import Attempt
from postroom.engine.deferrals import RetryLater
from postroom.engine.errors import ungrouped
from postroom.engine.runtime import Runtime
from postroom.model.errors import Unavailable
from postroom.model.retry import Retry, backoff
from postroom.model.transport import RetryAfter

logger = logging.getLogger("postroom")

_BACKOFF = Retry(delay=0.5, factor=2, max_delay=15)
_REMEMBERED = 100_000  # deliveries; one that is forgotten begins again with the shortest delay


class OutageCounts:
    """How many outages each delivery has met on this bus. It is not stored, as the database may be away."""

    def __init__(self, runtime: Runtime) -> None:
        self._counts: OrderedDict[int, int] = OrderedDict()

    def add(self, delivery: int) -> int:
        count = self._counts[delivery] = self._counts.pop(delivery, 0) + 1
        if len(self._counts) > _REMEMBERED:
            self._counts.popitem(last=False)
        return count


@contextmanager
def transport_errors() -> Iterator[None]:
    """Goes around a call of a transport, so that a rejection or a setback counts inside a group too."""
    try:
        yield
    except BaseExceptionGroup as group:
        if (error := ungrouped(group, lambda each: isinstance(each, Unavailable | RetryLater))) is group:
            raise
        raise error from error.__cause__


def back_off(attempt: Attempt, outage: Unavailable, reason: str) -> float:
    """Log `reason`, which must hold no secret, and return the seconds until the delivery runs again."""
    handler, stored = attempt.handler, attempt.stored
    if isinstance(outage, RetryAfter):
        delay = outage.delay
    else:
        count = attempt.runtime.part(OutageCounts).add(attempt.claim.delivery)
        delay = backoff(_BACKOFF, count, jitter=handler.jitter)
    logger.warning(
        "%s met an outage on %s %r, and runs again in %.1f s without using an attempt: %s",
        *(handler.name, stored.name, stored.id, delay, reason),
    )
    return delay
