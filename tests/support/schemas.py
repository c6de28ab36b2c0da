"""Keeps postroom's PostgreSQL schema from test to test, since emptying it is far quicker than creating it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from postroom.storage.opening import open_database
from tests.support.postgres import clearing

# DDL, GRANT and ANALYZE write rows of the catalog, and so change an xmin. VACUUM changes reltuples in place.
# The last row makes a schema count as changed once it has grown, since deleted rows slow every scan.
_FINGERPRINT = """
    WITH namespace AS (SELECT oid, xmin FROM pg_namespace WHERE nspname = 'postroom'),
    relations AS (
        SELECT oid, xmin, reltuples, relkind FROM pg_class WHERE relnamespace = (SELECT oid FROM namespace)
    ), ids AS (SELECT array_agg(oid) AS ids FROM relations)
    SELECT md5(string_agg(fact, ',' ORDER BY fact)) FROM (
        SELECT xmin::text FROM namespace
        UNION ALL SELECT concat_ws(' ', oid, xmin, reltuples) FROM relations
        UNION ALL SELECT a.xmin::text FROM ids, pg_attribute a WHERE attrelid = ANY (ids)
        UNION ALL SELECT d.xmin::text FROM ids, pg_depend d
            WHERE refclassid = 'pg_class'::regclass AND refobjid = ANY (ids)
        UNION ALL SELECT t.xmin::text FROM ids, pg_trigger t WHERE tgrelid = ANY (ids)
        UNION ALL SELECT s.xmin::text FROM ids, pg_sequence s WHERE seqrelid = ANY (ids)
        UNION ALL SELECT xmin::text FROM pg_proc WHERE pronamespace = (SELECT oid FROM namespace)
        UNION ALL SELECT (sum(pg_relation_size(oid)) > 2e6)::text FROM relations WHERE relkind = 'r'
    ) AS facts (fact)
"""


class ReusedSchema:
    """postroom's schema in the temporary database at `url`."""

    def __init__(self, url):
        self.url = url
        self._fingerprint = None

    def reset(self):
        """Leave the database as `postroom migrate` does. A schema that has changed is made anew."""
        with clearing(self.url) as connection:
            if not self._empty(connection):
                self._create(connection)

    def _empty(self, connection):
        """Delete what the last test stored. Return False if that does not undo all that it did."""
        if _fingerprint(connection) != self._fingerprint:
            return False
        connection.execute(self._emptying)
        return _rows(connection, self._seeded) == self._seeds

    def _create(self, connection):
        self._fingerprint = None
        connection.execute("DROP SCHEMA IF EXISTS postroom CASCADE")
        with ThreadPoolExecutor(1) as thread:  # the caller's thread may be running a loop
            thread.submit(asyncio.run, _set_up(self.url)).result()

        names = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'postroom'")
        tables = [f"postroom.{name}" for (name,) in names]
        self._seeds = _rows(connection, tables)  # the rows of a new schema, which must stay as they are
        self._seeded = sorted({table for table, _ in self._seeds})
        sequences = connection.execute(
            "SELECT format('setval(%L, %s, %L)', 'postroom.' || sequencename,"
            " coalesce(last_value, start_value), last_value IS NOT NULL)"
            " FROM pg_sequences WHERE schemaname = 'postroom'"
        )
        # The lock waits for a killed process's last commit. In one statement, foreign keys need no order.
        deletes = [
            f"t{n} AS (DELETE FROM {name})" for n, name in enumerate(tables) if name not in self._seeded
        ]
        self._emptying = (
            f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE;"
            f"WITH {', '.join(deletes)} SELECT {', '.join(call for (call,) in sequences)}"
        )
        self._fingerprint = _fingerprint(connection)


async def _set_up(url):
    async with open_database(url):
        pass


def _fingerprint(connection):
    return connection.execute(_FINGERPRINT).fetchone()


def _rows(connection, tables):
    selects = [f"SELECT '{table}', t::text FROM {table} t" for table in tables]
    return sorted(connection.execute(" UNION ALL ".join(selects)))
