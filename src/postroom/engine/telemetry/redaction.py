"""Exceptions without their texts, which may quote a message."""

import os
import traceback
from collections.abc import Iterator


def shows_values() -> bool:
    return os.environ.get("POSTROOM_LOG_VALUES", "").lower() in ("1", "true")


def type_name(error: BaseException) -> str:
    cls = type(error)
    return cls.__qualname__ if cls.__module__ == "builtins" else f"{cls.__module__}.{cls.__qualname__}"


def chain(error: BaseException) -> Iterator[BaseException]:
    """The error, then all others that its traceback would show."""
    seen, left = set(), [error]
    while left:
        if id(each := left.pop()) in seen:
            continue
        seen.add(id(each))
        yield each
        if each.__cause__ is not None:
            left.append(each.__cause__)
        elif each.__context__ is not None and not each.__suppress_context__:
            left.append(each.__context__)
        if isinstance(each, BaseExceptionGroup):
            left += each.exceptions


def full_traceback(error: BaseException) -> str | None:
    """None if Python cannot format it, as when the exception's __getattr__ raises KeyError."""
    try:
        return "".join(traceback.format_exception(error))
    except Exception:
        return None


def outline(error: BaseException) -> str:
    """A traceback of frames and types alone, causes first."""
    parts = [
        f"Traceback (most recent call last):\n{''.join(traceback.format_tb(each.__traceback__))}"
        + type_name(each)
        for each in chain(error)
    ]
    return "\n\nThat led to:\n\n".join(reversed(parts))
