import asyncio

import aio_pika
import pytest


@pytest.fixture
async def listening():
    """listening(listener, receive) runs a listener, with no worker, until the test ends."""
    tasks = []

    def listening(listener, receive):
        tasks.append(asyncio.create_task(listener.run(receive)))
        return tasks[-1]

    yield listening
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@pytest.fixture
async def channel(amqp_url, amqp_name):
    """Another program's channel."""
    async with await aio_pika.connect(amqp_url) as connection:
        yield await connection.channel(on_return_raises=True)
