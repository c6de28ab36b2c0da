"""The sizes and versions that the stores and the broker can take."""

import random
import sqlite3
from dataclasses import dataclass

import pytest

from postroom import App, ConfigurationError, Context, Event, Saga, View, applies, starts
from postroom.storage.postgres.database import PostgresDatabase
from postroom.storage.sqlite.database import SqliteDatabase
from tests.support import eventually
from tests.support.brokers import Counter, event
from tests.support.bus import ONCE, Entered, Job, Ledger, entries


def widest(seed):
    """255 characters of four bytes each, which no index can compress."""
    return "".join(map(chr, random.Random(seed).choices(range(0x20000, 0x2A6D6), k=255)))


@dataclass
class Named(Event, name=widest(0)):
    id: str


async def test_the_widest_names_and_ids_fit_every_index(url):
    app, id = App("shop"), widest(1)

    @app.handler(name=widest(2), keys=[id])
    async def first(event: Named, ctx: Context):
        (await ctx.load(Ledger, id)).emit(Entered(1))

    @app.saga
    @dataclass
    class Process(Saga, name=widest(3)):
        @starts(by="id")
        async def begin(self, event: Named): ...

    @app.view
    @dataclass
    class Seen(View, name=widest(4)):
        times: int = 0

        @applies(by="id")
        def count(self, event: Named):
            self.times += 1

    async with app.connect(url) as bus:
        await bus.publish(Named(id), id=id, actor=id)
        await bus.drain(timeout=20)
        assert await entries(bus, id) == [1]
        assert await bus.sagas.get(Process, id) and (await bus.views.get(Seen, id)).times == 1


async def test_one_tick_takes_a_bounded_number_of_keys(app, url, monkeypatch):
    """A batch of messages with the most keys would pass the 256 MiB that a jsonb value holds."""
    monkeypatch.setattr("postroom.engine.router._MOST_KEYS", 25)
    monkeypatch.setattr("postroom.engine.lookahead._KEYS_AS_ONE", 10 / 125)  # one message ahead
    sizes, ran = [], []
    for store in (PostgresDatabase, SqliteDatabase):

        def tick(self, session, routes, *args, real=store.tick):
            sizes.append(sum(len(route.keys) for route in routes))
            return real(self, session, routes, *args)

        monkeypatch.setattr(store, "tick", tick)

    @app.handler(keys=lambda job: map(str, range(10)))
    async def job(command: Job):
        ran.append(command.n)

    async with app.connect(url) as bus:
        await bus.send_all([Job(n) for n in range(12)])
        await bus.drain()
    assert (ran, max(sizes)) == (list(range(12)), 30 + 10)


async def test_an_older_sqlite_is_refused_by_its_version(app, sqlite_url, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(ConfigurationError, match=r"has SQLite 3\.34\.1; postroom needs 3\.35"):
        async with app.connect(sqlite_url):
            pass


async def test_a_bad_message_whose_headers_fill_a_frame_blocks_nothing(amqp_url, amqp_name, sqlite_url):
    aio_pika = pytest.importorskip("aio_pika")
    async with await aio_pika.connect(amqp_url) as connection:
        channel = await connection.channel()
        queue = await channel.declare_queue(amqp_name(), durable=True)
        filler = "x" * (connection.transport.connection.connection_tune.frame_max - 110)
        bad = aio_pika.Message(b"{}", headers={"filler": filler, "small": "kept"})
        for message in (bad, aio_pika.Message(event(0))):
            await channel.default_exchange.publish(message, queue.name)
        counter = Counter(f"{amqp_url}?queue={queue.name}")
        async with counter.app.run(sqlite_url):
            await counter.until(0)
            rejected = await channel.get_queue(f"{queue.name}.rejected")
            kept = await eventually(lambda: rejected.get(fail=False))
    assert (kept.body, kept.headers["small"]) == (b"{}", "kept")
    assert kept.headers["x-postroom-dropped-headers"] == 1


async def test_a_name_too_long_for_a_routing_key_is_a_dead_letter(amqp_url, sqlite_url):
    app = App("shop")
    app.forward(Named, to=f"{amqp_url}?exchange=amq.topic", name="out", retry=ONCE)
    async with app.run(sqlite_url) as bus:
        outcome = await bus.wait(await bus.publish(Named("a")), timeout=20)
    assert "Add routing_key=" in outcome.errors["out"]
