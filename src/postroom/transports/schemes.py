"""The schemes that are built in. One that needs an extra loads it when it is first used."""

from collections.abc import Callable, Mapping

from postroom.model.errors import ConfigurationError, nearest
from postroom.model.transport import Transport, scheme_of, without_secrets
from postroom.transports.amqp import AmqpListener, AmqpTransport
from postroom.transports.folder import FolderListener, FolderTransport
from postroom.transports.http import HttpTransport
from postroom.transports.listening import Listener, Listening

TRANSPORTS: Mapping[str, Callable[[], Transport]] = {
    "http": HttpTransport,
    "https": HttpTransport,
    "amqp": AmqpTransport,
    "amqps": AmqpTransport,
    "file": FolderTransport,
}
_LISTENERS: Mapping[str, Callable[[str], Listener]] = {
    "amqp": AmqpListener,
    "amqps": AmqpListener,
    "file": FolderListener,
}
ONE_WAY = frozenset(_LISTENERS)  # no answer comes back over these


def listener(url: str) -> Listening:
    scheme = scheme_of(url)
    if scheme not in _LISTENERS:
        raise ConfigurationError(
            f"listen takes an amqp://, amqps:// or file:// URL, not {without_secrets(str(url))!r:.80}."
            f"{nearest(scheme, _LISTENERS)} For HTTP, run `postroom serve`. For a protocol of your own, "
            "pass what arrives to bus.receive."
        )
    return Listening(url, _LISTENERS[scheme](url))
