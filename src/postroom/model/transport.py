"""What carries messages between services."""

import re
from collections.abc import Mapping
from typing import Protocol

from postroom.model.errors import PostroomError, Unavailable

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://")


class Transport(Protocol):
    """Carries a CloudEvent to an address. Write one for a protocol of your own; see `App.transport`.

    On the other side, pass what arrives to `Bus.receive`. If it has an `async def aclose()`, each bus that
    used it calls that as it closes.
    """

    async def send(self, address: str, body: bytes, headers: Mapping[str, str]) -> bytes | None:
        """Return once the other side has the message for good: with its answer, if there is one already.

        Raise `Reject` if no retry would help, `Unavailable` to be called again at no cost, `RetryLater` to
        say when, or anything else to fail the attempt. It is called at least once for each message, and for
        many messages at a time.
        """


class RetryAfter(Unavailable):
    """The other side asked for a pause of `delay` seconds. Keeping it uses no attempt."""

    def __init__(self, reason: str, delay: float) -> None:
        super().__init__(reason)
        self.delay = delay


class Undelivered(PostroomError):
    """The other side could not be reached, or failed. It may have the message all the same."""


class NotSent(Exception):
    """The cause that a built-in transport gives its error when the message certainly did not arrive."""


def scheme_of(address: object) -> str:
    """The address's scheme in lower case, or empty if it is not an address."""
    found = _SCHEME.match(address) if isinstance(address, str) else None
    return found[1].lower() if found else ""


def without_secrets(address: str) -> str:
    """`address` with no user, password or query, for errors and logs."""
    return re.split(r"[?#]", re.sub(r"(^|(?<=://))[^/]*@", "", address, count=1), maxsplit=1)[0]
