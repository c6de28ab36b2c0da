"""G9: what a worker does not know waits, visibly, for one that does."""

from dataclasses import dataclass

from postroom import App, Command, Event
from tests.support.bus import Chore, Job, Noted, outlast, statuses


@dataclass
class NotedV2(Event, name="Noted", version=2):
    amount: int

    @classmethod
    def upcast(cls, data, version):
        return {"amount": data["n"]}


def release(*kinds):
    """A release of the shop with one handler for each kind, and the list of what they get."""
    app, seen = App("shop"), []
    for name, kind in kinds:

        @app.handler(name=name, keys=lambda _, name=name: [name])  # computed, so routing reads it
        async def handle(message: kind):
            seen.append(message)

    return app, seen


async def unknown(bus):
    return [(each.name, each.version, each.count) for each in (await bus.admin.status()).unknown]


async def test_an_unknown_command_waits_for_a_worker_that_knows_it(url):
    old, seen_by_old = release(("job", Job))
    new, seen_by_new = release(("job", Job), ("chore", Chore))
    async with old.run(url) as bus:
        await bus.send_all([Chore(1), Job(2), Chore(3)])
        await bus.drain()
        assert (seen_by_old, await unknown(bus)) == ([Job(2)], [("Chore", 1, 2)])
        async with new.run(url) as newer:
            await newer.drain()
            assert (seen_by_new, await unknown(bus)) == ([Chore(1), Chore(3)], [])


async def test_a_newer_version_waits_and_keeps_the_order_of_its_name(url):
    old, seen_by_old = release(("note", Noted), ("job", Job))
    new, seen_by_new = release(("note", NotedV2), ("job", Job))
    async with old.run(url) as bus, new.connect(url) as sender:
        await bus.publish(Noted(1))
        newer = await sender.publish(NotedV2(2))
        await bus.publish(Noted(3))
        await bus.call(Job(4))
        await bus.drain()
        assert set(map(repr, seen_by_old)) == {repr(Noted(1)), repr(Job(4))}
        assert await bus.outcome(newer) is None
        assert ("Noted", 2, 1) in await unknown(bus)

        await sender.drain()
        assert [each.amount for each in seen_by_new][:1] == [2]
        assert len(seen_by_old) + len(seen_by_new) == 4

        await bus.wait(await bus.publish(Noted(5)))  # the old worker goes on with what it knows
        assert seen_by_old[-1] == Noted(5)
        assert await bus.admin.dead_letters() == []


async def test_an_old_worker_does_not_claim_a_newer_version_that_is_routed(url):
    old, seen_by_old = release(("note", Noted), ("job", Job))
    new, seen_by_new = release(("note", NotedV2))
    async with new.connect(url) as sender:
        await sender.admin.pause("note")
        receipt = await sender.publish(NotedV2(1))
        await sender.drain()
        await sender.admin.resume("note")
        async with old.run(url) as bus:
            await bus.call(Job())
            await bus.drain()
            assert await statuses(bus, receipt) == {"note": "ready"}
        await sender.drain()
    assert (seen_by_old, seen_by_new) == ([Job()], [NotedV2(1)])


async def test_an_old_worker_does_not_step_over_a_new_handler(url):
    old, _ = release(("note", Noted))
    new, _ = release(("note", Noted), ("audit", Noted))
    async with old.run(url) as bus, new.connect(url) as sender:
        receipt = await sender.publish(Noted(1))
        await bus.drain()
        assert (await statuses(bus, receipt), await bus.outcome(receipt)) == ({"note": "done"}, None)
        await sender.drain()
        assert await statuses(bus, receipt) == {"note": "done", "audit": "done"}


async def test_messages_of_a_former_name_and_version_are_upcast(url):
    @dataclass
    class Task(Command, aliases=["Chore"], version=2):
        size: int

        @classmethod
        def upcast(cls, data, version):
            return {"size": data["n"] * 10}

    old, seen_by_old = release(("chore", Chore))
    new, seen_by_new = release(("chore", Task))
    async with old.connect(url) as bus:
        await bus.send(Chore(1))
        await bus.drain()
        await bus.send(Chore(2))
    async with new.run(url) as bus:
        await bus.call(Task(3))
    assert (seen_by_old, seen_by_new) == ([Chore(1)], [Task(20), Task(3)])


async def test_another_apps_long_job_is_left_alone(app, url, gate):
    @app.handler
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url, lease=60) as bus, App("other").run(url, lease=0.1):
        receipt = await bus.send(Job(1))
        await gate.reached_by(1)
        await outlast(0.4)
        gate.lift()
        await bus.wait(receipt)
    assert gate.arrived == [1]
