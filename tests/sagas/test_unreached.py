"""Events that reach no running instance: each is a dead letter, unless the step says to skip it."""

from dataclasses import dataclass
from datetime import timedelta

import pytest

from postroom import App, CommandFailed, ConfigurationError, Conflict, Context, Reject, handles, starts
from postroom.testing import Harness
from tests.sagas.support import Close, Late, Noting, Open, Paid, notes
from tests.support.bus import Chore, statuses


@dataclass
class Placed(Paid, name="unreached.Placed"): ...


def shop(*, serial=False, aliases=(), starting=(), **handling):
    app = App("shop", serial=serial)

    @app.saga
    @dataclass
    class Order(Noting, name="Purchase" if aliases else "Order", aliases=aliases):
        @starts(by="order", **dict(starting))
        async def placed(self, event: Placed) -> None:
            if event.note == "refused":
                raise Reject("not yet")
            self.notes.append("placed")

        @handles(**handling)
        async def paid(self, event: Paid) -> None:
            self.notes.append(event.note)

        @handles(by="order")
        async def close(self, command: Close) -> None:
            self.complete()

    return app, Order


async def letters(bus):
    await bus.drain(timeout=30)
    return await bus.admin.dead_letters()


@pytest.mark.parametrize("serial", [False, True])
async def test_early_events_are_dead_letters_from_the_start_on_and_a_retry_delivers_them(url, serial):
    app, order = shop(by="order", serial=serial)
    async with app.run(url) as bus:
        first, _, never, _ = await bus.send_all(
            [Paid(note="1"), Paid(note="2"), Paid("b"), Placed(note="refused")]
        )
        assert await letters(bus) == []
        assert await statuses(bus, first) == {"Order": "skipped"}

        await bus.wait(await bus.publish(Placed()))
        dead = await bus.admin.dead_letters()
        assert [each.message["note"] for each in dead] == ["1", "2"]
        assert "Order.paid a wait=" in dead[0].error
        assert await statuses(bus, first) == {"Order": "dead"}
        assert await statuses(bus, never) == {"Order": "skipped"}

        await bus.publish(Paid(note="3"))
        assert await notes(bus, order) == ["placed", "3"]
        await bus.admin.retry(dead[0].id)
        await bus.admin.discard(dead[1].id)
        await bus.publish(Paid(note="4"))
        assert sorted(await notes(bus, order)) == ["1", "3", "4", "placed"]
        assert await letters(bus) == []


async def test_no_early_event_is_missed_when_two_workers_race(url):
    app, _ = shop(by="order")
    async with app.run(url) as bus, app.run(url):
        await bus.send_all(kind(str(n)) for n in range(30) for kind in (Paid, Placed, Paid))
        assert sorted(int(each.message["order"]) for each in await letters(bus)) == list(range(30))


async def test_an_early_event_follows_a_renamed_saga(url):
    async with shop(by="order")[0].run(url) as bus:
        await bus.wait(await bus.publish(Paid()))
    app, order = shop(by="order", aliases=["Order"])
    async with app.run(url) as bus:
        await bus.publish(Placed())
        [letter] = await letters(bus)
        await bus.admin.retry(letter.id)
        assert await notes(bus, order) == ["placed", "paid"]


async def test_what_runs_after_an_early_event_is_skipped_however_soon_the_start_comes(url, gate):
    app, _ = shop(by="order")

    @app.handler(keys=["mail"])
    async def chore(command: Chore) -> None:
        await gate.hold(0)

    @app.handler(after=["Order"], keys=lambda event: ["mail"] if type(event) is Paid else [])
    async def thank(event: Paid) -> None: ...

    async with app.run(url) as bus:
        _, early, start = await bus.send_all([Chore(), Paid(), Placed()])
        await bus.wait(start)
        gate.lift()
        await bus.drain()
        assert await statuses(bus, early) == {"Order": "dead", "shop.thank": "skipped"}


