"""The pages of workflows, schedules, limits, timers, views and erasing."""

import asyncio
import re
from dataclasses import dataclass
from decimal import Decimal
from html import unescape
from itertools import product
from typing import Annotated
from urllib.parse import urlencode

import pytest
from playwright.async_api import expect

from postroom import Event, Personal
from postroom.admin.erasure.eraser import Eraser
from postroom.admin.history import latest_actions
from postroom.views import browsing
from postroom.web.console.pages import erasure
from postroom.workflows import store, turns
from tests.support.bus import reaches
from tests.support.timings import set_timings
from tests.support.waiting import eventually
from tests.web.console import troubles
from tests.web.console.club import Enrolled, FeePaid, Join, Member, Print, Remind, club
from tests.web.console.support import client, target, words


@pytest.fixture
def prefix():
    return "/ops/post room"


async def actions(bus):
    return {(each.action, each.actor) for each in await latest_actions(bus._runtime.database, None, 20)}


async def test_an_operator_follows_cancels_and_compares_runs(url, browse):
    async with club().run(url) as bus:
        await bus.send_all([Join("old/<1>")])
        await bus.drain()
    async with club(row="B").run(url) as bus, browse(bus) as page:
        await bus.send_all([FeePaid("old/<1>"), Join("ann", seats=5)])
        await bus.drain()
        await page.goto("workflows")
        await page.get_by_role("link", name="old/<1>").click()
        await expect(page.locator(".comparison del")).to_have_text('"row": "A"')
        await expect(page.locator(".comparison ins")).to_have_text('"row": "B"')
        await expect(page.locator(".comparison .hint").first).to_have_text("the 1st such step in branch 1")
        await page.get_by_role("link", name="See the dead letter").click()
        await expect(page.get_by_role("button", name="Retry").first).to_be_visible()

        await page.goto("workflows/club.join?status=running")
        await expect(page.locator("tbody tr")).to_contain_text(["5 of 6 done, 1 rejected"])
        await page.get_by_role("link", name="ann").click()
        await expect(page.locator("#run .log").first).to_contain_text("the event FeePaid")
        await expect(page.locator(".timeline tr.open")).to_have_count(2)
        await page.get_by_role("link", name="Failed 1").click()
        await expect(page.locator(".timeline tbody tr")).to_contain_text(["Seat 3 is taken."])
        await page.get_by_label("Reason").fill("She has left.")
        await page.get_by_role("button", name="Cancel the run").click()
        await expect(page.locator("h1")).to_contain_text("cancelled")
        await expect(page.locator(".timeline tbody tr", has_text="undo")).to_have_count(4)
        await expect(page.locator(".timeline tbody tr", has_text="withdrawn")).to_have_count(2)
        await expect(page.locator(".timeline")).to_contain_text("by root")


async def test_an_operator_steers_schedules_timers_and_running_commands(url, browse):
    async with club().run(url) as bus, browse(bus) as page:
        await bus.schedules.set("nightly", Remind("all"), every=7200, missed="skip")
        await page.goto("schedules")
        await page.get_by_role("button", name="Pause").click()
        await page.get_by_role("button", name="Trigger").click()
        await expect(page.get_by_role("status")).to_contain_text("Sent the message")
        record = await bus.schedules.get("nightly")
        assert record.paused and (await bus.wait(record.last_id)).status == "done"
        await page.get_by_role("button", name="Resume").click()
        await expect(page.locator("tbody tr")).to_contain_text([re.compile(r"then in 3 h.*done", re.DOTALL)])

        timer = await bus.send(Remind("ann"), delay=3600, timer="ann/\n<1>")
        await page.goto("timers")
        await page.get_by_role("button", name="Cancel").click()
        await expect(page.get_by_text("No named timers")).to_be_visible()
        assert (await bus.outcome(timer)).status == "cancelled"

        first, second, third = await bus.send_all([Print("north")] * 3)
        await reaches(bus, first, "running")
        await page.goto("limits")
        await page.get_by_role("link", name="printer").click()
        cells = page.get_by_label("Use and waiters").locator("td")
        await expect(cells).to_contain_text(["north", "1 of 1", "2", "Print"])
        await cells.nth(1).get_by_role("link").click()
        await page.get_by_label("Reason").fill("Paper jam.")
        await page.get_by_role("button", name="Abort the command").click()
        await expect(page.get_by_role("status")).to_contain_text("Aborted")
        assert (await bus.outcome(first)).status == "cancelled"
        await reaches(bus, second, "running")
        assert await actions(bus) >= {
            (each, "root") for each in ("pause", "trigger", "resume", "cancel", "abort")
        }
        for each in (third, second):
            await bus.abort(each)


