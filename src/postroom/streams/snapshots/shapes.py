"""Tells whether this process would fold a stream as the one that took its snapshot did."""

import dataclasses
from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import Enum
from functools import cached_property
from hashlib import blake2b
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from postroom.engine.wiring.folds import folds_of
from postroom.engine.wiring.signatures import alternatives
from postroom.model.messages import local_types, stored_version
from postroom.model.roundtrip import invalid
from postroom.streams.snapshots.fingerprint import fingerprint


class Shapes:
    """A shape is a digest, then the stored names of the events that were folded into the snapshot.

    It goes by what the stream holds, not by what the class declares: an event may be of a subclass or
    reach only on_next, and a class that the stream lacks need not be imported.
    """

    def __init__(self, cls: type) -> None:
        self._cls = cls
        self._folds = folds_of(cls)
        self._events: dict[str, str] = {}

    def of(self, names: Collection[str]) -> str:
        """Raises InvalidMessage if a class cannot be described."""
        ordered = sorted(names)
        try:
            return to_json([_digest([self._own, *map(self._event, ordered)]), *ordered]).decode()
        except Exception as error:
            raise invalid(self._cls.__name__, error) from error

    def fits(self, shape: str) -> bool:
        with suppress(Exception):  # damaged, or an event's class is gone: replay will say
            return shape == self.of(names_in(shape))
        return False

    @cached_property
    def _own(self) -> str:
        return _digest([stored_version(self._cls), *_outline(self._cls, self._cls, set())])

    def _event(self, name: str) -> str:
        if name not in self._events:
            cls = self._folds.event_class(name)
            if cls is None:
                raise LookupError(f"No event class has the name {name!r}.")
            method = getattr(self._folds.method(cls), "__name__", None)
            bases = [base.__name__ for base in cls.__mro__]
            self._events[name] = _digest([stored_version(cls), method, bases, *_outline(cls, cls, set())])
        return self._events[name]


def names_in(shape: str) -> list[str]:
    """A snapshot that never leaves its process has an empty shape."""
    names: list[str] = from_json(shape or "[]")[1:]
    return names


def _digest(parts: list[object]) -> str:
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def _outline(annotation: Any, owner: type, seen: set[type]) -> Iterator[object]:
    """Without modules, so that moving a class keeps its snapshots."""
    for member in alternatives(annotation):
        cls = get_origin(member) or member
        yield getattr(cls, "__name__", None) or repr(cls)
        yield len(arguments := get_args(member))
        for argument in arguments:
            yield from _outline(argument, owner, seen)
        if not isinstance(cls, type) or cls in seen:
            continue
        seen.add(cls)
        if dataclasses.is_dataclass(cls) or issubclass(cls, BaseModel | Enum):
            yield fingerprint(cls)
        if issubclass(cls, Enum):
            yield [(each.name, each.value) for each in cls]
        elif issubclass(cls, BaseModel):
            for name, info in cls.model_fields.items():
                yield name, info.default
                yield from _outline(info.annotation, owner, seen)
        else:
            fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
            yield [(each.name, each.default) for each in fields if each.default is not dataclasses.MISSING]
            for name, hint in get_type_hints(cls, localns=local_types(owner) | local_types(cls)).items():
                yield name
                yield from _outline(hint, owner, seen)
