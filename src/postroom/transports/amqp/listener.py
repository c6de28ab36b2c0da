"""The listener for amqp:// and amqps://. It loads aio-pika when it runs."""

from postroom.model.errors import ConfigurationError
from postroom.model.extras import require_extra
from postroom.transports.amqp.address import MAX_NAME, parse_address
from postroom.transports.arrivals import Receive


class AmqpListener:
    def __init__(self, url: str) -> None:
        self._address = address = parse_address(url)
        self._rejected = f"{address.queue}.rejected"
        if not address.queue:
            raise ConfigurationError(
                f"To listen to the exchange {address.exchange!r} at {address.broker}, add &queue=NAME. "
                "That queue keeps this service's messages while it is down."
            )
        if len(self._rejected.encode()) > MAX_NAME:
            raise ConfigurationError(f"The queue name {self._rejected!r} is longer than {MAX_NAME} bytes.")
        require_extra("RabbitMQ", "aio_pika", "amqp")

    async def run(self, receive: Receive) -> None:
        from postroom.transports.amqp.consumer import consume

        await consume(self._address, self._rejected, receive)
