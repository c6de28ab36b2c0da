"""Whether a copy of some state would behave as the original does.

It is stricter than the test of a message, since more events are applied to the copy: 1 is not 1.0, a
defaultdict is not a dict, and one list in two places is not two lists. What it does not know, it refuses.
"""

import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from dataclasses import is_dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from ipaddress import IPv4Address, IPv4Interface, IPv4Network, IPv6Address, IPv6Interface, IPv6Network
from pathlib import PosixPath, PurePosixPath, PureWindowsPath, WindowsPath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from postroom.model.errors import InvalidMessage
from postroom.model.roundtrip import invalid
from postroom.model.values import Fault, show, spell
from postroom.telemetry.redaction import with_advice

_ATOMS = frozenset({str, int, bool, bytes, type(None)})  # equal values of one type are alike
_COMPARED_BY_REPR = frozenset(  # if they also print alike
    {
        *(float, complex, Decimal, Fraction, UUID, range, re.Pattern),
        *(date, datetime, time, timedelta, timezone, ZoneInfo),
        *(PosixPath, WindowsPath, PurePosixPath, PureWindowsPath),
        *(IPv4Address, IPv4Interface, IPv4Network, IPv6Address, IPv6Interface, IPv6Network),
    }
)
VALUE_TYPES = _ATOMS | _COMPARED_BY_REPR  # no object of these can change
_MAPPINGS = (dict, defaultdict, OrderedDict, Counter)


def attributes(record: object) -> dict[str, Any]:
    """All that an object holds, fields or not, in order of name."""
    state: Any = object.__getstate__(record)
    held, slots = state if isinstance(state, tuple) else (state, {})
    return dict(sorted({**(held or {}), **slots}.items()))


def state_of(aggregate: object) -> dict[str, Any]:
    """An aggregate's attributes, fields or not, without its place in its stream."""
    return {name: value for name, value in attributes(aggregate).items() if name != "_stream_state"}


def check_equal_state(ours: Any, copy: Any, seen: dict[int, int]) -> None:
    """Raise a Fault at the first difference. `seen` maps the ids of mutable objects to their copies'."""
    kind = type(ours)
    if kind is not type(copy):
        raise Fault(f"is of type {kind.__name__}, and would come back as {type(copy).__name__}.")
    if ours is copy:
        return
    if kind in _ATOMS or kind in _COMPARED_BY_REPR or isinstance(ours, Enum):
        if ours != copy or (kind in _COMPARED_BY_REPR and repr(ours) != repr(copy)):
            raise _mismatch(ours, copy)
        return
    if not (isinstance(ours, tuple | frozenset) or (is_dataclass(kind) and _is_frozen(kind))):
        if seen.get(id(ours)) == id(copy):
            return
        if id(ours) in seen:
            raise Fault("is also held in another place, and would come back as a separate copy.")
        seen[id(ours)] = id(copy)
    for step, part, copied in _pairs(ours, copy):
        try:
            check_equal_state(part, copied, seen)
        except Fault as fault:
            raise fault.inside(step) from None


def unfit_state(cls: type, error: Exception, problem: str) -> InvalidMessage:
    """The error for state that has no equal copy. Logs show the field and `problem`, and no value."""
    field = spell(error.path[:1]) if isinstance(error, Fault) else ""
    return with_advice(invalid(cls.__name__, error), f"{cls.__name__}{field} {problem}")


def _pairs(ours: Any, copy: Any) -> Iterable[tuple[object, Any, Any]]:
    kind = type(ours)
    if (is_dataclass(kind) or isinstance(ours, BaseModel)) and has_equality(kind):
        return _pairs(attributes(ours), attributes(copy))
    if kind in _MAPPINGS and getattr(ours, "default_factory", None) is getattr(copy, "default_factory", None):
        for key in ours.keys() - copy.keys():
            raise Fault("would not come back.", (key,))
        keys = _pairs_to_check(ours, [*ours], [*copy])
        return [*keys, *_pairs_to_check(ours, [*ours.values()], [*copy.values()])]
    if kind in (set, frozenset) and ours == copy:
        members = {each: each for each in copy}
        return _pairs_to_check(range(len(ours)), [*ours], [members[each] for each in ours])
    if (
        kind in (list, tuple, bytearray)
        or (kind is deque and ours.maxlen == copy.maxlen)
        or (isinstance(ours, tuple) and not hasattr(ours, "__dict__"))
    ):
        return _pairs_to_check(range(len(ours)), [*ours], [*copy])
    raise Fault(f"is a {kind.__name__} that cannot be shown to come back the same.")


def _pairs_to_check(
    steps: Iterable[object], ours: list[Any], copy: list[Any]
) -> Iterable[tuple[Any, Any, Any]]:
    """The pairs of members to compare one by one: none, if both lists hold the same atoms."""
    if len(ours) != len(copy):
        raise _mismatch(ours, copy)
    types = list(map(type, ours))
    if _ATOMS.issuperset(types) and types == list(map(type, copy)) and ours == copy:
        return ()
    return zip(steps, ours, copy, strict=True)


def has_equality(kind: Any) -> bool:
    """Whether the class defines ==. If not, an object equals only itself, and no copy can stand in for it."""
    return kind.__eq__ is not object.__eq__


def _is_frozen(kind: Any) -> bool:
    return bool(kind.__dataclass_params__.frozen)


def _mismatch(ours: object, copy: object) -> Fault:
    return Fault(f"is {show(ours)}, and would come back as {show(copy)}.")