async def test_an_operator_finds_a_person_and_erases_the_subject_of_the_dry_run(url, browse, monkeypatch):
    app = club()
    set_timings(app, monkeypatch, erasure_interval=0.05)
    async with app.run(url) as bus:
        fees = {"ann": "9.50", "bob": "100", "cy": "20"}
        await bus.send_all([Enrolled(id, f"{id}@example.com", Decimal(fee)) for id, fee in fees.items()])
        await bus.drain()
    async with app.connect(url) as bus, browse(bus) as page:
        await page.goto("views")
        await page.get_by_role("link", name="Member").click()
        await page.get_by_label("Where").select_option("fee")
        await page.get_by_label("Operator").select_option(label="is over")
        await page.get_by_label("Value").fill("9.5")
        await page.get_by_label("Sort by").select_option("fee")
        await page.get_by_role("button", name="Show").click()
        await expect(page.locator("tbody a")).to_have_text(["cy", "bob"])
        await page.get_by_role("link", name="bob").click()
        await expect(page.locator("#document")).to_contain_text("bob@example.com")

        await page.goto("erase")
        await page.get_by_label("Kind").select_option("person")
        await page.get_by_label("Subject's id").fill("bob")
        await page.get_by_role("button", name="Dry run").click()
        await expect(page.get_by_label("What would change")).to_contain_text("replace 2 values")
        await page.get_by_label("Subject's id").fill("ann")
        await page.get_by_role("button", name="Erase this subject").click()
        await expect(page.get_by_label("This erasure")).to_contain_text("under way")
        await expect(page.get_by_text("No worker of this app")).to_be_visible()
    async with app.run(url) as bus, client(bus) as root:  # the server that took the request is gone

        async def is_erased():
            return ">erased<" in (await root.get("/console/erase?kind=person&id=bob")).text

        await eventually(is_erased, interval=0.1)
        kept = [each.id for each in await bus.views.find(Member) if "@example.com" in each.email]
        assert kept == ["ann", "cy"] and ("erase", "root") in await actions(bus)


async def test_an_action_spares_what_has_changed_since_its_page(url):
    async with club().run(url) as bus, client(bus) as root:
        await bus.send(Remind("ann"), delay=3600, timer="ann")
        await bus.cancel(await bus.send(Remind("bob"), delay=3600, timer="bob"))
        shown = target(await root.get("/console/timers"), "Cancel")
        await bus.send(Remind("ann"), delay=7200, timer="ann")
        assert "set again" in (await root.post(shown)).text and not await actions(bus)
        assert "Cancelled" in (await root.post(target(await root.get("/console/timers"), "Cancel"))).text
        [action] = await latest_actions(bus._runtime.database, None, 20)
        assert (action.action, action.subject, action.actor) == ("cancel", "timer/ann", "root")

        await bus.send(Join("ann"), id="join")
        await bus.drain()
        form = {"workflow": "club.join", "reason": "no"}
        assert (
            "this is a new one"
            in (await root.post("/console/workflows/ann/cancel?command=old", data=form)).text
        )
        await bus.publish(FeePaid("ann"))
        assert (await bus.wait("join")).status == "done"
        ended = (await root.post("/console/workflows/ann/cancel?command=join", data=form)).text
        assert "had already ended" in ended and ">received<" in ended and ">withdrawn<" in ended
        assert "had already ended" in (await root.post("/console/messages/join/abort")).text


async def test_a_page_of_steps_reads_only_its_own_part_of_the_history(sqlite_url, monkeypatch):
    monkeypatch.setattr(turns, "_MOST_SENT", 20)
    monkeypatch.setattr(store, "_PAGE_LENGTH", 1000)
    read, load = [], store.load_numbered_pages

    async def counting(documents, head, numbers):
        read.extend(numbers)
        return await load(documents, head, numbers)

    async with club().run(sqlite_url) as bus, client(bus) as root:

        async def steps(**query):
            read.clear()
            response = await root.get("/console/workflows/ann", params={"workflow": "club.join", **query})
            return re.findall(r'"hint">([\d,]+)\. .*?"badge \w*">(\w+)', response.text, re.DOTALL)

        await bus.send(Join("ann", seats=500))
        await bus.drain()
        monkeypatch.setattr(store, "load_numbered_pages", counting)
        assert await steps(steps="failed") == [("3", "rejected")]
        pages = len(set(read))
        assert await steps(cursor=200) == [(str(number), "done") for number in range(199, 299)]
        assert len(read) < pages / 3
        assert await steps(steps="pending") == [("501", "waiting"), ("502", "waiting")]
        await bus.publish(FeePaid("ann"))
        await bus.drain()
        assert await steps(cursor=502) == [("501", "received"), ("502", "withdrawn")]
        assert len(read) < 5


