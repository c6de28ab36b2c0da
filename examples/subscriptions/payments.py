"""Charges and refunds. No handler that calls the provider takes a session, so no transaction waits for it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy.orm import Session

from postroom import Call, Command, Context, Event, Flow, Hold, Limit, Module, Reject, Retry, RetryLater

from .gateways import PaymentProvider, TooManyRequests
from .tables import Payment

payments = Module("payments")
payments.provide(PaymentProvider, PaymentProvider, scope="app")
provider_limit = Limit("payment-provider", rate=20, concurrency=5)

FINAL = ("paid", "failed")  # of the statuses that the provider gives a charge


@dataclass
class Charge(Command):
    id: str  # a payment's, in all of these
    customer: str
    cents: int


@dataclass
class CheckCharge(Command):
    id: str


@dataclass
class ChargeUpdated(Event, transient=True):
    id: str
    status: str


@dataclass
class RequestRefund(Command):
    id: str


@dataclass
class Refund(Command):
    id: str
    tenant: str
    cents: int


@dataclass
class PayBack(Command):
    id: str


@dataclass
class CloseRefund(Command):
    id: str
    status: str


def by_subscription(message: Any) -> list[str]:
    """The key under which all changes to one subscription and to its payments take turns."""
    return [":".join(["subscription", *message.id.split("/")[:2]])]


@payments.behavior
async def obey_429(call: Call, call_next: Callable[[], Awaitable[Any]]) -> Any:
    try:
        return await call_next()
    except TooManyRequests as error:  # all workers pause, and no attempt is used
        raise RetryLater(error.retry_after, "The provider asks for a pause.", limit=provider_limit) from error


calls_provider = payments.handler(limits=[provider_limit], retry=Retry(10), timeout=30)


@calls_provider
async def charge(command: Charge, provider: PaymentProvider, ctx: Context) -> None:
    await provider.charge(command.customer, command.cents, key=command.id)
    ctx.send(CheckCharge(command.id), delay=timedelta(hours=6))  # in case the webhook is lost


@calls_provider
async def check_charge(command: CheckCharge, provider: PaymentProvider, ctx: Context) -> None:
    if (status := await provider.status(command.id)) not in FINAL:
        raise RetryLater(timedelta(hours=6), "The charge is pending.", give_up=timedelta(days=14))
    ctx.publish(ChargeUpdated(command.id, status))


@calls_provider
async def pay_back(command: PayBack, provider: PaymentProvider) -> None:
    await provider.refund(command.id, key=f"{command.id}/refund")


@payments.handler(keys=by_subscription)
def request_refund(command: RequestRefund, session: Session, ctx: Context) -> None:
    payment = session.get(Payment, command.id)
    if not payment or payment.status != "paid":
        raise Reject("There is no such payment left to refund.", code="not_paid")
    payment.status = "refunding"
    ctx.send(Refund(payment.id, payment.tenant, payment.cents))


@payments.workflow
async def refund(command: Refund, flow: Flow) -> None:
    approval = Hold(
        title=f"Refund {command.cents} cents of {command.id}?",
        assignee=f"{command.tenant}:finance",
        excluded=[flow.envelope.actor],  # whoever asked for it
        deadline=timedelta(days=7),
    )
    try:
        await flow.ask(approval, command)
    except Reject:  # it was declined, or nobody answered
        await flow.call(CloseRefund(command.id, "paid"))
    else:
        await flow.call(PayBack(command.id))
        await flow.call(CloseRefund(command.id, "refunded"))


@payments.handler(keys=by_subscription)
def close_refund(command: CloseRefund, session: Session) -> None:
    session.get_one(Payment, command.id).status = command.status
