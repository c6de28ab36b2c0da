"""What an exception from a handler means: those by which a step ends its delivery, and the user's own."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import FrozenInstanceError
from typing import Literal

from postroom.model.errors import Reject, describe, leaves, storable

# Seconds until a delivery that met something newer than its worker is offered to the workers again.
DEPLOY_DELAY = 1.0

# Python's text for awaiting what is not awaitable, before and since 3.14.
_NEEDLESS_AWAIT = re.compile(r"object \w+ can't be used in 'await' expression|'\w+' object can't be awaited")

# The skips that the order of deliveries can cause.
SkipCause = Literal["not_started", "saga_finished", "run_finished", "slip_moved_on"]


class Skip(Exception):
    """The delivery ends with nothing done. `cause` is not stored: `explore` chooses its advice by it."""

    def __init__(self, reason: str, cause: SkipCause | None = None) -> None:
        super().__init__(reason)
        self.cause = cause


class Early(Skip):
    """An event is skipped, because what it is for has not started.

    If an attempt with the same handler and first key later `wakes`, that commit turns it into a dead letter
    with the error `once_started`, which holds no key.
    """

    def __init__(self, reason: str, once_started: str) -> None:
        super().__init__(reason, "not_started")
        self.once_started = once_started


class Postpone(Exception):
    """The delivery runs again later, and uses no attempt.

    With `releases_keys` it rejoins its keys' queues at the back. `keys` are for one that was routed without.
    """

    def __init__(
        self, reason: str, delay: float, *, releases_keys: bool = False, keys: tuple[str, ...] | None = None
    ) -> None:
        super().__init__(reason)
        self.delay = delay
        self.releases_keys = releases_keys
        self.keys = keys


class LacksLimits(Postpone):
    """The delivery was routed without some of its handler's limits, and moves to a lane that has them."""

    def __init__(self, lane: int, limits: tuple[str, ...]) -> None:
        super().__init__("It was routed before its handler had its limits.", 0)
        self.lane = lane
        self.limits = limits


class Park(Postpone):
    """The delivery releases its keys until an attempt with its first key `wakes` it, or it is overdue."""

    def __init__(self, reason: str, delay: float) -> None:
        super().__init__(reason, delay, releases_keys=True)


class Split(Exception):
    """A batch failed with `error`. Nothing is recorded, and its messages run again in smaller batches."""

    def __init__(self, error: BaseException) -> None:
        super().__init__()
        self.error = error


class PermanentFailure(Exception):
    """The delivery is a dead letter at once, as no retry would help. Its text is the whole error.

    With `releases_keys` it has no place in its keys' queues: it gives them up whatever hold_keys says, and
    its retry is never out of order.
    """

    def __init__(self, reason: str, *, releases_keys: bool = False) -> None:
        super().__init__(reason)
        self.releases_keys = releases_keys


def explain(error: BaseException) -> tuple[str, str]:
    """The reason and the code that are recorded for an error."""
    if isinstance(error, Reject):  # a subclass, such as a dataclass, need not have run Reject.__init__
        reason = getattr(error, "reason", describe(error))
        return storable(str(reason)), storable(str(getattr(error, "code", "")))
    return storable(str(error)) if isinstance(error, PermanentFailure) else describe(error), ""


def ungrouped(error: BaseException, is_setback: Callable[[BaseException], bool]) -> BaseException:
    """The one error that a group, as from a TaskGroup, stands for. A group with a failure in it stays.

    A setback, after which the work runs again for free, comes before a rejection. Several rejections are one,
    with all their reasons and the first one's code.
    """
    if not isinstance(error, BaseExceptionGroup):
        return original(error)
    errors = [advised(original(each)) for each in leaves(error)]
    if not all(isinstance(each, Reject) or is_setback(each) for each in errors):
        return error
    if setbacks := [each for each in errors if is_setback(each)]:
        return setbacks[0]
    reasons = dict.fromkeys(explain(each)[0] for each in errors)
    return errors[0] if len(reasons) == 1 else Reject("; ".join(reasons), code=explain(errors[0])[1])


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
    """Recover an exception that is a frozen dataclass. contextlib assigns to it, which raises another."""
    replaced = type(error) is FrozenInstanceError and str(error).endswith(
        ("'__traceback__'", "'__context__'")
    )
    return error.__context__ if replaced and error.__context__ is not None else error


def advised(error: BaseException) -> BaseException:
    """`error`, with the fix added to its text if it comes from a needless `await`.

    The Context's methods return a plain str or None, so only Python's text shows this mistake.
    """
    text = error.args[0] if type(error) is TypeError and len(error.args) == 1 else None
    if type(text) is str and _NEEDLESS_AWAIT.fullmatch(text):
        error.args = (
            f"{text}. Remove that `await`: of the Context's methods, only load and load_all take one.",
        )
    return error
