from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from postroom import App, Command, ConfigurationError, Failed, NotFound, Retry, Unavailable
from postroom.testing import Harness
from postroom.testing import clock as timeline
from tests.testing.library import DAY, START, Book, BookLent, Lend, Remind, app

SECOND = timedelta(seconds=1)


@dataclass
class Poke(Command):
    pass


async def test_timers_fire_in_order_each_at_its_time_also_those_set_on_the_way(harness, mailer):
    await harness.send(Lend("a"))
    await harness.advance(3 * DAY)
    await harness.send(Lend("b"))
    await harness.advance(28 * DAY)
    sent = [(text, when / DAY) for text, when in mailer.sent]
    assert sent == [("lent", 0), ("lent", 3), ("a", 10), ("b", 13), ("a", 20), ("b", 23), ("a", 30)]
    assert harness.now == START + 31 * DAY


async def test_a_timer_fires_at_its_moment_and_not_before(harness):
    await harness.send(Remind("a"), at=START + DAY)
    cancelled = await harness.send(Remind("b"), delay=DAY)
    await harness.advance(DAY - timedelta(microseconds=1))
    assert harness.messages(Remind) == []
    assert await harness.cancel(cancelled)
    await harness.advance(0.000001)
    assert harness.messages(Remind) == [Remind("a")]


async def test_backoff_moves_the_clock_without_jitter_and_timers_fire_meanwhile(harness, mailer):
    await harness.given(Book, "b", BookLent())
    await harness.send(Remind("b"), delay=5)
    await harness.send(Remind("c"), delay=11)
    mailer.failures = 3  # at 0, 0.5 and 2.5 seconds
    await harness.send(Lend("a"))
    assert mailer.sent == [("b", 5 * SECOND), ("lent", 10.5 * SECOND)]
    assert harness.now == START + 10.5 * SECOND
    assert harness.messages(Remind) == [Remind("b")]


async def test_advance_counts_backoff_on_the_way_and_finishes_a_retry_at_its_end(harness, mailer):
    await harness.send(Lend("a"))
    mailer.failures = 1
    await harness.advance(11 * DAY)
    assert harness.now == START + 11 * DAY
    mailer.failures = 2
    await harness.advance(9 * DAY + 0.5 * SECOND)
    assert mailer.sent[-1] == ("a", 20 * DAY + 3 * SECOND)
    assert harness.now == START + 20 * DAY + 3 * SECOND


async def test_retries_that_use_no_attempt_end_in_an_error(url, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_JUMPS", 5)
    app = App("endless")

    class Away:
        async def send(self, address, body, headers):
            raise Unavailable("the partner is away")

    app.transport("away://", Away())
    app.forward(Poke, to="away://partner", name="endless.poke", retry=Retry(1))

    async with Harness(app, url=url, allow_failures=True) as harness:
        with pytest.raises(Failed, match=r"(?s)still retrying in endless\.poke.*away.*does not come to rest"):
            await harness.send(Poke())


async def test_the_limit_on_retries_does_not_count_timers_within_an_advance(harness, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_JUMPS", 2)
    await harness.send(Lend("a"))
    await harness.advance(100 * DAY)
    assert len(harness.messages(Remind)) == 10


async def test_the_clock_starts_at_the_present_and_stands_still():
    before = datetime.now(UTC)
    async with Harness(app) as harness:
        started = harness.now
        await harness.send(Remind("a"))
        assert before <= started == harness.now <= datetime.now(UTC)


@pytest.mark.parametrize("duration", [-1, "1 day", float("inf"), timedelta.max, START])
async def test_a_bad_duration_is_refused(duration):
    async with Harness(app, start=START) as harness:
        with pytest.raises(ConfigurationError, match="duration"):
            await harness.advance(duration)
        assert harness.now == START


async def test_advance_prunes_by_the_apps_retention(url):
    pruned = App("pruned", retention=2 * DAY)

    @pruned.handler
    async def poke(command: Poke): ...

    async with Harness(pruned, url=url) as harness:
        for count in (1, 2):
            receipt = await harness.send(Poke())
            await harness.advance(DAY)
            assert (await harness.outcome(receipt)).status == "done"
            await harness.advance(DAY + SECOND)
            with pytest.raises(NotFound):
                await harness.outcome(receipt)
            assert len(harness.messages(Poke)) == count
