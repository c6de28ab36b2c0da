import asyncio
import re
import subprocess
import sys
from dataclasses import dataclass, replace

import pytest

from postroom import Conflict, Event, NotFound, View, applies
from postroom.storage.queries import Query
from postroom.views import follower
from postroom.views.checkpoints import Batch, Checkpoints, Superseded
from tests.support import eventually
from tests.support.apps.ledger import Balance, Booked, Closed, app_with, documents, folded, model_status


def counter(refuses=lambda event: False, *, step=1, **stored_as):
    @dataclass
    class Counter(View, **stored_as):
        count: int = 0

        @applies(by="account")
        def booked(self, event: Booked):
            self.count += step
            if refuses(event):
                raise ValueError("no \0 good")

    return Counter


async def count(bus, kind):
    return getattr(await bus.views.get(kind, "a"), "count", None)


async def rows(bus, table):
    query = Query("count", {"count": {None: f"SELECT count(*) FROM postroom.{table}"}})
    return (await bus._runtime.database.fetch(query))[0][0]


async def until_rows(bus, table, expected):
    async def reached():
        return await rows(bus, table) == expected

    await eventually(reached)


async def test_it_stops_at_the_event_and_goes_on_when_fixed(url):
    broken, fixed = counter(lambda event: event.number == 40), counter()
    async with app_with(broken, Balance).run(url) as bus:
        receipts = await bus.send_all([Booked("a", n) for n in range(150)])
        await bus.drain()
        assert (await count(bus, broken), await count(bus, Balance)) == (40, 150)
        _, status = (await bus.admin.status()).read_models
        assert status.lag == 110
        assert receipts[40].id in status.error and "ValueError: no \\x00 good" in status.error
        with pytest.raises(TimeoutError, match=r"the view Counter, which has stopped at ledger\.Booked"):
            await bus.wait(receipts[-1], downstream=True, timeout=0.1)
        assert (await bus.wait(receipts[-1])).status == "done"
        async with app_with(fixed).run(url) as new:  # while the broken worker lives
            await new.wait(receipts[-1], downstream=True)
            assert await count(new, fixed) == 150


async def test_a_passing_fault_heals_by_itself(url):
    faults = [True]
    view = counter(lambda event: faults)
    async with app_with(view).run(url) as bus:
        receipt = await bus.publish(Booked("a"))
        await bus.drain()
        assert (await model_status(bus)).error
        faults.clear()
        await bus.wait(receipt, downstream=True)
        assert (await count(bus, view), (await model_status(bus)).error) == (1, None)


async def test_pause_resume_and_forget(url):
    async with app_with(Balance).run(url) as bus:
        await bus.drain()
        await bus.admin.pause("Balance")
        receipt = await bus.publish(Booked("a"))
        await bus.drain()
        status = await model_status(bus)
        assert (status.paused, status.lag, await documents(bus)) == (True, 1, {})
        with pytest.raises(TimeoutError, match="Balance, which is paused"):
            await bus.wait(receipt, downstream=True, timeout=0.1)
        await bus.admin.resume("Balance")
        await bus.wait(receipt, downstream=True)
        assert await count(bus, Balance) == 1
        with pytest.raises(Conflict, match="this app has it"):
            await bus.admin.forget("Balance")
        async with app_with().connect(url) as without:
            with pytest.raises(Conflict, match="a live worker has it"):
                await without.admin.forget("Balance")
        with pytest.raises(NotFound, match="Did you mean 'Balance'"):
            await bus.admin.rebuild("Balanse")
    async with app_with().run(url) as bus:
        receipt = await bus.publish(Booked("a"))
        await bus.drain()
        with pytest.raises(TimeoutError, match="no live worker has"):
            await bus.wait(receipt, downstream=True, timeout=0.1)
        await bus.admin.forget("Balance")
        await bus.wait(receipt, downstream=True)
        assert [
            await rows(bus, table)
            for table in ("read_model_checkpoints", "read_model_documents", "read_model_events")
        ] == [
            0,
            0,
            0,
        ]


