"""One reader's way through the log. History and news are read alike, so there is no changeover."""

import asyncio
import time
from collections import deque
from typing import Self

from postroom.engine.runtime import Runtime
from postroom.model.change import Change
from postroom.model.errors import NotFound, Unavailable
from postroom.storage.database import POLL_INTERVAL
from postroom.storage.log import read_head, read_log
from postroom.storage.rows import StoredMessage
from postroom.storage.tail import LogSnapshot, LogWatcher
from postroom.streams.live.selection import Selection

# A reader that catches up need never wait, so it stands back now and then for the loop's other tasks.
_LONGEST_RUN = 0.02
_COURTESY = 0.002


class LiveStream:
    """Holds one page at most, and nothing else between two events, so it may simply be dropped.

    It is not a generator, because a timeout around `anext` would end one.
    """

    def __init__(
        self, runtime: Runtime, tail: LogWatcher, wanted: Selection, start: LogSnapshot, unchecked: bool
    ) -> None:
        self._runtime = runtime
        self._tail = tail
        self._wanted = wanted
        self._start = start
        self._unchecked = unchecked  # the start is the caller's, and may not be of this log
        self._position = start.position
        self._page: deque[StoredMessage] = deque()
        self._more = True
        self._turn = asyncio.Lock()
        self._waiting: asyncio.Future[None] | None = None
        self._rested_at = time.monotonic()
        self._closed = False

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Change:
        self._runtime.require_own_loop()
        async with self._turn:
            while not self._closed:
                if time.monotonic() - self._rested_at > _LONGEST_RUN:
                    await asyncio.sleep(_COURTESY)
                    self._rested_at = time.monotonic()
                elif self._page:
                    change = self._wanted.change(self._page[0])
                    self._page.popleft()
                    return change
                else:
                    await (self._read() if self._more else self._wait())
        self._page.clear()
        raise StopAsyncIteration

    async def aclose(self) -> None:
        """Ends the iteration, even for a task that is waiting in it."""
        self._closed = True
        self._page.clear()
        if self._waiting and not self._waiting.done():
            self._waiting.set_result(None)

    async def _read(self) -> None:
        try:
            if self._unchecked:
                await self._check_start()
            page = await read_log(self._runtime.database, self._wanted.names(), self._position)
        except Unavailable:
            if not self._closed:
                await asyncio.sleep(POLL_INTERVAL)
            self._more = self._unchecked  # the tail reports the outage, and waits it out
            return
        self._page.extend(each for each in page.events if not self._start.had_arrived(each.seq))
        self._position, self._more = page.position, page.more

    async def _check_start(self) -> None:
        if self._position > (head := await read_head(self._runtime.database)):
            raise NotFound(
                f"The cursor {self._position} is past the end of the log, at {head}. Is it from another "
                "database, or from before a restore? cursor=0 reads from the beginning."
            )
        self._unchecked = False

    async def _wait(self) -> None:
        self._waiting = self._tail.passing(self._position)
        await self._waiting
        self._more = True
        self._rested_at = time.monotonic()
