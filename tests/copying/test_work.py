"""Work that was in flight goes on in the target."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from postroom import App, Conflict, Event, NotFound, View, applies
from postroom.demo import app as shop
from postroom.demo.orders import make_up_orders, read_orders
from postroom.demo.run import read_totals, send_orders
from postroom.demo.simulation import do_work
from postroom.testing import Harness
from tests.copying.office import Call, Filed, Files, Note, app, seen, troubles
from tests.support.apps import depot, trips
from tests.support.bus import sql
from tests.support.copying import copy
from tests.support.serial import serial_loop
from tests.support.waiting import eventually

ODD = 'a\0b\t\n\\N "{,}" \\u0000 é😀'


async def test_every_kind_of_work_goes_on(urls):
    source, target = urls
    troubles.update({"fail", "defer"})
    async with app.connect(source) as bus:
        await bus.send(Note(ODD, key=ODD.replace("\0", "")), id="done")
        await bus.send(Note("fail"), id="dead")
        await bus.send_all([Note("defer", "NULL"), Note("behind", "NULL")])
        await bus.send_all(map(Call, range(3)))
        await bus.send(Note("delayed"), delay=600)
        await bus.send(Note("replaced"), delay=600, timer="reminder")
        await bus.send(Note("never"), at=datetime(9000, 1, 1, tzinfo=UTC), id="far")
        await bus.schedules.set("hourly", Note("scheduled"), every=timedelta(minutes=90), missed="latest")
        await bus.send(depot.Open("open", ODD))
        await bus.publish(depot.Close("early"))
        await bus.slips.start({"note": ODD}, depot.SLIP, id="slip")
        await bus.send(trips.BookTrip("trip"), id="booking")
        await bus.publish(Filed("first"))
    async with app.run(source) as bus:
        expected = {"dead", "deferred", "waiting", "ready", "parked", "suspended"}

        async def is_at_rest():
            states = {state for (state,) in sql(source, "SELECT state FROM postroom.deliveries")}
            is_held = await bus.worklist.find() and await bus.sagas.get(depot.Order, "open")
            is_filed = sql(source, "SELECT min(position) > 0 FROM postroom.read_model_checkpoints")[0][0]
            return states == expected and is_held and is_filed and len(seen) == 2

        await eventually(is_at_rest)
    async with app.connect(source) as bus:
        await bus.send_all([Note("unrouted 1", "k"), Note("unrouted 2", "k")])

    report = await copy(source, target)
    assert report.projections == ["files"] and [name[-5:] for name in report.user_tables] == ["files"]
    assert all(report.rows[name] for name in ("lanes", "limits", "key_queue", "named_timers", "failures"))

    seen.clear()
    troubles.clear()
    async with app.connect(target) as bus:
        assert (await bus.outcome("done")).status == "done"
        assert await bus.call(Note(ODD, key=ODD.replace("\0", "")), id="done") == ODD
        with pytest.raises(Conflict):
            await bus.send(Note("other"), id="done")
        [dead] = await bus.admin.dead_letters()
        await bus.admin.retry(dead.id)
        await bus.send(Note("replacement"), delay=900, timer="reminder")
        await bus.send(depot.Open("early"))
        await bus.publish(trips.TripPaid("trip"))
        await bus.publish(Filed("second"))
        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, {"kilos": "2"}, actor="someone")
    async with Harness(app, url=target) as bus:
        await bus.advance(timedelta(minutes=100))

        texts = [each for each in seen if isinstance(each, str)]
        once = ["behind", "defer", "delayed", "fail", "replacement", "scheduled", "unrouted 1", "unrouted 2"]
        assert sorted(texts) == once and [each for each in seen if each not in texts] == [1, 2]
        assert texts.index("defer") < texts.index("behind")
        assert texts.index("unrouted 1") < texts.index("unrouted 2")
        assert (await bus.sagas.get(depot.Order, "open")).state.note == ODD
        assert (await bus.sagas.get(depot.Order, "early")).completed
        assert (await bus.slips.get("slip")).document == {"note": ODD, "charged": True, "kilos": "2"}
        assert await bus.call(trips.BookTrip("trip"), id="booking") == "S0"
        assert (await bus.views.get(Files, "all")).count == 2
        assert await bus.cancel("far")
    assert sql(target, "SELECT count(*) FROM files") == [(2,)]


async def test_saved_cursors_stay_good_and_later_ones_of_the_source_are_refused(urls):
    source, target = urls

    async def read(bus, cursor, count):
        changes = bus.events(Filed, cursor=cursor)
        found = [await anext(changes) for _ in range(count)]
        await changes.aclose()
        return [(each.position, each.event.text) for each in found]

    async with app.connect(source) as bus:
        await bus.send_all([Filed("a"), Filed("b")])
        before = await read(bus, 0, 2)
        await bus.publish(Filed("unnumbered"))
        await copy(source, target)
        await bus.publish(Filed("left behind"))
        lost = (await read(bus, before[1][0], 2))[1][0]
    async with app.connect(target) as bus:
        await bus.publish(Filed("c"))
        assert await read(bus, 0, 2) == before
        assert [text for _, text in await read(bus, before[0][0], 3)] == ["b", "unnumbered", "c"]
        with pytest.raises(NotFound):
            await read(bus, lost, 1)


@dataclass
class Priced(Event):
    article: str
    price: Decimal


@dataclass
class Price(View, indexes=[("price",)]):
    price: Decimal = Decimal(0)

    @applies(by="article")
    def priced(self, event: Priced):
        self.price = event.price


async def test_a_views_index_comes_along_and_is_kept_up(urls):
    source, target = urls
    prices = App("prices")
    prices.view(Price)
    entries = "SELECT id, index_id, key FROM postroom.read_model_index_entries"

    async def dearest(bus):
        return [each.id for each in await bus.views.find(Price, where={"price__gt": 2}, order_by="-price")]

    async with prices.connect(source) as bus:
        given = {"é": "9.5", "Z": "10", "a": "10.00", "cheap": "1"}
        await bus.send_all([Priced(article, Decimal(price)) for article, price in given.items()])
        await bus.drain()
    await copy(source, target)

    assert sorted(sql(target, entries)) == sorted(sql(source, entries))
    async with prices.connect(target) as bus:
        assert await dearest(bus) == ["Z", "a", "é"]
        await bus.send_all([Priced("cheap", Decimal(11)), Priced("a", Decimal(2)), Priced("new", Decimal(3))])
        await bus.drain()
        assert await dearest(bus) == ["cheap", "Z", "é", "new"]
        assert await bus.views.count(Price, where={"price__lte": 3}) == 2
    index = "SELECT id, state FROM postroom.read_model_indexes"
    assert sql(target, index) == [(sql(source, index)[0][0], "ready")]
    assert len(sql(target, entries)) == 5


async def test_a_dead_workers_claim_is_taken_over_and_pruned_numbers_stay_used(urls):
    source, target = urls
    troubles.add("defer")
    async with app.connect(source) as bus:
        await bus.send_all([Note("defer"), Note("pruned")])
        await bus.drain()
        [(last,)] = sql(source, "SELECT max(seq) FROM postroom.messages")
        await bus.admin.prune(older_than=0)
    sql(source, "UPDATE postroom.deliveries SET state = 'running', claimed_by = 'gone', resumes_at = NULL")
    sql(source, "UPDATE postroom.actions SET format = 1")  # as a migration leaves them
    report = await copy(source, target)
    assert (report.rows["messages"], report.rows["actions"]) == (1, 1)

    troubles.clear()
    async with app.run(target, lease=1) as bus:
        await bus.send(Note("new"), id="new")
        await eventually(lambda: sorted(seen) == ["defer", "new", "pruned"])
    assert sql(target, f"SELECT id FROM postroom.messages WHERE seq > {last}") == [("new",)]


async def test_a_place_that_was_released_twice_frees_its_key(sqlite_url, postgres_url):
    troubles.add("defer")
    async with app.connect(sqlite_url) as bus:
        await bus.send_all([Note("defer", "k"), Note("behind", "k")])
        await bus.drain()
    for _ in range(2):
        sql(
            sqlite_url,
            "INSERT INTO postroom.released_keys (place, keys) "
            "SELECT place, keys FROM postroom.deliveries WHERE state = 'deferred'",
        )
    sql(sqlite_url, "DELETE FROM postroom.deliveries WHERE state = 'deferred'")
    assert (await copy(sqlite_url, postgres_url)).rows["released_keys"] == 2
    async with app.connect(postgres_url) as bus:
        await bus.drain()
    assert seen == ["behind"]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("size", ["made up", "200 real", pytest.param("all", marks=pytest.mark.long)])
async def test_the_demo_moves_to_postgres_halfway(size, request, sqlite_url, postgres_url):
    if size == "made up":
        orders, stock = make_up_orders(20), 40
    else:
        days = sorted((request.getfixturevalue("shared_data") / "online-retail").glob("*.csv"))
        orders, stock = read_orders(days)[0] if size == "all" else read_orders(days[:2])[0][:200], 500
    totals, _, _ = serial_loop(orders, stock)
    assert totals.accepted and totals.rejected

    async with shop.run(sqlite_url) as bus:
        await send_orders(bus, orders[: len(orders) // 2], stock)
        await finish(bus)
        await send_orders(bus, orders, stock)
        await eventually(bus.worklist.find, timeout=300)  # the other orders are now anywhere on their way
    async with shop.connect(sqlite_url) as bus:
        halfway = await read_totals(bus, orders)
        assert halfway.shipped and halfway.waiting

    await copy(sqlite_url, postgres_url)

    async with shop.run(postgres_url) as bus:
        await send_orders(bus, orders, stock)  # their ids are used, so this adds nothing
        await finish(bus)
        assert await read_totals(bus, orders) == totals


async def finish(bus):
    await bus.drain()
    while await bus.worklist.find():
        await do_work(bus)
        await bus.drain()
