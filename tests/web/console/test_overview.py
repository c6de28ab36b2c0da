import signal
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import islice
from subprocess import PIPE

import pytest
from playwright.async_api import expect

from postroom import App, Command
from postroom.admin.history import read_history
from tests.support import web as support
from tests.support.waiting import eventually
from tests.web.console.support import client
from tests.web.shop import Misbehave, Order, Private, app


@pytest.mark.parametrize("count", [5, 600])
async def test_history_shows_a_backlog_that_has_since_been_worked_off(url, count):
    now = datetime(2031, 1, 1, 12, 0, 30, tzinfo=UTC)

    async with app.connect(url) as bus:
        database = bus._runtime.database
        database.clock = lambda: now
        empty = await read_history(database, 60)
        assert (sum(empty.sent), sum(empty.backlog), empty.oldest) == (0, 0, None)
        await bus.admin.pause("shop.private")
        receipts = await bus.send_all([Private() for _ in range(count)])
    now += timedelta(minutes=10)
    async with app.run(url) as bus:
        database = bus._runtime.database
        database.clock = lambda: now
        waiting = await read_history(database, 60)
        assert waiting.backlog == [0] * 49 + [count] * 11
        assert (waiting.oldest.id, waiting.oldest.name) == (receipts[0].id, "Private")
        await bus.admin.resume("shop.private")

        async def is_drained():
            return not (await bus.admin.status()).backlog

        await eventually(is_drained)
        about = pytest.approx(count, rel=0.05)
        history = await read_history(database, 60)
        assert history.sent == [0] * 49 + [count] + [0] * 10
        assert history.backlog == [0] * 49 + [about] * 10 + [0]
        assert history.handled == [0] * 59 + [about]
        assert history.estimated == (count > 64)
        short = await read_history(database, 5)  # they were sent before its start
        assert (sum(short.sent), short.backlog[0], short.handled[-1]) == (0, about, about)


async def test_it_names_what_no_worker_takes(sqlite_url):
    @dataclass
    class Strange(Command, name="<b>strange"):
        pass

    old = App("old")

    @old.handler
    async def gone(command: Strange):
        pass

    async with old.connect(sqlite_url) as sender, client(sender) as root:
        await sender.send(Strange())
        alone = (await root.get("/console")).text
        assert "no worker is running" in alone and "Unknown names" not in alone
        async with app.run(sqlite_url):
            html = (await root.get("/console/")).text
        unknown, orphans = html.split("Unknown names")[1].split("Orphaned handlers")
        assert "1 message is unknown to every worker" in html and "old.gone has work but no worker" in html
        assert "&lt;b&gt;strange" in unknown and "old.gone" in orphans
        assert "/console/messages?by=name&amp;q=%3Cb%3Estrange" in unknown
        assert (await root.get("/console/?span=year")).status_code == 422


@pytest.mark.parametrize("prefix", ["/ops"])
async def test_it_updates_by_itself_and_leaves_the_focus(sqlite_url, browse):
    async with app.run(sqlite_url) as bus, browse(bus) as page:
        dead = page.locator(".tile", has_text="Dead letters")
        await dead.focus()
        await bus.send_all([Misbehave("crash"), Order(Decimal(1))])
        await expect(dead.locator("strong")).to_have_text("1")
        await expect(dead).to_be_focused()


async def test_the_demo_serves_its_shop_with_work_to_do(spawn, sqlite_url, tmp_path):
    orders = tmp_path / "orders.csv"
    orders.write_text("InvoiceNo,StockCode,Quantity,UnitPrice\n1,LAMP,2,19.95\n")
    options = ["--serve", "--manual", "--json", "--port", 0, "--orders", orders, "--db", sqlite_url]
    demo = spawn("-m", "postroom", "demo", *options, env={"POSTROOM_TOKENS": ""}, stdout=PIPE, stderr=PIPE)
    token, base, console = (demo.stdout.readline().split()[-1] for _ in range(3))
    assert '"waiting": 1' in demo.stdout.readline()
    lines = (line for line in demo.stderr if line.startswith("The token of"))
    staff = {line.split("'")[1]: line.split()[-1] for line in islice(lines, 4)}
    async with support.client(base) as http:
        for actor, count in {"picker-1": 1, "picker-2": 1, "packer-1": 0, "support-1": 0}.items():
            page = await http.get("/worklist", headers={"Authorization": f"Bearer {staff[actor]}"})
            assert len(page.json()["items"]) == count
        http.headers["Authorization"] = f"Bearer {token}"
        assert "1 held" in (await http.get(console)).text
        [item] = (await http.get("/worklist")).json()["items"]
        done = await http.post(f"/worklist/{item['id']}/complete", json={"tote": 1}, headers=support.WAIT)
        assert done.status_code == 200, done.text
    demo.send_signal(signal.SIGINT)
    _, errors = demo.communicate()
    assert (demo.returncode, "Traceback" in errors) == (0, False), errors
