"""Starting, stepping, finishing, reading and cancelling instances."""

import asyncio
import threading
from dataclasses import dataclass
from decimal import Decimal

import pytest
from pydantic import BaseModel

from postroom import (
    App,
    Command,
    ConfigurationError,
    Context,
    Failed,
    InvalidMessage,
    NotFound,
    Reject,
    Saga,
    SagaRecord,
    handles,
    starts,
)
from tests.sagas.support import Add, Close, Noting, Open, Paid, notes
from tests.support.bus import ONCE, Entered, Ledger, direct, entries, is_sqlite, reaches, statuses


@dataclass
class Reopen(Command):
    order: str = "a"


@dataclass
class Order(Noting):
    @starts(by="order")
    async def open(self, command: Open) -> str:
        self.notes.append("open")
        return self.id

    @starts(by="order", again=True)
    async def reopen(self, command: Reopen) -> None:
        self.notes.append("reopen")

    @handles(by="order")
    async def add(self, message: Add | Paid, ctx: Context) -> int:
        self.notes.append(message.note)
        (await ctx.load(Ledger, self.id)).emit(Entered(len(self.notes)))
        if message.note == "refuse":
            self.complete()
            raise Reject("no", code="never")
        if message.note == "fail":
            raise RuntimeError("broken")
        if message.note == "stray":
            self.nots = []
        return len(self.notes)

    @handles(by=lambda command: command.order)
    async def close(self, command: Close) -> None:
        self.complete()


def shop(**options):
    app = App("shop")
    app.saga(retry=ONCE, **options)(Order)
    return app


async def test_steps_keep_state_and_return_results(url):
    async with shop().run(url) as bus:
        assert await bus.call(Open()) == "a"
        assert await bus.call(Add()) == 2
        record = await bus.sagas.get(Order, "a")
        assert record == SagaRecord("a", Order(["open", "add"]), False)
        assert record.state.id == "a"
        assert await bus.sagas.get(Order, "b") is None
        with pytest.raises(ConfigurationError, match="copy for reading"):
            record.state.complete()


async def test_a_reject_rolls_everything_back(url):
    async with shop().run(url) as bus:
        await bus.send(Open())
        with pytest.raises(Reject, match="no"):
            await bus.call(Add(note="refuse"))
        assert await bus.call(Add()) == 2
        assert await entries(bus, "a") == [2]


async def test_without_an_instance_a_command_is_rejected_and_an_event_skipped(url):
    async with shop().run(url) as bus:
        for order, reason in [("a", "Order 'a' has not started"), ("", "names no instance of Order")]:
            with pytest.raises(Reject, match=reason) as refusal:
                await bus.call(Add(order))
            assert refusal.value.code == "no_saga"
        early, unrelated = await bus.send_all([Paid(), Paid(None)])
        await bus.drain()
        assert await statuses(bus, early) == {"Order": "skipped"}
        assert await statuses(bus, unrelated) == {}
        with pytest.raises(Failed, match="id must have 1 to 255"):
            await bus.call(Open(""))
        assert await bus.sagas.find(Order) == []


@pytest.mark.parametrize("pruned", [False, True])
async def test_a_finished_id_stays_finished_after_a_restart_unless_started_again(url, pruned):
    async with shop().run(url) as bus:
        await bus.call(Open())
    async with shop().run(url) as bus:
        await bus.call(Close())
    if pruned:
        with direct(url) as connection:
            table = "postroom_process_states" if is_sqlite(url) else "postroom.process_states"
            connection.execute(f"UPDATE {table} SET status = 'pruned', data = '{{}}'")
    async with shop().run(url) as bus:
        for command in (Open(), Add()):
            with pytest.raises(Reject, match="has finished") as refusal:
                await bus.call(command)
            assert refusal.value.code == "saga_finished"
        await reaches(bus, await bus.publish(Paid()), "skipped")
        expected = [] if pruned else [SagaRecord("a", Order(["open"]), True)]
        assert await bus.sagas.find(Order) == expected
        assert [await bus.sagas.get(Order, "a")] == (expected or [None])
        await bus.send_all([Reopen(), Reopen()])
        assert await notes(bus, Order) == ["reopen", "reopen"]


