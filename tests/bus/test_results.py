import asyncio
from dataclasses import dataclass
from decimal import Decimal

import pytest

from postroom import App, Command, CommandFailed, Context, Failed, NotFound, PostroomError, Reject, Retry
from tests.support.bus import ONCE, THRICE, Chore, Job, Noted, keys_of, reaches, statuses


@dataclass
class Price:
    amount: Decimal


@dataclass
class Quote(Command[Price]):
    amount: Decimal


async def test_call_gives_the_declared_type_and_an_outcome_gives_json_data(app, url):
    @app.handler
    def quote(command: Quote) -> Price:
        return Price(command.amount * 2)

    async with app.run(url) as bus:
        assert await bus.call(Quote(Decimal("1.10")), id="q") == Price(Decimal("2.20"))
        outcome = await bus.outcome("q")
    assert (outcome.status, outcome.result, outcome.errors) == ("done", {"amount": "2.20"}, {})


async def test_each_caller_gets_its_own_result_from_a_worker_elsewhere(app, url):
    @app.handler
    async def job(command: Job):
        return command.n * 2 or None

    async with app.run(url), App("till").connect(url) as bus:
        assert await asyncio.gather(*(bus.call(Job(n)) for n in range(50))) == [None, *range(2, 100, 2)]


async def test_calling_again_with_an_id_gives_the_first_result(app, url):
    runs = []

    @app.handler
    async def job(command: Job):
        runs.append(command)
        return len(runs)

    async with app.run(url) as bus:
        assert [await bus.call(Job(), id="once") for _ in range(2)] == [1, 1]


async def test_reject_is_rolled_back_recorded_and_not_retried(app, url):
    attempts = []

    @app.handler(retry=THRICE)
    async def job(command: Job, ctx: Context):
        attempts.append(ctx.attempt)
        ctx.publish(Noted())
        raise Reject("out of stock", code="stock")

    @app.handler
    async def note(event: Noted): ...

    async with app.run(url) as bus:
        with pytest.raises(Reject) as caught:
            await bus.call(Job(), id="j")
        outcome = await bus.wait("j", downstream=True)
        assert await statuses(bus, "j") == {"shop.job": "rejected"}
    assert (caught.value.reason, caught.value.code) == ("out of stock", "stock")
    assert (outcome.status, outcome.errors) == ("rejected", {"shop.job": "out of stock"})
    assert attempts == [1]


async def test_call_raises_failed_for_a_dead_letter_and_for_a_cancelled_command(app, url):
    @app.handler(retry=ONCE)
    async def job(command: Job):
        raise ValueError("no ink")

    async with app.run(url) as bus:
        with pytest.raises(Failed, match="no ink"):
            await bus.call(Job())
        await bus.send(Job(), id="later", delay=3600)
        await bus.cancel("later")
        with pytest.raises(Failed, match="cancelled"):
            await bus.call(Job(), id="later", delay=3600)


async def test_command_failed_is_published_once_for_a_command_and_never_for_an_event(app, url):
    failures = {}

    @app.handler(retry=THRICE)
    async def refuse(message: Job | Noted):
        raise Reject("closed", code="shut") if message.n else ValueError("no ink")

    @app.handler
    async def watch(event: CommandFailed, ctx: Context):
        failures.setdefault(event.command_id, []).append((event, ctx.envelope))

    async with app.run(url) as bus:
        await bus.send_all([Job(0), Job(1), Noted(0), Noted(1)], ids=list("abcd"), actor="ann")
        await bus.drain()

    assert failures.keys() == {"a", "b"}
    [(dead, _)], [(refused, envelope)] = failures["a"], failures["b"]
    assert (dead.command_name, dead.status, dead.code) == ("Job", "failed", "")
    assert "no ink" in dead.reason
    assert (refused.status, refused.reason, refused.code) == ("rejected", "closed", "shut")
    assert (envelope.causation_id, envelope.actor) == ("b", "ann")


async def test_an_events_outcome_is_the_worst_of_its_handlers_once_all_have_one(app, url, gate):
    @app.handler
    async def slow(event: Noted):
        await gate.hold(event.n)

    @app.handler
    async def picky(event: Noted):
        if event.n >= 1:
            raise Reject("too big")

    @app.handler(retry=ONCE)
    async def frail(event: Noted):
        if event.n >= 2:
            raise ValueError("broke")

    async with app.run(url) as bus:
        receipts = [await bus.publish(Noted(n)) for n in range(3)]
        await reaches(bus, receipts[2], "dead")
        assert await bus.outcome(receipts[2]) is None
        gate.lift()
        outcomes = [await bus.wait(each) for each in receipts]
    assert [each.status for each in outcomes] == ["done", "rejected", "failed"]
    assert [set(each.errors) for each in outcomes] == [set(), {"shop.picky"}, {"shop.picky", "shop.frail"}]


async def test_an_event_that_nobody_handles_is_done_and_such_a_command_is_pending(app, url):
    async with app.run(url) as bus:
        assert (await bus.wait(await bus.publish(Noted()))).status == "done"
        with pytest.raises(TimeoutError, match="Job"):
            await bus.call(Job(), id="j", timeout=0.1)
        await bus.drain()
        assert await bus.outcome("j") is None


