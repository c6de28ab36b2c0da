"""SQLAlchemy's Session on PostgreSQL."""

from postroom.storage.drivers.postgres import SyncAdapter
from postroom.storage.drivers.sqlalchemy.session import SessionAdapter


class PostgresSessionAdapter(SessionAdapter, SyncAdapter):
    _url = "postgresql+psycopg://"
