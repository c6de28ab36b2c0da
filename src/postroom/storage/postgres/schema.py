"""Reads and raises the format of a PostgreSQL database."""

from postroom.storage.migrations import migration_script
from postroom.storage.postgres.connections import Connection, run
from postroom.storage.queries import load_queries

SQL = load_queries(__name__)


async def read_format(connection: Connection) -> int | None:
    """As `Database.format`."""
    [(has_record, has_tables)] = await run(connection, SQL["tables"])
    if not has_record:
        return None if has_tables else 0
    number: int | None = (await run(connection, SQL["format"]))[0][0]
    return number


async def current_role(connection: Connection) -> str:
    """As SQL spells it."""
    role: str = (await run(connection, SQL["role"]))[0][0]
    return role


async def migrate(connection: Connection) -> None:
    """All on one connection: those that wait for the lock may hold all of a pooler's other sessions."""
    async with connection.transaction():
        await connection.execute(SQL["lock"].postgres)
        if script := migration_script("postgres", await read_format(connection) or 0):
            await connection.execute(script)
