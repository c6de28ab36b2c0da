"""How indexes are built, kept and dropped, and what a page of one costs."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest

from postroom import Event, View, applies
from postroom.cli.commands.status import _model_row
from postroom.views import checkpoints, indexing, search
from tests.support import eventually
from tests.support.apps.ledger import app_with
from tests.support.bus import sql
from tests.support.work import work_of


@dataclass
class Priced(Event):
    order: str
    total: int | None
    status: str = "open"


def release(*indexes, version=1):
    @dataclass
    class Order(View, indexes=indexes, version=version):
        status: str = ""
        total: int = 0

        @applies(by="order")
        def priced(self, event: Priced):
            self.status, self.total = event.status, event.total or 0
            if event.total is None:
                self.delete()

    return Order


Old, New = release(), release(("status", "total"))


def states(url):
    return sorted(state for (state,) in sql(url, "SELECT state FROM postroom.read_model_indexes"))


def entries(url):
    return sql(url, "SELECT count(*) FROM postroom.read_model_index_entries")[0][0]


class Shop:
    """Publishes prices, and knows what queries must answer."""

    def __init__(self, bus, sender):
        self.bus, self._sender, self.totals = bus, sender, {}

    async def price(self, totals):
        await self._sender.send_all(Priced(id, total) for id, total in totals.items())
        await self._sender.drain()  # it has no view, so this only gives the events their positions
        self.totals = {id: total for id, total in (self.totals | totals).items() if total is not None}

    async def check(self, kind=New):
        where = {"status": "open", "total__gte": 3}
        wanted = sorted((-total, id) for id, total in self.totals.items() if total >= 3)
        found = await self.bus.views.find(kind, where=where, order_by="-total")
        assert [(-each.total, each.id) for each in found] == wanted
        assert await self.bus.views.count(kind, where=where) == len(wanted)


@asynccontextmanager
async def filled(url, kind):
    """A shop with 20 orders, and no worker."""
    async with app_with(kind).connect(url) as bus, app_with().connect(url) as sender:
        shop = Shop(bus, sender)
        await shop.price({f"o{n:02}": n % 7 for n in range(20)})
        await bus.drain()
        yield shop


def stepper(bus):
    """Runs a view's worker one turn at a time. It has no lease, so any other may take over."""
    [service] = [each for each in bus._runtime.wiring.services if each.name == "Order"]
    return service.reader(bus._runtime, f"worker {id(bus)}")


async def test_an_index_is_built_between_batches_and_answers_are_right_meanwhile(url, monkeypatch):
    monkeypatch.setattr(indexing, "BUILD_BATCH", 4)
    async with filled(url, Old) as shop, app_with(New).connect(url) as bus:
        await shop.check()
        worker, turns = stepper(bus), 0
        while states(url) != ["ready", "ready"]:
            turns += 1
            await shop.price({"o00": turns, "o19": 9 - turns, f"o{3 * turns:02}": None, f"a{turns}": 5})
            assert await worker.step()
            await shop.check()
        assert turns > 3 and entries(url) == 2 * len(shop.totals)
        assert not await worker.step()


async def test_an_index_shows_while_it_is_built(url, monkeypatch):
    async def told():
        [model] = (await bus.admin.status()).read_models
        return model.building_indexes, "building 1 index" in _model_row(model)[-1]

    monkeypatch.setattr(indexing, "BUILD_BATCH", 4)
    async with filled(url, release()), app_with(release("total")).connect(url) as bus:
        worker = stepper(bus)
        assert await worker.step()
        assert await told() == (1, True)
        while await worker.step():
            pass
        assert await told() == (0, False)


@pytest.mark.parametrize("overtaken", ["save", "build"])
async def test_a_write_that_a_rival_has_overtaken_leaves_no_stale_entry(url, monkeypatch, overtaken):
    async with filled(url, Old) as shop, app_with(New).connect(url) as bus:
        old, new = stepper(shop.bus), stepper(bus)
        slow, database = (
            (old, shop.bus._runtime.database) if overtaken == "save" else (new, bus._runtime.database)
        )
        execute, rivals = database.execute, [overtaken]

        async def late(query, **parameters):
            if query.name in rivals:
                rivals.clear()
                if overtaken == "build":
                    await shop.price({"o01": 50, "o05": None})
                    await bus.drain()
                else:
                    with monkeypatch.context() as patch:  # it only builds, so the position stays
                        patch.setattr(new, "_before_foreign", lambda *_: [])
                        while states(url) != ["ready", "ready"]:
                            await new.step()
            return await execute(query, **parameters)

        monkeypatch.setattr(database, "execute", late)
        if overtaken == "save":
            await shop.price({"o01": 50, "o05": None})
        await slow.step()
        await bus.drain()
        assert not rivals and states(url) == ["ready", "ready"]
        await shop.check()


