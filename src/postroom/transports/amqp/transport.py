"""The transport for amqp:// and amqps://. It loads aio-pika when it first sends."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING

from postroom.model.errors import ConfigurationError
from postroom.model.extras import require_extra
from postroom.transports.amqp.address import parse_address

if TYPE_CHECKING:
    from postroom.transports.amqp.publisher import Publisher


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
            from postroom.transports.amqp.publisher import Publisher

            publishers[target.url] = Publisher()
        await publishers[target.url].publish(target, body, headers)

    async def aclose(self) -> None:
        """Close the connections of the running loop, as a bus does when it closes.

        A later `send` opens new ones.
        """
        for publisher in self._publishers.pop(asyncio.get_running_loop(), {}).values():
            await publisher.close()
