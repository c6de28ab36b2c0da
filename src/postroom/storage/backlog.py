"""Reads of the unrouted backlog past a worker's frontier, numbered or not, for `engine/lookahead.py`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pydantic_core import from_json, to_json

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import BacklogEntry, BacklogRange, BacklogSummary, NameBacklog, PollState

SQL = load_queries(__name__)


class Backlog(NamedTuple):
    """A BacklogSummary, decoded."""

    head: int
    last_seq: int
    writers: frozenset[str]
    foreign: frozenset[tuple[str, str]]
    names: list[NameBacklog]


async def read_backlog(database: Database, state: PollState) -> Backlog:
    """Which of a worker's names have a backlog. It takes a few look-ups for each name."""
    floor = state.watermarks.get("floor", 0)
    [(row,)] = await database.fetch(SQL["summary"], worker=state.worker, frontier=state.frontier, floor=floor)
    summary = BacklogSummary._make(from_json(row))
    return Backlog(
        summary.head,
        summary.last_seq,
        frozenset(summary.writers or ()),
        frozenset((name, subscriber) for name, subscriber in summary.foreign_cursors or ()),
        list(map(NameBacklog._make, summary.names or ())),
    )


async def read_oldest(
    database: Database, ranges: Sequence[BacklogRange], *, per_range: int, most: int, until: int | None = None
) -> list[BacklogEntry]:
    """The first unrouted messages in these ranges, in the log's order and then in that of their seqs.

    Of those that have no position it leaves out any past the seq `until`.
    """
    [(rows,)] = await database.fetch(
        SQL["oldest"], ranges=to_json(ranges).decode(), per_range=per_range, most=most, until=until
    )
    return list(map(BacklogEntry._make, from_json(rows)))


async def read_newest(database: Database, ranges: Collection[BacklogRange], count: int) -> list[BacklogEntry]:
    """The last `count` messages of each range, routed ahead or not, in the same order."""
    [(rows,)] = await database.fetch(SQL["newest"], ranges=to_json(ranges).decode(), count=count)
    return list(map(BacklogEntry._make, from_json(rows)))
