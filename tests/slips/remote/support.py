"""A service that a test plays by hand, and ways to wait for a slip."""

import json

from tests.support.waiting import eventually

EVENT = {"content-type": "application/cloudevents+json"}


class Played:
    """A transport. It records each request, and responds with what `respond` returns."""

    def __init__(self):
        self.requests = []
        self.addresses = []

    async def respond(self, event):
        return {} if event["type"] == "postroom.undo" else None

    async def send(self, address, body, headers):
        self.addresses.append(address)
        self.requests.append(event := json.loads(body))
        answer = await self.respond(event)
        return answer if answer is None or isinstance(answer, bytes) else json.dumps(answer).encode()

    def undos(self):
        return [each["data"]["undoes"] for each in self.requests if each["type"] == "postroom.undo"]


async def reply(bus, request, **answer):
    data = {"token": request["data"]["token"], **answer}
    event = {"specversion": "1.0", "type": "postroom.reply", "source": "test", "id": "1", "data": data}
    [receipt] = await bus.receive(json.dumps(event).encode(), EVENT)
    return receipt


async def ended(bus, id):
    async def has_ended():
        slip = await bus.slips.get(id)
        return slip.status in ("completed", "failed", "stuck") and slip

    return await eventually(has_ended)
