"""Trials, renewal and dunning. A subscription has one named timer, which is always its next charge."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy.orm import Session

from postroom import Command, Context, Module, Reject

from .mail import Email, SendNotice
from .payments import FINAL, Charge, ChargeUpdated, by_subscription
from .tables import Payment, Subscription

billing = Module("billing")

DUNNING = [timedelta(days=3), timedelta(days=5)]  # the waits after the first and the second failure


@dataclass
class Subscribe(Command):
    id: str  # a subscription's, in all of these
    tenant: str
    email: Email
    cents: int
    trial_days: int


@dataclass
class ExtendTrial(Command):
    id: str
    until: date


@dataclass
class Renew(Command):
    id: str


@dataclass
class Cancel(Command):
    id: str
    erase_email: bool = False


def renew_on(day: date, row: Subscription, ctx: Context) -> None:
    """Set the timer. That replaces the one before, even if it is due and waits in line."""
    ctx.send(Renew(row.id), at=datetime.combine(day, time(), UTC), timer=f"renew:{row.id}")


@billing.handler(keys=by_subscription, fair_by="tenant")
def subscribe(new: Subscribe, session: Session, ctx: Context) -> None:
    if session.get(Subscription, new.id):
        raise Reject("This customer already has a subscription.", code="exists")
    row = Subscription(id=new.id, tenant=new.tenant, email=new.email, cents=new.cents)
    row.due_on = ctx.now.date() + timedelta(days=new.trial_days)
    row.billing_day = row.due_on.day
    session.add(row)  # the row and the timer commit together
    renew_on(row.due_on, row, ctx)


@billing.handler(keys=by_subscription)
def extend_trial(command: ExtendTrial, session: Session, ctx: Context) -> None:
    row = session.get_one(Subscription, command.id)
    if row.status != "trial":
        raise Reject("The trial is over.", code="over")
    if not row.due_on <= command.until <= ctx.now.date() + timedelta(days=90):
        raise Reject(f"Choose a day from {row.due_on} on, within 90 days of today.", code="until")
    row.due_on, row.billing_day = command.until, command.until.day
    renew_on(row.due_on, row, ctx)


@billing.handler(keys=by_subscription)
def renew(command: Renew, session: Session, ctx: Context) -> None:
    row = session.get_one(Subscription, command.id)
    if row.status == "ended" or row.due_on > ctx.now.date():  # as when an old dead letter is retried
        return
    if row.status == "trial":
        row.status = "active"
    id = f"{row.id}/{row.due_on}-{row.failures + 1}"
    session.add(Payment(id=id, tenant=row.tenant, subscription=row.id, cents=row.cents))
    ctx.send(Charge(id, row.id, row.cents))


@billing.handler(keys=by_subscription)
def settle(event: ChargeUpdated, session: Session, ctx: Context) -> None:
    """Only this sets the timer again, so no charge begins while the last one is in doubt."""
    payment = session.get(Payment, event.id)
    if not payment or payment.status != "pending" or event.status not in FINAL:
        return  # the first final status counts, in whatever order the others come
    payment.status, payment.paid_on = event.status, ctx.now.date() if event.status == "paid" else None
    row = session.get_one(Subscription, payment.subscription)
    if row.status == "ended":
        return
    if event.status == "paid":
        month = row.due_on.replace(day=1) + timedelta(days=31)
        row.due_on = month.replace(day=min(row.billing_day, monthrange(month.year, month.month)[1]))
        row.status, row.failures = "active", 0
        renew_on(row.due_on, row, ctx)
    elif row.failures < len(DUNNING):
        renew_on(ctx.now.date() + DUNNING[row.failures], row, ctx)
        row.status, row.failures = "overdue", row.failures + 1
        ctx.send(SendNotice(row.id, row.email, "Your payment failed. Please check your card."))
    else:
        row.status = "ended"
        ctx.send(SendNotice(row.id, row.email, "Your subscription has ended, as it was not paid."))


@billing.handler(keys=by_subscription)
def cancel(command: Cancel, session: Session, ctx: Context) -> None:
    row = session.get_one(Subscription, command.id)
    row.status, row.email = "ended", "" if command.erase_email else row.email
    ctx.cancel(timer=f"renew:{row.id}")
