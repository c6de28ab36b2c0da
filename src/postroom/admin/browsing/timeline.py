"""A bounded part of what a message caused, with times."""

from datetime import datetime
from typing import NamedTuple

from postroom.admin.inspection.trace import no_message, trace_each
from postroom.admin.records import TracedMessage
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.times import as_time

SQL = load_queries(__name__)
_PAGE = 50  # direct effects
_MOST = 150


class TimelineEntry(NamedTuple):
    depth: int
    message: TracedMessage
    ended_at: datetime  # when its last delivery finished, or else when it was sent
    has_more: bool  # effects that are left out


class Timeline(NamedTuple):
    entries: list[TimelineEntry]  # depth first, from the message itself
    after: int | None  # where the next page of its direct effects starts


async def timeline(database: Database, id: str, after: int = 0) -> Timeline:
    """A page of the message's direct effects, and of their effects the nearest that fit."""
    direct = await database.scan(SQL["effects"], ids=[id], after=after, limit=_PAGE + 1)
    level = [effect for _, effect in direct[:_PAGE]]
    ids = {id, *level}
    while level and len(ids) < _MOST:
        rows = await database.scan(SQL["effects"], ids=level, after=0, limit=_MOST - len(ids))
        level = [effect for _, effect in rows if effect not in ids]
        ids.update(level)
    traced = await trace_each(database, ids, id)
    if id not in traced:
        raise no_message(id)
    ends = {each: rest for each, *rest in await database.scan(SQL["ends"], ids=list(ids))}
    entries = []
    for depth, message in traced[id].walk():
        finished_at, last_effect = ends.get(message.envelope.id, (None, None))
        ended_at = as_time(finished_at) if finished_at else message.envelope.created_at
        entries.append(
            TimelineEntry(depth, message, ended_at, bool(depth and last_effect and last_effect not in ids))
        )
    return Timeline(entries, direct[_PAGE - 1][0] if direct[_PAGE:] else None)
