"""Builds the unit of work that records how an attempt ended: done, skipped, retried, rejected or dead."""

import logging
from typing import Any

from postroom.engine.attempt import Attempt
from postroom.engine.deferrals import Defer, RetryLater
from postroom.engine.errors import (
    Early,
    LacksLimits,
    Park,
    PermanentFailure,
    Postpone,
    Skip,
    advised,
    explain,
    ungrouped,
)
from postroom.engine.notices import command_failed, with_notices
from postroom.engine.outages import back_off
from postroom.engine.suspension import SUSPEND
from postroom.model.codec import encode_result
from postroom.model.errors import Reject, describe, storable
from postroom.model.messages import Event, result_type, stored_name
from postroom.model.retry import backoff
from postroom.storage.rows import Finish, Unit
from postroom.telemetry.redaction import full_traceback, outline, with_advice

logger = logging.getLogger("postroom")

_TRACEBACK_LENGTH = 32_000

NO_RESULT = object()  # returned for a command whose result, of whatever type, is not known here


def succeeded(attempt: Attempt, message: object, result: object) -> Unit:
    """The attempt's unit, marked done. Raises InvalidMessage if a command's result cannot be stored."""
    if result is not None and isinstance(result, Event) and result is not message:
        require_published(attempt, message, result)
    has_result = attempt.stored.kind == "command" and result is not NO_RESULT and result is not SUSPEND
    text = encode_result(type(message), result) if has_result else None
    claim, unit = attempt.claim, attempt.unit
    unit.finish = Finish(
        claim.delivery, attempt.worker, claim.ticket, "done", attempt.number, result=text, wake=attempt.wakes
    )
    if result is SUSPEND:
        unit.finish = unit.finish._replace(state="suspended", releases_keys=True)
        return unit
    return unit if attempt.handler.batch else with_notices(attempt, unit)  # a batch's step has added them


def require_published(attempt: Attempt, message: object, event: Event) -> None:
    """Fail a handler that returns an event without publishing it, unless that is its command's result."""
    is_command, name = attempt.stored.kind == "command", type(event).__name__
    if is_command and result_type(type(message)) is not Any:
        return
    if all(each.name != stored_name(type(event)) for each in attempt.unit.messages):
        other = f" If it is the result, derive the command from Command[{name}]." if is_command else ""
        raise with_advice(
            PermanentFailure(
                f"{attempt.handler.name} returned the event {name}, which does not publish it. "
                f"Use ctx.publish.{other}"
            )
        )


def root_cause(attempt: Attempt, error: BaseException) -> BaseException:
    """The error to record. An outage that a TaskGroup or an `except` wrapped is unwrapped, to stay free."""
    if attempt.read_error is not None:
        return attempt.read_error
    return advised(
        ungrouped(error, lambda each: isinstance(each, Postpone | RetryLater) or attempt.is_outage(each))
    )


def failed(attempt: Attempt, error: BaseException) -> Unit:
    """The unit that records an error, with nothing that the attempt did. Any error can be stored so."""
    claim = attempt.claim
    retry = Finish(claim.delivery, attempt.worker, claim.ticket, "retrying", claim.attempts)
    if isinstance(error, Skip):
        attempt.refusal = error.cause
        early_error = storable(error.once_started) if isinstance(error, Early) else None
        skipped = retry._replace(state="skipped", error=storable(str(error)), early_error=early_error)
        return with_notices(attempt, Unit(finish=skipped))
    if isinstance(error, Defer):
        deferred = retry._replace(state="deferred", error=storable(str(error)))
        delay = error.time_left.get(claim.delivery, error.delay)
        return Unit(finish=deferred._replace(delay=delay, overdue=claim.delivery in error.time_left))
    if isinstance(error, Postpone):
        later = retry._replace(
            state="parked" if isinstance(error, Park) else "retrying",
            error=storable(str(error)),
            delay=error.delay,
        )
        if isinstance(error, LacksLimits):
            later = later._replace(lane=error.lane, limits=error.limits)
        return Unit(finish=later._replace(releases_keys=error.releases_keys, keys=error.keys))
    if attempt.is_outage(error):
        reason = describe(error)
        return Unit(finish=retry._replace(error=reason, delay=back_off(attempt, error, reason)))
    if isinstance(error, Reject):
        reason, code = explain(error)
        return _final_unit(
            attempt, retry._replace(state="rejected", attempts=attempt.number, error=reason, code=code)
        )
    return _failed_attempt(attempt, retry, error)


def _failed_attempt(attempt: Attempt, finish: Finish, error: BaseException) -> Unit:
    """Use up one attempt: schedule a retry, or make a dead letter if none is left or none would help."""
    handler, number, is_permanent = attempt.handler, attempt.number, isinstance(error, PermanentFailure)
    traceback = full_traceback(error) or outline(error)
    finish = finish._replace(
        attempts=min(number, handler.retry.attempts),
        error=explain(error)[0],
        traceback=storable(traceback[-_TRACEBACK_LENGTH:], 6 * _TRACEBACK_LENGTH),
    )
    subject = (handler.name, attempt.stored.name, attempt.stored.id)
    if number < handler.retry.attempts and not is_permanent:
        delay = backoff(
            handler.retry, number, jitter=handler.jitter, timings=attempt.runtime.database.timings
        )
        logger.warning("%s failed on %s %r, and runs again in %.1f s", *subject, delay, exc_info=error)
        return Unit(finish=finish._replace(delay=delay))
    logger.error("%s failed on %s %r, which is now a dead letter", *subject, exc_info=error)
    has_place = not (isinstance(error, PermanentFailure) and error.releases_keys)
    releases_keys = not (handler.hold_keys and has_place)
    dead = finish._replace(state="dead", releases_keys=releases_keys, loses_place=has_place and releases_keys)
    return _final_unit(attempt, dead)


def _final_unit(attempt: Attempt, finish: Finish) -> Unit:
    """Build the final unit of work, adding CommandFailed for a rejected or dead command."""
    unit = Unit(finish=finish)
    if attempt.stored.kind == "command":
        unit.messages = command_failed(
            attempt.stored.envelope(),  # not the attempt's, which its handler may have changed
            "rejected" if finish.state == "rejected" else "failed",
            finish.error or "",
            finish.code or "",
            attempt.runtime.database.now(),
        )
    return with_notices(attempt, unit)
