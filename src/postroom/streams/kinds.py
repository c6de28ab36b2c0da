"""What a store knows of a class of aggregates: its streams, its events, and how to make and feed one."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

from postroom.model.codec import codec_for
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Command, Event, stored_names, subclasses
from postroom.streams.aggregate import Aggregate
from postroom.streams.snapshots import Fingerprints, StateCodec
from postroom.telemetry.redaction import with_advice
from postroom.wiring.catalog import qualified
from postroom.wiring.folds import folds_of
from postroom.wiring.signatures import (
    EMPTY,
    Signature,
    accepted,
    alternatives,
    names_used,
    spelled,
    takes,
    unresolved,
)


class StreamKind(ABC):
    """Adapts a class, an Aggregate or any other EventSource, to the store."""

    advice: str  # for a stored name that has no class
    state_codec: StateCodec | None = None
    snapshot_every: int | None = None
    fingerprints: Fingerprints | None = None  # of a class whose snapshots are stored

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self._unmarked: dict[type, str] = {}  # for an event's class, a method that lacks its @applies
        self._names = stored_names(cls)

    def streams(self, id: str) -> list[str]:
        """The names that the stream of this id may have: the current one first, then those of aliases."""
        check_text("An aggregate's id", id)
        return [f"{name}/{id}" for name in self._names]

    def two_histories(self, id: str, streams: Sequence[str]) -> ConfigurationError:
        return ConfigurationError(
            f"{self.cls.__name__} {id!r} has two histories, {streams[0]!r} and {streams[1]!r}. "
            "Choose one: give the class that name=, and drop the other from its aliases."
        )

    def former_names(self, samples: Mapping[str, Sequence[str]]) -> list[str]:
        """The names in `samples` that it may have had: no class has them, and it applies their events."""
        return []

    def is_snapshot_due(self, before: int, after: int) -> bool:
        every = self.snapshot_every
        return every is not None and after // every > before // every

    def require_marked(self, event: type) -> None:
        """Raises if the event would be ignored only because a method lacks its @applies."""
        for taken, method in self._unmarked.items():
            if issubclass(event, taken) and not self._is_applied(event, taken, method):
                raise with_advice(
                    ConfigurationError(
                        f"{self.cls.__name__}.{method} takes {event.__name__} but is not marked, so it "
                        "would change nothing. Mark it with @applies. If the event is to be ignored, give "
                        "it an @applies method that does nothing."
                    )
                )

    def _is_applied(self, event: type, taken: type, unmarked: str) -> bool:
        """Whether a marked method applies it. One for a mere base of `taken` must not hide a lost mark."""
        marked = folds_of(self.cls).methods
        nearest = next((base for base in event.__mro__ if base in marked), None)
        if nearest is None or issubclass(nearest, taken):
            return nearest is not None
        return _may_be_helper(self.cls, unmarked)

    @abstractmethod
    def create(self, id: str, stream: str) -> Any: ...

    @abstractmethod
    def event_class(self, name: str) -> type | None: ...

    def push(self, source: Any, events: Iterable[Any], classes: Iterable[type]) -> None:
        """Applies history, whose events are all of these classes."""
        on_next = source.on_next
        for event in events:
            on_next(event)


class _AggregateKind(StreamKind):
    advice = "Import the class"

    def __init__(self, cls: type[Aggregate]) -> None:
        super().__init__(cls)
        codec_for(cls)
        names: list[str] = [each.name for each in fields(cls)] if is_dataclass(cls) else []
        names = names or list(getattr(cls, "__pydantic_fields__", ()))
        for name in getattr(cls, "__dataclass_fields__", names):
            if name in vars(Aggregate):
                raise ConfigurationError(
                    f"{cls.__name__} has a field {name!r}, which hides Aggregate.{name}. Remove or rename it."
                )
        self._folds = folds_of(cls)
        self._is_direct = cls.on_next is Aggregate.on_next
        if self._is_direct:  # an on_next of its own may call any method
            self._unmarked = _unmarked_methods(cls)
        self.state_codec = StateCodec(cls)
        self.snapshot_every = vars(cls).get("__snapshot_every__")
        self.fingerprints = Fingerprints(cls) if self.snapshot_every else None

    def create(self, id: str, stream: str) -> Any:
        try:
            aggregate = self.cls()
        except TypeError as error:
            raise ConfigurationError(f"Give every field of {self.cls.__name__} a default: {error}") from error
        aggregate._stream_state.id, aggregate._stream_state.stream = id, stream
        return aggregate

    def event_class(self, name: str) -> type | None:
        return self._folds.event_class(name)

    def former_names(self, samples: Mapping[str, Sequence[str]]) -> list[str]:
        names = [name for cls in subclasses(Aggregate) for name in stored_names(cls)]
        unclaimed = samples.keys() - {name.partition("/")[0] for name in names}
        return sorted(
            name
            for name in unclaimed
            if any(cls and self._folds.method(cls) for cls in map(self.event_class, samples[name]))
        )

    def push(self, source: Any, events: Iterable[Any], classes: Iterable[type]) -> None:
        stream_state = source._stream_state
        stream_state.applying = True
        if self._is_direct:  # on_next, with its look-ups made once for the page
            methods = {cls: self._folds.method(cls) for cls in classes}
            for cls in methods if self._unmarked else ():
                self.require_marked(cls)
            for event in events:
                if method := methods[type(event)]:
                    method(source, event)
                stream_state.version += 1
        else:
            for version, event in enumerate(events, stream_state.version + 1):
                source.on_next(event)
                stream_state.version = version  # an override need not call Aggregate.on_next
        stream_state.applying = False


def _unmarked_methods(cls: type) -> dict[type, str]:
    """The methods that look as if they should apply an event, by the class that they take.

    One that emits is a helper. So is a private one that another method calls.
    """
    methods = dict(inspect.getmembers_static(cls, inspect.isfunction))
    uses = {name: names_used(method) for name, method in methods.items()}
    private = {name for used in uses.values() for name in used if name.startswith("_")} & uses.keys()
    # Only private names count as ways to emit: a public one, such as `add`, may well be another object's.
    ways_to_emit = {"emit", *(name for name in private if "emit" in uses[name])}
    helpers = private | {name for name, used in uses.items() if used & ways_to_emit}
    return {
        event: name
        for name, method in methods.items()
        if not (name in helpers or name.endswith("__") or hasattr(method, "__applies__"))
        for event in accepted(name, Signature(method), [], position=1)
        if issubclass(event, Event) and event is not Event
    }


# The methods that these add to a class, such as `__replace__`, call none of the user's.
_LIBRARIES = ("postroom", "pydantic", "dataclasses")


@lru_cache(maxsize=1024)
def _may_be_helper(cls: type, name: str) -> bool:
    """Whether the method gives a result, or another one may call it."""
    methods = dict(inspect.getmembers_static(cls, inspect.isfunction))
    return methods[name].__annotations__.get("return") not in (None, "None") or any(
        not names_used(method).isdisjoint((name, "getattr"))
        for method in methods.values()
        if (method.__module__ or "").partition(".")[0] not in _LIBRARIES
    )


class _PlainKind(StreamKind):
    """For an EventSource that does not derive from Aggregate."""

    advice = "Name the class in the annotation of on_next"

    def __init__(self, cls: Any) -> None:
        super().__init__(cls)
        label, signature = f"{cls.__name__}.on_next", Signature(cls.on_next)
        if not takes(cls, 1):
            raise ConfigurationError(f"{cls.__name__} is made from its id. Give it `__init__(self, id)`.")
        if signature.is_async:
            raise ConfigurationError(f"{label} is async. Make it a plain `def` that only changes the state.")
        example = "as in `def on_next(self, event: Opened | Closed)`"
        parameter = next(iter(signature.parameters()[1:]), None)
        if parameter is None or parameter.annotation in (EMPTY, Any, object):
            raise ConfigurationError(f"{label} must name its events in an annotation, {example}.")
        if parameter.error:
            raise ConfigurationError(unresolved(label, parameter))
        self._bases = alternatives(parameter.annotation)
        self._named: dict[str, type] = {}
        for base in self._bases:
            if not isinstance(base, type) or issubclass(base, Command):
                raise ConfigurationError(f"{label} names {spelled(base)}. Name classes of events, {example}.")
            for name in stored_names(base):
                if self._named.setdefault(name, base) is not base:
                    raise ConfigurationError(
                        f"{label} names {qualified(self._named[name])} and {qualified(base)}, which are both "
                        f"stored as {name!r}. Rename one."
                    )

    def create(self, id: str, stream: str) -> Any:
        source = self.cls(id)
        if not hasattr(getattr(source, "changes", None), "subscribe"):
            raise ConfigurationError(f"{self.cls.__name__} needs `changes`, an Observable of Change.")
        return source

    def event_class(self, name: str) -> type | None:
        if name not in self._named:
            for base in self._bases:
                for cls in subclasses(base):
                    if name in stored_names(cls):
                        self._named[name] = cls
        return self._named.get(name)


def kind_of(cls: object) -> StreamKind:
    """The StreamKind of `cls`, cached on the class. Raises ConfigurationError if it cannot be loaded."""
    if not (isinstance(cls, type) and hasattr(cls, "on_next")):
        raise ConfigurationError(
            f"Load a subclass of Aggregate, or a class with on_next and changes, not {cls!r:.80}."
        )
    kind: StreamKind | None = vars(cls).get("__stream_kind__")
    if kind is None:
        kind = _AggregateKind(cls) if issubclass(cls, Aggregate) else _PlainKind(cls)
        setattr(cls, "__stream_kind__", kind)  # noqa: B010 - the class is the user's
    return kind
