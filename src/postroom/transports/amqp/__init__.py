"""RabbitMQ. Nothing here loads aio-pika before it is used."""
