"""`url` is an empty database, once on SQLite and once on PostgreSQL."""

from tests.conftest import postgres_schema, postgres_url, sqlite_url, url  # noqa: F401
