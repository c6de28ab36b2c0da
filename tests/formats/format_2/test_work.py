"""Every release must finish the work that format 2 left. Do not change what these tests expect."""

import shutil
from decimal import Decimal

import pytest

from postroom import Actor, CommandFailed, Conflict, Failed, Reject, SubjectErased
from postroom.testing import Harness
from tests.formats import shop_checks
from tests.formats.fixtures import Fixtures, contents, locations
from tests.formats.shop_checks import statuses
from tests.support import eventually
from tests.support.bus import sql
from tests.support.copying import copy
from tests.support.timings import set_timings

from .club import (
    HOUR,
    MINUTE,
    ROWS,
    ROWS_IN_AN_OUTAGE,
    Did,
    Do,
    DuesPaid,
    Member,
    Outing,
    Roster,
    Verdict,
    club,
)

FIXTURES = Fixtures(2)


@pytest.mark.no_schema
async def test_a_database_goes_on_with_its_work(url):
    await FIXTURES.restore(url)
    async with club().connect(url) as bus:
        await all_is_as_it_was_left(bus, url)
    await its_work_goes_on(url)


@pytest.mark.long
@pytest.mark.no_schema
@pytest.mark.parametrize("to", ["postgres", "sqlite"])
async def test_a_copy_in_the_other_store_goes_on_with_its_work(sqlite_url, postgres_url, to):
    source, target = (sqlite_url, postgres_url) if to == "postgres" else (postgres_url, sqlite_url)
    await FIXTURES.restore(source)
    await copy(source, target)
    await its_work_goes_on(target)


async def test_a_folder_store_goes_on_with_its_streams(tmp_path):
    await shop_checks.its_streams_go_on(locations(shutil.copytree(FIXTURES.store, tmp_path / "store")))


async def all_is_as_it_was_left(bus, url):
    assert await statuses(bus, "retrying", "second", "running") == ["retrying", "waiting", "running"]
    assert await statuses(bus, "parked", "dead") == ["parked", "dead", "waiting"]
    assert await statuses(bus, "sleeping", "deferred", "limited") == ["suspended", "deferred", "ready"]
    status = await bus.admin.status()
    assert (status.sagas, status.slips) == ({"Checkout": 2}, {"held": 3, "running": 2})
    assert status.workflows == {
        "club.trial": {"running": 1},
        "club.collect_dues": {"running": 2},
        "club.refund": {"running": 1},
        "club.outing": {"running": 1, "undoing": 1},
        "club.import_file": {"running": 1},
    }
    calls = (await bus.workflows.get("club.import_file", "members.csv")).calls
    assert calls == {"ImportRow": {"done": 30, "rejected": 0, "pending": 10}}
    assert sql(url, "SELECT id FROM postroom.process_states WHERE collection = 'workflow_history'")
    assert [(each.name, each.paused) for each in await bus.schedules.find()] == [
        ("hourly", False),
        ("paused", True),
        ("set", False),
    ]
    assert await roster(bus) == ["bob", "cy", "dee"]
    assert (await bus.outcome("aborted")).status == "cancelled"
    assert emails(url) == ["dee@example.org"]


async def its_work_goes_on(url):
    async with club().connect(url) as bus:
        written_at = (await bus.admin.trace("expiring"))[0].envelope.created_at
        due = {each.name: each.next_at for each in await bus.schedules.find()}

    # The clock goes on from the time of writing, whatever today is.
    app = club()
    set_timings(app, erasure_interval=0.05)
    async with Harness(app, url=url, start=written_at, allow_failures=True) as bus:
        await the_limit_and_the_batch_take_their_time(bus, written_at)
        await priorities_and_turns_hold(bus)
        await what_pruning_kept_is_known(bus)
        await workflows_get_their_answers(bus)
        await bus.send(Do("moved"), delay=4 * HOUR, timer="moved")
        await bus.advance(written_at + 110 * MINUTE - bus.now)
        assert {await bus.outcome(id) for id in ("sleeping", "timing out", "calling", "deferred")} == {None}
        await bus.admin.resume("club.do")
        await bus.advance(written_at + 5 * HOUR + MINUTE - bus.now)
        await workflows_end(bus)
        await commands_end_as_planned(bus)
        await schedules_keep_their_times(bus, due)
        await the_erasure_ends(bus, url)
        assert await roster(bus) == ["bob", "dee", "cy", "eve"]
        assert not (await bus.admin.status()).workflows

    await shop_checks.its_work_goes_on(url, bus.now)  # its last check is that neither app has work left


async def the_limit_and_the_batch_take_their_time(bus, written_at):
    assert did(bus, "charged") == ["bob", "cy"]
    assert did(bus, "counted") == ["ann bob"]
    assert 15 * MINUTE < bus.now - written_at <= 21 * MINUTE


