"""Values as hex text that sorts as they do in Python. So no answer depends on a store's types or collation.

A key starts with a tag for its family of types. No key is the start of another, so keys can be joined to sort
by several fields, and inverted to sort downwards.
"""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from postroom.model.errors import InvalidMessage
from postroom.model.values import show

# It sorts after every digit: the keys that start with `text` are those from `text` up to `text + END`.
END = "g"

NONE, NAN, NUMBER, TEXT, BYTES, DATE, DURATION, IDENTIFIER = "01234567"
NAIVE_DATETIME, AWARE_DATETIME, NAIVE_TIME, AWARE_TIME = "89ab"
OTHER_AWARENESS = dict(zip("89ab", "98ba", strict=True))

_INVERTED = str.maketrans("0123456789abcdef", "fedcba9876543210")
_NEXT_DIGIT = bytes.maketrans(bytes(range(10)), b"123456789a")
_NEXT_BYTE = bytes(range(1, 256)) + b"\0"  # UTF-8 has no byte ff, so this leaves 00 free to end a text
_MICROSECOND = timedelta(microseconds=1)


def sort_key(value: object) -> str:
    for kind in type(value).__mro__:
        if encode := _ENCODERS.get(kind):
            return encode(value)
    raise InvalidMessage(f"The {type(value).__name__} {show(value)} has no order.")


def inverted(key: str) -> str:
    return key.translate(_INVERTED)


def text_prefix(text: str) -> str:
    """How the key of every text that starts with `text` starts."""
    return TEXT + text.encode(errors="surrogatepass").translate(_NEXT_BYTE).hex()


def _number(value: float | Decimal) -> str:
    """The sign, the power of ten and then the digits. It is exact, so equal numbers of any type agree."""
    number = Decimal.from_float(value) if isinstance(value, float) else Decimal(value)
    if number.is_nan():
        return NAN
    if not number:
        return "8"
    if number.is_infinite():
        size = "f"
    else:
        power = number.adjusted()
        size = f"9{power + 128:02x}" if abs(power) < 128 else f"{'8a'[power > 0]}{power + 2**63:016x}"
        size += bytes(number.as_tuple().digits).rstrip(b"\0").translate(_NEXT_DIGIT).decode() + "0"
    return "7" + inverted(size) if number.is_signed() else "9" + size


def _real(value: float | Decimal) -> str:
    key = _number(value)
    return key if key == NAN else NUMBER + key


def _datetime(value: datetime) -> str:
    if value.utcoffset() is None:
        return NAIVE_DATETIME + _number((value - datetime.min) // _MICROSECOND)
    return AWARE_DATETIME + _number((value - datetime.min.replace(tzinfo=UTC)) // _MICROSECOND)


def _time(value: time) -> str:
    offset = value.utcoffset()
    since = datetime.combine(date.min, value, tzinfo=None) - datetime.min - (offset or timedelta())
    return (NAIVE_TIME if offset is None else AWARE_TIME) + _number(since // _MICROSECOND)


_ENCODERS: dict[type, Callable[[Any], str]] = {
    type(None): lambda value: NONE,
    int: _real,
    float: _real,
    Decimal: _real,
    str: lambda value: text_prefix(value) + "00",
    bytes: lambda value: BYTES + "".join(f"1{byte:02x}" for byte in value) + "0",
    datetime: _datetime,
    date: lambda value: DATE + _number(value.toordinal()),
    time: _time,
    timedelta: lambda value: DURATION + _number(value // _MICROSECOND),
    UUID: lambda value: IDENTIFIER + value.hex,
    Enum: lambda value: sort_key(value.value),
}
