"""A PostgreSQL role that may not create a schema gets going by the commands that the errors give."""

import pytest

from postroom import App, ConfigurationError
from postroom.storage.migrations import FORMAT_TABLE
from postroom.storage.opening import open_as_found
from postroom.storage.queries import stored_functions
from tests.support.bus import Job, sql


async def work(url):
    app = App("formats")

    @app.handler(keys=["one"])
    async def job(command: Job) -> int:
        return command.n

    async with app.run(url) as bus:
        assert await bus.call(Job(7)) == 7


async def advice(url):
    with pytest.raises(ConfigurationError) as caught:
        await work(url)
    return str(caught.value)


async def missing_sql(url):
    """What `postroom migrate --sql` prints."""
    async with open_as_found(url) as (database, found):
        return "\n".join(step.sql for step in database.missing_steps(found))


async def test_the_owner_makes_the_schema_or_the_tables(cluster):
    sql(cluster.url, 'CREATE ROLE "Shop" LOGIN')
    url = cluster.url.replace("postgres@", "Shop@")

    sql(cluster.url, (await advice(url)).rpartition("run: ")[2])
    await work(url)

    sql(cluster.url, "DROP SCHEMA postroom CASCADE")
    sql(cluster.url, await missing_sql(url))
    sql(cluster.url, (await advice(url)).rpartition("run: ")[2])
    await work(url)

    # Grants that were given before a migration do not cover the table that it adds.
    sql(cluster.url, f'REVOKE ALL ON {FORMAT_TABLE} FROM "Shop"')
    # As for a release whose functions differ.
    names = ", ".join(f"postroom.{name}" for name in stored_functions().installed_names)
    sql(cluster.url, f"DROP FUNCTION {names}")
    assert "migrate MODULE:APP --db URL --sql" in await advice(url)
    assert await missing_sql(url) == stored_functions().script
    sql(cluster.url, await missing_sql(url))
    await work(url)
    assert await missing_sql(url) == ""
