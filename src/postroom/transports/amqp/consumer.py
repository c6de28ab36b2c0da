"""Reads a queue: stores what it can, and moves what is refused to the queue NAME.rejected.

A quorum queue counts a lost connection against every unacknowledged message, and drops one at its delivery
limit. So nothing in a message, and no fault of the database or of NAME.rejected, may end the connection.
"""

import asyncio
import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from urllib.parse import quote

from aio_pika import ExchangeType
from aio_pika.abc import AbstractConnection
from aio_pika.exceptions import ChannelNotFoundEntity, ChannelPreconditionFailed
from aiormq.abc import AbstractChannel, DeliveredMessage

from postroom.model import cloudevents
from postroom.model.errors import ConfigurationError, PostroomError, Reject, Unavailable, describe
from postroom.transports.amqp.address import AmqpAddress
from postroom.transports.amqp.client import close, connect, ensure_queue, translating_errors
from postroom.transports.amqp.frames import UNREADABLE
from postroom.transports.amqp.rejected import RejectedQueue
from postroom.transports.listening import BATCH, IncomingMessage, Receive, store

logger = logging.getLogger("postroom")

_ATTRIBUTE = re.compile(r"^(cloudevents[_:]|ce[-_])")
_MAX_REDELIVERIES = 15  # by default, a quorum queue drops a message after 20
_MOVE_PAUSE = 1.0  # seconds after a failed move


class QueueConsumer:
    """Serves one connection, and raises when that is lost."""

    def __init__(self, address: AmqpAddress, rejected: str, receive: Receive) -> None:
        self._address = address
        self._receive = receive
        self._rejected = RejectedQueue(address, rejected)
        self._inbox: asyncio.Queue[DeliveredMessage | Exception] = asyncio.Queue()
        self._refused: asyncio.Queue[tuple[DeliveredMessage, str]] = asyncio.Queue()
        self._unmoved = 0  # refused messages that are not acknowledged yet

    async def run(self) -> None:
        with translating_errors(self._address):
            connection = await connect(self._address)
        mover = asyncio.create_task(self._move_refused())
        try:
            with translating_errors(self._address):
                await self._declare(connection)
            await self._rejected.check()
            with translating_errors(self._address):
                channel = await self._subscribe(connection)
            while True:
                await self._take_batch(channel)
        finally:
            mover.cancel()
            await close(connection)
            await asyncio.wait([mover])
            await self._rejected.close()

    async def _declare(self, connection: AbstractConnection) -> None:
        """Declares the queue and the exchange if they are missing. What exists is left as it is."""
        address = self._address
        async with connection.channel() as channel:
            queue = await ensure_queue(channel, address.queue, {"x-single-active-consumer": True})
            if address.exchange:
                try:
                    await channel.get_exchange(address.exchange)
                except ChannelNotFoundEntity:
                    await channel.reopen()
                    await channel.declare_exchange(address.exchange, ExchangeType.TOPIC, durable=True)
                for pattern in address.routing_keys or ("#",):
                    await queue.bind(address.exchange, pattern)

    async def _subscribe(self, connection: AbstractConnection) -> AbstractChannel:
        """Consumes through aiormq, since aio-pika discards a message whose delivery mode it does not know."""
        inbox, queue = self._inbox, self._address.queue
        channel = await (await connection.channel(publisher_confirms=False)).get_underlay_channel()
        await channel.basic_qos(prefetch_count=2 * BATCH)
        channel.closing.add_done_callback(self._note_closing)
        channel.on_consumer_cancel_callbacks.add(
            lambda _: inbox.put_nowait(ConnectionError(f"the queue {queue!r} went away"))
        )
        try:
            # This is the default priority. It is given because a stream, and no other queue, refuses it.
            await channel.basic_consume(queue, inbox.put, arguments={"x-priority": 0})
        except ChannelPreconditionFailed as error:
            if "rabbit_stream_queue" not in str(error):
                raise
            raise ConfigurationError(
                f"{queue!r} at {self._address.broker} is a stream, which keeps no position for a listener, "
                "so what came while it was down would be skipped. Listen on a quorum or classic queue that "
                "is bound to the same exchange."
            ) from None
        return channel

    def _note_closing(self, closing: asyncio.Future[object]) -> None:
        error = None if closing.cancelled() else closing.exception()
        self._inbox.put_nowait(ConnectionError(f"the channel closed: {error!r:.200}"))

    async def _take_batch(self, channel: AbstractChannel) -> None:
        with translating_errors(self._address):
            messages = await self._next_batch()
        for (unreadable, near_limit), members in groupby(messages, _treatment):
            group = list(members)
            receive = self._receive_now if near_limit else self._receive
            reasons = (
                [unreadable] * len(group) if unreadable else await store(receive, [*map(_incoming, group)])
            )
            stored = []
            for message, reason in zip(group, reasons, strict=True):
                if reason is None:
                    stored.append(message.delivery_tag or 0)
                else:
                    self._unmoved += 1
                    self._refused.put_nowait((message, reason))
            # One acknowledgement covers all before it, so it must not be used while one of those is refused.
            together = not self._unmoved
            with translating_errors(self._address):
                for tag in stored[-1:] if together else stored:
                    await channel.basic_ack(tag, multiple=together)

    async def _next_batch(self) -> list[DeliveredMessage]:
        messages: list[DeliveredMessage] = []
        while not messages or (len(messages) < BATCH and not self._inbox.empty()):
            if isinstance(item := await self._inbox.get(), Exception):
                raise item
            messages.append(item)
        return messages

    async def _receive_now(self, body: bytes, headers: Mapping[str, str]) -> object:
        """Refuses a message that would have to wait, as a few more restarts would make the broker drop it."""
        try:
            return await self._receive(body, headers)
        except Unavailable as error:
            raise Reject(
                f"It is near the queue's delivery limit, and cannot be stored yet: {error}"
            ) from None

    async def _move_refused(self) -> None:
        """Acknowledges each refused message once it is copied. One that cannot be copied yet goes last."""
        last_error = None
        while True:
            message, reason = await self._refused.get()
            try:
                await self._rejected.put(message, reason)
            except Exception as error:
                if last_error != (last_error := describe(error)):
                    logger.warning(
                        "A refused message stays in %r until it can be moved: %s",
                        *(self._address.queue, error),
                        exc_info=not isinstance(error, PostroomError),
                    )
                self._refused.put_nowait((message, reason))
                await asyncio.sleep(_MOVE_PAUSE)
            else:
                last_error = None
                with suppress(PostroomError), translating_errors(self._address):  # `run` reports the loss
                    await message.channel.basic_ack(message.delivery_tag or 0)
                self._unmoved -= 1


def _treatment(message: DeliveredMessage) -> tuple[str | None, bool]:
    """Why the message is refused unread, if it is, and whether it is near a quorum queue's delivery limit."""
    headers = message.header.properties.headers or {}
    count, lost = headers.get("x-delivery-count"), headers.get(UNREADABLE)
    reason = None if lost is None else f"This copy lacks what could not be decoded: {lost!s}."
    return reason, isinstance(count, int) and count >= _MAX_REDELIVERIES


def _incoming(message: DeliveredMessage) -> IncomingMessage:
    """The body and headers to receive. With no CloudEvents headers, any content type counts as structured."""
    properties = message.header.properties
    content_type = properties.content_type or "application/json"
    attributes = {
        _ATTRIBUTE.sub("ce-", name.lower()): _text(value)
        for name, value in (properties.headers or {}).items()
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
