from dataclasses import dataclass
from typing import Annotated

from postroom import Command, Personal, SubjectErased
from postroom.testing import Harness
from tests.support import eventually
from tests.support.timings import set_timings


@dataclass
class Greet(Command):
    guest: str
    name: Annotated[str, Personal("guest", by="guest")]


async def test_messages_shows_what_erase_and_then_a_worker_have_rewritten(app, url):
    set_timings(app, erasure_interval=0.02)

    @app.handler
    async def greet(command: Greet): ...

    async def is_erased():
        await harness.advance(1)
        return harness.messages(SubjectErased)

    async with Harness(app, url=url) as harness:
        await harness.send_all([Greet("g1", "Ann"), Greet("g2", "Bob")])
        await harness.send(Greet("g1", "Annie"), delay=60)
        assert (await harness.admin.erase("guest", "g1")).pending
        assert [each.name for each in harness.messages(Greet)] == ["", "Bob"]
        await harness.advance(60)
        await eventually(is_erased)
        assert [each.name for each in harness.messages(Greet)] == ["", "Bob", ""]
