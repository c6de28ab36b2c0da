"""What a kind of handle has to do for postroom."""

import asyncio
import contextvars
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, NoReturn, Protocol, TypeVar

from postroom.model.errors import ConfigurationError, PostroomError, Unavailable
from postroom.storage.database import Database
from postroom.storage.queries import Query
from postroom.storage.rows import Row, Unit

T = TypeVar("T")

_RULE = (
    "postroom commits this transaction itself, together with its record of progress. To undo the writes, "
    "raise an exception; to undo some of them, use a savepoint."
)


class IdleTimeout(Unavailable):
    """The database ended a transaction that was idle for too long."""


class Misuse(ConfigurationError):
    """User code tried to end a transaction that it was lent."""


def misuse(deed: str) -> ConfigurationError:
    return Misuse(f"The function {deed}. {_RULE}")


class Guarded:
    """Goes before a driver's connection class, and refuses its ways to end a transaction."""

    refused: ConfigurationError | None = None  # kept, since user code may swallow it

    def refuse(self, deed: str) -> NoReturn:
        self.refused = misuse(deed)
        raise self.refused

    def commit(self) -> NoReturn:
        self.refuse("called commit() on its database handle, or used it in a `with` statement")

    def rollback(self) -> NoReturn:
        self.refuse("called rollback() on its database handle")

    def close(self) -> NoReturn:
        self.refuse("called close() on its database handle")


class Thread(Protocol):
    """Runs calls that are made in turn on one and the same thread."""

    def submit(self, function: Callable[..., T], *args: Any) -> Future[T]: ...
    def close(self) -> None: ...


class Adapter(ABC):
    """One connection, and the thread for all that blocks on it. Its own errors are PostroomErrors."""

    handle: Any  # the driver's connection

    def __init__(self, database: Database, thread: Thread) -> None:
        self._thread = thread
        self._calls: list[Future[Any]] = []

    @property
    def lent(self) -> Any:
        """What user code gets, from `begin` on."""
        return self.handle

    @abstractmethod
    async def open(self) -> None: ...

    @abstractmethod
    async def begin(self, idle_timeout: float) -> None: ...

    @abstractmethod
    async def execute(self, query: Query, parameters: Mapping[str, Any]) -> list[Row]: ...

    @abstractmethod
    async def write(self, unit: Unit) -> None:
        """Raises Refusal with nothing written, and the transaction still usable."""

    async def flush(self) -> None:  # noqa: B027
        """Writes what `lent` has held back. Its errors are the user's."""

    async def ping(self, spare: Thread) -> None:  # noqa: B027
        """Tells the server that the worker lives, while user code may use the handle. It never raises."""

    @abstractmethod
    async def commit(self) -> None:
        """Commits the transaction that `begin` began, durably, or raises."""

    @abstractmethod
    def fault(self, error: Exception | None) -> PostroomError | None:
        """What is amiss after user code has returned or raised `error`: an outage, a misuse or nothing."""

    @abstractmethod
    async def _disconnect(self) -> None: ...

    @abstractmethod
    def _abandon(self, call: Future[Any]) -> None:
        """Frees the transaction's locks as soon as it can, while `call` still runs. It does not block."""

    def running(self) -> Future[Any] | None:
        """Done when no thread uses the connection any more; None if that is so now."""
        calls = [call for call in self._calls if not call.done()]
        return _last_of(calls) if calls else None

    async def in_thread(self, function: Callable[..., T], *args: Any) -> T:
        call: Future[T] = self._thread.submit(contextvars.copy_context().run, function, *args)
        return await asyncio.wrap_future(self._track(call))

    async def close(self) -> None:
        """Rolls back. It does not wait for a call that was given up."""
        try:
            if running := self.running():
                self._abandon(running)
            else:
                await self._disconnect()
        finally:
            self._thread.close()

    def _track(self, call: Future[T]) -> Future[T]:
        self._calls = [*(each for each in self._calls if not each.done()), call]
        return call


def _last_of(calls: list[Future[Any]]) -> Future[Any]:
    """Done when they all are."""
    if len(calls) == 1:
        return calls[0]
    done: Future[None] = Future()
    done.set_running_or_notify_cancel()  # so that no waiter can cancel it
    calls[0].add_done_callback(
        lambda _: _last_of(calls[1:]).add_done_callback(lambda _: done.set_result(None))
    )
    return done
