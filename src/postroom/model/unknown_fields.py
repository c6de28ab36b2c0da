"""Stored fields that a class lacks. They follow the object that was decoded, as they would if it had them.

So they stay with an object that is edited, moved or copied, go when it is removed, and never reach one that
the user's code constructs.
"""

import dataclasses
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, wraps
from typing import Any
from weakref import WeakSet, WeakValueDictionary

from pydantic import BaseModel
from pydantic_core import to_json

from postroom.model.roundtrip import read
from postroom.model.schema import Schema
from postroom.model.values import SEQUENCES, SETS, Fault, fields_of, unwrap


@dataclasses.dataclass
class _Holder:
    """An object with unknown fields. It is kept alive here, so that no other object gets its id."""

    value: object
    fields: dict[str, Any]
    siblings: list["_Holder"]  # all of its document's, which live as long as its UnknownFields does


_holders: WeakValueDictionary[int, _Holder] = WeakValueDictionary()
_watched: WeakSet[type] = WeakSet()
_watching = threading.Lock()


class UnknownFields:
    """What the JSON `data` has beyond `value`, which was decoded from it and is not changed yet."""

    def __init__(self, schema: Schema, value: object, data: Any) -> None:
        self._schema = schema
        self._owner: type = type(value)
        self._holders: list[_Holder] = []
        for part, stored in self._objects(value, data):
            known = self._known_names(part, stored)
            if unknown := {name: held for name, held in stored.items() if name not in known}:
                _hold(part, unknown, self._holders)
                if not isinstance(part, Mapping):
                    _watch_copies(type(part))

    def restore(self, value: object, data: Any) -> None:
        """Adds the fields to `data`, the JSON of `value` as it is now."""
        unknown = {id(holder.value): holder.fields for holder in self._holders}
        for part, written in list(self._objects(value, data)):
            for name, held in unknown.get(id(part), {}).items():
                written.setdefault(name, held)

    def _known_names(self, part: Any, stored: dict[str, Any]) -> Mapping[str, Any]:
        if not isinstance(part, Mapping):
            return fields_of(part) or {}
        # Of mappings, only a TypedDict leaves keys out.
        is_cut = self._schema.has_typed_dicts and part.keys() <= stored.keys()
        return part if is_cut else stored

    def _objects(self, value: Any, data: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Each record and mapping in `value`, with its JSON object in `data`."""
        value = unwrap(value)
        parts: Iterable[tuple[Any, Any]] = ()
        if isinstance(data, list) and isinstance(value, SEQUENCES + SETS):
            parts = self._items(value, data)
        elif isinstance(data, dict):
            named = value if isinstance(value, Mapping) else fields_of(value)
            if named is None:
                return
            yield value, data
            if named is not value or named.keys() <= data.keys():
                parts = [(part, data[name]) for name, part in named.items() if name in data]
            elif len(named) == len(data):  # its keys are not text
                parts = zip(named.values(), data.values(), strict=True)
        for part, held in parts:
            if isinstance(held, dict | list):
                yield from self._objects(part, held)

    def _items(self, value: Any, data: list[Any]) -> Iterable[tuple[Any, Any]]:
        """Pairs a collection's items with their JSON: by position, unless a set or a validator moves them."""
        items, is_ordered = list(value), not isinstance(value, SETS)
        is_aligned = is_ordered and len(items) == len(data)
        if is_aligned and not self._schema.has_hooks:
            return zip(items, data, strict=True)
        records = {index: item for index, item in enumerate(items) if fields_of(item) is not None}
        origins = self._origins(records, data)
        if is_aligned and all(index == origin for index, origin in origins.items()):
            return zip(items, data, strict=True)
        if len(origins) < min(len(records), sum(isinstance(each, dict) for each in data)):
            name = type(records[min(records.keys() - origins.keys())]).__name__
            raise Fault(
                f"has stored fields that its classes lack, and its {name} items are both moved and changed "
                "as they are read, so those fields cannot be told apart. Declare them."
            )
        return [(items[index], data[origin]) for index, origin in origins.items()]

    def _origins(self, records: dict[int, Any], data: list[Any]) -> dict[int, int]:
        """For each record's index, that of the JSON which decodes to it. Equal ones keep their order."""
        origins: dict[int, int] = {}
        for cls in dict.fromkeys(map(type, records.values())):
            schema, taken = _schema_of(cls, self._owner), set(origins.values())
            candidates: defaultdict[bytes, deque[int]] = defaultdict(deque)
            for origin, held in enumerate(data):
                if origin not in taken:
                    with suppress(Exception):  # it is of another member of a union
                        candidates[schema.serializer.to_json(read(schema, to_json(held)))].append(origin)
            for index, record in records.items():
                if type(record) is cls and (same := candidates[schema.serializer.to_json(record)]):
                    origins[index] = same.popleft()
        return origins


@lru_cache(maxsize=256)
def _schema_of(cls: type, owner: type) -> Schema:
    return Schema(cls, owner, cls.__name__)


def _hold(value: object, fields: dict[str, Any], siblings: list[_Holder]) -> None:
    holder = _holders[id(value)] = _Holder(value, fields, siblings)
    siblings.append(holder)


def _inherit(source: int, copy: object) -> None:
    if (holder := _holders.get(source)) and type(holder.value) is type(copy):
        _hold(copy, holder.fields, holder.siblings)


def _watch_copies(cls: Any) -> None:
    """Wraps the methods by which a class's objects are copied, so that a copy gets its source's fields.

    Nothing in a copy tells it from a new object with the same values, and to drop or to guess would each be
    wrong for one of them. Only a class that has met unknown fields is wrapped.
    """
    with _watching:
        if cls in _watched:
            return
        _watched.add(cls)
        for name in ("__copy__", "__deepcopy__"):
            if hasattr(cls, name):
                setattr(cls, name, _watching_copy(getattr(cls, name)))
        if not issubclass(cls, BaseModel):
            cls.__init__ = _watching_replace(cls.__init__)
            cls.__reduce_ex__ = _watching_reduce(cls.__reduce_ex__)


def _watching_copy(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def wrapper(self: object, /, *args: Any, **keywords: Any) -> Any:
        copy = method(self, *args, **keywords)
        _inherit(id(self), copy)
        return copy

    return wrapper


def _watching_replace(method: Callable[..., None]) -> Callable[..., None]:
    """For `__init__`. `dataclasses.replace` has no hook, so its first argument is read from its frame."""

    @wraps(method)
    def wrapper(self: object, /, *args: Any, **keywords: Any) -> None:
        method(self, *args, **keywords)
        caller = sys._getframe(1)
        if caller.f_globals is vars(dataclasses) and caller.f_code.co_name in ("replace", "_replace"):
            _inherit(id(caller.f_locals[caller.f_code.co_varnames[0]]), self)

    return wrapper


def _watching_reduce(method: Callable[..., Any]) -> Callable[..., Any]:
    """For `__reduce_ex__`, which the `copy` module uses."""

    @wraps(method)
    def wrapper(self: object, protocol: int, /) -> Any:
        recipe = method(self, protocol)
        if id(self) not in _holders or isinstance(recipe, str):
            return recipe
        make, args, *rest = recipe
        return _make_copy, (id(self), make, *args), *rest

    return wrapper


def _make_copy(source: int, make: Callable[..., object], *args: Any) -> object:
    copy = make(*args)
    _inherit(source, copy)
    return copy
