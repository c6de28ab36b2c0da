"""The transport and the listener for amqp:// and amqps://. They load aio-pika when they are first used."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING

from postroom.model.errors import ConfigurationError, require_extra
from postroom.transports.amqp.address import MAX_NAME, parse_address
from postroom.transports.listening import Receive

if TYPE_CHECKING:
    from postroom.transports.amqp.client import Publisher


class AmqpTransport:
    """The default transport for amqp and amqps. Make one to give a login to addresses that name no user.

    It needs the `amqp` extra. Each event loop that uses it keeps one connection to each broker, with up to
    64 messages in flight, and opens that connection again when it is lost.
    """

    def __init__(self, *, username: str | None = None, password: str = "") -> None:
        if not (isinstance(username, str | None) and isinstance(password, str)):
            raise ConfigurationError(
                f"username and password must each be a str, not {type(username).__name__} and "
                f"{type(password).__name__}. If they come from the environment, check that both are set."
            )
        self._username = username
        self._password = password
        # By loop, as an app and its transports may serve several buses, and then by URL.
        self._publishers: dict[asyncio.AbstractEventLoop, dict[str, Publisher]] = {}

    async def send(self, address: str, body: bytes, headers: Mapping[str, str]) -> None:
        """Publish a CloudEvent as a persistent message, and return once the broker has confirmed it.

        Raises `Unavailable` if the broker cannot be reached or does not confirm in 30 seconds; it may have
        the message all the same. Raises `ConfigurationError` for a wrong address or login, and another
        `PostroomError` if no queue takes the message.
        """
        target = parse_address(address, self._username, self._password)
        publishers = self._publishers.setdefault(asyncio.get_running_loop(), {})
        if target.url not in publishers:
            require_extra("RabbitMQ", "aio_pika", "amqp")
            from postroom.transports.amqp.client import Publisher

            publishers[target.url] = Publisher()
        await publishers[target.url].publish(target, body, headers)

    async def aclose(self) -> None:
        """Close the connections of the running loop, as a bus does when it closes.

        A later `send` opens new ones.
        """
        for publisher in self._publishers.pop(asyncio.get_running_loop(), {}).values():
            await publisher.close()


class AmqpListener:
    def __init__(self, url: str) -> None:
        self._address = address = parse_address(url)
        self._rejected = f"{address.queue}.rejected"
        if not address.queue:
            raise ConfigurationError(
                f"To listen to the exchange {address.exchange!r} at {address.broker}, add &queue=NAME. "
                "That queue keeps this service's messages while it is down."
            )
        if len(self._rejected.encode()) > MAX_NAME:
            raise ConfigurationError(f"The queue name {self._rejected!r} is longer than {MAX_NAME} bytes.")
        require_extra("RabbitMQ", "aio_pika", "amqp")

    async def run(self, receive: Receive) -> None:
        from postroom.transports.amqp.consumer import QueueConsumer

        await QueueConsumer(self._address, self._rejected, receive).run()
