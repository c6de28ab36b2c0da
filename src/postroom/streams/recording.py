"""Collects what aggregates emit into a unit of work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from postroom.engine.outbox import Outbox
from postroom.model.change import Change
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.messages import stored_name
from postroom.storage.units import Unit
from postroom.streams.aggregate import Aggregate
from postroom.streams.replay import Replay


class _Watch:
    """An aggregate's fields as its last event left them. Nothing is copied: a change in place is missed."""

    __slots__ = ("_aggregate", "_fields", "_values", "_version")

    def __init__(self, aggregate: Aggregate, fields: Sequence[str]) -> None:
        self._aggregate = aggregate
        self._fields = fields
        self.note(aggregate.version)

    def note(self, version: int) -> None:
        self._values = [getattr(self._aggregate, name, None) for name in self._fields]
        self._version = version

    def check(self) -> None:
        aggregate = self._aggregate
        if aggregate._standing.version != self._version:  # the user has passed it history, with on_next
            return
        for name, noted in zip(self._fields, self._values, strict=True):
            if (value := getattr(aggregate, name, None)) is not noted and value != noted:
                raise ConfigurationError(
                    f"{type(aggregate).__name__}.{name} was changed outside an @applies method, so the next "
                    "load would not show it. Emit an event, and change the field only where that is applied."
                )


class Recorder:
    """`outbox` is asked for at each event, and raises once it is too late to save one."""

    def __init__(self, outbox: Callable[[], Outbox], options: dict[str, str]) -> None:
        self._outbox = outbox
        self._options = options
        # Counted here, whatever the objects do: a gap or a repeat in a stream would conflict for ever.
        self._versions: dict[str, int] = {}
        # A plain class has applied a change by the time that it is refused, so no later one is valid.
        self.failures: dict[str, Exception] = {}
        self._watches: list[_Watch] = []

    def follow(self, replay: Replay) -> None:
        source, stream = replay.source, replay.stream
        self._versions.setdefault(stream, replay.version)
        if isinstance(source, Aggregate):
            watch = _Watch(source, replay.kind.public_fields)
            self._watches.append(watch)
            source._standing.saving = partial(self._saving, stream, source, watch)
            return
        is_live = False  # what a ReplaySubject repeats on subscription is history
        source.changes.subscribe(
            lambda change: self._record(replay, change) if is_live else None, partial(self._fail, stream)
        )
        is_live = True

    def check_fields(self) -> None:
        """Before a save: raises if a field holds what no event put there."""
        for watch in self._watches:
            watch.check()

    def _add(self, stream: str, event: object) -> str:
        id = self._outbox().add(event, self._options, stream, self._versions[stream] + 1).id
        self._versions[stream] += 1
        return id

    @contextmanager
    def _saving(self, stream: str, source: Aggregate, watch: _Watch, event: object) -> Iterator[None]:
        """Around applying an event. One that is invalid is not applied, and one that fails is not saved."""
        outbox = self._outbox()
        watch.check()
        id, version = self._add(stream, event), source._standing.version
        try:
            yield
        except BaseException:
            outbox.withdraw(Unit(messages=[each for each in outbox.unit.messages if each.id == id]))
            self._versions[stream] -= 1
            watch.note(version)
            raise
        watch.note(version + 1)

    def _record(self, replay: Replay, change: object) -> None:
        if replay.stream in self.failures:
            raise self.failures[replay.stream]
        owner = replay.kind.cls.__name__
        try:
            if not isinstance(change, Change):
                raise InvalidMessage(
                    f"{owner}.changes gave a {type(change).__name__}. Wrap it: Change(event, version)."
                )
            cls = type(change.event)
            if replay.kind.event_class(stored_name(cls)) is not cls:
                raise InvalidMessage(
                    f"{owner} emitted a {cls.__name__}, which could not be loaded again. Name that class in "
                    f"the annotation of {owner}.on_next."
                )
            self._add(replay.stream, change.event)
        except Exception as error:
            self._fail(replay.stream, error)

    def _fail(self, stream: str, error: Exception) -> None:
        self.failures.setdefault(stream, error)
        raise error
