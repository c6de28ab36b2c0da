"""Reads the log: single messages, pages of events, and its end as that moves."""

import asyncio
import logging
import time
from bisect import bisect_right
from collections.abc import Collection, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, NamedTuple

from pydantic_core import from_json

from postroom.model.ancestry import Ancestry, read_ancestry
from postroom.model.errors import NotFound, Unavailable
from postroom.storage import queue
from postroom.storage.bounds import BATCH, BATCH_BYTES
from postroom.storage.database import Database, Wakeup
from postroom.storage.queries import Query, load_queries
from postroom.storage.rows import LoggedEvent, Row, StoredMessage, as_list

SQL = load_queries(__name__)
# Events in a page of some names. It is long, since finding its end takes round trips.
_NAMED_PAGE = 4 * BATCH
# Positions that one read of all events looks through, since they may all be commands.
_SPAN = 10 * BATCH

# The fields of a LoggedEvent, as a plain list for speed.
LogEntry = Sequence[Any]
_position = itemgetter(LoggedEvent._fields.index("position"))
logger = logging.getLogger("postroom")
# Seconds between two looks, so that a stream of wake-ups does not become a stream of queries.
_SPACING = 0.002


async def read_messages(database: Database, seqs: Collection[int]) -> list[StoredMessage]:
    return list(map(StoredMessage._make, await database.fetch(SQL["by_seq"], seqs=list(seqs))))


async def sent_by(database: Database, id: str, actor: str) -> bool:
    return bool(await database.fetch(SQL["sent_by"], id=id, actor=actor))


async def read_stored_ancestry(database: Database, id: str) -> Ancestry:
    rows = await database.fetch(SQL["ancestry"], id=id)
    return read_ancestry(rows[0][0] if rows else None)


class LogPage(NamedTuple):
    events: list[StoredMessage]
    position: int  # all that was asked for up to here has been read: go on past it
    more: bool  # the log went on past `position`


async def read_head(database: Database) -> int:
    """The last position given. On PostgreSQL, what no tick has numbered yet comes after it."""
    head: int = (await database.fetch(SQL["head"]))[0][0]
    return head


class LogExtent(NamedTuple):
    """The end of the log, and whether the log still has a place that a reader saw earlier."""

    head: int
    head_id: str | None  # of the message there
    server: str  # it changes when PostgreSQL restarts or fails over, after which seqs may be used again
    intact_to: int | None  # None if it has. Else up to here it is the log that the reader saw; 0 if unknown


async def read_extent(database: Database, position: int, id: str | None = None) -> LogExtent:
    """`id` is that of the message which the reader saw at `position`. One that was pruned is not lost."""
    [(head, head_id, server, drawn, found, gap_start)] = await database.fetch(
        SQL["extent"], position=min(position, 2**62)
    )
    is_replaced = id is not None and found not in (None, id)
    return LogExtent(head, head_id, server, 0 if position > max(head, drawn) or is_replaced else gap_start)


def lost_position(position: int, intact_to: int) -> NotFound:
    """The error for a cursor that is not a place in this log."""
    return NotFound(
        f"The cursor {position} is past the end of the log, or in a part that the log has lost. It is from "
        "another database, or from before a restore or a failover. Events that you have read may be gone. "
        f"To go on and miss none, start again with cursor={intact_to}."
    )


async def read_log(database: Database, names: Collection[str] | None, after: int, head: int) -> LogPage:
    """The next events past a position with one of `names` (None: any), bounded in number and in bytes."""
    if head <= after:
        return LogPage([], after, False)
    if names is not None:
        rows, end = await _read_named(database, SQL["messages"], names, after, head, _NAMED_PAGE)
        return LogPage(list(map(StoredMessage._make, rows)), end, end < head)
    end = head
    if head - after > _SPAN:  # count rows, as there may be a wide gap after each
        [(last,)] = await database.fetch(SQL["span_end"], after=after, span=_SPAN)
        end = min(head, last or head)
    rows = await database.fetch(SQL["all"], after=after, end=end, batch=BATCH, bytes=BATCH_BYTES)
    events = list(map(StoredMessage._make, rows))
    # Characters stand for bytes here, as they do in the stored size.
    if len(events) == BATCH or sum(len(each.payload or "") for each in events) >= BATCH_BYTES:
        end = events[-1].position or end
    return LogPage(events, end, end < head)


