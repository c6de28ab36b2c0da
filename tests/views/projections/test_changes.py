"""A projection neither misses past events nor repeats a send in silence."""

import sqlite3
from dataclasses import dataclass

import psycopg
import pytest

from postroom import App, ConfigurationError, Event
from tests.support.bus import Job, is_sqlite
from tests.views.projections.shop import Booked


@dataclass
class Refunded(Event):
    n: int


def release(url, refunds=None, effect=None):
    """The app, and a list that stands for its table. `refunds` are the options of a second function."""
    handle = sqlite3.Connection if is_sqlite(url) else psycopg.AsyncConnection
    app, calls = App("shop"), []
    ledger = app.projection("ledger")

    @ledger.reset
    async def create(db: handle):
        calls.append("reset")

    @ledger.on
    async def book(event: Booked, db: handle):
        calls.append(event.n)
        if effect:
            await effect(db)

    if refunds is not None:

        @ledger.on(**refunds)
        async def refund(event: Refunded, db: handle):
            calls.append(-event.n)

    return app, calls


async def run(app, url, *events):
    async with app.run(url) as bus:
        await bus.send_all(events)
        await bus.drain()


@pytest.mark.parametrize(("start", "expected"), [("beginning", ["reset", -1, 2, -3]), ("now", [-3])])
async def test_a_function_for_past_events_says_where_it_starts(url, start, expected):
    await run(release(url)[0], url, Refunded(1), Booked(2))
    with pytest.raises(ConfigurationError, match=r'ledger now takes Refunded.*start="beginning"'):
        await run(release(url, {})[0], url)
    app, calls = release(url, {"start": start})
    await run(app, url, Refunded(3))
    await run(app, url)
    assert calls == expected


async def test_a_rebuild_settles_it_too(url):
    await run(release(url)[0], url, Refunded(1), Booked(2))
    app, calls = release(url, {})
    async with app.connect(url) as bus:
        await bus.admin.rebuild("ledger")
    await run(app, url)
    assert calls == ["reset", -1, 2]


async def test_events_that_it_has_not_passed_need_no_decision_and_are_never_skipped(url):
    await run(release(url)[0], url, Booked(1), Refunded(2))
    app, calls = release(url, {})
    await run(app, url)
    assert calls == [-2]
    async with release(url)[0].run(url) as bus:
        await bus.publish(Refunded(3))
        await bus.drain()
        assert "postroom rebuild" in (await bus.admin.status()).read_models[0].error


@pytest.mark.parametrize(
    "write", [lambda bus, db: bus.send(Job(1), using=db), lambda bus, db: bus.cancel("timer")]
)
async def test_a_send_in_its_own_transaction_and_a_cancel_are_refused(url, write):
    app, _ = release(url, effect=lambda db: write(bus, db))
    async with app.run(url) as bus:
        await bus.publish(Booked(1))
        await bus.drain()
        status = await bus.admin.status()
        assert "ledger.book wrote through the bus" in status.read_models[0].error
        assert not status.unknown
