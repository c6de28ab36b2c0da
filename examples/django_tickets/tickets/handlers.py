"""Seats are held for a quarter of an hour, and freed again unless they are paid for."""

from dataclasses import dataclass
from datetime import timedelta

from django.core.mail import EmailMessage
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import F

from postroom import App, Command, Context, Event, Reject
from tickets.models import Booking, Show

app = App("tickets")
HOLD = timedelta(minutes=15)


@dataclass
class HoldSeats(Command):
    booking_id: int


@dataclass
class Pay(Command):
    booking_id: int


@dataclass
class Expire(Command):
    booking_id: int


@dataclass
class Paid(Event):
    booking_id: int


@app.handler
def hold_seats(command: HoldSeats, ctx: Context, db: BaseDatabaseWrapper) -> None:
    booking = Booking.objects.get(id=command.booking_id)
    show = Show.objects.filter(id=booking.show_id, free_seats__gte=booking.seats)
    if show.update(free_seats=F("free_seats") - booking.seats):
        booking.status = "held"
        ctx.send(Expire(booking.id), delay=HOLD)
    else:
        booking.status = "refused"
    booking.save()


@app.handler
def pay(command: Pay, ctx: Context, db: BaseDatabaseWrapper) -> None:
    if not Booking.objects.filter(id=command.booking_id, status="held").update(status="paid"):
        raise Reject("No seats are held for this booking.")
    ctx.publish(Paid(command.booking_id))


@app.handler
def expire(command: Expire, db: BaseDatabaseWrapper) -> None:
    if Booking.objects.filter(id=command.booking_id, status="held").update(status="expired"):
        booking = Booking.objects.get(id=command.booking_id)
        Show.objects.filter(id=booking.show_id).update(free_seats=F("free_seats") + booking.seats)


@app.handler
def mail_tickets(event: Paid, ctx: Context) -> None:
    """It only reads, so it takes no connection and holds no transaction while the mail goes out."""
    booking = Booking.objects.get(id=event.booking_id)
    # After a crash the mail goes out again. The same id lets a mailbox tell that it is a copy.
    headers = {"Message-ID": f"<{ctx.idempotency_key}@tickets.example>"}
    body = f"{booking.seats} for {booking.show.title}"
    EmailMessage("Your tickets", body, to=[booking.email], headers=headers).send()
