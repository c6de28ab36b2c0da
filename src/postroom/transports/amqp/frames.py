"""Makes each delivery decodable before the client library sees it.

RabbitMQ passes on properties that pamqp cannot decode, such as an id that is not UTF-8. The library then ends
the connection, and the same message ends the next one. So such a property is replaced by a note in a header.
"""

import asyncio
import struct
from collections.abc import Iterator
from typing import Any

from aiormq.connection import TransportFactory
from pamqp import constants, decode, encode
from pamqp.commands import Basic
from yarl import URL

UNREADABLE = "x-postroom-unreadable"  # the header that lists what was taken out

_PREFIX = struct.Struct(">BHI")  # a frame's type, channel and size
_CONTENT_HEADER = struct.Struct(">12sH")  # the class and the body's size, then a flag for each property
_DELIVER = Basic.Deliver.index.to_bytes(4)
_MAX_NESTING = 32  # far below the depth at which pamqp overflows the stack
_SHOWN = 100  # bytes of a value


class RepairingTransportFactory(TransportFactory):
    """Opens a connection as aiormq does, but with a reader that repairs frames."""

    async def create(self, url: URL, **kwargs: Any) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        provider = kwargs.pop("ssl_context_provider")
        ssl = await provider.get_context() if url.scheme == "amqps" else None
        loop, reader = asyncio.get_running_loop(), _RepairingReader()
        transport, protocol = await loop.create_connection(
            lambda: asyncio.StreamReaderProtocol(reader), url.host or "", url.port or 0, ssl=ssl, **kwargs
        )
        return reader, asyncio.StreamWriter(transport, protocol, reader, loop)


class _RepairingReader(asyncio.StreamReader):
    def __init__(self) -> None:
        super().__init__()
        self._partial = bytearray()

    def feed_data(self, data: Any) -> None:
        self._partial += data
        while len(self._partial) >= _PREFIX.size:
            kind, channel, size = _PREFIX.unpack_from(self._partial)
            end = _PREFIX.size + size
            if len(self._partial) <= end:
                break
            payload = _repaired(kind, bytes(self._partial[_PREFIX.size : end]))
            super().feed_data(
                _PREFIX.pack(kind, channel, len(payload)) + payload + self._partial[end : end + 1]
            )
            del self._partial[: end + 1]


def _repaired(kind: int, payload: bytes) -> bytes:
    if kind == constants.FRAME_HEADER:
        return _readable_properties(payload)
    if kind == constants.FRAME_METHOD and payload.startswith(_DELIVER):
        # Blank the exchange and the routing key, which need not be UTF-8 and are never read. Before them come
        # the consumer's tag, and nine bytes for the delivery's tag and flag.
        return payload[: 5 + payload[4] + 9] + b"\0\0"
    return payload


def _readable_properties(payload: bytes) -> bytes:
    """A content header without the properties and headers that cannot be decoded, which UNREADABLE lists."""
    start, flags = _CONTENT_HEADER.unpack_from(payload)
    rest = payload[_CONTENT_HEADER.size :]
    kept: dict[str, bytes] = {}
    headers, unreadable = b"", []
    for name in Basic.Properties.attributes():
        if not flags & Basic.Properties.flags[name]:
            continue
        kind = Basic.Properties.amqp_type(name)
        size = _size(kind, rest)
        value, rest = rest[:size], rest[size:]
        if _is_readable(kind, value):
            kept[name] = value
        elif kind != "table":
            shown = int.from_bytes(value) if kind == "timestamp" else value[1:]
            unreadable.append(f"the property {name.removeprefix('message_type') or 'type'}={shown!r}")
        else:
            for key, field in _fields(value[4:]):
                if _is_readable("table", _table(key + field)):
                    headers += key + field
                else:
                    unreadable.append(f"the header {key[1:]!r}={field[:_SHOWN]!r}")
    if not unreadable:
        return payload
    note = encode.field_table({UNREADABLE: ", ".join(unreadable)})
    kept["headers"] = _table(kept.get("headers", b"")[4:] + headers + note[4:])
    flags = sum(Basic.Properties.flags[name] for name in kept)
    values = (kept.get(name, b"") for name in Basic.Properties.attributes())
    return _CONTENT_HEADER.pack(start, flags) + b"".join(values)


def _size(kind: str, data: bytes) -> int:
    """The length of the value of this type at the start of `data`."""
    if kind == "shortstr":
        return 1 + data[0]
    if kind == "table":
        return 4 + int.from_bytes(data[:4])
    return 8 if kind == "timestamp" else 1


def _fields(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The encoded key and value of each field of a table. A value of unknown length takes the rest."""
    while data:
        key, data = data[: 1 + data[0]], data[1 + data[0] :]
        if data[:1] in (b"S", b"x", b"A", b"F"):  # each starts with its length, as a table does
            size = 1 + _size("table", data[1:5])
        elif data[:1] == b"T":
            size = 9
        else:
            try:
                size = decode.embedded_value(data[:9])[0]
            except ValueError:
                size = len(data)
        yield key, data[:size]
        data = data[size:]


def _table(fields: bytes) -> bytes:
    return len(fields).to_bytes(4) + fields


def _is_readable(kind: str, value: bytes) -> bool:
    try:
        return not _nests(decode.by_type(value, kind)[1], _MAX_NESTING)
    except (ValueError, OverflowError, OSError, RecursionError):
        return False


def _nests(value: object, depth: int) -> bool:
    """Whether tables and arrays are nested more than `depth` deep."""
    if not isinstance(value, dict | list):
        return False
    members = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_nests(each, depth - 1) for each in members)
