"""How many handlers run at once, and how many deliveries a worker claims for them."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from postroom.storage.rows import BATCH

# Seconds. A worker claims ahead as many deliveries as it has ended quickly in about that long, so that
# quick handlers share a round trip. What has waited longer for a slot goes back to the other workers.
HORIZON = 0.1
_QUICK = 0.01


class Slots:
    def __init__(self, concurrency: int, on_free: Callable[[], None]) -> None:
        self._wanted = 0  # claims whose handlers have not returned; a commit needs no slot
        self.queued: dict[int, float] = {}  # since when each ticket has waited for a slot
        self._concurrency = concurrency
        self._on_free = on_free
        self._semaphore = asyncio.Semaphore(concurrency)
        self._released = 0
        self._quick = self._quick_before = 0
        self._counted_since = time.monotonic()

    def reserve(self, ticket: int) -> None:
        self._wanted += 1
        self.queued[ticket] = time.monotonic()

    def withdraw(self, ticket: int) -> None:
        self._wanted -= 1
        del self.queued[ticket]

    async def take(self, ticket: int) -> float:
        await self._semaphore.acquire()
        del self.queued[ticket]
        return time.monotonic()

    def free(self, taken_at: float) -> None:
        self._semaphore.release()
        self._wanted -= 1
        self._quick += time.monotonic() - taken_at < _QUICK
        self._on_free()

    def can_release(self) -> bool:
        """Whether another handler may release its slot. Too many such claims would stop the claiming."""
        return self._released < self._concurrency

    @asynccontextmanager
    async def released(self) -> AsyncIterator[None]:
        """Free the slot of a running handler for as long as it waits, and then take one again."""
        self._semaphore.release()
        self._wanted -= 1
        self._on_free()
        self._released += 1
        try:
            yield
        finally:
            self._released -= 1
            self._wanted += 1
            await self._semaphore.acquire()

    def is_stuck(self) -> bool:
        """Whether what was claimed ahead waits behind handlers that turned out to be slow."""
        oldest = next(iter(self.queued.values()), None)
        return oldest is not None and self._semaphore.locked() and time.monotonic() - oldest > HORIZON

    def room(self, held: int) -> int:
        """How many more to claim, beside the `held` that are not committed yet."""
        now = time.monotonic()
        if (age := now - self._counted_since) > HORIZON:
            self._quick_before = self._quick if age < 3 * HORIZON else 0
            self._quick, self._counted_since = 0, now
        limit = max(self._concurrency, min(max(self._quick, self._quick_before), BATCH))
        # The second bound keeps claims from running ahead of commits that cannot keep up.
        return max(min(limit - self._wanted, 3 * limit - held), 0)
