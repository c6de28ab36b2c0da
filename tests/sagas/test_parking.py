"""Messages that come before their instance has started."""

from dataclasses import dataclass

import pytest

from postroom import App, Reject, handles, starts
from tests.sagas.support import Add, Late, Noting, Open, Paid, notes
from tests.support.bus import ONCE, Chore, reaches, statuses


@dataclass
class Placed(Paid): ...


def shop(*, wait=600, serial=False, refusals=0):
    app, refused = App("shop", serial=serial), []

    @app.saga(retry=ONCE)
    @dataclass
    class Order(Noting):
        @starts(by="order")
        async def open(self, command: Open) -> None:
            if len(refused) < refusals:
                refused.append(command)
                raise Reject("not yet")
            self.notes.append("open")

        @handles(by="order", wait=wait)
        async def early(self, message: Paid | Add) -> int:
            self.notes.append(message.note)
            return len(self.notes)

    @app.handler
    async def chore(command: Chore) -> None: ...

    return app, Order


@pytest.mark.parametrize("serial", [False, True])
async def test_early_messages_run_after_the_start_in_order_and_before_later_ones(url, serial):
    app, order = shop(serial=serial)
    async with app.run(url) as bus:
        early = await bus.send_all([Paid(note="1"), Paid("b"), Add(note="2"), Paid(note="3")])
        await bus.call(Chore())
        await bus.drain(timeout=30)
        assert [await statuses(bus, each) for each in early] == [{"Order": "parked"}] * 4
    async with app.run(url) as bus:
        await bus.send_all([Open(), Paid(note="4"), Chore()])
        assert await notes(bus, order) == ["open", "1", "2", "3", "4"]
        assert (await bus.wait(early[2])).result == 3
        assert await statuses(bus, early[1]) == {"Order": "parked"}


@pytest.mark.parametrize("serial", [False, True])
async def test_many_instances_park_and_wake_at_once_on_two_workers(url, serial):
    app, order = shop(serial=serial)
    async with app.run(url) as bus, app.run(url):
        steps = [lambda id: Paid(id, "1"), lambda id: Paid(id, "2"), Open, lambda id: Paid(id, "3")]
        await bus.send_all([step(str(n)) for step in steps for n in range(8)])
        await bus.drain(timeout=60)
        assert [each.state.notes for each in await bus.sagas.find(order)] == [["open", "1", "2", "3"]] * 8


async def test_a_rejected_start_wakes_nothing(url):
    app, order = shop(refusals=1)
    async with app.run(url) as bus:
        early, _ = await bus.send_all([Paid(), Open()])
        await bus.drain()
        assert await statuses(bus, early) == {"Order": "parked"}
        await bus.send(Open())
        assert await notes(bus, order) == ["open", "paid"]


@pytest.mark.parametrize("serial", [False, True])
async def test_an_overdue_message_is_a_dead_letter_that_does_not_block_the_start(url, serial):
    app, order = shop(wait=0.05, serial=serial)
    async with app.run(url) as bus:
        letter = await reaches(bus, await bus.publish(Paid()), "dead")
        assert letter.error == "Order 'a' did not start within 0.05 s."
        await bus.call(Open())
        await bus.admin.retry(letter.id)
        assert await notes(bus, order) == ["open", "paid"]


async def test_what_runs_after_an_overdue_message_keeps_its_place(url):
    (app, _), seen = shop(wait=0.05), []

    @app.handler(after=["Order"], keys=["mail"])
    async def follow(event: Paid) -> None:
        seen.append("follow")

    @app.handler(keys=["mail"])
    async def later(event: Late) -> None:
        seen.append("later")

    async with app.run(url) as bus:
        early, _ = await bus.send_all([Paid(), Late()])
        letter = await reaches(bus, early, "dead")
        await bus.call(Open())
        await bus.drain(timeout=30)
        await bus.admin.retry(letter.id)
        await bus.drain(timeout=30)
    assert seen == ["follow", "later"]


async def test_after_waits_for_a_parked_step_and_lends_it_no_key(url):
    app, seen = App("shop"), []

    @app.saga
    @dataclass
    class Order(Noting):
        @starts(by="order")
        async def placed(self, event: Placed) -> None: ...

        @handles(by="order", wait=600)
        async def paid(self, event: Paid) -> None: ...

    @app.handler(after=["Order"])
    async def follow(event: Paid) -> None:
        seen.append(event.note)

    async with app.run(url) as bus:
        early = await bus.publish(Paid(note="early"))
        await bus.drain()
        assert seen == []
        await bus.publish(Placed(note="start"))
        await bus.drain()
        assert sorted(seen) == ["early", "start"]
        keys = {each.handler: list(each.keys) for each in await bus.admin.trace(early)}
        assert keys["Order"] == ["postroom:saga:Order:a"]
