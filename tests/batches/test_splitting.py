"""A batch that fails runs again in parts, until the culprit fails alone. Lines keep their order."""

import asyncio
import itertools
import random
from collections import Counter

import pytest

from postroom import Context, Reject, Retry
from postroom.testing import Harness
from tests.support.bus import ONCE, Entered, Job, Ledger, Noted, entries, keys_of, reaches, sql


def numbers(messages):
    return [each.n for each in messages]


def done(harness):
    return numbers(harness.messages(Noted))


def note(jobs, ctx):
    for each in jobs:
        ctx.of(each).publish(Noted(each.n))


@pytest.mark.parametrize(("error", "status"), [(Reject("no"), "rejected"), (ValueError(), "dead")])
async def test_the_culprit_fails_alone_and_the_others_use_no_attempt(app, url, error, status):
    calls = []

    @app.handler(batch=8, keys=["k"], retry=ONCE)
    async def job(jobs: list[Job], ctx: Context):
        calls.append(numbers(jobs))
        note(jobs, ctx)
        if 2 in numbers(jobs):
            raise error

    async with Harness(app, url=url, allow_failures=True) as harness:
        receipts = await harness.send_all(map(Job, range(8)))
        records = [(await harness.admin.trace(each))[0] for each in receipts]
    assert calls == [[*range(8)], [0, 1, 2, 3], [0, 1], [2, 3], [2], [3], [4, 5, 6, 7]]
    assert done(harness) == [0, 1, 3, 4, 5, 6, 7]
    assert [(each.status, each.attempts) for each in records] == [
        (status if n == 2 else "done", 1) for n in range(8)
    ]


async def test_what_stands_behind_a_culprit_that_keeps_its_keys_waits_for_it(app, url):
    broken = {1}

    @app.handler(batch=8, keys=keys_of, retry=Retry(2), hold_keys=True)
    async def job(jobs: list[Job], ctx: Context):
        assert broken.isdisjoint(numbers(jobs))
        note(jobs, ctx)

    async with Harness(app, url=url, allow_failures=True) as harness:
        keys = ["a", "a", "ab", "b", "c", "c"]
        receipts = await harness.send_all(Job(n, [*each]) for n, each in enumerate(keys))
        records = [(await harness.admin.trace(each))[0] for each in receipts]
        assert [(each.status, each.attempts) for each in records[1:4]] == [
            ("dead", 2),
            ("waiting", 0),
            ("waiting", 0),
        ]
        assert done(harness) == [0, 4, 5]
        broken.clear()
        await harness.admin.retry(records[1].id)
    assert done(harness) == [0, 4, 5, 1, 2, 3]
    assert sql(url, "SELECT * FROM postroom.key_queue") == []


async def test_a_batch_is_consecutive_in_every_line(app, url, gate):
    calls = []

    @app.handler(keys=["b"])
    async def noted(event: Noted):
        await gate.hold("other")

    @app.handler(batch=10, keys=keys_of)
    async def job(jobs: list[Job]):
        calls.append(numbers(jobs))

    async with app.run(url) as bus:
        keys = ["a", "ab", None, "ab", "a", "c", "cd", "de", "e"]
        *_, last = await bus.send_all(Job(n, [*each]) if each else Noted() for n, each in enumerate(keys))
        await gate.reached_by("other")
        await bus.wait(last)
        assert calls == [[0, 1, 5, 6, 7, 8]]
        gate.lift()
        await bus.drain()
    assert calls[1:] == [[3, 4]]


async def test_a_message_that_cannot_be_read_fails_alone_in_its_turn(app, url):
    calls = []

    @app.handler(batch=8, keys=["k"])
    async def job(jobs: list[Job]):
        calls.append(numbers(jobs))

    async with Harness(app, url=url, allow_failures=True) as harness:
        await harness.admin.pause("shop.job")
        await harness.send_all(map(Job, range(5)), ids=[*"abcde"])
        sql(url, """UPDATE postroom.messages SET payload = '{"n": "x"}' WHERE id = 'c'""")
    async with Harness(app, url=url, allow_failures=True) as harness:
        await harness.admin.resume("shop.job")
        assert (await harness.admin.trace("c"))[0].status == "dead"
    assert calls == [[0, 1], [3, 4]]


async def test_each_call_gets_messages_that_no_earlier_one_has_changed(app):
    seen = []

    @app.handler(batch=2)
    async def job(jobs: list[Job]):
        seen.append(numbers(jobs))
        jobs[0].n += 100
        assert len(jobs) == 1

    async with Harness(app) as harness:
        await harness.send_all(map(Job, range(2)))
    assert seen == [[0, 1], [0], [1]]


