"""No page makes the database work harder as finished work piles up."""

from decimal import Decimal
from functools import partial

import pytest

from postroom import App, demo
from postroom.admin import search
from postroom.admin.flowchart import reading
from postroom.demo.messages import Line, PlaceOrder, Restock
from postroom.web.console import _PAGES
from tests.support.bus import is_sqlite, sql
from tests.support.work import work_of
from tests.web.console import troubles
from tests.web.console.club import Enrolled, FeePaid, Join, Remind, club
from tests.web.console.support import client

# For each route, the addresses that ask most of it.
ADDRESSES = {
    "/": ["", "?span=24h"],
    "/search": ["search?q=7", "search?q=nowhere", "search?q=7&before=2999-01-01T00:00"],
    "/messages": ["messages", "messages?q=PlaceOrder&by=name", "messages?q=Remind", "messages?q=order"],
    "/messages/{id:path}": ["messages/order"],
    "/chains/{id:path}": ["chains/order", "chains/join"],
    "/dead-letters": ["dead-letters", "dead-letters?handler=Claim"],
    "/handlers": ["handlers"],
    "/sagas": ["sagas", "sagas?status=stuck", "sagas?status=running", "sagas?status=cancelled"],
    "/sagas/{id:path}": ["sagas/1?saga=Claim"],
    "/streams": ["streams", "streams?prefix=Z"],
    "/streams/{stream:path}": ["streams/STREAM"],
    "/slips": ["slips", "slips?status=held", "slips?status=stuck"],
    "/slips/{id:path}": ["slips/parcel:7"],
    "/worklist": ["worklist", "worklist?mine=1", "worklist?assignee=nobody", "worklist?uri=app://none"],
    "/worklist/{id}": ["worklist/ITEM"],
    "/worklist/{id}/{button}": ["worklist/ITEM/claim"],
    "/flowchart": ["flowchart"],
    "/flowchart.css": ["flowchart.css"],
    "/flowchart/messages": ["flowchart/messages?node=message::PlaceOrder"],
    "/workflows": ["workflows"],
    "/workflows/{id:path}": [
        "workflows/club.join",
        "workflows/club.join?status=stuck",
        "workflows/club.join?status=running",
        "workflows/ann?workflow=club.join",
    ],
    "/schedules": ["schedules"],
    "/timers": ["timers"],
    "/limits": ["limits", "limits?name=printer"],
    "/views": ["views"],
    "/views/{name:path}": ["views/Member", "views/Member?order=town"],
    "/views/{name:path}/document": ["views/Member/document?id=ann"],
    "/erase": ["erase?kind=person&id=ann"],
    "/erase/dry-run": ["erase/dry-run?run=none"],
    "/sign-in": ["sign-in"],
    "": [],  # it only leads to "/"
}


def everything():
    app = App("everything")
    app.include(*demo.MODULES, club(), troubles.app)
    return app


async def fill(bus, url):
    """Leaves finished and open work of each kind. Returns the addresses, with the ids that were drawn."""
    await bus.send(Restock("mug", 10))
    await bus.drain()
    await bus.send(PlaceOrder("6", [Line("mug", 1, Decimal(4))]))
    await bus.drain()
    for answer in ({"tote": 1}, {"box": "small", "weight_kg": "1"}):
        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, answer, actor="bob")
        await bus.drain()
    await bus.send(PlaceOrder("7", [Line("mug", 1, Decimal(4))]), id="order")
    await bus.send(Join("ann"), id="join")
    await bus.send_all([Join("bob"), Enrolled("ann", "a@b.c"), troubles.Opened("1"), troubles.Chased("1")])
    await bus.drain()
    await bus.publish(FeePaid("bob"))
    await bus.send(Remind("ann"), delay=3600, timer="ann")
    await bus.schedules.set("nightly", Remind("all"), every=7200, missed="skip")
    await bus.drain()
    [item] = await bus.worklist.find()
    [(stream,)] = sql(url, "SELECT min(stream) FROM postroom.messages")
    addresses = [each for own in ADDRESSES.values() for each in own]
    return [each.replace("ITEM", item.id).replace("STREAM", stream) for each in addresses]


