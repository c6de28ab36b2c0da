import re
from dataclasses import dataclass
from decimal import Decimal
from html import unescape
from urllib.parse import quote

from playwright.async_api import expect

from postroom import App, Command, Retry
from postroom.admin import messages as admin_messages
from tests.support import eventually
from tests.support.apps.admin_shop import Place, Shop, reaches
from tests.web.console.support import client, words


@dataclass
class Pay(Command):
    units: int
    price: Decimal
    note: str


async def listed(root, path, **params):
    """The ids of the messages that tables link to, on all pages."""
    response, ids = await root.get(path, params=params), []
    while True:
        ids += re.findall(r'<a class="text" href="/console/messages/([^"#]+)"', response.text)
        if not (following := re.search(r'rel="next" href="([^"]+)"', response.text)):
            return ids
        response = await root.get(unescape(following[1]))


async def test_a_message_is_shown_exactly_and_as_text(url):
    app, id = App("till"), "a/b?c #<i>"

    @app.handler(retry=Retry(2, delay=0.001))
    async def pay(command: Pay):
        raise ValueError(command.note)

    async with app.run(url) as bus, client(bus) as root:
        await bus.send(Pay(2**63 - 1, Decimal("0.10"), "<b>x</b>"), id=id, actor="<u>ann")
        await bus.drain()
        response = await root.get(f"/console/messages/{quote(id, safe='')}")
        assert (await root.get("/console/messages", params={"q": f" {id} "})).url == response.url
        for unknown in ("nobody", "%00", "x" * 999):
            assert (await root.get(f"/console/messages/{unknown}")).status_code == 404

    text = words(response)
    assert '{ "units": 9223372036854775807, "price": "0.10", "note": "<b>x</b>" }' in text
    assert "Actor<u>ann" in text
    assert re.findall(r"Attempt (\d) failed", text) == ["2", "1"]
    assert text.count("raise ValueError(command.note)") == 2
    assert not re.search("<[biu]>", response.text)


async def test_the_root_cause_is_found_through_long_lines(url, monkeypatch):
    monkeypatch.setattr(admin_messages, "_MAX_FOLLOWED", 3)
    shop = Shop()
    shop.broken.add("place A")
    line = [Place(f"C{number}", ["jug"]) for number in range(60)]
    chain = [Place("D", ["jug", "1"]), Place("E", ["1", "2"]), Place("F", ["2", "3"]), Place("G", ["3"])]
    async with shop.app(place={"hold_keys": True}).run(url) as bus, client(bus) as root:
        sent = await bus.send_all([Place("A", ["cup"]), Place("B", ["cup", "jug"]), *line, *chain])
        dead = await reaches(bus, sent[0], "dead")
        await reaches(bus, sent[-1], "waiting")
        ahead = await reaches(bus, sent[60], "waiting")
        text = words(await root.get(f"/console/messages/{sent[61].id}"))
        cut = words(await root.get(f"/console/messages/{sent[-1].id}"))

    assert f"waits for key 'jug' behind delivery {ahead.id}" in text
    assert re.search(r"Root cause: sales.place on \S*Place dead .* RuntimeError: cannot place A", text)
    assert "This delivery waits for the key jug with 60 ahead" in text
    assert f"That one waits for the key cup with 1 ahead. First in line is delivery {dead.id}." in text
    assert "The chain goes on at" in cut
    assert "Root cause" not in cut


async def test_a_wait_by_after_leads_to_the_paused_handler(url):
    async with Shop().app().run(url) as bus, client(bus) as root:
        await bus.admin.pause("billing.charge")
        receipt = await bus.send(Place("A"))
        ship = await reaches(bus, receipt, "waiting", "shipping.ship")
        text = words(await root.get(f"/console/messages/{ship.envelope.id}"))
        first = words(await root.get(f"/console/messages/{receipt.id}"))

    assert re.search("Root cause: billing.charge .* billing.charge is paused. This delivery runs after", text)
    assert re.search("shipping.ship waiting .*runs after billing.charge", first.partition("Timeline")[2])


async def test_search(url, monkeypatch):
    async with Shop().app().connect(url) as bus, client(bus) as root:

        async def found(q, by=""):
            return await listed(root, "/console/messages", q=q, by=by)

        assert "No messages yet" in words(await root.get("/console/messages"))
        done = await bus.send(Place("A", ["cup", "k" * 3000]), actor="ann")
        await bus.drain()
        place, charge, _ = await bus.admin.trace(done)
        many = await bus.send_all([Place(str(number), ["cup"]) for number in range(55)], actor="bob")
        await bus.drain()
        late = await bus.send(Place("late"), delay=3600)
        new = await bus.send(Place("new"))
        bobs = [each.id for each in reversed(many)]

        assert len(await found("")) == 114
        assert await found(done.id, "correlation") == [charge.envelope.id, done.id]
        assert await found("bob") == await found("bob", "actor") == bobs
        named = await found(place.envelope.name)
        assert (set(named[:2]), named[2:]) == ({new.id, late.id}, [*bobs, done.id])
        assert await found("cup") == [*bobs, done.id]
        assert await found("k" * 3000, "key") == [done.id]
        assert await found("cup", "name") == await found("%") == await found("\0") == []
        monkeypatch.setattr(admin_messages, "RECENT", 2)
        assert await found("cup", "key") == []
        for bad in ({"by": "colour"}, {"cursor": "-1"}, {"cursor": "9" * 30}):
            assert (await root.get("/console/messages", params=bad)).status_code == 422


async def test_an_operator_finds_and_repairs_what_blocks_a_message(browse, sqlite_url):
    shop = Shop()
    shop.broken.add("place A")
    async with shop.app(place={"hold_keys": True}).run(sqlite_url) as bus, browse(bus) as page:
        sent = await bus.send_all([Place("A", ["cup"]), Place("B", ["cup", "jug"]), Place("C", ["jug"])])
        await reaches(bus, sent[0], "dead")
        await reaches(bus, sent[2], "waiting")
        await page.goto("messages")
        await page.get_by_label("Search").fill("jug")
        await page.keyboard.press("Enter")
        await page.get_by_role("heading", name="With the key jug").wait_for()
        await page.get_by_role("row").get_by_role("link").first.click()

        cause = page.get_by_role("region", name="Root cause")
        await expect(cause).to_contain_text("RuntimeError: cannot place A")
        await cause.get_by_role("link", name="sales.place on").click()
        await expect(page.get_by_text("Traceback")).to_be_visible()
        shop.broken.clear()
        await page.get_by_role("button", name="Retry").press("Enter")
        await expect(page.get_by_role("status")).to_contain_text("Retrying delivery")
        await expect(page.get_by_role("definition").filter(has_text="by root")).to_be_visible()
        await eventually(lambda: shop.placed() == ["A", "B", "C"])
