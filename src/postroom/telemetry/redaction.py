"""Exceptions without their texts, which may quote a message."""

import os
import traceback
from collections.abc import Iterator
from typing import TypeVar

from postroom.model import errors

E = TypeVar("E", bound=BaseException)

_ADVICE = "_postroom_advice"


def shows_values() -> bool:
    return os.environ.get("POSTROOM_LOG_VALUES", "").lower() in ("1", "true")


def type_name(error: BaseException) -> str:
    """The exception's qualified name. A private class of postroom's is shown as its public base."""
    cls = type(error)
    if cls.__module__.startswith("postroom.") and not cls.__module__.startswith("postroom.demo."):
        public = next((each for each in cls.__mro__ if each.__module__ == errors.__name__), errors.Failed)
        return f"postroom.{public.__name__}"
    return cls.__qualname__ if cls.__module__ == "builtins" else f"{cls.__module__}.{cls.__qualname__}"


def with_advice(error: E, advice: str | None = None) -> E:
    """Attaches a text that quotes no user data, and so is always logged. The default is the error's own."""
    vars(error)[_ADVICE] = advice or str(error)
    return error


def advice_of(error: BaseException) -> str | None:
    return vars(error).get(_ADVICE)


def headline(error: BaseException) -> str:
    return f"{type_name(error)}: {advice}" if (advice := advice_of(error)) else type_name(error)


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
    """The formatted traceback, or None if formatting fails, as when the exception's __getattr__ raises."""
    try:
        return "".join(traceback.format_exception(error))
    except Exception:
        return None


def outline(error: BaseException) -> str:
    """A traceback of frames, types and advice alone, causes first."""
    parts = [
        f"Traceback (most recent call last):\n{''.join(traceback.format_tb(each.__traceback__))}"
        + headline(each)
        for each in chain(error)
    ]
    return "\n\nThat led to:\n\n".join(reversed(parts))
