"""Connections to an SQLite file: running statements on them, and what their errors mean."""

import sqlite3
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import chain, compress, cycle
from typing import Any, TypeVar

from pydantic_core import from_json, to_json

from postroom.model.errors import ConfigurationError, PostroomError, Unavailable
from postroom.storage.queries import Query
from postroom.storage.rows import Row, StorageError, time_text

_BUSY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL}
_OUTAGES = _BUSY | {
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
}
SETTINGS = ("synchronous = FULL", "fullfsync = ON", "temp_store = MEMORY", "cache_size = -16000")

T = TypeVar("T")
Steps = Generator[tuple[str, Sequence[Any]], Sequence[Row], T]

_CHUNKS = (256, 64, 32, 16, 8, 4, 2, 1)  # few sizes, so that their statements stay cached


def connect(path: str) -> sqlite3.Connection:
    """It never waits for a lock by itself: SQLite's own waiting backs off too far, and cannot be stopped."""
    return sqlite3.connect(
        path, timeout=0, isolation_level=None, check_same_thread=False, cached_statements=512
    )


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_busy(error: sqlite3.Error) -> bool:
    return _code(error) in _BUSY


def is_outage(error: sqlite3.Error) -> bool:
    return _code(error) in _OUTAGES


def translate(error: sqlite3.Error, path: str) -> PostroomError:
    if _code(error) == sqlite3.SQLITE_NOTADB:
        return ConfigurationError(f"{path} is not an SQLite database. Name another file.")
    if is_outage(error):
        return Unavailable(f"SQLite cannot use {path}: {error}")
    return StorageError(f"SQLite refused a statement on {path}: {error}")


def bind(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: time_text(value)
        if isinstance(value, datetime)
        else to_json(value).decode()
        if isinstance(value, list | tuple)
        else value
        for name, value in parameters.items()
    }


def run(connection: sqlite3.Connection, query: Query, parameters: Mapping[str, Any]) -> list[Row]:
    rows: list[Row] = []
    for statement in query.sqlite:
        rows = connection.execute(statement, parameters).fetchall()
    return rows


# Work on SQLite as a generator of statements, so that any driver's connection can run it.
#
# Each step of a statement gives up the GIL, and getting it back from a busy thread takes milliseconds.
# So many rows go in as one VALUES list, and come out as one JSON array.


def step(query: Query, *parameters: Any) -> Steps[Sequence[Row]]:
    rows: Sequence[Row] = ()
    for statement in query.sqlite:
        rows = yield statement, parameters
    return rows


def gather(query: Query, *parameters: Any) -> Steps[list[Any]]:
    """Runs a query whose one value is a JSON array."""
    [(array,)] = yield query.sqlite[0], parameters
    found: list[Any] = from_json(array)
    return found


def for_rows(query: Query, rows: Sequence[Sequence[Any]]) -> Steps[list[Any]]:
    """Runs a query with the rows in place of `{rows}`, and joins the JSON arrays that it returns."""
    found: list[Any] = []
    if not rows:
        return found
    # Binding None costs ten times as much as a value, so a column that has nothing else is left out.
    bound = tuple([each[0] is not None or each.count(None) < len(each) for each in zip(*rows, strict=True)])
    start = 0
    for size in _CHUNKS:
        while len(rows) - start >= size:
            values = tuple(compress(chain.from_iterable(rows[start : start + size]), cycle(bound)))
            for statement in _expand(query, size, bound):
                for (array,) in (yield statement, values):
                    found += from_json(array)
            start += size
    return found


@lru_cache(maxsize=512)
def _expand(query: Query, height: int, bound: tuple[bool, ...]) -> list[str]:
    row = ",".join("?" if each else "NULL" for each in bound)
    values = "VALUES " + ",".join([f"({row})"] * height)
    return [statement.replace("{rows}", values) for statement in query.sqlite]


def split_script(script: str) -> Iterator[str]:
    """Its statements. A semicolon in a string, a comment or a trigger ends none."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def drive(steps: Steps[T], connection: sqlite3.Connection) -> T:
    return drive_with(steps, lambda sql, parameters: connection.execute(sql, parameters).fetchall())


def drive_with(steps: Steps[T], execute: Callable[[str, Sequence[Any]], Sequence[Row]]) -> T:
    try:
        statement = next(steps)
        while True:
            statement = steps.send(execute(*statement))
    except StopIteration as end:
        result: T = end.value
        return result
