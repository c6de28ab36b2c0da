"""Decodes stored events, and pushes them into an aggregate."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

from postroom.model.codec import Codec, codec_for
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.streams.journals.journal import Mark, Snapshot, StreamPage
from postroom.streams.kinds import StreamKind


class UnknownEvent(ConfigurationError):
    """A stream holds an event of a name or version that this process cannot read."""


class Replay:
    """One aggregate, as far as its stream has been read."""

    __slots__ = ("base", "end", "kind", "names", "source", "stream", "version")

    def __init__(self, kind: StreamKind, id: str, stream: str, base: Snapshot | None = None) -> None:
        self.kind = kind
        self.stream = stream
        self.version = 0
        self.base: Snapshot | None = None
        self.end: Mark | None = None
        self.source: Any = None
        self.names: set[str] = set()  # as stored, of the events since `base`
        if base and kind.states:
            with suppress(Exception):  # a snapshot that cannot be read is a miss
                self.source = kind.states.decode(base.state)
                standing = self.source._standing
                standing.id, standing.stream, standing.version = id, stream, base.mark.version
                self.base, self.end, self.version = base, base.mark, base.mark.version
        if self.base is None:
            self.source = kind.create(id, stream)

    def apply(self, page: StreamPage, until: int | None) -> None:
        types, payloads = page.types, page.payloads
        if until is not None:
            count = max(0, until - page.after)
            types, payloads = types[:count], payloads[:count]
        if types:
            codecs: dict[str, tuple[Codec[Any], int]] = {}
            for each in dict.fromkeys(types):
                version, _, name = each.partition(" ")
                self.names.add(name)
                number = page.after + types.index(each) + 1
                codecs[each] = find_codec(self.kind, self.stream, number, name, int(version)), int(version)
            try:
                events = _decode_together(codecs, types, payloads)
            except Exception:  # one by one, to find the event at fault
                events = [
                    decode(*codecs[each], payload, self.stream, number)
                    for number, (each, payload) in enumerate(
                        zip(types, payloads, strict=True), page.after + 1
                    )
                ]
            self.kind.push(self.source, events, [codec.kind for codec, _ in codecs.values()])
            self.version += len(types)
            self.end = page.end


def find_codec(kind: StreamKind, stream: str, number: int, name: str, version: int) -> Codec[Any]:
    cls = kind.event_class(name)
    if cls is None:
        raise UnknownEvent(
            f"Version {number} of the stream {stream!r} is a {name!r}, and no event class has that name. "
            f"{kind.advice}, or if it was renamed give it aliases=[{name!r}]."
        )
    codec: Codec[Any] = codec_for(cls)
    if version > codec.version:
        raise UnknownEvent(
            f"The stream {stream!r} has a {name} of version {version}, and this process knows only "
            f"{codec.version}. It needs a newer release of the app."
        )
    return codec


def decode(codec: Codec[Any], version: int, payload: str, stream: str, number: int) -> Any:
    try:
        return codec.decode(payload, version)
    except InvalidMessage as error:
        raise InvalidMessage(f"Version {number} of the stream {stream!r}: {error}") from error


def _decode_together(
    codecs: dict[str, tuple[Codec[Any], int]], types: Sequence[str], payloads: Sequence[str]
) -> Iterable[Any]:
    """One call for each type, and no Python step for each event."""
    if len(codecs) == 1:
        codec, version = codecs[types[0]]
        return codec.decode_all(payloads, version)
    columns = {
        each: iter(codec.decode_all(compress(payloads, map(each.__eq__, types)), version))
        for each, (codec, version) in codecs.items()
    }
    return map(next, map(columns.__getitem__, types))
