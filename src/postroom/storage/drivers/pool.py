"""The connections behind the handles of one bus, and the transactions on them."""

import asyncio
import contextvars
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from postroom.model.errors import PostroomError, Unavailable
from postroom.storage.database import BUS_CLOSED, Database
from postroom.storage.drivers.adapter import Adapter, Thread
from postroom.storage.drivers.kinds import HandleKind
from postroom.storage.queries import Query
from postroom.storage.rows import Row, Unit

T = TypeVar("T")

SIZES = {"sqlite": 1, "postgres": 8}  # SQLite has one writer, so only PostgreSQL's can be changed

# Seconds. A transaction that has been open for this long takes no more handlers, as all other writers wait.
_LONGEST_SHARING = 0.025
# Seconds for which a shared transaction waits for its next handler, which may need a slot or the write lock.
_HANDOVER = 0.002


class SharedCommit:
    """The commit that several handlers wait for, whose work is in one transaction."""

    def __init__(self, began_at: float) -> None:
        self.began_at = began_at
        self._loop = asyncio.get_running_loop()
        self._has_ended = asyncio.Event()
        self._is_durable = False

    async def is_durable(self) -> bool:
        """Waits for the end. After False the work may still have committed: only the claims can tell."""
        await self._has_ended.wait()
        return self._is_durable

    def end(self, is_durable: bool) -> None:
        if not self._has_ended.is_set():
            self._is_durable = is_durable
            self._has_ended.set()

    def end_from_thread(self, is_durable: bool) -> None:
        with suppress(RuntimeError):  # the loop is closed
            self._loop.call_soon_threadsafe(self.end, is_durable)


class Transaction:
    """One user's time with a handle: a whole transaction, or a savepoint in one that is shared."""

    def __init__(
        self, database: Database, kind: HandleKind, adapter: Adapter, shared: SharedCommit | None = None
    ) -> None:
        self._database = database
        self.shared = shared  # what the earlier handlers in the same transaction wait for
        self.began_at = shared.began_at if shared else time.monotonic()
        self.kind = kind
        self.adapter = adapter
        self.handle = adapter.user_handle
        self.in_thread = adapter.in_thread  # blocking user code runs where the handle was made
        self._timer: asyncio.TimerHandle | None = None
        self._ping: asyncio.Task[None] | None = None

    def call_and_flush(self, function: Callable[..., T], *args: Any) -> T:
        """On the handle's thread, for user code that nothing follows. It saves the flush a trip there."""
        result = function(*args)
        self.adapter.flush_here()
        return result

    async def execute(self, query: Query, /, **parameters: Any) -> list[Row]:
        """Runs a statement of postroom's."""
        return await self.adapter.execute(query, parameters)

    async def write(self, unit: Unit) -> None:
        """Raises Refusal with nothing written, and the transaction still usable."""
        await self.adapter.write(unit)

    def keep_alive(self, interval: float, spare: Thread) -> None:
        """Pings from the event loop, so that only a frozen worker reaches the idle timeout."""

        def ping() -> None:
            if self._ping is None or self._ping.done():
                self._ping = asyncio.create_task(self.adapter.ping(spare))
            self.keep_alive(interval, spare)

        self._timer = asyncio.get_running_loop().call_later(interval, ping)

    async def stop_keep_alive(self, *, at_once: bool = False) -> None:
        """Stops the pings. `at_once` cancels one under way, which may abort the transaction."""
        if self._timer:
            self._timer.cancel()
        if self._ping:
            if at_once:
                self._ping.cancel()
            await asyncio.wait([self._ping])

    async def run_user_code(self, work: Callable[[], Awaitable[T]]) -> T:
        """Runs user code that has the handle, and checks that it left the transaction fit to commit.

        An outage comes out as Unavailable, an attempt to end the transaction as ConfigurationError, and
        any other error of the user's as it was.
        """
        try:
            with self._database.handle_in_use():
                result = await work()
                if not self.adapter.fault(None):
                    await self.adapter.flush()
        except Exception as error:
            if (fault := self.adapter.fault(error)) and fault is not error:
                raise fault from error
            raise
        if fault := self.adapter.fault(None):
            raise fault
        return result


