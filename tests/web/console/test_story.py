"""From a business id to what happened: the search box, and the page of a chain."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from html import unescape
from urllib.parse import unquote

import pytest
from playwright.async_api import expect

from postroom import App, Command, Context, Event, Retry, demo
from postroom.admin import search
from postroom.demo.messages import Line, PlaceOrder, Restock
from postroom.web.console.pages import chains
from postroom.web.console.timeline import TimeAxis
from tests.support.apps import trips
from tests.support.bus import is_sqlite, sql
from tests.support.work import work_of
from tests.web.console.support import client, words


@pytest.fixture
def prefix():
    return "/ops/post room"


@dataclass
class Note(Command):
    value: object = None
    key: str = ""
    fails: bool = False


@dataclass
class Spread(Command):
    count: int
    failing: list[int] = field(default_factory=list)


@dataclass
class Paid(Event):
    pass


def desk():
    app = App("desk")

    @app.handler(keys=lambda note: [note.key] if note.key else [], retry=Retry(1))
    async def note(command: Note):
        if command.fails:
            raise RuntimeError("<b>torn")

    @app.handler
    async def spread(command: Spread, ctx: Context):
        for number in range(command.count):
            ctx.send(Note(fails=number in command.failing))
        ctx.publish(Paid())

    return app


def links(response, section):
    return [
        unquote(unescape(each)) for each in re.findall(rf'href="/console/{section}/([^"]+)"', response.text)
    ]


async def pages(root, path, **params):
    found = [await root.get(f"/console/{path}", params=params)]
    while following := re.search(r'rel="next" href="([^"]+)"', found[-1].text):
        found.append(await root.get(unescape(following[1])))
    return found


async def steps(root, q, **params):
    """The chains that each step of a search finds."""
    return [links(each, "chains") for each in await pages(root, "search", q=q, **params)]


async def test_an_engineer_follows_an_order_from_its_number(browse, url):
    lines = [Line(f"S{number}", 1, Decimal(2)) for number in range(14)]
    async with demo.app.run(url) as bus, browse(bus) as page:

        async def find(text):
            await page.get_by_label("Find an id").fill(text)
            await page.keyboard.press("Enter")
            await page.get_by_role("heading", name=f"Results for {text}").wait_for()

        await bus.send_all([Restock(line.sku, 1) for line in lines])
        await bus.drain()
        await bus.send(PlaceOrder("DEMO-0007", lines), id="order:DEMO-0007")
        await bus.send(PlaceOrder("5001", lines))  # the stock is gone
        await bus.send(PlaceOrder("15001", []))
        await bus.drain()

        await find("5001")
        await expect(page.get_by_role("article")).to_have_text([re.compile("Ended:.*OrderRejected", re.S)])
        await expect(page.get_by_label("Named after it")).to_contain_text('{"status":"rejected"')
        await find("15001")
        await expect(page.get_by_role("article")).to_contain_text("Rejected: PlaceOrder an order needs")

        await find("demo-0007")
        for name in ("Checkout ", "parcel:", "Invoice/", "OrderStatus ", "audit:"):
            await expect(page.get_by_role("link", name=f"{name}DEMO-0007")).to_be_visible()
        await page.get_by_role("link", name="PlaceOrder order:DEMO-0007").click()
        timeline = page.get_by_role("region", name="Timeline")
        await expect(timeline.get_by_role("link", name="PaymentCompleted")).to_be_visible()
        await expect(timeline.locator("tr.warn")).to_have_text([re.compile("pick-items.*for a person", re.S)])
        await expect(timeline.get_by_role("link", name="Stock/S13")).to_be_hidden()
        await timeline.get_by_text("14 \u00d7 ProductSold").click()

        await timeline.get_by_role("link", name="Stock/S13").click()
        await page.get_by_role("link", name="ProductSold").click()
        await expect(timeline.locator("[aria-current]")).to_contain_text("ProductSold in Stock/S13")
        for name in ("Payment DEMO-0007", "parcel:DEMO-0007"):
            await page.get_by_label("Involved").get_by_role("link", name=name).click()
            await page.get_by_role("link", name="Whole story").click()
            await page.get_by_role("heading", name="PlaceOrder order:DEMO-0007").wait_for()

        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, {"tote": 1}, actor="ann")
        await expect(timeline.locator("tr.warn")).to_contain_text(["fulfillment/pack"])  # with no reload


async def test_an_id_is_found_as_a_whole_word_and_shown_as_text(url):
    found = [5001, "5001", ["a", {"b": "see #5001."}], {"5001": 2}, "ord_5001", "订单5001"]
    missed = [15001, 5001.5, "0.5001", "5001a", "0a1b2c3d-5001-7000-8000-0a1b2c3d4e5f"]
    odd = ['<i>"a\\b"', "100%", "Größe", "a\0b"]
    async with desk().connect(url) as bus, client(bus) as root:
        ids = [each.id for each in await bus.send_all(map(Note, found))]
        await bus.send_all(map(Note, missed))
        keyed = await bus.send(Note(key="stock:5001"), actor="ann")
        await bus.send(Note(), id="eu.5001.b")
        odd_ids = [each.id for each in await bus.send_all(map(Note, odd))]
        await bus.drain()

        assert await steps(root, " 5001 ") == [["eu.5001.b", keyed.id, *reversed(ids)]]
        assert await steps(root, keyed.id) == [[keyed.id]]
        for text, id in zip(odd[:3], odd_ids, strict=False):
            assert await steps(root, text) == [[id]]
        assert await steps(root, "b") == [[odd_ids[3], odd_ids[0], "eu.5001.b", ids[2]]]
        assert await steps(root, "value") == await steps(root, "\0") == [[]]
        assert "<i>" not in (await root.get("/console/search", params={"q": odd[0]})).text
        assert "With the actor ann" in words(await root.get("/console/search?q=ann"))
        for bad in ({"q": "x" * 501}, {"q": "a", "cursor": "x"}, {"q": "a", "before": "noon"}):
            assert (await root.get("/console/search", params=bad)).status_code == 422


async def test_steps_go_back_through_the_log_and_miss_nothing(url, monkeypatch):
    async with desk().connect(url) as bus, client(bus) as root:
        await bus.send(Note(), id="order:77")
        dead = await bus.send(Note("77", fails=True))
        await bus.drain()
        old = [each.id for each in await bus.send_all([Note(5001), Note(15001)] * 12)][::2]
        between = datetime.now(UTC)
        new = await bus.send(Note(5001), id="order:new")
        everything = [new.id, *reversed(old)]

        assert await steps(root, "5001") == [everything[:10], everything[10:]]
        assert await steps(root, "5001", before=between.isoformat()) == [everything[1:11], everything[11:]]
        for limit, value in (("STEP", 7), ("_MOST_CANDIDATES", 7), ("_STEP_BYTES", 300)):
            with monkeypatch.context() as patch:
                patch.setattr(search, limit, value)
                found = await steps(root, "5001")
            assert len(found) > 2 and [id for step in found for id in step] == everything, limit

        monkeypatch.setattr(search, "STEP", 2)
        monkeypatch.setattr(search, "_SAMPLE", 2)
        assert links(await root.get("/console/search?q=77"), "chains") == ["order:77", dead.id]


async def test_a_fold_hides_no_failure_and_a_long_chain_shows_its_end(url, monkeypatch):
    monkeypatch.setattr(chains, "_PAGE", 12)
    async with desk().connect(url) as bus, client(bus) as root:
        await bus.send_all([Spread(9, [4]), Spread(40, [25])], ids=["short", "long"])
        await bus.drain()
        short = await root.get("/console/chains/short")
        long = await pages(root, "chains/long")
        for unknown in ("nobody", "%00"):
            assert (await root.get(f"/console/chains/{unknown}")).status_code == 404

    assert "Needs repair: Note RuntimeError: <b>torn" in words(short) and "<b>" not in short.text
    assert re.search("8 \u00d7 Note .* Note desk.note dead RuntimeError.* Paid", words(short))
    assert re.search("12 \u00d7 Note .* left out here.* dead RuntimeError.* Paid", words(long[0]))
    assert len({id for page in long for id in links(page, "messages")}) == 43  # with CommandFailed


async def test_a_chain_that_began_elsewhere_has_the_message_that_brought_it(url):
    async with desk().connect(url) as bus, client(bus) as root:
        await bus.send(Spread(0), id="received")
        # As from a CloudEvent that has a correlationid and no causationid.
        sql(url, "UPDATE postroom.messages SET correlation_id = 'theirs:5001'")
        await bus.drain()

        assert re.search("Spread desk.spread .* Paid", words(await root.get("/console/chains/theirs:5001")))
        assert await steps(root, "5001") == [["received"]]


async def test_a_story_leads_to_its_workflow_and_back(url):
    async with trips.app.run(url) as bus, client(bus) as root:
        await bus.send(trips.BookTrip("trip-5001", seats=3), id="first")
        await bus.drain()
        results, story = await root.get("/console/search?q=5001"), await root.get("/console/chains/first")
        [run] = set(links(story, "workflows"))

        assert links(results, "workflows") == [run]
        assert re.search(
            "Unfinished: BookTrip its run 'trip-5001' waits for .*3 \u00d7 Reserve", words(story)
        )
        assert "first" in links(await root.get(f"/console/workflows/{run}"), "chains")
        paid = await bus.publish(trips.TripPaid("trip-5001"))
        await bus.wait("first")
        assert await steps(root, "trip-5001") == [["first", paid.id]]
        assert "Ended: BookTrip," in words(await root.get("/console/chains/first"))


def grow(url, first, last):
    """Adds messages: half in the chain "huge", and half with a chain, a stream and a saga of their own."""
    numbers = (
        f"WITH RECURSIVE numbers (n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})"
    )
    sent = "(SELECT created_at FROM postroom.messages WHERE id = 'huge')"
    sql(
        url,
        f"""{numbers} INSERT INTO postroom.messages
        (id, name, version, kind, payload, size, created_at,
            correlation_id, causation_id, stream, stream_version)
        SELECT 'm:' || n, 'Paid', 1, 'event', '{{}}', 2, {sent},
            CASE n % 2 WHEN 0 THEN 'huge' ELSE 'm:' || n END,
            CASE n % 2 WHEN 0 THEN 'huge' END, 'Order/' || n, 1 FROM numbers""",
    )
    sql(
        url,
        f"""{numbers} INSERT INTO postroom.process_states
        (collection, id, revision, version, status, data, correlation_id, updated_at)
        SELECT 'saga:Chase', '' || n, 1, 1, 'completed', '{{}}', 'm:' || n, {sent} FROM numbers""",
    )
    sql(
        url,
        f"""INSERT INTO postroom.outcomes (seq, delivery, handler, state, attempts, finished_at)
        SELECT seq, seq + 9, 'desk.paid', 'done', 1, {sent} FROM postroom.messages
        WHERE seq > (SELECT max(seq) FROM postroom.outcomes)""",
    )
    if not is_sqlite(url):
        sql(url, "ANALYZE")


@pytest.mark.no_schema
async def test_no_cost_grows_with_the_log_or_the_chain(url, monkeypatch):
    monkeypatch.setattr(search, "STEP", 100)
    monkeypatch.setattr(chains, "_PAGE", 60)
    async with desk().connect(url) as bus, client(bus) as root:

        async def show(path):
            assert links(await root.get(f"/console/{path}"), "(?:messages|chains)")

        await bus.send(Spread(0), id="huge")
        await bus.drain()
        costs, paths = [], ("search?q=501", "search?q=huge", "chains/huge", "messages/m:500")
        for first, last in ((1, 8_000), (8_001, 24_000)):
            grow(url, first, last)
            costs.append([await work_of(monkeypatch, partial(show, path)) for path in paths])

    assert all(large <= 1.2 * small for small, large in zip(*costs, strict=True)), costs


def test_the_axis_draws_a_long_pause_short():
    start = datetime(2030, 1, 1, tzinfo=UTC)

    def places(*seconds):
        moments = [start + timedelta(seconds=each) for each in seconds]
        return list(map(TimeAxis(moments).place, moments))

    assert places(0) == [0]
    assert places(0, 10, 20, 40) == [0, 25, 50, 100]
    assert places(0, 1, 86_401, 86_402) == [0, 41, 59, 100]