async def test_old_documents_are_served_and_kept_up_until_a_rebuild_has_caught_up(url):
    async with app_with(counter()).run(url) as bus:
        await bus.send_all([Booked("a", n) for n in range(10)])
        await bus.drain()
    faults = [5]
    view = counter(lambda event: event.number in faults, step=100)
    async with app_with(view).run(url) as bus:
        await bus.admin.rebuild("Counter")
        await bus.drain()
        status = await model_status(bus)
        assert (status.rebuilding, status.rebuild_lag, status.lag) == (True, 5, 0)
        await bus.wait(await bus.publish(Booked("a")), downstream=True)
        assert await count(bus, view) == 110
        faults.clear()
        await bus.admin.resume("Counter")
        await bus.drain()
        assert await count(bus, view) == 1100
        await until_rows(bus, "read_model_documents", 1)
        await until_rows(bus, "read_model_checkpoints", 1)


async def test_a_batch_in_flight_cannot_land_twice_or_after_a_rebuild(url):
    async with app_with(Balance).connect(url) as bus:
        runtime = bus._runtime
        [service] = [each for each in runtime.wiring.services if each.name == "Balance"]
        codecs, checkpoints = service.codecs(runtime), Checkpoints(runtime.database, service.model, {})
        [checkpoint] = await checkpoints.read("worker")
        await service.model.reset(runtime, checkpoint.advance(0))
        [checkpoint] = await checkpoints.read("worker")
        batch = Batch([(1, 1, "ledger.Booked", 1, '{"account":"a"}', None)], codecs, checkpoint.advance(1))
        await service.model.apply(runtime, batch)
        with pytest.raises(Superseded):
            await service.model.apply(runtime, batch)
        assert await count(bus, Balance) == 1
        [checkpoint] = await checkpoints.read("worker")
        await bus.admin.rebuild("Balance")
        with pytest.raises(Superseded):
            await service.model.apply(runtime, replace(batch, advance=checkpoint.advance(2)))


async def test_rebuilds_under_load_never_show_a_step_back(url, monkeypatch):
    monkeypatch.setattr(follower, "BATCH", 16)
    events = [Booked("a", n) for n in range(240)]
    async with app_with(Balance).run(url) as bus, app_with(Balance).run(url) as other:
        for start in range(0, 240, 8):
            receipts = await bus.send_all(events[start : start + 8])
            if start % 48 == 8:
                await asyncio.gather(bus.admin.rebuild("Balance"), other.admin.rebuild("Balance"))
            await bus.wait(receipts[-1], downstream=True)
            assert await documents(other) == folded(events[: start + 8])
        await bus.drain()
        assert await documents(bus) == folded(events)


async def test_one_worker_does_the_work(url):
    applied = []
    app = app_with(counter(applied.append))
    async with app.run(url) as bus, app.run(url), app.run(url):
        for n in range(10):
            await bus.wait(await bus.publish(Booked("a", n)), downstream=True)
    assert [event.number for event in applied] == list(range(10))


async def test_killing_workers_in_a_rebuild_loses_and_repeats_nothing(url, spawn):
    events = [Booked(f"a{n % 11}", n) for n in range(3000)]
    async with app_with(Balance).connect(url) as bus:
        await bus.send_all(events)
        await bus.drain()
        await bus.admin.rebuild("Balance")
        for _ in range(2):
            left = (await model_status(bus)).rebuild_lag or 0

            async def has_moved(left=left):
                return ((await model_status(bus)).rebuild_lag or -1) < left

            worker = spawn("-m", "tests.support.apps.ledger", url)
            await eventually(has_moved)
            worker.kill()
            worker.wait()
            assert await documents(bus) == folded(events)
        await bus.drain()
        assert not (await model_status(bus)).rebuilding
        assert await documents(bus) == folded(events)


