"""Aggregates as the earlier steps of a run have left them."""

from collections.abc import Sequence
from typing import NamedTuple

from postroom.engine.attempt import Attempt
from postroom.engine.uncommitted import Uncommitted
from postroom.streams.journal import StreamPage
from postroom.streams.kinds import StreamKind
from postroom.streams.loading import Loader
from postroom.streams.replay import Replay
from postroom.streams.state_guard import StateGuard


class _LastLoad(NamedTuple):
    replay: Replay
    guard: StateGuard
    attempt: Attempt


class RunAggregates:
    """Hands each aggregate from step to step, with no read and no replay.

    A step never gets the object that an earlier one had. It gets the copy that the earlier one's guard made,
    which only events have changed.
    """

    def __init__(self, uncommitted: Uncommitted) -> None:
        self._events = uncommitted.events
        self._last: dict[tuple[StreamKind, str], _LastLoad] = {}

    def note(self, id: str, replay: Replay, guard: StateGuard, attempt: Attempt) -> None:
        self._last[replay.kind, id] = _LastLoad(replay, guard, attempt)

    def hand_on(self, kind: StreamKind, ids: Sequence[str]) -> dict[str, Replay]:
        """Those that an earlier step has left just as the run's events give them."""
        found = {}
        for id in ids:
            if (last := self._last.pop((kind, id), None)) and (replay := self._after(last)):
                found[id] = replay
        return found

    def _after(self, last: _LastLoad) -> Replay | None:
        replay, guard, attempt = last
        if attempt.is_open or attempt.thread or (copy := guard.spare_copy()) is None:
            return None
        events = self._events(replay.stream)
        version = max(replay.version, events[-1].stream_version or 0) if events else replay.version
        is_own = version == replay.version or events[-1].causation_id == attempt.envelope.id
        return replay.continued(copy, version) if is_own and copy._stream_state.version == version else None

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