class HandlePool:
    """Connects on demand. It shares nothing with the bus's own connections, so running out only queues."""

    def __init__(self, database: Database, new_thread: Callable[[], Thread], size: int | None = None) -> None:
        self._database = database
        self._new_thread = new_thread
        self.size = size if size and database.dialect == "postgres" else SIZES[database.dialect]
        self.slots = asyncio.Semaphore(self.size)  # one is held from `begin` to the end, or to `hand_on`
        self._offered: tuple[Transaction, asyncio.TimerHandle] | None = None  # open, for the next handler
        self._committing: asyncio.Task[None] | None = None  # an offered transaction that nobody took
        self._spare = new_thread()
        self._idle: list[tuple[HandleKind, Adapter]] = []
        self._closed = False

    @asynccontextmanager
    async def transaction(self, kind: HandleKind, idle_timeout: float) -> AsyncIterator[Transaction]:
        """Commits durably when the block ends, and rolls back if it raises. It wakes nobody.

        PostgreSQL ends it after `idle_timeout` seconds without a statement. On SQLite it holds the write
        lock throughout. After Unavailable it may or may not have committed.
        """
        async with self.slots:
            transaction = await self.begin(kind, idle_timeout)
            try:
                yield transaction
            except BaseException as error:
                await self.roll_back(transaction, error)
                raise
            await self.commit(transaction)

    async def begin(self, kind: HandleKind, idle_timeout: float, *, may_share: bool = False) -> Transaction:
        """With `may_share`, it goes on in the transaction that `hand_on` has left open, if there is one."""
        if may_share and self._offered and self._offered[0].kind is kind:
            earlier = self._take_offered()
            try:
                await earlier.adapter.begin_part()
            except PostroomError as error:  # no fault of this caller's, which gets a transaction of its own
                await self._discard(earlier.adapter, error)
            except BaseException as error:
                await self._discard(earlier.adapter, error)
                raise
            else:
                return Transaction(self._database, kind, earlier.adapter, earlier.shared)
        await self._finish_offered()
        adapter = await self._take(kind)
        try:
            await adapter.begin(idle_timeout)
        except BaseException as error:
            await self._discard(adapter, error)
            raise
        return Transaction(self._database, kind, adapter)

    def keep_alive(self, transaction: Transaction, interval: float) -> None:
        if self._database.dialect == "postgres":  # SQLite has no idle timeout
            transaction.keep_alive(interval, self._spare)

    async def hand_on(self, transaction: Transaction) -> SharedCommit | None:
        """In place of `commit`: leaves the transaction open for a moment, for the next handler to share.

        None if it cannot be shared, and is still the caller's to commit. If it raises, it has rolled back.
        """
        if time.monotonic() - transaction.began_at > _LONGEST_SHARING or self._closed:
            return None
        shared = transaction.shared or SharedCommit(transaction.began_at)
        try:
            if not await transaction.adapter.share(shared.end_from_thread):
                return None
        except BaseException as error:
            await self.roll_back(transaction, error)
            raise
        transaction.shared = shared
        timer = asyncio.get_running_loop().call_later(
            _HANDOVER, self._commit_offered, context=contextvars.Context()
        )
        self._offered = transaction, timer
        return shared

    async def commit(self, transaction: Transaction) -> None:
        """Ends the transaction, even if it raises."""
        try:
            await transaction.stop_keep_alive()
            await transaction.adapter.commit()
        except BaseException as error:
            await self.roll_back(transaction, error)
            raise
        if transaction.shared:
            transaction.shared.end(True)
        self._idle.append((transaction.kind, transaction.adapter))
        if self._closed:
            await self._drop_idle()

    async def roll_back(self, transaction: Transaction, error: BaseException | None) -> None:
        """In a shared transaction, the earlier handlers' work is committed if it can be."""
        try:
            await transaction.stop_keep_alive(at_once=True)
        finally:
            await self._discard(transaction.adapter, error)

    async def aclose(self) -> None:
        self._closed = True
        self._spare.close()
        await self._finish_offered()
        await self._drop_idle()

    def _take_offered(self) -> Transaction:
        assert self._offered
        (transaction, timer), self._offered = self._offered, None
        timer.cancel()
        return transaction

    def _commit_offered(self) -> None:
        async def commit(transaction: Transaction) -> None:
            with suppress(PostroomError):  # its handlers hear of that through their SharedCommit
                await self.commit(transaction)

        self._committing = asyncio.create_task(commit(self._take_offered()), name="postroom shared commit")

    async def _finish_offered(self) -> None:
        if self._offered:
            self._commit_offered()
        if self._committing and not self._committing.done():
            await asyncio.wait([self._committing])

    async def _discard(self, adapter: Adapter, error: BaseException | None) -> None:
        await adapter.close()  # not reused, since user code may have left it in any state
        if isinstance(error, Unavailable):
            await self._drop_idle()  # they are likely dead too

    async def _take(self, kind: HandleKind) -> Adapter:
        if self._closed:
            raise Unavailable(BUS_CLOSED)
        for entry in reversed(self._idle):
            if entry[0] is kind:
                self._idle.remove(entry)
                return entry[1]
        if self._idle:  # close an idle one of another kind, to stay within the size
            await self._idle.pop(0)[1].close()
        adapter = kind.adapter()(self._database, self._new_thread())
        try:
            await adapter.open()
        except BaseException:
            await adapter.close()
            raise
        return adapter

    async def _drop_idle(self) -> None:
        while self._idle:
            await self._idle.pop()[1].close()