async def test_a_rolling_deploy_and_its_rollback(url):
    async with filled(url, Old) as shop:
        async with app_with(Old).run(url) as old:
            await shop.price({"a": 4})
            await old.drain()
            async with app_with(New).run(url) as new:
                await shop.price({"b": 9, "o04": None})
                await new.drain()
                await shop.check()
        async with app_with(New).run(url) as new:
            await new.drain()
            assert states(url) == ["ready", "ready"]
            await shop.check()
        async with app_with(Old).run(url) as old:
            await shop.price({"c": 8, "b": 1})
            await old.drain()
            await shop.check()
            await eventually(lambda: not states(url))
        assert entries(url) == 0


async def test_a_rebuild_and_a_new_version_have_indexes_of_their_own(url):
    async with filled(url, New) as shop:
        await shop.bus.admin.rebuild("Order")
        worker = stepper(shop.bus)
        while await worker.step():
            await shop.check()
        assert (states(url), entries(url)) == (["ready", "ready"], 40)
        second = release("total", version=2)
        async with app_with(second).connect(url) as bus:
            await shop.check(second)
            await bus.drain()
            await shop.check(second)
            await shop.check(New)
            while await stepper(bus).step():
                pass
        assert (states(url), entries(url)) == (["ready"], 20)


async def test_a_retired_generation_keeps_its_documents_as_long_as_their_entries(url):
    documents = "SELECT count(*) FROM postroom.read_model_documents"
    async with filled(url, release("total")) as shop:
        sql(
            url,
            "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000) "
            "INSERT INTO postroom.read_model_index_entries "
            "SELECT 'x' || n, id, '!' FROM numbers, postroom.read_model_indexes",
        )
        [(generation,)] = sql(
            url, "UPDATE postroom.read_model_checkpoints SET state = 'retired' RETURNING generation"
        )
        for left in (20, 0):
            await checkpoints.delete_retired(shop.bus._runtime.database, generation)
            assert sql(url, documents)[0][0] == entries(url) == left


async def test_entries_without_a_key_are_read_until_a_worker_has_computed_it(url):
    async with filled(url, New) as shop:
        sql(url, "UPDATE postroom.read_model_index_entries SET key = '' WHERE id < 'o10'")
        await shop.check()
        assert await stepper(shop.bus).step()
        assert sql(url, "SELECT count(*) FROM postroom.read_model_index_entries WHERE key < '0'") == [(0,)]
        await shop.check()


async def test_an_index_that_goes_during_a_query_is_not_trusted(url, monkeypatch):
    async with filled(url, New) as shop, app_with(Old).connect(url) as old:
        plan = search.Search._plan

        async def then_dropped(self, order):
            planned = await plan(self, order)
            await old.drain()
            while await stepper(old).step():
                pass
            return planned

        monkeypatch.setattr(search.Search, "_plan", then_dropped)
        await shop.check()
        assert entries(url) == 0


@pytest.mark.parametrize("large", [4_000, pytest.param(20_000, marks=pytest.mark.long)])
async def test_a_page_costs_the_same_however_many_documents_there_are(url, monkeypatch, large):
    """Half of them have one total, and the pages start in the middle."""
    queries = [
        ({"status": "open"}, ()),
        ({"status": "open"}, "total"),
        ({"status": "open"}, "-total"),
        ({"status": "open", "total__lte": 100}, "-total"),
        ({"status__in": ["open", "paid"], "total__gt": 50}, ("status", "total")),
        ({"status__in": ["open", "paid"]}, "-total"),
        ({}, "-status"),
    ]
    costs = []
    async with app_with(New).connect(url) as bus:

        async def pages(where, order_by):
            middle = bus.views.cursor(await bus.views.get(New, "00200"), order_by)
            for cursor in None, middle:
                assert (
                    len(await bus.views.find(New, where=where, order_by=order_by, cursor=cursor, limit=10))
                    == 10
                )
            assert await bus.views.count(New, where={"status": "open", "total": 3}) == 1

        for numbers in range(400), range(400, large):
            await bus.send_all(
                Priced(f"{n:05}", n if n % 2 else 100, "open" if n % 5 < 4 else "paid") for n in numbers
            )
            await bus.drain()
            costs.append([await work_of(monkeypatch, lambda q=query: pages(*q)) for query in queries])
    assert all(0 < grown < 2 * small for small, grown in zip(*costs, strict=True)), costs
