"""The database of a run, and plain SQL on it that goes past the proxy and past postroom."""

import re
import shutil
import sqlite3
import tempfile
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg

from chaos import pruned
from chaos.proxy import Proxy
from tests.support.postgres import Cluster, find_binaries

# The last is what a database that is not set up yet answers.
ERRORS = psycopg.OperationalError, sqlite3.OperationalError, psycopg.errors.UndefinedTable
_TABLES = [
    "CREATE TABLE entries (book text, line integer, ref text, cents bigint, balance bigint)",
    "CREATE INDEX entries_by_book ON entries (book, line)",
    "CREATE TABLE turnover (book text PRIMARY KEY, cents bigint)",
    *pruned.TABLES,
]
_SCHEMA = re.compile(r"(?<!')postroom\.")  # before a table's name, and not in that of a message


class SQLite:
    name = "sqlite"

    def __init__(self, path, *, has_own_disk=False):
        self.path, self.has_own_disk = path, has_own_disk
        self.filling = threading.Lock()
        self.url = f"sqlite:///{path}"

    def connect(self):
        return closing(sqlite3.connect(self.path, timeout=10, isolation_level=None))

    def rows(self, statement):
        with self.connect() as db:
            return db.execute(_SCHEMA.sub("postroom_", statement)).fetchall()


class Postgres:
    name = "postgres"

    def __init__(self, cluster, proxy):
        self.cluster, self.proxy = cluster, proxy
        self.url = f"postgresql://postgres@127.0.0.1:{proxy.port}/postgres?sslmode=disable"
        self.restarting = threading.Lock()

    def connect(self):
        return closing(psycopg.connect(self.cluster.url, autocommit=True, options="-c jit=off"))

    def rows(self, statement):
        with self.connect() as db:
            cursor = db.execute(statement)
            return cursor.fetchall() if cursor.description else []


@contextmanager
def open_store(name, folder, disk=None):
    if name == "sqlite" and disk:
        with tempfile.TemporaryDirectory(dir=disk) as place:
            try:
                yield _with_tables(SQLite(Path(place, "bank.db"), has_own_disk=True))
            finally:
                shutil.copytree(place, folder, dirs_exist_ok=True)
        return
    if name == "sqlite":
        yield _with_tables(SQLite(folder / "bank.db"))
        return
    binaries = find_binaries()
    if not binaries:
        raise SystemExit("PostgreSQL's initdb was not found. Install the server, or pass --store sqlite.")
    with Cluster(binaries) as cluster, closing(Proxy(cluster.port)) as proxy:
        yield _with_tables(Postgres(cluster, proxy))


def _with_tables(store):
    for statement in _TABLES:
        store.rows(statement)
    return store
