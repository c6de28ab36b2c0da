"""Spreads streams over several journals."""

import hashlib
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from contextlib import aclosing
from datetime import datetime

from postroom.storage.rows import StoredMessage
from postroom.storage.units import NewMessage
from postroom.streams.journals.journal import Journal, Mark, Snapshot, StreamPage


class PartitionedJournal:
    """A stream lives wholly in one journal. The hash that picks it is part of the stored format."""

    def __init__(self, journals: Sequence[Journal]) -> None:
        self._journals = journals

    async def read(
        self, marks: Mapping[str, Mark], until: int | None = None
    ) -> AsyncGenerator[StreamPage, None]:
        for journal, streams in self._grouped(marks).items():
            async with aclosing(journal.read({stream: marks[stream] for stream in streams}, until)) as pages:
                async for page in pages:
                    yield page

    async def append(self, messages: Sequence[NewMessage]) -> None:
        assert messages[0].stream is not None
        await self._home(messages[0].stream).append(messages)

    async def history(self, stream: str) -> Sequence[StoredMessage]:
        # A position in one database says nothing about the order of the whole.
        return [each._replace(position=None, seq=0) for each in await self._home(stream).history(stream)]

    async def version_at(self, stream: str, moment: datetime) -> int | None:
        return await self._home(stream).version_at(stream, moment)

    async def read_snapshots(self, streams: Sequence[str]) -> Mapping[str, Snapshot]:
        found: dict[str, Snapshot] = {}
        for journal, own in self._grouped(streams).items():
            found.update(await journal.read_snapshots(own))
        return found

    async def write_snapshot(self, stream: str, snapshot: Snapshot) -> None:
        await self._home(stream).write_snapshot(stream, snapshot)

    def _home(self, stream: str) -> Journal:
        number = int.from_bytes(hashlib.sha256(stream.encode()).digest()[:8])
        return self._journals[number % len(self._journals)]

    def _grouped(self, streams: Iterable[str]) -> dict[Journal, list[str]]:
        groups = defaultdict(list)
        for stream in streams:
            groups[self._home(stream)].append(stream)
        return groups
