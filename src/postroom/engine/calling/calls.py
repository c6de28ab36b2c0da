"""Behaviors: the user's wrappers around every call of a handler."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from postroom.context import Context


@dataclass(frozen=True, slots=True)
class Call:
    """What a behavior wraps: one attempt of one handler at one message. It is the first argument."""

    message: Any
    """The command or event; for an activity, the document."""
    handler: str
    """The handler's name; for a saga, that of the step, as in `"Checkout.paid"`."""
    context: "Context"
    """The same `Context` that the handler gets."""


Behavior = Callable[[Call, Callable[[], Awaitable[Any]]], Awaitable[Any]]
"""An `async def behavior(call, call_next)` that goes around an attempt. See `Module.behavior`."""


def through(
    behaviors: Sequence[Behavior], call: Call, innermost: Callable[[], Awaitable[Any]]
) -> Awaitable[Any]:
    """Run `innermost` inside `behaviors`, of which the first is outermost."""
    proceed = innermost
    for behavior in reversed(behaviors):
        proceed = partial(behavior, call, proceed)
    return proceed()
