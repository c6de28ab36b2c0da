"""Virtual time. It stands still while anything runs, and then jumps to the next moment that matters."""

from datetime import datetime

from postroom.engine.worker import Worker
from postroom.storage.database import Database
from postroom.storage.progress import read_next_due

# Jumps past the time asked for, after which retries are taken to be endless.
MAX_JUMPS = 1000


class VirtualClock:
    def __init__(self, now: datetime) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now


async def run_until(end: datetime, clock: VirtualClock, database: Database, worker: Worker) -> bool:
    """Runs all that is due by `end`, and goes on past it while a retry waits. Returns whether none does."""
    jumps = 0
    while True:
        await worker.until_at_rest(retries=False)
        due, is_retrying = await read_next_due(database)
        if due is None or (due > end and not is_retrying):
            clock.now = max(clock.now, end)
            return True
        if (jumps := jumps + (due > end)) > MAX_JUMPS:
            return False
        clock.now = max(clock.now, due)
        database.changed(appended=False)
