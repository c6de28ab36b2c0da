"""Carrying messages between services that share no database."""

from postroom.model.transport import Transport
from postroom.transports.amqp.transport import AmqpTransport
from postroom.transports.http import HttpTransport
from postroom.transports.spreading import spread

__all__ = ["AmqpTransport", "HttpTransport", "Transport", "spread"]
