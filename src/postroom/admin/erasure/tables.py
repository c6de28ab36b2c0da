"""The columns that may hold a user's text, and reading a whole table in pages of bounded size."""

from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from postroom.storage.database import Database
from postroom.storage.queries import Query
from postroom.storage.rows import Row

_PAGE, _PAGE_SIZE = 4000, 4 * 1024 * 1024  # the most rows, and characters unless it is one row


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

    size = size or size_of(*columns)

    async def read(sql: str, wanted: str, after: Row | None, limit: int) -> list[Row]:
        values = {f"after_{each}": value for each, value in zip(keys, after or (), strict=False)}
        start = f"({key}) > ({', '.join(f':{each}' for each in values)})" if after else "true"
        rows = (
            f"SELECT {wanted} FROM postroom.{table} t WHERE {start} AND {where} ORDER BY {key} LIMIT {limit}"
        )
        return await database.scan(Query("page", {"page": {None: sql.replace("ROWS", rows)}}), **values)

    after, limit = None, _PAGE
    while True:
        [(count, total)] = await read(
            "SELECT count(*), sum(n) FROM (ROWS) AS p", f"{size} AS n", after, limit
        )
        if not count:
            return
        if total > _PAGE_SIZE and count > 1:
            limit = max(min(count // 2, count * _PAGE_SIZE // int(total)), 1)
            continue
        page = await read("ROWS", f"{key}, {', '.join(columns)}", after, limit)
        if page:
            yield page
        if len(page) < limit:
            return
        after, limit = page[-1], min(2 * limit, _PAGE) if 2 * total <= _PAGE_SIZE else limit
