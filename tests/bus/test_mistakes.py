"""What a beginner gets wrong first. Each error must say what to do."""

import asyncio
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest

from postroom import (
    Bus,
    Command,
    ConfigurationError,
    Context,
    Failed,
    InvalidMessage,
    Retry,
    RoutingSlip,
    Saga,
    starts,
)
from tests.support.bus import ONCE, Chore, Job, Ledger, Noted, reaches


async def refusal(app):
    with pytest.raises(ConfigurationError) as raised:
        async with app.connect("sqlite:///:memory:"):
            pass
    return str(raised.value)


async def test_every_mistake_in_the_declarations_is_reported_at_once(app):
    class Bare(Command):
        sku: str

    @app.handler
    def bare(command: Bare): ...

    @app.handler
    def unannotated(command): ...

    @app.handler
    def first(command: Job): ...

    @app.handler
    def second(command: Job, bus: Bus): ...

    @app.saga
    @dataclass
    class Checkout(Saga):
        order: str

        @starts
        def start(self, command: Chore): ...

    text = await refusal(app)
    for fix in (
        "Put @dataclass above it",
        "Annotate it with the message's class",
        "shop.first and shop.second, but a command has exactly one handler. Keep one",
        "ask for `ctx: Context`",
        "Give every field of Checkout a default",
    ):
        assert fix in text


async def test_a_bus_is_opened_only_by_async_with(app):
    usage = r"`async with app.run\(\) as bus:` or, in blocking code, `with app.run_sync\(\) as bus:`"
    with pytest.raises(ConfigurationError, match=usage):
        await app.run()
    with pytest.raises(ConfigurationError, match=usage), app.run():
        pass
    with pytest.warns(RuntimeWarning, match=usage):
        app.run()
    with pytest.raises(AttributeError, match=r"not a bus yet.*async with app.connect\(\)"):
        await app.connect().send(Job())
    async with (once := app.connect("sqlite:///:memory:")):
        with pytest.raises(ConfigurationError, match=r"Call app\.connect anew"):
            await once.__aenter__()


async def test_wait_takes_only_what_a_send_returned(app, sqlite_url):
    async with app.connect(sqlite_url) as bus:
        with pytest.raises(InvalidMessage, match="Put `await` before"):
            await bus.wait(sending := bus.send(Job()))
        sending.close()
        with pytest.raises(InvalidMessage, match="Give the receipt or the id"):
            await bus.wait(Job())


async def test_a_needless_or_missing_await_in_a_handler(app, sqlite_url):
    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        await ctx.send(Chore())

    @app.handler(retry=ONCE)
    async def chore(command: Chore, ctx: Context):
        ledger = ctx.load(Ledger, "a")
        ledger.close()
        return ledger.entries

    async with app.run(sqlite_url) as bus:
        with pytest.raises(Failed, match="Remove that `await`"):
            await bus.call(Job())
        with pytest.raises(Failed, match="Put `await` before"):
            await bus.call(Chore())


async def test_asyncio_takes_a_load_as_a_coroutine(app, sqlite_url):
    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        first, second, third = await asyncio.gather(
            ctx.load(Ledger, "a"),
            asyncio.create_task(ctx.load(Ledger, "b")),
            asyncio.wait_for(ctx.load_all(Ledger, ["c"]), 60),
        )
        assert [first.id, second.id, third["c"].id] == ["a", "b", "c"]

    async with app.run(sqlite_url) as bus:
        assert (await bus.wait(await bus.send(Job()))).status == "done"


async def test_a_call_that_nothing_answers_says_what_is_missing(app, sqlite_url):
    @app.handler
    def job(command: Job): ...

    async with app.connect(sqlite_url) as bus:
        with pytest.raises(TimeoutError, match="has no worker: start one with `postroom worker`"):
            await bus.call(Job(), timeout=0)
    async with app.run(sqlite_url) as bus:
        with pytest.raises(TimeoutError, match="no handler for Chore: register one, or include"):
            await bus.call(Chore(), timeout=0)


async def test_a_wait_that_ends_between_retries_shows_the_error(app, sqlite_url):
    @app.handler(retry=Retry(delay=60))
    def job(command: Job):
        return 1 / command.n

    async with app.run(sqlite_url) as bus:
        await reaches(bus, receipt := await bus.send(Job(0)), "retrying")
        with pytest.raises(TimeoutError, match="ZeroDivisionError: division by zero"):
            await bus.wait(receipt, timeout=0)


async def test_a_sender_is_told_of_no_worker_only_if_none_is_alive(app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with app.connect("sqlite:///shop.db") as bus:
        with pytest.raises(TimeoutError, match=re.escape(f"sqlite:///{tmp_path / 'shop.db'} has no worker")):
            await bus.call(Chore(), timeout=0)
        async with app.run("sqlite:///shop.db"):
            with pytest.raises(TimeoutError, match="no handler for Chore") as raised:
                await bus.call(Chore(), timeout=0)
    assert "has no worker" not in str(raised.value)


async def test_drain_warns_once_of_what_no_worker_knows(app, url, caplog):
    @app.handler
    def job(command: Job): ...

    @app.activity("app://shop/approve")
    def approve(document: dict): ...

    async with app.connect(url) as bus:
        await bus.send_all([Job(), Noted()])
        await bus.send(Chore(), delay=3600)
        withdrawn = await bus.slips.start({}, RoutingSlip(["app://shop/gone"]))
        await bus.slips.cancel(withdrawn.id, reason="misspelt")
        await bus.drain()
        assert caplog.messages == []
        await bus.send(Chore())
        await bus.slips.start({}, RoutingSlip(["app://shop/aprove"]))
        await bus.drain()
        await bus.drain()
    [warning] = caplog.messages
    assert "no handler for Chore" in warning and "no activity for app://shop/aprove" in warning
    assert warning.endswith("Did you mean 'app://shop/approve'?")


async def test_an_event_that_is_only_returned_is_a_dead_letter(app, sqlite_url):
    @dataclass
    class LastNote(Command[Noted]): ...

    @app.handler
    def job(command: Job, ctx: Context):
        if command.n:
            ctx.publish(Noted())
        return Noted()

    @app.handler
    def last_note(command: LastNote):
        return Noted()

    async with app.run(sqlite_url) as bus:
        with pytest.raises(Failed, match=r"event Noted, which does not publish it\. Use ctx\.publish"):
            await bus.call(Job(0))
        assert (await bus.wait(await bus.send(Job(1)))).status == "done"
        assert await bus.call(LastNote()) == Noted()


async def test_a_missing_postgres_database_says_how_to_make_it(app, postgres_url):
    missing = urlsplit(postgres_url)._replace(path="/never_made").geturl()
    with pytest.raises(ConfigurationError, match="`createdb never_made`"):
        async with app.connect(missing):
            pass
