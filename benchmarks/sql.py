"""Plain connections, for what goes past every system's API."""

import sqlite3
from contextlib import closing
from pathlib import Path


def sqlite_path(url):
    return url.removeprefix("sqlite:///")


def connect(url):
    """A durable connection in autocommit, closed by `with`."""
    if url.startswith("sqlite"):
        connection = sqlite3.connect(sqlite_path(url), isolation_level=None, timeout=60)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        return closing(connection)
    import psycopg

    return psycopg.connect(url, autocommit=True)


def shortcuts(url):
    """What would let this database lose a commit to a power cut."""
    if not url.startswith("sqlite"):
        with connect(url) as connection:
            rows = connection.execute(
                "SELECT name || '=off' FROM pg_settings"
                " WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'"
                " UNION ALL SELECT 'unlogged ' || relname FROM pg_class"
                " WHERE relpersistence = 'u' AND relkind = 'r'"
                # It holds no data: postroom notices a crash by its loss. The second is its former name.
                " AND relname NOT IN ('server_epoch', 'incarnation')"
            )
            return [text for (text,) in rows]
    found = []
    for path in Path(sqlite_path(url)).parent.glob("*.db"):
        with closing(sqlite3.connect(path)) as connection:
            # Some peers leave `synchronous` at the default of the SQLite build, which this reads.
            for pragma, wanted in ("journal_mode", "wal"), ("synchronous", 2):
                if (value := connection.execute(f"PRAGMA {pragma}").fetchone()[0]) != wanted:
                    found.append(f"{pragma}={value}")
    return found
