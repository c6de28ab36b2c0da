from html import escape
from urllib.parse import urlencode

from playwright.async_api import expect

from postroom import App, RoutingSlip
from tests.support.apps.mill import ODD, Grind, app, bag, taste
from tests.web.console.support import client, target


async def test_nodes_lead_to_their_pages_and_counts_follow(sqlite_url, browse):
    async with app.connect(sqlite_url) as bus, browse(bus) as page:
        await page.goto("flowchart")
        await expect(page.locator(".label", has_text=ODD)).to_be_visible()
        await expect(page.locator(".label").first).to_have_css("text-anchor", "middle")
        await bus.send(Grind(0))
        await bus.drain()
        await page.get_by_role("link", name="1 dead").press("Enter")
        await page.wait_for_url("**/console/dead-letters?handler=mill.grind")


async def test_every_link_answers_and_only_admins_see_it(sqlite_url):
    async with app.connect(sqlite_url) as bus, client(bus) as root, client(bus, "ann") as ann:
        assert (await ann.get("/console/flowchart")).status_code == 403
        html = (await root.get("/console/flowchart")).text
        links = {part.partition('"')[0] for part in html.split('class="body" href="')[1:]}
        assert len(links) > 5
        assert {link for link in links if (await root.get(link)).status_code != 200} == set()


async def test_a_node_leads_to_its_own_part_of_a_list(sqlite_url):
    async with app.connect(sqlite_url) as bus, client(bus) as root:
        await bus.slips.start({}, RoutingSlip([bag, taste]))
        await bus.drain()
        chart = (await root.get("/console/flowchart")).text

        async def follow(path, **params):
            assert escape(f"/console/{path}?{urlencode(params)}") in chart
            return (await root.get(f"/console/{path}", params=params)).text

        assert 'class="card work"' in await follow("worklist", uri=taste.uri)
        assert "No work matches" in (await root.get("/console/worklist", params={"uri": bag.uri})).text
        assert 'href="/console/messages/' in await follow("messages", by="name", q=bag.uri)
        assert (await follow("handlers", name="Sacks")).count(">Pause<") == 1
        pause = target(await root.get("/console/handlers", params={"name": ODD}), "Pause")
        paused = (await root.post(pause, data={"name": ODD})).text
        assert (paused.count(">Resume<"), paused.count(">Pause<"), ODD in paused) == (1, 0, False)


async def test_an_empty_app(sqlite_url):
    async with App("bare").connect(sqlite_url) as bus, client(bus) as root:
        assert "Nothing to draw" in (await root.get("/console/flowchart")).text
