import re
from html import unescape

import pytest
from playwright.async_api import expect

from postroom.admin import dead_letters
from postroom.demo import app
from postroom.storage import queue
from postroom.web.console.shown import pack_shown
from tests.support.apps.admin_shop import Place, Shop, actions, handler_status, reaches
from tests.web.console.support import client, press


async def test_a_group_is_settled_apart_from_other_errors_and_later_letters(url, monkeypatch):
    monkeypatch.setattr(dead_letters, "_BATCH", 2)
    shop, odd = Shop(), "<b>\n" + "é" * 400
    shop.broken |= {f"place {odd}", "place B", "place C", "charge D"}
    async with shop.app().connect(url) as bus, client(bus) as root:
        assert "No dead letters" in (await root.get("/console/dead-letters")).text
        await bus.send_all([Place(order) for order in (odd, "B", odd, "C", odd, "D", "B")])
        await bus.drain()
        shown = await root.get("/console/dead-letters")
        await bus.send(Place(odd))
        await bus.drain()
        shop.broken.clear()

        assert "<b>" not in shown.text
        assert "Retrying 3 dead letters." in (await press(root, shown, "Retry 3")).text
        await bus.drain()
        assert shop.placed() == ["D", odd, odd, odd]
        answer = (await press(root, shown, "Discard all 6")).text
        assert "Discarded 3 dead letters" in answer and "3 dead letters were retried by root" in answer
        assert [each.message["order"] for each in await bus.admin.dead_letters()] == ["D", odd]

    assert [(action, actor) for action, _, actor in actions(url)] == [
        *[("retry", "root")] * 3,
        *[("discard", "root")] * 3,
    ]


@pytest.mark.parametrize("verb", ["Retry", "Discard"])
async def test_a_button_leaves_what_died_after_its_page_was_shown(url, verb):
    shop = Shop()
    shop.broken.add("place A")
    async with shop.app().connect(url) as bus, client(bus) as root:
        await bus.send_all([Place("A")] * 4)
        await bus.drain()
        older, again, *seen = [each.id for each in await bus.admin.dead_letters()]
        await bus.admin.retry(older)
        shown = await root.get("/console/dead-letters")
        database = bus._runtime.database
        [ticket] = (await dead_letters.read_tickets(database, [int(again)])).values()
        await bus.admin.retry(again, actor="ann")
        await bus.drain()
        assert len(await bus.admin.dead_letters()) == 4

        answer = await press(root, shown, f"{verb} 3")

        assert f"The rest was left alone: delivery {again} was retried by ann" in answer.text
        # The write checks too, for a death between the console's look and its write.
        assert not await queue.discard(database, [int(again)], None, [ticket])
        assert not (
            await queue.retry(database, [int(again)], None, out_of_order=True, tickets=[ticket])
        ).retried
        assert [each.id for each in await bus.admin.dead_letters()] == [older, again]
    assert [subject for _, subject, actor in actions(url) if actor == "root"] == seen


async def test_a_button_for_part_of_a_large_group_says_so(sqlite_url, monkeypatch):
    monkeypatch.setattr(dead_letters, "MOST_SHOWN", 2)
    shop = Shop()
    shop.broken.add("place A")
    async with shop.app().connect(sqlite_url) as bus, client(bus) as root:
        sent = await bus.send_all([Place("A")] * 3)
        await bus.drain()
        await press(root, await root.get("/console/dead-letters"), "Discard 2 of 3")
        assert [each.envelope.id for each in await bus.admin.dead_letters()] == [sent[2].id]


async def test_groups_and_their_letters_page(url):
    shop, orders = Shop(), ["same"] * 52 + [str(number) for number in range(51)]
    shop.broken |= {f"place {order}" for order in orders}
    async with shop.app().connect(url) as bus, client(bus) as root:
        await bus.send_all([Place(order) for order in orders])
        await bus.drain()

        for params in ({}, {"handler": "sales.place", "error": "RuntimeError: cannot place same"}):
            first = (await root.get("/console/dead-letters", params=params)).text
            second = (await root.get(unescape(re.search(r'rel="next" href="([^"]+)"', first)[1]))).text
            assert [each.count('class="heading letter"') for each in (first, second)] == [50, 2]
            assert 'rel="next"' not in second


