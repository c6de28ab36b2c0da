"""A view whose methods change equals its own rebuild, without being asked."""

from dataclasses import dataclass, field

import pytest

from postroom import App, Event, View, applies
from tests.support import eventually
from tests.support.apps.ledger import app_with, model_status
from tests.support.bus import sql


@dataclass
class Placed(Event):
    pass


@dataclass
class Paid(Event):
    pass


@dataclass
class Shipped(Event):
    pass


@dataclass
class Rushed(Placed):
    pass


def release(*events):
    """A view that lists which of its methods each event went to."""

    def method(kind):
        @applies(by=lambda event: "a")
        def apply(self, event: kind):
            self.seen.append(kind.__name__)

        return apply

    methods = {f"on_{kind.__name__}": method(kind) for kind in events}
    body = {"__annotations__": {"seen": list[str]}, "seen": field(default_factory=list), **methods}
    return app_with(dataclass(type("Order", (View,), body)))


@dataclass
class Order(View):
    seen: list[str] = field(default_factory=list)


async def seen(bus):
    await bus.drain()
    assert (await model_status(bus)).error is None
    return " ".join((await bus.views.get(Order, "a")).seen)


def builds(url):
    return sql(url, "SELECT max(generation) FROM postroom.read_model_checkpoints")[0][0]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([Placed], [Placed, Paid], "Placed Paid Placed"),
        ([Placed, Paid], [Placed], "Placed Placed"),
        ([Placed], [Placed, Rushed], "Placed Rushed"),
        ([Placed, Rushed], [Placed], "Placed Placed"),
    ],
)
async def test_a_method_comes_or_goes(url, before, after, expected):
    async with release(*before).run(url) as bus:
        await bus.send_all([Placed(), Paid(), Rushed()])
        await bus.drain()
    async with release(*after).run(url) as bus:
        assert await seen(bus) == expected


async def test_nothing_is_rebuilt_for_an_event_that_the_log_lacks_or_by_a_sender(url):
    async with release(Placed, Paid).run(url) as bus:
        await bus.wait(await bus.publish(Placed()), downstream=True)
    first = builds(url)
    async with release(Shipped).connect(url) as sender:
        await sender.publish(Shipped())
    async with release(Placed, Shipped).run(url) as bus:
        assert (await seen(bus), builds(url)) == ("Placed Shipped", first)


async def test_a_rolling_deploy_and_its_rollback_settle(url, caplog):
    async with release(Placed, Shipped).run(url) as old:
        await old.send_all([Placed(), Paid(), Shipped()])
        assert await seen(old) == "Placed Shipped"
        async with release(Placed, Paid).run(url) as new:
            assert await seen(new) == "Placed Paid Shipped"
            settled = builds(url)
            await new.send_all([Paid(), Shipped(), Paid()])
            assert (await seen(new), builds(url)) == ("Placed Paid Shipped Paid Shipped Paid", settled)

        async def is_rolled_back():
            return await seen(old) == "Placed Shipped Shipped"

        await eventually(is_rolled_back)
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


async def test_a_subclass_that_is_not_imported_is_no_lost_method(url):
    def family():
        @dataclass
        class Noted(Event):
            pass

        return Noted

    base = family()
    child = dataclass(type("Footnoted", (base,), {}))
    async with release(base).run(url) as bus:
        await bus.wait(await bus.publish(child()), downstream=True)
    async with release(family()).run(url) as bus, App("sender").connect(url) as sender:
        assert await seen(bus) == "Noted"
        await sender.publish(child())
        await bus.drain()
        assert "applied Footnoted before" in (await model_status(bus)).error
