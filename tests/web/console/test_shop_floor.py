"""People work the demo shop's orders in a browser."""

from decimal import Decimal

import pytest
from playwright.async_api import expect

from postroom.demo import app
from postroom.demo.messages import Address, Customer, Line, PlaceOrder, Restock


@pytest.fixture
async def shop(sqlite_url):
    async with app.run(sqlite_url) as bus:
        await bus.call(Restock("mug", 10))
        yield bus


async def order(shop, **address):
    await shop.send(PlaceOrder("7", [Line("mug", 2, Decimal("4.50"))], Customer(address=Address(**address))))
    await shop.drain()


async def test_picking_and_packing_an_order_on_a_phone(shop, browse):
    await order(shop)
    async with browse(
        shop, "ann", {"pickers": ["ann"], "packers": ["ann"]}, viewport={"width": 375, "height": 700}
    ) as page:
        await page.goto("worklist")
        await page.get_by_role("link", name="Pick 2 items for order 7").press("Enter")
        await page.get_by_role("button", name="Claim").press("Enter")
        await page.get_by_role("button", name="Release").wait_for()
        await expect(page.get_by_role("term").filter(has_text="Total")).to_be_visible()
        await expect(page.get_by_role("term").filter(has_text="Tote")).to_have_count(0)
        tote = page.get_by_label("Tote number")
        await tote.fill("1000")
        await tote.press("Enter")
        await expect(tote).to_have_accessible_description(
            "It is on the side. It should be less than or equal to 999."
        )
        await expect(tote).to_have_value("1000")
        await expect(tote).to_be_focused()
        await tote.fill("12")
        await tote.press("Enter")

        await page.get_by_role("link", name="Pack order 7 from tote 12").click()
        await page.get_by_label("Box").select_option("medium")
        await page.get_by_label("Weight in kg").fill("6,50")
        assert await page.locator("html").evaluate("html => html.scrollWidth - html.clientWidth") == 0
        await page.get_by_role("button", name="Complete").click()
        await expect(page.get_by_text("Nothing to do")).to_be_visible()
    await shop.drain()
    slip = await shop.slips.get("parcel:7")
    assert (slip.status, slip.document["weight_kg"]) == ("completed", "6.50")
    assert [entry.actor for entry in slip.history if entry.action == "answered"] == ["ann", "ann"]


async def test_repairing_a_failed_slip(shop, browse):
    await order(shop, postcode="SA1 IAA")
    for answer in ({"tote": 1}, {"box": "small", "weight_kg": "1"}):
        (item,) = await shop.worklist.find()
        await shop.worklist.complete(item.id, answer, actor="bob")
        await shop.drain()
    async with browse(shop, "root") as page:
        await page.goto("slips")
        await page.get_by_role("link", name="parcel:7").click()
        badges = page.get_by_role("list", name="Steps").locator(".badge")
        await expect(badges).to_have_text(["done", "done", "done", "failed", "held"])
        await page.get_by_role("link", name="Open the work item").click()
        await page.get_by_label("Postcode").fill("sa1 1aa")
        await page.get_by_role("button", name="Complete").click()
        await expect(page.get_by_role("status")).to_contain_text("Answer saved")
        await page.goto("slips/parcel:7")
        await expect(badges).to_have_text(["done"] * 5)
    slip = await shop.slips.get("parcel:7")
    assert (slip.status, slip.document["address"]["postcode"]) == ("completed", "SA1 1AA")
    assert ("answered", "root") in [(entry.action, entry.actor) for entry in slip.history]


@pytest.mark.parametrize("prefix", [""])
async def test_an_items_page_tells_what_colleagues_do_and_keeps_what_was_typed(shop, browse):
    await order(shop)
    [item] = await shop.worklist.find()
    await shop.worklist.claim(item.id, actor="bob")
    async with browse(shop, "ann", {"pickers": ["ann", "bob"]}) as page:
        await page.clock.install()
        await page.goto(f"worklist/{item.id}")
        await page.get_by_label("Tote number").fill("12")
        await shop.worklist.release(item.id, actor="bob")
        await page.clock.fast_forward(5000)
        await page.get_by_role("button", name="Take it").click()
        await expect(page.get_by_role("status")).to_contain_text("It is yours")
        await expect(page.get_by_text("It is free now")).to_be_hidden()
        await page.wait_for_load_state()
        await shop.slips.cancel("parcel:7", reason="Not wanted.", actor="root")
        await page.clock.fast_forward(5000)
        await expect(page.get_by_role("alert")).to_contain_text("root withdrew this")
        await expect(page.get_by_label("Tote number")).to_have_value("12")
