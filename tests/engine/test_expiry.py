"""expires=, and the sending options of send_all."""

import asyncio
from dataclasses import dataclass, field
from datetime import timedelta

import pytest

from postroom import (
    App,
    Command,
    CommandFailed,
    Context,
    Failed,
    Limit,
    Retry,
    RetryLater,
    Saga,
    handles,
    starts,
)
from postroom.storage import queue
from postroom.testing import Harness
from tests.support.bus import Chore, Job, Noted, keys_of, reaches, sql


@dataclass
class Begin(Command):
    n: int


@pytest.fixture
def ran(app, gate):
    ran = []

    @app.handler(keys=keys_of)
    async def job(command: Job):
        ran.append(command.n)
        if command.n < 0:
            await gate.hold(command.n)

    return ran


async def test_it_ends_wherever_it_waits_and_not_before_its_time(app, url, ran, caplog):
    caplog.set_level("ERROR", "postroom")
    async with Harness(app, url=url) as bus:
        await bus.admin.pause("shop.job")
        waiting = [
            await bus.send(Job(1, ["k"]), expires=10),  # paused
            await bus.send(Job(2, ["k"]), expires=timedelta(seconds=10)),  # in line
            await bus.send(Job(3), expires=bus.now + timedelta(seconds=10), delay=20),
            await bus.send(Chore(), expires=10),  # no worker knows it
        ]
        await bus.send(Job(4, ["k"]), expires=11)
        await bus.advance(9)
        assert [await bus.outcome(each) for each in waiting] == [None] * 4
        await bus.advance(1)
        assert [(await bus.outcome(each)).status for each in waiting] == ["cancelled"] * 4
        assert [(each.command_id, each.status, each.code) for each in bus.messages(CommandFailed)] == [
            (each.id, "rejected", "expired") for each in waiting
        ]
        await bus.admin.resume("shop.job")
        await bus.advance(100)
        assert (ran, len(bus.messages(CommandFailed))) == ([4], 4)
        assert (await bus.admin.status()).backlog == 0


@pytest.mark.parametrize("batch", [False, True])
async def test_commands_with_terms_start_under_a_limit(app, url, batch):
    async def one(command: Job): ...

    async def many(commands: list[Job]): ...

    options = {"batch": 5} if batch else {}
    app.handler(limits=[Limit("pool", concurrency=2)], **options)(many if batch else one)
    async with Harness(app, url=url) as bus:
        receipts = [*await bus.send_all(map(Job, range(3)), expires=10), await bus.send(Job(3), timer="t")]
        assert [(await bus.outcome(each)).status for each in receipts] == ["done"] * 4


async def test_a_busy_worker_ends_one_behind_a_key_and_hands_its_other_keys_on(app, url, ran, gate):
    async with app.run(url, lease=1) as bus:
        await bus.send(Job(-1, ["a"]), expires=60)
        late = await bus.send(Job(1, ["a", "b"]), id="late", expires=0.1)
        await bus.call(Job(2, ["b"]))
        with pytest.raises(Failed, match="expired"):
            await bus.call(Job(1, ["a", "b"]), id=late.id)
        gate.lift()
    assert ran == [-1, 2]


async def test_a_worker_that_claims_an_expired_command_does_not_start_it(app, url, ran):
    async with app.connect(url) as bus:
        late = await bus.send_all([Job(n, ["k"] * (n % 2)) for n in range(6)], expires=0)
    async with app.run(url) as bus:
        assert [(await bus.wait(each)).status for each in late] == ["cancelled"] * 6
    assert ran == []
    assert sql(url, "SELECT count(*) FROM postroom.messages WHERE name = 'CommandFailed'") == [(6,)]


async def test_one_that_has_started_gets_all_its_attempts(app, url, caplog):
    caplog.set_level("ERROR", "postroom")

    @app.handler(retry=Retry(2, delay=100))
    async def chore(command: Chore, ctx: Context):
        assert ctx.attempt == 2

    async with Harness(app, url=url) as bus:
        assert (await bus.outcome(await bus.send(Chore(), expires=10))).status == "done"