async def test_racing_starters_make_one_instance_and_no_dead_letter(url):
    async with shop().run(url) as one, shop().run(url) as other:
        await asyncio.gather(
            *(bus.send(kind(str(n))) for n in range(15) for bus in (one, other) for kind in (Open, Reopen))
        )
        await one.drain()
        found = await one.sagas.find(Order)
        assert [sorted(each.state.notes) for each in found] == [["open"] * 2 + ["reopen"] * 2] * 15
        assert await one.admin.dead_letters() == []


@pytest.mark.parametrize("options", [{}, {"hold_keys": False}])
async def test_a_dead_letter_stops_its_instance_by_default(url, options):
    async with shop(**options).run(url) as bus:
        await bus.send_all([Open(), Add(note="fail"), Add(), Open("b")])
        assert await notes(bus, Order) == (["open", "add"] if options else ["open"])
        assert await notes(bus, Order, "b") == ["open"]
        [letter] = await bus.admin.dead_letters()
        await bus.admin.discard(letter.id)
        assert await notes(bus, Order) == ["open", "add"]


async def test_an_attribute_that_is_no_field_is_not_lost_silently(url):
    async with shop().run(url) as bus:
        await bus.send(Open())
        with pytest.raises(Failed, match="'nots', which is not a field"):
            await bus.call(Add(note="stray"))


async def test_find_filters_and_pages(url):
    async with shop().run(url) as bus:
        await bus.send_all([*map(Open, "dcba"), Close("c")])
        await bus.drain()
        await bus.sagas.cancel(Order, "a")

        async def ids(**options):
            return "".join(each.id for each in await bus.sagas.find(Order, **options))

        assert [await ids(), await ids(completed=True), await ids(completed=False)] == ["abcd", "ac", "bd"]
        assert await ids(cursor="a", limit=2) == "bc"
        for bad in ({"limit": 0}, {"cursor": 3}, {"completed": "yes"}):
            with pytest.raises(InvalidMessage, match=next(iter(bad))):
                await ids(**bad)
        with pytest.raises(ConfigurationError, match="subclass of Saga"):
            await bus.sagas.get(Ledger, "a")


async def test_cancel_wins_against_a_running_step(app, url, gate):
    @app.saga
    @dataclass
    class Slow(Saga):
        @starts(by="order")
        async def open(self, command: Open) -> None: ...

        @handles(by="order")
        async def add(self, command: Add, ctx: Context) -> int:
            (await ctx.load(Ledger, "a")).emit(Entered(1))
            await gate.hold("add")
            return 1

    async with app.run(url) as bus:
        with pytest.raises(NotFound, match="No instance of Slow has the id 'a'"):
            await bus.sagas.cancel(Slow, "a")
        _, step = await bus.send_all([Open(), Add()])
        await gate.reached_by("add")
        await asyncio.gather(*(bus.sagas.cancel(Slow, "a", actor="ops") for _ in range(2)))
        gate.lift()
        assert (await bus.wait(step)).status == "rejected"
        assert (await bus.sagas.get(Slow, "a")).completed
        assert await entries(bus, "a") == []
    with direct(url) as connection:
        table = "postroom_actions" if is_sqlite(url) else "postroom.actions"
        actions = connection.execute(f"SELECT action, subject, actor FROM {table}").fetchall()
    assert actions == [("cancel", "saga:Slow/a", "ops")]


async def test_def_steps_providers_behaviors_and_exact_pydantic_state(app, url):
    calls = []

    async def watch(call, call_next):
        calls.append((call.handler, call.message))
        return await call_next()

    app.provide(Decimal, lambda: Decimal("999999999999.99999"))

    @app.saga(behaviors=[watch])
    class Bill(Saga, BaseModel):
        total: Decimal = Decimal(0)
        text: str = ""
        big: int = 0

        @starts(by="order")
        def open(self, command: Open, amount: Decimal) -> bool:
            self.total, self.text, self.big = amount, '\0"é', 2**80 + 1
            return threading.current_thread() is threading.main_thread()

        @handles(by="order")
        def close(self, command: Close) -> None:
            self.complete()

    async with app.run(url) as bus:
        assert await bus.call(Open()) is False
        await bus.call(Close())
        state = (await bus.sagas.get(Bill, "a")).state
    assert (str(state.total), state.text, state.big) == ("999999999999.99999", '\0"é', 2**80 + 1)
    assert calls == [("Bill.open", Open()), ("Bill.close", Close())]
