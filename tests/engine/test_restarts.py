"""Workers and servers that stop and come back, and what changes meanwhile."""

import asyncio
from contextlib import aclosing
from dataclasses import make_dataclass

from postroom import Aggregate, App, Event, RoutingSlip, applies
from postroom.storage.postgres.connections import Server
from tests.engine import checkout
from tests.engine.checkout import PRICE, Checkout, Paid, Placed
from tests.support import eventually
from tests.support.apps import service
from tests.support.apps.ledger import Balance, Booked, app_with, documents, folded
from tests.support.apps.service import Work
from tests.support.bus import Job, direct, entries, is_sqlite, sql
from tests.support.fleet import exit_code
from tests.support.slips import Parcel, Shop
from tests.support.timings import set_timings


async def test_work_that_110_later_messages_overtook_is_done_after_a_kill(fleet):
    async with service.app.connect(fleet.url) as bus:
        receipts = await bus.send_all(Work(n, gated=n == 40) for n in range(1, 151))
        [worker] = await fleet.start(lease=1, concurrency=5)

        async def only_one_is_left():
            return (await bus.admin.status()).backlog == 1

        await eventually(only_one_is_left, interval=0.1)
        worker.kill()
        await exit_code(worker)
        assert await bus.outcome(receipts[39]) is None
        fleet.open_gate()
        await fleet.finish(bus)
        assert await entries(bus, "noted 40") == [40]
    assert sorted(line.n for line in fleet.journal("start")) == sorted([40, *range(1, 151)])


async def restart_until(app, url, finished):
    """Each worker has a lease that outlasts the test, and stops as soon as it has committed anything."""

    def outcomes():
        return sql(url, "SELECT count(*) FROM postroom.outcomes")[0][0]

    restarts = 0
    while not await finished():
        before = outcomes()
        async with app.run(url, lease=3600, concurrency=2):
            await eventually(lambda before=before: outcomes() > before, interval=0.002)
        restarts += 1
    return restarts


async def test_sagas_go_through_graceful_restarts_with_nothing_left_owned(url):
    async with checkout.app.connect(url) as bus:
        await bus.send_all(message(n) for n in range(3) for message in (Paid, Placed))

        async def finished():
            assert (await bus.admin.status()).workers == []
            return len(await bus.sagas.find(Checkout, completed=True)) == 3

        assert await restart_until(checkout.app, url, finished) > 1
        assert [each.state for each in await bus.sagas.find(Checkout)] == [
            Checkout(["placed", "paid", "shipped", "overdue"], PRICE)
        ] * 3


async def test_slips_go_through_graceful_restarts_and_no_step_runs_twice(url):
    app = Shop()
    routes = RoutingSlip(app.steps("abcd"))
    async with app.connect(url) as bus:
        for _ in range(3):
            await bus.slips.start(Parcel(), routes)

        async def finished():
            return len(await bus.slips.find(status="completed")) == 3

        assert await restart_until(app, url, finished) > 1
    assert sorted(app.calls) == sorted("abcd" * 3)


async def test_after_a_server_restart_an_idle_worker_looks_at_once_and_listens_again(
    app, cluster, monkeypatch
):
    set_timings(app, poll_interval=3600)  # so that only a wake-up finds work

    @app.handler
    async def job(command: Job): ...

    def is_listening():
        return sql(cluster.url, "SELECT pid FROM pg_stat_activity WHERE query LIKE 'LISTEN%'")

    sent, connect = asyncio.Event(), Server.connect

    async def once_sent(server):
        """Keeps the worker from listening until the hint is lost."""
        if asyncio.current_task().get_name() == "postroom listener":
            await sent.wait()
        return await connect(server)

    async with app.run(cluster.url):
        await eventually(is_listening)
        monkeypatch.setattr(Server, "connect", once_sent)
        await asyncio.to_thread(cluster.stop)
        await asyncio.to_thread(cluster.start)
        async with App("till").connect(cluster.url) as till:
            missed = await till.send(Job())
        assert not is_listening()
        sent.set()
        await eventually(is_listening)
        async with App("till").connect(cluster.url) as till:
            await till.wait(missed, timeout=30)
            await till.call(Job(), timeout=30)


def jump(url):
    with direct(url) as connection:
        connection.execute(
            "UPDATE sqlite_sequence SET seq = seq + 5000000000"
            if is_sqlite(url)
            else """
            SELECT setval(name, nextval(name) + 5000000000)
            FROM pg_sequences, concat('postroom.', sequencename) AS name WHERE schemaname = 'postroom'"""
        )


async def test_handlers_views_and_live_streams_pass_over_a_jump_of_every_sequence(url):
    app, seen = app_with(Balance), []

    @app.handler(keys=["k"])
    async def note(event: Booked):
        seen.append(event)

    events = [Booked("a", n) for n in range(3)]
    async with app.run(url) as bus, aclosing(bus.events(Booked)) as changes, asyncio.timeout(30):
        for event in events:
            await bus.wait(await bus.publish(event), downstream=True)
            assert (await anext(changes)).event == event
            jump(url)
        assert (seen, await documents(bus)) == (events, folded(events))
        assert await bus.admin.prune(older_than=0) == len(events)


async def test_history_loads_after_its_classes_have_moved_to_another_module(url):
    def release(module):
        event = make_dataclass("Relocated", [("n", int)], bases=(Event,))

        def relocated(self, event: event):
            self.total += event.n

        namespace = {"relocated": applies(relocated)}
        aggregate = make_dataclass("Depot", [("total", int, 0)], bases=(Aggregate,), namespace=namespace)
        event.__module__ = aggregate.__module__ = module
        return event, aggregate

    for n, module in enumerate(["shop.old", "warehouse.new"], 1):
        event, aggregate = release(module)
        async with App("shop").connect(url) as bus, bus.streams.edit(aggregate, "d") as depot:
            depot.emit(event(5))
            assert (depot.total, depot.version) == (5 * n, n)
