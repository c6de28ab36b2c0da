"""The queue NAME.rejected, where a listener keeps a copy of each message that it refuses."""

import asyncio
import logging
import struct
from contextlib import suppress
from typing import Any

from aio_pika import DeliveryMode, ExchangeType, Message
from aio_pika.abc import AbstractConnection, AbstractExchange
from aio_pika.exceptions import ChannelNotFoundEntity
from aiormq.abc import DeliveredMessage
from aiormq.exceptions import ChannelAccessRefused, ChannelInvalidStateError
from pamqp.encode import encode_table_value, field_table

from postroom.model.errors import ConfigurationError, describe, storable
from postroom.transports.amqp.address import AmqpAddress
from postroom.transports.amqp.client import TIMEOUT, close, connect, ensure_queue, translating_errors
from postroom.transports.amqp.frames import UNREADABLE

logger = logging.getLogger("postroom")

_CHECK_TIMEOUT = 5  # seconds
_MAX_REASON = 2000  # characters
# All properties must fit in one frame, or the broker closes the connection. This is for all but the headers.
_OTHER_PROPERTIES = 2048
# By CC, the broker would route the copy to other queues too.
_LEFT_OUT = ("CC", "x-delivery-count", "x-postroom-reason", "x-postroom-dropped-headers", UNREADABLE)


class RejectedQueue:
    """Publishes on its own connection, which the broker may close or block with no harm to the consumer."""

    def __init__(self, address: AmqpAddress, name: str) -> None:
        self._address = address
        self._name = name
        self._connection: AbstractConnection | None = None
        self._exchange: AbstractExchange | None = None

    async def check(self) -> None:
        """Declares what is missing. Raises ConfigurationError if the user may not publish to the queue."""
        try:
            # A broker that is short of memory or disk answers no publisher, and needs its queues read.
            with translating_errors(self._address), suppress(TimeoutError):
                async with asyncio.timeout(_CHECK_TIMEOUT):
                    await self._open()
        finally:
            await self.close()

    async def put(self, message: DeliveredMessage, reason: str) -> None:
        """Returns once the broker has confirmed the copy."""
        try:
            with translating_errors(self._address):
                async with asyncio.timeout(TIMEOUT):
                    if not (self._exchange and self._connection and self._connection.connected.is_set()):
                        self._exchange = await self._open()
                    await self._exchange.publish(_copy(message, reason), self._name, mandatory=True)
        except Exception:
            await self.close()  # so that the next copy declares again
            raise
        logger.warning(
            "A message was refused. It is in the queue %r, with the reason in a header.", self._name
        )

    async def close(self) -> None:
        connection, self._connection, self._exchange = self._connection, None, None
        if connection:
            await close(connection)

    async def _open(self) -> AbstractExchange:
        """The default exchange if the user may write to it, or else one that is named as the queue is."""
        await self.close()
        connection = self._connection = await connect(self._address)
        channel = await connection.channel(publisher_confirms=True, on_return_raises=True)
        try:
            queue = await ensure_queue(channel, self._name, None)
            with suppress(ChannelAccessRefused):
                await _try_publishing(connection, "")
                return channel.default_exchange
            try:
                exchange = await channel.get_exchange(self._name)
            except ChannelNotFoundEntity:
                await channel.reopen()
                exchange = await channel.declare_exchange(self._name, ExchangeType.DIRECT, durable=True)
            await queue.bind(exchange, self._name)
            await _try_publishing(connection, self._name)
        except ChannelAccessRefused as error:
            raise ConfigurationError(
                f"{self._address.queue!r} at {self._address.broker} is not read, as a bad message could not "
                f"be kept. Give the user the configure, write and read permissions for {self._name!r}. "
                f"{describe(error)}"
            ) from None
        return exchange


async def _try_publishing(connection: AbstractConnection, exchange: str) -> None:
    """Raises ChannelAccessRefused unless the user may publish there. The trial message is rolled back."""
    channel = await (await connection.channel(publisher_confirms=False)).get_underlay_channel()
    await channel.tx_select()
    try:
        await channel.basic_publish(b"", exchange=exchange)
        await channel.tx_rollback()
    except ChannelInvalidStateError:  # the broker closed the channel between the two
        await channel.closing  # raises its reason
        raise
    await channel.close()


def _copy(message: DeliveredMessage, reason: str) -> Message:
    """A persistent copy with no expiry, and with the reason in a header."""
    given = message.header.properties
    headers = {
        name: _writable(value) for name, value in (given.headers or {}).items() if name not in _LEFT_OUT
    }
    return Message(
        message.body,
        headers=_fit_headers(headers, reason, message.channel.connection.connection_tune.frame_max),
        content_type=given.content_type,
        content_encoding=given.content_encoding,
        correlation_id=given.correlation_id,
        message_id=given.message_id,
        type=given.message_type,
        app_id=given.app_id,
        delivery_mode=DeliveryMode.PERSISTENT,
    )


def _writable(value: Any) -> Any:
    """The value, or its repr if pamqp can read but not write it, as with text that is not UTF-8."""
    try:
        encode_table_value(value)
    except (TypeError, ValueError, OverflowError, struct.error):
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