async def test_a_commit_that_is_refused_splits_the_batch_too(app, url):
    @app.handler(batch=4, retry=ONCE)
    async def job(jobs: list[Job], ctx: Context):
        for each in jobs:
            ctx.of(each).publish(Noted(each.n), id=f"note {each.n}")

    async with Harness(app, url=url, allow_failures=True) as harness:
        await harness.publish(Noted(-1), id="note 2")
        receipts = await harness.send_all(map(Job, range(4)))
        assert "already used" in (await harness.admin.trace(receipts[2]))[0].error
    assert done(harness) == [-1, 0, 1, 3]


async def test_a_batch_that_keeps_losing_to_other_writers_is_split(app, url):
    sizes = []

    @app.handler(batch=2)
    async def job(jobs: list[Job], ctx: Context):
        sizes.append(len(jobs))
        for each in jobs:
            (await ctx.of(each).load(Ledger, "l")).emit(Entered(each.n))
        if len(jobs) > 1:
            await bus.streams.update(Ledger, "l", lambda ledger: ledger.emit(Entered(-1)))

    async with app.run(url) as bus:
        await bus.send_all(map(Job, range(2)))
        await bus.drain()
        assert (sizes, await entries(bus, "l")) == ([2, 2, 2, 1, 1], [-1, -1, -1, 0, 1])


async def test_the_timeout_is_that_of_one_call(app, url):
    @app.handler(batch=2, timeout=0.1, retry=ONCE)
    async def job(jobs: list[Job], ctx: Context):
        note(jobs, ctx)
        if 0 in numbers(jobs):
            await asyncio.Event().wait()

    async with Harness(app, url=url, allow_failures=True) as harness:
        slow, _ = await harness.send_all(map(Job, range(2)))
        assert "past its timeout" in (await harness.admin.trace(slow))[0].error
    assert done(harness) == [1]


async def test_no_part_starts_while_a_timed_out_thread_holds_the_keys(app, url, release):
    journal = []

    @app.handler(batch=2, timeout=0.1, keys=["k"])
    def job(jobs: list[Job]):
        if len(jobs) > 1:
            release.wait(60)
        journal.append(numbers(jobs))

    @app.handler
    async def noted(event: Noted): ...

    async with app.run(url, concurrency=1) as bus:
        first, _ = await bus.send_all(map(Job, range(2)))
        await reaches(bus, first, "running")
        await bus.wait(await bus.publish(Noted()))  # the slot is free meanwhile
        release.set()
        await bus.drain()
    assert journal == [[0, 1], [0], [1]]


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.long) for n in range(2, 12))])
async def test_random_key_sets_with_failures_keep_their_order_over_two_workers(app, url, seed, caplog):
    caplog.set_level("CRITICAL", "postroom")
    chance = random.Random(seed)
    key_sets = [chance.sample("abcdefgh", chance.choice([0, 1, 1, 1, 2, 3])) for _ in range(120)]
    rejected, flaky = set(chance.sample(range(120), 6)), set(chance.sample(range(120), 10))
    busy, overlaps, committed = Counter(), [], []

    @app.handler(batch=12, keys=keys_of, retry=Retry(3, delay=0.005))
    async def job(jobs: list[Job], ctx: Context):
        keys = {key for each in jobs for key in each.keys}
        overlaps.extend(key for key in keys if busy[key])
        busy.update(keys)
        await asyncio.sleep(chance.random() / 500)
        busy.subtract(keys)
        note(jobs, ctx)
        for each in jobs:
            assert each.n not in flaky or ctx.of(each).attempt > 1
            if each.n in rejected:
                raise Reject("no")

    @app.handler(keys=["log"], batch=200)
    async def noted(events: list[Noted]):
        committed.extend(numbers(events))

    async with app.run(url, concurrency=3) as bus, app.run(url, concurrency=3):
        for start in range(0, 120, 30):
            await bus.send_all(Job(n, key_sets[n]) for n in range(start, start + 30))
        await bus.drain()
    assert overlaps == []
    assert sorted(committed) == sorted(set(range(120)) - rejected)
    for key in set(itertools.chain(*key_sets)):
        line = [n for n in committed if key in key_sets[n]]
        assert line == sorted(line), key
    assert sql(url, "SELECT * FROM postroom.key_queue") == []
