"""Steps for people."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import partial

import pytest
from pydantic import BaseModel, Field, field_validator

from postroom import App, Conflict, Context, Failure, Hold, InvalidAnswer, NotFound, Receipt, RoutingSlip
from postroom.testing import Harness
from tests.support import eventually
from tests.support.slips import Parcel, Picked, Shop, ending


@dataclass
class Line:
    sku: str


class Refund(BaseModel):
    amount: Decimal
    units: int = Field(gt=0)
    day: date | None = None
    lines: list[Line] = []

    @field_validator("units")
    @classmethod
    def lucky(cls, units):
        if units == 13:
            raise ValueError("is unlucky")
        return units


async def test_an_item_is_found_claimed_and_completed_on_the_record(app, url):
    slip = RoutingSlip([app.pick(assignee="pickers", deadline=timedelta(hours=4), keys=["k"]), app.step("a")])
    async with app.run(url) as bus:
        receipts = [await bus.slips.start(Parcel(order), slip, actor="web") for order in "xyz"]
        await bus.wait(receipts[-1], downstream=True)
        items = x, y, z = await bus.worklist.find(uri="app://pick", assignee="pickers")
        assert (x.slip_id, x.title, x.document["order"]) == (receipts[0].id, "Pick it", "x")
        assert (x.deadline - x.created_at, list(x.form["properties"])) == (
            timedelta(hours=4),
            ["bin", "units"],
        )
        assert await bus.worklist.find(cursor=x.id, limit=1) == [y]
        assert await bus.worklist.find(slip_id=z.slip_id) == [z] == [await bus.worklist.get(z.id)]
        assert await bus.worklist.find(assignee="packers") == await bus.worklist.find(uri="app://a") == []

        await bus.worklist.claim(y.id, actor="ann")
        await bus.worklist.claim(y.id, actor="ann")
        assert [each.id for each in await bus.worklist.find(claimed_by="ann")] == [y.id]
        for act in (bus.worklist.claim, bus.worklist.release, bus.worklist.complete):
            with pytest.raises(Conflict, match="'ann' has claimed it"):
                await act(y.id, actor="bob")
        await bus.worklist.release(y.id, actor="ann")
        assert await bus.worklist.find() == items

        await bus.wait(await bus.worklist.complete(y.id, Picked("7"), actor="bob"), downstream=True)
        record = await bus.slips.get(y.slip_id)
        assert (record.status, record.document["marks"]) == ("completed", ["pick", "bin 7", "a"])
        assert [(each.action, each.actor) for each in record.history if each.actor] == [
            ("started", "web"),
            ("claimed", "ann"),
            ("released", "ann"),
            ("answered", "bob"),
        ]
        assert await bus.worklist.get(y.id) is await bus.worklist.get("nothing") is None
        with pytest.raises(NotFound, match="No work item"):
            await bus.worklist.claim("nothing", actor="ann")


async def test_of_racing_decisions_one_counts(app, url):
    slip = RoutingSlip([app.pick()])
    async with app.run(url) as bus, App("desk").connect(url) as desk:
        receipt = await bus.slips.start(Parcel(), slip)
        await bus.drain()
        [item] = await bus.worklist.find()
        answers = [
            (bus, desk)[n % 2].worklist.complete(item.id, {"bin": str(n)}, actor="ann") for n in range(6)
        ]
        results = await asyncio.gather(*answers, return_exceptions=True)
        [winner] = [n for n, each in enumerate(results) if not isinstance(each, Conflict)]
        assert await ending(bus, receipt) == ("completed", ["pick", f"bin {winner}"])


async def test_an_answer_that_races_its_deadline_counts_or_is_refused(app, url):
    slip = RoutingSlip([app.pick(deadline=0.3)])

    async def race(bus, early):
        receipt = await bus.slips.start(Parcel(), slip)
        await bus.wait(receipt)
        for item in await bus.worklist.find(slip_id=receipt.id):
            await asyncio.sleep((item.deadline - datetime.now(UTC)).total_seconds() - early)
            [result] = await asyncio.gather(
                bus.worklist.complete(item.id, Picked("7"), actor="ann"), return_exceptions=True
            )
            assert isinstance(result, Receipt | Conflict)
            return receipt, isinstance(result, Receipt)
        return receipt, False

    async with app.run(url) as bus:
        for receipt, counted in await asyncio.gather(*(race(bus, n / 1000) for n in range(-2, 18))):
            await eventually(partial(has_ended, bus, receipt))
            assert (await bus.slips.get(receipt)).status == ("completed" if counted else "failed")


async def has_ended(bus, receipt):
    return (await bus.slips.get(receipt)).uri is None


async def test_a_rejected_answer_opens_the_item_again_until_its_deadline(app, url):
    slip = RoutingSlip([app.step("a"), app.pick(deadline=60)])
    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), slip)
        [item] = await bus.worklist.find()
        await bus.advance(59)
        answer = await bus.worklist.complete(item.id, Picked("empty"), actor="ann")
        assert (await bus.wait(answer)).status == "rejected"
        [again] = await bus.worklist.find()
        assert (again.id, again.deadline, again.reason) == (item.id, item.deadline, "That bin is empty.")
        await bus.advance(1)
        assert await ending(bus, receipt) == ("failed", ["a", "pick", "-a"])
        assert (await bus.slips.get(receipt.id)).failure.kind == "deadline"
        with pytest.raises(Conflict):
            await bus.worklist.complete(item.id, Picked("7"), actor="ann")


async def test_a_person_fails_an_item(app, url):
    slip = RoutingSlip([app.pick()], on_error=app.step("fix"))
    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), slip)
        await bus.worklist.fail((await bus.worklist.find())[0].id, reason="Broken", actor="ann")
        assert await ending(bus, receipt) == ("failed", ["pick", "fix"])
        assert (await bus.slips.get(receipt.id)).failure == Failure("rejected", "app://pick", "Broken")


async def test_an_answer_may_lead_to_another_item_with_another_form(app, url):
    count = app.step("count", returns=Hold(Picked))

    @count.answered
    def counted(parcel: Parcel, answer: Picked | Line) -> Hold | None:
        parcel.marks.append(type(answer).__name__)
        return Hold(Line) if isinstance(answer, Picked) else None

    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([count]))
        for answer in ({"bin": "7"}, {"sku": "lamp"}):
            [item] = await bus.worklist.find()
            await bus.worklist.complete(item.id, answer, actor="ann")
        assert await ending(bus, receipt) == ("completed", ["count", "Picked", "Line"])


async def test_an_item_outlives_the_renaming_of_its_activity(app, url):
    old = app.step("old", returns=Hold(Picked))

    @old.answered
    async def picked(parcel: Parcel, answer: Picked):
        raise AssertionError("The renamed activity takes the answer.")

    slip = RoutingSlip([old])
    async with Harness(app, url=url) as bus:
        receipt = await bus.slips.start(Parcel(), slip)
    renamed = Shop()
    pick = renamed.pick(aliases=["app://old"])
    async with Harness(renamed, url=url) as bus:
        [item] = await bus.worklist.find(uri=pick.uri)
        await bus.worklist.complete(item.id, Picked("7"), actor="ann")
        assert await ending(bus, receipt) == ("completed", ["old", "bin 7"])


async def test_a_form_that_nothing_reads_fails_its_step(app, url):
    slip = RoutingSlip([app.step("a"), app.step("ask", returns=Hold(Picked)), app.step("pay")])
    async with app.run(url) as bus:
        receipt = await bus.slips.start(Parcel(), slip)
        assert await ending(bus, receipt) == ("failed", ["a", "-a"])
        assert "no `answered` function" in (await bus.slips.get(receipt.id)).failure.reason


async def test_an_open_item_whose_answer_nothing_reads_stays_open(app, url):
    slip = RoutingSlip([app.pick()])
    async with Harness(app, url=url) as bus:
        await bus.slips.start(Parcel(), slip)
    careless = Shop()
    careless.step("pick")
    async with Harness(careless, url=url) as bus:
        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, {"bin": "7"}, actor="ann")
        assert "no `answered` function" in (await bus.worklist.get(item.id)).reason


async def test_answers_are_checked_by_field_with_and_without_the_class(app, url):
    refund = app.step("refund", returns=Hold(Refund))

    @refund.answered
    async def refunded(parcel: Parcel, answer: Refund) -> None:
        parcel.total = answer.amount

    good = {"amount": Decimal("999999999999.99999"), "units": 1, "day": date(2030, 1, 31)}
    wrong = [
        (None, {"amount", "units"}),
        ({"amount": "much", "units": 0, "day": "soon"}, {"amount", "units", "day"}),
        ({**good, "lines": [{"sku": 1}]}, {"lines[0].sku"}),
        ("yes", {""}),
    ]
    async with app.run(url) as bus, App("desk").connect(url) as desk:
        receipt = await bus.slips.start(Parcel(), RoutingSlip([refund]))
        await bus.drain()
        [item] = await desk.worklist.find()
        for each in (bus, desk):
            for answer, fields in wrong:
                with pytest.raises(InvalidAnswer) as refusal:
                    await each.worklist.complete(item.id, answer, actor="ann")
                assert refusal.value.fields.keys() == fields
            with pytest.raises(InvalidAnswer, match="Did you mean 'lines'"):
                await each.worklist.complete(item.id, {**good, "line": []}, actor="ann")

        # Only the class has the validator, so without it the worker refuses the answer.
        with pytest.raises(InvalidAnswer, match="units: is unlucky"):
            await bus.worklist.complete(item.id, {**good, "units": 13}, actor="ann")
        await bus.wait(await desk.worklist.complete(item.id, {**good, "units": 13}, actor="ann"))
        assert "is unlucky" in (await desk.worklist.get(item.id)).reason

        await bus.wait(await desk.worklist.complete(item.id, good, actor="ann"))
        assert (await bus.slips.get(receipt.id)).document["total"] == "999999999999.99999"


async def test_an_answer_that_cancels_its_slip_lets_no_later_step_run(app, url):
    approve = app.step("approve", returns=Hold())

    @approve.answered
    async def decided(parcel: Parcel, answer: None, ctx: Context):
        ctx.cancel_slip(ctx.slip.id, reason="No.")

    slip = RoutingSlip([app.step("reserve"), approve, app.step("pay")], on_error=app.step("mend"))
    async with Harness(app, url=url) as harness:
        await harness.admin.pause("postroom.cancel_slip")  # the step's own commit must be enough
        receipt = await harness.slips.start(Parcel(), slip)
        [item] = await harness.worklist.find()
        await harness.worklist.complete(item.id, actor="bo")
        assert (await harness.slips.get(receipt.id)).failure == Failure("cancelled", approve.uri, "No.")
    assert app.calls == ["reserve", "approve", "-approve", "-reserve"]
