"""Caches the console's counts for a few seconds while there is much open work, which makes them costly."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from postroom.admin.flowchart.chart import Chart
from postroom.admin.flowchart.reading import read_chart
from postroom.admin.history import Action, History, latest_actions, read_history
from postroom.admin.processes import StuckSaga, read_stuck_sagas
from postroom.admin.status import Status
from postroom.admin.workflows import count_diverged
from postroom.bus import Bus

T = TypeVar("T")

_CACHE_FROM_ROWS = 2_000  # rows of open work; fewer are cheap enough to count for every request
_ACTIONS = 50  # not only the last, since on PostgreSQL a lower id may commit later


class _CachedStatus(NamedTuple):
    value: Any
    read_at: float
    actions: list[Action]


class StatusCache:
    """An operator's action invalidates it. The database records those, so that holds across processes."""

    def __init__(self, bus: Bus) -> None:
        self._admin = bus.admin
        self._runtime = bus._runtime
        self._entries: dict[str, _CachedStatus] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._is_caching = False

    async def status(self) -> Status:
        async def read() -> Status:
            status = await self._admin.status()
            self._is_caching = _open_rows(status) >= _CACHE_FROM_ROWS
            return status

        return await self._cached("status", read)

    async def history(self, seconds: int) -> History:
        """As `read_history`. Call `status` first, which decides whether to cache."""
        return await self._cached(f"history {seconds}", lambda: read_history(self._runtime.database, seconds))

    async def stuck_sagas(self) -> list[StuckSaga]:
        return await self._cached("stuck sagas", lambda: read_stuck_sagas(self._runtime))

    async def diverged_runs(self, status: Status) -> int:
        return await self._cached(
            "diverged runs", lambda: count_diverged(self._runtime.database, status.workflows)
        )

    async def chart(self) -> Chart:
        async def read() -> Chart:
            return await read_chart(self._runtime, await self.status())

        return await self._cached("chart", read)

    async def _cached(self, name: str, read: Callable[[], Awaitable[T]]) -> T:
        requested_at = monotonic()
        async with self._locks[name]:
            actions = await latest_actions(self._runtime.database, None, _ACTIONS)
            entry = self._entries.get(name)
            if (
                entry
                and requested_at < entry.read_at + self._runtime.database.timings.status_cache_ttl
                and entry.actions == actions
            ):
                value: T = entry.value
                return value
            value = await read()
            if self._is_caching:
                self._entries[name] = _CachedStatus(value, monotonic(), actions)
            else:
                self._entries.clear()
            return value


def _open_rows(status: Status) -> int:
    processes = sum(status.sagas.values()) + sum(status.slips.values())
    lag = sum(model.lag + (model.rebuild_lag or 0) for model in status.read_models)
    return status.backlog + status.dead_letters + status.timers.count + processes + lag
