"""Reads the record of what operators did."""

from datetime import datetime
from typing import NamedTuple

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row
from postroom.storage.times import as_time

SQL = load_queries(__name__)


class Action(NamedTuple):
    id: int
    action: str
    subject: str
    actor: str | None
    done_at: datetime


async def latest_actions(database: Database, before: int | None, limit: int) -> list[Action]:
    return [_action(row) for row in await database.scan(SQL["latest"], before=before or 2**62, limit=limit)]


async def actions_on(database: Database, delivery_ids: list[str], limit: int) -> list[Action]:
    """The latest retries and discards of these deliveries."""
    return [_action(row) for row in await database.scan(SQL["on_deliveries"], ids=delivery_ids, limit=limit)]


def _action(row: Row) -> Action:
    id, action, subject, actor, done_at = row
    return Action(id, action, subject, actor, as_time(done_at))