async def test_a_views_page_reads_a_bounded_number_of_documents(url, monkeypatch):
    monkeypatch.setattr(browsing, "MOST_READ", 60)
    async with club().run(url) as bus, client(bus) as root:
        towns = {130: "York"}
        await bus.send_all(
            Enrolled(f"p{n:03}", "a@b.c", Decimal(n), towns.get(n, "Bath")) for n in range(140)
        )
        await bus.drain()

        async def pages(query):
            found, address = [], f"/console/views/Member?{query}"
            while address:
                text = (await root.get(address)).text
                found.append(re.findall(r">(p\d+)</a>", text))
                address = "".join(re.findall(r'rel="next" href="([^"]+)"', text)).replace("&amp;", "&")
            return found

        between = "field=fee&operator=__gt&value=58&field=fee&operator=__lt&value=61"
        assert await pages(between) == [["p059"], ["p060"], []]
        assert await pages("field=town&operator=&value=York") == [["p130"]]
        assert [len(each) for each in await pages("order=town")] == [50, 50, 40]
        for query, problem in {
            "order=fee": "Sorting these would read over 60 documents",
            "field=visits&operator=&value=many": "Give a value of its type",
            "field=vists&operator=&value=1": "has no field",
        }.items():
            response = await root.get(f"/console/views/Member?{query}")
            assert response.status_code == 422 and problem in response.text


async def test_a_long_dry_run_goes_on_in_the_background(sqlite_url, browse, monkeypatch):
    may_end, search = asyncio.Event(), Eraser._search

    async def slow_search(*arguments, **options):
        await may_end.wait()
        await search(*arguments, **options)

    monkeypatch.setattr(Eraser, "_search", slow_search)
    monkeypatch.setattr(erasure, "_BRIEF", 0)
    app, subject = club(), {"kind": "person", "id": "a/ é<b>"}
    async with app.connect(sqlite_url) as bus, browse(bus) as page, client(bus) as root:
        await bus.publish(Enrolled(subject["id"], "ann@example.com"))
        await bus.drain()
        started = await root.post("/console/erase/dry-run", data=subject)
        assert (await root.post("/console/erase/dry-run", data=subject)).url == started.url
        await page.goto(f"erase/dry-run?{started.url.query.decode()}")
        await expect(page.get_by_label("Progress")).to_contain_text("has read 2 rows")
        await expect(page.get_by_role("button", name="Erase this subject")).to_have_count(0)
        may_end.set()
        await expect(page.get_by_label("What would change")).to_contain_text("“a/ é<b>”")
        await expect(page.get_by_label("What would change")).to_contain_text("replace 2 values")

        async with app.connect(sqlite_url) as other, client(other) as elsewhere:
            assert "does not have that dry run" in words(await elsewhere.get(started.url))
            assert (await elsewhere.get(started.url, headers={"X-Refresh": "1"})).status_code == 204
        may_end.clear()
        await root.post("/console/erase/dry-run", data=subject)
    assert not [task for task in asyncio.all_tasks() if task.get_name() == "postroom dry run"]


async def test_a_kind_that_is_marked_in_a_quoted_annotation_is_offered(sqlite_url):
    @dataclass
    class Visited(Event):
        guest: str
        name: "Annotated[str, Personal('club guest', by='guest')]"

    async with club().connect(sqlite_url) as bus, client(bus) as root:
        assert '<option value="club guest"' in (await root.get("/console/erase")).text


async def test_odd_ids_lead_to_their_pages_and_stay_text(url):
    ids = ["a/b", "a/cancel", " é 日本 ", "..", "50%2F+?#&", "<img src=x>"]
    app = club()
    app.include(troubles.app)
    async with app.connect(url) as bus, client(bus) as root:
        for id in ids:
            await bus.send(Join(id), id=id)
            await bus.send_all([Enrolled(id, "a@b.c", town=id), troubles.Opened(id)])
            await bus.send(Remind(id), delay=3600, timer=id)
        await bus.drain()
        lists = ["workflows/club.join", "sagas?saga=Claim", "views/Member", "timers", "messages?q=Join"]
        lists += [f"search?{urlencode({'q': id})}" for id in ids]
        addresses = {f"/console/{each}" for each in lists}
        for address in list(addresses):
            page = (await root.get(address)).text.partition("<main")[2]
            addresses.update(map(unescape, re.findall(r'href="(/[^"]+)"', page)))
        headings = set()
        for address in addresses:
            response = await root.get(address)
            assert response.status_code == 200 and "<img src=x>" not in response.text, address
            heading = re.search("<h1.*?</h1>", response.text, re.DOTALL)[0]
            headings.add(unescape(re.sub("<[^>]*>", "", heading)))
    for name, id in product(("club.join", "Claim", "Member"), ids):
        assert any(f"{name} {id}" in heading for heading in headings), (name, id)
