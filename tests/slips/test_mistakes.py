"""Bad input is refused with its cause."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property

import pytest

from postroom import ConfigurationError, Context, Hold, InvalidMessage, NotFound, Resume, RoutingSlip
from postroom.testing import Harness
from tests.support.bus import Job
from tests.support.slips import Parcel


async def test_a_bad_slip_is_refused_and_nothing_is_stored(app, url):
    good = RoutingSlip(["app://a"])
    cases = [
        *((Parcel(), RoutingSlip([uri]), "not a route's URI") for uri in ("ship", "app://", "app://a b", "")),
        (Parcel(), RoutingSlip(["app://a"], on_error="ap://a"), "unknown scheme 'ap'. Did you mean 'app'"),
        (Parcel(), RoutingSlip([]), "no routes"),
        (Parcel(), ["app://a"], r"Write RoutingSlip\("),
        (Parcel, good, "an instance of a dataclass"),
        ({"total": Decimal(1)}, good, "document.total"),
        (Parcel("x" * 4_100_000), good, "Keep large data elsewhere"),
    ]
    async with app.connect(url) as bus:
        for document, slip, cause in cases:
            with pytest.raises(InvalidMessage, match=cause):
                await bus.slips.start(document, slip)
        with pytest.raises(InvalidMessage, match="Did you mean 'stuck'"):
            await bus.slips.find(status="stuk")
        assert await bus.slips.find() == []


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda app: RoutingSlip("app://a"), r"Write \['app://a'\]"),
        (lambda app: RoutingSlip([print]), "Put @app.activity"),
        (lambda app: RoutingSlip(iter(lambda: "app://a", None)), "up to 1,000 routes"),
        (lambda app: Hold(deadline=datetime(2030, 1, 1)), "time zone"),
        (lambda app: Hold(Parcel()), "Expected a dataclass"),
        (lambda app: app.activity(print), "takes a URI first"),
        (lambda app: app.activity("app://a", retries=3), "Did you mean 'retry'"),
        (lambda app: app.step("a").undo(print), "already has the undo function"),
    ],
)
def test_a_mistake_raises_where_it_is_written(app, make, cause):
    with pytest.raises((ConfigurationError, InvalidMessage), match=cause):
        make(app)


async def test_wiring_mistakes_are_reported_together(app, sqlite_url):
    @app.activity("app://a")
    async def bare(parcel) -> None: ...

    @bare.answered
    async def short(parcel: Parcel) -> None: ...

    with pytest.raises(ConfigurationError, match=r"(?s)bare of app://a has no annotation.*short .* lacks"):
        await app.connect(sqlite_url).__aenter__()
    app.step("b", aliases=["app://a"])
    with pytest.raises(ConfigurationError, match="Several activities have the URI or alias 'app://a'"):
        await app.connect(sqlite_url).__aenter__()


async def test_a_mistake_in_an_activity_fails_its_slip_at_once_with_the_cause(app):
    @dataclass
    class Invoice:
        number: int

    @app.activity("app://unfit")
    async def unfit(invoice: Invoice) -> None: ...

    @unfit.undo(even_if_failed=True)
    async def undo(invoice: Invoice) -> None: ...

    @app.activity("app://spoil")
    async def spoil(parcel: Parcel) -> None:
        parcel.total = object()

    @app.handler
    async def job(command: Job, ctx: Context) -> None:
        with pytest.raises(ConfigurationError, match="is not an activity"):
            _ = ctx.slip

    first = app.step("a")
    causes = {
        unfit: "Invoice.number is missing",
        spoil: "Parcel.total",
        app.step("keys", keys=lambda parcel: [1], even_if_failed=True): "Each key must be a str",
        app.step("many", keys=lambda parcel: map(str, range(10_001))): "more than 10,000 keys",
        app.step("resume", returns=Resume()): "on the error route only",
        app.step("copy", returns=Parcel()): "changes its document in place",
    }
    async with Harness(app) as bus:
        await bus.call(Job())
        for step, cause in causes.items():
            slip = await bus.slips.get(await bus.slips.start(Parcel(), RoutingSlip([first, step])))
            assert (slip.status, slip.failure.kind) == ("failed", "failed")
            assert cause in slip.failure.reason
    assert [name for name in app.calls if name not in ("a", "-a")] == ["resume", "copy"]


def never_holds(parcel: Parcel) -> Hold: ...


def drops_its_hold(parcel: Parcel) -> Hold | None:
    Hold(title="Approve")


async def misspells(parcel: Parcel) -> None:
    parcel.totl = Decimal(5)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (never_holds, "is annotated `-> Hold` but returned None"),
        (drops_its_hold, "made a Hold but returned None, which would skip the person. Write `return Hold"),
        (misspells, "not a field of Parcel and would not be stored. Did you mean 'total'?"),
    ],
)
async def test_a_step_that_would_lose_something_fails_with_the_fix(app, caplog, function, cause):
    slip = RoutingSlip([app.activity("app://check")(function), app.step("pay")])
    async with Harness(app) as harness:
        record = await harness.slips.get((await harness.slips.start(Parcel(), slip)).id)
    assert (record.status, app.calls) == ("failed", [])
    assert cause in record.failure.reason and cause in caplog.text


async def test_a_step_may_skip_its_hold_and_keep_working_values_on_its_document(app):
    @dataclass
    class Box:
        side: int = 2

        def __post_init__(self):
            self.area = self.side**2

        @cached_property
        def volume(self):
            return self.area * self.side

    @app.activity("app://measure")
    async def measure(box: Box) -> Hold | None:
        box._seen = True
        return Hold() if box.volume > 100 else None

    async with Harness(app) as harness:
        receipt = await harness.slips.start(Box(), RoutingSlip([measure]))
        assert (await harness.slips.get(receipt.id)).status == "completed"


async def test_a_slips_id_is_told_from_a_work_items(app):
    slip = RoutingSlip([app.pick()])
    async with Harness(app) as harness:
        receipt = await harness.slips.start(Parcel(), slip)
        with pytest.raises(NotFound, match="That is a slip's id"):
            await harness.worklist.complete(receipt.id, actor="bo")
