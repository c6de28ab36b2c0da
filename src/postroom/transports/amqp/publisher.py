"""Confirmed publishing over one connection."""

import asyncio
import json
from collections.abc import Mapping

from aio_pika import DeliveryMode, Message
from aio_pika.abc import AbstractChannel, AbstractConnection

from postroom.model.errors import ConfigurationError
from postroom.transports.amqp.address import MAX_NAME, AmqpAddress
from postroom.transports.amqp.connection import TIMEOUT, close, connect, explained

_CHANNELS = 64


class Publisher:
    """A channel carries one message at a time, so a return or a closed channel fails no other message."""

    def __init__(self) -> None:
        self._connection: AbstractConnection | None = None
        self._idle: list[AbstractChannel] = []
        self._connecting = asyncio.Lock()
        self._room = asyncio.Semaphore(_CHANNELS)

    async def publish(self, address: AmqpAddress, body: bytes, headers: Mapping[str, str]) -> None:
        event = json.loads(body, parse_int=str, parse_float=str)
        routing_key = _routing_key(address, event["type"])
        others = {name.lower(): value for name, value in headers.items()}
        message = Message(
            body,
            content_type=others.pop("content-type", None),
            headers={**others},
            delivery_mode=DeliveryMode.PERSISTENT,
            message_id=_short(event["id"]),
            type=_short(event["type"]),
        )
        async with self._room:
            with explained(address):
                async with asyncio.timeout(TIMEOUT):
                    channel = await self._channel(address)
                    try:
                        exchange = await channel.get_exchange(address.exchange, ensure=False)
                        await exchange.publish(message, routing_key, mandatory=True)
                    finally:
                        self._idle.append(channel)

    async def close(self) -> None:
        connection, self._connection, self._idle = self._connection, None, []
        if connection:
            await close(connection)

    async def _channel(self, address: AmqpAddress) -> AbstractChannel:
        async with self._connecting:
            if not (self._connection and self._connection.connected.is_set()):
                await self.close()
                self._connection = await connect(address)
            connection = self._connection
        while self._idle:
            if not (channel := self._idle.pop()).is_closed:
                return channel
        return await connection.channel(publisher_confirms=True, on_return_raises=True)


def _routing_key(address: AmqpAddress, name: str) -> str:
    if not address.exchange:
        return address.queue
    if len(address.routing_keys) > 1:
        raise ConfigurationError(
            f"A message to {address.broker} has one routing key, not {len(address.routing_keys)}."
        )
    if not (address.routing_keys or _short(name)):
        raise ConfigurationError(
            f"The name {name!r} is longer than the {MAX_NAME} bytes of a routing key. Add routing_key= to "
            f"the address of {address.broker}."
        )
    return address.routing_keys[0] if address.routing_keys else name


def _short(text: str) -> str | None:
    """These properties only help an operator: the body has the values too."""
    return text if len(text.encode()) <= MAX_NAME else None
