import asyncio
import contextvars

import pytest

from postroom.model.messages import stored_name
from postroom.threads import Threads
from tests.wiring.shop import wired


class Attempt:
    """All that calling user code needs of an attempt, without a store."""

    envelope = None
    start_check = None

    def __init__(self, threads):
        self.threads = threads

    async def in_thread(self, function, *args):
        return await asyncio.wrap_future(self.threads.submit(contextvars.copy_context().run, function, *args))


@pytest.fixture
def threads():
    pool = Threads()
    yield pool
    pool.close()


@pytest.fixture
def deliver(threads):
    """Run the one handler of a message, in a Wiring or in an App that is wired for the occasion."""

    async def run(app, message):
        wiring = app if hasattr(app, "routes") else wired(app)
        [handler] = wiring.routes[stored_name(type(message))]
        return await handler.new_step().run(message, Attempt(threads))

    return run
