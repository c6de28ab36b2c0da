"""Finds a change to a loaded aggregate that no event made, which the next load would not show."""

import copy
import dataclasses
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from types import MethodType
from typing import Any
from uuid import UUID

from postroom.model.errors import ConfigurationError
from postroom.model.values import Path, fields_of, spell
from postroom.streams.aggregate import Aggregate, _StreamState
from postroom.streams.state_equality import attributes, has_equality
from postroom.telemetry.redaction import with_advice

_IMMUTABLE = frozenset(
    {str, int, bool, float, bytes, type(None), Decimal, UUID, date, datetime, time, timedelta}
)
_ABSENT = object()
_contents = attrgetter("__dict__")


class StateGuard:
    """Copies an aggregate as it is loaded. `check` applies its new events to the copy, and compares the two.

    That costs one copy and one comparison, however many events are emitted. The aggregate holds its guard, so
    the guard does not hold the aggregate.
    """

    __slots__ = ("_copy", "_events", "_is_whole", "_public", "_values", "_version")

    def __init__(self, aggregate: Aggregate) -> None:
        self._is_whole = True
        self._public = _public_fields(type(aggregate))
        self._start(aggregate)

    def check_assignments(self, aggregate: Aggregate) -> None:
        """Raises if a public field was assigned since the last event. It is cheap enough for each `emit`."""
        if aggregate._stream_state.version != self._version:  # the user has passed it history, with on_next
            self._start(aggregate)
        for name, noted in zip(self._public, self._values, strict=True):
            if (value := getattr(aggregate, name, None)) is not noted and value != noted:
                raise _changed(aggregate, (name,))

    def note_event(self, event: object) -> None:
        """Notes an event that is about to be applied."""
        self._events.append((self._version, copy_of(event, {})))

    def note_fields(self, aggregate: Aggregate, version: int) -> None:
        """Notes the fields once an event has been applied, or has failed to be."""
        self._values = [getattr(aggregate, name, None) for name in self._public]
        self._version = version

    def check(self, aggregate: Aggregate) -> None:
        """Raises unless the fields are what the events give. Call it before a save."""
        expected = self._copy
        if aggregate._stream_state.version != self._version:
            return
        for version, event in self._events:
            expected._stream_state.version = version
            try:
                expected.on_next(event)
            except Exception:  # the aggregate's own method raised too, after the same changes
                self._is_whole = False
        if self._events:
            expected._stream_state.version = self._version
        self._events.clear()
        if (state := _flat_state(aggregate)) is not None and state == _flat_state(expected):
            return
        for name in (*_checked_fields(type(aggregate)), *_other_attributes(aggregate, expected)):
            given = getattr(expected, name, None)
            if given is None and name.startswith("_"):  # it may be a cache
                continue
            if (path := _difference(getattr(aggregate, name, None), given, set())) is not None:
                raise _changed(aggregate, (name, *path))

    def spare_copy(self) -> Aggregate | None:
        """Gives its copy away: the state as loaded or, after `check`, with the new events.

        None if an event has failed to apply, which may have left half a change in it.
        """
        self._copy._stream_state.applying = False
        return self._copy if self._is_whole else None

    def _start(self, aggregate: Aggregate) -> None:
        place = aggregate._stream_state
        self._copy = expected = _blank(aggregate)
        own_place = _StreamState(place.id, place.version, place.stream, True)
        if (state := _flat_state(aggregate)) is not None:
            state["_stream_state"] = own_place
            object.__setattr__(expected, "__dict__", state)
        else:
            memo = {id(aggregate): expected, id(place): own_place}
            for name, value in attributes(aggregate).items():
                object.__setattr__(expected, name, copy_of(value, memo))
        self._events: list[tuple[int, object]] = []
        self.note_fields(aggregate, place.version)


def _changed(aggregate: Aggregate, path: Path) -> ConfigurationError:
    owner, field = type(aggregate).__name__, str(path[0])
    advice = (
        "was changed outside an @applies method, so the next load would not show it. Emit an event, and "
        "change the field only where that is applied, with no clock or random value."
    )
    if field.startswith("_"):
        advice += " If it is a cache, declare it with field(compare=False), or use cached_property."
    elif field not in _checked_fields(type(aggregate)):
        advice += f" If it is no state, call it _{field}."
    return with_advice(ConfigurationError(f"{owner}{spell(path)} {advice}"), f"{owner}.{field} {advice}")


def _flat_state(aggregate: Any) -> dict[str, Any] | None:
    """A copy of its attributes without its place in its stream, if it holds only immutable values."""
    kind: Any = type(aggregate)
    if not _is_simple_record(kind):
        return None
    state: dict[str, Any] = aggregate.__dict__.copy()
    del state["_stream_state"]
    return state if _IMMUTABLE.issuperset(map(type, state.values())) else None


def _other_attributes(aggregate: Aggregate, expected: Aggregate) -> list[str]:
    """The public attributes that are no fields, as from `__post_init__`. A cached_property's is left out."""
    cls = type(aggregate)
    names = (vars(aggregate).keys() | vars(expected).keys()).difference(_checked_fields(cls))
    return sorted(
        name for name in names if not (name.startswith("_") or hasattr(getattr(cls, name, None), "__get__"))
    )


def _blank(record: Any) -> Any:
    return object.__new__(type(record))


