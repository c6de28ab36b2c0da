"""Drives the service over HTTP, on a harness. The marked tests also run under other orders and crashes.

Races against a route with a `def` dependency are sent to the bus, since no run can repeat a thread's timing.
"""

import asyncio
import hmac
import json
from datetime import UTC, date, datetime, timedelta

import httpx2
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import create_engine

from examples.subscriptions import mail
from examples.subscriptions.api import api
from examples.subscriptions.app import Import, app
from examples.subscriptions.billing import Cancel, ExtendTrial, Renew, Subscribe
from examples.subscriptions.gateways import Mailer, PaymentProvider, TooManyRequests
from examples.subscriptions.mail import SendNotice, SendOffer
from examples.subscriptions.tables import Base
from postroom.fastapi import get_bus
from postroom.testing import Harness

DAY = timedelta(days=1)
FIRST = "2030-01-31-1"  # the payment of a customer who has no trial
explored = pytest.mark.explore(runs=3)


class FakeProvider:
    def __init__(self):
        self.charges, self.refunds, self.outcome, self.pauses = {}, {}, "paid", []

    async def charge(self, customer, cents, *, key):
        if self.pauses:
            raise TooManyRequests(self.pauses.pop())
        self.charges.setdefault(key, cents)

    async def status(self, key):
        return self.outcome

    async def refund(self, charge, *, key):
        self.refunds.setdefault(key, charge)


class FakeMailer:
    def __init__(self):
        self.sent, self.batches = {}, []

    async def send(self, mails):
        self.sent |= mails
        self.batches.append([text for _, text in mails.values()])

    def to(self, address):
        return [text for to, text in self.sent.values() if to == address]


class Client:
    def __init__(self, http):
        self.http = http

    async def __call__(self, method, path, body=None, *, user="ann", key="k", expect=None):
        headers = {"Authorization": f"Bearer {user}", "Idempotency-Key": key}
        response = await self.http.request(method, path, json=body, headers=headers)
        assert response.status_code == expect if expect else response.is_success, response.text
        return response.json() if response.content else None

    async def subscribe(self, customer="c1", trial_days=0, **options):
        await self("POST", "/subscriptions", signup(customer, trial_days), **{"key": customer, **options})

    async def webhook(self, payment, status, secret=b"secret"):
        body = json.dumps({"id": f"{payment}.{status}", "key": f"acme/c1/{payment}", "status": status})
        signature = hmac.new(secret, body.encode(), "sha256").hexdigest()
        headers = {"Signature": signature, "Content-Type": "application/json"}
        return (await self.http.post("/webhooks", content=body, headers=headers)).status_code

    async def payments(self):
        return await self("GET", "/subscriptions/c1/payments")

    async def statuses(self, user="ann"):
        return {row["customer"]: row["status"] for row in await self("GET", "/subscriptions", user=user)}


def signup(customer, trial_days=14):
    return {"customer": customer, "email": f"{customer}@example.com", "cents": 900, "trial_days": trial_days}


@pytest.fixture
def provider():
    return FakeProvider()


@pytest.fixture
def mailer():
    return FakeMailer()


@pytest.fixture
async def bus(url, provider, mailer):
    fakes, start = {PaymentProvider: provider, Mailer: mailer}, datetime(2030, 1, 31, 12, tzinfo=UTC)
    async with Harness(app, url=url, provide=fakes, start=start) as harness:
        yield harness


@pytest.fixture
async def client(url, bus, monkeypatch):
    engine = create_engine(url.replace("postgresql://", "postgresql+psycopg://", 1))
    Base.metadata.create_all(engine)

    async def get_harness():
        return bus

    monkeypatch.setitem(api.dependency_overrides, get_bus, get_harness)

    async def serve(scope, receive, send):  # with the state that the lifespan would give
        await api({**scope, "state": {"engine": engine, "webhook_secret": b"secret"}}, receive, send)

    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(serve), base_url="http://test") as http:
        yield Client(http)
    engine.dispose()


async def test_an_extended_trial_is_charged_at_its_new_end(client, bus, provider):
    await client.subscribe(trial_days=1)
    await client("PUT", "/subscriptions/c1/trial", {"until": "2030-02-03"})
    await client("PUT", "/subscriptions/c1/trial", {"until": "2030-02-02"}, expect=422)
    await bus.advance(2 * DAY)
    await bus.send(Renew("acme/c1"))  # as an operator might, with a dead letter
    assert provider.charges == {}
    await bus.advance(DAY)
    assert provider.charges == {"acme/c1/2030-02-03-1": 900}
    await client("PUT", "/subscriptions/c1/trial", {"until": "2030-03-01"}, expect=422)


@explored
async def test_an_extension_that_races_the_trials_end_wins_or_is_refused(client, bus, provider):
    await client.subscribe(trial_days=1)
    receipt, _ = await asyncio.gather(
        bus.send(ExtendTrial("acme/c1", date(2030, 2, 9))), bus.advance(DAY / 2)
    )
    assert ((await bus.outcome(receipt)).status, len(provider.charges)) in [("done", 0), ("rejected", 1)]


