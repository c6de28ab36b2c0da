"""The shop against a plain serial loop."""

from dataclasses import dataclass
from decimal import Decimal

import pytest

from postroom import App, Command, Failed, Reject
from postroom.cli.commands.demo import shop_workers
from postroom.demo import app
from postroom.demo.audit import AuditTrail
from postroom.demo.inventory import Reservation, Stock
from postroom.demo.messages import Line, PlaceOrder
from postroom.demo.orders import make_up_orders
from postroom.demo.run import Totals, read_totals, run_shop, send_orders
from tests.demo.reports import check_views
from tests.support.serial import serial_loop


@pytest.mark.parametrize("url", [pytest.param("sqlite", marks=pytest.mark.long), "postgres"], indirect=True)
async def test_three_workers_decide_every_order_as_a_serial_loop_does(url):
    orders = make_up_orders(150, seed=7)
    totals, accepted, left = serial_loop(orders, 80)
    assert min(totals.accepted, totals.rejected) > 30

    progress = []
    assert (
        await run_shop(url, orders, stock=80, workers=shop_workers(url, 3), progress=progress.append)
        == totals
    )
    assert progress == sorted(progress) and progress[-1] == 150

    async with app.connect(url) as bus:
        assert {sku: (await bus.streams.load(Stock, sku)).units for sku in left} == left
        _, products = await check_views(bus, totals)
        assert {sku: 80 - products[sku].units if sku in products else 80 for sku in left} == left
        for order in orders:
            ending = (
                ["OrderAccepted", "OrderBilled", "OrderShipped"] if order in accepted else ["OrderRejected"]
            )
            assert (await bus.streams.load(AuditTrail, order.order_id)).entries == ["OrderPlaced", *ending]


async def test_lines_of_one_product_are_reserved_together(sqlite_url):
    orders = [
        PlaceOrder("1", [Line("A", 3, Decimal(1)), Line("B", 1, Decimal(1)), Line("A", 3, Decimal(1))]),
        PlaceOrder("2", [Line("A", 2, Decimal("0.001")), Line("A", 3, Decimal("0.1"))]),
    ]
    async with app.connect(sqlite_url) as bus:
        await send_orders(bus, orders, 5)
        await bus.drain()
        assert await read_totals(bus, orders) == Totals(1, 1, 5, Decimal("0.302"))
        assert (await bus.streams.load(Stock, "B")).units == 5


async def test_sales_refuses_an_order_that_would_add_stock(sqlite_url):
    async with app.run(sqlite_url) as bus:
        with pytest.raises(Reject, match="positive"):
            await bus.call(PlaceOrder("1", [Line("A", -1, Decimal(1))]))
        assert (await bus.streams.load(Reservation, "1")).status == "pending"


@pytest.mark.parametrize(
    ("name", "error"),
    [("PlaceOrder", "sales.place_order.*lines is missing"), ("RequestPayment", "Payment.*card is missing")],
)
async def test_a_dead_letter_is_reported_instead_of_totals(sqlite_url, name, error):
    @dataclass
    class Garbled(Command, name=name):
        order_id: str

    async with App("till").connect(sqlite_url) as bus:
        await bus.send(Garbled("1"))
    with pytest.raises(Failed, match=f"dead letter in {error}"):
        await run_shop(
            sqlite_url,
            make_up_orders(2),
            stock=5,
            workers=shop_workers(sqlite_url, 1),
            progress=lambda decided: None,
        )


async def test_the_backlog_of_another_app_is_not_waited_for(sqlite_url):
    @dataclass
    class Unrelated(Command):
        pass

    async with App("other").connect(sqlite_url) as bus:
        await bus.send(Unrelated())
    totals = await run_shop(
        sqlite_url,
        make_up_orders(2),
        stock=500,
        workers=shop_workers(sqlite_url, 1),
        progress=lambda decided: None,
    )
    assert totals.accepted == 2