async def test_two_versions_run_side_by_side_and_the_old_one_goes_with_its_workers(url):
    old, new = counter(), counter(step=100, version=2)
    async with app_with(old).connect(url) as old_reader:
        await old_reader.wait(await old_reader.publish(Booked("a")))
        await old_reader.drain()
        async with app_with(new).connect(url) as bus:
            async with app_with(old).run(url):
                await bus.wait(await bus.publish(Booked("a")), downstream=True)
                assert await count(bus, new) == 2  # no worker has built its own yet
                async with app_with(new).run(url):
                    await bus.wait(await bus.publish(Booked("a")), downstream=True)
                    assert (await count(bus, old), await count(bus, new)) == (3, 300)
                await bus.wait(await bus.publish(Booked("a")), downstream=True)  # rolled back
                assert await count(bus, old) == 4
            async with app_with(new).run(url):
                await bus.drain()
                await until_rows(bus, "read_model_checkpoints", 1)
        assert await count(old_reader, old) == 400
    async with app_with(old).connect(url) as bus:
        assert (await model_status(bus)).version == 2
        await bus.drain()
        assert await count(bus, old) == 4


async def test_a_renamed_view_serves_its_former_documents_until_it_is_built(url):
    async with app_with(counter()).run(url) as bus:
        await bus.wait(await bus.publish(Booked("a")), downstream=True)
    renamed = counter(step=100, name="Tally", aliases=["Counter"])
    async with app_with(renamed).connect(url) as bus:
        assert await count(bus, renamed) == 1
    async with app_with(renamed).run(url) as bus:
        await bus.wait(await bus.publish(Booked("a")), downstream=True)
        assert (await count(bus, renamed), (await model_status(bus)).name) == (200, "Tally")


async def test_an_old_worker_does_not_drop_a_new_field(url):
    old = counter(name="Balance")
    async with app_with(Balance).run(url) as bus:
        await bus.wait(await bus.publish(Booked("a", 7)), downstream=True)
    async with app_with(old).run(url) as bus:
        await bus.wait(await bus.publish(Booked("a")), downstream=True)
        assert await bus.views.get(Balance, "a") == replace(folded([Booked("a", 7)])["a"], count=2)


async def test_a_rebuild_overtakes_a_checkpoint_at_an_event_that_is_no_longer_applied(url):
    async with app_with(Balance).run(url) as bus:
        await bus.send_all([Booked("a"), Closed("a")])
        await bus.drain()
    view = counter(name="Balance")
    async with app_with(view).run(url) as bus:
        await bus.admin.rebuild("Balance")
        await bus.drain(timeout=20)
        assert await count(bus, view) == 1


async def test_a_newer_version_of_an_event_waits_for_code_that_knows_it(url):
    @dataclass
    class Newer(Event, name="ledger.Booked", version=2):
        account: str

    async with app_with(Balance).run(url) as bus, app_with().connect(url) as sender:
        await sender.publish(Newer("a"))
        await bus.drain()
        assert "Run code that knows version 2" in (await model_status(bus)).error


async def test_a_worker_of_another_queue_leaves_views_alone(sqlite_url):
    app = app_with(Balance)

    @app.handler(queue="slow")
    def slow(event: Booked): ...

    async with app.run(sqlite_url, queues=["slow"]) as bus:
        await bus.publish(Booked("a"))
        await bus.drain()
        status = await model_status(bus)
        assert (status.lag, status.has_worker) == (1, False)


async def test_an_outage_does_not_stop_a_view(cluster):
    async with app_with(Balance).run(cluster.url) as bus:
        await bus.wait(await bus.publish(Booked("a")), downstream=True)
        await asyncio.to_thread(cluster.stop)
        await asyncio.to_thread(cluster.start)
        await bus.drain()
        await bus.wait(await bus.publish(Booked("a")), downstream=True)
        assert await count(bus, Balance) == 2


async def test_the_status_command_shows_lag_and_the_reason(sqlite_url):
    async with app_with(Balance).connect(sqlite_url) as bus:
        await bus.send_all([Booked("a"), Booked(""), Booked("a")])
        await bus.drain()
    command = [
        sys.executable,
        "-m",
        "postroom",
        "status",
        "tests.support.apps.ledger:app",
        "--db",
        sqlite_url,
    ]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.search(r"Balance +view +1 +2 .*stopped", shown)
    assert re.search(r"Balance has stopped at ledger.Booked .* id must have 1 to 255", shown)