async def test_it_renews_each_month_even_if_webhooks_are_lost_and_reports_each_night(client, bus, mailer):
    await client.subscribe()
    await bus.advance(29 * DAY)
    assert await client.payments() == {FIRST: "paid", "2030-02-28-1": "paid"}
    assert (await client("GET", "/subscriptions"))[0]["due_on"] == "2030-03-31"
    reports = ["On 2030-01-31 you took 900 cents.", "On 2030-02-28 you took 900 cents."]
    assert mailer.to("finance@acme.example") == reports


@explored
async def test_a_cancellation_that_races_the_trials_end_leaves_it_ended(client, bus, provider):
    await client.subscribe(trial_days=1)
    await asyncio.gather(bus.send(Cancel("acme/c1")), bus.advance(DAY / 2))
    charged = dict(provider.charges)
    await bus.advance(DAY)
    await bus.send(Renew("acme/c1"))
    assert (await client.statuses(), provider.charges) == ({"c1": "ended"}, charged)


@explored
async def test_repeated_requests_and_webhooks_in_any_order_charge_once(client, provider):
    await asyncio.gather(client.subscribe(), client.subscribe())
    assert await client.webhook(FIRST, "failed", secret=b"wrong") == 401
    answers = await asyncio.gather(*(client.webhook(FIRST, each) for each in ("paid", "pending", "paid")))
    assert answers == [204] * 3
    assert await client.payments() == {FIRST: "paid"}
    assert provider.charges == {f"acme/c1/{FIRST}": 900}


async def test_a_key_or_a_customer_is_used_once(client):
    await client.subscribe()
    await client.subscribe("c2", key="c1", expect=409)
    await client.subscribe("c1", key="other", expect=422)
    assert await client.statuses() == {"c1": "active"}


async def test_dunning_waits_for_each_outcome_and_ends_after_three_failures(client, bus, provider, mailer):
    provider.outcome = "pending"
    await client.subscribe()
    await bus.advance(4 * DAY)
    assert len(provider.charges) == 1
    await client.webhook(FIRST, "failed")
    assert await client.statuses() == {"c1": "overdue"}
    provider.outcome = "failed"
    await bus.advance(9 * DAY)
    assert await client.payments() == {f"2030-01-31-{attempt}": "failed" for attempt in (1, 2, 3)}
    assert await client.statuses() == {"c1": "ended"}
    assert len(mailer.to("c1@example.com")) == 3


async def test_a_late_webhook_of_an_earlier_attempt_changes_nothing(client, bus, provider):
    provider.outcome = "failed"
    await client.subscribe()
    await bus.advance(2.5 * DAY)
    await client.webhook(FIRST, "failed")
    await client.webhook("2030-01-31-2", "paid")
    assert await client.payments() == {FIRST: "failed", "2030-01-31-2": "paid"}
    assert await client.statuses() == {"c1": "active"}


@explored
async def test_a_cancellation_that_races_a_failure_stops_all_charges(client, bus, provider):
    await client.subscribe()
    await asyncio.gather(client.webhook(FIRST, "failed"), bus.send(Cancel("acme/c1")))
    await bus.advance(3 * DAY)
    assert (await client.statuses(), await client.payments()) == ({"c1": "ended"}, {FIRST: "failed"})


async def test_a_429_pauses_all_charges(client, bus, provider):
    provider.pauses = [60]
    await client.subscribe("c1")
    await client.subscribe("c2")
    assert provider.charges == {}
    await bus.advance(61)
    assert len(provider.charges) == 2


@explored
async def test_a_refund_needs_a_second_person_of_the_same_tenant(client, provider):
    await client.subscribe()
    await client.webhook(FIRST, "paid")
    path = f"/subscriptions/c1/payments/{FIRST}/refund"
    for _ in range(2):
        await client("POST", path)
    await client("POST", path, key="again", expect=422)
    [item] = await client("GET", "/approvals", user="bob")
    assert await client("GET", "/approvals", user="eve") == {}
    for user, status in [("ann", 409), ("eve", 404)]:
        await client("POST", f"/approvals/{item}", {"approved": True}, user=user, expect=status)
    assert provider.refunds == {}
    await client("POST", f"/approvals/{item}", {"approved": True}, user="bob")
    assert list(provider.refunds.values()) == [f"acme/c1/{FIRST}"]
    assert await client.payments() == {FIRST: "refunded"}


