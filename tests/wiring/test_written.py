"""One bus or store writes one class under each stored name."""

import sys
from dataclasses import dataclass, make_dataclass
from types import ModuleType

import pytest

from postroom import Aggregate, App, Command, ConfigurationError, Context, Event, Retry, applies, open_store


@dataclass
class Quoted(Event, name="Drafted"):
    number: str


@dataclass
class Invoiced(Event, name="Drafted"):
    number: str


@dataclass
class Draft(Command):
    pass


@dataclass
class Quote(Aggregate):
    @applies
    def drafted(self, event: Quoted): ...


@dataclass
class Invoice(Aggregate):
    @applies
    def drafted(self, event: Invoiced): ...


async def test_the_second_class_is_refused_though_nothing_handles_it(url):
    app = App("shop")

    @app.handler(retry=Retry(1))
    async def draft(command: Draft, ctx: Context):
        ctx.publish(Invoiced("I1"))

    async with app.run(url) as bus:
        await bus.publish(Quoted("Q1"))
        with pytest.raises(ConfigurationError, match=r"Invoiced is stored as 'Drafted'.*Quoted"):
            await bus.publish(Invoiced("I1"))
        with pytest.raises(ConfigurationError, match="Drafted"):
            await bus.streams.update(Invoice, "1", lambda invoice: invoice.emit(Invoiced("I1")))
        assert (await bus.wait(await bus.send(Draft()))).status == "failed"
    async with App("other").connect(url) as bus:  # another service has its own class
        assert not (await bus.publish(Invoiced("I1"))).duplicate


async def test_a_store_without_a_bus_refuses_it_too(tmp_path):
    async with open_store(tmp_path.as_uri()) as store:
        await store.update(Quote, "1", lambda quote: quote.emit(Quoted("Q1")))
        with pytest.raises(ConfigurationError, match="Drafted"):
            await store.update(Invoice, "1", lambda invoice: invoice.emit(Invoiced("I1")))


async def test_a_class_that_is_defined_again_is_the_same_class(sqlite_url, monkeypatch):
    def from_factory():
        @dataclass
        class Made(Event):
            pass

        return Made()

    def from_reload():
        exec("@dataclass\nclass Loaded(Event): ...", vars(module))
        return module.Loaded()

    module = ModuleType("reloaded")
    vars(module).update(dataclass=dataclass, Event=Event)
    monkeypatch.setitem(sys.modules, "reloaded", module)
    async with App("shop").connect(sqlite_url) as bus:
        assert len(await bus.send_all([from_factory(), from_factory(), from_reload(), from_reload()])) == 4
        with pytest.raises(ConfigurationError, match="Twin"):
            await bus.send_all(make_dataclass("Twin", [], bases=(Event,))() for _ in range(2))
