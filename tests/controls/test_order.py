"""Who gets a free slot: the highest priority, then handlers in turn, then `fair_by` values in turn."""

import asyncio
import sqlite3
from dataclasses import dataclass

import psycopg
import pytest

from postroom import Command, Context, Event, Retry, RoutingSlip, Saga, starts
from postroom.engine import transactions
from postroom.storage.drivers import pool
from tests.support import eventually
from tests.support.bus import Chore, Job, keys_of

# A worker claims ahead of its slots, so what comes late may find that many before it.
BACKLOG = 600


@dataclass
class Mail(Command):
    tenant: str
    n: int = 0


@dataclass
class Joined(Event):
    tenant: str
    n: int = 0


@dataclass
class Letter:
    tenant: str


async def run_routed(app, url, send):
    """Runs all that `send` sent in one slot, once it is routed: a worker of another queue does that."""

    @app.handler(queue="idle")
    async def idle(command: Idle) -> None: ...

    async with app.run(url, queues=["idle"]) as bus:
        await send(bus)
        await bus.drain(timeout=20)
    async with app.run(url, concurrency=1) as bus:
        await bus.drain(timeout=20)


@dataclass
class Idle(Command):
    pass


async def test_the_highest_priority_runs_first_and_a_messages_own_counts(app, url):
    ran = []

    @app.handler(priority=10)
    async def job(command: Job) -> None:
        ran.append(command.n)

    @app.handler
    async def chore(command: Chore) -> None:
        ran.append(command.n)

    async def send(bus):
        await bus.send(Job(6), priority=-100)
        await bus.send(Job(5), priority=0)
        await bus.send(Chore(4), priority=1)
        await bus.send_all([Job(2), Job(3)])
        await bus.send(Chore(1), priority=100)

    await run_routed(app, url, send)
    assert ran == [1, 2, 3, 4, 5, 6]


async def test_no_priority_and_no_turn_reorders_a_line(app, url):
    ran = []

    @app.handler(keys=keys_of, fair_by=lambda job: job.n % 3)
    async def job(command: Job) -> None:
        ran.append(command.n)

    async def send(bus):
        for n in range(9):
            await bus.send(Job(n, ["k"]), priority=n)

    await run_routed(app, url, send)
    assert ran == list(range(9))


async def test_a_retry_and_a_delayed_message_keep_their_priority(app, url):
    ran = []

    @app.handler(retry=Retry(2, delay=0))
    async def job(command: Job, ctx: Context) -> None:
        if command.n < 0 and ctx.attempt == 1:
            raise OSError
        ran.append(command.n)
        await asyncio.sleep(0 if -1 in ran else 0.005)

    async with app.run(url, concurrency=1) as bus:
        await bus.send_all(map(Job, range(BACKLOG)))
        await eventually(lambda: ran)
        await bus.call(Job(-1), priority=1, delay=0.01)
    assert ran.index(-1) < BACKLOG // 2


async def test_handlers_take_turns_with_no_option_set(app, url):
    ran = []

    @app.handler
    async def job(command: Job) -> None:
        ran.append("job")

    @app.handler
    async def chore(command: Chore) -> None:
        ran.append("chore")

    await run_routed(app, url, lambda bus: bus.send_all([*map(Job, range(BACKLOG)), *map(Chore, range(5))]))
    assert len(ran) == BACKLOG + 5
    assert ran[:20].count("chore") == 5


async def test_tenants_take_turns_and_each_keeps_its_order(app, url):
    ran = []

    @app.handler(fair_by="tenant")
    async def mail(command: Mail) -> None:
        ran.append(command)

    mails = [Mail("big", n) for n in range(BACKLOG)] + [Mail(tenant, n) for tenant in "ab" for n in range(3)]
    await run_routed(app, url, lambda bus: bus.send_all(mails))
    assert {each.tenant for each in ran[20:]} == {"big"}
    assert sorted(ran, key=lambda each: ["big", "a", "b"].index(each.tenant)) == mails


