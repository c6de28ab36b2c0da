"""G8: outages, lock waits and lost replies use no attempt and drop nothing."""

import asyncio
from contextlib import asynccontextmanager, suppress
from itertools import pairwise

import pytest

from postroom import App, Context, Unavailable
from tests.support import eventually
from tests.support.bus import ONCE, Entered, Job, Ledger, Noted, entries, keys_of, outlast, writes_locked


@pytest.fixture
def work(app, gate):
    """Job 0 is held before it loads, and the others after it."""

    @app.handler(retry=ONCE, keys=keys_of)
    async def job(command: Job, ctx: Context):
        if command.n == 0:
            await gate.hold(0)
        (await ctx.load(Ledger, str(command.n))).emit(Entered(ctx.attempt))
        if command.n != 0:
            await gate.hold(command.n)


async def assert_done_at_the_first_attempt(bus, receipts):
    assert [(await bus.wait(each)).status for each in receipts] == ["done"] * len(receipts)
    assert [await entries(bus, str(n)) for n in range(len(receipts))] == [[1]] * len(receipts)


async def test_an_outage_longer_than_the_lease_costs_nothing(app, cluster, work, gate):
    async with app.run(cluster.url, lease=1) as bus:
        receipts = await bus.send_all([Job(0), Job(1, ["k"]), Job(2, ["k"])])
        waiter = asyncio.create_task(bus.wait(receipts[2], timeout=60))
        await gate.reached_by(0, 1)
        await asyncio.to_thread(cluster.stop)
        gate.lift()
        with pytest.raises(Unavailable):  # after a few seconds of patience
            await bus.send(Job(3), id="3")
        with pytest.raises(TimeoutError, match="still work"):
            await bus.drain(timeout=0)
        await asyncio.to_thread(cluster.start)
        assert (await waiter).status == "done"
        receipts.append(await bus.send(Job(3), id="3"))
        await assert_done_at_the_first_attempt(bus, receipts)
        assert gate.arrived.count(1) == 1  # its commit waited; the handler did not run again

        await bus.drain()
        await asyncio.to_thread(cluster.stop)  # now under an idle worker
        await asyncio.to_thread(cluster.start)
        async with App("till").connect(cluster.url) as till:
            await till.call(Job(4))
        assert await entries(bus, "4") == [1]


async def test_a_lock_wait_longer_than_the_lease_costs_nothing(app, url, work, gate):
    async with app.run(url, lease=0.6) as bus, app.run(url, lease=0.6):
        receipts = await bus.send_all(map(Job, range(3)))
        await gate.reached_by(0, 1, 2)
        with writes_locked(url):
            gate.lift()
            sending = asyncio.create_task(bus.send(Job(3)))
            await outlast(0.9)
            assert not sending.done()
        await assert_done_at_the_first_attempt(bus, [*receipts, await sending])
    assert sorted(gate.arrived) == [0, 1, 2, 3]


@asynccontextmanager
async def lossy(cluster, losses):
    """The URL of a proxy that cuts a connection in place of a reply, once for each of `losses`.

    A loss is a pair of what the request holds and what the reply holds.
    """

    async def serve(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", cluster.port)
        request = b""

        async def relay(source, target):
            nonlocal request
            with suppress(ConnectionError):
                while data := await source.read(1 << 16):
                    if source is from_client:
                        request = data
                    elif lost := [loss for loss in losses if loss[0] in request and loss[1] in data]:
                        losses.remove(lost[0])
                        break
                    target.write(data)
            to_client.close()
            to_server.close()

        await asyncio.gather(relay(from_client, to_server), relay(from_server, to_client))

    async with asyncio.TaskGroup() as connections:
        server = await asyncio.start_server(lambda *ends: connections.create_task(serve(*ends)), "127.0.0.1")
        async with server:
            yield cluster.url.replace(f":{cluster.port}/", f":{server.sockets[0].getsockname()[1]}/")


async def test_a_lost_reply_repeats_no_message_and_no_handler(app, cluster, work, gate):
    gate.lift()
    losses = []
    async with lossy(cluster, losses) as url, app.run(url, lease=3600) as bus:
        sent, claimed, finished = (
            (b'"messages"', b"committed"),
            (b".tick_", b"[[["),
            (b"finishes", b"committed"),
        )
        receipts = []
        for n, (loss, options) in enumerate(
            [(sent, {}), (sent, {"id": "own"}), (claimed, {}), (finished, {})]
        ):
            losses.append(loss)
            receipts.append(await bus.send(Job(n, ["k"]), **options))
            await bus.drain(timeout=20)
            assert losses == []
        assert not any(each.duplicate for each in receipts)
        await assert_done_at_the_first_attempt(bus, receipts)
    assert gate.arrived == [0, 1, 2, 3]


async def test_a_send_whose_reply_was_lost_is_not_repeated_once_it_is_pruned(
    app, cluster, work, gate, monkeypatch
):
    gate.lift()
    losses = []
    async with lossy(cluster, losses) as url, app.connect(url) as sender, app.run(cluster.url) as bus:
        database = sender._runtime.database
        commit = database.commit

        async def slow_to_fail(units):
            try:
                return await commit(units)
            except Unavailable:
                await bus.drain()
                await bus.admin.prune(older_than=0)
                raise

        monkeypatch.setattr(database, "commit", slow_to_fail)
        losses.append((b'"messages"', b"committed"))
        with pytest.raises(Unavailable, match="may have been handled already"):
            await sender.send_all([Job(1), Noted()])
        losses.append((b'"messages"', b"committed"))
        assert not (await sender.send(Job(2), id="own")).duplicate
        await bus.admin.pause("shop.job")
        losses.append((b'"messages"', b"committed"))
        await sender.send(Job(3))
        await bus.admin.resume("shop.job")
        await bus.drain()
    assert gate.arrived == [1, 2, 3]


async def test_a_lost_reply_repeats_no_due_time(app, cluster):
    due = []

    @app.handler
    async def job(command: Job, ctx: Context):
        due.append(ctx.envelope.scheduled_for)

    losses = [(b'"set"', b"committed"), *[(b"scheduled_for", b"committed")] * 2]
    async with lossy(cluster, losses) as url, app.run(url, lease=3600) as bus:
        await bus.schedules.set("often", Job(), every=0.2, missed="all")
        await eventually(lambda: not losses and len(due) >= 4)
    assert {(b - a).total_seconds() for a, b in pairwise(due)} == {0.2}
