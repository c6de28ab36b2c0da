"""Lists, retries and discards the deliveries that have used up their attempts."""

import json
import re
from datetime import datetime
from typing import Literal, NamedTuple

from postroom.admin.records import DeliveryRecord
from postroom.model.envelope import check_text
from postroom.model.errors import Conflict, InvalidMessage, NotFound
from postroom.storage import queue
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row, StoredMessage, as_list, as_time
from postroom.wiring.states import check_page

SQL = load_queries(__name__)
_DELIVERY_ID = re.compile(r"[0-9]{1,18}")  # fits 64 bits
_WHERE_IDS_ARE = "A delivery's id is the number that `dead_letters` and `postroom dead list` show."
_BATCH = 500


class DeadGroup(NamedTuple):
    handler: str
    error: str  # its start, if it is long
    letters: int
    handler_letters: int  # with any error
    last: int  # the highest id among the handler's
    oldest: datetime


async def list_dead(
    database: Database, handler: str | None, cursor: str | None, limit: int, error: str | None = None
) -> list[DeliveryRecord]:
    if handler is not None:
        check_text("handler", handler)
    check_page(None, limit)
    after = _number(cursor) if cursor else 0
    if after is None:
        raise InvalidMessage(f"cursor must be the id of the last dead letter of a page, not {cursor!r:.80}.")
    rows = await database.scan(
        SQL["page"], handler=handler, error=error, cursor=after, limit=min(limit, 2**62)
    )
    return [_record(row) for row in rows]


async def settle(
    database: Database, action: Literal["retry", "discard"], delivery_id: str, actor: str | None
) -> None:
    """Retries or discards one dead letter."""
    id = _number(delivery_id)
    if id is None:
        raise NotFound(f"No delivery has the id {delivery_id!r:.80}. {_WHERE_IDS_ARE}")
    while not await queue.retry_or_discard(database, action, [id], actor):
        found = await database.scan(SQL["state"], id=id)
        if not found:
            raise NotFound(f"No delivery has the id {delivery_id!r}. {_WHERE_IDS_ARE}")
        if (state := found[0][0]) != "dead":  # else it died just now
            raise Conflict(f"Cannot {action} delivery {id}: it is {state}, not a dead letter.")


async def group_dead(
    database: Database, handler: str | None, error: str | None, offset: int, limit: int
) -> list[DeadGroup]:
    """The dead letters by handler and error, the largest group first. It reads every dead letter."""
    rows = await database.scan(SQL["groups"], handler=handler, error=error, offset=offset, limit=limit)
    return [
        DeadGroup(name, gist, letters, int(total), last, as_time(oldest))
        for name, gist, letters, total, last, oldest in rows
    ]


async def settle_all(
    database: Database,
    action: Literal["retry", "discard"],
    actor: str | None,
    *,
    handler: str | None = None,
    error: str | None = None,
    last: int | None = None,
) -> list[str]:
    """Settles the dead letters that match, each once and in order, and returns their ids.

    It stops at the id `last`, by default the highest that is dead now, so new ones cannot keep it going.
    """
    if actor is not None:
        check_text("actor", actor)
    if last is None:
        [(last,)] = await database.scan(SQL["last"])
    settled: list[int] = []
    cursor = 0
    group = {"handler": handler, "error": error, "last": last, "limit": _BATCH}
    while ids := [id for (id,) in await database.scan(SQL["members"], cursor=cursor, **group)]:
        settled += await queue.retry_or_discard(database, action, ids, actor)
        cursor = ids[-1]
    return list(map(str, settled))


def _number(id: object) -> int | None:
    return int(text) if _DELIVERY_ID.fullmatch(text := str(id)) else None


def _record(row: Row) -> DeliveryRecord:
    id, handler, attempts, error, keys, *columns = row
    message = StoredMessage._make(columns)
    return DeliveryRecord(
        id=str(id),
        handler=handler,
        envelope=message.envelope(),
        message=json.loads(message.payload),
        status="dead",
        attempts=attempts,
        error=error,
        keys=as_list(keys),
        blocked_by=[],
    )
