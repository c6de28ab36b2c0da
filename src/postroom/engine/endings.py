"""The ways in which an attempt ends, as the units that record them."""

import asyncio
import logging
import math
import re
from dataclasses import FrozenInstanceError
from typing import Any

from postroom.engine.attempt import Attempt
from postroom.engine.outbox import Outbox
from postroom.model.codec import encode_result
from postroom.model.errors import Reject, Unavailable, describe, storable
from postroom.model.messages import CommandFailed, Event, result_type, stored_name
from postroom.model.retry import backoff
from postroom.storage.rows import Finish, Unit
from postroom.telemetry.redaction import full_traceback, outline, with_advice

# Python's own words for the two mistakes with `await`, which say nothing of the fix. They vary by version.
_ADVICE = {
    re.compile(r"object \w+ can't be used in 'await' expression|'\w+' object can't be awaited"): (
        "Remove that `await`: of the Context's methods, only load and load_all take one."
    ),
    re.compile(r"'coroutine' object (has no attribute '\w+'|is not subscriptable)"): (
        "Put `await` before the call that gave it. For ctx.load in a `def` handler, use ctx.load_sync."
    ),
}

logger = logging.getLogger("postroom")

# Seconds until a delivery that met something newer than its worker is offered to the workers again.
DEPLOY_DELAY = 1.0
_OUTAGE_DELAY = 0.5
_TRACEBACK_LENGTH = 32_000

NO_RESULT = object()  # returned for a command whose result, of whatever type, is not known here


def is_interruption(error: BaseException) -> bool:
    """Whether the running task is being stopped. Anything else, even a CancelledError, is a failure."""
    if isinstance(error, asyncio.CancelledError):
        task = asyncio.current_task()
        return task is None or task.cancelling() > 0
    return isinstance(error, KeyboardInterrupt) or is_closing(error)


def is_closing(error: BaseException) -> bool:
    """Whether the coroutine that caught it is being closed. Python raises that in its very frame."""
    return isinstance(error, GeneratorExit) and not (error.__traceback__ and error.__traceback__.tb_next)


def original(error: BaseException) -> BaseException:
    """contextlib assigns to an exception that passes through it, and so replaces a frozen dataclass."""
    replaced = type(error) is FrozenInstanceError and str(error).endswith(
        ("'__traceback__'", "'__context__'")
    )
    return error.__context__ if replaced and error.__context__ is not None else error


def advised(error: BaseException) -> BaseException:
    """`error`, with the fix added to its text if it comes from a missing or a needless `await`."""
    if type(error) in (TypeError, AttributeError) and len(error.args) == 1 and type(error.args[0]) is str:
        for pattern, advice in _ADVICE.items():
            if pattern.fullmatch(error.args[0]):
                error.args = (f"{error.args[0]}. {advice}",)
    return error


class Skip(Exception):
    """The delivery ends with nothing done."""


class Postpone(Exception):
    """The delivery runs again later, and uses no attempt.

    With `releases_keys` it joins the back of its lines, which are those of `keys` if it had none.
    """

    def __init__(
        self, reason: str, delay: float, *, releases_keys: bool = False, keys: tuple[str, ...] | None = None
    ) -> None:
        super().__init__(reason)
        self.delay = delay
        self.releases_keys = releases_keys
        self.keys = keys


class Park(Postpone):
    """The delivery steps out of line until an attempt with its first key `wakes` it, or it is overdue."""

    def __init__(self, reason: str, delay: float) -> None:
        super().__init__(reason, delay, releases_keys=True)


class PermanentFailure(Exception):
    """The delivery is a dead letter at once, as no retry would help. Its text is the whole error.

    With `releases_keys` it gives up its keys, whatever hold_keys says.
    """

    def __init__(self, reason: str, *, releases_keys: bool = False) -> None:
        super().__init__(reason)
        self.releases_keys = releases_keys


async def commit_outcome(attempt: Attempt, worker: str, outcome: Unit | BaseException) -> Unit:
    """Commits the unit of a success, or the one that records an error, and waits out any outage."""
    unit = outcome if isinstance(outcome, Unit) else failed(attempt, worker, outcome)
    if loan := attempt.loan:
        if loan.is_open and unit.finish and unit.finish.state == "done":
            await loan.commit(unit)
            return unit
        await loan.end()
    await attempt.runtime.committer.commit(unit, math.inf)
    return unit


