"""Waiting downstream for a large tree: it reads the tree a fixed number of times, and ends no sooner."""

import asyncio

import pytest

from postroom import Context
from postroom.engine import waiting
from tests.support.bus import ONCE, Chore, Job, Noted
from tests.support.waiting import eventually

CHILDREN = 150


@pytest.fixture
def reads(monkeypatch):
    """For each read of a waiter, the number of messages that it walked or was asked for."""
    found = {"read_downstream": [], "read_with_read_models": []}

    def counting(name, read):
        async def counted(database, ids):
            result = await read(database, ids)
            found[name].append(sum(each.walked or 1 for each in result.values()))
            return result

        return counted

    for name in found:
        monkeypatch.setattr(waiting, name, counting(name, getattr(waiting, name)))
    return found


async def looks(bus, reads, count):
    """Returns once the waiter has looked so many more times."""
    target = sum(map(len, reads.values())) + count

    def has_looked():
        bus._runtime.database.progress.fire()
        return sum(map(len, reads.values())) >= target

    await eventually(has_looked)


async def test_a_large_tree_is_walked_at_the_start_and_at_the_end(app, url, reads):
    gates, ended = [asyncio.Event() for _ in range(10)], []

    @app.handler
    async def job(command: Job, ctx: Context):
        for n in range(CHILDREN):
            ctx.send(Chore(n))

    @app.handler
    async def chore(command: Chore, ctx: Context):
        await gates[command.n * 10 // CHILDREN].wait()
        ctx.publish(Noted(command.n))

    @app.handler
    async def note(event: Noted):
        ended.append(event.n)

    async with app.run(url) as bus:
        await bus.wait(id := await bus.send(Job()))
        wait = asyncio.create_task(bus.wait(id, downstream=True))
        for gate in gates:
            await looks(bus, reads, 2)
            gate.set()
        assert (await wait).status == "done"
        assert len(ended) == CHILDREN
    assert reads["read_downstream"] == [1 + CHILDREN, 1 + 2 * CHILDREN]
    assert sum(size for size in reads["read_with_read_models"] if size > waiting._SAMPLE_SIZE) < 5 * CHILDREN


async def test_it_waits_for_a_dead_letter_that_was_retried_meanwhile(app, url, reads):
    first, second, runs = asyncio.Event(), asyncio.Event(), []

    @app.handler
    async def job(command: Job, ctx: Context):
        ctx.send(Chore())
        for n in range(CHILDREN):
            ctx.publish(Noted(n))

    @app.handler(retry=ONCE)
    async def chore(command: Chore):
        runs.append(command)
        assert len(runs) > 1
        await second.wait()

    @app.handler
    async def note(event: Noted):
        if not event.n:
            await first.wait()

    async with app.run(url) as bus:
        id = await bus.send(Job())
        [letter] = await eventually(bus.admin.dead_letters)
        wait = asyncio.create_task(bus.wait(id, downstream=True))
        await looks(bus, reads, 2)
        await bus.admin.retry(letter.id)
        first.set()
        await eventually(lambda: len(reads["read_downstream"]) == 2)
        await looks(bus, reads, 2)
        assert not wait.done()
        second.set()
        await wait
