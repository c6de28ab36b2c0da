"""Counts what a call makes the database do."""

from postroom.storage.postgres import database as postgres
from postroom.storage.sqlite import database as sqlite


def rows_read(node):
    own = node["Actual Rows"] + node.get("Rows Removed by Filter", 0) if "Scan" in node["Node Type"] else 0
    return own * node["Actual Loops"] + sum(map(rows_read, node.get("Plans", ())))


async def work_of(monkeypatch, call):
    """SQLite's instructions in tens, or the rows that PostgreSQL's scans read."""
    counts, run_sqlite, run_postgres = [], sqlite.run, postgres.run

    def stepping(connection, query, parameters):
        connection.set_progress_handler(lambda: counts.append(1), 10)
        try:
            return run_sqlite(connection, query, parameters)
        finally:
            connection.set_progress_handler(None, 0)

    async def explaining(connection, query, parameters):
        cursor = await connection.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {query.postgres}", parameters)
        counts.append(rows_read((await cursor.fetchone())[0][0]["Plan"]))
        return await run_postgres(connection, query, parameters)

    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "run", stepping)
        patch.setattr(postgres, "run", explaining)
        await call()
    return sum(counts)
