"""Aggregates as the earlier steps of a run have left them."""

from collections.abc import Sequence

from postroom.engine.attempt import Attempt
from postroom.engine.uncommitted import Uncommitted
from postroom.streams.aggregate import Aggregate
from postroom.streams.journal import StreamPage
from postroom.streams.kinds import StreamKind
from postroom.streams.loading import Loader
from postroom.streams.replay import Replay
from postroom.streams.state_guard import StateGuard


class RunAggregates:
    """Hands each aggregate from step to step, with no read and no replay.

    A step never gets the object that an earlier one had. It gets the copy that the earlier one's guard made,
    which only events have changed.
    """

    def __init__(self, uncommitted: Uncommitted) -> None:
        self._events = uncommitted.events
        self._step: Attempt | None = None  # the latest that has loaded
        self._loads: list[tuple[StreamKind, str, int, StateGuard]] = []  # that step's, with their versions
        self._copies: dict[tuple[StreamKind, str], Aggregate] = {}  # what the steps before it have left

    def note(self, step: Attempt, id: str, replay: Replay, guard: StateGuard) -> None:
        if step is self._step:
            self._loads.append((replay.kind, id, replay.version, guard))

    def hand_on(self, step: Attempt, kind: StreamKind, ids: Sequence[str]) -> dict[str, Replay]:
        """Those that an earlier step has left just as the run's events give them."""
        if not step.is_open:
            return {}
        if step is not self._step:
            self._keep_copies()
            self._step = step
        found = {}
        for id in ids:
            if (copy := self._copies.pop((kind, id), None)) is not None:
                replay = Replay.of(kind, copy)
                events = self._events(replay.stream)
                if not events or (events[-1].stream_version or 0) <= replay.version:
                    found[id] = replay
        return found

    def _keep_copies(self) -> None:
        """Keeps the copies of the step that has ended, unless they hold events that the run has not taken."""
        step, loads, self._loads = self._step, self._loads, []
        if step is None or step.is_open or step.thread:
            return
        for kind, id, loaded, guard in loads:
            if (copy := guard.spare_copy()) is None:
                continue
            place = copy._stream_state
            if place.version == loaded or (
                (events := self._events(place.stream or ""))
                and events[-1].stream_version == place.version
                and events[-1].causation_id == step.envelope.id
            ):
                self._copies[kind, id] = copy

    async def load_all(self, loader: Loader, kind: StreamKind, ids: Sequence[str]) -> dict[str, Replay]:
        """Loads what is committed, and applies the run's events.

        If another writer has taken their versions, the state is of no history, and the run's commit is stale.
        """
        found = await loader.load_all(kind, ids)
        for replay in found.values():
            if events := [e for e in self._events(replay.stream) if (e.stream_version or 0) > replay.version]:
                types, payloads = [f"{e.version} {e.name}" for e in events], [e.payload for e in events]
                replay.apply(StreamPage(replay.stream, replay.version, types, payloads, None), None)
        return found
