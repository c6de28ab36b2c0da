"""People at work on a phone: on both stores, under a prefix, and across two server processes."""

import asyncio
from contextlib import asynccontextmanager
from datetime import datetime
from decimal import Decimal
from http.cookies import SimpleCookie
from subprocess import PIPE

import pytest
from playwright.async_api import expect

from postroom import RoutingSlip
from postroom.model.timings import DEFAULT_TIMINGS
from tests.support.timings import set_timings
from tests.support.web import TOKENS, serving
from tests.web.console.lamps import PREFIX, Lamps, Order, Pick, Size, lamps_console

pytestmark = pytest.mark.timeout(300)  # each loads some twenty pages

PHONE = {"width": 360, "height": 700}
LINES = {"RED_CUP": 1, "lamp": 2, "Lamp": 3, "SKU" + "_0123456789" * 8: 4}

# These tests are about the pages, and each takes many seconds.
one_store = pytest.mark.parametrize(
    "url", ["sqlite", pytest.param("postgres", marks=pytest.mark.long)], indirect=True
)


@pytest.fixture
def app():
    return Lamps()


@pytest.fixture
def shop(app, url, spawn):
    """Gives the bus and the consoles of this process and of another. A browser's cookies go to both."""

    @asynccontextmanager
    async def shop(way_in):
        async with app.run(url) as bus, serving(lamps_console(bus, way_in)) as here:
            other = spawn("-m", "tests.web.console.lamps", url, way_in, stdout=PIPE)
            there = (await asyncio.to_thread(other.stdout.readline)).strip()
            yield bus, f"{here}{PREFIX}/console/", f"{there}{PREFIX}/console/"

    return shop


async def start(bus, id, *steps, excluded=(), **options):
    slip = RoutingSlip([f"app://{step}" for step in steps], **options)
    await bus.slips.start(Order(LINES, list(excluded)), slip, id=id)
    await bus.drain()
    return (await bus.worklist.find(slip_id=id))[0].id


async def tab_to(page, target):
    await target.wait_for()
    for _ in range(40):
        if await target.and_(page.locator(":focus")).count():
            return
        await page.keyboard.press("Tab")
    pytest.fail(f"the keyboard does not reach {target}")


async def enter(page, target):
    """Presses Enter on it, and waits for the page that this leads to."""
    await tab_to(page, target)
    async with page.expect_navigation():
        await page.keyboard.press("Enter")


async def type_into(page, label, text):
    await tab_to(page, page.get_by_label(label))
    await page.keyboard.press("ControlOrMeta+a")
    await page.keyboard.press("Backspace")
    await page.keyboard.type(text)


async def sign_in(page, actor):
    await type_into(page, "Token", TOKENS[actor])
    await enter(page, page.get_by_label("Token"))


