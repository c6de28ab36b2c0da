"""The columns that may hold a user's text, and reading a whole table in pages of bounded size."""

from collections.abc import AsyncIterator, Sequence
from typing import Any, NamedTuple

from postroom.storage.database import Database
from postroom.storage.queries import Query
from postroom.storage.rows import Row

_PAGE, _PAGE_SIZE = 2000, 4 * 1024 * 1024  # rows, and characters past which a page has no further row


class Table(NamedTuple):
    key: str  # like the others, column names with spaces between them
    texts: str = ""  # only searched: ids, keys and headers are never changed
    errors: str = ""  # erased values are struck from these
    content: str = ""  # JSON, in which the marked values are erased


# Every other column holds a number, a time, a hash, or a name from the app's code.
TABLES = {
    "messages": Table(
        "seq", "id actor correlation_id causation_id saga_id stream headers ancestry", content="payload"
    ),
    "process_states": Table("collection id", "id correlation_id", content="data"),
    "read_model_documents": Table("generation id", "id", content="body"),
    "deliveries": Table("id", "keys links limits", "error"),
    "outcomes": Table("seq delivery", "keys code", "error early_error", "result"),
    "failures": Table("seq delivery ticket", errors="error traceback"),
    "read_model_checkpoints": Table("generation", errors="error"),
    "aggregate_snapshots": Table("stream", "state"),
    "unstarted_commands": Table("seq", "timer"),
    "named_timers": Table("name", "name"),
    "lanes": Table("id", "limits waits_for woken_by"),
    "limits": Table("key", "key"),
    "key_queue": Table("key place", "key"),
    "lost_places": Table("delivery key", "key later_message"),
    "actions": Table("id", "subject actor"),
}


def as_text(column: str) -> str:
    return f"CAST({column} AS text)"


def size_of(*expressions: str) -> str:
    return " + ".join(f"coalesce(length({each}), 0)" for each in expressions)


async def pages(
    database: Database, table: str, columns: Sequence[str], size: str | None = None, where: str = "true"
) -> AsyncIterator[list[Row]]:
    """The key and then the `columns` of each row of the table `t`, in order of the key, and with no lock.

    `size` is a cheaper expression for a row's size. All arguments are SQL from this package.
    """
    keys = TABLES[table].key.split()
    key = ", ".join(f"t.{each}" for each in keys)

    def bound(operator: str, name: str, row: Row | None) -> tuple[str, dict[str, Any]]:
        values = {f"{name}_{each}": value for each, value in zip(keys, row or (), strict=False)}
        return f"({key}) {operator} ({', '.join(f':{each}' for each in values)})" if row else "true", values

    async def read(wanted: str, after: Row | None, last: Row | None) -> list[Row]:
        (start, first), (end, second) = bound(">", "after", after), bound("<=", "last", last)
        sql = (
            f"SELECT {key}, {wanted} FROM postroom.{table} t WHERE {start} AND {end} AND {where} "
            f"ORDER BY {key} LIMIT {_PAGE}"
        )
        return await database.scan(Query("page", {"page": {None: sql}}), **first, **second)

    after = None
    while sizes := await read(size or size_of(*columns), after, None):
        total = 0
        for row in sizes:
            total += row[-1]
            if total >= _PAGE_SIZE or row is sizes[-1]:
                yield await read(", ".join(columns), after, row)
                after, total = row, 0
        if len(sizes) < _PAGE:
            return
