"""What all parts of one connected bus share."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from postroom.engine.outbox import Outbox
from postroom.engine.waiting import Waiter
from postroom.model.errors import ConfigurationError
from postroom.storage.committer import Committer
from postroom.storage.database import Database
from postroom.storage.documents import Documents
from postroom.storage.drivers.adapter import Handle
from postroom.storage.drivers.joining import CallerTransactions
from postroom.storage.drivers.pool import HandlePool
from postroom.storage.rows import StoredDocument, Unit
from postroom.threads import Threads
from postroom.wiring.wiring import Wiring

T = TypeVar("T")

# The name of the projection's function that is running. It is a list, emptied when the call ends.
_projecting: ContextVar[list[str]] = ContextVar("postroom projection")


class Runtime:
    def __init__(self, database: Database, wiring: Wiring, handles: int | None = None) -> None:
        wiring.check_handles(database.dialect)
        self.database = database
        self.wiring = wiring
        self.committer = Committer(database)
        self.transactions = CallerTransactions(database)
        self.documents = Documents(database)
        self.waiter = Waiter(database)
        self.threads = Threads()
        self.handles = HandlePool(database, lambda: Threads(linger=None), handles)
        self.closing = AsyncExitStack()  # what the layers above end with the bus
        self.addresses = wiring.addresses
        self.closing.push_async_callback(self.addresses.aclose)
        self._loop = asyncio.get_running_loop()
        self._parts: dict[object, Any] = {}

    def part(self, make: Callable[["Runtime"], T]) -> T:
        """The one `make(self)` of this bus, in which a feature keeps its state."""
        if make not in self._parts:
            self._parts[make] = make(self)
        part: T = self._parts[make]
        return part

    def require_own_loop(self) -> None:
        """Refuse a caller on another loop. Commits and waits are shared, so it would hang the others."""
        if asyncio.get_running_loop() is not self._loop:
            raise ConfigurationError(
                "This bus belongs to another event loop. In a handler, send through its Context. From "
                "another thread, use asyncio.run_coroutine_threadsafe, or open a bus there with app.connect."
            )

    def outbox(self) -> Outbox:
        """A new outbox, for messages that start a chain."""
        refuse_in_projection()
        self.require_own_loop()
        return Outbox(self.wiring, self.database.now())

    async def commit(self, unit: Unit, using: Handle = None) -> frozenset[str]:
        """Commit in the caller's transaction, or else in the bus's own. Returns the duplicate ids."""
        refuse_in_projection()
        return await (self.committer.commit(unit) if using is None else self.transactions.commit(using, unit))

    async def document(self, collection: str, id: str, using: Handle = None) -> StoredDocument | None:
        """Read a document as the caller's transaction sees it, or else as it was last committed."""
        if using is None:
            return await self.documents.get(collection, id)
        return await self.transactions.document(using, collection, id)

    async def aclose(self) -> None:
        """Close every part, newest first. One that raises does not stop the rest."""
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self.committer.close)
            stack.push_async_callback(self.transactions.aclose)
            stack.push_async_callback(self.waiter.close)
            stack.callback(self.threads.close)
            stack.push_async_callback(self.handles.aclose)
            stack.push_async_callback(self.closing.aclose)
            await self.wiring.aclose()  # first, as a provider may still send as it ends


@contextmanager
def projecting(name: str) -> Iterator[None]:
    """Mark a projection's function as running. Tasks that it starts see the mark only until it returns."""
    running = [name]
    token = _projecting.set(running)
    try:
        yield
    finally:
        running.clear()
        _projecting.reset(token)


def running_projection() -> str | None:
    """The name of the projection's function that the caller is in, if any."""
    running = _projecting.get(None)
    return running[0] if running else None


def refuse_in_projection() -> None:
    """Refuse a write through a bus from inside a projection."""
    if name := running_projection():
        raise ConfigurationError(
            f"{name} wrote through the bus, but a projection runs again at each retry and rebuild, so it "
            "would do that again. Handle the event in a handler, and send with ctx.send."
        )