async def read_entries(
    database: Database, names: Collection[str], after: int, head: int, limit: int
) -> tuple[list[LogEntry], bool]:
    """As `read_log` but without envelopes: up to `limit` events, and whether they were the last to `head`."""
    [(array,)], end = await _read_named(database, SQL["entries"], names, after, head, limit)
    return sorted(from_json(array or "[]"), key=_position), end >= head


async def _read_named(
    database: Database, query: Query, names: Collection[str], after: int, head: int, limit: int
) -> tuple[list[Row], int]:
    """The rows of `query`, and the position that they reach. Events of other names cost nothing."""
    wanted = list(set(names))
    span = {"names": wanted, "after": after}
    while True:
        end = head
        if wanted and head - after > limit:
            skipped = (limit - 1) // len(wanted)
            [(shared,)] = await database.fetch(SQL["shared"], end=head, skipped=skipped, **span)
            # Take the further of two bounds, each of which holds at most `limit` events.
            end = max(shared or head, after + limit)
        [(size,)] = await database.fetch(SQL["size"], end=end, **span)
        if size <= BATCH_BYTES or limit == 1:
            return await database.fetch(query, end=end, **span), end
        limit = max(min(limit * BATCH_BYTES // size, limit // 2), 1)


class LogSnapshot(NamedTuple):
    """All that had committed at one time: the log up to a position, and what had no position yet."""

    position: int
    server: str  # as in a LogExtent
    edges: list[int]  # where each run of unnumbered seqs starts and stops

    def had_committed(self, seq: int) -> bool:
        return bisect_right(self.edges, seq) % 2 == 1


def read_moment(database: Database) -> LogSnapshot:
    """What has committed by now. It blocks the loop, since a read that came later could include more."""
    [(position, server, edges)] = database.fetch_blocking(SQL["moment"])
    return LogSnapshot(position, server, as_list(edges))


class LogWatcher:
    """Watches the log for any number of readers, and only while one of them waits."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: dict[asyncio.Future[None], int] = {}
        self._wakeup = Wakeup()
        self._watching: asyncio.Task[None] | None = None
        self._watermarks = "{}"
        self._forced_at = 0.0
        self._is_down = False

    def moving_from(self, position: int) -> asyncio.Future[None]:
        """Done once the log ends elsewhere, however long an outage lasts. Cancel it to stop waiting."""
        future = asyncio.get_running_loop().create_future()
        future.add_done_callback(self._forget)
        self._waiting[future] = position
        self._wakeup.notify()
        if self._watching is None:
            self._watching = asyncio.create_task(self._watch(), name="postroom tail")
        return future

    async def close(self) -> None:
        if watching := self._watching:
            watching.cancel()
            await asyncio.wait([watching])

    def _forget(self, future: asyncio.Future[None]) -> None:
        del self._waiting[future]
        if not self._waiting:
            self._wakeup.notify()

    async def _watch(self) -> None:
        try:
            self._database.listen()
            with self._database.progress.notifying(self._wakeup):
                while self._waiting:
                    await self._look()
                    await asyncio.sleep(_SPACING)
                    await self._wakeup.wait(self._database.timings.poll_interval)
        except Exception as error:
            for future in self._waiting:
                with suppress(asyncio.InvalidStateError):
                    future.set_exception(error)
        finally:
            self._watching = None

    async def _look(self) -> None:
        try:
            if self._database.dialect == "postgres":
                await self._number()
            head = await read_head(self._database)
        except Unavailable as error:
            if not self._is_down:
                logger.warning("Live streams cannot go on, and keep trying: %s", error)
            self._is_down = True
            return
        self._is_down = False
        for future, position in self._waiting.items():
            if position != head and not future.done():
                future.set_result(None)

    async def _number(self) -> None:
        """Numbers new messages. Live workers get only one poll interval to do it: they may have died."""
        unless_workers = time.monotonic() - self._forced_at < self._database.timings.poll_interval
        self._watermarks, more = await queue.number(
            self._database, self._watermarks, unless_workers=unless_workers
        )
        if more:
            self._wakeup.notify()
        elif not unless_workers:
            self._forced_at = time.monotonic()
