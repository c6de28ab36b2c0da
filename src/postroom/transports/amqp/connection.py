"""Connecting to RabbitMQ, and its failures in words that hold no password."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import aio_pika
from aio_pika import exceptions
from aio_pika.abc import AbstractConnection

from postroom.model.errors import ConfigurationError, PostroomError, Unavailable
from postroom.model.text import describe
from postroom.transports.amqp.address import AmqpAddress

TIMEOUT = 30  # seconds, to connect and for a confirm
_CLOSE_TIMEOUT = 2


class BrokerRefusal(PostroomError):
    """RabbitMQ was reached, and did not do what was asked."""


async def connect(address: AmqpAddress) -> AbstractConnection:
    """Not `connect_robust`: that waits out of sight, and restores consumers that hold stale deliveries."""
    return await aio_pika.connect(address.url, timeout=TIMEOUT)


async def close(connection: AbstractConnection) -> None:
    with suppress(Exception):
        await asyncio.wait_for(connection.close(), _CLOSE_TIMEOUT)


@contextmanager
def explained(address: AmqpAddress) -> Iterator[None]:
    """The library's errors are left out of the chain, as they may quote a message."""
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
        ) from None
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
        raise BrokerRefusal(f"{broker} refused: {describe(error)}") from None
    except (exceptions.AMQPError, OSError, RuntimeError, EOFError) as error:
        raise Unavailable(f"{broker} cannot be reached: {describe(error)}") from None
    except asyncio.CancelledError:
        # The library also cancels the calls that are under way on a connection that it has lost.
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise Unavailable(f"{broker} cannot be reached: the connection was lost.") from None
