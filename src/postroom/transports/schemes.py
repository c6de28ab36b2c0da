"""The schemes that are built in. Each is imported when it is first used, as it may need an extra."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any

from postroom.model.errors import ConfigurationError
from postroom.model.text import nearest
from postroom.model.transport import Transport, scheme_of, without_secrets
from postroom.transports.http import HttpTransport
from postroom.transports.listening import Listener, Listening


def _lazy(name: str) -> Callable[..., Any]:
    return lambda *arguments: resolve_name(f"postroom.transports.{name}")(*arguments)


TRANSPORTS: Mapping[str, Callable[[], Transport]] = {
    **dict.fromkeys(("http", "https"), HttpTransport),
    **dict.fromkeys(("amqp", "amqps"), _lazy("amqp.transport:AmqpTransport")),
    "file": _lazy("folder.transport:FolderTransport"),
}
_LISTENERS: Mapping[str, Callable[[str], Listener]] = {
    **dict.fromkeys(("amqp", "amqps"), _lazy("amqp.listener:AmqpListener")),
    "file": _lazy("folder.listener:FolderListener"),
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
