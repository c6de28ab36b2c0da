"""A listener as a service of the worker."""

from functools import partial
from hashlib import blake2b
from typing import Protocol, Self

from postroom.engine.runtime import Runtime
from postroom.engine.wiring.declarations import Declarations
from postroom.engine.wiring.injection import Injector
from postroom.engine.wiring.signatures import Signature
from postroom.model.transport import without_secrets
from postroom.transports.arrivals import Receive
from postroom.transports.receiving import receive


class Listener(Protocol):
    async def run(self, receive: Receive) -> None:
        """Passes on what arrives, until it is cancelled."""


class Listening:
    """Both the declaration that Module.listen makes and its service."""

    accepts = ()

    def __init__(self, url: str, listener: Listener) -> None:
        self.url = url
        # Queues of one broker differ only in the query, which is not shown.
        mark = blake2b(url.partition("?")[2].encode(), digest_size=3).hexdigest()
        self.name = f"listen {without_secrets(url)} ({mark})"
        self.signature = Signature(listener.run)
        self._listener = listener

    def service(self, module: Declarations, injector: Injector) -> Self:
        return self

    async def join(self, runtime: Runtime, worker: str | None) -> None:
        """The broker or the folder keeps its place."""

    async def run(self, runtime: Runtime, worker: str) -> None:
        await self._listener.run(partial(receive, runtime))
