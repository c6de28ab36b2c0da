"""The pages of sagas, streams and slips, over HTTP."""

import re
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import quote, urlsplit

import pytest

from postroom import (
    Aggregate,
    App,
    Context,
    Event,
    Hold,
    Reject,
    RoutingSlip,
    Saga,
    applies,
    handles,
    starts,
)
from tests.web.console.support import client, following

ID = "a/<b> ?#/cancel"
IN_PATH = quote(ID, safe="")


@dataclass
class TabCharged(Event):
    tab: str
    amount: Decimal


@dataclass
class TabOverdue(Event):
    pass


@dataclass
class TabBalance(Aggregate):
    total: Decimal = Decimal(0)

    @applies
    def charged(self, event: TabCharged) -> None:
        self.total += event.amount


@dataclass
class Tab(Saga):
    charges: int = 2**70

    @starts(by="tab")
    async def charged(self, event: TabCharged, ctx: Context) -> None:
        self.charges += 1
        ctx.timeout(TabOverdue(), delay=3600)

    @handles
    async def overdue(self, event: TabOverdue) -> None:
        self.complete()


@pytest.fixture
async def bus(url):
    app = App("bar")
    app.saga(Tab)

    @app.activity("app://pour")
    async def pour(document: dict) -> None:
        document["poured"] = document.get("poured", 0) + 1

    @pour.undo
    async def unpour(document: dict) -> None:
        document["poured"] -= 1

    @app.activity("app://serve")
    async def serve(document: dict) -> Hold:
        return Hold(title="Serve")

    @app.activity("app://spill")
    async def spill(document: dict) -> None:
        raise Reject("<i>wet</i>")

    async with app.connect(url) as bus:
        yield bus


def steps(page):
    return re.findall(r'Step \d+</span><span class="badge[^>]*>([^<]+)', page)


async def test_a_saga_shows_its_state_history_and_timers_and_is_cancelled(bus):
    receipts = await bus.send_all([TabCharged(ID, Decimal(1)) for _ in range(51)])
    others = await bus.send_all([TabCharged(f"z{n:02}", Decimal(1)) for n in range(50)])
    await bus.drain()
    waiting = await bus.publish(TabCharged(ID, Decimal(1)))
    await bus.admin.pause("Tab")
    await bus.drain()
    path = f"/console/sagas/{IN_PATH}"
    async with client(bus) as root:
        listed = (await root.get("/console/sagas?status=running")).text
        assert ">51 Tab<" in listed and path in listed and "z49" not in listed
        assert "z49" in (await root.get(following(listed))).text
        shown = (await root.get("/console/sagas", params={"id": ID})).text
        assert str(2**70 + 51) in shown and "TabOverdue" in shown and waiting.id in shown
        assert [f"messages/{each.id}" in shown for each in (*receipts[:2], receipts[-1], others[0])] == [
            0,
            1,
            1,
            0,
        ]
        assert receipts[0].id in (await root.get(following(shown))).text
        cancelled = (await root.post(f"{path}/cancel", data={"saga": "Tab"})).text
        assert "Cancelled by root" in cancelled and "TabOverdue" not in cancelled
        assert "Did you mean" in (await root.get(f"{path}?saga=Tabs")).text
    assert (await bus.sagas.get(Tab, ID)).completed


async def test_a_stream_shows_its_events_and_the_state_at_any_version(bus):
    async with bus.streams.edit(TabBalance, ID) as balance:
        for _ in range(51):
            balance.emit(TabCharged(ID, Decimal("0.10")))
    for n in range(50):
        await bus.streams.update(TabBalance, f"z{n:02}", lambda each: each.emit(TabCharged("z", Decimal(1))))
    path = f"/console/streams/TabBalance%2F{IN_PATH}"
    async with client(bus) as root:
        listed = (await root.get("/console/streams")).text
        assert path in listed and "z48" in listed and "TabBalance/z49<" not in listed
        assert "TabBalance/z49<" in (await root.get(following(listed))).text
        assert (await root.get("/console/streams?prefix=TabBalance/z1")).text.count("TabCharged") == 10
        newest = (await root.get(path)).text
        assert "&#34;5.10&#34;" in newest and ">version 2<" in newest and ">version 1<" not in newest
        assert ">version 1<" in (await root.get(following(newest))).text
        assert "&#34;0.30&#34;" in (await root.get(f"{path}?version=3")).text
        assert (await root.get(f"{path}?version=52")).status_code == 422
        assert (await root.get("/console/streams/TabBalance/z")).status_code == 404


