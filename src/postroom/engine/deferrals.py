"""`RetryLater`: a handler puts its delivery off, until it succeeds or its time to give up has come."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from postroom.engine.attempt import Attempt
from postroom.engine.errors import PermanentFailure, Postpone
from postroom.model.codec import codec_for
from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError, PostroomError, Unavailable
from postroom.storage.progress import read_deferral
from postroom.telemetry.redaction import with_advice
from postroom.wiring.limits import BY_SEPARATOR, Limit

T = TypeVar("T")

_LONGEST_DELAY = 100 * 365 * 86400  # keeps every due time within what the databases can store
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
    """What a RetryLater comes to. If it `is_last`, the delivery is overdue after `delay`, and gives up."""

    def __init__(self, reason: str, delay: float, *, is_last: bool) -> None:
        super().__init__(reason, delay)
        self.is_last = is_last


async def deferral(attempt: Attempt, request: RetryLater) -> Exception:
    """Close the request's limit, and return the error that ends the attempt: a Defer, or a failure."""
    database = attempt.runtime.database
    try:
        if request.limit is not None:
            _limit_key(attempt, request.limit)
        left = math.inf
        if request.give_up is not None:
            earlier = await _through_outages(
                attempt, partial(read_deferral, database, attempt.claim.delivery)
            )
            left = request.give_up - (earlier.age if earlier else 0)
        if left <= 0:
            raise _given_up(str(request)) from request
        return Defer(str(request), min(request.delay, left), is_last=request.delay > left)
    except Exception as error:
        return error


async def require_time_left(attempt: Attempt) -> None:
    """Fail an overdue delivery if what has run out is its time to be deferred."""
    if earlier := await attempt.read(read_deferral(attempt.runtime.database, attempt.claim.delivery)):
        raise _given_up(earlier.reason)


def _given_up(reason: str) -> PermanentFailure:
    return with_advice(PermanentFailure(f"{_GIVE_UP_ADVICE} The last reason: {reason}"), _GIVE_UP_ADVICE)


def _limit_key(attempt: Attempt, limit: Limit) -> str:
    """The key under which `limit` counts the attempt's message, as it was before the handler had it."""
    handler, stored = attempt.handler, attempt.stored
    if limit not in handler.limits:
        own = f"Its limits are {list(handler.limits)}" if handler.limits else "It has no limits"
        raise with_advice(
            PermanentFailure(
                f"{handler.name} raised RetryLater with {limit!r}, which is not its own. {own}. "
                "Add that one to its limits=, or leave out limit=."
            )
        )
    message = codec_for(attempt.runtime.wiring.types[stored.name]).decode(stored.payload, stored.version)
    keys = handler.limit_keys(message, attempt.envelope)
    return next(key for key in keys if key.partition(BY_SEPARATOR)[0] == limit.name)


async def _through_outages(attempt: Attempt, call: Callable[[], Awaitable[T]]) -> T:
    """Wait for the database, as a commit does. Giving up would run the handler again before its delay."""
    while True:
        try:
            return await call()
        except Unavailable:
            await asyncio.sleep(attempt.runtime.database.timings.poll_interval)
