"""On PostgreSQL a worker routes its own process's messages from memory."""

import pytest

from postroom import App
from postroom.storage.postgres.database import PostgresDatabase
from postroom.storage.postgres.notifications import Notifications
from tests.support.bus import Job, direct, keys_of


@pytest.fixture
def ran(app):
    numbers = []

    @app.handler(keys=keys_of)
    async def job(command: Job):
        numbers.append(command.n)

    return numbers


async def test_its_own_messages_are_not_read_back(app, postgres_url, ran, monkeypatch):
    read, run = [], PostgresDatabase._run

    async def noting(self, pool, query, parameters):
        rows = await run(self, pool, query, parameters)
        read.extend(rows if query.name in ("peek", "by_seq") else ())
        return rows

    monkeypatch.setattr(PostgresDatabase, "_run", noting)
    async with app.run(postgres_url) as bus:
        for n in range(40):
            await bus.call(Job(n))
    assert ran == list(range(40))
    assert len(read) < 10  # a poll may come between a commit and its reply


async def test_messages_of_others_keep_their_places_among_its_own(app, postgres_url, ran, monkeypatch):
    monkeypatch.setattr(Notifications, "send", lambda self, appended: None)
    async with app.run(postgres_url) as bus, App("till").connect(postgres_url) as till:
        for n in range(60):
            await (till if n % 7 == 3 else bus).send(Job(n, ["k"]))
        await bus.drain()
    assert ran == list(range(60))


async def test_g4_what_it_remembers_is_dropped_when_the_server_has_lost_it(
    app, postgres_url, ran, monkeypatch
):
    """As in a failover: a message is lost just before its tick, and another gets its seq."""
    tick = PostgresDatabase.tick

    async def after_a_loss(self, session, routes, *rest):
        if routes:
            monkeypatch.setattr(PostgresDatabase, "tick", tick)
            with direct(postgres_url) as connection:
                connection.execute("TRUNCATE postroom.server_epoch")
                connection.execute(
                    "UPDATE postroom.messages SET payload = %s WHERE id = 'lost'", ['{"n": 2, "keys": []}']
                )
        return await tick(self, session, routes, *rest)

    async with app.run(postgres_url) as bus:
        await bus.call(Job(0))
        monkeypatch.setattr(PostgresDatabase, "tick", after_a_loss)
        await bus.call(Job(1), id="lost")
    assert ran == [0, 2]
