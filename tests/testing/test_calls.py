import asyncio
from dataclasses import dataclass
from datetime import datetime

import pytest

from postroom import (
    App,
    Bus,
    Command,
    ConfigurationError,
    Context,
    Event,
    EventStore,
    Failed,
    InvalidMessage,
    Message,
    Module,
    Retry,
)
from postroom.testing import Harness
from tests.support.apps.counter import Cleared, Counter, Raised
from tests.testing.library import START, Book, BookEvent, BookLent, BookReturned, Lend, Loans, Mailer, app


@dataclass
class Relay(Command):
    pass


@dataclass
class Relayed(Event):
    pass


async def edit(harness):
    async with harness.streams.edit(Book, "a") as book:
        book.emit(BookLent())


async def resume(harness):
    await harness.admin.pause("library.lend")
    await harness.send(Lend("a"))
    assert harness.messages(BookLent) == []
    await harness.admin.resume("library.lend")


@pytest.mark.parametrize(
    "commit",
    [
        lambda harness: harness.send(Lend("a")),
        lambda harness: harness.call(Lend("a")),
        lambda harness: harness.send_all([Lend("a")]),
        lambda harness: harness.streams.update(Book, "a", lambda book: book.emit(BookLent())),
        edit,
        resume,
    ],
)
async def test_every_call_that_commits_runs_the_app_to_rest(harness, mailer, commit):
    await commit(harness)
    assert len(mailer.sent) == 1
    assert harness.messages(BookLent) == [BookLent()]
    assert (await harness.views.get(Loans, "a")).count == 1


async def test_a_part_that_the_harness_has_never_heard_of_does_too(harness, mailer):
    class Desk:
        async def lend(self):
            await Bus.send(harness, Lend("a"))

    harness.desk = Desk()
    await harness.desk.lend()
    assert len(mailer.sent) == 1
    assert isinstance(harness, Bus) and isinstance(harness.streams, EventStore)


async def test_concurrent_calls_each_return_at_rest(harness):
    async def lend(book):
        await harness.send(Lend(book))
        return (await harness.views.get(Loans, book)).count

    assert await asyncio.gather(*map(lend, "abcdef")) == [1] * 6


async def test_drain_runs_what_another_connection_sent_through_its_retries(url, harness, mailer):
    mailer.failures = 4
    async with app.connect(url) as bus:
        await bus.send(Lend("a"))
    await harness.drain()
    assert len(mailer.sent) == 1


async def test_drain_gives_up_after_its_timeout(sqlite_url):
    app, release = App("relay"), asyncio.Event()

    @app.handler
    async def relay(command: Relay):
        await release.wait()

    async with Harness(app, url=sqlite_url) as harness, app.connect(sqlite_url) as bus:
        await bus.send(Relay())
        with pytest.raises(TimeoutError, match=r"still work after 0\.05 s"):
            await harness.drain(timeout=0.05)
        release.set()


async def test_a_handler_may_send_through_the_harness_but_not_advance_it():
    app = App("relay")

    @app.handler
    async def relay(command: Relay):
        await harness.publish(Relayed())

    @app.handler(retry=Retry(1))
    async def relayed(event: Relayed):
        await harness.advance(1)

    async with Harness(app) as harness:
        with pytest.raises(Failed, match=r"relay\.relayed .*cannot advance"):
            await harness.send(Relay())


async def test_history_reaches_aggregates_and_views_but_no_handler(harness, mailer):
    await harness.given(Book, "a", BookLent())
    await harness.given(Book, "a", BookReturned())
    assert (mailer.sent, harness.messages(Message)) == ([], [])
    assert await harness.call(Lend("a")) == 3
    assert len(mailer.sent) == 1
    assert (await harness.views.get(Loans, "a")).count == 2
    assert (await harness.streams.history(Book, "a"))[0].envelope.created_at == START


async def test_history_of_a_plain_class(harness):
    await harness.given(Counter, "c", Raised(5), Cleared(), Raised(2))
    assert (await harness.streams.load(Counter, "c")).value == 2
    with pytest.raises(InvalidMessage, match="does not name BookLent"):
        await harness.given(Counter, "c", BookLent())


async def test_bad_history_is_not_written(harness):
    with pytest.raises(ValueError, match="not lent"):
        await harness.given(Book, "a", BookLent(), BookReturned(), BookReturned())
    with pytest.raises(InvalidMessage, match="each Event as an argument, not a list"):
        await harness.given(Book, "a", [BookLent()])
    assert await harness.streams.history(Book, "a") == []


async def test_messages_are_in_log_order_with_subclasses_and_outlast_the_block():
    async with Harness(app, provide={Mailer: Mailer()}) as harness:
        await harness.send(Lend("a"))
        await harness.publish(BookReturned())
    assert harness.messages(BookEvent) == [BookLent(), BookReturned()]
    assert harness.messages(Message) == [Lend("a"), BookLent(), BookReturned()]
    with pytest.raises(ConfigurationError, match="takes a class"):
        harness.messages(Lend("a"))


async def test_the_default_database_is_thrown_away_whatever_the_environment_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POSTROOM_URL", "sqlite:///real.db")
    for _ in range(2):
        async with Harness(app, provide={Mailer: Mailer()}) as harness:
            assert await harness.call(Lend("a")) == 1
    assert list(tmp_path.iterdir()) == []


async def test_mistakes_name_their_fix():
    with pytest.raises(ConfigurationError, match="Include a Module in an App"):
        Harness(Module("sales"))
    with pytest.raises(ConfigurationError, match="maps types to values"):
        Harness(app, provide=[Mailer()])
    with pytest.raises(ConfigurationError, match="time zone"):
        Harness(app, start=datetime(2030, 1, 1))
    harness = Harness(app)
    with pytest.raises(ConfigurationError, match="async with"):
        await harness.send(Lend("a"))
    async with harness:
        with pytest.raises(ConfigurationError, match="opens once"):
            await harness.__aenter__()


async def test_what_the_app_cannot_handle_is_logged_and_not_waited_for(caplog):
    relaying = App("relaying")

    @relaying.handler
    async def relay(command: Relay, ctx: Context):
        ctx.send(Lend("a"), id="lend")

    async with Harness(relaying) as harness:
        await harness.call(Relay(), id="relay")
        assert harness.messages(Lend) == [Lend("a")]
        assert "no handler for Lend" in caplog.text
        with pytest.raises(TimeoutError, match=r"can never finish here.*no handler for Lend"):
            await harness.wait("relay", downstream=True)
        with pytest.raises(TimeoutError, match="can never finish here"):
            await harness.call(Lend("b"))
