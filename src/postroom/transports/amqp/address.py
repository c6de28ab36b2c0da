"""RabbitMQ's own URL, with the queue, exchange and routing key in its query."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from postroom.model.errors import ConfigurationError, is_text, nearest

_NAMES = ("queue", "exchange", "routing_key")
_CONNECTION_OPTIONS = ("heartbeat", "name", "auth", "cafile", "capath", "certfile", "keyfile")
_FORM = "amqp://user:password@host:5672/vhost?queue=NAME or ...?exchange=NAME&routing_key=KEY"
MAX_NAME = 255  # bytes


@dataclass(frozen=True)
class AmqpAddress:
    url: str = field(repr=False)  # for the client library
    broker: str  # without credentials, for errors and logs
    queue: str
    exchange: str
    routing_keys: tuple[str, ...]


def parse_address(address: str, username: str | None = None, password: str = "") -> AmqpAddress:
    """Parses an address. `username` and `password` apply if it has none. No error quotes a password."""
    try:
        parts = urlsplit(address)
        # An unescaped '/', '?' or '#' in a password moves the rest of it, and the '@', out of place.
        valid = parts.hostname and parts.port != 0 and "@" not in parts.path + parts.query
        options = parse_qsl(parts.query, keep_blank_values=True, errors="strict")
    except ValueError:
        valid = False
    if not is_text(address):
        raise ConfigurationError("A RabbitMQ address must be UTF-8 text, and this one has other bytes.")
    if not valid or parts.scheme not in ("amqp", "amqps") or "#" in address:
        raise ConfigurationError(
            f"A RabbitMQ address is {_FORM}. In a password or a name, write '#' as %23, '/' as %2F, "
            "'?' as %3F and '@' as %40."
        )
    login, _, host = parts.netloc.rpartition("@")
    broker = f"{parts.scheme}://{host}{parts.path or '/'}"
    keys = [key for key, _ in options]
    for key, value in options:
        if key not in (known := _NAMES + _CONNECTION_OPTIONS):
            raise ConfigurationError(
                f"The address of {broker} has the unknown option {key!r}.{nearest(key, known)} "
                f"The options are {', '.join(known)}."
            )
        if key != "routing_key" and keys.count(key) > 1:
            raise ConfigurationError(f"The address of {broker} has {key}= more than once.")
        if key in _NAMES and len(value.encode()) > MAX_NAME:
            raise ConfigurationError(f"{key}= in the address of {broker} is longer than {MAX_NAME} bytes.")
    queue, exchange = (dict(options).get(key, "") for key in ("queue", "exchange"))
    if not exchange and (not queue or "routing_key" in keys):
        raise ConfigurationError(
            f"The address of {broker} needs a queue, or an exchange for its routing key: {_FORM}. "
            "The path is the virtual host."
        )
    if not login and username is not None:
        login = f"{quote(username, safe='')}:{quote(password, safe='')}"
    query = urlencode([option for option in options if option[0] not in _NAMES])
    url = parts._replace(netloc=f"{login}@{host}" if login else host, query=query).geturl()
    routing_keys = tuple(value for key, value in options if key == "routing_key")
    return AmqpAddress(url, broker, queue, exchange, routing_keys)
