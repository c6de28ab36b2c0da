"""A PostgreSQL role that may not create a schema gets going by the commands that the errors give."""

import pytest

from postroom import App, ConfigurationError
from postroom.storage.migrations import migration_script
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


async def test_the_owner_makes_the_schema_or_the_tables(cluster):
    sql(cluster.url, 'CREATE ROLE "Shop" LOGIN')
    url = cluster.url.replace("postgres@", "Shop@")

    sql(cluster.url, (await advice(url)).rpartition("run: ")[2])
    await work(url)

    sql(cluster.url, f"DROP SCHEMA postroom CASCADE; {migration_script('postgres', 0)}")
    sql(cluster.url, (await advice(url)).rpartition("run: ")[2])
    await work(url)
