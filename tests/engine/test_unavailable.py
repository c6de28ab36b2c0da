"""G8: only an outage of the bus's own database, or of a transport, uses no attempt."""

import sqlite3
from datetime import timedelta
from itertools import pairwise

import psycopg
import pytest

from postroom import App, Context, Failed, RoutingSlip, Unavailable
from postroom.testing import Harness
from tests.support.bus import ONCE, Chore, Job, Noted


async def test_unavailable_from_elsewhere_uses_an_attempt(app, url, tmp_path):
    @app.handler(retry=ONCE)
    async def job(command: Job):
        raise Unavailable("the vendor is down")

    @app.handler(retry=ONCE)
    async def chore(command: Chore):
        async with App("other").connect(f"postgresql:///other?host={tmp_path}"):
            pass

    @app.activity("app://step", retry=ONCE)
    async def step(document: dict):
        raise Unavailable("the vendor is down")

    async with app.run(url) as bus:
        with pytest.raises(Failed, match="the vendor is down"):
            await bus.call(Job())
        with pytest.raises(Failed, match="Unavailable: PostgreSQL"):
            await bus.call(Chore())
        await bus.slips.start({}, RoutingSlip([step]), id="s")
        await bus.drain()
        assert (await bus.slips.get("s")).failure.kind == "failed"


async def test_unavailable_from_elsewhere_stops_a_projection(app, url):
    handle = sqlite3.Connection if url.startswith("sqlite") else psycopg.Connection

    notes = app.projection("notes")

    @notes.reset
    def reset(db: handle): ...

    @notes.on
    def note(event: Noted, db: handle):
        raise Unavailable("away")

    async with Harness(app, url=url) as harness:
        with pytest.raises(Failed, match=r"has stopped.*Unavailable: away"):
            await harness.publish(Noted())


def assert_backed_off(times, caplog):
    waits = [(later - earlier) / timedelta(seconds=1) for earlier, later in pairwise(times)]
    assert waits == pytest.approx([0.5, 1, 2, 4, 8, 15, 15], abs=0.01)
    assert caplog.text.count("met an outage") == 7


async def test_an_outage_of_its_own_database_is_free_and_logged_and_backs_off(app, postgres_url, caplog):
    times = []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context, db: psycopg.AsyncConnection):
        times.append(ctx.now)
        if len(times) < 8:
            await db.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    async with Harness(app, url=postgres_url) as harness:
        await harness.send(Job())
    assert_backed_off(times, caplog)


async def test_a_transports_outage_is_free_and_logged_and_backs_off(app, url, caplog):
    times = []

    class Broker:
        async def send(self, address, body, headers):
            times.append(harness.now)
            if len(times) < 8:
                raise (
                    ExceptionGroup("nodes", [Unavailable("away")]) if len(times) % 2 else Unavailable("away")
                )

    app.transport("broker://", Broker())
    app.forward(Noted, to="broker://notes", retry=ONCE)
    async with Harness(app, url=url) as harness:
        await harness.publish(Noted())
    assert_backed_off(times, caplog)