async def test_it_reaches_the_saga_that_sent_it_and_ends_one_that_is_parked(app, url):
    @app.saga
    @dataclass
    class Trip(Saga):
        codes: list[str] = field(default_factory=list)

        @starts(by="n")
        async def begin(self, command: Begin, ctx: Context):
            ctx.send(Chore(99), expires=10)

        @handles(by="n", wait=3600)
        async def early(self, command: Chore): ...

        @handles
        async def failed(self, event: CommandFailed):
            self.codes.append(event.code)

    async with Harness(app, url=url) as bus:
        await reaches(bus, await bus.send(Begin(1)), "parked")
        await bus.advance(10)
        assert [each.state.codes for each in await bus.sagas.find(Trip)] == [["expired"]]


async def test_commands_that_start_together_share_a_write_and_only_the_expired_are_refused(
    app, url, ran, monkeypatch
):
    writes, start_commands = [], queue.start_commands

    def counted(database, worker, claims):
        writes.append(len(claims))
        return start_commands(database, worker, claims)

    monkeypatch.setattr(queue, "start_commands", counted)
    async with app.connect(url) as bus:
        receipts = await asyncio.gather(*(bus.send(Job(n), expires=n % 2 * 60) for n in range(40)))
    async with app.run(url) as bus:
        assert [(await bus.wait(each)).status for each in receipts] == ["cancelled", "done"] * 20
    assert sorted(ran) == list(range(1, 40, 2))
    assert len(writes) < 20


async def test_one_that_has_started_does_not_expire_while_it_is_deferred_and_can_be_aborted(app, url):
    @app.handler(keys=["k"])
    async def job(command: Job):
        if command.n:
            raise RetryLater(3600)

    async with Harness(app, url=url) as bus:
        first, second = await bus.send(Job(1), expires=10), await bus.send(Job(0))
        await bus.advance(20)
        assert await bus.outcome(first) is None
        assert await bus.abort(first)
        assert (await bus.outcome(second)).status == "done"


async def test_the_expiry_of_a_command_that_is_gone_holds_nothing_up(app, url):
    async with Harness(app, url=url) as bus:
        await bus.cancel(await bus.send(Chore(), delay=5, expires=10))
        sql(url, "DELETE FROM postroom.messages")  # as after a prune that was cut short
        await bus.advance(10)
    assert sql(url, "SELECT * FROM postroom.unstarted_commands") == []


async def test_another_apps_worker_ends_more_than_a_batch(app, url, caplog):
    caplog.set_level("ERROR", "postroom")
    async with app.connect(url) as bus:
        await bus.send_all([Chore(n) for n in range(250)], expires=0)
    async with App("other").connect(url) as bus:
        await bus.drain()
    assert sql(url, "SELECT count(*) FROM postroom.outcomes WHERE code = 'expired'") == [(250,)]


async def test_its_cost_does_not_grow_with_the_backlog(app, sqlite_url, ran, sqlite_connections):
    async def steps_to_expire_behind(backlog):
        await bus.send_all([Job(0, ["k"])] * backlog, expires=3600)
        late = await bus.send(Job(1, ["k"]), expires=1)
        before = sum(each.steps for each in sqlite_connections)
        await bus.advance(1)
        steps = sum(each.steps for each in sqlite_connections) - before
        assert (await bus.outcome(late)).status == "cancelled"
        return steps

    async with Harness(app, url=sqlite_url) as bus:
        await bus.admin.pause("shop.job")
        few, many = await steps_to_expire_behind(1), await steps_to_expire_behind(3000)
    assert many < few + 3000  # less than one instruction for each that waits


async def test_send_all_gives_its_options_to_every_message(app, url):
    seen = []

    @app.handler(keys=["k"])
    async def both(message: Job | Noted, ctx: Context):
        seen.append((message.n, ctx.envelope.actor, dict(ctx.envelope.headers)))

    async with Harness(app, url=url) as bus:
        await bus.send_all(
            [Job(1), Noted(2)], ids=["a", "b"], delay=5, actor="ada", headers={"h": "v"}, priority=1
        )
        await bus.send_all([Job(0)], actor=None)
        await bus.advance(5)
    assert seen == [(0, None, {}), (1, "ada", {"h": "v"}), (2, "ada", {"h": "v"})]
