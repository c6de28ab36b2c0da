"""Virtual time. It stands still while anything runs, and then jumps to the next moment that matters."""

import math
from datetime import datetime

from postroom.engine.worker import Worker
from postroom.storage.database import Database
from postroom.storage.progress import count_deliveries, read_next_due

# Jumps past the time asked for, after which retries are taken to be endless.
MAX_JUMPS = 1000
# A rate limit needs a jump for each start. It is given more, until its backlog has not shrunk so many times.
_MAX_SETBACKS = 5


class VirtualClock:
    def __init__(self, now: datetime) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now


class Jumps:
    """Where the clock goes from each rest: to all that is due by `end`.

    It goes on past that while a retry, a rate limit or a batch waits.
    """

    def __init__(self, end: datetime) -> None:
        self.end = end
        self.is_needed = False  # one of those waits
        self.has_rested = False  # after the last jump: none does
        self._count, self._setbacks, self._backlog = 0, 0, math.inf

    async def next(self, database: Database) -> datetime | None:
        due = await read_next_due(database)
        self.is_needed = due.is_retrying or due.is_paced
        if due.at is None or (due.at > self.end and not self.is_needed):
            self.has_rested = not due.is_paced
            return None
        self._count += due.at > self.end
        if self._count > MAX_JUMPS:
            if not due.is_paced:
                return None
            before, self._backlog = self._backlog, await count_deliveries(database)
            self._setbacks += self._backlog >= before
            if self._setbacks == _MAX_SETBACKS:
                return None
            self._count = 0
        return due.at


async def run_until(end: datetime, clock: VirtualClock, database: Database, worker: Worker) -> bool:
    """Runs the app through all its `Jumps`, and returns whether it has come to rest."""
    jumps = Jumps(end)
    while True:
        await worker.until_at_rest(retries=False)
        jump_to = await jumps.next(database)
        clock.now = max(clock.now, jump_to or end)
        if jump_to is None:
            return jumps.has_rested
        database.changed(appended=False)
