"""The log's events, in position order. Positions commit in order, so a reader cannot pass one."""

from collections.abc import Collection, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from pydantic_core import from_json

from postroom.storage.database import Database
from postroom.storage.queries import Query, load_queries
from postroom.storage.rows import Row, StoredMessage
from postroom.storage.ticks import BATCH, BATCH_BYTES

SQL = load_queries(__name__)
# Events in a page of some names. Finding its end takes round trips, which a short page would not repay.
_NAMED = 4 * BATCH
# Positions that one read of all events looks through, since they may all be commands.
_SPAN = 10 * BATCH

# An event as stored: position, seq, name, version, payload and stream. Plain lists, for speed.
LogEntry = Sequence[Any]


class LogPage(NamedTuple):
    events: list[StoredMessage]
    position: int  # all that was asked for up to here has been read: go on past it
    more: bool  # the log went on past `position`


async def read_head(database: Database) -> int:
    """The last position given. On PostgreSQL, what no tick has numbered yet comes after it."""
    head: int = (await database.fetch(SQL["head"]))[0][0]
    return head


async def read_log(database: Database, names: Collection[str] | None, after: int) -> LogPage:
    """The next events past a position with one of `names` (None: any), bounded in number and in bytes."""
    head = await read_head(database)
    if head <= after:
        return LogPage([], after, False)
    if names is not None:
        rows, end = await _read_named(database, SQL["messages"], names, after, head, _NAMED)
        return LogPage(list(map(StoredMessage._make, rows)), end, end < head)
    end = min(head, after + _SPAN)
    rows = await database.fetch(SQL["all"], after=after, end=end, batch=BATCH, bytes=BATCH_BYTES)
    events = list(map(StoredMessage._make, rows))
    # Characters stand for bytes here, as they do in the stored size.
    if len(events) == BATCH or sum(len(each.payload or "") for each in events) >= BATCH_BYTES:
        end = rows[-1][0]
    return LogPage(events, end, end < head)


async def read_entries(
    database: Database, names: Collection[str], after: int, head: int, limit: int
) -> tuple[list[LogEntry], bool]:
    """As `read_log` but without envelopes: up to `limit` events, and whether they were the last to `head`."""
    [(array,)], end = await _read_named(database, SQL["entries"], names, after, head, limit)
    return sorted(from_json(array or "[]"), key=itemgetter(0)), end >= head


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
            # Neither bound can hold more than `limit`. One suits rare events, the other one name among many.
            end = max(shared or head, after + limit)
        [(size,)] = await database.fetch(SQL["size"], end=end, **span)
        if size <= BATCH_BYTES or limit == 1:
            return await database.fetch(query, end=end, **span), end
        limit = max(min(limit * BATCH_BYTES // size, limit // 2), 1)
