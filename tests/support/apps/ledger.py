"""Events and views for the tests, and a worker to kill: python -m tests.support.apps.ledger URL."""

import asyncio
import sys
from dataclasses import dataclass
from decimal import Decimal

from postroom import App, Event, View, applies
from postroom.views import follower


@dataclass
class Booked(Event, name="ledger.Booked"):
    account: str
    number: int = 0
    amount: Decimal = Decimal(1)


@dataclass
class Closed(Event, name="ledger.Closed"):
    account: str


@dataclass
class Balance(View):
    total: Decimal = Decimal(0)
    count: int = 0
    trail: int = 0  # depends on the order of events

    @applies(by="account")
    def booked(self, event: Booked):
        self.total += event.amount
        self.count += 1
        self.trail = (self.trail * 31 + event.number) % 1_000_003

    @applies(by=lambda event: event.account)
    def closed(self, event: Closed):
        self.delete()


def app_with(*views):
    app = App("ledger")
    for view in views:
        app.view(view)
    return app


app = app_with(Balance)


def folded(events):
    balances = {}
    for event in events:
        balances.setdefault(event.account, Balance()).booked(event)
    return balances


async def documents(bus, kind=Balance):
    return {each.id: each for each in await bus.views.find(kind, limit=100_000)}


async def model_status(bus):
    [status] = (await bus.admin.status()).read_models
    return status


async def main(url):
    follower.BATCH = 20  # so that a kill meets a build half done
    async with app.run(url, lease=0.5):
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
