"""Notices: commands that are sent when a delivery ends, so that what waits for it need not poll."""

from datetime import datetime

from postroom.engine.attempt import Attempt
from postroom.model.envelope import new_id
from postroom.model.errors import utf8_size
from postroom.storage.rows import NewMessage, Unit, time_text


def with_notice(attempt: Attempt, unit: Unit) -> Unit:
    """Adds the notice that the message asks for, if any, to the unit that ends its delivery."""
    if attempt.stored.ancestry and (notice := attempt.envelope._ancestry.notice):
        name, payload = notice
        unit.messages.append(first_of_chain(new_id(), name, payload, attempt.runtime.database.now()))
    return unit


def first_of_chain(id: str, name: str, payload: str, now: datetime) -> NewMessage:
    """A command that has no cause, and inherits nothing."""
    return NewMessage(
        id=id,
        name=name,
        version=1,
        kind="command",
        payload=payload,
        size=utf8_size(payload),
        created_at=time_text(now),
        actor=None,
        correlation_id=id,
        causation_id=None,
        saga_id=None,
        headers=None,
        ancestry=None,
        stream=None,
        stream_version=None,
        digest=None,
        nonce=None,
        delay=None,
        at=None,
        sender=None,
    )