async def expire_session(bus, console, page, actor):
    """Gives the browser a session that has run out. It keeps the cookie, so the server must refuse it."""
    jar = {each["name"]: each for each in await page.context.cookies()}
    form = {"token": TOKENS[actor], "_csrf": jar["postroom_csrf"]["value"]}
    set_timings(bus, session_lifetime=0)
    answer = await page.request.post(f"{console}sign-in", form=form, max_redirects=0)
    set_timings(bus, session_lifetime=DEFAULT_TIMINGS.session_lifetime)
    expired = SimpleCookie(answer.headers["set-cookie"])["postroom_session"].value
    await page.context.add_cookies([{**jar["postroom_session"], "value": expired}])


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@one_store
async def test_what_is_typed_stays_with_its_author_from_the_keyboard_and_without_scripts(app, shop, visit):
    async with (
        shop("tokens") as (bus, here, there),
        visit(there, viewport=PHONE, java_script_enabled=False) as page,
    ):
        await start(bus, "a", "wait")
        await start(bus, "b", "ship", on_error="app://repair")
        bin, weight, units = map(page.get_by_label, ("Bin", "Weight", "Units"))
        pick = page.get_by_role("link", name="Pick the lamps")
        await page.goto(here)
        await sign_in(page, "ann")
        await page.goto(there)
        await expect(page.get_by_text("2 items")).to_be_visible()
        await type_into(page, "Assigned to", "pickers")
        await enter(page, button(page, "Show"))
        await enter(page, pick)
        await expect(page.get_by_role("term")).to_have_text(["lines", *LINES, "excluded"])
        assert await page.locator("html").evaluate("html => html.scrollWidth - html.clientWidth") == 0

        # The session ends, and the next person to sign in gets none of it.
        await type_into(page, "Bin", "private")
        await page.context.clear_cookies(name="postroom_session")
        await enter(page, bin)
        assert "private" not in await page.content()
        await sign_in(page, "bob")
        await expect(bin).to_have_value("")
        assert "postroom_draft" not in [each["name"] for each in await page.context.cookies()]
        await page.context.clear_cookies(name="postroom_session")
        await page.reload()
        await sign_in(page, "ann")

        await type_into(page, "Bin", "A1")
        await type_into(page, "Weight", "1.000")
        await enter(page, button(page, "Claim"))
        await type_into(page, "Units", "100")
        await expire_session(bus, here, page, "ann")
        await enter(page, units)
        await sign_in(page, "ann")
        await expect(page.get_by_role("alert")).to_contain_text("has not been sent yet")
        await enter(page, bin)
        await expect(weight).to_have_accessible_description(
            "The point can be read in two ways. Write 1000 or 1."
        )
        await expect(units).to_have_accessible_description("It should be less than or equal to 99.")
        await type_into(page, "Weight", "1,5")
        await type_into(page, "Units", "")
        await enter(page, units)
        await expect(units).to_have_accessible_description("Fill this in.")
        await type_into(page, "Units", "7")
        await tab_to(page, page.get_by_label("Size"))
        await page.keyboard.type("LARGE")

        # The verdict comes after the page has stopped waiting for it.
        app.verdicts.clear()
        await enter(page, button(page, "Complete"))
        await expect(page.get_by_role("status")).to_contain_text("If it is sent back")
        assert page.url.endswith("/worklist?assignee=pickers")
        app.verdicts.set()
        await bus.drain()
        await page.goto(f"{here}worklist?mine=on")
        await expect(pick).to_contain_text("sent back")
        await enter(page, pick)
        await expect(page.get_by_role("alert")).to_contain_text("That bin is empty.")
        await expect(bin).to_have_value("A1")
        await type_into(page, "Bin", "B2")
        await enter(page, bin)
        await bus.drain()
        assert app.calls == [Pick("B2", Decimal("1.5"), 7, Size.LARGE)]

        await page.goto(here)
        await enter(page, page.get_by_role("link", name="Mend the address"))
        await expect(page.get_by_text("The carrier knows no such street.")).to_be_visible()

        # Cancelling asks first here too, and going no further cancels nothing.
        await enter(page, button(page, "Sign out"))
        await sign_in(page, "root")
        await page.goto("slips/b")
        await page.get_by_label("Reason").fill("Sold out")
        await enter(page, page.get_by_label("Reason"))
        await expect(page.get_by_role("alert")).to_contain_text("Cancel this slip")
        assert (await bus.slips.get("b")).status == "held"
        await enter(page, button(page, "Yes, do it"))
        await expect(page.get_by_role("heading", level=1)).to_have_text("b cancelled")
        assert (await bus.slips.get("b")).failure.reason == "Sold out"


