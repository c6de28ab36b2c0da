"""Aggregate, the base class of event-sourced state, and EventSource, the protocol that a store needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

from reactivex import Observable, Subject, abc, operators

from postroom.engine.attempt import current
from postroom.engine.outbox import not_a_message
from postroom.model.envelope import Change
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Event, Stored
from postroom.telemetry.redaction import with_advice
from postroom.wiring.folds import folds_of
from postroom.wiring.options import Names


class EventSource(Protocol):
    """What a store can load and save: an object that is fed its history, and reports its new events.

    Unless the class derives from `Aggregate`, the store calls it with the id alone, and learns its events,
    which can be plain dataclasses, from how `on_next` is annotated. Such a class has no snapshots, so every
    load replays its whole stream.
    """

    def on_next(self, value: Any, /) -> None:
        """Apply an event that has happened. A load calls it for each event of the stream, in order."""

    @property
    def changes(self) -> Observable[Change]:
        """The new events, each already applied. A store numbers and saves those that come after the load."""


A = TypeVar("A", bound=EventSource)


@dataclass(slots=True)
class _StreamState:
    """An aggregate's place in its stream, kept apart from the user's fields."""

    id: str = ""
    version: int = 0
    stream: str | None = None
    applying: bool = False
    # Saves a new event and applies it. It is given the aggregate, so that the two form no reference cycle.
    save: Callable[["Aggregate", Event], None] | None = None
    subject: Subject[Change] | None = None


class Aggregate(Stored, abc.ObserverBase[Any]):
    """The base of a dataclass whose fields, all with defaults, are folded from the events of one stream.

    Its own methods decide and `emit`, and its `applies` methods change the fields. Load one with
    `Context.load` or an `EventStore`. Its stream is called `<name>/<id>`. An instance that you make yourself
    belongs to no stream, so nothing that it emits is saved.

    If other code changes a field in a handler or an edit, also in place, the save raises
    `ConfigurationError`. So does an event that only a method without its `applies` mark takes.

    A load replays the events since the newest snapshot. A store keeps snapshots of recent loads in memory,
    and with the class keyword `snapshot_every` also saves one after so many events. Snapshots are only a
    cache: a change to the code that the class reaches, or to its keyword `version`, discards them. The
    keyword `name` sets the stored name, and `aliases` lists former names. A subclass inherits no keyword.
    """

    def __init_subclass__(
        cls,
        *,
        name: str | None = None,
        aliases: Names = (),
        version: int = 1,
        snapshot_every: int | None = None,
        **keywords: Any,
    ) -> None:
        super().__init_subclass__(name=name, aliases=aliases, version=version, **keywords)
        if snapshot_every is not None:
            if type(snapshot_every) is not int or snapshot_every < 1:
                raise ConfigurationError(
                    f"{cls.__name__}'s snapshot_every must be a whole number from 1, not {snapshot_every!r}."
                )
            setattr(cls, "__snapshot_every__", snapshot_every)  # noqa: B010 - it must not look like a field

    @cached_property
    def _stream_state(self) -> _StreamState:
        return _StreamState()

    @property
    def id(self) -> str:
        """The id that it was loaded by. It is empty in an instance that you made yourself."""
        return self._stream_state.id

    @property
    def version(self) -> int:
        """The number of events applied, saved or not. It is 0 for an id that has no events yet."""
        return self._stream_state.version

    @property
    def changes(self) -> Observable[Change]:
        """What it emits from now on. Each change has been applied, but is not saved yet."""
        stream_state = self._stream_state
        if stream_state.subject is None:
            stream_state.subject = Subject()
        return stream_state.subject.pipe(operators.as_observable())

    def emit(self, event: Event) -> None:
        """Apply a new event now, and save it when the handler commits or the edit ends.

        An event that is invalid raises `InvalidMessage`, and one whose `applies` method raises is not saved.
        Raises `ConfigurationError` inside an `applies` method, and once the handler or the edit has ended.

        Nothing saves an instance from `EventStore.load`, or one that you made yourself. So the first raises
        too, and the second does in a handler, unless `changes` has a subscriber.
        """
        if not isinstance(event, Event):
            raise not_a_message("emit takes an Event", event)
        stream_state = self._stream_state
        if stream_state.applying:
            raise ConfigurationError(
                f"{type(self).__name__} emits {type(event).__name__} while it applies another event, which "
                "every load would repeat. Emit both from the method that decides."
            )
        if stream_state.save is None:
            _refuse_unsaved(self, event)
            apply_new(self, event)
        else:
            stream_state.save(self, event)
        if stream_state.subject is not None:
            stream_state.subject.on_next(Change(event, stream_state.version, stream=stream_state.stream))

    def on_next(self, value: Any) -> None:
        """Apply a past event, and save nothing. One that no method applies only adds to `version`."""
        if method := folds_of(type(self)).method(type(value)):
            method(self, value)
        self._stream_state.version += 1

    def on_error(self, error: Exception) -> None:
        """Raise `error`, so that state from half a history does not pass for the whole."""
        raise error

    def on_completed(self) -> None:
        """Do nothing: the history is over, and the aggregate can go on to emit."""


def apply_new(aggregate: Aggregate, event: Event) -> None:
    """Applies an event that is being emitted."""
    stream_state = aggregate._stream_state
    version = stream_state.version + 1
    stream_state.applying = True
    try:
        aggregate.on_next(event)
    finally:
        stream_state.applying = False
    stream_state.version = version  # an override need not call Aggregate.on_next


def _refuse_unsaved(aggregate: Aggregate, event: Event) -> None:
    """Raises for an event that no store follows, unless it has a subscriber or may be a unit test's."""
    stream_state, attempt, name = aggregate._stream_state, current.get(), type(aggregate).__name__
    if stream_state.subject and stream_state.subject.observers:
        return
    if stream_state.stream or (attempt and attempt.is_open):
        origin = "was loaded only for reading" if stream_state.stream else "was not loaded"
        raise with_advice(
            ConfigurationError(
                f"This {name} {origin}, so its {type(event).__name__} would not be saved. In a handler, get "
                f"it with ctx.load({name}, id), also for a new id; elsewhere use edit or update. To try a "
                "change without saving it, subscribe to its `changes` first."
            )
        )