async def priorities_and_turns_hold(bus):
    await bus.admin.resume("club.newsletter")
    mailed = did(bus, "mailed")
    assert (mailed[:2], sorted(mailed[2:4]), mailed[4:]) == (
        ["chair", "board"],
        ["city", "village"],
        ["city"] * 3,
    )


async def what_pruning_kept_is_known(bus):
    assert did(bus, "welcomed") == ["ann"]
    assert await bus.workflows.get("club.outing", "long ago") is None
    assert (await bus.send(Outing("long ago", ["hall"]), id="pruned run")).duplicate
    with pytest.raises(Reject) as caught:
        await bus.call(Outing("long ago", ["hall"]))
    assert caught.value.code == "workflow_finished"


async def workflows_get_their_answers(bus):
    await bus.publish(DuesPaid("ann", 250))
    assert (await bus.outcome("receiving")).result == [100, 250]

    ann, bob = (Actor(name, groups=["board"]) for name in ("ann", "bob"))
    [item] = await bus.worklist.find(visible_to=bob)
    with pytest.raises(Conflict):
        await bus.worklist.complete(item.id, Verdict(True), actor=ann)
    await bus.worklist.complete(item.id, Verdict(True), actor=bob)
    assert (await bus.outcome("asking")).result == "bob: True"


async def workflows_end(bus):
    """No step that was done before the fixtures were written is done again."""
    results = [(await bus.outcome(id)).result for id in ("sleeping", "calling", "fanning out")]
    assert results == ["3 hours", ["BUS", "BOAT", "LUNCH"], sum(range(ROWS))]
    assert {"timing out": "timeout", "undoing": "taken"}.items() <= failure_codes(bus).items()
    assert did(bus, "booked") == ["boat", "lunch"]
    assert did(bus, "unbooked") == ["BAND", "COOK"]
    assert sorted(map(int, did(bus, "imported"))) == list(range(ROWS_IN_AN_OUTAGE, ROWS))


async def commands_end_as_planned(bus):
    assert [command.what for command in bus.messages(Do)] == ["replacing", "kept", "moved"]
    for id in "deferred", "kept", "in time":
        assert (await bus.outcome(id)).status == "done"
    for id in "replaced", "to be moved", "withdrawing", "expiring", "aborting":
        assert (await bus.outcome(id)).status == "cancelled"
    assert failure_codes(bus)["expiring"] == "expired"
    with pytest.raises(Failed, match="Too late"):
        await bus.call(Do("aborted late"), id="aborting")

    [letter] = await bus.admin.dead_letters(handler="club.fetch_statement")
    assert letter.message == {"is_ever_out": False}
    await bus.admin.discard(letter.id)

    [letter] = await bus.admin.dead_letters(handler="club.set_motto")
    with pytest.raises(Conflict, match="key 'motto' has committed"):
        await bus.admin.retry(letter.id)
    await bus.admin.retry(letter.id, out_of_order=True)


async def schedules_keep_their_times(bus, due):
    for name, step in ("hourly", HOUR), ("set", 2 * HOUR):
        times = [due[name] + n * step for n in range((bus.now - due[name]) // step + 1)]
        assert len(times) >= 2 and did(bus, f"reported {name}") == [time.isoformat() for time in times]
    assert did(bus, "reported paused") == []
    await bus.schedules.resume("paused")
    await bus.advance(2 * HOUR)
    assert len(did(bus, "reported paused")) == 1
    for name in due:
        await bus.schedules.pause(name)


async def the_erasure_ends(bus, url):
    async def erased():
        await bus.advance(MINUTE)
        return bus.messages(SubjectErased)

    assert await eventually(erased) == [SubjectErased("member", "dee")]
    members = [await bus.streams.load(Member, id) for id in ("ann", "cy", "dee")]
    assert [member.email for member in members] == ["ann@example.com", None, None]
    assert emails(url) == []


def did(bus, verb):
    return [
        each.what.removeprefix(f"{verb} ") for each in bus.messages(Did) if each.what.startswith(f"{verb} ")
    ]


def failure_codes(bus):
    return {event.command_id: event.code for event in bus.messages(CommandFailed)}


async def roster(bus):
    """It reads the view's index, in which 100 comes after 20."""
    found = await bus.views.find(Roster, where={"fee__gte": Decimal(10)}, order_by="-fee")
    return [each.id for each in found]


def emails(url):
    """Those of the erased members that any table holds."""
    stored = repr(contents(url))
    return [each for each in ("cy@example.com", "dee@example.com", "dee@example.org") if each in stored]
