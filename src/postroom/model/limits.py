"""The size and depth limits of one message, and their checks on a value and on its JSON."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from itertools import accumulate
from typing import Any
from uuid import UUID

from postroom.model.values import SEQUENCES, SETS, Fault, fields_of, unwrap

MAX_BYTES = 4 * 1024 * 1024  # of JSON, as UTF-8
MAX_KEYS = 10_000
MAX_DEPTH = 100  # of JSON objects and arrays, the message itself included

TOO_BIG = (
    f"takes the JSON over the limit of {MAX_BYTES // 2**20} MiB ({MAX_BYTES:,} bytes). "
    "Store large data elsewhere and send a reference to it."
)
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels."

_SCALARS = frozenset({float, bool, type(None)})
_FIXED_SIZE = _SCALARS | {date, datetime, time, timedelta, UUID}
_INT_BOUND = 10**4299  # JSON readers, Python's among them, refuse longer numbers
_SMALL_DECIMAL = 256  # bytes of memory, more than one takes before its digits
_DEPTH_CHANGES = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


def too_deep(text: bytes) -> bool:
    """Whether JSON text nests past the limit. It need not be well formed."""
    if text.count(b"[") + text.count(b"{") <= MAX_DEPTH:
        return False
    outside_strings = b"".join(text.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2])
    steps = memoryview(outside_strings.translate(_DEPTH_CHANGES, _NOT_BRACKETS)).cast("b")
    return any(map(MAX_DEPTH.__lt__, accumulate(steps)))


def is_obviously_small(value: object) -> bool:
    """A quick estimate of whether a value is within the limits. If it says no, `check_bounds` decides."""
    bytes_left = MAX_BYTES
    parts: list[Any] = [value]
    for part in parts:
        kind = type(part)
        if kind is str or kind is bytes:
            bytes_left -= len(part)
        elif kind is int:
            if part.bit_length() > 128:
                return False
        elif kind is Decimal:
            bytes_left -= part.__sizeof__()
        elif kind not in _FIXED_SIZE:
            if kind is list or kind is tuple or kind is dict:
                members = part
            elif names := getattr(kind, "__dataclass_fields__", None):
                members = [getattr(part, name, None) for name in names]
            elif hasattr(kind, "__pydantic_fields__"):
                members = vars(part).values()
            elif isinstance(part, Enum):
                continue
            else:
                return False
            if (bytes_left := bytes_left - 2 * len(members)) < 0:
                return False
            parts += members
            if kind is dict:
                parts += part.values()
    return bytes_left >= 0


def check_bounds(value: object) -> None:
    """Raise a Fault for a value that cannot fit, before any time or memory goes into writing it.

    That includes cycles, iterators and lone surrogates. A part that is shared is measured once.
    """
    _minimum_size(value, 1, {})


def _minimum_size(value: Any, depth: int, measured: dict[int, int | None]) -> int:
    """A lower bound on the value's size as JSON.

    `measured` holds sizes by id(), or None while in progress.
    """
    if isinstance(value, int):
        if not -_INT_BOUND < value < _INT_BOUND:
            raise Fault("has over 4,299 digits, which JSON readers refuse. Send it as text.")
        return value.bit_length() // 4
    if isinstance(value, Decimal):  # each digit takes less than half a byte of memory
        return 2 * max(value.__sizeof__() - _SMALL_DECIMAL, 0)
    if isinstance(value, str | bytes | bytearray):
        if len(value) > MAX_BYTES:
            raise Fault(TOO_BIG)
        if isinstance(value, str) and not value.isascii():
            try:
                return len(value.encode())
            except UnicodeEncodeError as error:
                raise Fault(f"has a lone surrogate at index {error.start}, so it is not text.") from None
        return len(value)
    if id(value) in measured:
        known = measured[id(value)]
        if known is None:
            raise Fault("contains itself. JSON cannot hold a cycle: refer to it by an id.")
        return known
    parts = _parts(unwrap(value))
    if parts is None:
        return 1
    if depth > MAX_DEPTH:
        raise Fault(TOO_DEEP)
    measured[id(value)] = None
    size = 0
    for step, part in parts:
        try:
            size += 2 if type(part) in _SCALARS else 1 + _minimum_size(part, depth + 1, measured)
            if type(step) is str:
                size += len(step) if step.isascii() else _minimum_size(step, depth, measured)
        except Fault as fault:
            raise fault.inside(step) from None
        if size > MAX_BYTES:
            raise Fault(TOO_BIG, (step,) if type(step) is str else ())
    measured[id(value)] = size
    return size


def _parts(value: Any) -> Iterable[tuple[object, Any]] | None:
    if isinstance(value, SEQUENCES + SETS):
        if 2 * len(value) > MAX_BYTES:
            raise Fault(TOO_BIG)
        return enumerate(value)
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, Iterator):
        raise Fault("is an iterator, which can be read only once. Give a list.")
    fields = fields_of(value)
    return None if fields is None else fields.items()