async def test_bad_or_repeated_changes_are_refused(sqlite_url):
    shop = Shop()
    shop.broken.add("place A")
    async with shop.app().run(sqlite_url) as bus, client(bus) as root, client(bus, "ann") as ann:
        dead = await reaches(bus, await bus.send(Place("A")), "dead")
        shown = await root.get("/console/dead-letters")

        assert (await press(ann, shown, "Discard")).status_code == 403
        assert "Discarded delivery" in (await press(root, shown, "Discard")).text
        again = await press(root, shown, "Retry")
        assert again.url == shown.url
        assert f"Nothing was changed: delivery {dead.id} was discarded by root" in again.text
        for damaged in ("x", "é", pack_shown({1: 1})[:-4], pack_shown({2**63: 1})):
            assert (
                await root.post("/console/dead-letters/retry", data={"shown": damaged})
            ).status_code == 422
        gone = await root.post("/console/handlers/pause", data={"name": "gone", "_back": "/console/handlers"})
        assert gone.url.path == "/console/handlers" and "has a handler &#39;gone" in gone.text
        for path, status in [
            ("dead-letters/retry", 400),
            ("handlers/pause", 404),
            ("handlers/rebuild", 404),
        ]:
            assert (await root.post(f"/console/{path}")).status_code == status

    assert actions(sqlite_url) == [("discard", dead.id, "root")]


async def test_pause_resume_and_rebuild_are_recorded(url):
    async with app.connect(url) as bus, client(bus) as root:
        await bus.drain()
        status = await bus.admin.status()
        handler, view = status.handlers[0].name, status.read_models[0].name

        assert ">Resume<" in (await root.post("/console/handlers/pause", data={"name": handler})).text
        assert (await handler_status(bus, handler)).paused
        assert ">Resume<" not in (await root.post("/console/handlers/resume", data={"name": handler})).text
        shown = (await root.post("/console/handlers/rebuild", data={"name": view})).text

    assert "building: 0 to go" in shown
    assert f"Pause {handler}</td>" in shown
    assert actions(url) == [
        ("pause", handler, "root"),
        ("resume", handler, "root"),
        ("rebuild", view, "root"),
    ]


async def test_an_operator_retries_one_dead_letter_and_discards_the_rest(browse, sqlite_url):
    shop = Shop()
    shop.broken.add("place A")
    async with shop.app().run(sqlite_url) as bus, browse(bus) as page:
        sent = await bus.send_all([Place("A")] * 3)
        await bus.drain()
        shop.broken.clear()
        await page.get_by_role("navigation").get_by_role("link", name="Dead letters").click()
        await page.get_by_role("link", name="RuntimeError: cannot place A").click()
        await page.get_by_role("button", name="Retry", exact=True).first.click()
        await expect(page.get_by_role("heading", level=1)).to_contain_text("2 dead letters")
        await reaches(bus, sent[0], "done")
        await page.get_by_role("button", name="Discard all").click()
        await expect(page.get_by_text("No dead letters are left")).to_be_visible()

    assert shop.placed() == ["A"]


async def test_a_retry_out_of_order_is_explained_and_can_be_insisted_on(browse, sqlite_url):
    shop = Shop()
    shop.broken.add("place A")
    async with shop.app().run(sqlite_url) as bus, browse(bus) as page:
        sent = await bus.send_all([Place("A", ["<b>cup"]), Place("A", ["jug"]), Place("B", ["<b>cup"])])
        await bus.drain()
        shop.broken.clear()
        await page.get_by_role("navigation").get_by_role("link", name="Dead letters").click()
        await page.get_by_role("button", name="Retry 2").click()
        await expect(page.get_by_role("alert")).to_contain_text("key '<b>cup' has committed")
        await reaches(bus, sent[1], "done")
        await reaches(bus, sent[0], "dead")
        await page.get_by_role("button", name="Retry out of order").click()
        await reaches(bus, sent[0], "done")
