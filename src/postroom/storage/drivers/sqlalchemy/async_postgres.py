"""SQLAlchemy's AsyncSession on PostgreSQL. It is apart from Session, which needs no greenlet."""

from postroom.storage.drivers.postgres import AsyncAdapter
from postroom.storage.drivers.sqlalchemy.async_session import AsyncSessionAdapter


class PostgresAsyncSessionAdapter(AsyncSessionAdapter, AsyncAdapter):
    _url = "postgresql+psycopg://"
