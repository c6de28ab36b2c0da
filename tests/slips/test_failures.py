"""Steps that fail, the error route, and undoing."""

import signal
import threading

import pytest

from postroom import CommandFailed, Context, Failure, Hold, Reject, Resume, Retry, RoutingSlip, SlipFailed
from postroom.testing import Harness
from tests.slips import fatal
from tests.support import eventually
from tests.support.bus import Entered, Ledger, Noted, entries
from tests.support.fleet import exit_code
from tests.support.slips import TWICE, Parcel, ending


@pytest.mark.parametrize(
    ("error", "calls", "failure"),
    [
        (Reject("No stock", code="stock"), 1, Failure("rejected", "app://c", "No stock", "stock")),
        (OSError("down\0"), 2, Failure("failed", "app://c", "OSError: down\\x00")),
    ],
)
async def test_done_steps_are_undone_newest_first(app, url, error, calls, failure):
    @app.activity("app://final")
    async def without_undo(parcel: Parcel) -> None:
        parcel.marks.append("final")

    a, b, c, d = app.steps("abcd")
    app.faults["c"] = error
    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([a, without_undo, b, c, d], on_complete=d))
        assert await ending(bus, receipt) == ("failed", ["a", "final", "b", "-b", "-a"])
        assert app.calls.count("c") == calls
        assert [each.failure for each in bus.messages(SlipFailed)] == [failure]
        assert bus.messages(CommandFailed) == []


async def test_what_a_failed_step_sent_is_dropped_and_each_undo_has_attempts_of_its_own(app, url):
    @app.activity("app://flaky", retry=TWICE)
    async def flaky(parcel: Parcel, ctx: Context) -> None:
        ctx.publish(Noted(ctx.attempt))
        assert ctx.attempt == 2

    @flaky.undo
    async def undo(parcel: Parcel, ctx: Context) -> None:
        parcel.marks.append(ctx.slip.failure.reason)
        assert ctx.attempt == 2

    app.faults["b"] = Reject("No")
    routes = [flaky, flaky, app.step("b", even_if_failed=True)]
    async with Harness(app, url=url) as bus:
        assert await ending(bus, await bus.slips.start(Parcel(), RoutingSlip(routes))) == (
            "failed",
            ["-b", "No", "No"],
        )
        assert bus.messages(Noted) == [Noted(2), Noted(2)]


async def test_the_error_route_repairs_and_resumes_with_a_new_idempotency_key(app, url):
    keys, failures = [], []

    @app.activity("app://ship", retry=TWICE)
    async def ship(parcel: Parcel, ctx: Context) -> None:
        keys.append(ctx.idempotency_key)
        assert parcel.order == "A1++"

    @ship.undo(even_if_failed=True)
    async def recall(parcel: Parcel) -> None:
        parcel.marks.append("recalled")

    @app.activity("app://repair")
    async def repair(parcel: Parcel, ctx: Context) -> Resume | None:
        failures.append((ctx.slip.failure.uri, ctx.slip.failure.resumes))
        parcel.order += "+"
        return Resume() if ctx.slip.failure.uri == ship.uri else None

    a, b = app.steps("ab")
    app.faults["b"] = Reject("No")
    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([a, ship, b], on_error=repair))
        assert await ending(bus, receipt) == ("failed", ["a", "recalled", "-a"])
    assert failures == [("app://ship", 0), ("app://ship", 1), ("app://b", 2)]
    assert [keys.index(key) for key in keys] == [0, 0, 2, 2, 4]


async def test_the_error_route_asks_a_person_and_goes_round_the_failed_step(app, url):
    a, b = app.steps("ab")
    app.faults["a"] = Reject("No")
    ask = app.step("ask", returns=Hold())

    @ask.answered
    async def asked(parcel: Parcel, answer: None, ctx: Context) -> Resume:
        ctx.slip.revise([b])
        return Resume()

    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([a], on_error=ask))
        assert (await bus.slips.get(receipt.id)).failure.reason == "No"
        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, actor="boss")
        assert await ending(bus, receipt) == ("completed", ["ask", "b"])
        assert (await bus.slips.get(receipt.id)).failure is None


