"""Reads and raises the format of an SQLite database."""

from postroom.storage.migrations import migration_script
from postroom.storage.queries import load_queries
from postroom.storage.sqlite.connections import Steps, split_script, step

SQL = load_queries(__name__)


def read_format() -> Steps[int | None]:
    """As `Database.format`."""
    [(has_record, has_tables)] = yield from step(SQL["tables"])
    if not has_record:
        return None if has_tables else 0
    number: int | None = (yield from step(SQL["format"]))[0][0]
    return number


def migrate() -> Steps[None]:
    """It needs the write lock. `executescript` would commit first, and so let go of it."""
    for statement in split_script(migration_script("sqlite", (yield from read_format()) or 0)):
        yield statement, ()
