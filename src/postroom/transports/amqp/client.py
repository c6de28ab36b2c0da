"""Talking to RabbitMQ through aio-pika: connecting, confirmed publishing and consuming."""

import asyncio
import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

import aio_pika
from aio_pika import DeliveryMode, ExchangeType, Message, exceptions
from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractIncomingMessage, AbstractQueue
from aio_pika.exceptions import ChannelNotFoundEntity
from pamqp.encode import encode_table_value, field_table

from postroom.model import cloudevents
from postroom.model.errors import ConfigurationError, PostroomError, Unavailable, describe, storable
from postroom.model.transport import NotSent
from postroom.transports.amqp.address import MAX_NAME, AmqpAddress
from postroom.transports.listening import BATCH, IncomingMessage, Receive, store

TIMEOUT = 30  # seconds, to connect and for a confirm
_CLOSE_TIMEOUT = 2

_CHANNELS = 64

logger = logging.getLogger("postroom")

_ATTRIBUTE = re.compile(r"^(cloudevents[_:]|ce[-_])")
_MAX_REASON = 2000  # characters
# All properties must fit in one frame, or the broker closes the connection. This is for all but the headers.
_OTHER_PROPERTIES = 2048


class BrokerRefusal(PostroomError):
    """RabbitMQ was reached, and did not do what was asked."""


async def connect(address: AmqpAddress) -> AbstractConnection:
    """Connects once.

    `connect_robust` would hide outages, and restore consumers that hold stale deliveries.
    """
    return await aio_pika.connect(address.url, timeout=TIMEOUT)


async def close(connection: AbstractConnection) -> None:
    with suppress(Exception):
        await asyncio.wait_for(connection.close(), _CLOSE_TIMEOUT)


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


async def consume(address: AmqpAddress, rejected: str, receive: Receive) -> None:
    inbox: asyncio.Queue[AbstractIncomingMessage | Exception] = asyncio.Queue()
    with translating_errors(address):
        connection = await connect(address)
    try:
        with translating_errors(address):
            await _declare(connection, address, rejected)
            channel = await connection.channel(publisher_confirms=True, on_return_raises=True)
            await channel.set_qos(prefetch_count=2 * BATCH)
            channel.close_callbacks.add(lambda *_: inbox.put_nowait(ConnectionError("the channel closed")))
            (await channel.get_underlay_channel()).on_consumer_cancel_callbacks.add(
                lambda _: inbox.put_nowait(ConnectionError(f"the queue {address.queue!r} went away"))
            )
            await (await channel.get_queue(address.queue, ensure=False)).consume(inbox.put)
        while True:
            with translating_errors(address):
                messages = await _next_batch(inbox)
            reasons = await store(receive, [_incoming(message) for message in messages])
            with translating_errors(address):
                for message, reason in zip(messages, reasons, strict=True):
                    if reason is not None:
                        await _move_to_rejected(channel, message, reason, rejected)
                await messages[-1].ack(multiple=True)
    finally:
        await close(connection)


async def _declare(connection: AbstractConnection, address: AmqpAddress, rejected: str) -> None:
    """Declares the queues and the exchange that are missing, and leaves those that exist as they are.

    Looking up a missing one closes the channel, which is then reopened.
    """
    async with connection.channel() as channel:
        await _queue(channel, rejected, in_order=False)
        queue = await _queue(channel, address.queue, in_order=True)
        if address.exchange:
            try:
                await channel.get_exchange(address.exchange)
            except ChannelNotFoundEntity:
                await channel.reopen()
                await channel.declare_exchange(address.exchange, ExchangeType.TOPIC, durable=True)
            for pattern in address.routing_keys or ("#",):
                await queue.bind(address.exchange, pattern)


async def _queue(channel: AbstractChannel, name: str, *, in_order: bool) -> AbstractQueue:
    with suppress(ChannelNotFoundEntity):
        return await channel.get_queue(name)
    await channel.reopen()
    return await channel.declare_queue(
        name, durable=True, arguments={"x-single-active-consumer": True} if in_order else None
    )


async def _next_batch(
    inbox: asyncio.Queue[AbstractIncomingMessage | Exception],
) -> list[AbstractIncomingMessage]:
    messages: list[AbstractIncomingMessage] = []
    while not messages or (len(messages) < BATCH and not inbox.empty()):
        if isinstance(item := await inbox.get(), Exception):
            raise item
        messages.append(item)
    return messages


def _incoming(message: AbstractIncomingMessage) -> IncomingMessage:
    """The body and headers to receive. With no CloudEvents headers, any content type counts as structured."""
    content_type = message.content_type or "application/json"
    attributes = {
        _ATTRIBUTE.sub("ce-", name.lower()): _text(value)
        for name, value in message.headers.items()
        if _ATTRIBUTE.match(name.lower())
    }
    if attributes or cloudevents.media_type(content_type) == cloudevents.BATCH:
        return IncomingMessage(message.body, {**attributes, "content-type": content_type})
    return IncomingMessage(message.body, cloudevents.HEADERS)


def _text(value: object) -> str:
    """A header's value, percent-encoded as the HTTP binding of CloudEvents expects."""
    if isinstance(value, datetime):
        return value.isoformat()
    return quote(value if isinstance(value, bytes | bytearray) else str(value))


def _writable(value: Any) -> Any:
    """The value, or its repr if pamqp can read but not write it, as with text that is not UTF-8."""
    try:
        encode_table_value(value)
    except (TypeError, ValueError, OverflowError):
        return repr(value)
    return value


def _fit_headers(headers: dict[str, Any], reason: str, frame: int) -> dict[str, Any]:
    """The headers plus the reason, with the largest dropped until they fit a frame.

    A `frame` of 0 is no limit.
    """
    sizes = {name: len(field_table({name: value})) for name, value in headers.items()}
    reason = storable(reason, min(_MAX_REASON, frame // 16) if frame else _MAX_REASON)
    excess = sum(sizes.values()) + len(reason.encode()) + _OTHER_PROPERTIES - frame
    fitted = {**headers, "x-postroom-reason": reason}
    for count, name in enumerate(sorted(sizes, key=sizes.__getitem__, reverse=True), 1):
        if not frame or excess <= 0:
            break
        excess -= sizes[name]
        del fitted[name]
        fitted["x-postroom-dropped-headers"] = count
    return fitted


async def _move_to_rejected(
    channel: AbstractChannel, message: AbstractIncomingMessage, reason: str, rejected: str
) -> None:
    # The copy has no expiry, and no CC header, by which the broker would route it to other queues too.
    left_out = ("CC", "x-postroom-reason", "x-postroom-dropped-headers")
    headers = {name: _writable(value) for name, value in message.headers.items() if name not in left_out}
    frame = (await channel.get_underlay_channel()).connection.connection_tune.frame_max
    copy = Message(
        message.body,
        headers=_fit_headers(headers, reason, frame),
        content_type=message.content_type,
        content_encoding=message.content_encoding,
        correlation_id=message.correlation_id,
        message_id=message.message_id,
        type=message.type,
        app_id=message.app_id,
        delivery_mode=DeliveryMode.PERSISTENT,
    )
    await channel.default_exchange.publish(copy, rejected, mandatory=True)
    logger.warning("A message was refused. It is in the queue %r, with the reason in a header.", rejected)
