"""What holds for every kind of handle."""

import signal
from itertools import chain

import pytest

from postroom import ConfigurationError, Conflict, RoutingSlip
from tests.storage.drivers.using.shop import Placed, Ship, make_app, place
from tests.support.apps import grants
from tests.support.handles import EACH_DRIVER, KINDS, open_caller, query, stored
from tests.support.slips import Parcel, Picked, Shop, ending
from tests.support.streams import lines, write

AWKWARD = "100% 'ü' \\ :name $1 ? %(batch)s {query} 🙂"


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
async def test_a_killed_caller_loses_and_doubles_nothing(kind, url, spawn):
    # On SQLite each open transaction needs a file of its own.
    kinds = [each for each in KINDS if each.startswith(kind)]
    urls = {each: f"{url}{number}" if kind == "sqlite" else url for number, each in enumerate(kinds)}
    for own in set(urls.values()) - {url}:
        query(own, "CREATE TABLE orders (id text)")
    assert spawn("-m", "tests.storage.drivers.using.shop", *chain(*urls.items())).wait(100) == -signal.SIGKILL

    for own in set(urls.values()):
        here, handled = [each for each in kinds if urls[each] == own], []
        async with make_app(handled).connect(own) as bus:
            await bus.drain()
            firsts = sorted(f"first {each}" for each in here)
            assert sorted(handled) == sorted(query(own, "SELECT id FROM orders")) == firsts
            for each in here:
                async with open_caller(each, own) as caller:
                    await place(bus, caller, f"second {each}")
                    await caller.commit()
            await bus.drain()
        both = firsts + sorted(f"second {each}" for each in here)
        assert sorted(handled) == sorted(query(own, "SELECT id FROM orders")) == both


@pytest.mark.parametrize("kind", KINDS)
async def test_messages_share_the_fate_of_the_transaction(kind, url):
    handled = []
    async with make_app(handled).connect(url) as bus, open_caller(kind, url) as caller:
        using = caller.handle
        await bus.send(Ship("the first write"), using=using)
        assert stored(url) == []
        await caller.rollback()

        await bus.publish(Placed(AWKWARD), id="a", using=using)
        await caller.execute("SAVEPOINT mine")
        await place(bus, caller, "undone")
        await caller.execute("ROLLBACK TO mine")
        with pytest.raises(Conflict, match="'a' was already used"):
            await bus.send_all([Ship("refused"), Placed("other")], ids=["r", "a"], using=using)
        receipts = await bus.send_all([Placed(AWKWARD), Ship("b")], ids=["a", "b"], using=using)
        assert [receipt.duplicate for receipt in receipts] == [True, False]
        assert stored(url) == []
        await caller.commit()
        await bus.drain()
    assert (stored(url), sorted(handled)) == (["a", "b"], [AWKWARD, "b"])


@pytest.mark.parametrize("kind", EACH_DRIVER)
async def test_in_autocommit_a_call_is_all_or_none(kind, url, bus):
    async with open_caller(kind, url, autocommit=True) as caller:
        await bus.send(Ship("a"), id="a", using=caller.handle)
        with pytest.raises(Conflict):
            await bus.send_all([Ship("b"), Ship("other")], ids=["b", "a"], using=caller.handle)
        await bus.send(Ship("c"), id="c")  # no lock is left
        assert stored(url) == ["a", "c"]


@pytest.mark.parametrize("kind", EACH_DRIVER)
async def test_an_edit_sees_its_own_transaction(kind, url, bus):
    await write(bus.streams, "before")
    async with open_caller(kind, url) as caller:
        await write(bus.streams, "lost", using=caller.handle)
        await caller.rollback()
        await write(bus.streams, AWKWARD, expected_version=1, using=caller.handle)
        await write(bus.streams, "last", expected_version=2, using=caller.handle)
        assert await lines(bus.streams) == ["before"]
        await caller.commit()
    assert await lines(bus.streams) == ["before", AWKWARD, "last"]


@pytest.mark.parametrize("kind", EACH_DRIVER)
async def test_slips_and_answers_join(kind, url):
    app = Shop()
    slip = RoutingSlip([app.pick(deadline=3600)])
    async with app.connect(url) as bus, open_caller(kind, url) as caller:
        lost = await bus.slips.start(Parcel(), slip, using=caller.handle)
        await caller.rollback()
        kept = await bus.slips.start(Parcel(), slip, using=caller.handle)
        await caller.commit()
        await bus.drain()
        assert await bus.slips.get(lost) is None

        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, Picked("1"), actor="me", using=caller.handle)
        await caller.rollback()
        await bus.worklist.complete(item.id, Picked("2"), actor="me", using=caller.handle)
        with pytest.raises(Conflict, match="no longer open"):
            await bus.worklist.complete(item.id, Picked("3"), actor="me", using=caller.handle)
        assert await bus.worklist.find() == [item]
        await caller.commit()
        assert await ending(bus, kept) == ("completed", ["pick", "bin 2"])


@pytest.mark.parametrize("kind", EACH_DRIVER)
async def test_an_answer_to_a_workflow_joins(kind, url):
    async with grants.make_app().connect(url) as bus, open_caller(kind, url) as caller:
        await bus.send(grants.Review("r1"), actor="ann")
        await bus.drain()
        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, {"amount": 1}, actor="me", using=caller.handle)
        await caller.rollback()
        await bus.worklist.complete(item.id, {"amount": 2}, actor="me", using=caller.handle)
        assert await bus.worklist.find() == [item]
        await caller.commit()
        await bus.drain()
        assert (await bus.workflows.get("grants.review", "r1")).result == "Decimal('2') by me"


@pytest.mark.parametrize("kind", EACH_DRIVER)
async def test_another_database_is_refused_and_its_transaction_goes_on(kind, url, tmp_path):
    async with make_app().connect(f"sqlite:///{tmp_path}/other.db") as bus, open_caller(kind, url) as caller:
        with pytest.raises(ConfigurationError, match=r"using leads to .*(test\.db|PostgreSQL), but this bus"):
            await place(bus, caller, "kept")
        await caller.commit()
    assert query(url, "SELECT id FROM orders") == ["kept"]
