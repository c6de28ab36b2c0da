"""Where the fixtures of each format are, how a test gets a copy of them, and what a database holds."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from postroom.storage.opening import open_as_found
from tests.support.bus import direct, is_sqlite, sql

SQLITE_SCHEMA = "SELECT name, sql FROM sqlite_master WHERE tbl_name GLOB 'postroom_*'"
POSTGRES_SCHEMA = """
    WITH relations AS (SELECT oid AS id, * FROM pg_class WHERE relnamespace = to_regnamespace('postroom'))
    SELECT relname::text, concat_ws(' ', relkind, relpersistence, reloptions,
        pg_get_indexdef(id), pg_get_viewdef(id),
        (SELECT (seqtypid, seqstart, seqincrement, seqcache)::text FROM pg_sequence WHERE seqrelid = id))
    FROM relations
    UNION ALL
    SELECT table_name || '.' || column_name, concat_ws(' ',
        rank() OVER (PARTITION BY table_name ORDER BY ordinal_position),
        udt_name, collation_name, is_nullable, column_default, identity_generation)
    FROM information_schema.columns WHERE table_schema = 'postroom'
    UNION ALL
    SELECT 'constraint ' || conname, pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = to_regnamespace('postroom') AND contype <> 'n'
    UNION ALL
    SELECT 'trigger ' || tgname, pg_get_triggerdef(oid) FROM pg_trigger
    WHERE tgrelid IN (SELECT id FROM relations) AND NOT tgisinternal
    UNION ALL
    SELECT oid::regprocedure::text, pg_get_functiondef(oid) FROM pg_proc
    WHERE pronamespace = to_regnamespace('postroom')
"""


def schema(url):
    """Each object's definition, without comments, spacing and the quotes that a rename adds."""
    rows = sql(url, SQLITE_SCHEMA if is_sqlite(url) else POSTGRES_SCHEMA)
    return {name: re.findall(r'\w+|[^\s"]', re.sub("--.*", "", text or "")) for name, text in rows}


def contents(url):
    """The rows of every table, the user's included."""
    tables = "SELECT name FROM sqlite_master WHERE type = 'table'"
    if not is_sqlite(url):
        tables = (
            "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('postroom', 'public')"
        )
    with direct(url) as connection:
        return {
            table: sorted(map(repr, connection.execute(f"SELECT * FROM {table}")))
            for (table,) in connection.execute(tables).fetchall()
        }


@dataclass(frozen=True)
class Fixtures:
    number: int

    @property
    def root(self):
        return Path(__file__).parent / f"format_{self.number}" / "written"

    @property
    def sqlite(self):
        return self.root / "sqlite.sqlite3"

    @property
    def dump(self):
        return self.root / "postgres.sql"

    @property
    def store(self):
        return self.root / "store"

    def copy_to(self, url):
        """Fills an empty database with the fixture, in its own format."""
        if is_sqlite(url):
            shutil.copyfile(self.sqlite, url.removeprefix("sqlite:///"))
        else:
            with direct(url) as connection:
                connection.execute(self.dump.read_text("utf-8"))

    async def restore(self, url):
        """Copies the fixture, and does what `postroom migrate` does."""
        self.copy_to(url)
        async with open_as_found(url) as (database, found):
            assert found == self.number
            await database.migrate()


def locations(folder):
    """The URLs of the folder store. It has two, so that the partition of each stream is pinned too."""
    return [(folder / name).as_uri() for name in ("first", "second")]
