"""State that outlives the code which wrote it."""

from dataclasses import dataclass

import pytest

from postroom import App, Context, InvalidMessage, Saga, handles, starts
from tests.sagas.support import Add, Late, Noting, Open, Paid, notes
from tests.support.bus import Chore, Noted, reaches


def running(url, *sagas):
    app = App("shop")
    for saga in sagas:
        app.saga(saga)
    return app.run(url)


@dataclass
class Old(Saga, name="Order"):
    count: int = 0

    @starts(by="order")
    async def add(self, command: Add) -> int:
        self.count += 1
        return self.count


@dataclass
class Wider(Old, name="Order"):
    note: str = ""

    @starts(by="order")
    async def add(self, command: Add) -> int:
        self.note += command.note
        return await super().add(command)


@dataclass
class Newer(Saga, name="Order", version=2):
    total: int = 0

    @classmethod
    def upcast(cls, data, version):
        return {"total": data["count"] * 10}

    @starts(by="order")
    async def add(self, command: Add) -> int:
        self.total += 10
        return self.total


async def test_old_code_keeps_the_fields_that_it_lacks(url):
    for saga, note in [(Old, "x"), (Wider, "kept"), (Old, "x")]:
        async with running(url, saga) as bus:
            await bus.call(Add(note=note))
            state = (await bus.sagas.get(Wider, "a")).state
    assert state == Wider(3, "kept")


async def test_state_is_upcast_and_a_newer_version_waits(url):
    async with running(url, Old) as bus:
        await bus.call(Add())
    async with running(url, Newer) as bus:
        assert await bus.call(Add()) == 20
    async with running(url, Old) as bus:
        receipt = await bus.send(Add())
        record = await reaches(bus, receipt, "retrying")
        assert (record.attempts, record.error) == (0, "Order 'a' is at version 2, and this worker knows 1.")
        with pytest.raises(InvalidMessage, match="version 2"):
            await bus.sagas.get(Old, "a")
    async with running(url, Newer) as bus:
        assert (await bus.wait(receipt)).result == 30


async def test_a_renamed_saga_keeps_its_instances_and_what_is_on_its_way(url):
    @dataclass
    class Basket(Noting):
        @starts(by="order")
        async def open(self, command: Open, ctx: Context) -> None:
            ctx.send(Chore())
            ctx.timeout(Late(), delay=0)

        @handles(by="order", wait=600)
        async def paid(self, event: Paid) -> None:
            self.notes.append("paid")

        @handles
        async def back(self, event: Noted | Late) -> None:
            self.notes.append(type(event).__name__)

    @dataclass
    class Cart(Basket, aliases=["Basket"]): ...

    async with running(url, Basket) as bus:
        await bus.send_all([Open("a"), Paid("b")])
        await bus.drain()

    app = App("shop")
    app.saga(Cart)

    @app.handler
    async def chore(command: Chore, ctx: Context) -> None:
        ctx.publish(Noted())

    async with app.run(url) as bus:
        await bus.send(Open("b"))
        assert await notes(bus, Cart, "a") == ["Late", "Noted"]
        assert await notes(bus, Cart, "b") == ["paid", "Late", "Noted"]
        await bus.sagas.cancel(Cart, "a")
        assert [(each.id, each.completed) for each in await bus.sagas.find(Cart)] == [
            ("a", True),
            ("b", False),
        ]
