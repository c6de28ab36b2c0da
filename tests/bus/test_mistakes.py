"""What a beginner gets wrong first. Each error must say what to do."""

from dataclasses import dataclass

import pytest

from postroom import Bus, Command, ConfigurationError, Context, Failed, InvalidMessage, Retry, Saga, starts
from tests.bus.support import ONCE, Chore, Job, Ledger, reaches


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
