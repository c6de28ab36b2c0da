"""Keeps what ANALYZE found out of the plans for postroom's tables.

A queue is tiny when it is analysed, and then grows. Without statistics SQLite takes every table to be large.
"""

import math
import sqlite3
import time

from postroom.storage.queries import load_queries
from postroom.storage.sqlite.connections import run

SQL = load_queries(__name__)
_INTERVAL = 1.0  # seconds between looks


class Statistics:
    def __init__(self) -> None:
        self._looked_at = -math.inf

    def drop(self, connection: sqlite3.Connection) -> None:
        """It needs the write lock. The user's own tables keep theirs."""
        if time.monotonic() - self._looked_at < _INTERVAL:
            return
        self._looked_at = time.monotonic()
        if run(connection, SQL["is_analysed"], {}) and run(connection, SQL["delete"], {}):
            run(connection, SQL["reload"], {})
