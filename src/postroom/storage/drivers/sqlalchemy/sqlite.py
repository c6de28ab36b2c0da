"""SQLAlchemy's Session on SQLite."""

from postroom.storage.drivers.sqlalchemy.session import SessionAdapter
from postroom.storage.drivers.sqlite import SqliteAdapter


class SqliteSessionAdapter(SessionAdapter, SqliteAdapter):
    _url = "sqlite://"
