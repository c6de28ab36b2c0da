import re
from datetime import timedelta
from html import unescape
from urllib.parse import unquote
from xml.etree.ElementTree import fromstring

import pytest
from playwright.async_api import expect

from postroom import App, RoutingSlip, demo
from postroom.admin.flowchart import reading
from postroom.admin.trace import trace_each
from postroom.demo.orders import make_up_orders
from postroom.demo.run import send_orders
from postroom.schedules import stalls
from tests.support.apps import town, trips
from tests.support.apps.mill import ODD, Grind, app, bag, taste
from tests.support.waiting import eventually
from tests.web.console import dairy
from tests.web.console.support import client, target


@pytest.fixture
def prefix():
    return "/ops/post room"


async def links_of(root, **params):
    """The chart's links, by the label of a node, or by that and the text of a badge."""
    html = (await root.get("/console/flowchart", params=params)).text
    svg = fromstring(re.search(r"<svg xmlns.*?</svg>", html, re.DOTALL)[0])
    links = {}
    for node in svg.iterfind(".//*[@transform]"):
        body, *badges = node
        label = body.find("*[@class='label']").text
        links[label] = body.get("href")
        links |= {(label, "".join(badge.itertext())): badge.get("href") for badge in badges}
    return links


async def listed(root, link):
    """The ids of the messages on a list and on all its further pages."""
    ids = []
    while link:
        html = (await root.get(link)).raise_for_status().text
        ids += map(unquote, re.findall(r'href="/console/messages/([^"]+)"', html))
        link = next(map(unescape, re.findall(r'rel="next" href="([^"]+)"', html)), None)
    return ids


async def test_each_link_opens_exactly_what_its_node_counts(url, monkeypatch):
    monkeypatch.setattr(reading, "WINDOW", 2)
    async with dairy.app.run(url) as bus:
        for id, event in {
            "fed": dairy.Fed("Sue"),
            "unfed": dairy.Fed("Bess"),
            "milked": dairy.Milked("Sue"),
        }.items():
            await bus.publish(event, id=id)
        await bus.send_all([dairy.Churn(), *[dairy.Skim()] * 3, dairy.Ripen("brie")], ids=list("cstur"))
        await bus.slips.start({}, dairy.BOTTLING, id="bottle")
        await bus.schedules.set("evenings", dairy.Skim(), every=86400, missed="skip")
        await bus.schedules.pause("mornings")

        async def has_settled():
            status = await bus.admin.status()
            return status.dead_letters == 3 and not status.backlog and status.read_models[0].error

        await eventually(has_settled)
    async with dairy.app.connect(url) as bus, client(bus) as root:
        await bus.publish(dairy.Milked("Ann"), id="late")
        links = await links_of(root)
        assert {key for key in links if isinstance(key, tuple)} == {
            ("fed", "1 dead"),
            ("milked", "1 dead"),
            ("milked", "1 waiting"),
            ("tally", "1 waiting"),
            ("undo fill", "1 dead"),
            ("Pails", "2 behind"),
            ("Pails", "stopped"),
            ("ripen", "1 under way"),
            ("ripen", "1 to do"),
            ("mornings", "paused"),
        }
        for key, ids in {
            "any CowEvent": ["late", "milked", "unfed", "fed"],
            "Skim": ["u", "t", "s"],
            "fill": ["bottle"],
            ("fed", "1 dead"): ["unfed"],
            ("milked", "1 dead"): ["milked"],
            ("milked", "1 waiting"): ["late"],
            ("Pails", "2 behind"): ["milked", "late"],
            ("ripen", "1 under way"): ["r"],
        }.items():
            assert await listed(root, links[key]) == ids, key
        for label, commands in {"Churn failed": ["c"], "Skim failed": ["s", "t", "u"]}.items():
            failures = await trace_each(bus._runtime.database, await listed(root, links[label]))
            assert sorted(each.envelope.causation_id for each in failures.values()) == commands
        [undo] = await listed(root, links["undo fill"])
        assert undo != "bottle" and await listed(root, links["undo fill", "1 dead"]) == [undo]
        for key, (shown, hidden) in {
            ("Pails", "stopped"): ("a leak", "dairy.tally"),
            ("ripen", "1 to do"): ("Taste it", "No work"),
            "ripen": ("brie", "Sue"),
            "mornings": ("mornings", "evenings"),
            "evenings": ("evenings", "mornings"),
        }.items():
            html = (await root.get(links[key])).raise_for_status().text
            assert shown in html and hidden not in html, key

        of_module = await links_of(root, focus="modules")
        assert sorted(await listed(root, of_module["dairy", "3 dead"])) == sorted(["unfed", "milked", undo])
        assert ("dairy", "stopped") in of_module
        following = await links_of(root, focus="message::Milked")
        assert {key for key in following if isinstance(key, str)} == {
            "Milked", "milked", "Pails", "any CowEvent", "tally", "Skim", "skim", "Skim failed", "complain",
        }  # fmt: skip
        assert "dairy, batches of 20" in (await root.get("/console/flowchart")).text


