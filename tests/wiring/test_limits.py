"""Declaring priorities, fairness and limits, and the values that they read from a message."""

from dataclasses import dataclass
from datetime import timedelta
from enum import Enum
from typing import Any

import pytest

from postroom import (
    App,
    Command,
    CommandFailed,
    ConfigurationError,
    Context,
    Event,
    InvalidMessage,
    Limit,
    Saga,
    handles,
    starts,
)
from postroom.slips.state import StepCommand
from postroom.testing import Harness


class Plan(Enum):
    FREE = "free"


@dataclass(frozen=True)
class Bill(Command[None]):
    tenant: str | None


@dataclass(frozen=True)
class Billed(Event):
    tenant: str


@dataclass
class Statement:
    tenant: str


async def bill(command: Bill) -> None: ...
async def billed(event: Billed) -> None: ...


async def handlers_of(app: App) -> dict[str, Any]:
    async with Harness(app) as harness:
        return harness._runtime.wiring.handlers


@pytest.mark.parametrize(
    ("name", "arguments", "text"),
    [
        ("a\tb", {"rate": 1}, "printable"),
        ("", {"rate": 1}, "printable"),
        ("bank", {}, "a concurrency, a rate or both"),
        ("bank", {"concurrency": 0}, "concurrency of the limit 'bank' must be a whole number from 1"),
        ("bank", {"concurrency": True}, "whole number"),
        ("bank", {"rate": 0.5}, "rate=1, per=10"),
        ("bank", {"rate": 1, "per": 0}, "more than 0 seconds"),
        ("bank", {"rate": 1, "per": float("inf")}, "at most 366 days"),
        ("bank", {"rate": 1, "per": "1s"}, "seconds or a timedelta"),
        ("bank", {"concurrency": 1, "per": 60}, "leave out `per`"),
        ("bank", {"rate": 1, "by": bill}, "plain `def`"),
        ("bank", {"rate": 1, "by": lambda: 1}, "plain `def`"),
    ],
)
def test_a_bad_limit_is_refused(name, arguments, text):
    with pytest.raises(ConfigurationError, match=text):
        Limit(name, **arguments)


def test_a_limit_shows_its_definition():
    limit = Limit("bank", concurrency=2, rate=20, per=timedelta(minutes=1), by="tenant")
    assert repr(limit) == "Limit('bank', concurrency=2, rate=20, per=60, by='tenant')"


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"priority": 101}, "from -100 to 100"),
        ({"priority": "high"}, "from -100 to 100"),
        ({"fair_by": 3}, "fair_by must be a field's name"),
        ({"limits": Limit("mail", rate=1)}, r"limits=\[Limit\('mail'"),
        ({"limits": ["mail"]}, "a list of Limit"),
    ],
)
def test_a_bad_option_is_refused_at_the_decorator(options, text):
    with pytest.raises(ConfigurationError, match=text):
        App("shop").handler(**options)


async def test_one_name_has_one_definition():
    app = App("shop")
    app.handler(limits=[Limit("bank", rate=1)])(bill)
    app.handler(limits=[Limit("bank", rate=1)], name="same")(billed)
    await handlers_of(app)
    app.handler(limits=[Limit("bank", rate=2)])(billed)
    with pytest.raises(ConfigurationError, match=r"'bank' has 2 definitions: shop\.bill .* shop\.billed"):
        await handlers_of(app)


@pytest.mark.parametrize("options", [{"fair_by": "tenat"}, {"limits": [Limit("a", rate=1, by="tenat")]}])
async def test_a_misspelt_field_is_refused_on_connecting(options):
    app = App("shop")
    app.handler(**options)(bill)
    app.forward(Billed, to="https://other.test/", **options)

    @app.activity("app://print", **options)
    async def print_it(document: Statement) -> None: ...

    @app.saga(**options)
    @dataclass
    class Dunning(Saga):
        @starts
        def begin(self, event: Billed) -> None: ...

    with pytest.raises(ConfigurationError) as raised:
        await handlers_of(app)
    assert str(raised.value).count("has no such field. Did you mean 'tenant'?") == 4


async def test_the_values_are_text_that_an_index_can_hold():
    app = App("shop")
    limits = [Limit("z", rate=1), Limit("a", rate=1, by="tenant")]
    app.handler(fair_by=lambda command: Plan.FREE, limits=limits, priority=5)(bill)
    app.handler(fair_by=lambda event: [event.tenant])(billed)
    handlers = await handlers_of(app)
    handler = handlers["shop.bill"]
    assert (handler.priority, handler.fair_value(Bill("x"))) == (5, "free")
    assert handler.limit_keys(Bill("acme")) == ("a\tacme", "z")
    assert handler.limit_keys(Bill(None)) == ("a\t", "z")
    long = {handler.limit_keys(Bill("\0" * 999 + end))[0] for end in "12"}
    assert len(long) == 2 and all(len(key) < 200 and "\0" not in key for key in long)
    with pytest.raises(TypeError, match="gave a list"):
        handlers["shop.billed"].fair_value(Billed("x"))


async def test_a_saga_reads_the_field_where_there_is_one_and_an_activity_its_document():
    app, options = App("shop"), {"fair_by": "tenant", "limits": [Limit("a", rate=1, by="tenant")]}

    @app.saga(**options)
    @dataclass
    class Chasing(Saga):
        @starts
        def begin(self, event: Billed) -> None: ...
        @handles
        def failed(self, event: CommandFailed) -> None: ...

    @app.activity("app://print", **options)
    async def print_it(document: dict) -> None: ...

    handlers = await handlers_of(app)
    saga, activity = handlers["Chasing"], handlers["app://print"]
    assert saga.fair_value(Billed("acme")) == "acme"
    assert saga.limit_keys(CommandFailed("1", "Bill", "failed", "", "")) == ("a\t",)
    assert activity.limit_keys(StepCommand("undo", "1", {"tenant": "acme"})) == ("a\tacme",)
    assert activity.limit_keys(StepCommand("deadline", "1", {"tenant": "acme"})) == ()
    with pytest.raises(LookupError, match="the document has no such field"):
        activity.fair_value(StepCommand("run", "1", {}))


@pytest.mark.parametrize("priority", [0, -100, 7])
async def test_a_priority_is_stored_with_its_message_and_not_inherited(priority):
    app, seen = App("shop"), []

    @app.handler
    async def first(command: Bill, ctx: Context) -> None:
        seen.append(ctx.envelope._ancestry.priority)
        ctx.publish(Billed("acme"))

    @app.handler
    async def second(event: Billed, ctx: Context) -> None:
        seen.append(ctx.envelope._ancestry.priority)

    async with Harness(app) as harness:
        await harness.send(Bill("acme"), priority=priority)
        await harness.drain()
        with pytest.raises(InvalidMessage, match="from -100 to 100"):
            await harness.send(Bill("acme"), priority=1.5)
    assert seen == [priority, None]
