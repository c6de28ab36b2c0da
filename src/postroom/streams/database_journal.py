"""The journal of SQLite and PostgreSQL: streams are rows of the messages table."""

from collections.abc import AsyncGenerator, Awaitable, Mapping, Sequence
from datetime import datetime
from itertools import islice

from pydantic_core import to_json

from postroom.engine.runtime import Runtime
from postroom.model.limits import MAX_BYTES
from postroom.storage.committer import Committer
from postroom.storage.database import Database
from postroom.storage.documents import SharedReads
from postroom.storage.drivers.adapter import Handle
from postroom.storage.queries import load_queries
from postroom.storage.rows import NewMessage, Row, StoredMessage, StreamRange, Unit, as_list
from postroom.streams.journal import START, Snapshot, StreamPage, Watermark
from postroom.streams.manifest import require_unpartitioned

SQL = load_queries(__name__)

# What one read holds at most, over all of its streams.
_MAX_EVENTS = 2048
_MAX_READ_BYTES = MAX_BYTES
_LAST_VERSION = 2**31 - 1
_SEPARATOR = "\x1f"  # neither JSON nor a stored name holds a control character

_PAGE_COLUMNS = 4


class DatabaseJournal:
    """Streams in the messages table. The caller owns the committer and the database, and closes them."""

    def __init__(self, database: Database, committer: Committer) -> None:
        self._database = database
        self._committer = committer
        self._reads = SharedReads(self._read_ranges)

    async def read(
        self, watermarks: Mapping[str, Watermark], until: int | None = None
    ) -> AsyncGenerator[StreamPage, None]:
        """Reads each stream up to its version at the first round trip, so that all are of one moment."""
        last = _LAST_VERSION if until is None else min(until, _LAST_VERSION)
        reached = {stream: watermark.version for stream, watermark in watermarks.items()}
        heads: dict[str, Watermark] = {}
        budget = _MAX_EVENTS
        while reached:
            streams = list(islice(reached, budget) if heads else reached)
            per_stream, largest = budget // len(streams), _MAX_READ_BYTES // budget
            ranges = [
                StreamRange(
                    s,
                    reached[s],
                    min(reached[s] + per_stream, last, heads[s].version if heads else last),
                    largest,
                )
                for s in streams
            ]
            budget = min(budget * 2, _MAX_EVENTS)
            for stream, (head, head_id, id_at_watermark, text) in zip(
                streams, await self._fetch(ranges), strict=True
            ):
                after = reached.pop(stream)
                if stream not in heads:
                    heads[stream] = Watermark(head, head_id) if head else START
                    if after and id_at_watermark != watermarks[stream].id:
                        after, text = 0, None
                        yield StreamPage(stream, 0, (), (), START)
                if text:
                    cells = text.split(_SEPARATOR)
                    # An empty cell is a payload over this read's size limit. Go on from it with fewer, larger
                    # events.
                    if "" in cells:
                        del cells[cells.index("") - 1 :]
                        budget = max(1, _MAX_READ_BYTES // largest // 8)
                    end = after + len(cells) // 2
                    watermark = heads[stream] if end == heads[stream].version else None
                    yield StreamPage(stream, after, cells[::2], cells[1::2], watermark)
                    after = end
                if after < min(last, heads[stream].version):
                    reached[stream] = after

    async def append(self, messages: Sequence[NewMessage]) -> None:
        await self._committer.commit(Unit(list(messages)))

    async def history(self, stream: str) -> Sequence[StoredMessage]:
        return list(map(StoredMessage._make, await self._database.scan(SQL["history"], stream=stream)))

    async def version_at(self, stream: str, moment: datetime) -> int | None:
        rows = await self._database.scan(SQL["version_at"], stream=stream, moment=moment)
        return rows[0][0] if rows else None

    async def sample_events(self) -> Mapping[str, Sequence[str]]:
        rows = await self._database.fetch(SQL["samples"])
        return {stream.partition("/")[0]: as_list(events) for stream, events in rows}

    async def read_snapshots(self, streams: Sequence[str]) -> Mapping[str, Snapshot]:
        rows = await self._database.fetch(SQL["snapshots"], streams=list(streams))
        return {stream: Snapshot(Watermark(version, id), *rest) for stream, version, id, *rest in rows}

    async def write_snapshot(self, stream: str, snapshot: Snapshot) -> None:
        (version, id), fingerprint, state = snapshot
        await self._database.execute(
            SQL["save_snapshot"], stream=stream, version=version, id=id, fingerprint=fingerprint, state=state
        )

    def _fetch(self, ranges: list[StreamRange]) -> Awaitable[list[Row]]:
        """Reads the ranges, in one round trip with those of concurrent loads."""
        return self._reads.fetch(ranges)

    async def _read_ranges(self, ranges: list[StreamRange]) -> list[Row]:
        return await self._database.fetch(SQL["pages"], ranges=to_json(ranges).decode())


class BusJournal(DatabaseJournal):
    """A bus's journal. It refuses a database that is one partition of a larger store.

    The check runs at the first read, which precedes every save, so a bus without aggregates pays nothing.
    """

    _is_checked = False

    async def history(self, stream: str) -> Sequence[StoredMessage]:
        await self.check()
        return await super().history(stream)

    async def check(self) -> None:
        if not self._is_checked:
            self._reads.require_own_loop()
            await require_unpartitioned(self._database)
            self._is_checked = True

    async def _read_ranges(self, ranges: list[StreamRange]) -> list[Row]:
        await self.check()
        return await super()._read_ranges(ranges)


class JoinedJournal(DatabaseJournal):
    """The journal for `using=`. It reads and writes events in the caller's transaction, but not snapshots."""

    def __init__(self, runtime: Runtime, own: BusJournal, handle: Handle) -> None:
        super().__init__(runtime.database, runtime.committer)
        runtime.require_own_loop()
        self._transactions = runtime.transactions
        self._own = own
        self._handle = handle

    async def append(self, messages: Sequence[NewMessage]) -> None:
        await self._transactions.commit(self._handle, Unit(list(messages)))

    async def _fetch(self, ranges: Sequence[StreamRange]) -> list[Row]:
        await self._own.check()
        wanted = to_json(ranges).decode()
        return await self._transactions.fetch(self._handle, SQL["pages"], _PAGE_COLUMNS, ranges=wanted)
