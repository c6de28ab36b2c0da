"""The streams of a bus, and the aggregates of one attempt."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from postroom.engine.calling.attempt import Attempt
from postroom.engine.calling.checks import final_checks
from postroom.engine.calling.endings import DEPLOY_DELAY, Postpone
from postroom.engine.runtime import Runtime
from postroom.model.errors import InvalidMessage
from postroom.streams.aggregate import A
from postroom.streams.journals.bus import BusJournal
from postroom.streams.journals.joined import JoinedJournal
from postroom.streams.kinds import kind_of
from postroom.streams.recording import Recorder
from postroom.streams.replay import UnknownEvent
from postroom.streams.store import EventStore


def bus_store(runtime: Runtime) -> EventStore:
    """For `runtime.part`, so that the bus and its handlers share one cache."""
    journal = BusJournal(runtime.database, runtime.committer)
    store = EventStore(journal, runtime.outbox, partial(JoinedJournal, runtime, journal))
    runtime.closing.push_async_callback(store._aclose)
    return store


class LoadedAggregates:
    """Each is loaded once, and what it emits joins the attempt's other messages in order."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._loader = attempt.runtime.part(bus_store)._loader
        self._recorder = Recorder(lambda: attempt.outbox, {})
        self._loaded: dict[tuple[type, str], Any] = {}
        attempt.part(final_checks).append(self._recorder.check_fields)

    async def load_all(self, kind: type[A], ids: Iterable[str]) -> dict[str, A]:
        if isinstance(ids, str):
            raise InvalidMessage(f"ids must be a list of ids, not the str {ids!r:.80}. Write [{ids!r:.80}].")
        wanted = list(ids)
        if missing := [id for id in wanted if (kind, id) not in self._loaded]:
            try:
                found = await self._attempt.read(self._loader.load_all(kind_of(kind), missing))
            except UnknownEvent as error:
                setback = self._attempt.setback = Postpone(str(error), DEPLOY_DELAY)
                raise setback from error
            for id, replay in found.items():
                if (kind, id) not in self._loaded:  # a concurrent load may have come first
                    self._recorder.follow(replay)
                    self._loaded[kind, id] = replay.source
        return {id: self._loaded[kind, id] for id in wanted}
