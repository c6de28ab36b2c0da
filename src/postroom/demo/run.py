"""Sends orders to the shop, waits until its workers can take them no further, and reads back the totals."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol

from postroom import Bus, Conflict, Failed
from postroom.demo import MODULES, app
from postroom.demo.accounting import Invoice
from postroom.demo.checkout import Checkout
from postroom.demo.delivery import Delivery
from postroom.demo.inventory import Reservation
from postroom.demo.messages import PREFIX, PlaceOrder, Restock
from postroom.demo.payment import Payment
from postroom.demo.reports import OrderStatus, ProductSales
from postroom.demo.simulation import do_work

ENDINGS = {"rejected", "shipped", "cancelled"}
# In a status, a saga goes by its class's name, a handler by its module's, and an activity by its URI.
SAGAS = {Checkout.__name__, Payment.__name__, Delivery.__name__}
PREFIXES = (*(f"{module.name}." for module in MODULES), PREFIX)


class WorkerProcesses(Protocol):
    def replace_ended(self) -> None: ...


@dataclass
class Totals:
    """`accepted` includes the orders that were cancelled later; `units` and `billed` do not."""

    accepted: int = 0
    rejected: int = 0
    units: int = 0
    billed: Decimal = Decimal(0)
    shipped: int = 0
    cancelled: int = 0

    @property
    def waiting(self) -> int:
        return self.accepted - self.shipped - self.cancelled


async def read_totals(bus: Bus, orders: Sequence[PlaceOrder]) -> Totals:
    totals = Totals()
    for order in orders:
        reservation = await bus.streams.load(Reservation, order.order_id)
        if reservation.status == "rejected":
            totals.rejected += 1
        elif reservation.status != "pending":
            totals.accepted += 1
            totals.cancelled += reservation.status == "released"
            totals.units += reservation.units
            totals.billed += (await bus.streams.load(Invoice, order.order_id)).billed
            totals.shipped += await status_of(bus, order) == "shipped"
    return totals


async def status_of(bus: Bus, order: PlaceOrder) -> str | None:
    view = await bus.views.get(OrderStatus, order.order_id)
    return view.status if view else None


async def run_shop(
    url: str,
    orders: Sequence[PlaceOrder],
    *,
    stock: int,
    workers: AbstractContextManager[WorkerProcesses],
    progress: Callable[[int], None],
    manual: bool = False,
) -> Totals:
    """Run each order until it ends or waits for a person, calling `progress` with the number that have."""
    goals = ENDINGS | {"billed"} if manual else ENDINGS  # billing is the last step before the first person
    async with app.connect(url) as bus:
        await send_orders(bus, orders, stock)
        with workers as processes:
            done = 0
            while True:
                claimed = set() if manual else await do_work(bus)
                before = done
                while done < len(orders) and (
                    orders[done].order_id in claimed or await status_of(bus, orders[done]) in goals
                ):
                    done += 1
                progress(done)
                # A status counts the whole backlog, so it is read only when the orders stop moving.
                # Being idle is not enough: an order may be waiting for a timer or for the operator.
                if done == before and await is_idle(bus) and done == len(orders):
                    break
                processes.replace_ended()
                await asyncio.sleep(0.2)
        return await read_totals(bus, orders)


async def send_orders(bus: Bus, orders: Sequence[PlaceOrder], stock: int) -> None:
    """Send all or nothing. The ids make a rerun harmless: what was sent before is not sent again."""
    skus = sorted({line.sku for order in orders for line in order.lines})
    commands = {
        **{f"stock:{sku}": Restock(sku, stock) for sku in skus},
        **{f"order:{order.order_id}": order for order in orders},
    }
    try:
        await bus.send_all(commands.values(), ids=commands.keys(), actor="demo")
    except Conflict as conflict:
        raise Conflict(
            "this database holds a run with another --stock or --faults, or with other orders under the "
            f"same numbers; repeat that run's options or use a new --db ({conflict})"
        ) from conflict


async def is_idle(bus: Bus) -> bool:
    """Whether the shop has no work left, whatever other apps have. Raises Failed if it is stuck."""
    status = await bus.admin.status()
    views = [
        each for each in status.read_models if each.name in (OrderStatus.__name__, ProductSales.__name__)
    ]
    for view in views:
        if view.error:
            raise Failed(f"the view {view.name} has stopped {view.error}")
    handlers = [each for each in status.handlers if each.name in SAGAS or each.name.startswith(PREFIXES)]
    for handler in handlers:
        if handler.states["dead"] and (dead := await bus.admin.dead_letters(handler=handler.name, limit=1)):
            raise Failed(
                f"stopped at a dead letter in {handler.name} ({dead[0].error}); "
                "see it with: postroom dead list postroom.demo:app --db URL"
            )
    return not any(handler.backlog for handler in handlers) and not any(v.lag or v.rebuilding for v in views)
