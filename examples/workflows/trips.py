"""Books a trip: a flight and a hotel side by side, an approval if they are dear, and then the payment.

If any of that is refused, or the traveller cancels before the departure, all that was booked is undone.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol

from postroom import App, Command, Context, Event, Flow, Hold, Reject

APPROVAL_ABOVE = 1000

app = App("trips")


@dataclass
class Booking:
    code: str
    price: int


@dataclass
class Itinerary:
    flight: Booking
    hotel: Booking

    @property
    def price(self) -> int:
        return self.flight.price + self.hotel.price


@dataclass
class BookTrip(Command[Itinerary]):
    trip_id: str
    city: str
    departure: datetime


@dataclass
class Reserve(Command[Booking]):
    kind: str
    city: str


@dataclass
class Release(Command[None]):
    code: str


@dataclass
class Charge(Command[str]):
    amount: int


@dataclass
class Refund(Command[None]):
    payment: str


@dataclass
class TripConfirmed(Event):
    trip_id: str


@dataclass
class Approval:
    """Is this trip worth its price?"""

    approved: bool
    comment: str = ""


@app.workflow(by="trip_id")
async def book_trip(trip: BookTrip, flow: Flow) -> Itinerary:
    flight = flow.call(Reserve("flight", trip.city), undo=lambda booking: Release(booking.code))
    hotel = flow.call(Reserve("hotel", trip.city), undo=lambda booking: Release(booking.code))
    itinerary = Itinerary(*await flow.all([flight, hotel]))

    if itinerary.price > APPROVAL_ABOVE:
        hold = Hold(
            Approval,
            title=f"Approve a trip to {trip.city}",
            assignee="managers",
            excluded=[flow.envelope.actor],  # a manager cannot approve their own trip
            deadline=timedelta(days=2),
        )
        answer = await flow.ask(hold, itinerary)
        if not answer.value.approved:
            raise Reject(f"{answer.actor} said no: {answer.value.comment}", code="not_approved")

    await flow.call(Charge(itinerary.price), undo=Refund)
    flow.publish(TripConfirmed(trip.trip_id))
    await flow.sleep(trip.departure)  # only a run that has not ended can be cancelled
    return itinerary


class Agency(Protocol):
    """The outside world. A handler may run twice, so each call can be repeated. A refusal is a `Reject`."""

    def reserve(self, kind: str, city: str, *, key: str) -> Booking: ...
    def release(self, code: str) -> None: ...
    def charge(self, amount: int, *, key: str) -> str: ...
    def refund(self, payment: str) -> None: ...


@app.handler
def reserve(command: Reserve, ctx: Context, agency: Agency) -> Booking:
    return agency.reserve(command.kind, command.city, key=ctx.idempotency_key)


@app.handler
def release(command: Release, agency: Agency) -> None:
    agency.release(command.code)


@app.handler
def charge(command: Charge, ctx: Context, agency: Agency) -> str:
    return agency.charge(command.amount, key=ctx.idempotency_key)


@app.handler
def refund(command: Refund, agency: Agency) -> None:
    agency.refund(command.payment)