@pytest.mark.parametrize("serial", [False, True])
async def test_the_retry_of_an_early_event_runs_what_was_skipped_after_it(url, serial):
    (app, order), seen = shop(by="order", serial=serial), []

    @app.handler(after=["Order"], keys=lambda event: [event.note] if type(event) is Paid else [])
    async def thank(event: Paid) -> None:
        if type(event) is Paid:
            assert event.note in (await bus.sagas.get(order, event.order)).state.notes
            seen.append(f"thank {event.order}")

    @app.handler(after=["thank"])
    async def file(event: Paid) -> None:
        if type(event) is Paid:
            seen.append(f"file {event.order}")

    async with app.connect(url) as bus:
        early, *_ = await bus.send_all([Paid("a", "x"), Paid("b", "y"), Placed("a"), Placed("b")])
        first, second = await letters(bus)
        await bus.admin.retry(first.id)
        await bus.drain(timeout=30)
        assert seen == ["thank a", "file a"]
        assert set((await statuses(bus, early)).values()) == {"done"}

        later = await bus.publish(Paid("a", "y"))
        await bus.drain(timeout=30)
        with pytest.raises(Conflict, match=rf"key 'y' has committed: shop\.thank on Paid '{later.id}'"):
            await bus.admin.retry(second.id)
        await bus.admin.retry(second.id, out_of_order=True)
        assert await letters(bus) == []
        assert seen[4:] == ["thank b", "file b"]


async def test_pruning_keeps_an_early_event_for_a_day(url):
    async with Harness(shop(by="order")[0], url=url, allow_failures=True) as harness:
        await harness.publish(Paid("old"))
        await harness.advance(timedelta(hours=2))
        await harness.publish(Paid("recent"))
        await harness.advance(timedelta(hours=23))
        await harness.admin.prune(older_than=1)
        await harness.publish(Placed("old"))
        await harness.publish(Placed("recent"))
        assert [each.message["order"] for each in await harness.admin.dead_letters()] == ["recent"]


@pytest.mark.parametrize(("again", "expected"), [(True, ["placed"]), (False, ["placed", "paid"])])
async def test_a_start_for_a_finished_instance_is_a_dead_letter_until_again_is_given(url, again, expected):
    async with shop(by="order", serial=True)[0].run(url) as bus:
        *_, behind = await bus.send_all([Placed(), Paid(), Close(), Placed(), Paid()])
        [letter] = await letters(bus)
        assert "Order.placed again=True" in letter.error
        assert await statuses(bus, behind) == {"Order": "skipped"}
    app, order = shop(by="order", serial=True, starting={"again": again})
    async with app.run(url) as bus:
        await bus.admin.retry(letter.id)
        assert await notes(bus, order) == expected
        assert await letters(bus) == []


async def test_an_outside_event_for_a_bare_step_is_a_dead_letter_until_by_is_given(url):
    app, order = shop(serial=True)
    async with app.run(url) as bus:
        await bus.send_all([Paid(), Placed()])
        [letter] = await letters(bus)
        assert "Order.paid" in letter.error
        assert "by=" in letter.error
        assert await notes(bus, order) == ["placed"]
    app, order = shop(by="order")
    async with app.run(url) as bus:
        await bus.admin.retry(letter.id)
        assert await notes(bus, order) == ["placed", "paid"]


@pytest.mark.parametrize("options", [{"by": "order", "wait": 0}, {"unmatched": "skip"}])
async def test_a_step_can_say_that_such_events_are_to_be_skipped(url, options):
    app, order = shop(starting={"again": False}, **options)
    async with app.run(url) as bus:
        await bus.send_all([Paid(), Placed(), Close(), Placed()])
        assert await letters(bus) == []
        assert await notes(bus, order) == ["placed"]


async def test_replies_timeouts_and_what_other_sagas_caused_are_passed_over(url):
    app, _ = shop()

    @app.saga
    @dataclass
    class Other(Noting):
        @starts(by="order")
        async def open(self, command: Open, ctx: Context) -> None:
            ctx.publish(Paid())
            ctx.timeout(Late(), delay=0)

        @handles
        async def note(self, event: Late | CommandFailed) -> None:
            self.notes.append(type(event).__name__)

    async with app.run(url) as bus:
        await bus.send_all([Open(), Close("none")])
        assert await letters(bus) == []
        assert await notes(bus, Other) == ["Late"]


def test_unmatched_takes_only_its_two_values():
    with pytest.raises(ConfigurationError, match="unmatched must be 'fail' or 'skip'"):
        handles(unmatched="drop")