async def test_many_tenants_give_a_handler_no_more_turns(app, url):
    ran = []

    @app.handler(fair_by="tenant")
    async def mail(command: Mail) -> None:
        ran.append("mail")

    @app.handler
    async def chore(command: Chore) -> None:
        ran.append("chore")

    messages = [*(Mail(str(n)) for n in range(200)), *map(Chore, range(10))]
    await run_routed(app, url, lambda bus: bus.send_all(messages))
    assert ran[:30].count("chore") == 10


async def test_sagas_and_activities_take_the_options_too(app, url):
    ran = []

    @app.saga(fair_by="tenant")
    @dataclass
    class Welcoming(Saga):
        @starts
        async def begin(self, event: Joined) -> None:
            ran.append(event.tenant)

    @app.activity("app://post", priority=1, fair_by="tenant")
    async def post(letter: Letter) -> None:
        ran.append(letter.tenant.upper())

    async def send(bus):
        await bus.send_all([*(Joined("big", n) for n in range(6)), Joined("small")])
        for tenant in ["big"] * 6 + ["small"]:
            await bus.slips.start(Letter(tenant), RoutingSlip([post]))

    await run_routed(app, url, send)
    assert all(each.isupper() for each in ran[:7])
    assert "SMALL" in ran[:2] and "small" in ran[7:9]


@pytest.mark.parametrize("is_threaded", [False, True])
async def test_hanging_calls_of_one_handler_leave_room_for_another(app, url, gate, is_threaded):
    loop = asyncio.get_running_loop()

    async def hang(command: Job) -> None:
        await gate.hold(command.n)

    def block(command: Job) -> None:
        asyncio.run_coroutine_threadsafe(gate.hold(command.n), loop).result()

    app.handler(block if is_threaded else hang)

    @app.handler
    async def chore(command: Chore) -> int:
        return command.n

    async with app.run(url, concurrency=4) as bus:
        try:
            await bus.send_all(map(Job, range(20)))
            await gate.reached_by(0, 1)
            assert [await bus.call(Chore(n), timeout=10) for n in range(3)] == [0, 1, 2]
        finally:
            gate.lift()
        await bus.drain(timeout=20)
    assert sorted(gate.arrived) == list(range(20))


async def test_a_failing_fair_by_is_logged_and_stops_nothing(app, url, caplog):
    @app.handler(fair_by=lambda command: {}[command.n])
    async def job(command: Job) -> int:
        return command.n

    async with app.run(url) as bus:
        assert await bus.call(Job(1)) == 1
    assert "The fair_by of shop.job failed" in caplog.text


async def test_a_free_handle_goes_by_priority_and_then_in_turns(app, url, monkeypatch):
    monkeypatch.setitem(pool.SIZES, "postgres", 1)
    monkeypatch.setattr(transactions, "_HANDLE_WAIT", 60)
    connection = psycopg.Connection if url.startswith("postgres") else sqlite3.Connection
    ran, waiting = [], []

    reserve = transactions.TransactionPool.reserve

    async def noting_reserve(*arguments):
        waiting.append(arguments)
        return await reserve(*arguments)

    monkeypatch.setattr(transactions.TransactionPool, "reserve", noting_reserve)

    @app.handler(fair_by="tenant")
    def mail(command: Mail, db: connection) -> None:
        ran.append(command.tenant)

    @app.handler
    def chore(command: Chore, db: connection) -> None:
        ran.append("chore")

    async with app.run(url) as bus:
        async with bus._runtime.handles.slots:  # as a running handler would, but without SQLite's write lock
            sends = [(Mail("big"), 0)] * 4 + [(Mail("small"), 0), (Chore(1), 0), (Mail("urgent"), 1)]
            for count, (command, priority) in enumerate(sends, 1):
                await bus.send(command, priority=priority)
                await eventually(lambda count=count: len(waiting) == count)
        await bus.drain(timeout=20)
    assert ran == ["urgent", "big", "chore", "small", "big", "big", "big"]
