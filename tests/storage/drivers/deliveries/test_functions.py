"""All that can ask for a handle."""

import sqlite3
from dataclasses import dataclass

import psycopg
import pytest
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import Session

from postroom import App, ConfigurationError, Hold, Reject, RoutingSlip, Saga, starts
from tests.storage.drivers.deliveries.conftest import ending, only
from tests.support.apps.sql_shop import Item, add, sql
from tests.support.bus import ONCE, Job, Noted


class Items:
    def __init__(self, session: Session) -> None:
        self.session = session


@dataclass
class Answer:
    n: int


@only("Session")
async def test_sagas_and_providers_share_the_steps_handle(shop):
    shop.app.provide(Items, Items)

    @shop.app.saga
    @dataclass
    class Tally(Saga):
        @starts
        def begin(self, job: Job, items: Items, session: Session) -> None:
            assert items.session is session
            add(items.session, job.n)
            session.flush()
            if job.n == 2:
                raise Reject("no")

    async with shop.app.run(shop.url) as bus:
        records = [await ending(bus, await bus.send(Job(n))) for n in (1, 2)]
    assert ([each.status for each in records], shop.items()) == (["done", "rejected"], [1])


@only("driver")
async def test_a_slip_keeps_the_writes_of_all_but_its_failed_step(shop):
    @shop.app.activity("app://ask")
    def ask(document: dict, db: shop.annotation) -> Hold:
        add(db, 1)
        return Hold(Answer)

    @ask.answered
    def answered(document: dict, answer: Answer, db: shop.annotation) -> None:
        add(db, answer.n)

    @ask.undo
    def undo(document: dict, db: shop.annotation) -> None:
        add(db, 4)

    @shop.app.activity("app://fail", retry=ONCE)
    def fail(document: dict, db: shop.annotation) -> None:
        add(db, 3)
        raise ValueError

    async with shop.app.run(shop.url) as bus:
        await bus.slips.start({}, RoutingSlip([ask, fail]))
        await bus.drain(timeout=60)
        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, Answer(2), actor="clerk")
        await bus.drain(timeout=60)
        assert [slip.status for slip in await bus.slips.find()] == ["failed"]
    assert shop.items() == [1, 2, 4]


@only("Session", "AsyncSession")
async def test_savepoints_work_and_a_swallowed_flush_error_is_refused(shop):
    def clash(session, nested):
        session.add(Item(id=f"a{nested}", n=1))
        with pytest.raises(IntegrityError):
            if nested:
                with session.begin_nested():
                    session.add_all([Item(id="b", n=2), Item(id="c", n=None)])
            else:
                session.add(Item(id="c", n=None))
                session.flush()
        if nested:
            session.scalars(select(Item)).one().n = 5
            session.begin_nested()  # left open
            session.add(Item(id="d", n=6))

    @shop.handler()
    def work(job, db, ctx):
        yield db.run_sync(clash, job.n) if shop.is_async else clash(db, job.n)

    async with shop.app.run(shop.url) as bus:
        assert "use a savepoint" in (await ending(bus, await bus.send(Job(0)))).error
        assert (await ending(bus, await bus.send(Job(1)))).status == "done"
    assert shop.items() == [5, 6]


@only("Session", "AsyncSession")
async def test_a_projection_takes_a_session(shop):
    table = shop.app.projection("items")
    shop.app.provide(Items, Items)

    @table.reset
    def clear(session: Session) -> None:
        sql(session, "DELETE FROM items")

    def blocking(event: Noted, items: Items) -> None:
        add(items.session, event.n)

    async def awaiting(event: Noted, session: AsyncSession) -> None:
        await session.connection()
        async with session.begin_nested():
            add(session, event.n)

    table.on(awaiting if shop.is_async else blocking)
    async with shop.app.run(shop.url) as bus:
        for n in range(3):
            await bus.wait(await bus.publish(Noted(n)), downstream=True)
    assert shop.items() == [0, 1, 2]


def other_store(job: Job, db: psycopg.Connection): ...
async def other_style(job: Job, db: Session): ...
def two_kinds(job: Job, db: sqlite3.Connection, session: Session): ...


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (other_store, "the database is SQLite"),
        (other_style, "`async def` takes a sqlite3.Connection or sqlalchemy.ext.asyncio.AsyncSession"),
        (two_kinds, "one transaction and so one handle"),
    ],
)
async def test_a_handle_that_does_not_fit_is_refused_on_connecting(sqlite_url, function, text):
    app = App("shop")
    app.handler(function)
    with pytest.raises(ConfigurationError, match=text):
        async with app.connect(sqlite_url):
            pass


async def test_a_provider_that_outlives_the_call_cannot_have_one(sqlite_url):
    app = App("shop")
    app.provide(Items, Items, scope="app")
    with pytest.raises(ConfigurationError, match="lasts for one call"):
        async with app.connect(sqlite_url):
            pass


async def test_an_sqlalchemy_too_old_for_async_sessions_is_refused_on_connecting(app, url, monkeypatch):
    @app.handler
    async def job(command: Job, session: AsyncSession): ...

    monkeypatch.setattr("sqlalchemy.__version__", "2.0.15")
    with pytest.raises(ConfigurationError, match=r"SQLAlchemy 2\.0\.16 or later\. Upgrade it from 2\.0\.15"):
        async with app.run(url):
            pass
