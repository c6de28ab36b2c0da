"""The connections behind the handles of one bus, and the transactions on them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from postroom.model.errors import Unavailable
from postroom.storage.database import BUS_CLOSED, Database
from postroom.storage.drivers.adapter import Adapter, Thread
from postroom.storage.drivers.kinds import HandleKind
from postroom.storage.queries import Query
from postroom.storage.rows import Row, Unit

T = TypeVar("T")

SIZES = {"sqlite": 1, "postgres": 8}


class Transaction:
    def __init__(self, database: Database, kind: HandleKind, adapter: Adapter) -> None:
        self._database = database
        self.kind = kind
        self.adapter = adapter
        self.handle = adapter.user_handle
        self.in_thread = adapter.in_thread  # blocking user code runs where the handle was made
        self._timer: asyncio.TimerHandle | None = None
        self._ping: asyncio.Task[None] | None = None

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
            with self._database.lending():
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

    def __init__(self, database: Database, new_thread: Callable[[], Thread]) -> None:
        self._database = database
        self._new_thread = new_thread
        self.slots = asyncio.Semaphore(SIZES[database.dialect])  # one is held from `begin` to the end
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

    async def begin(self, kind: HandleKind, idle_timeout: float) -> Transaction:
        adapter = await self._take(kind)
        try:
            await adapter.begin(idle_timeout)
        except BaseException as error:
            await self._discard(adapter, error)
            raise
        return Transaction(self._database, kind, adapter)

    def keep_alive(self, transaction: Transaction, interval: float) -> None:
        transaction.keep_alive(interval, self._spare)

    async def commit(self, transaction: Transaction) -> None:
        """Ends the transaction, even if it raises."""
        try:
            await transaction.stop_keep_alive()
            await transaction.adapter.commit()
        except BaseException as error:
            await self.roll_back(transaction, error)
            raise
        self._idle.append((transaction.kind, transaction.adapter))
        if self._closed:
            await self._drop_idle()

    async def roll_back(self, transaction: Transaction, error: BaseException | None) -> None:
        try:
            await transaction.stop_keep_alive(at_once=True)
        finally:
            await self._discard(transaction.adapter, error)

    async def aclose(self) -> None:
        self._closed = True
        self._spare.close()
        await self._drop_idle()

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
