"""SQLAlchemy's AsyncSession on PostgreSQL. It is apart from Session, which needs no greenlet."""

from postroom.storage.handles.postgres import AsyncAdapter
from postroom.storage.handles.sqlalchemy.async_session import AsyncSessionAdapter


class PostgresAsyncSessionAdapter(AsyncSessionAdapter, AsyncAdapter):
    _url = "postgresql+psycopg://"
