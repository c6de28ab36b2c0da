"""What takes the room in a database, by table and by the name of a message."""

from dataclasses import dataclass

from postroom.storage.database import Database
from postroom.storage.queries import load_queries

SQL = load_queries(__name__)


@dataclass(frozen=True)
class TableSize:
    name: str
    bytes: int  # with its indexes


@dataclass(frozen=True)
class MessageSize:
    name: str
    kind: str
    count: int  # of those that are whole
    bytes: int  # of their payloads
    pruned_ids: int


@dataclass(frozen=True)
class Sizes:
    """Each list has the largest first."""

    tables: list[TableSize]  # empty if SQLite was built without dbstat
    messages: list[MessageSize]


async def read_sizes(database: Database) -> Sizes:
    """It reads every message, and on SQLite every page of postroom's tables."""
    [(can_measure,)] = await database.fetch(SQL["can_measure"])
    tables = await database.scan(SQL["tables"]) if can_measure else []
    messages = await database.scan(SQL["messages"])
    return Sizes([TableSize(*row) for row in tables], [MessageSize(*row) for row in messages])