async def test_a_stream_without_one_class_still_shows_its_events(bus):
    kinds = [dataclass(type("TabTwin", (Aggregate,), {"__module__": __name__})) for _ in range(2)]
    await bus.streams.update(kinds[0], "1", lambda twin: twin.emit(TabOverdue()))
    async with client(bus) as root:
        shown = (await root.get("/console/streams/TabTwin/1")).text
    assert "are each stored as" in shown and "TabOverdue" in shown


async def test_a_slip_is_revised_and_cancelled_in_the_admins_name(bus):
    await bus.slips.start({}, RoutingSlip(["app://pour", "app://serve", "app://spill"]), id=ID)
    await bus.drain()
    path = f"/console/slips/{IN_PATH}"
    async with client(bus) as root:
        assert path in (await root.get("/console/slips?status=held")).text
        assert steps((await root.get(path)).text) == ["done", "held", "ahead"]
        seen = len((await bus.slips.get(ID)).history)
        for routes in ("no uri", ""):
            refused = await root.post(f"{path}/revise", data={"routes": routes, "seen": seen})
            assert refused.status_code == 422 and f">{routes}</textarea>" in refused.text
        routes = "app://pour One more\r\n\r\napp://serve\r\napp://pours"
        revised = (await root.post(f"{path}/revise", data={"routes": routes, "seen": seen})).text
        assert "One more" in revised and "Did you mean" in revised
        for stale in ({"seen": seen}, {"seen": "x"}, {}):
            second = await root.post(f"{path}/revise", data={"routes": "app://spill", **stale})
            assert second.status_code == 409 and "<pre>app://spill</pre>" in second.text
            assert "app://pours</textarea>" in second.text
        await bus.drain()
        await root.post(f"{path}/cancel", data={"reason": "Closing time"})
        await bus.drain()
        assert steps((await root.get(path)).text) == ["undone", "undone", "cancelled", "skipped"]
    deeds = [(entry.action, entry.actor) for entry in (await bus.slips.get(ID)).history if entry.actor]
    assert deeds == [("revised", "root"), ("cancelled", "root")]


async def test_an_id_of_dots_links_to_its_own_page(bus):
    counts = {".": 1, "..": 2, "~..": 3, "a/../b": 51}
    await bus.send_all([TabCharged(id, Decimal(1)) for id, count in counts.items() for _ in range(count)])
    await bus.drain()
    async with client(bus) as root:
        for id, count in counts.items():
            shown = await root.get("/console/sagas", params={"id": id})
            assert not {".", ".."} & set(urlsplit(str(shown.url)).path.replace("%2E", ".").split("/"))
            assert str(2**70 + count) in shown.text
        assert str(2**70 + 51) in (await root.get(following(shown.text))).text


async def test_a_failed_slip_shows_its_failure_as_text_and_to_admins_only(bus):
    await bus.slips.start({}, RoutingSlip(["app://pour", "app://spill"]), id="s")
    await bus.drain()
    async with client(bus) as root, client(bus, "ann") as ann:
        shown = (await root.get("/console/slips/s")).text
        assert steps(shown) == ["undone", "failed"] and "&lt;i&gt;wet" in shown and "<i>" not in shown
        for path in ("slips", "slips/s", "sagas", "sagas/s", "streams", "streams/s"):
            assert (await ann.get(f"/console/{path}")).status_code == 403
        for path in ("slips/s/cancel", "slips/s/revise", "sagas/s/cancel"):
            assert (await ann.post(f"/console/{path}")).status_code == 403
