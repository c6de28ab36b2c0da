"""The transport for amqp:// and amqps://. It loads aio-pika when it first sends."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from postroom.model.extras import require_extra
from postroom.transports.amqp.address import parse_address

if TYPE_CHECKING:
    from postroom.transports.amqp.publisher import Publisher


class AmqpTransport:
    """The default for amqp and amqps, here with credentials for addresses that name no user.

    It keeps one connection to each broker, and opens it again when it is lost.
    """

    def __init__(self, *, username: str | None = None, password: str = "") -> None:
        self._username = username
        self._password = password
        self._publishers: dict[str, Publisher] = {}

    async def send(self, address: str, body: bytes, headers: Mapping[str, str]) -> None:
        """Returns once the broker has confirmed the persistent message. Raises if no queue takes it."""
        target = parse_address(address, self._username, self._password)
        if target.url not in self._publishers:
            require_extra("RabbitMQ", "aio_pika", "amqp")
            from postroom.transports.amqp.publisher import Publisher

            self._publishers[target.url] = Publisher()
        await self._publishers[target.url].publish(target, body, headers)

    async def aclose(self) -> None:
        """Closes the connections. A later `send` opens new ones."""
        while self._publishers:
            await self._publishers.popitem()[1].close()