@pytest.mark.parametrize(
    ("broken", "error", "end"),
    [
        ("-b", OSError("down"), ("failed", ["a", "b", "fix", "-b", "-a"])),
        ("fix", Reject("Cannot"), ("failed", ["a", "b", "fix", "-b", "-a"])),
        ("done", OSError("down"), ("completed", ["a", "b", "c", "done"])),
    ],
)
async def test_a_stuck_slip_is_visible_and_goes_on_when_retried(app, url, broken, error, end):
    a, b, c, fix, done = app.steps(["a", "b", "c", "fix", "done"])
    app.faults = {broken: error} if broken == "done" else {"c": Reject("No"), broken: error}
    async with Harness(app, url=url, allow_failures=True) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([a, b, c], on_error=fix, on_complete=done))
        [slip], [dead] = await bus.slips.find(status="stuck"), await bus.admin.dead_letters()
        assert slip.uri == dead.handler == f"app://{broken.lstrip('-')}"
        assert str(error) in dead.error
        del app.faults[broken]
        await bus.admin.retry(dead.id)
        assert await ending(bus, receipt) == end
        assert bus.messages(CommandFailed) == []


async def test_a_discarded_undo_is_passed_over_when_the_slip_is_cancelled(app, url):
    app.faults = {"c": Reject("No"), "-b": Reject("Never")}
    slip = RoutingSlip(app.steps("abc"))
    async with Harness(app, url=url, allow_failures=True) as bus:
        receipt = await bus.slips.start(Parcel(), slip)
        await bus.slips.cancel(receipt.id, reason="Too early")
        assert await ending(bus, receipt) == ("stuck", ["a", "b"])
        await bus.admin.discard((await bus.admin.dead_letters())[0].id)
        await bus.slips.cancel(receipt.id, reason="Refunded by phone", actor="ops")
        assert await ending(bus, receipt) == ("failed", ["a", "b", "-a"])
        record = await bus.slips.get(receipt.id)
        assert record.failure.reason == "No"
        assert ("abandoned", "app://b", "ops") in [(e.action, e.uri, e.actor) for e in record.history]


async def test_a_missed_deadline_on_the_error_route_is_stuck_and_a_retry_asks_again(app, url):
    a, ask = app.step("a"), app.step("ask", returns=Hold(deadline=60))
    app.faults["a"] = Reject("No")
    async with Harness(app, url=url, allow_failures=True) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([a], on_error=ask))
        await bus.advance(60)
        assert (await ending(bus, receipt), await bus.worklist.find()) == (("stuck", ["ask"]), [])
        await bus.admin.retry((await bus.admin.dead_letters())[0].id)
        assert await ending(bus, receipt) == ("held", ["ask", "ask"])


async def test_a_step_past_its_timeout_is_undone_only_once_its_thread_has_ended(app, url, caplog):
    go = threading.Event()

    @app.activity("app://slow", timeout=0.2, retry=Retry(1))
    def slow(parcel: Parcel) -> None:
        go.wait(30)
        app.calls.append("slow")

    @slow.undo(even_if_failed=True)
    async def undo(parcel: Parcel) -> None:
        app.calls.append("-slow")

    async with app.run(url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([slow]))
        await eventually(lambda: "past its timeout" in caplog.text)
        go.set()
        assert await ending(bus, receipt) == ("failed", [])
        assert "timeout of 0.2 s" in (await bus.slips.get(receipt.id)).failure.reason
    assert app.calls == ["slow", "-slow"]


async def test_a_step_that_kills_its_worker_fails_the_slip(url, spawn):
    async with fatal.app.connect(url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip(["app://a", "app://fatal"]))
        for _ in range(3):
            assert await exit_code(spawn("-m", fatal.__name__, url)) == -signal.SIGKILL
        spawn("-m", fatal.__name__, url)
        await bus.wait(receipt, downstream=True)
        slip = await bus.slips.get(receipt.id)
        assert (slip.status, slip.document["marks"]) == ("failed", ["a", "-a"])
        assert "worker died" in slip.failure.reason
        assert await bus.admin.dead_letters() == []


async def test_a_step_runs_again_when_an_aggregate_has_changed(app, url):
    @app.activity("app://book", retry=Retry(1))
    async def book(parcel: Parcel, ctx: Context) -> None:
        (await ctx.load(Ledger, "one")).emit(Entered(2))
        await app.work("book", parcel)

    app.gated = {"book"}
    async with app.run(url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([book]))
        await app.gate.reached_by("book")
        await bus.streams.update(Ledger, "one", lambda ledger: ledger.emit(Entered(1)))
        app.gate.lift()
        assert await ending(bus, receipt) == ("completed", ["book"])
        assert await entries(bus, "one") == [1, 2]
