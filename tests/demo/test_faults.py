"""With --faults every order ends shipped or fully undone, and stock and money balance."""

import asyncio
import os
import signal
from collections import Counter

import pytest

from postroom.demo import app
from postroom.demo.accounting import Invoice
from postroom.demo.audit import AuditTrail
from postroom.demo.bank import Charge
from postroom.demo.carrier import Booking
from postroom.demo.checkout import Checkout
from postroom.demo.delivery import Delivery
from postroom.demo.inventory import Stock
from postroom.demo.orders import make_up_orders
from postroom.demo.payment import Payment
from postroom.demo.reports import OrderStatus
from postroom.demo.run import Totals
from postroom.demo.simulation import FAULTS, with_faults
from tests.demo.output import refusal, totals
from tests.demo.reports import check_views
from tests.support import eventually
from tests.support.serial import serial_loop

STOCK = 500
ORDERS = with_faults(make_up_orders())
_, ACCEPTED, _ = serial_loop(ORDERS, STOCK)

SHIPPED = ["OrderBilled", "OrderShipped"]
UNDONE = ["OrderBilled", "OrderCredited", "OrderCancelled"]
ENDINGS = {  # by fault: the end of the audit trail, and the reason for a cancellation
    None: (SHIPPED, ""),
    "bank outage": (SHIPPED, ""),
    "mistyped postcode": (SHIPPED, ""),
    "declined card": (["OrderCancelled"], "payment denied: the card was declined"),
    "unconfirmed charge": (["OrderCancelled"], "payment overdue"),
    "unserved town": (["OrderCancelled"], "delivery refused: no van goes to Faraway"),
    "no van": (["OrderCancelled"], "delivery overdue"),
    "mislaid item": (UNDONE, "not fulfilled: an item is not on its shelf"),
    "broken item": (UNDONE, "not fulfilled: an item broke"),
    "unknown address": (UNDONE, "not fulfilled: '?' is not a postcode"),
}


def fault_of(order):
    return next((name for name, customer in FAULTS.items() if customer == order.customer), None)


def price_of(order):
    return sum(line.quantity * line.price for line in order.lines)


async def check_accepted_order(bus, order):
    id, (ending, reason) = order.order_id, ENDINGS[fault_of(order)]
    shipped = ending == SHIPPED
    assert (await bus.streams.load(AuditTrail, id)).entries == ["OrderPlaced", "OrderAccepted", *ending]
    assert (await bus.views.get(OrderStatus, id)).reason == reason
    invoice, charge = await bus.streams.load(Invoice, id), await bus.streams.load(Charge, id)
    assert invoice.billed == charge.amount == (price_of(order) if shipped else 0)
    assert (await bus.streams.load(Booking, id)).active == shipped
    slip = await bus.slips.get(f"parcel:{id}")
    if "OrderBilled" not in ending:
        assert slip is None
        return
    assert slip.status == ("completed" if shipped else "failed")
    assert {slip.document[name] is not None for name in ("tote", "box", "weight_kg", "label")} == {shipped}
    if shipped:
        assert slip.document["address"]["postcode"] == "SA1 1AA"


async def check_balance(bus, summary):
    shipped = [order for order in ACCEPTED if ENDINGS[fault_of(order)][0] == SHIPPED]
    gone = Counter()
    for line in (line for order in shipped for line in order.lines):
        gone[line.sku] += line.quantity
    expected = Totals(
        accepted=len(ACCEPTED),
        rejected=len(ORDERS) - len(ACCEPTED),
        units=gone.total(),
        billed=sum(map(price_of, shipped)),
        shipped=len(shipped),
        cancelled=len(ACCEPTED) - len(shipped),
    )
    assert summary == {**vars(expected), "billed": str(expected.billed), "orders": len(ORDERS), "skipped": 0}
    await check_views(bus, expected)

    for sku in {line.sku for order in ORDERS for line in order.lines}:
        assert (await bus.streams.load(Stock, sku)).units == STOCK - gone[sku]
    await asyncio.gather(*(check_accepted_order(bus, order) for order in ACCEPTED))
    for order in ORDERS:
        if order not in ACCEPTED:
            assert (await bus.streams.load(Charge, order.order_id)).version == 0

    for saga in (Checkout, Payment, Delivery):
        assert await bus.sagas.find(saga, completed=False) == []
    assert await bus.worklist.find() == []
    status = await bus.admin.status()
    assert (status.backlog, status.dead_letters, status.timers.count) == (0, 0, 0)


def test_the_made_up_orders_meet_every_fault_whatever_other_orders_there_are():
    assert {fault_of(order) for order in ACCEPTED} == {None, *FAULTS}
    assert with_faults(make_up_orders()[::-2]) == ORDERS[::-2]


async def test_stock_and_money_balance(start, url):
    summary = totals(start("--faults", "--db", url, "--json"))
    async with app.connect(url) as bus:
        await check_balance(bus, summary)
    assert "--faults" in refusal(start("--db", url))


@pytest.mark.parametrize("url", [pytest.param("sqlite", marks=pytest.mark.long), "postgres"], indirect=True)
async def test_stock_and_money_balance_after_everything_is_killed_twice(start, url):
    options = "--faults", "--db", url, "--workers", 2, "--json"
    async with app.connect(url) as bus:

        async def kill_at(status):
            process = start(*options)
            await eventually(lambda: bus.slips.find(status=status, limit=1), timeout=60)
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            assert await bus.sagas.find(Checkout, completed=False, limit=1)

        await kill_at("held")
        await kill_at("failed")
        await check_balance(bus, totals(start(*options)))
