"""Follows a waiting delivery to those that hold it up and wait behind no other."""

from collections.abc import Iterable
from typing import NamedTuple

from postroom.admin.inspection.trace import trace_each
from postroom.admin.records import TracedDelivery
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import as_list

SQL = load_queries(__name__)
MOST_COUNTED = 1000  # of one line
_MOST_FOLLOWED = 200
_MOST_CAUSES = 10
_BY_NEED = ("dead", "retrying", "parked", "ready", "running", "waiting")  # of an operator's help


class BlockingDelivery(NamedTuple):
    """From a waiting delivery to the head of one of its lines."""

    key: str | None  # None for after=
    ahead: int  # in that line, up to MOST_COUNTED
    head: int
    message_id: str


class Cause(NamedTuple):
    path: list[BlockingDelivery]
    delivery: TracedDelivery  # still "waiting" if the path was too long to follow


async def root_causes(database: Database, delivery_id: str) -> list[Cause]:
    """It jumps to the head of each line, so the length of a line costs nothing."""
    start = int(delivery_id)
    paths: dict[int, list[BlockingDelivery]] = {start: []}
    blocked = {start}
    level = [start]
    while level and len(paths) <= _MOST_FOLLOWED:
        rows = await database.scan(SQL["heads"], ids=level, most=MOST_COUNTED)
        level = []
        for id, key, head, ahead in rows:
            if head:
                hop = BlockingDelivery(key, ahead, *as_list(head))
                blocked.add(id)
                if hop.head not in paths:
                    paths[hop.head] = [*paths[id], hop]
                    level.append(hop.head)
    ends = {str(id): path for id, path in paths.items() if id not in blocked}
    messages = await trace_each(database, {path[-1].message_id for path in ends.values()})
    causes = [
        Cause(ends[delivery.record.id], delivery)
        for message in messages.values()
        for delivery in message.deliveries
        if delivery.record.id in ends and delivery.record.status in _BY_NEED
    ]
    return sorted(causes, key=lambda cause: _BY_NEED.index(cause.delivery.record.status))[:_MOST_CAUSES]


async def messages_of(database: Database, delivery_ids: Iterable[str]) -> dict[str, str]:
    """The id of the message of each of these deliveries that is unfinished."""
    ids = [int(id) for id in delivery_ids]
    return {str(id): of for id, of in await database.scan(SQL["messages"], ids=ids)} if ids else {}
