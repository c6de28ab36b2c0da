"""The service with which workers prune as they go, in an app that has `retention`."""

import asyncio
import random
import time
from datetime import datetime
from typing import Any

from postroom.admin.prune import Pruning, read_extent
from postroom.engine.runtime import Runtime
from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError
from postroom.model.messages import CommandFailed, Message, stored_name
from postroom.slips.records import SlipCompleted, SlipFailed
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.wiring.signatures import Signature
from postroom.workflows.abandonment import drop_stranded

SQL = load_queries(__name__)
# postroom's own events, which a user cannot mark as transient. As any such event, one stays while a view or a
# projection applies it. SubjectErased stays, with the record of the erasure.
_REPORTS = [stored_name(cls) for cls in (CommandFailed, SlipCompleted, SlipFailed)]
_VACUUM_SHARE = 0.03  # of the time at most. An old snapshot can make each one in vain
# The pause for each row that a pass has read and kept, in seconds. It is about a hundred times the read, so
# lasting events and waiting processes cost a small share of a worker's time, however many there are.
_PAUSE_PER_KEPT_ROW = 0.001


def check_retention(retention: Duration) -> float:
    length = seconds(retention, "retention")
    if length < 1:
        raise ConfigurationError(
            f"retention must be at least a second, not {length:g}, so that a caller can read its result. "
            "Leave it out to keep everything."
        )
    return length


class Retention:
    """Most passes read only the messages that have newly passed the cut-off. A full one finds the rest.

    Every worker of the default queue runs it. What one has removed the others do not read, so none is
    elected.
    """

    name = "postroom.retention"
    accepts: tuple[type[Message], ...] = ()

    def __init__(self, retention: float) -> None:
        self.signature = Signature(check_retention)
        self._retention = retention
        self._reached = 0  # the last seq that a pass has read
        self._next_full_pass = self._next_vacuum = 0.0

    def service(self, module: Any, injector: Any) -> "Retention":
        return self

    async def join(self, runtime: Runtime, worker: str | None) -> None:
        """It has nothing to record."""

    async def run(self, runtime: Runtime, worker: str) -> None:
        interval = min(runtime.database.timings.retention_interval, self._retention)
        pause = 0.0
        while True:
            await asyncio.sleep(interval * random.uniform(0.5, 1) + pause)  # keeps workers out of step
            pause = await self.prune_once(runtime)

    async def prune_once(self, runtime: Runtime) -> float:
        """Returns how much longer than usual to pause."""
        database, wiring = runtime.database, runtime.wiring
        cutoff, first, last = await read_extent(database, self._retention)
        if cutoff is None:
            return 0
        if is_full := time.monotonic() >= self._next_full_pass:
            await drop_stranded(runtime)
        after = 0 if is_full else self._reached
        last = await last_old_message(database, cutoff, max(after, first - 1), last)
        others = {name for (name,) in await database.fetch(SQL["names_of_others"], apps=[*wiring.app_names])}
        spared = others - wiring.routes.keys() - wiring.handlers.keys()
        pruning = Pruning(database, wiring, cutoff, spared, _REPORTS)
        await pruning.run(after, last)
        self._reached = last
        if is_full:
            self._next_full_pass = time.monotonic() + pruning.messages_kept * _PAUSE_PER_KEPT_ROW
        if pruning.removed and (began := time.monotonic()) >= self._next_vacuum:
            await database.vacuum()
            self._next_vacuum = began + (time.monotonic() - began) / _VACUUM_SHARE
        return pruning.processes_kept * _PAUSE_PER_KEPT_ROW


async def last_old_message(database: Database, cutoff: datetime, low: int, high: int) -> int:
    """Bisects the seqs. Times follow them only roughly, which at worst leaves a message for a later pass."""
    [(seq,)] = await database.fetch(SQL["last_old"], cutoff=cutoff, low=low, high=high)
    return int(seq)
