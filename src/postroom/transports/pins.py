"""Where a command went first. A retry must go there too, even if a deploy has changed the addresses."""

import json
from contextlib import suppress

from postroom.engine.calling.attempt import Attempt
from postroom.model.transport import scheme_of, without_secrets
from postroom.storage.documents import StoredDocument, insert
from postroom.storage.units import Stale, Unit

_COLLECTION = "forward"


async def pin(attempt: Attempt, address: str) -> tuple[str, StoredDocument]:
    """The address to use, and its record, which holds no secret."""
    runtime, envelope, plain = attempt.runtime, attempt.envelope, without_secrets(address)
    # RabbitMQ's query names the queue, and holds no secret. Any other may be a credential.
    query = "".join(address.partition("?")[1:]) if scheme_of(address) in ("amqp", "amqps") else ""
    data = json.dumps({"to": plain + query})
    while (record := await runtime.documents.get(_COLLECTION, envelope.id)) is None:
        write = insert(_COLLECTION, envelope.id, "sent", data, envelope.correlation_id)
        with suppress(Stale):
            await runtime.commit(Unit(writes=[write]))
    first: str = json.loads(record.data)["to"]
    if without_secrets(first) != plain:
        return first, record
    return address.removesuffix(query) + first.removeprefix(plain), record
