"""What an exception that comes out of user code means."""

import asyncio
from dataclasses import FrozenInstanceError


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
