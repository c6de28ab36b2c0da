"""A transaction that user code and postroom write in by turns."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from postroom.storage.database import Database
from postroom.storage.handles.adapter import Adapter, Thread
from postroom.storage.handles.kinds import HandleKind
from postroom.storage.queries import Query
from postroom.storage.rows import Row
from postroom.storage.units import Unit

T = TypeVar("T")


class Transaction:
    def __init__(self, database: Database, kind: HandleKind, adapter: Adapter) -> None:
        self._database = database
        self.kind = kind
        self.adapter = adapter
        self.handle = adapter.lent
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
        """Holds off the idle timeout for as long as the event loop runs, and so not for a frozen worker."""

        def beat() -> None:
            if self._ping is None or self._ping.done():
                self._ping = asyncio.create_task(self.adapter.ping(spare))
            self.keep_alive(interval, spare)

        self._timer = asyncio.get_running_loop().call_later(interval, beat)

    async def fall_silent(self, *, at_once: bool = False) -> None:
        """Cancelling a ping may abort the transaction, so `at_once` is only for a rollback."""
        if self._timer:
            self._timer.cancel()
        if self._ping:
            if at_once:
                self._ping.cancel()
            await asyncio.wait([self._ping])

    async def lend(self, work: Callable[[], Awaitable[T]]) -> T:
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
