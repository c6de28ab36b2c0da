"""What an event store needs of a back end, and spreading streams over several."""

import hashlib
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from contextlib import aclosing
from datetime import datetime
from typing import NamedTuple, Protocol

from postroom.storage.rows import NewMessage, StoredMessage


class Watermark(NamedTuple):
    """How far a stream has been read: the version and the id of the last event of a commit."""

    version: int
    id: str


START = Watermark(0, "")


class StreamPage(NamedTuple):
    """Consecutive events of one stream, in columns."""

    stream: str
    after: int  # the version before its first event
    types: Sequence[str]  # each is "<the version of its class> <name>"
    payloads: Sequence[str]
    end: Watermark | None  # its last event, if it is known to end a commit; a stream's last page has one


class Snapshot(NamedTuple):
    """An aggregate's state as of `watermark`. Only a class that matches `fingerprint` may use it."""

    watermark: Watermark
    fingerprint: str
    state: str


class Journal(Protocol):
    """Streams of events, numbered from 1 without gaps. Any method may raise Unavailable."""

    def read(
        self, watermarks: Mapping[str, Watermark], until: int | None = None
    ) -> AsyncGenerator[StreamPage, None]:
        """The events after each stream's watermark, in pages of bounded size.

        A stream with no new events needs no page, and nor do versions past `until`. If the watermark's event
        is not at its version (after a restore, say), the stream is given from its start, in one page at
        least.
        """

    async def append(self, messages: Sequence[NewMessage]) -> None:
        """Appends one commit to one stream, atomically and once.

        Raises Stale if its first version is taken.
        """

    async def history(self, stream: str) -> Sequence[StoredMessage]:
        """All of a stream. Without a global order, `position` is None and `seq` is 0."""

    async def version_at(self, stream: str, moment: datetime) -> int | None:
        """The version before the first event that was created after `moment`, or None if none was."""

    async def sample_events(self) -> Mapping[str, Sequence[str]]:
        """For each name that streams begin with, the names of some of their events. Empty if unknown."""

    async def read_snapshots(self, streams: Sequence[str]) -> Mapping[str, Snapshot]:
        """The stored snapshots of these streams. A journal may keep none."""

    async def write_snapshot(self, stream: str, snapshot: Snapshot) -> None:
        """Replaces the stream's snapshot. It is called in the background, and may fail."""


class PartitionedJournal:
    """Spreads streams over journals by a hash of their names. The hash is part of the stored format."""

    def __init__(self, journals: Sequence[Journal]) -> None:
        self._journals = journals

    async def read(
        self, watermarks: Mapping[str, Watermark], until: int | None = None
    ) -> AsyncGenerator[StreamPage, None]:
        for journal, streams in self._grouped(watermarks).items():
            async with aclosing(
                journal.read({stream: watermarks[stream] for stream in streams}, until)
            ) as pages:
                async for page in pages:
                    yield page

    async def append(self, messages: Sequence[NewMessage]) -> None:
        assert messages[0].stream is not None
        await self._partition_of(messages[0].stream).append(messages)

    async def history(self, stream: str) -> Sequence[StoredMessage]:
        # Positions are dropped, since those of different partitions cannot be compared.
        return [
            each._replace(position=None, seq=0) for each in await self._partition_of(stream).history(stream)
        ]

    async def version_at(self, stream: str, moment: datetime) -> int | None:
        return await self._partition_of(stream).version_at(stream, moment)

    async def sample_events(self) -> Mapping[str, Sequence[str]]:
        samples = [await journal.sample_events() for journal in self._journals]
        return {name: events for sample in samples for name, events in sample.items()}

    async def read_snapshots(self, streams: Sequence[str]) -> Mapping[str, Snapshot]:
        found: dict[str, Snapshot] = {}
        for journal, own in self._grouped(streams).items():
            found.update(await journal.read_snapshots(own))
        return found

    async def write_snapshot(self, stream: str, snapshot: Snapshot) -> None:
        await self._partition_of(stream).write_snapshot(stream, snapshot)

    def _partition_of(self, stream: str) -> Journal:
        number = int.from_bytes(hashlib.sha256(stream.encode()).digest()[:8])
        return self._journals[number % len(self._journals)]

    def _grouped(self, streams: Iterable[str]) -> dict[Journal, list[str]]:
        groups = defaultdict(list)
        for stream in streams:
            groups[self._partition_of(stream)].append(stream)
        return groups
