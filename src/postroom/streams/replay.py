"""Pushes stored events into an aggregate, and collects those that it emits."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import Any

from postroom.engine.outbox import Outbox
from postroom.model.codec import Codec, codec_for
from postroom.model.envelope import Change
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.messages import Event, stored_name
from postroom.storage.rows import Unit
from postroom.streams.aggregate import Aggregate, apply_new
from postroom.streams.clones import Clone
from postroom.streams.journal import StreamPage, Watermark
from postroom.streams.kinds import StreamKind
from postroom.streams.snapshots import CachedSnapshot
from postroom.streams.state_guard import StateGuard


class UnknownEvent(ConfigurationError):
    """A stream holds an event of a name or version that this process cannot read."""


class Replay:
    """One aggregate, as far as its stream has been read."""

    __slots__ = ("base", "end", "kind", "names", "source", "stream", "version")

    def __init__(self, kind: StreamKind, id: str, stream: str, base: CachedSnapshot | None = None) -> None:
        self.kind = kind
        self.stream = stream
        self.version = 0
        self.base: CachedSnapshot | None = None
        self.end: Watermark | None = None
        self.source: Any = None
        self.names: set[str] = set()  # as stored, of the events since `base`
        if base and kind.state_codec:
            with suppress(Exception):  # a snapshot that cannot be read is a miss
                state = base.state
                self.source = state.restore() if isinstance(state, Clone) else kind.state_codec.decode(state)
                stream_state = self.source._stream_state
                stream_state.id, stream_state.stream, stream_state.version = (
                    id,
                    stream,
                    base.watermark.version,
                )
                self.base, self.end, self.version = base, base.watermark, base.watermark.version
        if self.base is None:
            self.source = kind.create(id, stream)

    @classmethod
    def of(cls, kind: StreamKind, aggregate: Aggregate) -> "Replay":
        """For an aggregate that has had its stream's events already."""
        replay, place = object.__new__(cls), aggregate._stream_state
        assert place.stream
        replay.kind, replay.stream, replay.source, replay.version = (
            kind,
            place.stream,
            aggregate,
            place.version,
        )
        replay.base, replay.end, replay.names = None, None, set()
        return replay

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
    """Decodes a page with one pydantic call for each type, and no Python step for each event."""
    if len(codecs) == 1:
        codec, version = codecs[types[0]]
        return codec.decode_all(payloads, version)
    columns = {
        each: iter(codec.decode_all(compress(payloads, map(each.__eq__, types)), version))
        for each, (codec, version) in codecs.items()
    }
    return map(next, map(columns.__getitem__, types))


class EventRecorder:
    """Adds the events that loaded aggregates emit to an outbox.

    `outbox` is called with the stream of each event, and raises once it is too late to save one.
    """

    def __init__(self, outbox: Callable[[str], Outbox], options: dict[str, str]) -> None:
        self._outbox = outbox
        self._options = options
        # Each stream's last version. It is counted here and not read from the user's objects, since a gap or
        # a repeat would conflict for ever.
        self._versions: dict[str, int] = {}
        # Each stream's first refused event. A plain class has already applied it, so no later event is valid.
        self.failures: dict[str, Exception] = {}
        self.guarded: list[tuple[Aggregate, StateGuard]] = []  # for `check_fields`

    def follow(self, replay: Replay) -> StateGuard | None:
        """Saves what the source emits from now on. Returns its guard, if it is an Aggregate."""
        source, stream = replay.source, replay.stream
        self._versions.setdefault(stream, replay.version)
        if isinstance(source, Aggregate):
            guard = StateGuard(source)
            self.guarded.append((source, guard))
            source._stream_state.save = partial(self._save, replay.kind, stream, guard)
            return guard
        is_live = False  # what a ReplaySubject repeats on subscription is history
        source.changes.subscribe(
            lambda change: self._record(replay, change) if is_live else None, partial(self._fail, stream)
        )
        is_live = True
        return None

    def _add(self, stream: str, event: object) -> str:
        id = self._outbox(stream).add(event, self._options, stream, self._versions[stream] + 1).id
        self._versions[stream] += 1
        return id

    def _save(
        self, kind: StreamKind, stream: str, guard: StateGuard, aggregate: Aggregate, event: Event
    ) -> None:
        """Adds an emitted event to the outbox and then applies it. It is withdrawn if applying fails."""
        outbox = self._outbox(stream)
        kind.require_marked(type(event))
        guard.check_assignments(aggregate)
        id, version = self._add(stream, event), aggregate._stream_state.version
        guard.note_event(event)
        try:
            apply_new(aggregate, event)
        except BaseException:
            outbox.withdraw(Unit(messages=[each for each in outbox.unit.messages if each.id == id]))
            self._versions[stream] -= 1
            guard.note_fields(aggregate, version)
            raise
        guard.note_fields(aggregate, version + 1)

    def _record(self, replay: Replay, change: object) -> None:
        if replay.stream in self.failures:
            raise self.failures[replay.stream]
        owner = replay.kind.cls.__name__
        try:
            if not isinstance(change, Change):
                raise InvalidMessage(
                    f"{owner}.changes gave a {type(change).__name__}. Wrap it: Change(event, version)."
                )
            cls = type(change.event)
            if replay.kind.event_class(stored_name(cls)) is not cls:
                raise InvalidMessage(
                    f"{owner} emitted a {cls.__name__}, which could not be loaded again. Name that class in "
                    f"the annotation of {owner}.on_next."
                )
            self._add(replay.stream, change.event)
        except Exception as error:
            self._fail(replay.stream, error)

    def _fail(self, stream: str, error: Exception) -> None:
        self.failures.setdefault(stream, error)
        raise error


def check_fields(guarded: list[tuple[Aggregate, StateGuard]]) -> None:
    """Raises if a field was changed outside an `applies` method. Call it once, before the save.

    It empties the list, which would keep the aggregates and their recorder in a reference cycle.
    """
    for aggregate, guard in guarded:
        guard.check(aggregate)
    guarded.clear()
