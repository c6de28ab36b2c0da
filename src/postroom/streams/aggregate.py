"""The base class of event-sourced state, and the little that a store needs of any."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

from reactivex import Observable, Subject, abc, operators

from postroom.engine.outbox import not_a_message
from postroom.engine.wiring.folds import folds_of
from postroom.engine.wiring.options import Names
from postroom.model.change import Change
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Event, Stored


class EventSource(Protocol):
    """All that a store needs of an aggregate: events go in, changes come out.

    A class that is not an Aggregate is made as kind(id), and its events may be any dataclasses that
    on_next's annotation names. Every load replays its whole stream.
    """

    def on_next(self, value: Any, /) -> None: ...

    @property
    def changes(self) -> Observable[Change]: ...


A = TypeVar("A", bound=EventSource)


@dataclass(slots=True)
class _Standing:
    id: str = ""
    version: int = 0
    stream: str | None = None
    applying: bool = False
    saving: Callable[[Event], AbstractContextManager[object]] = nullcontext
    subject: Subject[Change] | None = None


class Aggregate(Stored, abc.ObserverBase[Any]):
    """The base of a dataclass whose fields, all with defaults, are folded from the events of one stream.

    With the class keyword `snapshot_every`, its state is stored once in so many events, and a load
    replays only those since.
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
    def _standing(self) -> _Standing:
        return _Standing()

    @property
    def id(self) -> str:
        """The id that it was loaded by."""
        return self._standing.id

    @property
    def version(self) -> int:
        """The number of events applied. A stream that does not exist loads as version 0."""
        return self._standing.version

    @property
    def changes(self) -> Observable[Change]:
        """What it emits from now on: applied, but not yet saved."""
        standing = self._standing
        if standing.subject is None:
            standing.subject = Subject()
        return standing.subject.pipe(operators.as_observable())

    def emit(self, event: Event) -> None:
        """Apply a new event now, and save it with the commit. One that cannot be applied is not saved."""
        if not isinstance(event, Event):
            raise not_a_message("emit takes an Event", event)
        standing = self._standing
        if standing.applying:
            raise ConfigurationError(
                f"{type(self).__name__} emits {type(event).__name__} while it applies another event, which "
                "every load would repeat. Emit both from the method that decides."
            )
        version = standing.version + 1
        with standing.saving(event):
            standing.applying = True
            try:
                self.on_next(event)
            finally:
                standing.applying = False
        standing.version = version  # an override need not call Aggregate.on_next
        if standing.subject is not None:
            standing.subject.on_next(Change(event, standing.version, stream=standing.stream))

    def on_next(self, value: Any) -> None:
        """Apply an event that has happened. One that no method applies only counts."""
        if method := folds_of(type(self)).method(type(value)):
            method(self, value)
        self._standing.version += 1

    def on_error(self, error: Exception) -> None:
        """Raises `error`: state from half a history must not pass for the whole."""
        raise error

    def on_completed(self) -> None:
        """The history is over. The aggregate can go on to emit."""
