"""`RetryLater`: a handler puts its delivery off, until it succeeds or its time to give up has come."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

from postroom.engine.attempt import Attempt
from postroom.engine.errors import PermanentFailure, Postpone
from postroom.engine.runtime import Runtime
from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError, PostroomError, Unavailable
from postroom.storage import queue
from postroom.storage.database import Database
from postroom.storage.progress import read_deferrals
from postroom.telemetry.redaction import with_advice
from postroom.wiring.limits import BY_SEPARATOR, Limit

logger = logging.getLogger("postroom")

T = TypeVar("T")

_LONGEST_DELAY = 100 * 365 * 86400  # keeps every due time within what the databases can store
_REMEMBERED = 10.0  # seconds, by when a claim has started or was given back
_GIVE_UP_ADVICE = "It was deferred for as long as its RetryLater's give_up allows."


class RetryLater(PostroomError):
    """Raise it in a handler to drop its unit of work and run again after `delay`, using no attempt.

    The delivery keeps its keys, shows as `deferred` with the `reason`, and is a timer to `Bus.drain` and the
    harnesses. `give_up` after its first deferral it is a dead letter, even in the middle of a delay. With
    `give_up=None` it may be deferred for ever.

    With `limit`, one of the handler's own, nothing else starts under that limit, for this message's `by`
    value, until `delay` has passed. That suits the Retry-After of a 429.
    """

    delay: float
    """Seconds until it runs again."""
    reason: str
    """Why, for people. The first 8,000 characters are recorded."""
    limit: Limit | None
    """The limit that is closed meanwhile."""
    give_up: float | None
    """Seconds from the delivery's first deferral until it is a dead letter."""

    def __init__(
        self,
        delay: Duration,
        reason: str = "",
        *,
        limit: Limit | None = None,
        give_up: Duration | None = 86400,
    ) -> None:
        self.delay = seconds(delay, "RetryLater's delay")
        if self.delay > _LONGEST_DELAY:
            raise ConfigurationError(f"RetryLater's delay must be at most 100 years, not {self.delay:g} s.")
        if not isinstance(limit, Limit | None):
            raise ConfigurationError(
                f"RetryLater's limit must be a Limit from the handler's limits=, not {limit!r:.80}."
            )
        self.reason = str(reason)
        self.limit = limit
        self.give_up = None if give_up is None else seconds(give_up, "RetryLater's give_up")
        super().__init__(self.delay, self.reason)

    def __str__(self) -> str:
        return self.reason or f"It asked to run again after {self.delay:g} s."


class Defer(Postpone):
    """What a RetryLater comes to.

    `time_left` is for the deliveries whose time runs out within `delay`. They are then overdue, and give up.
    """

    def __init__(self, reason: str, delay: float, time_left: Mapping[int, float]) -> None:
        super().__init__(reason, delay)
        self.time_left = time_left


class JustClosed:
    """The keys of the limits that this bus has just closed, under which it may have claims from before."""

    def __init__(self, runtime: Runtime) -> None:
        self._now = runtime.database.now
        self._until: OrderedDict[str, datetime] = OrderedDict()

    def add(self, key: str, delay: float) -> None:
        now = self._now()
        while self._until and next(iter(self._until.values())) <= now:
            self._until.popitem(last=False)
        self._until[key] = max(self._until.pop(key, now), now + timedelta(seconds=min(delay, _REMEMBERED)))

    def require_open(self, keys: Sequence[str]) -> None:
        """Send a claim back to its lane if it was admitted before one of its limits was closed."""
        for key in keys:
            if key in self._until and self._until[key] > self._now():
                raise Postpone("A deferral closed its limit before it could start.", 0)


async def deferral(attempt: Attempt, request: RetryLater, deliveries: Sequence[int]) -> Exception:
    """Close the request's limit, and return the error that ends the attempt: a Defer, or a failure."""
    database = attempt.runtime.database
    try:
        if request.limit is not None:
            await _close(attempt, request.limit, request.delay)
        time_left: dict[int, float] = {}
        if request.give_up is not None:
            earlier = await _through_outages(attempt, partial(read_deferrals, database, deliveries))
            for id in deliveries:
                left = request.give_up - (earlier[id].age if id in earlier else 0)
                if left < request.delay or left <= 0:
                    time_left[id] = max(left, 0)
        if len(deliveries) == 1 and 0 in time_left.values():
            raise _given_up(str(request)) from request
        return Defer(str(request), request.delay, time_left)
    except Exception as error:
        return error


async def require_time_left(attempt: Attempt) -> None:
    """Fail an overdue delivery if what has run out is its time to be deferred."""
    delivery = attempt.claim.delivery
    failures = await attempt.read(given_up(attempt.runtime.database, [delivery]))
    if delivery in failures:
        raise failures[delivery]


async def given_up(database: Database, overdue: Sequence[int]) -> dict[int, PermanentFailure]:
    """The failure of each of these deliveries whose time to be deferred has run out."""
    return {id: _given_up(each.reason) for id, each in (await read_deferrals(database, overdue)).items()}


def _given_up(reason: str) -> PermanentFailure:
    return with_advice(PermanentFailure(f"{_GIVE_UP_ADVICE} The last reason: {reason}"), _GIVE_UP_ADVICE)


async def _close(attempt: Attempt, limit: Limit, delay: float) -> None:
    key = _limit_key(attempt, limit)
    attempt.runtime.part(JustClosed).add(key, delay)
    await _through_outages(attempt, partial(queue.close_limit, attempt.runtime.database, key, delay))
    scope = "" if limit.by is None else ", for one value of its `by`"  # which is a message's data
    logger.warning("%s has closed the limit %r for %g s%s", attempt.handler.name, limit.name, delay, scope)


def _limit_key(attempt: Attempt, limit: Limit) -> str:
    """The key under which `limit` counts the attempt's message, as it was before the handler had it."""
    handler = attempt.handler
    if limit not in handler.limits:
        own = f"Its limits are {list(handler.limits)}" if handler.limits else "It has no limits"
        raise with_advice(
            PermanentFailure(
                f"{handler.name} raised RetryLater with {limit!r}, which is not its own. {own}. "
                "Add that one to its limits=, or leave out limit=."
            )
        )
    keys = handler.limit_keys(attempt.runtime.wiring.decode(attempt.stored))
    return next(key for key in keys if key.partition(BY_SEPARATOR)[0] == limit.name)


async def _through_outages(attempt: Attempt, call: Callable[[], Awaitable[T]]) -> T:
    """Wait for the database, as a commit does. Giving up would run the handler again before its delay."""
    while True:
        try:
            return await call()
        except Unavailable:
            await asyncio.sleep(attempt.runtime.database.timings.poll_interval)
