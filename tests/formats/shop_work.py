"""What the shop was doing when its fixtures were written. It is frozen with them."""

import asyncio
import multiprocessing
import os
from datetime import timedelta
from decimal import Decimal

from postroom import RoutingSlip, open_store
from tests.formats.shop import (
    DECLINED,
    DELIVERY,
    EXPORT,
    FATAL,
    Account,
    Deposit,
    Deposited,
    Invoiced,
    Ordered,
    Paid,
    Parcel,
    Partner,
    Reorder,
    SoldOut,
    TokenKept,
    shop,
)
from tests.support import eventually


def money(*numbers):
    return [Decimal(f"{number}.00") for number in numbers]


async def fill_database(url, before_the_crash=None):
    """A later format adds its own work in `before_the_crash`, since a worker would recover from the crash."""
    os.environ["POSTROOM_REPLY_URL"] = "https://shop.example/"
    await _finish_and_prune(url)
    await _get_stuck(url)
    if before_the_crash:
        await before_the_crash(url)
    worker = multiprocessing.get_context("spawn").Process(target=_crash, args=(url,))
    worker.start()
    worker.join()
    assert worker.exitcode == 9
    await _send_without_a_worker(url)


async def fill_store(*urls):
    """A snapshot of ada at version 5, and commits of one and of several events after it."""
    async with open_store(*urls) as store:
        await _deposit(store, "ada", 1, 2, 3, 4, 5)
    async with open_store(*urls) as store:
        await _deposit(store, "ada", 6)
        await _deposit(store, "ada", 7, 8)
        for id in ("bob", "cy", "Zoë / 1"):
            await _deposit(store, id, 20)


async def _finish_and_prune(url):
    """Leaves a snapshot of ada at version 5, and only the ids of a command and a saga."""
    async with shop().run(url) as bus:
        for amount in money(1, 2, 3, 4, 5):
            await bus.call(Deposit("ada", amount), id="pruned" if amount == 1 else f"deposit-{amount}")
        for event in Ordered("long ago"), Paid("long ago"):
            await bus.wait(await bus.publish(event), downstream=True)
        await bus.drain()
        await bus.admin.prune(older_than=0)


async def _get_stuck(url):
    partner = Partner(outage=True)
    async with shop(outage=True, partner=partner).run(url) as bus:
        await bus.call(Deposit("bob", *money(20)), id="done")
        await _deposit(bus.streams, "ada", 6)
        await bus.admin.pause("shop.print_label", actor="operator")
        await bus.publish(Invoiced(7), id="dead", actor="ada", headers={"language": "Español"})
        await bus.publish(Ordered("paid in time"), id="paused")
        await bus.publish(Ordered("never paid"))
        await bus.publish(Paid("paid early"), id="parked")
        for id in ("answered", "cancelled", "missed"):
            await bus.slips.start(Parcel(Decimal("39.90")), DELIVERY, id=id)
        await bus.slips.start(Parcel(Decimal("39.90")), EXPORT, id="at customs")
        await bus.drain()
        [(_, request)] = partner.received
        await bus.publish(TokenKept(request["data"]["token"]), id="token")
        [item] = await bus.worklist.find(slip_id="answered")
        await bus.worklist.claim(item.id, actor="picker")

        line = [Deposit("ada", amount) for amount in (DECLINED, *money(9, 10))]
        await bus.send_all(line, ids=["retrying", "second", "third"])

        await bus.publish(SoldOut("lamp"), id="forwarded")
        await bus.send(Reorder("lamp"), id="addressed")

        async def are_retrying():
            traces = [await bus.admin.trace(id) for id in ("retrying", "forwarded", "addressed")]
            return [record.status for trace in traces for record in trace] == ["retrying"] * 3

        await eventually(are_retrying)


def _crash(url):
    async def run():
        async with shop(outage=True).run(url, lease=0.5) as bus:
            await bus.call(Deposit("bob", FATAL), id="running")

    asyncio.run(run())


async def _send_without_a_worker(url):
    async with shop().connect(url) as bus:
        await _deposit(bus.streams, "ada", 7)  # the view and the projection lag by this one
        await bus.send(Deposit("ada", *money(11)), id="queued")
        await bus.send(Deposit("ada", *money(12)), id="delayed", delay=timedelta(days=1))
        await bus.send(Deposit("ada", *money(99)), id="withdrawn", delay=timedelta(days=1))
        await bus.cancel("withdrawn")
        await bus.send(Reorder("cup"), id="unaddressed")
        await bus.slips.start(Parcel(Decimal("39.90")), RoutingSlip(["partner://customs"]), id="unsent")


async def _deposit(store, id, *numbers):
    async with store.edit(Account, id, actor="teller") as account:
        for amount in money(*numbers):
            account.emit(Deposited(amount))
