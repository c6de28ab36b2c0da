"""Bus.abort and Context.aborted."""

import asyncio
import threading
from dataclasses import dataclass, field

import pytest

from postroom import (
    Command,
    CommandFailed,
    Conflict,
    Context,
    Failed,
    InvalidMessage,
    NotFound,
    Outcome,
    Retry,
    RoutingSlip,
    Saga,
    handles,
    starts,
)
from postroom.testing import Harness
from tests.support import eventually, wait_until
from tests.support.apps import service
from tests.support.apps.service import Work
from tests.support.bus import ONCE, Chore, Entered, Job, Ledger, Noted, entries, keys_of, reaches, sql
from tests.support.fleet import exit_code

CANCELLED = Outcome("cancelled")


@dataclass
class Begin(Command):
    n: int


@pytest.fixture
def journal(app):
    journal = []

    @app.handler
    async def failed(event: CommandFailed):
        journal.append((event.status, event.code, event.reason))

    return journal


def reports(url):
    return sql(url, "SELECT count(*) FROM postroom.messages WHERE name = 'CommandFailed'")[0][0]


async def test_it_ends_a_command_wherever_it_waits(app, url, journal, caplog):
    caplog.set_level("ERROR", "postroom")

    @app.handler(keys=keys_of, retry=Retry(2, delay=3600))
    async def job(command: Job):
        journal.append(command.n)
        assert command.n

    async with app.connect(url) as bus:
        assert await bus.abort(await bus.send(Job(9)))  # no worker has seen it
    async with app.run(url) as bus:
        retrying = await bus.send(Job(0, ["k"]))
        await reaches(bus, retrying, "retrying")
        await bus.admin.pause("shop.job")
        unknown, delayed = await bus.send(Chore()), await bus.send(Job(1), delay=3600)
        ready, in_line, last = await bus.send_all([Job(2), Job(3, ["k"]), Job(4, ["k"])])
        await reaches(bus, last, "waiting")
        for each in (unknown, delayed, ready, in_line, retrying):
            assert await bus.abort(each, reason="no", actor="ada")
            assert (await bus.outcome(each), await bus.abort(each)) == (CANCELLED, False)
        await bus.admin.resume("shop.job")
        await bus.drain()
        assert not await bus.abort(last)
        assert [(each.status, each.error) for each in await bus.admin.trace(ready)] == [
            ("cancelled", "no"),
            ("done", None),
        ]
        await bus.admin.prune(older_than=0)
    assert [each for each in journal if type(each) is int] == [0, 4]
    assert journal.count(("rejected", "aborted", "no")) == 5
    assert sql(url, "SELECT actor FROM postroom.actions WHERE action = 'abort'").count(("ada",)) == 5
    assert sql(url, "SELECT * FROM postroom.messages WHERE kind = 'command'") == []


async def test_an_async_handler_is_cancelled_and_keeps_its_keys_until_it_has_stopped(app, url, journal, gate):
    @app.handler(keys=keys_of, retry=ONCE)
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, "l")).emit(Entered(command.n))
        if command.n == 1:
            try:
                await gate.hold("work")
            except asyncio.CancelledError:  # it even returns as if all were well
                await gate.hold("cleanup")
        journal.append((command.n, ctx.aborted))

    async with app.run(url, lease=1), app.connect(url) as bus:
        first, second = await bus.send_all([Job(1, ["k"]), Job(2, ["k"])], ids=["first", "second"])
        await gate.reached_by("work")
        assert await bus.abort(first, reason="enough")
        await gate.reached_by("cleanup")
        assert (await bus.wait(first), await bus.abort(first)) == (CANCELLED, False)
        with pytest.raises(Failed, match="enough"):
            await bus.call(Job(1, ["k"]), id="first")
        with pytest.raises(TimeoutError, match="keeps its keys until its code has stopped"):
            await bus.wait(first, downstream=True, timeout=0.05)
        assert (journal, reports(url)) == ([], 0)
        gate.release("cleanup")
        await bus.wait(first, downstream=True)
        await bus.wait(second)
        assert journal[0] == (1, True)
        assert set(journal[1:]) == {(2, False), ("rejected", "aborted", "enough")}
        assert await entries(bus, "l") == [2]


@pytest.mark.parametrize("timeout", [None, 0.01])
async def test_a_thread_sees_it_and_keeps_its_keys_until_it_ends(app, url, journal, timeout, caplog):
    caplog.set_level("ERROR", "postroom")
    may_end = threading.Event()

    @app.handler(keys=["k"], timeout=timeout)
    def chore(command: Chore, ctx: Context):
        journal.append("started")
        wait_until(lambda: ctx.aborted, interval=0.002)
        journal.append("saw it")
        may_end.wait(30)
        journal.append("ended")

    @app.handler(keys=["k"])
    async def job(command: Job):
        journal.append("next")

    async with app.run(url) as bus:
        first, _ = await bus.send_all([Chore(), Job(1)])
        await eventually(lambda: journal and (timeout is None or has_overrun(url)))
        assert await bus.abort(first)
        await eventually(lambda: "saw it" in journal)
        with pytest.raises(TimeoutError):
            await bus.drain(timeout=0.05)
        may_end.set()
        await bus.drain()
    assert journal[:3] == ["started", "saw it", "ended"]
    assert set(journal[3:]) == {"next", ("rejected", "aborted", "It was aborted.")}


def has_overrun(url):
    return sql(url, "SELECT 1 FROM postroom.deliveries WHERE error LIKE 'It is past its timeout%'")


