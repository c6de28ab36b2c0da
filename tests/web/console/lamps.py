"""A lamp shop whose orders wait for people twice, and its console. As a module, it is a server."""

import asyncio
import sys
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

from pydantic import Field, NaiveDatetime
from pydantic.dataclasses import dataclass as checked
from starlette.exceptions import HTTPException

from postroom import Actor, App, Hold, Reject
from tests.support.timings import set_timings
from tests.support.web import serving
from tests.web.console.support import console

PREFIX = "/ops/post room"
GROUPS = {"pickers": ["ann", "bob"]}


class Size(Enum):
    SMALL = 1
    LARGE = 2


@checked
class Pick:
    bin: str
    weight: Decimal = Field(Decimal(2), gt=0)
    units: int = Field(1, le=99)
    size: Size = Size.SMALL
    picked_at: NaiveDatetime | None = None


@dataclass
class Order:
    lines: dict[str, int]
    excluded: list[str]


class Lamps(App):
    """An answer waits for `verdicts` to be set. `calls` has the answers and charges that were made."""

    def __init__(self):
        super().__init__("lamps")
        self.calls = []
        self.verdicts = asyncio.Event()
        self.verdicts.set()

        @self.activity("app://wait")
        async def wait(order: Order) -> Hold:
            return Hold(Pick, title="Pick the lamps", assignee="pickers", excluded=order.excluded)

        @wait.answered
        async def picked(order: Order, answer: Pick) -> None:
            await self.verdicts.wait()
            if answer.bin == "A1":
                raise Reject("That bin is empty.")
            self.calls.append(answer)

        @self.activity("app://charge")
        async def charge(order: Order) -> None:
            self.calls.append("charge")

        @charge.undo
        async def refund(order: Order) -> None:
            self.calls.append("refund")

        @self.activity("app://ship")
        async def ship(order: Order) -> None:
            raise Reject("The carrier knows no such street.")

        @self.activity("app://repair")
        async def repair(order: Order) -> Hold:
            return Hold(title="Mend the address", assignee="ann")


async def _host_user(request):
    if not (name := request.cookies.get("host_user")):
        raise HTTPException(401, "Sign in first.")
    return Actor(name, [group for group, members in GROUPS.items() if name in members])


def lamps_console(bus, way_in):
    options = {"groups": GROUPS} if way_in == "tokens" else {"tokens": None, "authenticate": _host_user}
    return console(bus, PREFIX, **options)


async def _serve(url, way_in):
    async with Lamps().connect(url) as bus, serving(lamps_console(bus, way_in)) as base:
        set_timings(bus, answer_timeout=0.05)
        print(base, flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve(*sys.argv[1:]))
