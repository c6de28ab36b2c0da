"""SQLAlchemy's Session on PostgreSQL."""

from postroom.storage.handles.postgres import SyncAdapter
from postroom.storage.handles.sqlalchemy.session import SessionAdapter


class PostgresSessionAdapter(SessionAdapter, SyncAdapter):
    _url = "postgresql+psycopg://"
