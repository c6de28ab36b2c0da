"""Which instance a message is for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from postroom.engine.wiring.states import id_text
from postroom.model.ancestry import Reply
from postroom.model.envelope import Envelope
from postroom.sagas.steps import StepMethod


class SagaTarget(NamedTuple):
    id: str
    run: str | None = None  # set where the message concerns one run of that id, and no later one


def target_of(names: Sequence[str], step: StepMethod, message: Any, envelope: Envelope) -> SagaTarget | None:
    """`names` are those of the saga. None: the message names no instance of it."""
    ancestry = envelope._ancestry
    if ancestry.timeout:
        return _addressee(names, ancestry.to)
    if step.by is not None:
        picked = getattr(message, step.by) if isinstance(step.by, str) else step.by(message)
        if not step.starts and picked in (None, ""):
            return None
        return SagaTarget(id_text(picked, "instance", names[0]))
    given = SagaTarget(envelope.saga_id) if ancestry.given and envelope.saga_id else None
    if ancestry.given == "here":
        return given
    if step.starts:
        return SagaTarget(envelope.id)
    if isinstance(message, Reply):
        return _addressee(names, ancestry.to)
    return next(
        (SagaTarget(*ancestry.instances[name]) for name in names if name in ancestry.instances), given
    )


def _addressee(names: Sequence[str], to: list[str] | None) -> SagaTarget | None:
    return SagaTarget(*to[1:]) if to and to[0] in names else None
