"""Finds messages by id, correlation, name, actor or key."""

from typing import NamedTuple

from postroom.admin.inspection.trace import trace_each
from postroom.admin.records import TracedMessage
from postroom.engine.wiring.handlers import storable_key
from postroom.model.text import storable
from postroom.storage.database import Database
from postroom.storage.queries import load_queries

SQL = load_queries(__name__)
FIELDS = ("id", "correlation", "name", "actor", "key")
RECENT = 10_000  # messages whose finished deliveries a search by key reads


class Found(NamedTuple):
    messages: list[TracedMessage]  # the newest first
    before: int | None  # where the next page starts


async def search(database: Database, field: str, text: str, before: int | None, limit: int) -> Found:
    """Exact matches in one of FIELDS, or any message for "all". The cost does not follow the log."""
    text = storable_key(text) if field == "key" else storable(text)
    rows = await database.scan(SQL[field], text=text, before=before or 2**62, limit=limit + 1, recent=RECENT)
    ids = [id for _, id in rows[:limit]]
    traced = await trace_each(database, ids)
    return Found([traced[id] for id in ids if id in traced], rows[limit - 1][0] if rows[limit:] else None)
