"""Many messages in one commit."""

from collections.abc import Iterable, Iterator
from itertools import islice

from postroom.engine.outbox import not_a_message
from postroom.engine.runtime import Runtime
from postroom.model.envelope import Receipt
from postroom.model.errors import InvalidMessage
from postroom.model.messages import Command, Event, Message
from postroom.storage.joining.drivers import Handle


async def send_all(
    runtime: Runtime, messages: Iterable[Message], ids: Iterable[str] | None, using: Handle, actor: str | None
) -> list[Receipt]:
    outbox = runtime.outbox()
    common = {} if actor is None else {"actor": actor}
    sent = []
    for index, (message, id) in enumerate(_paired(messages, ids)):
        try:
            if not isinstance(message, Command | Event):
                raise not_a_message("send_all takes commands and events", message)
            sent.append(outbox.add(message, common if ids is None else {**common, "id": id}).id)
        except InvalidMessage as error:
            raise InvalidMessage(f"messages[{index}]: {error}") from error
    seen = set(await runtime.commit(outbox.unit, using)) if sent else set()
    receipts = []
    for id in sent:
        receipts.append(Receipt(id, id in seen))
        seen.add(id)
    return receipts


def _paired(messages: Iterable[Message], ids: Iterable[str] | None) -> Iterable[tuple[Message, str]]:
    if not isinstance(messages, Iterable) or isinstance(messages, Message):
        raise InvalidMessage(f"send_all takes a list of messages, not a {type(messages).__name__}.")
    if ids is None:
        return ((message, "") for message in messages)
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        raise InvalidMessage(f"ids must be a list with one id for each message, not a {type(ids).__name__}.")
    return _zipped(messages, iter(ids))


def _zipped(messages: Iterable[Message], ids: Iterator[str]) -> Iterator[tuple[Message, str]]:
    """One at a time, since either may be endless."""
    count = 0
    for count, message in enumerate(messages, 1):
        if not (taken := list(islice(ids, 1))):
            raise InvalidMessage(
                f"ids must have one id for each message, and has none for message {count:,}."
            )
        yield message, taken[0]
    if list(islice(ids, 1)):
        raise InvalidMessage(f"ids must have one id for each of the {count:,} messages, and has more.")
