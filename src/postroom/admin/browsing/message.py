"""What is stored about one message beyond its trace."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from postroom.admin.inspection.trace import checked_id, no_message
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.times import as_time

SQL = load_queries(__name__)
_MOST_FAILURES = 10


class FailedAttempt(NamedTuple):
    attempt: int
    error: str
    traceback: str
    failed_at: datetime
    total: int  # of its delivery, shown or not


class Ending(NamedTuple):
    finished_at: datetime
    code: str | None
    result: str | None  # JSON


class Details(NamedTuple):
    payload: str | None  # JSON exactly as stored, or None once pruned
    stream: str | None
    stream_version: int | None
    failures: dict[str, list[FailedAttempt]]  # by delivery, the latest first
    endings: dict[str, Ending]


async def details(database: Database, id: str) -> Details:
    rows = await database.scan(SQL["message_itself"], id=checked_id(id))
    if not rows:
        raise no_message(id)
    [(seq, payload, stream, stream_version)] = rows
    failures = defaultdict(list)
    for row in await database.scan(SQL["failures"], seq=seq, limit=_MOST_FAILURES):
        delivery, attempt, error, traceback, failed_at, total = row
        failures[str(delivery)].append(FailedAttempt(attempt, error, traceback, as_time(failed_at), total))
    endings = {
        str(delivery): Ending(as_time(finished_at), code, result)
        for delivery, finished_at, code, result in await database.scan(SQL["outcomes"], seq=seq)
    }
    return Details(payload, stream, stream_version, dict(failures), endings)