async def test_an_unknown_id_is_not_found(app, url):
    async with app.connect(url) as bus:
        with pytest.raises(NotFound, match="never sent"):
            await bus.wait("never sent")
        with pytest.raises(NotFound, match="never sent"):
            await bus.outcome("never sent")


async def test_downstream_waits_for_all_that_was_caused_but_not_for_timers(app, url, gate):
    @app.handler
    async def job(command: Job, ctx: Context):
        ctx.publish(Noted(3))
        ctx.send(Chore(-1), delay=3600)

    @app.handler
    async def note(event: Noted, ctx: Context):
        if event.n:
            ctx.publish(Noted(event.n - 1))
        else:
            ctx.send(Chore(1))

    @app.handler
    async def chore(command: Chore):
        await gate.hold(command.n)

    async with app.run(url) as bus:
        await bus.send(Chore(2))  # of another chain, and held to the end
        receipt = await bus.send(Job())
        await gate.reached_by(1, 2)
        assert (await bus.wait(receipt)).status == "done"
        with pytest.raises(TimeoutError, match=r"shop\.chore"):
            await bus.wait(receipt, downstream=True, timeout=0.1)
        gate.release(1)
        assert (await bus.wait(receipt, downstream=True)).status == "done"
        assert [record.status for record in await bus.admin.trace(receipt)] == ["done"] * 6
        gate.lift()


async def test_downstream_of_a_message_in_mid_chain_leaves_out_its_siblings(app, url, gate):
    @app.handler
    async def job(command: Job, ctx: Context):
        return [ctx.send(Chore(1)), ctx.send(Chore(2))]

    @app.handler
    async def chore(command: Chore):
        await gate.hold(command.n)

    async with app.run(url) as bus:
        first, second = await bus.call(Job())
        gate.release(1)
        assert (await bus.wait(first, downstream=True)).status == "done"
        assert await bus.outcome(second) is None
        gate.lift()


async def test_a_timeout_names_the_key_that_is_waited_for_and_withdraws_nothing(app, url, gate):
    @app.handler(keys=keys_of)
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url) as bus:
        _, second = await bus.send_all([Job(1, ["stock:7"]), Job(2, ["stock:7"])])
        await reaches(bus, second, "waiting")
        with pytest.raises(TimeoutError, match="stock:7"):
            await bus.wait(second, timeout=0.05)
        gate.lift()
        assert (await bus.wait(second)).status == "done"


@pytest.mark.parametrize("downstream", [False, True])
async def test_no_patience_is_needed_for_what_has_finished(app, url, downstream):
    async with app.connect(url) as bus:
        receipt = await bus.publish(Noted())
        assert (await bus.wait(receipt, downstream=downstream, timeout=0)).status == "done"
        with pytest.raises(NotFound):
            await bus.wait("never sent", downstream=downstream, timeout=0)


@pytest.mark.parametrize("how", ["wait", "call", "drain"])
async def test_waiting_inside_a_handler_raises_at_once(app, url, how):
    chores = []

    @app.handler
    async def chore(command: Chore):
        chores.append(command)

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        arguments = {"wait": [ctx.envelope.id], "call": [Chore()], "drain": []}[how]
        with pytest.raises(PostroomError, match="handler"):
            await getattr(bus, how)(*arguments)
        return "refused"

    async with app.run(url) as bus:
        assert await bus.call(Job(), timeout=10) == "refused"
        await bus.drain()
    assert chores == []


async def test_drain_works_here_through_chains_and_retries_and_then_stops(app, url):
    ran = []

    @app.handler(retry=Retry(2, delay=0.05))
    async def job(command: Job, ctx: Context):
        if ctx.attempt == 1:
            raise ValueError("once")
        ran.append(command.n)
        if command.n:
            ctx.send(Job(command.n - 1))

    async with app.connect(url) as bus:
        await bus.drain()
        await bus.send(Job(2))
        await asyncio.gather(bus.drain(), bus.drain())
        assert ran == [2, 1, 0]
        assert (await bus.admin.status()).workers == []
        await bus.send(Job(0))
        await bus.drain()
        assert ran == [2, 1, 0, 0]


async def test_drain_waits_for_another_worker(app, url, gate):
    @app.handler
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url), app.connect(url) as bus:
        receipt = await bus.send(Job(1))
        await gate.reached_by(1)
        with pytest.raises(TimeoutError):
            await bus.drain(timeout=0.1)
        gate.lift()
        await bus.drain()
        assert (await bus.outcome(receipt)).status == "done"


async def test_drain_leaves_what_cannot_go_on_by_itself(app, url):
    @app.handler(keys=keys_of, retry=ONCE, hold_keys=True)
    async def job(command: Job):
        return 1 / command.n

    @app.handler(keys=["paused"])
    async def note(event: Noted): ...

    async with app.connect(url) as bus:
        await bus.admin.pause("shop.note")
        left = await bus.send_all([Job(0, ["k"]), Job(1, ["k"]), Noted(), Job(1, ["paused"]), Chore()])
        left.append(await bus.send(Job(1), delay=3600))
        await bus.drain(timeout=20)
        states = [list((await statuses(bus, each)).values()) for each in left]
    assert states == [["dead"], ["waiting"], ["ready"], ["waiting"], [], []]