@lru_cache(maxsize=1024)
def _is_simple_record(kind: Any) -> bool:
    """Whether it is a dataclass whose objects keep all that they hold in `__dict__`."""
    return hasattr(kind, "__dataclass_fields__") and all(
        not vars(base).get("__slots__") and base.__new__ is object.__new__ for base in kind.__mro__
    )


def copy_of(value: Any, memo: dict[int, Any]) -> Any:
    """As `deepcopy`, and several times faster for common state. What cannot be copied is shared."""
    kind: Any = type(value)
    if kind in _IMMUTABLE or isinstance(value, Enum):
        return value
    if id(value) in memo:
        return memo[id(value)]
    made: Any
    if kind is list:
        made = memo[id(value)] = value.copy()
        if not _IMMUTABLE.issuperset(map(type, value)):
            made[:] = _copies_of(value, memo)
    elif kind is set and _IMMUTABLE.issuperset(map(type, value)):
        made = memo[id(value)] = value.copy()
    elif (kind is dict and _IMMUTABLE.issuperset(map(type, value))) or _is_simple_record(kind):
        made = memo[id(value)] = {} if kind is dict else _blank(value)
        parts = made if kind is dict else made.__dict__
        parts.update(value if kind is dict else value.__dict__)
        if not _IMMUTABLE.issuperset(map(type, parts.values())):
            parts.update(zip(list(parts), _copies_of(parts.values(), memo), strict=True))
    else:
        try:
            return copy.deepcopy(value, memo)
        except Exception:  # such as a lock
            made = memo[id(value)] = value
    return made


def _copies_of(members: Collection[Any], memo: dict[int, Any]) -> list[Any]:
    if (contents := _flat_records(members)) is None:
        return [copy_of(each, memo) for each in members]
    copies: list[Any] = list(map(object.__new__, map(type, members)))
    for made, content in zip(copies, contents, strict=True):
        made.__dict__.update(content)
    return list(map(memo.setdefault, map(id, members), copies))


def _flat_records(members: Collection[Any]) -> list[dict[str, Any]] | None:
    """Each member's `__dict__`, if all are dataclasses of one class that hold only immutable values."""
    kinds: set[Any] = set(map(type, members))
    if len(kinds) != 1 or not _is_simple_record(kinds.pop()):
        return None
    contents = list(map(_contents, members))
    is_flat = _IMMUTABLE.issuperset(map(type, chain.from_iterable(map(dict.values, contents))))
    return contents if is_flat else None


def _difference(ours: Any, given: Any, seen: set[int]) -> Path | None:
    """The first place where `ours` is not what the events have `given`, or None."""
    if ours is given:
        return None
    kind = type(ours)
    if kind in _IMMUTABLE or kind is not type(given):
        return None if ours == given or (ours != ours and given != given) else ()  # NaN equals nothing
    if kind is MethodType:  # that of the copy is bound to the copy
        return None if ours.__func__ is given.__func__ else ()
    if id(ours) in seen:
        return None
    seen.add(id(ours))
    parts: Iterable[tuple[object, Any, Any]]
    if isinstance(ours, list | tuple | deque):
        if len(ours) != len(given):
            return ()
        if _are_flat_and_equal(list(ours), list(given)):
            return None
        parts = zip(range(len(ours)), ours, given, strict=True)
    elif isinstance(ours, Mapping):
        if list(ours) == list(given) and _are_flat_and_equal(list(ours.values()), list(given.values())):
            return None
        if not given.keys() <= ours.keys():
            return ()
        # Merely reading a defaultdict adds the key.
        absent = ours.default_factory if isinstance(ours, defaultdict) else None
        parts = [(key, held, given.get(key, absent() if absent else _ABSENT)) for key, held in ours.items()]
    elif (fields := fields_of(ours)) is not None:
        names = [*_checked_fields(ours.__class__), *(getattr(ours, "__pydantic_extra__", None) or ())]
        parts = [(name, fields.get(name), getattr(given, name, None)) for name in names]
    elif not has_equality(kind):
        parts = [(name, held, getattr(given, name, _ABSENT)) for name, held in attributes(ours).items()]
    else:
        with suppress(ValueError):  # an array's == gives an array
            return None if ours == given else ()
        return None
    for step, part, expected in parts:
        if (path := _difference(part, expected, seen)) is not None:
            return (step, *path)
    return None


def _are_flat_and_equal(ours: list[Any], given: list[Any]) -> bool:
    """Compares without a Python step for each member. A record's own == may leave fields out."""
    if _IMMUTABLE.issuperset(map(type, ours)):
        return ours == given
    contents = _flat_records(ours)
    is_comparable = contents is not None and list(map(type, ours)) == list(map(type, given))
    return is_comparable and contents == list(map(_contents, given))


@lru_cache(maxsize=1024)
def _public_fields(cls: Any) -> list[str]:
    return [name for name in _checked_fields(cls) if not name.startswith("_")]


@lru_cache(maxsize=1024)
def _checked_fields(cls: Any) -> list[str]:
    """The fields that only events may change: all but the private ones that are declared as caches."""
    if not dataclasses.is_dataclass(cls):
        return list(getattr(cls, "__pydantic_fields__", ()))
    return [each.name for each in dataclasses.fields(cls) if each.compare or not each.name.startswith("_")]
