"""Rebuilds aggregates from their newest snapshots and the events since, and takes new snapshots.

A snapshot is only ever taken of a replay, before user code has the object. So it holds nothing that is
uncommitted, or that was changed without an event.
"""

import asyncio
import contextvars
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import aclosing, suppress

from postroom.model.errors import ConfigurationError, InvalidMessage, PostroomError
from postroom.model.messages import has_own_name
from postroom.streams.aggregate import Aggregate
from postroom.streams.clones import Clone, ClonedSnapshot
from postroom.streams.journal import START, Journal, Snapshot
from postroom.streams.kinds import StreamKind
from postroom.streams.replay import Replay
from postroom.streams.snapshots import CachedSnapshot, SnapshotCache, names_in
from postroom.wiring.written import WrittenClasses

logger = logging.getLogger("postroom")

# Taking a snapshot costs about as much as replaying this many events, and one more for so many characters.
_SNAPSHOT_COST_IN_EVENTS = 4
_CHARACTERS_PER_EVENT = 256
# Past this many events, looking for another process's snapshot costs less than reading on.
_FAR_BEHIND = 500
# A class that can have no snapshots is reported once a load replays this many events.
_LONG_STREAM = 1000
_MOST_SHORT_STREAMS = 10_000
_CLOSE_TIMEOUT = 5.0

_UNCACHED = "No snapshot is taken of %r, so each of its loads replays more: %s"
_UNSTORED = "No snapshot is taken of %r for the store, so each process's first load replays more: %s"


