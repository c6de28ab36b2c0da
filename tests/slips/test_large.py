"""A large slip is stored in parts. It behaves as a small one, and a step costs what it changes."""

import pytest

from postroom import App, Context, Hold, Limit, Reject, RoutingSlip
from postroom.slips import parts, store
from postroom.storage import queue
from postroom.storage.documents import Documents
from tests.support.bus import sql

STEP = "app://step"
TEXT = "x" * 10_000


@pytest.fixture
def moved(monkeypatch):
    """The bytes of each commit that ends a delivery, and those of each read of documents."""
    written, read = [], []
    commit, get_all = queue.commit, Documents.get_all

    async def counting_commit(database, units):
        written.extend(
            sum(len(each.data or "") for each in unit.writes) + sum(each.size for each in unit.messages)
            for unit in units
            if unit.finish
        )
        return await commit(database, units)

    async def counting_get_all(self, wanted):
        rows = await get_all(self, wanted)
        read.append(sum(len(row.data) for row in rows if row))
        return rows

    monkeypatch.setattr(queue, "commit", counting_commit)
    monkeypatch.setattr(Documents, "get_all", counting_get_all)
    return written, read


async def test_a_step_costs_the_same_with_ten_times_the_routes(app, sqlite_url, moved, monkeypatch):
    monkeypatch.setattr(parts, "_PAGE", 4)
    monkeypatch.setattr(store, "SMALL_BYTES", 0)

    @app.activity(STEP)
    async def step(document: dict): ...

    @step.undo
    async def undo(document: dict): ...

    costs = []
    async with app.connect(sqlite_url) as bus:
        for count in (12, 120):
            await bus.slips.start({}, RoutingSlip([step] * count))
            await bus.drain()
            costs.append([sum(each) / count for each in moved])
            for each in moved:
                each.clear()
    assert all(0 < long < 1.3 * short for short, long in zip(*costs, strict=True))


async def test_a_document_that_is_left_alone_is_not_stored_again(app, url, moved):
    seen = []

    @app.activity(STEP, keys=["one"], limits=[Limit("all", concurrency=1)])
    async def step(document: dict):
        seen.append(len(document["text"]))
        if len(seen) in (3, 5):
            document["text"] = TEXT * 2 if len(seen) == 3 else ""

    async with app.connect(url) as bus:
        receipt = await bus.slips.start({"text": TEXT}, RoutingSlip([step] * 6))
        await bus.drain()
        assert (await bus.slips.get(receipt)).document == {"text": ""}
    assert seen == [10_000] * 3 + [20_000] * 2 + [0]
    assert [size // 10_000 for size in moved[0]] == [0, 0, 2, 0, 0, 0]
    assert sql(url, "SELECT count(*) FROM postroom.process_states") == [(1,)]
    assert sql(url, "SELECT keys FROM postroom.outcomes WHERE CAST(keys AS text) NOT LIKE '%one%'") == []


async def test_a_step_without_its_document_is_sent_again_to_a_release_with_keys(app, url):
    later, seen = App("shop"), []

    @app.activity("app://first")
    async def first(document: dict): ...

    @app.activity(STEP, queue="slow")
    async def step(document: dict): ...

    @later.activity(STEP, keys=lambda document: [document["key"]])
    async def keyed(document: dict):
        seen.append(document["text"])

    async with app.run(url, queues=["default"]) as bus:
        receipt = await bus.slips.start({"key": "own", "text": TEXT}, RoutingSlip([first, step]))
        await bus.wait(receipt)
    async with later.connect(url) as bus:
        await bus.drain()
        assert (await bus.slips.get(receipt)).status == "completed"
    assert seen == [TEXT]
    outcomes = sql(url, "SELECT state, CAST(keys AS text) LIKE '%own%' FROM postroom.outcomes ORDER BY seq")
    assert outcomes[1:] == [("skipped", False), ("done", True)]


@pytest.mark.parametrize("cached", [0, 2**20])
async def test_a_slip_in_parts_is_revised_held_undone_and_pruned_whole(app, url, monkeypatch, cached):
    monkeypatch.setattr(parts, "_PAGE", 2)
    monkeypatch.setattr(parts, "_CACHED_BYTES", cached)
    seen = []

    @app.activity(STEP)
    async def step(document: dict, ctx: Context):
        seen.append([route.completed_at is not None for route in ctx.slip.routes])
        if len(seen) == 5:
            ctx.slip.revise([step, ask, refuse])

    @step.undo
    async def undo(document: dict):
        document["undone"] += 1

    @app.activity("app://ask")
    async def ask(document: dict):
        return Hold(title="Go on?")

    @app.activity("app://refuse")
    async def refuse(document: dict):
        raise Reject("No.")

    async with app.connect(url) as bus:
        # It begins as one row, as a slip of format 1 does however large it is.
        monkeypatch.setattr(store, "SMALL_BYTES", 2**30)
        await bus.slips.start({"text": TEXT, "undone": 0}, RoutingSlip([step] * 12), id="a/b")
        monkeypatch.setattr(store, "SMALL_BYTES", 0)
        await bus.drain()
        [item] = await bus.worklist.find()
        assert (await bus.worklist.get(item.id)).document == item.document == {"text": TEXT, "undone": 0}
        await bus.worklist.complete(item.id, actor="ann")
        await bus.drain()
        [record] = await bus.slips.find()
        assert sql(url, "SELECT count(*) FROM postroom.process_states WHERE collection = 'slip_part'") > [
            (9,)
        ]
        await bus.admin.prune(older_than=0)

    assert seen == [[n < done for n in range(12 if done < 5 else 8)] for done in range(6)]
    assert (record.status, record.document) == ("failed", {"text": TEXT, "undone": 6})
    assert [route.uri for route in record.routes] == [*[STEP] * 6, "app://ask", "app://refuse"]
    assert [entry.action for entry in record.history] == [
        *("started", *["done"] * 4, "revised", "done", "done"),
        *("held", "answered", "done", "failed", *["undone"] * 6),
    ]
    assert sql(url, "SELECT id FROM postroom.process_states") == []


async def test_a_reader_that_meets_changed_parts_reads_the_slip_again(app, url):
    @app.activity(STEP)
    async def step(document: dict):
        document["text"] += "y"

    async with app.connect(url) as bus:
        await bus.slips.start({"text": TEXT}, RoutingSlip([step]), id="s")
        documents = bus.slips._runtime.documents
        head = await documents.get(store.SLIPS, "s")
        await bus.drain()
        [slip] = await store.whole_slips(documents, [head])
    assert (slip.state.status, slip.state.document.data) == ("completed", {"text": TEXT + "y"})
