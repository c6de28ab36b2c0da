"""What an app accepts from outside."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from postroom.engine.wiring.catalog import qualified, sendable
from postroom.model.cloudevents import CloudEvent
from postroom.model.envelope import Envelope, Receipt
from postroom.model.messages import Message, stored_aliases, stored_name

if TYPE_CHECKING:
    from postroom.engine.runtime import Runtime

# How a feature takes in a type of event of its own. It commits by itself, so such an event comes alone.
Intake = Callable[["Runtime", CloudEvent, Envelope], Awaitable[Receipt]]


def name_exposed(
    classes: Iterable[type[Message]], known: Mapping[str, type[Message]], mistakes: list[str]
) -> dict[str, type[Message]]:
    """By stored name and by alias. A base class of events stands for its subclasses too."""
    exposed: dict[str, type[Message]] = {}
    for cls in (each for given in classes for each in sendable(given, mistakes)):
        for name in (stored_name(cls), *stored_aliases(cls)):
            if (other := exposed.setdefault(name, known.get(name, cls))) is not cls:
                mistakes.append(
                    f"{qualified(cls)} is exposed as {name!r}, which is also the name of {qualified(other)}. "
                    "Expose that class, or give one of them another name=."
                )
    return exposed
