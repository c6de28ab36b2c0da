"""Delayed events that an instance sends to itself."""

from collections.abc import Mapping
from typing import Any

from postroom.engine.calling.attempt import Attempt
from postroom.engine.outbox import not_a_message
from postroom.model.codec import codec_for
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.messages import Event, stored_name


def new_timeouts(attempt: Attempt) -> list[str]:
    """For `attempt.part`: the ids of those that this step has set."""
    return []


def set_timeout(attempt: Attempt, event: object, options: Mapping[str, Any]) -> str:
    handler = attempt.handler
    if handler.saga is None:
        raise ConfigurationError(
            f"{handler.name} called ctx.timeout, but only a saga has timeouts. "
            "Use ctx.publish(event, delay=...)."
        )
    if not isinstance(event, Event):
        raise not_a_message("timeout takes an Event", event)
    if not options:
        raise InvalidMessage("Give the timeout a delay or an at, as in ctx.timeout(event, delay=60).")
    codec_for(type(event))  # a class that cannot be stored has no route, whatever steps there are
    if handler not in attempt.runtime.wiring.routes.get(stored_name(type(event)), ()):
        raise ConfigurationError(
            f"{handler.name} set the timeout {type(event).__name__}, but has no step for it. "
            "Add a method marked with @handles."
        )
    id = attempt.outbox.add(event, options, timeout=True).id
    attempt.part(new_timeouts).append(id)
    return id
