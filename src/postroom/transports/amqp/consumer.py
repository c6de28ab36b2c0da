"""Consuming a queue for the life of one connection."""

import asyncio
import logging
import re
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

from aio_pika import DeliveryMode, ExchangeType, Message
from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractIncomingMessage, AbstractQueue
from aio_pika.exceptions import ChannelNotFoundEntity
from pamqp.encode import encode_table_value, field_table

from postroom.model import cloudevents
from postroom.model.text import storable
from postroom.transports.amqp.address import AmqpAddress
from postroom.transports.amqp.connection import close, connect, explained
from postroom.transports.arrivals import BATCH, Arrival, Receive, store

logger = logging.getLogger("postroom")

_ATTRIBUTE = re.compile(r"^(cloudevents[_:]|ce[-_])")
_MAX_REASON = 2000  # characters
# All properties must fit in one frame, or the broker closes the connection. This is for all but the headers.
_OTHER_PROPERTIES = 2048


async def consume(address: AmqpAddress, rejected: str, receive: Receive) -> None:
    inbox: asyncio.Queue[AbstractIncomingMessage | Exception] = asyncio.Queue()
    with explained(address):
        connection = await connect(address)
    try:
        with explained(address):
            await _declare(connection, address, rejected)
            channel = await connection.channel(publisher_confirms=True, on_return_raises=True)
            await channel.set_qos(prefetch_count=2 * BATCH)
            channel.close_callbacks.add(lambda *_: inbox.put_nowait(ConnectionError("the channel closed")))
            (await channel.get_underlay_channel()).on_consumer_cancel_callbacks.add(
                lambda _: inbox.put_nowait(ConnectionError(f"the queue {address.queue!r} went away"))
            )
            await (await channel.get_queue(address.queue, ensure=False)).consume(inbox.put)
        while True:
            with explained(address):
                messages = await _next_batch(inbox)
            reasons = await store(receive, [_arrival(message) for message in messages])
            with explained(address):
                for message, reason in zip(messages, reasons, strict=True):
                    if reason is not None:
                        await _set_aside(channel, message, reason, rejected)
                await messages[-1].ack(multiple=True)
    finally:
        await close(connection)


async def _declare(connection: AbstractConnection, address: AmqpAddress, rejected: str) -> None:
    """What exists is left as it is, whatever its type. Asking for what does not closes the channel."""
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


def _arrival(message: AbstractIncomingMessage) -> Arrival:
    """Without attributes in its headers, a body can only be a whole event, whatever it is labelled as."""
    content_type = message.content_type or "application/json"
    attributes = {
        _ATTRIBUTE.sub("ce-", name.lower()): _text(value)
        for name, value in message.headers.items()
        if _ATTRIBUTE.match(name.lower())
    }
    if attributes or cloudevents.media_type(content_type) == cloudevents.BATCH:
        return Arrival(message.body, {**attributes, "content-type": content_type})
    return Arrival(message.body, cloudevents.HEADERS)


def _text(value: object) -> str:
    """As in an HTTP header, where '%' starts an escape."""
    if isinstance(value, datetime):
        return value.isoformat()
    return quote(value if isinstance(value, bytes | bytearray) else str(value))


def _writable(value: Any) -> Any:
    """The library reads values that it cannot write, such as text that is not UTF-8."""
    try:
        encode_table_value(value)
    except (TypeError, ValueError, OverflowError):
        return repr(value)
    return value


def _fitted(headers: dict[str, Any], reason: str, frame: int) -> dict[str, Any]:
    """With the reason, and without as many of the largest as it takes to fit a frame, of which 0 is any."""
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


async def _set_aside(
    channel: AbstractChannel, message: AbstractIncomingMessage, reason: str, rejected: str
) -> None:
    # The copy has no expiry, and no CC header, by which the broker would route it to other queues too.
    left_out = ("CC", "x-postroom-reason", "x-postroom-dropped-headers")
    headers = {name: _writable(value) for name, value in message.headers.items() if name not in left_out}
    frame = (await channel.get_underlay_channel()).connection.connection_tune.frame_max
    copy = Message(
        message.body,
        headers=_fitted(headers, reason, frame),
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
