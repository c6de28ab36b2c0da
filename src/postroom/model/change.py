"""An event together with its place in a stream and in the log."""

from dataclasses import dataclass, field
from typing import Any

from postroom.model.envelope import Envelope


@dataclass(slots=True)
class Change:
    """An event with its place: what an aggregate emits, and what a subscriber receives.

    An `EventSource` of your own makes one as `Change(event)`. The store fills in the rest.
    """

    event: Any
    """The event, as an instance of its class."""
    version: int | None = None
    """Its number in its stream, from 1. `None` for an event that was published and not emitted."""
    envelope: Envelope | None = field(default=None, kw_only=True)
    """Its id, time, actor and causes. `None` until it is saved."""
    stream: str | None = field(default=None, kw_only=True)
    """`"<aggregate's name>/<id>"`, or `None` for an event that was published and not emitted."""
    position: int | None = field(default=None, kw_only=True)
    """Its place in the log, for use as a `cursor`. `None` where it is not known or there is no one order."""
