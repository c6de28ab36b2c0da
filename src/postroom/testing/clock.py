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


async def run_until(end: datetime, clock: VirtualClock, database: Database, worker: Worker) -> bool:
    """Runs all that is due by `end`, and goes on past it while a retry, a rate limit or a batch waits.

    Returns whether none does.
    """
    jumps, setbacks, backlog = 0, 0, math.inf
    while True:
        await worker.until_at_rest(retries=False)
        due = await read_next_due(database)
        if due.at is None or (due.at > end and not (due.is_retrying or due.is_paced)):
            clock.now = max(clock.now, end)
            return not due.is_paced
        if (jumps := jumps + (due.at > end)) > MAX_JUMPS:
            if not due.is_paced:
                return False
            before, backlog = backlog, await count_deliveries(database)
            if (setbacks := setbacks + (backlog >= before)) == _MAX_SETBACKS:
                return False
            jumps = 0
        clock.now = max(clock.now, due.at)
        database.changed(appended=False)
