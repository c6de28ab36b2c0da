from datetime import timedelta

import pytest

from examples.workflows.trips import Agency, Approval, Booking, BookTrip, TripConfirmed, app, book_trip
from postroom import Actor, Conflict, Reject
from postroom.testing import Harness

PRICES = {"Lyon": 200, "Tokyo": 900, "Venice": 300}


class FakeAgency:
    def __init__(self):
        self.held, self.undone = set(), []

    def reserve(self, kind, city, *, key):
        if (kind, city) == ("hotel", "Venice"):
            raise Reject("No room is free.", code="full")
        self.held.add(kind)
        return Booking(kind, PRICES[city])

    def charge(self, amount, *, key):
        self.held.add(f"payment of {amount}")
        return f"payment of {amount}"

    def release(self, code):
        if code not in self.undone:  # a handler may run twice
            self.held.remove(code)
            self.undone.append(code)

    refund = release


@pytest.fixture
def agency():
    return FakeAgency()


@pytest.fixture
async def bus(url, agency):
    async with Harness(app, url=url, provide={Agency: agency}) as harness:
        yield harness


async def book(bus, city):
    return await bus.send(BookTrip("t1", city, bus.now + timedelta(days=30)), actor="ann")


async def test_a_dear_trip_needs_another_managers_approval(bus, agency):
    receipt = await book(bus, "Tokyo")
    [item] = await bus.worklist.find(workflow_id="t1")
    with pytest.raises(Conflict, match="excluded"):
        await bus.worklist.complete(item.id, Approval(True), actor=Actor("ann", ["managers"]))
    await bus.worklist.complete(item.id, Approval(True), actor=Actor("bob", ["managers"]))
    assert bus.messages(TripConfirmed) == [TripConfirmed("t1")]

    await bus.advance(timedelta(days=30))
    assert (await bus.outcome(receipt)).status == "done"
    assert agency.held == {"flight", "hotel", "payment of 1800"}


async def test_without_a_hotel_the_flight_is_released(bus, agency):
    with pytest.raises(Reject, match="No room"):
        await bus.call(BookTrip("t1", "Venice", bus.now))
    assert (agency.held, agency.undone) == (set(), ["flight"])


@pytest.mark.parametrize("is_answered", [True, False])
async def test_a_no_or_no_answer_releases_both(bus, agency, is_answered):
    receipt = await book(bus, "Tokyo")
    if is_answered:
        [item] = await bus.worklist.find()
        await bus.worklist.complete(item.id, Approval(False, "Too dear."), actor="bob")
    await bus.advance(timedelta(days=2))
    assert (await bus.outcome(receipt)).status == "rejected"
    assert agency.undone == ["hotel", "flight"]


async def test_cancelling_undoes_all_newest_first(bus, agency):
    await book(bus, "Lyon")
    assert await bus.workflows.cancel(book_trip, "t1", reason="I am ill.")
    assert (await bus.workflows.get(book_trip, "t1")).status == "cancelled"
    assert agency.undone == ["payment of 400", "hotel", "flight"]
