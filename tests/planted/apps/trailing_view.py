"""An invoice takes its total from a view, which may not show the last line yet."""

from dataclasses import dataclass

from postroom import Aggregate, App, Bus, Command, Context, Event, View, applies
from postroom.testing import Harness


@dataclass
class AddLine(Command):
    order: str
    cents: int
    last: bool = False


@dataclass
class LineAdded(Event):
    order: str
    cents: int


@dataclass
class Close(Command):
    order: str


@dataclass
class Closed(Event):
    order: str


@dataclass
class Packed(Event):
    order: str


@dataclass
class Shipped(Event):
    order: str


@dataclass
class Invoiced(Event):
    cents: int


@dataclass
class Order(Aggregate):
    cents: int = 0

    @applies
    def added(self, event: LineAdded) -> None:
        self.cents += event.cents


def build(fixed, get_bus):
    app = App("invoices")
    app.provide(Bus, get_bus)

    @app.view
    @dataclass
    class OrderTotal(View):
        cents: int = 0

        @applies(by="order")
        def added(self, event: LineAdded) -> None:
            self.cents += event.cents

    @app.handler
    async def add_line(command: AddLine, ctx: Context) -> None:
        order = await ctx.load(Order, command.order)
        order.emit(LineAdded(command.order, command.cents))
        if command.last:
            ctx.send(Close(command.order))

    @app.handler
    async def close(command: Close, ctx: Context) -> None:
        ctx.publish(Closed(command.order))

    @app.handler
    async def pack(event: Closed, ctx: Context) -> None:
        ctx.publish(Packed(event.order))

    @app.handler
    async def ship(event: Packed, ctx: Context) -> None:
        ctx.publish(Shipped(event.order))

    @app.handler
    async def invoice(event: Shipped, ctx: Context, bus: Bus) -> None:
        order = await (ctx.load(Order, event.order) if fixed else bus.views.get(OrderTotal, event.order))
        ctx.publish(Invoiced(order.cents))

    return app


async def scenario(fixed):
    async with Harness(build(fixed, lambda: harness)) as harness:
        await harness.send(AddLine("A1", 4000))
        await harness.send(AddLine("A1", 500, last=True))
        assert harness.messages(Invoiced) == [Invoiced(4500)]
