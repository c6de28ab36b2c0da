"""Keeps live runs between their turns, so that a turn need not replay the history."""

from collections import OrderedDict
from dataclasses import dataclass

from postroom.engine.runtime import Runtime
from postroom.workflows.machine import Machine
from postroom.workflows.store import Place

_ALWAYS_KEPT = 8


@dataclass(slots=True)
class LiveRun:
    """A machine, and the last turn that it has had. That turn may never have been committed."""

    machine: Machine
    mark: int = 0
    place: Place | None = None  # None after a replay that no turn has followed
    size: int = 0
    follow_ups_from: int = 0  # the number of turns before which none may be a follow-up


class MachineCache:
    """Drops the runs that were used longest ago, but none of the last few for its size alone.

    Large runs that take turns would otherwise evict each other, and each turn would cost a replay.
    """

    def __init__(self, runtime: Runtime) -> None:
        self.most_runs = 5_000
        self.most_bytes = 48 * 1024 * 1024  # of their histories
        self._runs: OrderedDict[str, LiveRun] = OrderedDict()  # by the run's token
        self._size = 0
        runtime.closing.callback(self.clear)

    def take(self, run: str) -> LiveRun | None:
        """The caller must put it back or close its machine."""
        if live := self._runs.pop(run, None):
            self._size -= live.size
        return live

    def put(self, run: str, live: LiveRun) -> None:
        self.drop(run)
        self._runs[run] = live
        self._size += live.size
        while len(self._runs) > self.most_runs or (
            self._size > self.most_bytes and len(self._runs) > _ALWAYS_KEPT
        ):
            self.drop(next(iter(self._runs)))

    def drop(self, run: str) -> None:
        if live := self.take(run):
            live.machine.close()

    def clear(self) -> None:
        for run in list(self._runs):
            self.drop(run)
