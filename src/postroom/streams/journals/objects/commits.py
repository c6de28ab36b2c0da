"""A commit as JSON Lines: a header, then each event's payload exactly as it was encoded."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from pydantic import TypeAdapter

from postroom.storage.rows import StoredMessage
from postroom.storage.units import NewMessage, StorageError


@dataclass(slots=True)
class _Entry:
    id: str
    name: str
    version: int
    created_at: str
    actor: str | None
    correlation_id: str
    causation_id: str | None
    saga_id: str | None
    headers: str | None
    sagas: str | None


@dataclass(slots=True)
class _Header:
    stream: str
    first_version: int
    events: list[_Entry]


_HEADER = TypeAdapter(_Header)
_FIELDS = [field.name for field in fields(_Entry)]


class Commit(NamedTuple):
    stream: str
    first: int
    events: list[_Entry]
    payloads: list[str]

    @property
    def last(self) -> int:
        return self.first + len(self.events) - 1

    def messages(self) -> list[StoredMessage]:
        return [
            StoredMessage(
                position=None,
                seq=0,
                kind="event",
                payload=payload,
                stream=self.stream,
                stream_version=self.first + offset,
                **{name: getattr(event, name) for name in _FIELDS},
            )
            for offset, (event, payload) in enumerate(zip(self.events, self.payloads, strict=True))
        ]


def encode(stream: str, first: int, messages: Sequence[NewMessage]) -> bytes:
    events = [_Entry(*(getattr(message, name) for name in _FIELDS)) for message in messages]
    header = _HEADER.dump_json(_Header(stream, first, events))
    return b"\n".join([header, *(message.payload.encode() for message in messages), b""])


def decode(stream: str, data: bytes) -> Commit:
    try:
        line, *payloads, rest = data.decode().split("\n")
        header = _HEADER.validate_json(line)
        if not rest and header.stream == stream and 0 < len(header.events) == len(payloads):
            return Commit(stream, header.first_version, header.events, payloads)
    except ValueError:
        pass
    raise StorageError(
        f"A commit of the stream {stream!r} is cut short, changed, or another stream's. It begins "
        f"{data[:100]!r}. Restore it from a backup."
    )
