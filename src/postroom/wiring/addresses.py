"""Which Transport carries an address."""

from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

from postroom.model.errors import ConfigurationError, nearest
from postroom.model.transport import Transport, scheme_of, without_secrets


class Addresses:
    """The longest prefix that the app registered, or else the built-in for the scheme."""

    def __init__(
        self, registered: Mapping[str, Transport], built_in: Mapping[str, Callable[[], Transport]]
    ) -> None:
        self._registered = sorted(registered.items(), key=lambda pair: -len(pair[0]))
        self._built_in = built_in
        self._made: dict[object, Transport] = {}
        self._used: dict[int, Transport] = {}
        self.schemes = sorted({*built_in, *map(scheme_of, registered)})

    def carries(self, address: str) -> bool:
        return scheme_of(address) in self._built_in or self.registered(address) is not None

    def check(self, address: object) -> None:
        """Raise ConfigurationError unless something carries `address`."""
        scheme = scheme_of(address)
        if not (scheme and isinstance(address, str)):
            raise ConfigurationError(
                f"{without_secrets(str(address))!r:.80} is not an address. Write one such as 'https://host/'."
            )
        if not self.carries(address):
            raise ConfigurationError(
                f"No transport carries {without_secrets(address)!r:.200}.{nearest(scheme, self._built_in)} "
                f"Use one of {', '.join(self._built_in)}, or call app.transport('{scheme}://', transport)."
            )

    def transport(self, address: str) -> Transport:
        """A built-in is made when it is first needed."""
        self.check(address)
        if (transport := self.registered(address)) is None:
            make = self._built_in[scheme_of(address)]
            if make not in self._made:
                self._made[make] = make()
            transport = self._made[make]
        return self._used.setdefault(id(transport), transport)

    async def aclose(self) -> None:
        async with AsyncExitStack() as stack:
            for transport in self._used.values():
                if close := getattr(transport, "aclose", None):
                    stack.push_async_callback(close)

    def registered(self, address: str) -> Transport | None:
        try:
            return next((each for prefix, each in self._registered if _covers(prefix, address)), None)
        except ValueError:  # its text may quote a password
            raise ConfigurationError(
                f"{without_secrets(address)!r:.200}, or its transport's prefix, has a bad host or port."
            ) from None


def _covers(prefix: str, address: str) -> bool:
    start = len(scheme := scheme_of(prefix))
    if scheme != scheme_of(address) or not address[start:].startswith(prefix[start:]):
        return False
    if scheme not in ("http", "https"):
        return True
    # The token for https://shop.example must not go to https://shop.example.org.
    ours, theirs = urlsplit(prefix), urlsplit(address)
    return ours.hostname in (None, theirs.hostname) and ours.port in (None, theirs.port)
