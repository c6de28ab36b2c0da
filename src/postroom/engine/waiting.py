"""Waits for messages to finish. However many wait, one query looks at them all."""

import asyncio
import time
from contextlib import suppress

from postroom.engine.outcomes import is_finished, require
from postroom.model.errors import NotFound, Unavailable
from postroom.storage.database import BUS_CLOSED, POLL_INTERVAL, Database
from postroom.storage.progress import Progress, read_downstream, read_progress
from postroom.storage.signals import Wakeup


class Waiter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: dict[asyncio.Future[Progress], tuple[str, bool]] = {}
        self._bell = Wakeup()
        self._polling: asyncio.Task[None] | None = None
        self._closed = False

    async def wait(self, id: str, *, downstream: bool) -> Progress:
        """Waits out outages. Raises NotFound for an unknown id."""
        if self._closed:
            raise Unavailable(BUS_CLOSED)
        self._database.listen()
        future: asyncio.Future[Progress] = asyncio.get_running_loop().create_future()
        self._waiting[future] = (id, downstream)
        self._bell.ring()
        if self._polling is None:
            self._polling = asyncio.create_task(self._poll(), name="postroom waiter")
        try:
            return await future
        finally:
            del self._waiting[future]

    async def close(self) -> None:
        self._closed = True
        if self._polling:
            self._polling.cancel()
            await asyncio.wait([self._polling])
        self._fail(Unavailable("The bus was closed during the wait."))

    async def _poll(self) -> None:
        try:
            with self._database.progress.ringing(self._bell):
                while self._waiting:
                    await self._bell.wait(POLL_INTERVAL)
                    started = time.monotonic()
                    with suppress(Unavailable):
                        await self._look(downstream=False)
                        await self._look(downstream=True)
                    # Many waiters must not take most of the time from the work that they wait for.
                    spent = time.monotonic() - started
                    await asyncio.sleep(min(spent, POLL_INTERVAL) if spent > 0.002 else 0)
        except Exception as error:
            self._fail(error)
        finally:
            self._polling = None

    async def _look(self, *, downstream: bool) -> None:
        asked = {future: id for future, (id, deep) in self._waiting.items() if deep == downstream}
        if not asked:
            return
        found = await (read_downstream if downstream else read_progress)(self._database, set(asked.values()))
        for future, id in asked.items():
            if not future.done():
                try:
                    if is_finished(progress := require(id, found.get(id))):
                        future.set_result(progress)
                except NotFound as error:
                    future.set_exception(error)

    def _fail(self, error: Exception) -> None:
        for future in self._waiting:
            if not future.done():
                future.set_exception(error)
