"""Behaviors: the user's wrappers around every call of a handler."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any


@dataclass(frozen=True, slots=True)
class Call:
    """What a behavior wraps: one attempt of the named handler at one message."""

    message: Any
    handler: str
    context: Any  # the Context that the handler gets; the engine sits below that class


Behavior = Callable[[Call, Callable[[], Awaitable[Any]]], Awaitable[Any]]


def through(
    behaviors: Sequence[Behavior], call: Call, innermost: Callable[[], Awaitable[Any]]
) -> Awaitable[Any]:
    """Run `innermost` inside `behaviors`, of which the first is outermost."""
    proceed = innermost
    for behavior in reversed(behaviors):
        proceed = partial(behavior, call, proceed)
    return proceed()
