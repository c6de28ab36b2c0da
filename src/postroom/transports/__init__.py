"""Carrying messages between services that share no database."""

from postroom.model.transport import Transport
from postroom.transports.amqp import AmqpTransport
from postroom.transports.forwarding import spread
from postroom.transports.http import HttpTransport

__all__ = ["AmqpTransport", "HttpTransport", "Transport", "spread"]
