"""Snapshots of aggregates, their cache, and the checks that one gives the state that a replay would."""

import dataclasses
from collections import OrderedDict
from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import Enum
from functools import cached_property
from hashlib import blake2b
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from postroom.model.limits import MAX_BYTES, check_bounds
from postroom.model.messages import local_types, stored_version
from postroom.model.roundtrip import invalid, read
from postroom.model.schema import Schema
from postroom.model.values import Fault
from postroom.streams.clones import ClonedSnapshot
from postroom.streams.code_fingerprint import code_fingerprint
from postroom.streams.journal import Snapshot
from postroom.streams.state_equality import check_equal_state, state_of, unfit_state
from postroom.wiring.folds import folds_of
from postroom.wiring.signatures import alternatives

_MAX_ENTRIES = 10_000
_MAX_CHARACTERS = 32 * 1024 * 1024

CachedSnapshot = Snapshot | ClonedSnapshot


class SnapshotCache:
    """Snapshots in memory. Past its limits it evicts the least recently used."""

    def __init__(self) -> None:
        self._snapshots: OrderedDict[tuple[type, str], CachedSnapshot] = OrderedDict()
        self._size = 0

    def get(self, cls: type, stream: str) -> CachedSnapshot | None:
        if snapshot := self._snapshots.get((cls, stream)):
            self._snapshots.move_to_end((cls, stream))
        return snapshot

    def put(self, cls: type, stream: str, snapshot: CachedSnapshot) -> None:
        self.drop(cls, stream)
        self._snapshots[cls, stream] = snapshot
        self._size += len(snapshot.state)
        while len(self._snapshots) > _MAX_ENTRIES or self._size > _MAX_CHARACTERS:
            self.drop(*next(iter(self._snapshots)))

    def drop(self, cls: type, stream: str) -> None:
        if snapshot := self._snapshots.pop((cls, stream), None):
            self._size -= len(snapshot.state)


class Fingerprints:
    """Tells whether a stored snapshot was made by the same code as this process has.

    A fingerprint is a JSON array: a digest of the aggregate's class and of the classes of the events in the
    snapshot, then those events' stored names. It lists what the stream holds and not what the class declares,
    because an event may be of a subclass or reach only on_next, and a class that the stream lacks need not be
    imported.
    """

    def __init__(self, cls: type) -> None:
        self._cls = cls
        self._folds = folds_of(cls)
        self._events: dict[str, str] = {}

    def of(self, names: Collection[str]) -> str:
        """The fingerprint of a snapshot with these events.

        Raises InvalidMessage if a class cannot be described.
        """
        ordered = sorted(names)
        try:
            return to_json(
                [_digest([self._class_digest, *map(self._event_digest, ordered)]), *ordered]
            ).decode()
        except Exception as error:
            raise invalid(self._cls.__name__, error) from error

    def fits(self, fingerprint: str) -> bool:
        with suppress(Exception):  # it is damaged or an event's class is gone, which the replay will report
            return fingerprint == self.of(names_in(fingerprint))
        return False

    @cached_property
    def _class_digest(self) -> str:
        return _digest([stored_version(self._cls), *_type_description(self._cls, self._cls, set())])

    def _event_digest(self, name: str) -> str:
        if name not in self._events:
            cls = self._folds.event_class(name)
            if cls is None:
                raise LookupError(f"No event class has the name {name!r}.")
            method = getattr(self._folds.method(cls), "__name__", None)
            bases = [base.__name__ for base in cls.__mro__]
            self._events[name] = _digest(
                [stored_version(cls), method, bases, *_type_description(cls, cls, set())]
            )
        return self._events[name]


def names_in(fingerprint: str) -> list[str]:
    """The event names in a fingerprint. That of a snapshot which is only kept in memory is empty."""
    names: list[str] = from_json(fingerprint or "[]")[1:]
    return names


def _digest(parts: list[object]) -> str:
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def _type_description(annotation: Any, owner: type, seen: set[type]) -> Iterator[object]:
    """Describes a type and all that it holds. Modules are left out, so moving a class keeps its snapshots."""
    for member in alternatives(annotation):
        cls = get_origin(member) or member
        yield getattr(cls, "__name__", None) or repr(cls)
        yield len(arguments := get_args(member))
        for argument in arguments:
            yield from _type_description(argument, owner, seen)
        if not isinstance(cls, type) or cls in seen:
            continue
        seen.add(cls)
        if dataclasses.is_dataclass(cls) or issubclass(cls, BaseModel | Enum):
            yield code_fingerprint(cls)
        if issubclass(cls, Enum):
            yield [(each.name, each.value) for each in cls]
        elif issubclass(cls, BaseModel):
            for name, info in cls.model_fields.items():
                yield name, info.default
                yield from _type_description(info.annotation, owner, seen)
        else:
            fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
            yield [(each.name, each.default) for each in fields if each.default is not dataclasses.MISSING]
            for name, hint in get_type_hints(cls, localns=local_types(owner) | local_types(cls)).items():
                yield name
                yield from _type_description(hint, owner, seen)


class StateCodec:
    """An aggregate's state as the JSON of a snapshot."""

    def __init__(self, cls: type) -> None:
        self._cls = cls
        self._schema = Schema(cls, cls, cls.__name__)

    def encode(self, aggregate: object) -> str:
        """Raises InvalidMessage, naming the place, unless `decode` is proved to give the same state."""
        schema = self._schema
        try:
            if schema.open_fields:  # writing would use up an iterator
                check_bounds(aggregate)
            text = schema.serializer.to_json(aggregate, by_alias=False, round_trip=True, warnings="error")
            if len(text) > MAX_BYTES:
                raise Fault(f"is over {MAX_BYTES >> 20} MiB as JSON.")
            copy = read(schema, text)
            check_equal_state(state_of(aggregate), state_of(copy), {id(aggregate): id(copy)})
        except Exception as error:
            problem = "is too large, or would not come back from JSON exactly. Use the declared types."
            raise unfit_state(self._cls, error, problem) from error
        return text.decode()

    def decode(self, text: str) -> Any:
        return read(self._schema, text)
