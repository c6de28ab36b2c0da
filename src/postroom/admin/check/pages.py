"""Reads a table in pages that are bounded in rows and in bytes. No snapshot stays open between them."""

from collections.abc import AsyncIterator
from typing import Any

from postroom.storage.database import Database
from postroom.storage.queries import Query
from postroom.storage.rows import Row

ROWS, BYTES = 500, 2 * 1024 * 1024


async def pages(
    database: Database, query: Query, after: int | str, **parameters: Any
) -> AsyncIterator[list[Row]]:
    """The rows of a query that lists up to :limit keys past :after, each with the size of its content.

    The content of one page is small enough to read at once.
    """
    while rows := await database.fetch(query, after=after, limit=ROWS, **parameters):
        start = size = 0
        for end, row in enumerate(rows, 1):
            size += row[1]
            if size >= BYTES or end == len(rows):
                yield rows[start:end]
                start, size = end, 0
        if len(rows) < ROWS:
            return
        after = rows[-1][0]