@one_store
async def test_people_who_get_in_each_others_way_with_the_hosts_own_sign_in(app, shop, visit):
    async def become(page, name):
        await page.context.add_cookies(
            [{"name": "host_user", "value": name, "domain": "127.0.0.1", "path": "/"}]
        )

    async with (
        shop("authenticate") as (bus, here, there),
        visit(here, viewport=PHONE) as ann,
        await ann.context.browser.new_context(base_url=there, viewport=PHONE) as office,
    ):
        root, slip = await office.new_page(), await office.new_page()
        item = await start(bus, "..", "wait", "charge", "wait", "ship")
        await become(ann, "ann")
        await become(root, "root")
        await slip.goto("slips")
        await slip.get_by_role("link", name="..").click()
        await expect(slip.get_by_role("heading", level=1)).to_have_text(".. held")

        # Bob wins the item and goes home, and an admin frees it.
        await ann.goto(f"worklist/{item}")
        await ann.get_by_label("Bin").fill("B2")
        await ann.get_by_label("Picked at").fill("2030-01-02T03:04")
        await bus.worklist.claim(item, actor="bob")
        await button(ann, "Claim").click()
        await expect(ann.get_by_role("alert")).to_contain_text("bob has claimed this")
        await root.goto(f"worklist/{item}")
        await button(root, "Take over").click()
        await button(root, "Release").click()
        await button(root, "Claim").wait_for()
        await ann.reload()
        await button(ann, "Release").wait_for()

        # The host's session ends, and she signs in there again.
        await ann.context.clear_cookies(name="host_user")
        await button(ann, "Complete").click()
        await expect(ann.get_by_role("alert").filter(has_text="nothing was sent")).to_be_visible()
        await become(ann, "ann")
        await ann.get_by_role("link", name="Continue").click()
        await expect(ann.get_by_label("Bin")).to_have_value("B2")

        # The first of two taps has reached the server when the browser drops it for the second.
        async def twice(route):
            await route.fetch(max_redirects=0)
            await route.continue_()

        await ann.route(f"**/worklist/{item}", twice, times=1)
        await button(ann, "Complete").click()
        await expect(ann.get_by_role("status")).to_contain_text("Answer saved")
        await button(root, "Claim").click()
        await expect(root.get_by_role("alert")).to_contain_text("ann completed this")
        await bus.drain()

        # The slip's page was opened at step 1, and its form still begins there.
        routes = slip.get_by_label("Remaining steps")
        await routes.fill("typo\n" + await routes.input_value())
        await button(slip, "Revise the slip").click()
        await expect(slip.get_by_role("list", name="What has changed")).to_contain_text("Answered by ann")
        await expect(routes).to_have_value("app://wait\napp://ship")
        await routes.fill("app://wait\napp://shop")
        await button(slip, "Revise the slip").click()
        await expect(slip.get_by_role("status")).to_have_text("Revised.")
        await expect(slip.get_by_role("alert")).to_contain_text("no activity app://shop")
        await bus.drain()

        # A page that was opened before a reassignment decides nothing.
        (second,) = await bus.worklist.find()
        await ann.goto(f"worklist/{second.id}")
        await ann.get_by_label("Bin").fill("C3")
        await root.goto(f"worklist/{second.id}")
        await root.get_by_text("Give it to someone else").click()
        await root.get_by_label("Person or group").fill("bob")
        await button(root, "Reassign").click()
        await expect(root.get_by_role("status")).to_have_text("Reassigned to bob.")
        await button(ann, "Complete").click()
        await expect(ann.get_by_role("alert")).to_contain_text("You have no such work")

        # A page that keeps itself up to date is not reloaded over what was typed when the session ends.
        await slip.get_by_label("Reason").fill("Sold out")
        await office.clear_cookies(name="host_user")
        await expect(slip.get_by_text("This page is out of date")).to_be_visible()
        await become(root, "root")
        await button(slip, "Cancel the slip").click()  # a page with no listener dismisses the question
        assert (await bus.slips.get("..")).status == "held"
        slip.once("dialog", lambda dialog: dialog.accept())
        await button(slip, "Cancel the slip").click()
        await expect(slip.get_by_role("heading", level=1)).to_have_text(".. cancelled")
        badges = slip.get_by_role("list", name="Steps").locator(".badge")
        await expect(badges).to_have_text(["done", "undone", "cancelled", "skipped"])

        assert app.calls == [Pick("B2", picked_at=datetime(2030, 1, 2, 3, 4)), "charge", "refund"]
        deeds = [each.action for each in (await bus.slips.get("..")).history if each.actor == "root"]
        assert deeds == ["claimed", "released", "revised", "reassigned", "cancelled"]
