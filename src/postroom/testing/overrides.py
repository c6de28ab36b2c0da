"""How an app differs under test: no jitter, no deliveries of history, and no listeners."""

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import Any

from postroom.model.envelope import Envelope
from postroom.transports.listening import Listening
from postroom.wiring.handlers import Handler
from postroom.wiring.wiring import Wiring


def apply_overrides(wiring: Wiring, history: Container[str]) -> None:
    """`history` holds the ids of the events that no handler gets."""
    # A listener would move real messages from their queue into a throwaway database.
    wiring.services = [each for each in wiring.services if not isinstance(each, Listening)]
    wiring.handlers = {name: _overridden(handler, history) for name, handler in wiring.handlers.items()}
    wiring.routes = {
        name: tuple(wiring.handlers[each.name] for each in handlers)
        for name, handlers in wiring.routes.items()
    }


def _overridden(handler: Handler, history: Container[str]) -> Handler:
    def compute_keys(message: Any, envelope: Envelope) -> Iterable[str] | None:
        if envelope.id in history:
            return None
        return handler.compute_keys(message, envelope) if handler.compute_keys else ()

    # With jitter, chance would decide whether a timer fires before a retry.
    return replace(handler, jitter=False, compute_keys=compute_keys)
