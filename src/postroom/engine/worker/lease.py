"""Keeps one worker's lease, and ends those of dead workers."""

import asyncio
import logging
import time

from postroom.model.errors import PostroomError
from postroom.storage import workers
from postroom.storage.database import Database
from postroom.storage.units import Fenced

logger = logging.getLogger("postroom")

_LONGEST_INTERVAL = 1.0


async def keep_lease(database: Database, worker: str, lease: float) -> None:
    """Returns when the lease is lost.

    An outage, a long lock or a suspended machine stops everyone's heartbeats. So a lease is ended only by
    a worker whose own have gone through, promptly, for as long as that lease.
    """
    interval = min(lease / 4, _LONGEST_INTERVAL)
    steady_since = renewed_at = time.monotonic()
    while True:
        await asyncio.sleep(interval)
        started = time.monotonic()
        try:
            expired = await workers.renew(database, worker, lease)
            now = time.monotonic()
            if now - started > 2 * interval or now - renewed_at > interval + lease / 2:
                steady_since = now
            steady, renewed_at = now - steady_since, now
            if expired is not None and expired <= steady and (count := await workers.reap(database, steady)):
                logger.warning("A worker's lease ran out. %d of its deliveries will run again.", count)
        except Fenced:
            return
        except PostroomError:
            steady_since = time.monotonic() + interval
