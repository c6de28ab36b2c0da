"""Records everything that happens to an order, including kinds of event that are added later."""

from dataclasses import dataclass, field

from postroom import Aggregate, Context, Event, Module, applies
from postroom.demo.messages import OrderEvent

module = Module("audit")


@dataclass
class Noted(Event):
    what: str


@dataclass
class AuditTrail(Aggregate):
    entries: list[str] = field(default_factory=list)

    @applies
    def noted(self, event: Noted) -> None:
        self.entries.append(event.what)


@module.handler(keys=lambda event: [f"audit:{event.order_id}"], pure=True)
async def record(event: OrderEvent, ctx: Context) -> None:
    trail = await ctx.load(AuditTrail, event.order_id)
    trail.emit(Noted(ctx.envelope.name))
