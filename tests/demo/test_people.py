"""The shop with people in place of the simulated operator."""

import json
import re
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from postroom import InvalidMessage
from postroom.demo import app
from postroom.demo.bank import Charge
from postroom.demo.inventory import Stock
from postroom.demo.messages import Address, CardCharged, Customer, DayClosed, Line, PlaceOrder, Restock
from postroom.demo.reports import OrderStatus
from postroom.demo.simulation import UNCONFIRMED_CARD
from postroom.testing import Harness
from tests.demo.output import totals

ORDERS = "InvoiceNo,StockCode,Quantity,UnitPrice\n1,A,1,2\n2,A,2,2\n3,A,3,2\n"


async def place(shop, customer):
    await shop.send(Restock("A", 5))
    await shop.send(PlaceOrder("1", [Line("A", 2, Decimal(3))], customer))


async def answer(shop, **form):
    """Answers the only open item, and returns its title."""
    [item] = await shop.worklist.find()
    await shop.worklist.complete(item.id, form, actor="staff")
    return item.title


async def test_manual_leaves_work_items_that_a_later_run_takes_further(start, tmp_path):
    (tmp_path / "a.csv").write_text(ORDERS)
    out, err = start("--orders", "a.csv", "--manual", "--json").communicate()
    assert (json.loads(out)["shipped"], json.loads(out)["waiting"]) == (0, 3)
    url = re.search(r"postroom worklist list postroom.demo:app --db (\S+)", err)[1]
    options = "--orders", "a.csv", "--db", url, "--json"

    async with app.connect(url) as bus:
        items = {item.title: item for item in await bus.worklist.find(assignee="pickers")}
        await bus.worklist.complete(items["Pick 1 item for order 1"].id, {"tote": 7}, actor="staff")
        await bus.worklist.fail(items["Pick 2 items for order 2"].id, reason="sold out", actor="staff")
        await bus.worklist.claim(items["Pick 3 items for order 3"].id, actor="staff")

        summary = totals(start(*options, "--manual"))
        assert [summary[name] for name in ("shipped", "cancelled", "waiting")] == [0, 1, 2]
        [item] = await bus.worklist.find(assignee="packers")
        assert item.title == "Pack order 1 from tote 7"
        assert item.form["properties"]["weight_kg"]["title"] == "Weight in kg"

        summary = totals(start(*options))
        assert [summary[name] for name in ("shipped", "cancelled", "waiting", "billed")] == [1, 1, 1, "8.00"]


async def test_wrong_answers_come_back_and_a_corrected_address_ships():
    async with Harness(app) as shop:
        await place(shop, Customer(address=Address(postcode="nowhere")))
        with pytest.raises(InvalidMessage, match="tote"):
            await answer(shop, tote=0)
        await answer(shop, tote=7)
        assert await answer(shop, box="small", weight_kg="5.5") == "Pack order 1 from tote 7"
        assert await answer(shop, box="medium", weight_kg="5.5") == "Pack order 1 from tote 7"
        assert await answer(shop, postcode="still wrong") == "Correct the postcode of order 1"
        assert await answer(shop, postcode=" sa2 2bb") == "Correct the postcode of order 1"

        parcel = (await shop.slips.get("parcel:1")).document
        assert (parcel["box"], parcel["address"]["postcode"]) == ("medium", "SA2 2BB")
        assert (await shop.views.get(OrderStatus, "1")).status == "shipped"


async def test_cancelling_the_slip_undoes_the_whole_order():
    async with Harness(app) as shop:
        await place(shop, Customer())
        await answer(shop, tote=7)
        assert (await shop.streams.load(Charge, "1")).amount == 6
        await shop.slips.cancel("parcel:1", reason="the customer rang")

        assert (await shop.views.get(OrderStatus, "1")).reason == "not fulfilled: the customer rang"
        assert (await shop.streams.load(Charge, "1")).amount == 0
        assert (await shop.streams.load(Stock, "A")).units == 5


async def test_a_charge_that_is_confirmed_in_time_is_not_overdue():
    async with Harness(app) as shop:
        await place(shop, Customer(card=UNCONFIRMED_CARD))
        await shop.advance(1)
        assert await shop.worklist.find() == []
        await shop.publish(CardCharged("1", Decimal(6)))
        await shop.advance(60)
        assert (await shop.views.get(OrderStatus, "1")).status == "billed"


async def test_the_shop_closes_each_day():
    async with Harness(app, start=datetime(2030, 1, 1, 9, tzinfo=UTC)) as shop:
        await shop.advance(2 * 86400)
    assert [str(each.day) for each in shop.messages(DayClosed)] == ["2030-01-01", "2030-01-02"]