async def test_an_order_can_be_followed_to_its_end_on_a_phone_and_counts_follow(url, browse):
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
    async with demo.app.connect(url) as bus:
        await send_orders(bus, make_up_orders()[:1], 1000)
        await bus.drain()
        async with browse(bus, **phone) as page:
            await page.goto("flowchart")
            first = page.locator(".label", has_text="PlaceOrder")
            await expect(first).to_be_in_viewport(ratio=1)
            assert (await first.bounding_box())["height"] >= 12
            assert await page.evaluate("document.documentElement.scrollWidth") <= 390

            await page.get_by_label("Focus").select_option(label="DeliveryApproved")
            await page.get_by_role("button", name="Show").click()
            await expect(first).to_have_count(0)
            labels = await page.locator(".label").all_text_contents()
            way = ["DeliveryApproved", "pick-items", "pack", "ship", "SlipCompleted", "OrderShipped"]
            assert [label for label in labels if label in way] == way

            chart = page.locator(".viewport svg")
            before = (await chart.bounding_box())["width"]
            touch = await page.context.new_cdp_session(page)
            for kind, reach in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)]:
                fingers = [{"x": 170 + side * reach, "y": 500} for side in (-1, 1) if reach]
                await touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
            pinched = (await chart.bounding_box())["width"]
            assert pinched == pytest.approx(2 * before, rel=0.02)

            await bus.admin.pause("OrderStatus")
            await expect(page.locator(".view .paused")).to_have_count(1)
            assert (await chart.bounding_box())["width"] == pinched
            await page.get_by_role("link", name="1 to do").press("Enter")
            await expect(page.locator(".card.work")).to_have_count(1)


async def test_200_handlers_open_by_module_and_can_be_panned_and_zoomed(sqlite_url, browse):
    async with town.app.connect(sqlite_url) as bus, browse(bus) as page:
        await bus.publish(town.DayBegan())
        await bus.drain()
        await page.goto("flowchart")
        await expect(page.locator(".node")).to_have_count(20)
        await page.get_by_role("link", name="district7").click()
        await expect(page.locator(".node.handler")).to_have_count(10)

        await page.goto("flowchart?focus=all")
        await expect(page.locator(".node.handler")).to_have_count(200)
        node = page.locator(".node").first
        start = await node.bounding_box()
        x, y = start["x"] + 20, start["y"] + 20
        await page.mouse.move(x, y)
        await page.mouse.down()
        await page.mouse.move(x + 100, y - 10, steps=2)
        await page.mouse.up()
        dragged = await node.bounding_box()
        assert (dragged["x"], dragged["y"]) == pytest.approx((start["x"] + 100, start["y"] - 10), abs=1.5)
        await page.get_by_role("button", name="Zoom in").click()
        assert (await node.bounding_box())["height"] == pytest.approx(1.25 * start["height"], abs=1)
        assert page.url.endswith("focus=all")  # the drag began on a link
        await page.locator(".viewport").press("0")
        await expect(page.locator(".viewport svg")).to_be_in_viewport(ratio=0.99)


async def test_every_link_answers_and_only_admins_see_it(sqlite_url):
    async with app.connect(sqlite_url) as bus, client(bus) as root, client(bus, "ann") as ann:
        assert (await ann.get("/console/flowchart")).status_code == 403
        await bus.send(Grind(0))
        await bus.drain()
        links = await links_of(root)
        assert ODD in links and links["grind", "1 dead"] == "/console/dead-letters?handler=mill.grind"
        assert {link for link in links.values() if (await root.get(link)).status_code != 200} == set()
        assert "no node &#39;gone&#39;" in (await root.get("/console/flowchart?focus=gone")).text
        assert "waiting, under way, dead or behind" in (await root.get(links["bag"] + "&only=x")).text


async def test_a_node_leads_to_its_own_part_of_a_list(sqlite_url):
    async with app.connect(sqlite_url) as bus, client(bus) as root:
        await bus.slips.start({}, RoutingSlip([bag, taste]))
        await bus.drain()
        links = await links_of(root)
        assert 'class="card work"' in (await root.get(links["taste", "1 to do"])).text
        assert "No work matches" in (await root.get("/console/worklist", params={"uri": bag.uri})).text
        pause = target(await root.get(links[ODD]), "Pause")
        paused = (await root.post(pause, data={"name": ODD})).text
        assert (paused.count(">Resume<"), paused.count(">Pause<"), ODD in paused) == (1, 0, False)


async def test_an_empty_app(sqlite_url):
    async with App("bare").connect(sqlite_url) as bus, client(bus) as root:
        assert "Nothing to draw" in (await root.get("/console/flowchart")).text


async def test_a_stuck_run_and_a_stalled_schedule_are_marked(sqlite_url, monkeypatch):
    monkeypatch.setattr(trips, "broken", {"call"})
    monkeypatch.setattr(stalls, "GRACE", timedelta())
    async with trips.app.connect(sqlite_url) as bus, client(bus) as root:
        await bus.send(trips.BookTrip("to-rome"))
        await bus.drain()
        await bus.schedules.set("often", trips.Release("a"), every=0.01, missed="skip")

        async def is_stalled():
            return (await bus.admin.status()).stalled_schedules

        await eventually(is_stalled)
        links = await links_of(root)
        assert "to-rome" in (await root.get(links["book", "1 stuck"])).text
        assert "no worker" in (await root.get(links["often", "stalled"])).text
