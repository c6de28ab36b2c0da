"""Queues, concurrency, and stopping."""

import asyncio
import signal
import threading
from contextvars import ContextVar

import pytest

from postroom import ConfigurationError, Context
from tests.support import eventually
from tests.support.apps import service
from tests.support.apps.service import Work
from tests.support.bus import ONCE, Chore, Entered, Job, Ledger, entries, keys_of, outlast, statuses
from tests.support.fleet import exit_code
from tests.support.timings import set_timings


@pytest.fixture
def ran(app):
    """The numbers that ran, of jobs in the default queue and of chores in the queue "slow"."""
    numbers = []

    @app.handler(keys=keys_of)
    async def job(command: Job):
        numbers.append(command.n)

    @app.handler(queue="slow", keys=["k"])
    async def chore(command: Chore):
        numbers.append(command.n)

    return numbers


async def test_a_worker_runs_only_its_queues_and_keys_hold_across_them(app, url, ran):
    async with app.run(url, queues=["default"]) as bus:
        slow, behind, free = await bus.send_all([Chore(0), Job(1, ["k"]), Job(2)])
        await bus.wait(free)
        assert await statuses(bus, slow) == {"shop.chore": "ready"}
        assert await statuses(bus, behind) == {"shop.job": "waiting"}
        async with app.run(url, queues=["slow"]):
            await bus.wait(behind)
    assert ran == [2, 0, 1]


async def test_a_worker_without_queues_runs_them_all(app, url, ran):
    async with app.run(url) as bus:
        await bus.call(Chore(0))
        await bus.call(Job(1))
    assert ran == [0, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"queues": ["slwo"]}, "'slow'"),
        ({"queues": "slow"}, "list"),
        ({"concurrency": 0}, "concurrency"),
        ({"concurrency": "8"}, "concurrency"),
        ({"lease": 0}, "lease"),
        ({"lease": float("inf")}, "lease"),
    ],
)
async def test_a_bad_worker_option_is_named(app, sqlite_url, ran, options, cause):
    with pytest.raises(ConfigurationError, match=cause):
        async with app.run(sqlite_url, **options):
            pass


async def test_concurrency_bounds_what_runs_at_once(app, url, gate):
    @app.handler
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url, concurrency=3) as bus:
        receipts = await bus.send_all(map(Job, range(6)))
        await gate.reached_by(0, 1, 2)
        gate.release(1)
        await gate.reached_by(3)
        await bus.wait(receipts[1])
        assert gate.arrived == [0, 1, 2, 3]
        gate.lift()


async def test_what_was_claimed_ahead_of_a_slow_handler_goes_to_another_worker(app, url, gate):
    ran = []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        ran.append((command.n, ctx.attempt))
        if command.n == 41:
            await gate.hold("slow")

    async with app.run(url, concurrency=1) as bus:
        receipts = await bus.send_all(map(Job, range(80)))
        await gate.reached_by("slow")
        async with app.run(url):
            await asyncio.gather(*(bus.wait(each, timeout=20) for each in receipts[42:]))
        assert await bus.outcome(receipts[41]) is None
        gate.lift()
    assert sorted(ran) == [(n, 1) for n in range(80)]


async def test_def_handlers_run_side_by_side_off_the_loop(app, url):
    together = threading.Barrier(40, timeout=20)

    @app.handler(retry=ONCE)
    def job(command: Job):
        together.wait()
        return threading.get_ident()

    async with app.run(url, concurrency=40) as bus:
        threads = set(await asyncio.gather(*(bus.call(Job(n)) for n in range(40))))
    assert len(threads - {threading.get_ident()}) == 40


async def test_behaviors_and_providers_serve_real_deliveries(app, url):
    journal = []

    class Mailer: ...

    async def mailer():
        journal.append("open")
        yield Mailer()
        journal.append("close")

    app.provide(Mailer, mailer, scope="app")

    @app.behavior
    async def trace(call, call_next):
        journal.append((call.handler, call.message.n, call.context.attempt))
        return await call_next() + 1

    @app.handler
    def job(command: Job, mailer: Mailer):
        return command.n

    async with app.run(url) as bus:
        assert [await bus.call(Job(n)) for n in (1, 2)] == [2, 3]
    assert journal == [("shop.job", 1, 1), "open", ("shop.job", 2, 1), "close"]


