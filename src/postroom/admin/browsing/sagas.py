"""What a saga's instance has taken, and what it waits for. No cost here grows with the log."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from postroom.admin.inspection.instances import StoredInstance
from postroom.engine.wiring.handlers import storable_key
from postroom.sagas.instances import key_prefix
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row
from postroom.storage.times import as_time

SQL = load_queries(__name__)


class SagaHistoryEntry(NamedTuple):
    """One message for an instance."""

    delivery: int
    message: str
    name: str
    actor: str | None
    status: str
    error: str | None
    at: datetime


class Timer(NamedTuple):
    message: str
    name: str
    due_at: datetime


async def history(
    database: Database, names: Sequence[str], id: str, before: int, limit: int
) -> list[SagaHistoryEntry]:
    """Newest first, below the delivery `before`."""
    return _turns(await database.scan(SQL["taken"], key=_key(names, id), before=before, limit=limit))


async def in_line(database: Database, names: Sequence[str], id: str, limit: int) -> list[SagaHistoryEntry]:
    """Unfinished, from the head of its line."""
    return _turns(await database.scan(SQL["in_line"], key=_key(names, id), limit=limit))


async def timers(database: Database, ids: Sequence[str], limit: int) -> list[Timer]:
    """Soonest first."""
    rows = await database.scan(SQL["timers"], ids=list(ids), limit=limit) if ids else []
    return [Timer(id, name, as_time(due_at)) for id, name, due_at in rows if due_at]


async def cancelled_by(database: Database, instance: StoredInstance) -> str | None:
    if instance.status != "cancelled":
        return None
    rows = await database.scan(SQL["cancellation"], subject=f"{instance.collection}/{instance.id}")
    return rows[0][0] if rows else None


def _key(names: Sequence[str], id: str) -> str:
    return storable_key(key_prefix(names) + id)


def _turns(rows: list[Row]) -> list[SagaHistoryEntry]:
    return [SagaHistoryEntry._make((*row[:-1], as_time(row[-1]))) for row in rows]