def grow(url, first, last):
    """Adds the copies `first` to `last` of all that `fill` has finished, each under ids of its own."""
    [(head,)] = sql(url, "SELECT max(position) FROM postroom.log WHERE seq < 1000")

    def copy(table, same, changed, where):
        columns, values = ", ".join([*same.split(), *changed]), ", ".join([*same.split(), *changed.values()])
        override = "OVERRIDING SYSTEM VALUE" * (not is_sqlite(url))
        sql(
            url,
            f"""WITH RECURSIVE copies (n) AS (
                SELECT {first} UNION ALL SELECT n + 1 FROM copies WHERE n < {last})
            INSERT INTO postroom.{table} ({columns}) {override}
            SELECT {values} FROM copies
            CROSS JOIN (SELECT * FROM postroom.{table} WHERE {where}) AS original""",
        )

    def renamed(*columns):
        return {each: f"{each} || '~' || n" for each in columns}

    def moved(*columns):
        return {each: f"{each} + 1000 * n" for each in columns}

    logged = "seq IN (SELECT seq FROM postroom.log WHERE seq < 1000)"
    copy(
        "messages",
        "name version kind payload size created_at actor sender headers ancestry stream_version",
        moved("seq") | renamed("id", "correlation_id", "causation_id", "saga_id", "stream"),
        logged,
    )
    copy("log", "name", moved("seq") | {"position": f"{head} + seq + 1000 * n"}, logged)
    key = (
        "json_array(json_extract(keys, '$[0]') || '~' || n)"
        if is_sqlite(url)
        else "ARRAY[keys[1] || '~' || n]"
    )
    copy("outcomes", "handler state attempts finished_at", moved("seq", "delivery") | {"keys": key}, logged)
    copy(
        "process_states",
        "collection revision version status data updated_at",
        renamed("id", "correlation_id"),
        "id NOT LIKE '%~%' AND status NOT IN ('running', 'held', 'open', 'stuck')",
    )
    copy("read_model_documents", "generation body", renamed("id"), "id NOT LIKE '%~%'")
    copy("actions", "format action actor done_at", renamed("subject"), "subject NOT LIKE '%~%'")
    for readers in ("routing_cursors", "read_model_checkpoints"):
        sql(url, f"UPDATE postroom.{readers} SET position = (SELECT max(position) FROM postroom.log)")
    if not is_sqlite(url):
        sql(url, "ANALYZE")


async def costs_at(url, monkeypatch, *sizes):
    """For each address, its work at each number of copies."""
    async with everything().connect(url) as bus, client(bus) as root:

        async def show(address):
            response = await root.get(f"/console/{address}")
            assert response.status_code == 200, address

        with monkeypatch.context() as patch:
            patch.setattr(troubles, "broken", {"saga"})
            costs = {address: [] for address in await fill(bus, url)}
        for before, size in zip((0, *sizes), sizes, strict=False):
            grow(url, before + 1, size)
            for address, own in costs.items():
                own.append(await work_of(monkeypatch, partial(show, address)))
    return costs


def test_every_page_is_measured():
    assert {each.path for each in _PAGES if each.method == "GET"} == ADDRESSES.keys()


@pytest.mark.no_schema
async def test_no_page_costs_more_with_a_longer_log(url, monkeypatch):
    monkeypatch.setattr(search, "STEP", 100)
    monkeypatch.setattr(reading, "_MOST_OF_A_NAME", 10)
    monkeypatch.setattr(reading, "WINDOW", 10)

    costs = await costs_at(url, monkeypatch, 110, 330)

    assert {address: own for address, own in costs.items() if own[1] > 1.3 * own[0] + 100} == {}
