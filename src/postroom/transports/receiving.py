"""Validates and stores the CloudEvents that arrive by HTTP, from a broker or from a folder."""

from collections.abc import Mapping, Sequence

from pydantic_core import from_json

from postroom.engine.outbox import Outbox
from postroom.engine.runtime import Runtime
from postroom.model.actors import Actor, Forbidden
from postroom.model.cloudevents import CloudEvent, TooLarge, envelope_of, media_type, read_events
from postroom.model.codec import codec_for
from postroom.model.envelope import Envelope, Receipt, check_actor
from postroom.model.errors import Conflict, InvalidMessage, NotFound, Unavailable, nearest
from postroom.model.limits import MAX_BYTES, TOO_DEEP, too_deep
from postroom.model.messages import Command, stored_name
from postroom.storage.log import read_stored_ancestry


class TooNew(Unavailable):
    """The message is at a version that this app does not know yet. Its sender must keep it."""


async def receive(
    runtime: Runtime,
    body: bytes,
    headers: Mapping[str, str],
    *,
    actor: str | None = None,
    may_name_actor: bool = False,
    sender: Actor | None = None,
) -> list[Receipt]:
    """Implements Bus.receive. With `may_name_actor`, `actor` applies only to events that name none.

    With `sender`, each event must be one that it may send, or none is stored.
    """
    if not isinstance(body, bytes | bytearray):
        raise InvalidMessage(f"body must be bytes, not {type(body).__name__}.")
    check_actor(actor)
    events = read_events(body, headers)
    outbox, envelopes = runtime.outbox(), []
    for index, event in enumerate(events):
        try:
            envelope, version = envelope_of(event, runtime.database.now())
            if actor is not None and not (may_name_actor and envelope.actor):
                envelope.actor = actor
            if intake := runtime.wiring.intakes.get(event.type):
                if len(events) > 1:
                    raise InvalidMessage(f"{event.type} cannot be part of a batch. Send it alone.")
                return [await intake(runtime, event, envelope, sender)]
            _add(runtime, event, envelope, version, outbox, sender)
        except (InvalidMessage, NotFound, Forbidden) as error:
            if len(events) > 1:
                error.args = (f"events[{index}]: {error}",)
            raise
        envelopes.append(envelope)
    seen = set(await runtime.commit(outbox.unit)) if envelopes else set()
    waits = any(name.lower() == "prefer" for name in headers)
    await _refuse_forwarding_loops(runtime, [each for each in envelopes if each.id in seen], waits)
    receipts = []
    for envelope in envelopes:
        receipts.append(Receipt(envelope.id, envelope.id in seen))
        seen.add(envelope.id)
    return receipts


def _add(
    runtime: Runtime,
    event: CloudEvent,
    envelope: Envelope,
    version: int | None,
    outbox: Outbox,
    sender: Actor | None,
) -> None:
    exposed = runtime.wiring.exposed
    if (cls := exposed.get(event.type)) is None:
        raise NotFound(f"The type {event.type!r:.80} is not exposed.{nearest(event.type, exposed)}")
    runtime.wiring.check_sender(cls, sender)
    codec, payload = codec_for(cls), event.data or "{}"
    if len(payload.encode()) > MAX_BYTES:
        raise TooLarge(f"The data of {event.type} is over the limit of {MAX_BYTES:,} bytes.")
    if not (kind := media_type(event.attributes.get("datacontenttype", "/json"))).endswith(
        ("/json", "+json")
    ):
        raise InvalidMessage(f"The data of {event.type} must be application/json, not {kind:.80}.")
    if version is None:
        envelope.name = stored_name(cls)
        outbox.add_received(codec.parse(payload), envelope)
    elif version > codec.version:
        # Refuse it: once stored, it would hold up every later message of its name, and any sender could do
        # that.
        raise TooNew(f"{event.type} is at version {version}, and this service knows {codec.version} so far.")
    else:
        # Store the payload as it came, so that a resend is the same message whichever release takes it.
        message = codec.decode(payload, version)
        _check_storable(event.type, payload)
        outbox.add_received(message, envelope, (payload, version))


def _check_storable(name: str, payload: str) -> None:
    """Checks the whole payload as JSON, since decoding skips the fields that the class lacks."""
    try:
        from_json(payload, allow_inf_nan=False)
    except ValueError as error:
        raise InvalidMessage(f"The data of {name} is not valid JSON: {error}.") from None
    if too_deep(payload.encode()):
        raise InvalidMessage(f"The data of {name} {TOO_DEEP}")


async def _refuse_forwarding_loops(runtime: Runtime, duplicates: Sequence[Envelope], waits: bool) -> None:
    """Raises Conflict for a command, or a message that is waited for, which was forwarded back to this app.

    It would be dropped as a duplicate, so the command would never run and the wait never end. For an event
    that nobody waits for, that is harmless.
    """
    app = runtime.wiring.app
    for envelope in duplicates:
        via = envelope._ancestry.via or []
        if app in via and (waits or issubclass(runtime.wiring.exposed.get(envelope.name, object), Command)):
            first = (await read_stored_ancestry(runtime.database, envelope.id)).via or []
            if via[: len(first) + 1] == [*first, app]:
                raise Conflict(
                    f"{envelope.name} {envelope.id!r} is forwarded in a circle: {' -> '.join([*via, app])}."
                )
