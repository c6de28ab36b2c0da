"""The console tells at a glance what is wrong, and keeps that up to date."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from postroom import App, RoutingSlip
from postroom.web.console.pages import sagas
from postroom.web.console.rendering import age, duration
from tests.support import eventually
from tests.support.apps.admin_shop import Place, Shop, actions
from tests.support.bus import sql
from tests.web.console import troubles
from tests.web.console.lamps import Lamps, Order
from tests.web.console.support import client, following, press, words
from tests.web.console.troubles import Chased, Claim, Opened, Ping, Settle, app, ping


@pytest.fixture
def prefix():
    return ""


@pytest.fixture
def broken():
    yield troubles.broken
    troubles.broken.clear()


async def sentence(root):
    return words(await root.get("/console/")).split("24 hours")[1].split("Backlog")[0].replace(" ,", ",")


async def test_a_stuck_saga_is_found_from_the_overview_and_cancelled(url, browse, broken):
    async with app.run(url) as bus, browse(bus) as page:
        await expect(page.locator("#health")).to_contain_text("All is well")
        broken.add("saga")
        await bus.send_all([Opened("5001"), Opened("5002"), Chased("5001"), Chased("5001")])
        await expect(page.locator("#health")).to_contain_text("2 sagas are stuck, and 2 dead letters wait")
        broken.clear()

        await page.locator(".tile", has_text="Running sagas").click()
        await expect(page.get_by_role("row").filter(has_text="cannot chase")).to_have_count(2)
        await page.get_by_role("row").filter(has_text="Claim").get_by_role("link", name="5001").click()
        await expect(page.get_by_role("heading", level=1)).to_contain_text("stuck")
        await page.get_by_role("button", name="Cancel the saga").click()
        await expect(page.get_by_role("status")).to_contain_text("Cancelled")
        await bus.drain()
        [left] = await bus.admin.dead_letters()
        assert (left.handler, (await bus.admin.status()).backlog) == ("Appeal", 1)

        # A colleague is quicker, and the page's clock stands still, so no refresh comes in between.
        await page.clock.pause_at(datetime.now(UTC) + timedelta(hours=1))
        await page.goto("dead-letters")
        await bus.admin.discard(left.id, actor="ann")
        await page.get_by_role("button", name="Retry").click()
        await expect(page.get_by_role("alert")).to_contain_text("was discarded by ann")
        await expect(page.get_by_role("heading", level=1)).to_have_text("Dead letters")
    assert [(action, actor) for action, _, actor in actions(url)][:2] == [
        ("cancel", "root"),
        ("discard", "root"),
    ]


async def test_a_live_row_keeps_its_button_when_rows_come_before_it(url, browse):
    shop = Shop()
    shop.broken |= {"place A", "place B"}
    async with shop.app().run(url) as bus, browse(bus) as page:
        await bus.send(Place("A"))
        await bus.drain()
        await page.clock.install()
        await page.goto("dead-letters")
        await page.get_by_role("button", name="Discard").focus()
        await bus.send_all([Place("B")] * 2)
        await bus.drain()
        await page.clock.fast_forward(3000)
        await expect(page.locator(".letter")).to_contain_text(["cannot place B", "cannot place A"])
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("status")).to_contain_text("Discarded delivery")
        assert [each.message["order"] for each in await bus.admin.dead_letters()] == ["B", "B"]

        await bus.admin.pause("sales.place")
        await page.goto("handlers")
        await bus.send_all([Place("C")] * 25)
        await page.clock.fast_forward(3000)
        await expect(page.get_by_role("row").filter(has_text="paused")).to_contain_text("25")


async def test_a_handler_shows_its_rate_failures_and_times(url, browse):
    shop, now = Shop(), datetime.now(UTC).replace(second=0, microsecond=0)
    shop.broken.add("place B")
    async with shop.app().connect(url) as bus, browse(bus) as page:
        bus._runtime.database.clock = lambda: now
        await page.goto("handlers")
        await bus.send_all(Place(order) for order in "AAAAAAAABB")
        now += timedelta(minutes=2)
        await bus.drain()
        row = page.get_by_role("row").filter(has_text="sales.place")
        await expect(row.locator(".roomy")).to_have_text(
            ["2", "20%", "2 min", re.compile("s$"), re.compile("s$")]
        )
        await page.get_by_role("link", name="1 hour").click()
        await expect(row.locator(".roomy").first).to_have_text("0.2")


async def test_the_sentence_names_stopped_views_and_stuck_or_diverged_runs(url, broken):
    async with app.run(url) as bus:
        await bus.send(Settle("old"))
        await bus.drain()
    async with app.run(url) as bus, client(bus) as root:
        broken |= {"history", "ping"}
        await bus.send_all([Chased("old"), Settle("new")])
        await bus.drain()
        said = await sentence(root)
        assert "1 workflow run has diverged, 1 workflow run is stuck" in said
        broken.add("view")
        await bus.publish(Opened("1"))

        async def has_stopped():
            return "This needs attention: the view Cases has stopped" in await sentence(root)

        await eventually(has_stopped)


async def test_the_sentence_names_what_is_stalled_paused_or_late(sqlite_url):
    hourly = App("clock")
    hourly.handler(name="ping")(ping)
    now = datetime.now(UTC)
    async with hourly.connect(sqlite_url) as bus, client(bus) as root:
        await bus.schedules.set("hourly", Ping(), every=3600, missed="skip")
        bus._runtime.database.clock = lambda: now + timedelta(hours=2)
        await bus.admin.pause("ping")
        said = await sentence(root)
        assert "no worker is running, the schedule clock/hourly is stalled, and ping is paused" in said
        assert "no worker of its app" in words(await root.get("/console/"))

    shop = Shop()
    gate = shop.hold("place A")
    async with shop.app().run(sqlite_url + "2") as bus, client(bus) as root:
        await bus.send(Place("A"))
        await eventually(lambda: shop.started)
        assert "All is well" in await sentence(root)
        bus._runtime.database.clock = lambda: now + timedelta(minutes=20, seconds=59)
        assert "Some work is held up: sales.place is 20 min behind" in await sentence(root)
        gate.set()


async def test_an_index_that_is_being_built_shows(sqlite_url):
    async with app.connect(sqlite_url) as bus, client(bus) as root:
        await bus.drain()
        sql(
            sqlite_url,
            "INSERT INTO postroom.read_model_indexes (id, generation, definition) "
            "SELECT 1, generation, 'total' FROM postroom.read_model_checkpoints",
        )
        for path in ("", "handlers"):
            assert "building 1 index" in words(await root.get(f"/console/{path}"))


async def test_sagas_are_listed_across_kinds(url, broken, monkeypatch):
    monkeypatch.setattr(sagas, "_PAGE", 3)
    broken |= {"saga", "start z"}
    async with app.connect(url) as bus, client(bus) as root:
        await bus.send_all([Opened("a:1"), Opened("b"), Chased("b"), Opened("z")])
        await bus.drain()

        first = await root.get("/console/sagas?status=running")
        assert "a:1 Appeal running" in words(first) and "b Appeal stuck" in words(first)
        second = words(await root.get(following(first.text)))
        assert "b Claim stuck" in second and "a:1" not in second
        first = await root.get("/console/sagas?status=stuck")
        both = words(first) + words(await root.get(following(first.text)))
        assert (both.count("cannot chase"), both.count("cannot start")) == (2, 2)
        assert "/console/sagas/z" not in first.text  # it has not started
        assert words(await root.get("/console/sagas?status=stuck&saga=Claim")).count("Claim stuck") == 2

        shown = await root.get("/console/sagas/b?saga=Claim")
        await bus.sagas.cancel(Claim, "b", actor="ann")
        late = await press(root, shown, "Cancel the saga")
        assert late.url == shown.url and "it had already been cancelled by ann" in late.text
        assert words(await root.get("/console/sagas?status=stuck&saga=Claim")).count("Claim stuck") == 1


async def test_a_repeated_pause_resume_or_cancel_says_that_it_changed_nothing(sqlite_url):
    async with Lamps().connect(sqlite_url) as bus, client(bus) as root:
        for verb, text in (("pause", "paused"), ("resume", "resumed")):
            path, form = f"/console/handlers/{verb}", {"name": "app://ship"}
            answers = [(await root.post(path, data=form)).text for _ in range(2)]
            assert [f"had already been {text}" in each for each in answers] == [False, True]
        await bus.slips.start(Order({}, []), RoutingSlip(["app://charge", "app://wait"]), id="s")
        await bus.drain()
        await bus.slips.cancel("s", reason="No", actor="ann")
        late = await root.post("/console/slips/s/cancel", data={"reason": "No", "stage": "forward"})
        assert "Nothing was changed: it has been cancelled by ann" in late.text


def test_a_duration_keeps_its_second_unit():
    spans = {0.0004: "<1 ms", 0.25: "250 ms", 0.9999: "1 s", 115: "1 min 55 s", 1441: "24 min", 3600: "1 h"}
    spans |= {6900: "1 h 55 min", 47 * 3600: "1 d 23 h"}
    assert {seconds: duration(seconds) for seconds in spans} == spans
    assert ">in 1 h 55 min<" in age(datetime.now(UTC) + timedelta(minutes=115, seconds=50))
