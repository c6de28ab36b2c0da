"""What one call of a batch handler gets, and what its commit holds."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import pytest

from postroom import (
    App,
    Command,
    ConfigurationError,
    Context,
    Event,
    Failed,
    LogFilter,
    Reject,
    Saga,
    handles,
    starts,
)
from postroom.testing import Harness, SyncHarness
from tests.support.apps.sql_shop import STYLES, Shop, add
from tests.support.bus import ONCE, Chore, Entered, Job, Ledger, Noted, entries, keys_of


@dataclass
class Square(Command[int]):
    n: int


def numbers(messages):
    return [each.n for each in messages]


async def test_a_backlog_comes_in_full_batches_in_log_order(app, url):
    calls = []

    @app.handler(batch=4)
    async def job(jobs: list[Job]):
        calls.append(numbers(jobs))

    async with Harness(app, url=url) as harness:
        await harness.send_all(map(Job, range(10)))
    assert sorted(calls) == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]


async def test_each_command_gets_its_own_result(app, url):
    @app.handler(batch=10)
    def square(commands: Sequence[Square]) -> list[int]:
        results = [each.n**2 for each in commands]
        commands.clear()  # the list is the handler's own
        return results

    async with app.run(url) as bus:
        assert await asyncio.gather(*(bus.call(Square(n)) for n in range(25))) == [n**2 for n in range(25)]


@pytest.mark.parametrize(
    ("returned", "text"),
    [
        (None, "returned None for a batch of 1"),
        (4, "returned one int for a batch of 1"),
        ([4, 4], "returned a list of 2 for a batch of 1"),
        (["four"], "Square's result"),
        ([Noted()], "Square's result"),
    ],
)
async def test_results_that_do_not_fit_fail_the_command(app, returned, text):
    @app.handler(batch=10, retry=ONCE)
    async def square(commands: list[Square]):
        return returned

    async with Harness(app) as harness:
        with pytest.raises(Failed, match=text):
            await harness.call(Square(2))


async def test_returning_events_does_not_publish_them(app):
    @app.handler(batch=10)
    async def noted(events: list[Noted]):
        return [Entered(each.n) for each in events]

    async with Harness(app) as harness:
        with pytest.raises(Failed, match="does not publish it"):
            await harness.publish(Noted())


async def test_a_batch_holds_all_the_classes_of_its_union(app, url):
    calls = []

    @app.handler(batch=10, keys=lambda command: ["k"] if command.n < 4 else [])
    async def work(commands: list[Job | Chore]):
        calls.append(commands)

    sent = [Job(0), Chore(1), Job(2), Chore(3), Job(4), Chore(5)]
    async with Harness(app, url=url) as harness:
        await harness.send_all(sent)
    assert calls == [sent]


async def test_a_batch_has_one_priority_and_one_value_of_fair_by(app, url):
    calls = []

    @app.handler(batch=10, fair_by=lambda job: job.n % 2, keys=keys_of)
    async def job(jobs: list[Job]):
        calls.append(numbers(jobs))

    async with Harness(app, url=url) as harness:
        await harness.admin.pause("shop.job")
        await harness.send_all([Job(0, ["k"]), Job(1, ["k"]), Job(2), Job(3), Job(4)])
        await harness.send(Job(6), priority=5)
        await harness.admin.resume("shop.job")
    assert sorted(calls) == [[0, 2, 4], [1], [3], [6]]


async def test_each_message_is_the_cause_of_what_its_context_sends(app, url):
    keys, causes = {}, {}

    @app.handler(batch=10)
    def job(jobs: list[Job], ctx: Context):
        for each in jobs:
            own = ctx.of(each)
            keys[own.envelope.id] = own.idempotency_key
            own.publish(Noted(int(own.envelope.id)))

    @app.handler
    async def noted(event: Noted, ctx: Context):
        causes[event.n] = (ctx.envelope.causation_id, ctx.envelope.correlation_id, ctx.envelope.actor)

    async with Harness(app, url=url) as harness:
        await harness.admin.pause("shop.job")
        for id in "123":
            await harness.send(Job(), id=id, actor=f"user {id}")  # all equal
        await harness.admin.resume("shop.job")
    assert causes == {n: (str(n), str(n), f"user {n}") for n in (1, 2, 3)}
    assert len(set(keys.values())) == 3


async def test_replies_find_their_sagas(app, url):
    @dataclass
    class Begin(Command):
        n: int

    sizes, answers = [], {}

    @app.handler(batch=5, batch_wait=60)
    async def job(jobs: list[Job], ctx: Context):
        sizes.append(len(jobs))
        for each in jobs:
            ctx.of(each).publish(Noted(each.n * 10))

    @app.saga
    @dataclass
    class Errand(Saga):
        n: int = 0

        @starts(by="n")
        async def begin(self, command: Begin, ctx: Context):
            self.n = command.n
            ctx.send(Job(command.n))

        @handles
        async def noted(self, event: Noted):
            answers[self.n] = event.n

    async with Harness(app, url=url) as harness:
        await harness.send_all(map(Begin, range(5)))
    assert (sizes, answers) == ([5], {n: n * 10 for n in range(5)})


async def test_the_messages_share_an_aggregate_and_each_causes_its_own_events(app, url):
    sizes = []

    @app.handler(batch=10, keys=["ledger"])
    async def job(jobs: list[Job], ctx: Context):
        sizes.append(len(jobs))
        for each in jobs:
            (await ctx.of(each).load(Ledger, "l")).emit(Entered(each.n))

    async with Harness(app, url=url) as harness:
        await harness.send_all(map(Job, range(3)), ids=[*"abc"])
        history = await harness.streams.history(Ledger, "l")
        assert (sizes, await entries(harness, "l")) == ([3], [0, 1, 2])
    assert [each.envelope.causation_id for each in history] == [*"abc"]


@pytest.mark.parametrize(
    ("misuse", "text"),
    [
        (lambda ctx: ctx.send(Chore()), r"Write ctx.of\(message\).send"),
        (lambda ctx: ctx.publish(Noted()), r"Write ctx.of\(message\).publish"),
        (lambda ctx: ctx.load(Ledger, "l"), r"Write ctx.of\(message\).load\."),
        (lambda ctx: ctx.load_all_sync(Ledger, ["l"]), r"Write ctx.of\(message\).load_all_sync"),
        (lambda ctx: ctx.envelope, r"Write ctx.of\(message\).envelope"),
        (lambda ctx: ctx.idempotency_key, r"Write ctx.of\(message\).idempotency_key"),
        (lambda ctx: ctx.of(Job()), "not in its batch"),
    ],
)
async def test_the_batchs_own_context_refuses_what_is_for_one_message(app, misuse, text):
    @app.handler(batch=10, retry=ONCE)
    def job(jobs: list[Job], ctx: Context):
        misuse(ctx)

    async with Harness(app) as harness:
        with pytest.raises(Failed, match=text):
            await harness.send(Job())


async def test_a_messages_context_ends_with_the_call_and_other_handlers_have_none(app):
    kept = []

    @app.handler(batch=10)
    async def job(jobs: list[Job], ctx: Context):
        kept.append(ctx.of(jobs[0]))

    @app.handler(retry=ONCE)
    async def chore(command: Chore, ctx: Context):
        ctx.of(command)

    async with Harness(app) as harness:
        await harness.send(Job())
        with pytest.raises(ConfigurationError, match="has ended"):
            kept[0].publish(Noted())
        with pytest.raises(Failed, match="has no batch="):
            await harness.send(Chore())


def test_behaviors_and_providers_go_around_the_whole_call(app, caplog):
    class Mailer: ...

    journal = []
    caplog.handler.addFilter(LogFilter())

    def mailer():
        journal.append("open")
        yield Mailer()
        journal.append("close")

    app.provide(Mailer, mailer)

    @app.behavior
    async def note(call, call_next):
        journal.append([call.context.of(each).envelope.id for each in call.message])
        return await call_next()

    @app.handler(batch=10)
    def job(jobs: list[Job], mailer: Mailer):
        logging.getLogger("shop").warning("mailed")

    with SyncHarness(app) as harness:
        harness.send_all(map(Job, range(3)), ids=[*"abc"])
    assert journal == [[*"abc"], "open", "close"]
    assert [(each.handler, each.message_id) for each in caplog.records] == [("shop.job", None)]


@pytest.mark.parametrize("style", STYLES)
async def test_the_rows_of_a_handle_commit_once_and_without_the_culprits(url, style):
    shop, sizes = Shop(url, style), []
    shop.create()

    def steps(jobs, db, ctx):
        sizes.append(len(jobs))
        for each in jobs:
            yield add(db, each.n)
            ctx.of(each).publish(Noted(each.n))
        if 3 in numbers(jobs):
            raise Reject("not three")

    def blocking(jobs: list[Job], db: shop.annotation, ctx: Context):
        list(steps(jobs, db, ctx))

    async def awaiting(jobs: list[Job], db: shop.annotation, ctx: Context):
        for step in steps(jobs, db, ctx):
            if asyncio.iscoroutine(step):
                await step

    shop.app.handler(batch=4)(awaiting if shop.is_async else blocking)
    async with Harness(shop.app, url=url) as harness:
        await harness.send_all(map(Job, range(4)))
    assert (sizes, shop.items(), shop.noted()) == ([4, 2, 2, 1, 1], [0, 1, 2], 3)


async def test_after_skips_what_was_rejected_and_cuts_no_batch(app, url):
    calls = []

    @app.handler(batch=10)
    async def bill(events: list[Noted]):
        if any(each.n % 2 for each in events):
            raise Reject("odd")

    @app.handler(batch=10, after=["bill"], keys=["dock"])
    async def ship(events: list[Noted]):
        calls.append(numbers(events))

    async with Harness(app, url=url) as harness:
        await harness.admin.pause("shop.ship")
        _, odd, *_ = await harness.send_all(map(Noted, range(6)))
        await harness.admin.resume("shop.ship")
        assert [each.status for each in await harness.admin.trace(odd)] == ["rejected", "skipped"]
    assert calls == [[0, 2, 4]]


async def test_a_batch_stops_at_a_message_whose_predecessor_has_not_finished(app, url):
    calls = []

    @app.handler(retry=ONCE)
    async def bill(event: Noted):
        assert event.n != 2

    @app.handler(batch=10, after=["bill"], keys=["dock"])
    async def ship(events: list[Noted]):
        calls.append(numbers(events))

    async with Harness(app, url=url, allow_failures=True) as harness:
        await harness.admin.pause("shop.ship")
        await harness.send_all(map(Noted, range(5)))
        await harness.admin.resume("shop.ship")
    assert calls == [[0, 1]]


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"batch": 0}, "batch must be a whole number from 1 to 10,000, not 0"),
        ({"batch": True}, "batch must be a whole number"),
        ({"batch": 10_001}, "batch must be a whole number"),
        ({"batch_wait": 1}, "Give batch= too"),
        ({"batch": 2, "batch_wait": -1}, "batch_wait"),
        ({"batch": 2, "batch_wait": float("inf")}, "batch_wait"),
    ],
)
def test_a_bad_option_is_refused_at_the_decorator(app, options, text):
    with pytest.raises(ConfigurationError, match=text):
        app.handler(**options)


def test_only_a_plain_handler_takes_a_batch(app):
    for declare in (app.saga, lambda **options: app.forward(Job, to="https://shop.test", **options)):
        with pytest.raises(ConfigurationError, match="There is no option 'batch'"):
            declare(batch=2)


async def test_the_annotation_must_agree_with_the_option():
    app = App("shop")

    @app.handler(batch=2)
    async def single(job: Job): ...

    @app.handler
    async def many(events: list[Event]): ...

    with pytest.raises(ConfigurationError) as raised:
        await Harness(app).__aenter__()
    assert "shop.single has batch=, so its parameter 'job' must be a list" in str(raised.value)
    assert "'events' of shop.many is a list, which only a batch handler gets" in str(raised.value)
