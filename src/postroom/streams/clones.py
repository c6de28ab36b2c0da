"""Snapshots that are objects in memory, for state that JSON would not give back exactly."""

import gc
import sys
from enum import Enum
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple

from postroom.model.errors import InvalidMessage
from postroom.streams.journal import Watermark
from postroom.streams.state_equality import VALUE_TYPES, check_equal_state, state_of, unfit_state
from postroom.streams.state_guard import copy_of
from postroom.telemetry.redaction import with_advice

_MAX_BYTES = 16 * 1024 * 1024  # half of the cache


class Clone:
    """A private copy of an aggregate, from which each load gets its own."""

    def __init__(self, aggregate: Any) -> None:
        """Raises InvalidMessage unless the copy is proved to be alike, and to share nothing that changes."""
        if aggregate._stream_state.subject:
            raise _refusal(aggregate, "subscribes to its own changes, which a copy would not.")
        try:
            self._aggregate = copy = _copy(aggregate)
            ours, copied = state_of(aggregate), state_of(copy)
            check_equal_state(ours, copied, {id(aggregate): id(copy)})
        except Exception as error:
            problem = "cannot be copied exactly. Hold only dataclasses, models and standard values."
            raise unfit_state(type(aggregate), error, problem) from error
        originals, _ = _parts(ours, aggregate)
        parts, self._size = _parts(copied, copy)
        for id_, part in parts.items():
            if id_ in originals and not isinstance(part, tuple | frozenset):
                raise _refusal(aggregate, f"holds a {type(part).__name__} that cannot be copied.")
        if self._size > _MAX_BYTES:
            raise _refusal(aggregate, f"takes over {_MAX_BYTES >> 20} MiB of memory. Split it.")

    def __len__(self) -> int:
        """Its size in bytes."""
        return self._size

    def restore(self) -> Any:
        return _copy(self._aggregate)


class ClonedSnapshot(NamedTuple):
    """As a Snapshot, but it cannot be stored."""

    watermark: Watermark
    fingerprint: str
    state: Clone


def _refusal(aggregate: object, problem: str) -> InvalidMessage:
    return with_advice(InvalidMessage(f"{type(aggregate).__name__} {problem}"))


def _copy(aggregate: Any) -> Any:
    copy = object.__new__(type(aggregate))
    memo = {id(aggregate): copy}
    for name, value in state_of(aggregate).items():
        object.__setattr__(copy, name, copy_of(value, memo))
    return copy


def _parts(state: dict[str, Any], aggregate: object) -> tuple[dict[int, object], int]:
    """The objects that the state reaches and that could change or hold one that does, and the size of all."""
    parts: dict[int, object] = {}
    level, size = list(state.values()), 0
    while level:
        size += sum(sys.getsizeof(each) for each in level if type(each) in VALUE_TYPES)
        found = {
            id(each): each
            for each in level
            if not (type(each) in VALUE_TYPES or each is aggregate or id(each) in parts or _is_constant(each))
        }
        parts |= found
        size += sum(map(sys.getsizeof, found.values()))
        # A function is never copied, and its globals reach everything.
        level = gc.get_referents(*(each for each in found.values() if not isinstance(each, FunctionType)))
    return parts, size


def _is_constant(value: object) -> bool:
    """Whether it is part of the program. A function that is bound to objects is not: they may be state."""
    if isinstance(value, FunctionType):
        return not (value.__closure__ or value.__defaults__ or value.__kwdefaults__)
    if isinstance(value, BuiltinFunctionType):
        return value.__self__ is None or isinstance(value.__self__, ModuleType | type)
    return isinstance(value, type | Enum | ModuleType)
