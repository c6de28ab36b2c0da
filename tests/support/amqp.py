"""The RabbitMQ of most tests. It is shared, so tests use names of their own and never stop it."""

import asyncio
import contextlib
import os
import socket
from urllib.parse import urlsplit

import pytest


def broker_url():
    """It ends in the virtual host, so that a test can append "?queue=..."."""
    url = os.environ.get("POSTROOM_TEST_AMQP_URL")
    if not url:
        reason = "POSTROOM_TEST_AMQP_URL is not set, as in amqp://guest:guest@127.0.0.1:5672/"
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(f"CI must test RabbitMQ, but {reason}", pytrace=False)
        pytest.skip(reason)
    parts = urlsplit(url)
    try:
        socket.create_connection((parts.hostname, parts.port or 5672), timeout=10).close()
    except OSError as error:
        pytest.fail(f"No RabbitMQ answers at POSTROOM_TEST_AMQP_URL: {error}", pytrace=False)
    return parts._replace(path=parts.path or "/", query="").geturl()


async def delete(url, names):
    """The queues and exchanges with these names, and the listeners' queues for refused messages."""
    import aio_pika

    async with await aio_pika.connect(url) as connection, connection.channel() as channel:
        for name in names:
            await channel.queue_delete(name)
            await channel.queue_delete(f"{name}.rejected")
            await channel.exchange_delete(name)


class Proxy:
    """Stands between a client and the broker, on loopback, so that a test can cut the line."""

    def __init__(self, url):
        self._broker = urlsplit(url)
        self._writers = []
        self._tasks = []
        self.down = False  # connections are dropped at once
        self.mute = False  # what the client sends is lost
        self.lost = 0
        self.connections = 0

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        login, at, _ = self._broker.netloc.rpartition("@")
        port = self._server.sockets[0].getsockname()[1]
        self.url = self._broker._replace(netloc=f"{login}{at}127.0.0.1:{port}").geturl()
        return self

    async def __aexit__(self, *exception):
        self._server.close()
        self.cut()
        await asyncio.gather(*self._tasks)

    def cut(self):
        self.mute = False
        while self._writers:
            self._writers.pop().transport.abort()

    async def _serve(self, reader, writer):
        self._tasks.append(asyncio.current_task())
        self.connections += 1
        if self.down:
            writer.transport.abort()
            return
        answers, requests = await asyncio.open_connection(self._broker.hostname, self._broker.port or 5672)
        self._writers += [writer, requests]
        await asyncio.gather(self._pipe(reader, requests, True), self._pipe(answers, writer, False))

    async def _pipe(self, reader, writer, from_client):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(65536):
                if from_client and self.mute:
                    self.lost += len(data)
                else:
                    writer.write(data)
                    await writer.drain()