async def test_what_it_wrote_through_its_handle_is_rolled_back(app, postgres_url, gate):
    import psycopg

    @app.handler
    async def job(command: Job, connection: psycopg.AsyncConnection):
        await connection.execute("INSERT INTO postroom.paused_handlers VALUES ('written')")
        await gate.hold("work")

    async with app.run(postgres_url) as bus:
        receipt = await bus.send(Job())
        await gate.reached_by("work")
        assert await bus.abort(receipt)
        gate.lift()
        await bus.drain()
    assert (sql(postgres_url, "SELECT * FROM postroom.paused_handlers"), reports(postgres_url)) == ([], 1)


async def test_in_a_race_with_its_commit_it_is_true_exactly_when_nothing_commits(app, url):
    started = {n: asyncio.Event() for n in range(40)}

    @app.handler(keys=keys_of, retry=ONCE)
    async def job(command: Job, ctx: Context):
        (await ctx.load(Ledger, command.keys[0])).emit(Entered(command.n))
        started[command.n].set()
        await asyncio.sleep(command.n % 10 / 500)

    async def race(n, receipt):
        await started[n].wait()
        return sum(await asyncio.gather(a.abort(receipt), b.abort(receipt)))

    async with app.run(url) as a, app.run(url) as b:
        receipts = await a.send_all([Job(n, [str(n % 4)]) for n in started])
        wins = await asyncio.gather(*(race(n, each) for n, each in enumerate(receipts)))
        await a.drain()
        assert max(wins) == 1
        assert [(await a.outcome(each)).status for each in receipts] == [
            ["done", "cancelled"][w] for w in wins
        ]
        for key in range(4):
            assert await entries(a, str(key)) == [n for n in range(key, 40, 4) if not wins[n]]
    assert reports(url) == sum(wins)


async def test_the_keys_of_a_killed_worker_pass_on_when_its_lease_has_run_out(fleet, url):
    [worker] = await fleet.start(lease=0.5)
    async with service.app.connect(url) as bus:
        first, second = await bus.send_all([Work(1, ["k"], gated=True), Work(2, ["k"])])
        await fleet.has_started(1)
        worker.kill()
        await exit_code(worker)
        assert await bus.abort(first)
        assert (await bus.outcome(first), await bus.outcome(second), reports(url)) == (CANCELLED, None, 0)
        await fleet.finish(bus)
        assert (await entries(bus, "k"), reports(url)) == ([2], 1)
    assert [line.n for line in fleet.journal("start")] == [1, 2]


async def test_it_reaches_the_saga_that_sent_the_command(app, url):
    @app.saga
    @dataclass
    class Trip(Saga):
        notes: list[str] = field(default_factory=list)

        @starts(by="n")
        async def begin(self, command: Begin, ctx: Context):
            ctx.send(Chore(), id="chore", delay=60)

        @handles
        async def failed(self, event: CommandFailed):
            self.notes += [event.command_id, event.code]

    async with Harness(app, url=url) as bus:
        await bus.send(Begin(1))
        assert await bus.abort("chore")
        assert [each.state.notes for each in await bus.sagas.find(Trip)] == [["chore", "aborted"]]


async def test_a_schedule_goes_on_after_its_command_is_aborted(app, url):
    @app.handler
    async def chore(command: Chore): ...

    app.schedule("often", Chore(), every=10, missed="skip")
    async with Harness(app, url=url) as bus:
        await bus.admin.pause("shop.chore")
        await bus.advance(10)
        assert await bus.abort((await bus.schedules.get("often")).last_id)
        await bus.advance(10)
        assert len(bus.messages(Chore)) == 2
        [(timer,)] = sql(url, "SELECT id FROM postroom.messages JOIN postroom.delayed_messages USING (seq)")
        with pytest.raises(Conflict, match=r"Schedules\.pause"):
            await bus.abort(timer)


async def test_a_forward_is_not_tried_again_and_leaves_nothing(app, url, caplog):
    caplog.set_level("ERROR", "postroom")

    class Down:
        async def send(self, address, body, headers):
            assert b"has_terms" not in body
            raise RuntimeError("down")

    app.transport("down://", Down())
    app.forward(Chore, to=lambda chore: "down://there", retry=Retry(2, delay=3600))
    async with app.run(url) as bus:
        receipt = await bus.send(Chore(), expires=60)
        assert "down" in (await reaches(bus, receipt, "retrying")).error
        assert await bus.abort(receipt)
    assert sql(url, "SELECT * FROM postroom.process_states") == []


async def test_what_cannot_be_aborted_is_refused(app, url, caplog):
    caplog.set_level("CRITICAL", "postroom")

    @app.handler(retry=ONCE)
    async def job(command: Job):
        raise RuntimeError

    async with Harness(app, url=url, allow_failures=True) as bus:
        dead = await bus.send(Job())
        assert (await bus.abort(dead), (await bus.outcome(dead)).status) == (False, "failed")
        with pytest.raises(NotFound):
            await bus.abort("unknown")
        with pytest.raises(InvalidMessage, match="is an event"):
            await bus.abort(await bus.publish(Noted()))
        with pytest.raises(InvalidMessage, match="reason must be a str"):
            await bus.abort(dead, reason=None)
        with pytest.raises(Conflict, match=r"Slips\.cancel"):
            await bus.abort(await bus.slips.start({}, RoutingSlip(["app://a/b"])))