class Loader:
    """Loads aggregates from one journal, and keeps their snapshots."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._cache = SnapshotCache()
        # Streams that were too short for a stored snapshot at their last load. Most never get into the cache.
        self._short: set[str] = set()
        self._due: dict[tuple[StreamKind, str], None] = {}
        self._writer: asyncio.Task[None] | None = None
        self._warned: set[tuple[StreamKind, str]] = set()
        self._former_names: dict[StreamKind, Sequence[str]] = {}
        self._sampling = asyncio.Lock()
        self._aggregates = WrittenClasses()

    async def load_all(
        self, kind: StreamKind, ids: Iterable[str], until: int | None = None, *, far_behind: bool = False
    ) -> dict[str, Replay]:
        """Replays each id up to the version `until`. A stream that began under an alias keeps that name.

        Stored snapshots are read only for streams that are neither in the cache nor known to be short, or
        for all with `far_behind`.
        """
        if issubclass(kind.cls, Aggregate) and not has_own_name(kind.cls):
            self._aggregates.admit(
                kind.cls, " To share the streams on purpose, give it that name with name=."
            )
        streams = {id: kind.streams(id) for id in ids}
        owners = {stream: id for id, own in streams.items() for stream in own}
        bases = {s: base for s in owners if (base := self._cache.get(kind.cls, s))}
        unsought: set[str] = set()  # the streams whose stored snapshots are not read
        if kind.snapshot_every:
            if not far_behind:
                unsought = self._short.intersection(owners).union(bases)
            if sought := [s for s in owners if s not in unsought]:
                bases = await self._with_stored_snapshots(kind, bases, sought)
        replays = {
            stream: Replay(kind, owners[stream], stream, base)
            for stream, base in bases.items()
            if until is None or base.watermark.version <= until
        }
        watermarks = {stream: (stream in replays and replays[stream].end) or START for stream in owners}
        async with aclosing(self._journal.read(watermarks, until)) as pages:
            async for page in pages:
                stream = page.stream
                # The journal has restarted the stream, so the snapshot is of another history.
                if stream in replays and page.after < replays[stream].version:
                    self._cache.drop(kind.cls, stream)
                    del replays[stream]
                if (
                    stream in unsought
                    and page.after + len(page.types) > watermarks[stream].version + _FAR_BEHIND
                ):
                    return await self.load_all(kind, streams, until, far_behind=True)
                if stream not in replays:
                    replays[stream] = Replay(kind, owners[stream], stream)
                replays[stream].apply(page, until)

        loaded = {}
        for id, own in streams.items():
            used = [stream for stream in own if stream in replays and replays[stream].version]
            if len(used) > 1:
                raise kind.two_histories(id, used)
            loaded[id] = replays[used[0]] if used else Replay(kind, id, own[0])
            if used and until is None:
                self._take_snapshot(id, loaded[id])
            if kind.snapshot_every and until is None:
                self._note_length(own, is_short=loaded[id].version < kind.snapshot_every)
        if until is None and (new := [id for id, replay in loaded.items() if not replay.version]):
            await self._refuse_renamed(kind, new)
        return loaded

    def _note_length(self, streams: Sequence[str], *, is_short: bool) -> None:
        if len(self._short) >= _MOST_SHORT_STREAMS:
            self._short.clear()
        (self._short.update if is_short else self._short.difference_update)(streams)

    async def _refuse_renamed(self, kind: StreamKind, ids: Sequence[str]) -> None:
        """Raises if an id with no events has a history under what looks like the class's former name."""
        if kind not in self._former_names:
            async with self._sampling:  # concurrent first loads share one scan
                if kind not in self._former_names:
                    self._former_names[kind] = kind.former_names(await self._journal.sample_events())
        for name in self._former_names[kind]:
            async with aclosing(self._journal.read({f"{name}/{id}": START for id in ids}, 1)) as pages:
                async for page in pages:
                    cls = kind.cls.__name__
                    raise ConfigurationError(
                        f"{cls} would load empty, but the stream {page.stream!r} has the same id, and no "
                        f"aggregate is called {name!r}. If {cls} was renamed, write `class {cls}(Aggregate, "
                        f"name={name!r})`. If that is another aggregate, import or define its class."
                    )

    def snapshot_soon(self, kind: StreamKind, id: str) -> None:
        """Schedules a snapshot's write in the background, so that no caller waits or fails for a cache."""
        self._due[kind, id] = None
        if self._writer is None:
            self._writer = asyncio.create_task(
                self._write_due(), name="postroom snapshots", context=contextvars.Context()
            )

    async def aclose(self) -> None:
        if self._writer:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._writer, _CLOSE_TIMEOUT)

    async def _with_stored_snapshots(
        self, kind: StreamKind, bases: dict[str, CachedSnapshot], streams: list[str]
    ) -> dict[str, CachedSnapshot]:
        assert kind.fingerprints
        stored: Mapping[str, Snapshot] = {}
        with suppress(PostroomError):
            stored = await self._journal.read_snapshots(streams)
        for stream, snapshot in stored.items():
            is_newer = stream not in bases or snapshot.watermark.version > bases[stream].watermark.version
            if is_newer and kind.fingerprints.fits(snapshot.fingerprint):
                bases[stream] = snapshot
                self._cache.put(kind.cls, stream, snapshot)
        return bases

    def _take_snapshot(self, id: str, replay: Replay) -> None:
        kind, base = replay.kind, replay.base
        if kind.state_codec is None and replay.version >= _LONG_STREAM:
            self._warn_once(replay, _UNCACHED, f"{kind.cls.__name__} does not derive from Aggregate.")
        if kind.state_codec is None or replay.end is None:
            return
        start, size = (base.watermark.version, len(base.state)) if base else (0, 0)
        is_due = kind.is_snapshot_due(start, replay.version)
        if not is_due and replay.version - start < _SNAPSHOT_COST_IN_EVENTS + size // _CHARACTERS_PER_EVENT:
            return
        snapshot: CachedSnapshot
        try:
            names = {*replay.names, *names_in(base.fingerprint if base else "")}
            fingerprint = kind.fingerprints.of(names) if kind.fingerprints else ""
            try:
                snapshot = Snapshot(replay.end, fingerprint, kind.state_codec.encode(replay.source))
            except InvalidMessage as error:
                snapshot = ClonedSnapshot(replay.end, fingerprint, Clone(replay.source))
                if is_due:
                    self._warn_once(replay, _UNSTORED, error)
        except InvalidMessage as error:
            self._warn_once(replay, _UNCACHED, error)
            return
        self._cache.put(kind.cls, replay.stream, snapshot)
        if is_due and isinstance(snapshot, Snapshot):
            self.snapshot_soon(kind, id)

    def _warn_once(self, replay: Replay, warning: str, cause: object) -> None:
        if (replay.kind, warning) not in self._warned:
            self._warned.add((replay.kind, warning))
            logger.warning(warning, replay.stream, cause)

    async def _write_due(self) -> None:
        try:
            while self._due:
                kind, id = next(iter(self._due))
                try:
                    try:
                        stream = (await self.load_all(kind, [id]))[id].stream
                    finally:
                        del self._due[kind, id]
                    if isinstance(snapshot := self._cache.get(kind.cls, stream), Snapshot):
                        await self._journal.write_snapshot(stream, snapshot)
                except Exception as error:
                    logger.warning("The snapshot of %s %r was not written: %s", kind.cls.__name__, id, error)
        finally:
            self._writer = None


class JoinedLoader(Loader):
    """The loader for `using=`.

    It reads the cache of `shared` but adds nothing, as its reads may roll back.
    """

    def __init__(self, journal: Journal, shared: Loader) -> None:
        super().__init__(journal)
        self._cache = shared._cache
        self._aggregates = shared._aggregates
        self._shared = shared

    async def _refuse_renamed(self, kind: StreamKind, ids: Sequence[str]) -> None:
        await self._shared._refuse_renamed(kind, ids)

    def _take_snapshot(self, id: str, replay: Replay) -> None:
        if replay.kind.is_snapshot_due(replay.base.watermark.version if replay.base else 0, replay.version):
            self._shared.snapshot_soon(replay.kind, id)  # the shared loader replays only what is committed