async def test_a_handler_may_run_for_longer_than_the_lease(app, url, gate):
    @app.handler
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url, lease=1) as bus:
        receipt = await bus.send(Job(1))
        await gate.reached_by(1)
        async with app.run(url, lease=0.2):
            await outlast(1.5)
            gate.lift()
            await bus.wait(receipt)
    assert gate.arrived == [1]


async def test_leaving_finishes_what_runs_starts_no_more_and_leaves_nothing_behind(app, url, gate):
    @app.handler(keys=keys_of)
    async def job(command: Job):
        await gate.hold(command.n)

    tasks = asyncio.all_tasks()
    async with app.run(url, concurrency=1) as bus:
        receipts = await bus.send_all([Job(0, ["k"]), Job(1, ["k"]), Job(2)])
        await gate.reached_by(0)
        asyncio.get_running_loop().call_later(0.05, gate.lift)
    assert (gate.arrived, asyncio.all_tasks()) == ([0], tasks)
    async with app.connect(url) as bus:
        assert (await bus.outcome(receipts[0])).status == "done"
        assert (await bus.admin.status()).workers == []
        await bus.drain(timeout=10)
    assert sorted(gate.arrived) == [0, 1, 2]


async def test_g8_a_shutdown_that_interrupts_a_handler_uses_no_attempt(app, url, gate):
    set_timings(app, shutdown_grace=3600)

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        await gate.hold(command.n)
        return ctx.attempt

    async def serve():
        async with app.run(url, lease=3600):
            await asyncio.Event().wait()

    async with app.connect(url) as bus:
        receipt = await bus.send(Job(1))
        for count in (1, 2, 3):  # more often than it takes to make a suspect
            worker = asyncio.create_task(serve())
            await eventually(lambda count=count: len(gate.arrived) == count)
            worker.cancel()  # it starts to stop gracefully
            await asyncio.sleep(0)
            worker.cancel()  # and is told not to wait
            await asyncio.wait([worker])
            assert [record.attempts for record in await bus.admin.trace(receipt)] == [0]
        gate.lift()
        await bus.drain()
        assert (await bus.outcome(receipt)).result == 1


async def test_a_stopping_worker_runs_again_what_its_commit_refused_in_a_clean_context(app, url, gate):
    mark, seen = ContextVar("mark", default="clean"), []

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        seen.append(mark.get())
        mark.set("used")
        ledger = await ctx.load(Ledger, "l")
        await gate.hold(command.n)
        ledger.emit(Entered(command.n))

    async with app.connect(url) as bus:
        receipt = await bus.send(Job(1))
        async with app.run(url):
            await eventually(lambda: gate.arrived)
            async with bus.streams.edit(Ledger, "l") as ledger:
                ledger.emit(Entered(0))
            gate.lift()
        assert (await bus.outcome(receipt)).status == "done"
        assert (await bus.streams.load(Ledger, "l")).version == 2
    assert seen == ["clean", "clean"]


async def test_workers_that_stop_in_a_backlog_leave_each_message_to_run_once(app, url, ran):
    async with app.connect(url) as bus:
        await bus.send_all(map(Job, range(5000)))
        async with app.run(url):
            await eventually(lambda: len(ran) > 2500)
        async with app.run(url):
            await bus.drain()
    assert sorted(ran) == list(range(5000))


async def test_restarts_under_load_run_nothing_twice_and_leave_nothing_owned(fleet):
    async with service.app.connect(fleet.url) as bus:
        await bus.send_all(Work(n, [f"k{n % 8}"]) for n in range(240))
        for _ in range(2):
            started = len(fleet.journal("start"))
            [worker] = await fleet.start(lease=3600)
            await fleet.has_started(min(started + 10, 240))
            worker.send_signal(signal.SIGTERM)
            assert await exit_code(worker) == 0
            status = await bus.admin.status()
            assert status.workers == []
            assert not any(handler.states.get("running") for handler in status.handlers)
        await fleet.finish(bus)
        for k in range(8):
            assert await entries(bus, f"k{k}") == list(range(k, 240, 8))
    assert sorted(line.n for line in fleet.journal("start")) == list(range(240))


@pytest.mark.no_schema
async def test_many_processes_start_on_an_empty_database_at_once(fleet):
    (fleet.folder / "wait").touch()
    workers = [fleet.launch() for _ in range(4)]
    await fleet.all_say("loaded", workers)
    (fleet.folder / "wait").unlink()
    await fleet.all_say("up", workers)
    async with service.app.connect(fleet.url) as bus:
        assert await bus.call(Work(1)) in {worker.pid for worker in workers}
        assert len((await bus.admin.status()).workers) == 4
