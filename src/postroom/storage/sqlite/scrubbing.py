"""Removes from an SQLite file, and from its WAL, every byte of what was deleted or overwritten."""

import os
import sqlite3
import time
from contextlib import closing

from postroom.model.errors import Unavailable
from postroom.storage.sqlite.connections import SETTINGS, connect, is_busy
from postroom.storage.sqlite.writer import RETRY_INTERVAL

_FEW_FRAMES = 8  # fewer than VACUUM writes, so a WAL of this size was cut back after it
_READER_PAUSE = 0.01


def scrub(path: str, timeout: float) -> None:
    """Rebuilds the file, and then empties the WAL. It waits up to `timeout` for other connections each time.

    Only VACUUM will do: `secure_delete` misses the copies that rows leave as they move between pages.
    """
    with closing(connect(path)) as writer, closing(connect(path)) as checkpointer:
        for connection in (writer, checkpointer):
            for setting in (*SETTINGS, "temp_store = FILE", "journal_size_limit = 0"):
                _execute_when_free(connection, f"PRAGMA {setting}", timeout)
        _execute_when_free(writer, "VACUUM", timeout)
        [(page_size,)] = writer.execute("PRAGMA page_size").fetchall()
        deadline = time.monotonic() + timeout
        while _restart_wal(writer, checkpointer, path, timeout) > _FEW_FRAMES * page_size:
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"The WAL of {path} still has erased values, since another connection has been reading "
                    f"for {timeout:g} s. End its transaction, and erase again."
                )
            time.sleep(_READER_PAUSE)


def _restart_wal(
    writer: sqlite3.Connection, checkpointer: sqlite3.Connection, path: str, timeout: float
) -> int:
    """Returns the WAL's size. A TRUNCATE checkpoint is not safe beside writers: see `Checkpointer`."""
    _execute_when_free(writer, "BEGIN IMMEDIATE", timeout)
    _execute_when_free(checkpointer, "PRAGMA wal_checkpoint(PASSIVE)", timeout)
    writer.rollback()
    _execute_when_free(writer, "BEGIN IMMEDIATE", timeout)
    [(version,)] = writer.execute("PRAGMA user_version").fetchall()
    # Write something, since the first write after a whole checkpoint cuts the WAL back.
    writer.execute(f"PRAGMA user_version = {version}")
    writer.execute("COMMIT")
    return os.stat(f"{os.path.realpath(path)}-wal").st_size


def _execute_when_free(connection: sqlite3.Connection, statement: str, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while True:
        try:
            connection.execute(statement).fetchall()
            return
        except sqlite3.Error as error:
            if not is_busy(error) or time.monotonic() > deadline:
                raise
        time.sleep(RETRY_INTERVAL)
