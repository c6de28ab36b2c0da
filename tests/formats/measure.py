"""Times the migration of a large database of format 1: python -m tests.formats.measure URL

The database must be empty. It gets the fixture, and by SQL a million finished commands, 100,000 delayed ones
and 100,000 sagas.
"""

import asyncio
import sys
import time

from postroom.storage.opening import open_as_found
from tests.formats.fixtures import Fixtures
from tests.support.bus import sql

NUMBERS = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {})"
TIME = "'2000-01-01 00:00:00.000000+00:00'"
BODY = f"""'{{"text": "{"x" * 200}"}}'"""
FILL = [
    f"""{NUMBERS.format(1_100_000)}
    INSERT INTO postroom.messages (id, name, version, kind, payload, size, created_at, correlation_id, due_at)
    SELECT 'm' || n, 'Filler', 1, 'command', {BODY}, 212, {TIME}, 'm' || n,
        CASE WHEN n > 1000000 THEN (SELECT max(due_at) FROM postroom.timers) END
    FROM numbers""",
    """INSERT INTO postroom.timers
    SELECT seq, name, due_at FROM postroom.messages WHERE name = 'Filler' AND due_at IS NOT NULL""",
    """INSERT INTO postroom.log
    SELECT seq + 1000, seq, name FROM postroom.messages WHERE name = 'Filler' AND due_at IS NULL""",
    f"""INSERT INTO postroom.outcomes (seq, delivery, handler, state, attempts, finished_at)
    SELECT seq, position, 'shop.fill', 'done', 1, {TIME} FROM postroom.log WHERE name = 'Filler'""",
    f"""{NUMBERS.format(100_000)}
    INSERT INTO postroom.process_documents
        (collection, id, revision, version, status, data, correlation_id, updated_at)
    SELECT 'saga:Filler', 's' || n, n, 1, 'active', {BODY}, 'm' || n, {TIME} FROM numbers""",
]


async def main(url):
    Fixtures(1).copy_to(url)
    for statement in FILL:
        sql(url, statement)
    started = time.perf_counter()
    async with open_as_found(url) as (database, _):
        await database.migrate(print)
    seconds = time.perf_counter() - started
    [(messages,)] = sql(url, "SELECT count(*) FROM postroom.messages")
    print(f"Migrated {messages:,} messages in {seconds:.2f} s.")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