async def test_a_refund_that_is_declined_or_unanswered_pays_nothing(client, bus, provider):
    await client.subscribe()
    await client.webhook(FIRST, "paid")
    await client("POST", f"/subscriptions/c1/payments/{FIRST}/refund")
    [item] = await client("GET", "/approvals", user="bob")
    await client("POST", f"/approvals/{item}", {"approved": False}, user="bob")
    await client("POST", f"/subscriptions/c1/payments/{FIRST}/refund", key="again")
    await bus.advance(7 * DAY)
    assert (await client.payments(), provider.refunds) == ({FIRST: "paid"}, {})


async def test_no_route_reaches_another_tenant(client, mailer):
    await client("POST", "/imports", [signup("c1", 0)])
    await client.webhook(FIRST, "paid")
    for method, path in [
        ("PUT", "/subscriptions/c1/trial"),
        ("DELETE", "/subscriptions/c1"),
        ("DELETE", "/subscriptions/c1?erase=true"),
        ("GET", "/subscriptions/c1/payments"),
        ("POST", f"/subscriptions/c1/payments/{FIRST}/refund"),
        ("GET", "/imports/k"),
    ]:
        await client(method, path, {"until": "2030-03-01"}, user="eve", expect=404)
        await client(method, path, {"until": "2030-03-01"}, user="nobody", expect=401)
    await client("POST", "/campaigns", {"text": "Sale"}, user="eve", key="sale")
    assert (await client.statuses("eve"), mailer.sent) == ({}, {})
    await client.subscribe("c1", 14, user="eve", key="k")  # the same customer and key as acme's
    assert (await client.statuses("eve"), await client.statuses()) == ({"c1": "trial"}, {"c1": "active"})


async def test_an_import_shows_its_progress_and_the_list_is_sorted(client, bus):
    await client.subscribe("c1", 9)
    await bus.admin.pause("billing.subscribe")
    await client("POST", "/imports", [signup("c1"), signup("c2", 20), signup("c3", 5), signup("c4", 9)])
    assert (await client("GET", "/imports/k"))["rows"] == {"done": 0, "rejected": 0, "pending": 4}
    await bus.admin.resume("billing.subscribe")
    assert await client("GET", "/imports/k") == {
        "status": "completed",
        "rows": {"done": 3, "rejected": 1, "pending": 0},
        "problems": ["Row 1: This customer already has a subscription."],
    }
    page = await client("GET", "/subscriptions?limit=2")
    page += await client("GET", "/subscriptions?after_day={due_on}&after={customer}".format(**page[-1]))
    assert [row["customer"] for row in page] == ["c3", "c1", "c4", "c2"]


@explored
async def test_a_campaign_reaches_each_live_subscriber_once(client, mailer, monkeypatch):
    monkeypatch.setattr(mail, "PAGE", 2)
    await client("POST", "/imports", [signup(f"c{n}") for n in range(4)], key="import")
    await client("DELETE", "/subscriptions/c1")
    await asyncio.gather(*(client("POST", "/campaigns", {"text": "Sale"}) for _ in range(2)))
    assert sorted(mailer.sent.values()) == [(f"c{n}@example.com", "Sale") for n in (0, 2, 3)]


@pytest.mark.explore(runs=0)  # it is too large to gain from that
async def test_urgent_mail_passes_a_campaign_that_goes_in_batches(bus, mailer):
    offers = [SendOffer(f"acme/c{n}", "acme", f"c{n}@example.com", "Sale") for n in range(250)]
    await bus.send_all([*offers, SendNotice("acme/c1", "c1@example.com", "Urgent")])
    assert [len(batch) for batch in mailer.batches] == [1, 100, 100, 50]


async def test_erasure_leaves_the_address_nowhere_and_stops_the_charges(client, bus, provider):
    await client("POST", "/imports", [signup("c1", 1), signup("c2")], key="import")
    await client("POST", "/campaigns", {"text": "Sale"})
    await client("DELETE", "/subscriptions/c1?erase=true")
    await bus.advance(DAY)
    stored = repr([await client("GET", "/subscriptions"), *map(bus.messages, (Import, Subscribe, SendOffer))])
    assert (stored.count("c1@example.com"), stored.count("c2@example.com")) == (0, 4)
    assert provider.charges == {}


async def test_old_work_is_pruned_and_its_key_stays_used(client, bus, mailer):
    await client("POST", "/imports", [signup("c1", 90)])
    await client("POST", "/campaigns", {"text": "Sale"}, key="sale")
    await bus.advance(31 * DAY)
    await client("GET", "/imports/k", expect=404)
    await client("POST", "/campaigns", {"text": "Sale"}, key="sale")
    assert mailer.to("c1@example.com") == ["Sale"]


def test_the_server_starts_on_an_empty_database(url, monkeypatch):
    monkeypatch.setenv("POSTROOM_URL", url)
    monkeypatch.setenv("WEBHOOK_SECRET", "secret")
    with TestClient(api, headers={"Authorization": "Bearer ann", "Idempotency-Key": "k"}) as http:
        assert http.post("/campaigns", json={"text": "Sale"}).status_code == 202
        assert http.get("/subscriptions").json() == []
