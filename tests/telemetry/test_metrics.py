import asyncio

from postroom import Admin, Unavailable
from tests.support.apps import busy
from tests.support.apps.desk import Paid, Pay, app
from tests.support.waiting import eventually


def by(points, label="messaging.consumer.group.name"):
    return {point.attributes[label]: point.value for point in points}


async def test_gauges_follow_the_backlog_and_counters_the_attempts(url, collect):
    async with app.connect(url) as bus:
        await bus.drain()
        await bus.send_all([Pay("1"), Pay("2", "raise"), Pay("3", "reject"), Paid("4")])
        before = await asyncio.to_thread(collect)
        await bus.drain()
        after = await asyncio.to_thread(collect)

    assert by(before["postroom.backlog"]) == {"pay": 3, "thank": 1}
    assert by(before["postroom.backlog.age"])["pay"] > 0
    assert [point.value for point in before["postroom.read_model.lag"]] == [1]
    assert by(after["postroom.backlog"]) == by(after["postroom.backlog.age"]) == {"pay": 0, "thank": 0}
    assert [point.value for point in after["postroom.read_model.lag"]] == [0]
    assert by(after["postroom.dead_letters"]) == {"pay": 1, "thank": 0}
    assert by(after["postroom.retries"]) == by(after["postroom.dead_letters.added"]) == {"pay": 1}
    assert {
        point.attributes["postroom.outcome"]: point.count
        for point in after["messaging.process.duration"]
        if point.attributes["messaging.destination.name"] == "Pay" and point.sum > 0
    } == {"done": 1, "retrying": 1, "dead": 1, "rejected": 1}
    assert "postroom.backlog" not in collect()


async def test_gauges_count_what_is_deferred_and_what_waits_for_each_limit(sqlite_url, collect):
    await busy.stall(sqlite_url)
    async with busy.app.connect(sqlite_url):
        points = await asyncio.to_thread(collect)
    assert by(points["postroom.backlog.limited"], "postroom.limit") == {"bank": 2}
    assert by(points["postroom.backlog.deferred"]) == {"busy.job": 1}


async def test_the_status_is_read_once_for_a_collection_and_never_without(sqlite_url, collect, monkeypatch):
    reads, status = [], Admin.status
    monkeypatch.setattr(Admin, "status", lambda self: reads.append(1) or status(self))
    async with app.run(sqlite_url) as bus:
        await bus.call(Pay("1"))
        assert not reads
        await asyncio.to_thread(collect)
        assert len(reads) == 1


async def test_a_reader_on_the_loop_gets_the_reading_before(sqlite_url, collect):
    async with app.connect(sqlite_url) as bus:
        await bus.send(Pay("1"))
        assert "postroom.backlog" not in collect()
        assert by(await eventually(lambda: collect().get("postroom.backlog")))["pay"] == 1


async def test_two_buses_report_apart(tmp_path, collect):
    one, other = (f"sqlite:///{tmp_path / name}" for name in "ab")
    async with app.connect(one) as bus, app.connect(other):
        await bus.send(Pay("1"), delay=600)
        points = (await asyncio.to_thread(collect))["postroom.timers"]
    assert by(points, "postroom.database") == {one: 1, other: 0}


async def test_gauges_are_absent_in_an_outage_not_stale(sqlite_url, collect, monkeypatch, caplog):
    async def down(self):
        raise Unavailable("The database does not answer.")

    async with app.connect(sqlite_url):
        assert "postroom.backlog" in await asyncio.to_thread(collect)
        monkeypatch.setattr(Admin, "status", down)
        assert "postroom.backlog" not in await asyncio.to_thread(collect)
    assert "The gauges are left out: The database does not answer." in caplog.text
