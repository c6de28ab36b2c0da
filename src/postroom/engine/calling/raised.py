"""What an exception that comes out of user code means."""

import asyncio
import re
from dataclasses import FrozenInstanceError

# Python's own words for the two mistakes with `await`, which say nothing of the fix. They vary by version.
_ADVICE = {
    re.compile(r"object \w+ can't be used in 'await' expression|'\w+' object can't be awaited"): (
        "Remove that `await`: of the Context's methods, only load and load_all take one."
    ),
    re.compile(r"'coroutine' object (has no attribute '\w+'|is not subscriptable)"): (
        "Put `await` before the call that gave it. For ctx.load in a `def` handler, use ctx.load_sync."
    ),
}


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
