"""Urgent mail, campaigns and the nightly report. All share the mail service's rate limit."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Annotated

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from postroom import Command, Context, Limit, Module, Personal

from .gateways import Mailer
from .tables import Payment, Subscription

mail = Module("mail")
mail.provide(Mailer, Mailer, scope="app")
mail_limit = Limit("mail", rate=5)

PAGE = 500
Email = Annotated[str, Personal("subscriber", by="id")]


@dataclass
class SendNotice(Command):
    id: str | None  # of the subscription, if the address is a subscriber's
    to: Email
    text: str


@dataclass
class SendOffer(Command):
    id: str
    tenant: str
    to: Email
    text: str


@dataclass
class SendCampaign(Command):
    tenant: str
    text: str
    after: str = ""


@dataclass
class SendReports(Command):
    pass


@mail.handler(priority=10, limits=[mail_limit], timeout=30)
async def send_notice(notice: SendNotice, mailer: Mailer, ctx: Context) -> None:
    await mailer.send({ctx.idempotency_key: (notice.to, notice.text)})


@mail.handler(batch=100, fair_by="tenant", limits=[mail_limit], timeout=30)
async def send_offers(offers: list[SendOffer], mailer: Mailer, ctx: Context) -> None:
    # Each mail has its own key, since a retry may group them differently.
    await mailer.send({ctx.of(offer).idempotency_key: (offer.to, offer.text) for offer in offers})


@mail.handler
def send_campaign(campaign: SendCampaign, session: Session, ctx: Context) -> None:
    """Queue one page of offers and then the next page, so that no transaction is long."""
    live = select(Subscription).filter_by(tenant=campaign.tenant).where(Subscription.status != "ended")
    page = session.scalars(live.where(Subscription.id > campaign.after).order_by("id").limit(PAGE)).all()
    for row in page:
        ctx.send(SendOffer(row.id, row.tenant, row.email, campaign.text))
    if len(page) == PAGE:
        ctx.send(replace(campaign, after=page[-1].id))


@mail.handler
def send_reports(_: SendReports, session: Session, ctx: Context) -> None:
    day = (ctx.envelope.scheduled_for or ctx.now).date() - timedelta(days=1)  # right even if it runs late
    takings = select(Payment.tenant, func.sum(Payment.cents)).filter_by(paid_on=day).group_by(Payment.tenant)
    for tenant, cents in session.execute(takings):
        ctx.send(SendNotice(None, f"finance@{tenant}.example", f"On {day} you took {cents} cents."))


mail.schedule("nightly-reports", SendReports(), cron="0 2 * * *", missed="all")
