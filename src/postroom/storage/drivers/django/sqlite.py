"""Django's connection as a handle, on SQLite."""

import os
from typing import Any

from postroom.storage.django import sqlite_path
from postroom.storage.drivers.django.adapter import DjangoAdapter
from postroom.storage.drivers.sqlite import Connection, SqliteAdapter


class DjangoSqliteAdapter(DjangoAdapter, SqliteAdapter):
    def _is_ours(self, wrapper: Any) -> bool:
        ours = os.path.realpath(self._database.path)
        return wrapper.vendor == "sqlite" and os.path.realpath(sqlite_path(wrapper)) == ours

    def _rig(self, wrapper: Any) -> None:
        wrapper.settings_dict["OPTIONS"]["factory"] = Connection

    def _new_connection(self) -> Connection:
        connection: Connection = self._connect_django()
        connection.execute("PRAGMA busy_timeout = 0")  # the adapter does the waiting, and can be stopped
        connection.isolation_level = "IMMEDIATE"
        return connection
