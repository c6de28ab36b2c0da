"""A small app whose handlers a test can break and hold up."""

import asyncio
from dataclasses import dataclass, field

from postroom import App, Command, Context, Event, Module, Reject, Retry
from tests.support import eventually
from tests.support.bus import sql


@dataclass
class Place(Command):
    order: str
    products: list[str] = field(default_factory=list)


@dataclass
class Placed(Event):
    order: str


@dataclass
class Noted(Event):
    """Nobody handles it."""


class Shop:
    """sales.place publishes Placed. billing.charge handles that, and shipping.ship does after it."""

    def __init__(self):
        self.broken = set()  # steps such as "place A", which raise
        self.refused = set()
        self.gates = {}
        self.started = []
        self.finished = []

    def app(self, *, without=(), **options):
        """`options` are by function name, as in place={"hold_keys": True}."""

        async def place(command: Place, ctx: Context):
            await self._step(f"place {command.order}")
            ctx.publish(Placed(command.order))

        async def charge(event: Placed):
            await self._step(f"charge {event.order}")

        async def ship(event: Placed):
            await self._step(f"ship {event.order}")

        app = App("shop")
        for name, function, defaults in [
            ("sales", place, {"keys": lambda command: command.products}),
            ("billing", charge, {}),
            ("shipping", ship, {"after": [] if "charge" in without else ["billing.charge"]}),
        ]:
            if function.__name__ not in without:
                module = Module(name)
                module.handler(**{"retry": Retry(1), **defaults, **options.get(function.__name__, {})})(
                    function
                )
                app.include(module)
        return app

    def hold(self, step):
        return self.gates.setdefault(step, asyncio.Event())

    def placed(self):
        return [step.removeprefix("place ") for step in self.finished if step.startswith("place ")]

    async def _step(self, step):
        self.started.append(step)
        if step in self.gates:
            await self.gates[step].wait()
        if step in self.broken:
            raise RuntimeError(f"cannot {step}")
        if step in self.refused:
            raise Reject(f"will not {step}")
        self.finished.append(step)


async def states(bus, id):
    return {record.handler: record.status for record in await bus.admin.trace(id)}


async def reaches(bus, id, status, handler="sales.place"):
    """The handler's delivery in the trace of `id`, once it has that status."""

    async def found():
        return [
            each for each in await bus.admin.trace(id) if (each.handler, each.status) == (handler, status)
        ]

    [record] = await eventually(found)
    return record


async def handler_status(bus, name):
    [found] = [each for each in (await bus.admin.status()).handlers if each.name == name]
    return found


def table(url, name, column):
    return sql(url, f"SELECT {column} FROM postroom.{name} ORDER BY 1")


def actions(url):
    return sql(url, "SELECT action, subject, actor FROM postroom.actions ORDER BY id")
