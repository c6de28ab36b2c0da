"""The end of the log: where it is at one moment, and when it moves."""

import asyncio
import logging
import time
from bisect import bisect_right
from contextlib import suppress
from typing import NamedTuple

from postroom.model.errors import Unavailable
from postroom.storage.database import POLL_INTERVAL, Database
from postroom.storage.log import read_head
from postroom.storage.queries import load_queries
from postroom.storage.rows import as_list
from postroom.storage.signals import Wakeup
from postroom.storage.ticks import BATCH

SQL = load_queries(__name__)
logger = logging.getLogger("postroom")
# Seconds between two looks, so that a stream of hints does not become a stream of queries.
_SPACING = 0.002


class LogSnapshot(NamedTuple):
    """All that had committed at one time: the log up to a position, and what had no position yet."""

    position: int
    edges: list[int]  # where each run of unnumbered seqs starts and stops

    def had_arrived(self, seq: int) -> bool:
        return bisect_right(self.edges, seq) % 2 == 1


def read_moment(database: Database) -> LogSnapshot:
    """Blocks for one read that takes no lock. Any later read could take a newer commit for an older one."""
    [(position, edges)] = database.fetch_blocking(SQL["moment"])
    return LogSnapshot(position, as_list(edges))


class LogWatcher:
    """Watches the log for any number of readers, and only while one of them waits."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: dict[asyncio.Future[None], int] = {}
        self._bell = Wakeup()
        self._watching: asyncio.Task[None] | None = None
        self._marks = "{}"
        self._insisted_at = 0.0
        self._is_down = False

    def passing(self, position: int) -> asyncio.Future[None]:
        """Done once the log goes past `position`, however long an outage lasts. Cancel it to stop waiting."""
        future = asyncio.get_running_loop().create_future()
        future.add_done_callback(self._forget)
        self._waiting[future] = position
        self._bell.ring()
        if self._watching is None:
            self._watching = asyncio.create_task(self._watch(), name="postroom tail")
        return future

    async def close(self) -> None:
        if watching := self._watching:
            watching.cancel()
            await asyncio.wait([watching])

    def _forget(self, future: asyncio.Future[None]) -> None:
        del self._waiting[future]
        if not self._waiting:
            self._bell.ring()

    async def _watch(self) -> None:
        try:
            self._database.listen()
            with self._database.progress.ringing(self._bell):
                while self._waiting:
                    await self._look()
                    await asyncio.sleep(_SPACING)
                    await self._bell.wait(POLL_INTERVAL)
        except Exception as error:
            for future in self._waiting:
                with suppress(asyncio.InvalidStateError):
                    future.set_exception(error)
        finally:
            self._watching = None

    async def _look(self) -> None:
        try:
            if self._database.dialect == "postgres":
                await self._number()
            head = await read_head(self._database)
        except Unavailable as error:
            if not self._is_down:
                logger.warning("Live streams cannot go on, and keep trying: %s", error)
            self._is_down = True
            return
        self._is_down = False
        for future, position in self._waiting.items():
            if position < head and not future.done():
                future.set_result(None)

    async def _number(self) -> None:
        """Left to the workers if there are any, but not for long: they may have just died."""
        patient = time.monotonic() - self._insisted_at < POLL_INTERVAL
        [(self._marks, more)] = await self._database.execute(
            SQL["advance"], marks=self._marks, batch=BATCH, patient=patient
        )
        if more:
            self._bell.ring()
        elif not patient:
            self._insisted_at = time.monotonic()
