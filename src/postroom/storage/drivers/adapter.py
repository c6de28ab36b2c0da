"""What each driver implements: an Adapter for handles, and a DriverConnection for `using=`."""

import asyncio
import contextvars
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from typing import Any, NamedTuple, NoReturn, Protocol, TypeAlias, TypeVar

from postroom.model.errors import ConfigurationError, PostroomError, Unavailable
from postroom.storage.database import Database
from postroom.storage.queries import Query
from postroom.storage.rows import Row, Unit

T = TypeVar("T")

Handle: TypeAlias = object
"""What `using=` takes: a sqlite3, psycopg or Django connection, or a SQLAlchemy session or connection.

It is `object` to a type checker, because those packages are optional. Anything else raises
`ConfigurationError`, and so does a connection to another database than the bus's.
"""

_RULE = (
    "postroom commits this transaction itself, together with its record of progress. To undo the writes, "
    "raise an exception; to undo some of them, use a savepoint."
)


class IdleTimeout(Unavailable):
    """The database ended a transaction that was idle for too long."""


class Misuse(ConfigurationError):
    """User code tried to end the transaction of its handle."""


def misuse(action: str) -> ConfigurationError:
    return Misuse(f"The function {action}. {_RULE}")


class Guarded:
    """A mixin for a driver's connection class. It refuses the methods that would end the transaction."""

    refused: ConfigurationError | None = None  # the last refusal, which user code may have caught

    def refuse(self, action: str) -> NoReturn:
        self.refused = misuse(action)
        raise self.refused

    def commit(self) -> NoReturn:
        self.refuse("called commit() on its database handle, or used it in a `with` statement")

    def rollback(self) -> NoReturn:
        self.refuse("called rollback() on its database handle")

    def close(self) -> NoReturn:
        self.refuse("called close() on its database handle")


class Thread(Protocol):
    """Runs consecutive calls on the same thread."""

    def submit(self, function: Callable[..., T], *args: Any) -> Future[T]: ...
    def close(self) -> None: ...


class Adapter(ABC):
    """One connection, and the thread for all that blocks on it. Its own errors are PostroomErrors."""

    handle: Any  # the driver's connection

    def __init__(self, database: Database, thread: Thread) -> None:
        self._thread = thread
        self._calls: list[Future[Any]] = []

    @property
    def user_handle(self) -> Any:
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
        """Writes what `user_handle` has buffered. Its errors are the user's."""

    def flush_here(self) -> None:  # noqa: B027
        """As `flush`, on the adapter's thread, straight after user code has returned there."""

    async def ping(self, spare: Thread) -> None:  # noqa: B027
        """Tells the server that the worker lives, while user code may use the handle. It never raises."""

    @abstractmethod
    async def commit(self) -> None:
        """Commits the transaction that `begin` began, durably, or raises."""

    async def allow_sharing(self) -> None:  # noqa: B027
        """Comes before user code, if `share` may follow it."""

    async def share(self, on_close: Callable[[bool], None]) -> bool:
        """Ends one handler's part of the transaction and leaves it open for another's, if it can be shared.

        Should the adapter be closed before `commit` has returned, it commits the parts that have ended if it
        can. Some thread then tells `on_close` whether it did.
        """
        return False

    async def begin_part(self) -> None:  # noqa: B027
        """In place of `begin`, after `share` has returned True."""

    @abstractmethod
    def fault(self, error: Exception | None) -> PostroomError | None:
        """What is wrong after user code has returned or raised `error`: an outage, a misuse or nothing."""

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
        """Rolls back. It does not wait for an abandoned call."""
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


Execute = Callable[[str, Any], Any]  # runs a statement with parameters, and returns its rows
Run = Callable[[Callable[[], Any]], Awaitable[Any]]  # makes a call where the driver allows it


class DriverConnection(NamedTuple):
    """The connection behind a `using=` argument. Use it only inside `run`."""

    dialect: str
    connection: Any  # the driver's own
    execute: Execute
    run: Run


async def _inline(call: Callable[[], Any]) -> Any:
    return call()


calling_thread: contextvars.ContextVar[Run] = contextvars.ContextVar("calling_thread", default=_inline)
"""Runs a callable on the caller's thread. Whoever runs the caller's coroutine on another thread sets it."""


def require_callers_loop(handle: object) -> None:
    if calling_thread.get() is not _inline:
        raise ConfigurationError(
            f"A blocking bus cannot use an {type(handle).__name__}, which belongs to your event loop. "
            "Pass a synchronous one, or open a bus on that loop with app.connect."
        )
