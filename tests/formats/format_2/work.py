"""What the shop and the club were doing when the fixtures were written. It is frozen with them."""

from decimal import Decimal

from tests.formats import shop_work
from tests.support import eventually

from .club import (
    HOUR,
    Applied,
    Charge,
    CollectDues,
    Do,
    DuesPaid,
    FetchStatement,
    Import,
    Join,
    Newsletter,
    Outing,
    Refund,
    Report,
    SetMotto,
    Trial,
    Visited,
    club,
)

fill_store = shop_work.fill_store


async def fill_database(url):
    await _work_before_the_prune(url)
    await shop_work.fill_database(url, before_the_crash=_get_stuck)
    await _send_without_a_worker(url)


async def _work_before_the_prune(url):
    """The shop's prune takes a finished run, and the finished calls of an open one."""
    async with club(outage=True).run(url) as bus:
        await bus.call(Outing("long ago", ["hall"]), id="pruned run")
        await bus.send(Import("members.csv"), id="fanning out")
        await bus.send_all([Applied("max"), Applied("ann")])
        await bus.drain()


async def _get_stuck(url):
    async with club(outage=True).run(url) as bus:
        await _begin_workflows(bus)
        await _erase(bus)
        for name in "set", "paused":
            await bus.schedules.set(name, Report(name), every=2 * HOUR, missed="latest")
        await bus.schedules.pause("paused", actor="operator")
        await bus.send_all([FetchStatement(True), FetchStatement(False)], ids=["deferred", "given up"])
        await bus.send_all([SetMotto("older"), SetMotto("newer")])
        await bus.send(Do("aborted"), id="aborted", delay=HOUR)
        await bus.abort("aborted", reason="Sent by mistake.", actor="operator")
        await bus.drain()
        await _hold_up_work(bus)


async def _begin_workflows(bus):
    await bus.send(Trial("ann"), id="sleeping")
    await bus.send_all([CollectDues("ann"), CollectDues("bob")], ids=["receiving", "timing out"])
    await bus.send(Refund("ann"), id="asking", actor="ann")
    await bus.send(Outing("lake", ["bus", "boat", "lunch"]), id="calling")
    await bus.send(Outing("ball", ["cook", "band", "choir", "castle"]), id="undoing")
    await bus.drain()
    await bus.publish(DuesPaid("ann", 100))


async def _erase(bus):
    for member, fee in ("ann", "9.50"), ("bob", "100"), ("cy", "20"), ("dee", "10"):
        await bus.call(Join(member, f"{member}@example.com", Decimal(fee)), id=f"{member} joins")
    await bus.send(Join("dee", "dee@example.org", Decimal("30")), id="dee joins again", delay=3 * HOUR)
    await bus.drain()
    assert not (await bus.admin.erase("member", "cy", actor="operator")).pending
    assert (await bus.admin.erase("member", "dee", actor="operator")).pending


async def _hold_up_work(bus):
    """Comes last, since `drain` would wait for the limit and the batch."""
    for handler in "club.do", "club.newsletter":
        await bus.admin.pause(handler)
    await bus.send(Do("expired"), id="expiring", expires=HOUR)
    await bus.send(Do("in time"), id="in time", expires=12 * HOUR)
    await bus.send(Do("aborted late"), id="aborting")
    await bus.send(Do("withdrawn"), id="withdrawing", timer="due")
    await bus.send_all([*[Newsletter("city")] * 4, Newsletter("village")])
    await bus.send(Newsletter("board"), priority=10)
    await bus.call(Charge("ann"), id="charged")
    await bus.send_all([Charge("bob"), Charge("cy")], ids=["limited", "limited too"])
    await bus.send_all([Visited("ann"), Visited("bob")])

    async def all_wait():
        handlers = {each.name: each for each in (await bus.admin.status()).handlers}
        waiting = handlers["club.charge"].limited, handlers["club.count_visits"].filling
        return waiting == ({"bank": 2}, 2) and not any(each.unrouted for each in handlers.values())

    await eventually(all_wait)


async def _send_without_a_worker(url):
    async with club(outage=True).connect(url) as bus:
        await bus.send(Do("replaced"), id="replaced", delay=2 * HOUR, timer="kept")
        await bus.send(Do("kept"), id="kept", delay=3 * HOUR, timer="kept")
        await bus.send(Do("to be moved"), id="to be moved", delay=3 * HOUR, timer="moved")
        await bus.send(Do("replacing"), delay=2 * HOUR, timer="due")
        await bus.abort("aborting", reason="Too late.")
        await bus.send(Newsletter("chair"), priority=20)
        await bus.send(Join("eve", "eve@example.com", Decimal("15")))
