"""Messages, and a transport between buses of one process."""

import json
from dataclasses import dataclass
from decimal import Decimal

from postroom import Command, Event, Retry
from postroom.web.access import Principal
from postroom.web.messages import _outcome

QUICK = Retry(3, delay=0.01)
STRUCTURED = {"Content-Type": "application/cloudevents+json; charset=utf-8"}
BATCH = {"Content-Type": "application/cloudevents-batch+json"}


@dataclass(frozen=True)
class Charge(Command[Decimal], name="wire.Charge"):
    account: str
    amount: Decimal = Decimal(1)


@dataclass(frozen=True)
class Charged(Event, name="wire.Charged"):
    account: str
    amount: Decimal = Decimal(1)


def event(**changes):
    base = {
        "specversion": "1.0",
        "id": "1",
        "source": "/till",
        "type": "wire.Charged",
        "data": {"account": "a"},
    }
    return {**base, **changes}


def body(**changes):
    return json.dumps(event(**changes)).encode()


class Link:
    """It answers as the HTTP API does, and loses the next `lose` replies."""

    def __init__(self, lose=0):
        self.bus, self.lose, self.sent = None, lose, []

    async def send(self, address, body, headers):
        self.sent.append(json.loads(body))
        [receipt] = await self.bus.receive(body, headers)
        if self.lose:
            self.lose -= 1
            raise ConnectionError("the reply was lost")
        if await self.bus.outcome(receipt):
            return _outcome(
                receipt.id, await self.bus._progress(receipt.id, False), Principal("a", True)
            ).body
        return None


class Scripted:
    """Gives, or raises, `answer(address)`."""

    def __init__(self, answer):
        self.answer, self.addresses, self.closed = answer, [], False

    async def send(self, address, body, headers):
        self.addresses.append(address)
        if isinstance(answer := self.answer(address), Exception):
            raise answer
        return answer

    async def aclose(self):
        self.closed = True
