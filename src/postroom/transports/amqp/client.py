"""Talking to RabbitMQ through aio-pika: connecting, declaring and confirmed publishing."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from aio_pika import Connection, DeliveryMode, Message, exceptions
from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractQueue
from aio_pika.exceptions import ChannelNotFoundEntity
from yarl import URL

from postroom.model.errors import ConfigurationError, PostroomError, Unavailable, describe
from postroom.model.transport import NotSent
from postroom.transports.amqp.address import MAX_NAME, AmqpAddress
from postroom.transports.amqp.frames import RepairingTransportFactory

TIMEOUT = 30  # seconds, to connect and for a confirm
_CLOSE_TIMEOUT = 2

_CHANNELS = 64


class BrokerRefusal(PostroomError):
    """RabbitMQ was reached, and did not do what was asked."""


async def connect(address: AmqpAddress) -> AbstractConnection:
    """Connects once.

    `connect_robust` would hide outages, and restore consumers that hold stale deliveries.
    """
    connection = Connection(URL(address.url))
    connection.kwargs["transport_factory"] = RepairingTransportFactory()
    await connection.connect(timeout=TIMEOUT)
    return connection


async def close(connection: AbstractConnection) -> None:
    with suppress(Exception):
        await asyncio.wait_for(connection.close(), _CLOSE_TIMEOUT)


async def ensure_queue(
    channel: AbstractChannel, name: str, arguments: dict[str, Any] | None
) -> AbstractQueue:
    """The queue as it is, or a new durable one."""
    with suppress(ChannelNotFoundEntity):
        return await channel.get_queue(name)
    await channel.reopen()  # looking up a missing queue has closed it
    return await channel.declare_queue(name, durable=True, arguments=arguments)


@contextmanager
def translating_errors(address: AmqpAddress) -> Iterator[None]:
    """Turns aio-pika's errors into postroom's. The original is not chained, as it may quote a message."""
    broker = f"RabbitMQ at {address.broker}"
    try:
        yield
    except exceptions.PublishError as error:
        route = error.message.routing_key if error.message else None
        exchange = error.message.exchange if error.message else None
        raise BrokerRefusal(
            f"{broker} could not route the message: "
            + (
                f"no queue is bound to {exchange!r} for {route!r}"
                if exchange
                else f"it has no queue {route!r}"
            )
            + ". Check the address, or start the service that listens there."
        ) from NotSent()
    except exceptions.DeliveryError:
        raise BrokerRefusal(f"{broker} did not accept the message. A queue may be full.") from None
    except (exceptions.AuthenticationError, exceptions.ProbableAuthenticationError):
        raise ConfigurationError(f"{broker} refused the login. Check the user and the password.") from None
    except exceptions.InvalidFrameError as error:  # what the library makes of a refusal to open
        raise BrokerRefusal(
            f"{broker} refused the connection. Check the port, and that the virtual host exists and the user "
            f"may use it. {describe(error)}"
        ) from None
    except exceptions.AMQPChannelError as error:
        not_sent = NotSent() if isinstance(error, ChannelNotFoundEntity) else None
        raise BrokerRefusal(f"{broker} refused: {describe(error)}") from not_sent
    except (exceptions.AMQPError, OSError, RuntimeError, EOFError) as error:
        raise Unavailable(f"{broker} cannot be reached: {describe(error)}") from None
    except asyncio.CancelledError:
        # The library also cancels the calls that are under way on a connection that it has lost.
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise Unavailable(f"{broker} cannot be reached: the connection was lost.") from None


class Publisher:
    """Publishes with confirms, on one connection with a pool of channels.

    A channel carries one message at a time, so a return or a closed channel fails no other message.
    """

    def __init__(self) -> None:
        self._connection: AbstractConnection | None = None
        self._idle: list[AbstractChannel] = []
        self._connecting = asyncio.Lock()
        self._channel_slots = asyncio.Semaphore(_CHANNELS)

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
        async with self._channel_slots:
            with translating_errors(address):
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
    """The text if it fits an AMQP property, or else None. Leaving it out is safe, as the body has it too."""
    return text if len(text.encode()) <= MAX_NAME else None
