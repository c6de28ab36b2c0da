"""SQLAlchemy's Session on SQLite."""

from postroom.storage.handles.sqlalchemy.session import SessionAdapter
from postroom.storage.handles.sqlite.adapter import SqliteAdapter


class SqliteSessionAdapter(SessionAdapter, SqliteAdapter):
    _url = "sqlite://"
