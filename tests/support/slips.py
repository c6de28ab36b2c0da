"""A document, and activities that say what they did."""

from dataclasses import dataclass, field
from decimal import Decimal

from postroom import App, Hold, Reject, Retry

TWICE = Retry(2, delay=0.001)


@dataclass
class Parcel:
    order: str = "A1"
    marks: list[str] = field(default_factory=list)
    total: Decimal = Decimal(0)


@dataclass
class Picked:
    bin: str
    units: int = 1


class Shop(App):
    """`calls` has every call, and a document's `marks` those that committed. `faults` are raised by name."""

    def __init__(self, **options):
        super().__init__("shop", **options)
        self.calls = []
        self.faults = {}
        self.gate = None
        self.gated = set()

    async def work(self, name, parcel):
        self.calls.append(name)
        parcel.marks.append(name)
        if name in self.gated:
            await self.gate.hold(name)
        if name in self.faults:
            raise self.faults[name]

    def step(self, name, *, returns=None, even_if_failed=False, **options):
        @self.activity(f"app://{name}", **{"retry": TWICE, **options})
        async def step(parcel: Parcel):
            await self.work(name, parcel)
            return returns

        @step.undo(even_if_failed=even_if_failed)
        async def undo(parcel: Parcel):
            await self.work(f"-{name}", parcel)

        return step

    def steps(self, names):
        return [self.step(name) for name in names]

    def pick(self, *, deadline=None, assignee=None, **options):
        hold = Hold(Picked, title="Pick it", deadline=deadline, assignee=assignee)
        pick = self.step("pick", returns=hold, **options)

        @pick.answered
        async def picked(parcel: Parcel, answer: Picked):
            if answer.bin == "empty":
                raise Reject("That bin is empty.")
            await self.work(f"bin {answer.bin}", parcel)

        return pick


async def ending(bus, receipt):
    """The status and marks of a slip, once the app is at rest."""
    await bus.drain(timeout=30)
    slip = await bus.slips.get(receipt.id)
    return slip.status, slip.document["marks"]
