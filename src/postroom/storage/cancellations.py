"""Reads of the work that is to be cancelled. `queue.cancel_commands` ends commands."""

from collections.abc import Sequence

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import CancelCause, Row, StoredMessage

SQL = load_queries(__name__)


async def read_message(database: Database, id: str) -> StoredMessage | None:
    """Without its payload, as are all messages here."""
    rows = await database.fetch(SQL["by_id"], id=id)
    return StoredMessage._make(rows[0]) if rows else None


async def read_timer(database: Database, name: str) -> StoredMessage | None:
    """The last command that was sent with this timer's name, unless that is known to have started."""
    rows = await database.fetch(SQL["by_timer"], timer=name)
    return StoredMessage._make(rows[0]) if rows else None


async def read_whereabouts(database: Database, ids: Sequence[str]) -> list[Row]:
    """Each command's id and ancestry, and the handler and keys of its delivery if it has one."""
    return await database.fetch(SQL["whereabouts"], ids=ids)


async def read_due(
    database: Database, limit: int, *, only_withdrawn: bool = False
) -> list[tuple[int, StoredMessage | None, CancelCause, str | None]]:
    """What can be ended now: the seq, the command unless it was pruned, the cause, and a recorded reason."""
    rows = await database.fetch(SQL["withdrawn" if only_withdrawn else "due"], limit=limit)
    return [
        (seq, StoredMessage._make(columns) if is_stored else None, cause, reason)
        for seq, cause, is_stored, reason, *columns in rows
    ]


async def read_aborted_claims(database: Database, worker: str) -> set[int]:
    """The tickets under which a worker claimed the deliveries that were aborted since."""
    return {ticket for (ticket,) in await database.fetch(SQL["aborted_claims"], worker=worker)}


async def read_dead_holder(database: Database, key: str) -> tuple[int, int] | None:
    """The id and the ticket of the dead letter that holds a key, which cancelling a saga discards."""
    rows = await database.fetch(SQL["dead_holder"], key=key)
    return (rows[0][0], rows[0][1]) if rows else None