def succeeded(attempt: Attempt, worker: str, message: object, result: object) -> Unit:
    """Raises InvalidMessage if a command's result cannot be stored."""
    if result is not None and isinstance(result, Event) and result is not message:
        _require_published(attempt, message, result)
    has_result = attempt.stored.kind == "command" and result is not NO_RESULT
    text = encode_result(type(message), result) if has_result else None
    claim, unit = attempt.claim, attempt.unit
    unit.finish = Finish(
        claim.delivery, worker, claim.ticket, "done", attempt.number, result=text, wake=attempt.wakes
    )
    return unit


def _require_published(attempt: Attempt, message: object, event: Event) -> None:
    """An event that is only returned reaches no handler. A command may declare one as its result."""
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
    """What ended the attempt. An outage stays free, though a TaskGroup or an `except` has disguised it."""
    if attempt.setback is not None:
        return attempt.setback
    if isinstance(error, BaseExceptionGroup):
        causes = [root_cause(attempt, each) for each in error.exceptions]
        if all(isinstance(each, Unavailable) for each in causes):
            return causes[0]
    return advised(original(error))


def failed(attempt: Attempt, worker: str, error: BaseException) -> Unit:
    """Whatever the error holds, this can be stored. All that the attempt did is left out."""
    claim = attempt.claim
    free = Finish(claim.delivery, worker, claim.ticket, "retrying", claim.attempts)
    if isinstance(error, Skip):
        return Unit(finish=free._replace(state="skipped", error=storable(str(error))))
    if isinstance(error, Postpone):
        later = free._replace(
            state="parked" if isinstance(error, Park) else "retrying",
            error=storable(str(error)),
            delay=error.delay,
        )
        return Unit(finish=later._replace(releases_keys=error.releases_keys, keys=error.keys))
    if isinstance(error, Unavailable):
        return Unit(finish=free._replace(error=describe(error), delay=_OUTAGE_DELAY))
    if isinstance(error, Reject):
        reason, code = explain(error)
        return _told(
            attempt, free._replace(state="rejected", attempts=attempt.number, error=reason, code=code)
        )
    return _charged(attempt, free, error)


def explain(error: BaseException) -> tuple[str, str]:
    """The reason and the code that are recorded for an error."""
    if isinstance(error, Reject):  # a subclass, such as a dataclass, need not have run Reject.__init__
        reason = getattr(error, "reason", describe(error))
        return storable(str(reason)), storable(str(getattr(error, "code", "")))
    return storable(str(error)) if isinstance(error, PermanentFailure) else describe(error), ""


def _charged(attempt: Attempt, finish: Finish, error: BaseException) -> Unit:
    handler, number, hopeless = attempt.handler, attempt.number, isinstance(error, PermanentFailure)
    traceback = full_traceback(error) or outline(error)
    finish = finish._replace(
        attempts=min(number, handler.retry.attempts),
        error=explain(error)[0],
        traceback=storable(traceback[-_TRACEBACK_LENGTH:], 6 * _TRACEBACK_LENGTH),
    )
    subject = (handler.name, attempt.stored.name, attempt.stored.id)
    if number < handler.retry.attempts and not hopeless:
        delay = backoff(
            handler.retry, number, jitter=handler.jitter, timings=attempt.runtime.database.timings
        )
        logger.warning("%s failed on %s %r, and runs again in %.1f s", *subject, delay, exc_info=error)
        return Unit(finish=finish._replace(delay=delay))
    logger.error("%s failed on %s %r, which is now a dead letter", *subject, exc_info=error)
    releases_keys = not handler.hold_keys or (isinstance(error, PermanentFailure) and error.releases_keys)
    return _told(attempt, finish._replace(state="dead", releases_keys=releases_keys))


def _told(attempt: Attempt, finish: Finish) -> Unit:
    """With CommandFailed, if it is a command that ends so."""
    stored = attempt.stored
    outbox = Outbox(None, attempt.runtime.database.now(), stored.envelope())
    if stored.kind == "command":
        rejected = finish.state == "rejected"
        reason, code = finish.error or "", finish.code or ""
        outbox.add(
            CommandFailed(stored.id, stored.name, "rejected" if rejected else "failed", reason, code), {}
        )
    outbox.unit.finish = finish
    return outbox.unit
