import json
from dataclasses import dataclass

from postroom import App, Event
from postroom.model.cloudevents import HEADERS
from tests.support.waiting import eventually


@dataclass
class Counted(Event, name="brokers.counted"):
    n: int


def event(n, **changes):
    """As a program in another language would write it."""
    attributes = {"specversion": "1.0", "id": f"e{n}", "source": "/counter", "type": "brokers.counted"}
    return json.dumps({**attributes, "data": {"n": n}, **changes}).encode()


async def send(transport, address, *numbers):
    for n in numbers:
        await transport.send(address, event(n), HEADERS)


class Counter:
    """An app that listens, and notes the numbers in the order of its log."""

    def __init__(self, address):
        self.seen = []
        self.app = App("counter", serial=True)
        self.app.expose(Counted)
        self.app.listen(address)

        @self.app.handler
        async def note(event: Counted) -> None:
            self.seen.append(event.n)

    async def until(self, last):
        await eventually(lambda: last in self.seen)
        return self.seen


def forwarder(address, **options):
    app = App("forwarder", serial=True)
    app.forward(Counted, to=address, **options)
    return app
