"""The HTTP side. Every id is made from the caller's tenant, and never taken from a request as it is."""

import hmac
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

from fastapi import Body, Depends, FastAPI, Header, HTTPException, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field
from sqlalchemy import create_engine, select, tuple_
from sqlalchemy.orm import Session

from postroom import Actor, SendOptions
from postroom.fastapi import BusDep, install, lifespan

from .app import Import, app, import_rows
from .billing import Cancel, ExtendTrial, Subscribe
from .mail import SendCampaign
from .payments import ChargeUpdated, RequestRefund
from .tables import Base, Payment, Subscription

NAME = r"^[A-Za-z0-9_-]{1,64}$"  # no "/", which separates the parts of an id
Name = Annotated[str, Path(pattern=NAME)]
Key = Annotated[str, Header(alias="Idempotency-Key", pattern=NAME)]


@dataclass
class User:
    tenant: str
    actor: Actor

    def once(self, key: str) -> SendOptions:
        """Options under which a repeated request is stored once. Each tenant has its own keys."""
        return {"id": f"request:{self.tenant}/{key}", "actor": self.actor.name}


USERS = {  # by token: a stand-in for your own sign-in
    "ann": User("acme", Actor("acme/ann", ["acme:finance"])),
    "bob": User("acme", Actor("acme/bob", ["acme:finance"])),
    "eve": User("globex", Actor("globex/eve", ["globex:finance"])),
}


class Signup(BaseModel):
    customer: str = Field(pattern=NAME)
    email: str = Field(pattern=r"^[\w.+-]+@[\w.-]+$", max_length=254)
    cents: int = Field(gt=0, le=1_000_000)
    trial_days: int = Field(default=14, ge=0, le=90)

    def command(self, tenant: str) -> Subscribe:
        return Subscribe(f"{tenant}/{self.customer}", tenant, self.email, self.cents, self.trial_days)


@asynccontextmanager
async def running(api: FastAPI) -> AsyncIterator[dict[str, Any]]:
    url, secret = os.environ["POSTROOM_URL"], os.environ["WEBHOOK_SECRET"]
    engine = create_engine(url.replace("postgresql://", "postgresql+psycopg://", 1))
    Base.metadata.create_all(engine)
    async with lifespan(app, url, worker=False)(api) as state:
        yield {**state, "engine": engine, "webhook_secret": secret.encode()}
    engine.dispose()


api = FastAPI(title="Subscriptions", lifespan=running)
install(api)


def open_session(request: Request) -> Iterator[Session]:
    with Session(request.state.engine) as session:
        yield session


async def sign_in(bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> User:
    if user := USERS.get(bearer.credentials):
        return user
    raise HTTPException(401, "Sign in first.")


SessionDep = Annotated[Session, Depends(open_session)]
UserDep = Annotated[User, Depends(sign_in)]


def own_subscription(customer: Name, user: UserDep, request: Request) -> str:
    with Session(request.state.engine) as session:  # closed at once, as the route may wait for a worker
        if row := session.get(Subscription, f"{user.tenant}/{customer}"):
            return row.id
    raise HTTPException(404, "There is no such subscription.")


Own = Annotated[str, Depends(own_subscription)]


@api.post("/subscriptions", status_code=201)
async def subscribe(signup: Signup, key: Key, user: UserDep, bus: BusDep) -> None:
    await bus.call(signup.command(user.tenant), **user.once(key))


@api.get("/subscriptions")
def list_by_due_date(
    user: UserDep,
    session: SessionDep,
    after_day: date = date.min,
    after: Annotated[str, Query(pattern=f"{NAME}|^$")] = "",
    limit: Annotated[int, Query(gt=0, le=100)] = 50,
) -> list[dict[str, Any]]:
    """For the next page, give the last row's `due_on` as `after_day`, and its `customer` as `after`."""
    order = Subscription.due_on, Subscription.id
    query = select(Subscription).filter_by(tenant=user.tenant).order_by(*order).limit(limit)
    rows = session.scalars(query.where(tuple_(*order) > (after_day, f"{user.tenant}/{after}")))
    return [
        {"customer": row.id.split("/")[1], "email": row.email, "status": row.status, "due_on": row.due_on}
        for row in rows
    ]


@api.put("/subscriptions/{customer}/trial", status_code=204)
async def extend_trial(id: Own, until: Annotated[date, Body(embed=True)], user: UserDep, bus: BusDep) -> None:
    await bus.call(ExtendTrial(id, until), actor=user.actor.name)


@api.delete("/subscriptions/{customer}", status_code=204)
async def cancel(id: Own, user: UserDep, bus: BusDep, erase: bool = False) -> None:
    await bus.call(Cancel(id, erase_email=erase), actor=user.actor.name)
    if erase:  # second, so that no handler can copy the address from our table into a new message
        await bus.admin.erase("subscriber", id, actor=user.actor.name)


@api.get("/subscriptions/{customer}/payments")
def list_payments(id: Own, session: SessionDep) -> dict[str, str]:
    rows = session.scalars(select(Payment).filter_by(subscription=id).order_by(Payment.id))
    return {row.id.split("/")[2]: row.status for row in rows}


@api.post("/subscriptions/{customer}/payments/{payment}/refund", status_code=202)
async def request_refund(id: Own, payment: Name, key: Key, user: UserDep, bus: BusDep) -> None:
    await bus.call(RequestRefund(f"{id}/{payment}"), **user.once(key))


@api.get("/approvals")
async def list_approvals(user: UserDep, bus: BusDep) -> dict[str, str]:
    return {item.id: item.title for item in await bus.worklist.find(visible_to=user.actor)}


@api.post("/approvals/{id}", status_code=204)
async def decide(id: str, approved: Annotated[bool, Body(embed=True)], user: UserDep, bus: BusDep) -> None:
    """Given an `Actor`, the worklist answers 404 for another tenant's item, and 409 to the requester."""
    if approved:
        await bus.worklist.complete(id, actor=user.actor)
    else:
        await bus.worklist.fail(id, reason="Declined.", actor=user.actor)


@api.post("/campaigns", status_code=202)
async def send_campaign(
    text: Annotated[str, Body(embed=True, max_length=2000)], key: Key, user: UserDep, bus: BusDep
) -> None:
    await bus.send(SendCampaign(user.tenant, text), **user.once(key))


@api.post("/imports", status_code=202)
async def start_import(
    rows: Annotated[list[Signup], Body(max_length=2000)], key: Key, user: UserDep, bus: BusDep
) -> None:
    job = Import(f"{user.tenant}/{key}", [row.command(user.tenant) for row in rows])
    await bus.send(job, **user.once(key))


@api.get("/imports/{key}")
async def show_import(key: Name, user: UserDep, bus: BusDep) -> dict[str, Any]:
    if run := await bus.workflows.get(import_rows, f"{user.tenant}/{key}"):
        return {"status": run.status, "rows": run.calls.get("Subscribe", {}), "problems": run.result}
    raise HTTPException(404, "No such import has begun.")


async def check_signature(request: Request, signature: Annotated[str, Header()]) -> None:
    expected = hmac.new(request.state.webhook_secret, await request.body(), "sha256").hexdigest()
    if not hmac.compare_digest(expected.encode(), signature.encode()):
        raise HTTPException(401, "The signature is wrong.")


@api.post("/webhooks", status_code=204, dependencies=[Depends(check_signature)])
async def receive_webhook(
    id: Annotated[str, Body()], key: Annotated[str, Body()], status: Annotated[str, Body()], bus: BusDep
) -> None:
    await bus.publish(ChargeUpdated(key, status), id=f"webhook:{id}")  # one that comes twice is stored once
