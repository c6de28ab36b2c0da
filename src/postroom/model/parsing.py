"""Reading JSON that a person or another program wrote, so that no number loses a digit."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NoReturn, Self

from pydantic_core import ValidationError

from postroom.model.errors import nearest
from postroom.model.limits import MAX_BYTES, TOO_BIG, TOO_DEEP, check_bounds, too_deep
from postroom.model.schema import Schema
from postroom.model.values import Fault, Path, input_names, show, walk_with_json

_SEPARATOR = re.compile(r"[ \t\r\n]*[,:]?[ \t\r\n]*")


def _reject_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=_reject_constant)


def _split_json(text: str, opening: str, kind: str) -> Iterator[str]:
    """The text of each item of an array, or of each name and value of an object in turn."""
    text = text.strip(" \t\r\n")
    try:
        _DECODER.decode(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if text[0] != opening:
        raise ValueError(f"it is not {kind}")
    end = 1
    while (gap := _SEPARATOR.match(text, end)) and gap.end() < len(text) - 1:
        end = _DECODER.raw_decode(text, gap.end())[1]
        yield text[gap.end() : end]


def items(text: str) -> Iterator[str]:
    """The text of each item of an array. Raises ValueError."""
    return _split_json(text, "[", "an array")


def members(text: str) -> dict[str, str]:
    """The text of each value of an object, by name. Raises ValueError."""
    parts = _split_json(text, "{", "an object")
    found: dict[str, str] = {}
    for quoted, value in zip(parts, parts, strict=True):
        if (name := json.loads(quoted)) in found:
            raise ValueError(f"it gives {name!r:.80} more than once")
        found[name] = value
    return found


def describe_syntax_error(error: json.JSONDecodeError) -> str:
    """What is wrong and where. A text of one line gets no line number, as it may be any line of a file."""
    line = f"line {error.lineno}, " if "\n" in error.doc else ""
    return f"{error.msg.removesuffix(' at')} at {line}column {error.colno}"


def with_member(data: Mapping[str, object], name: str, text: str) -> bytes:
    """The object `data`, which is not empty, with one more member whose value is JSON already."""
    return f'{json.dumps(data, separators=(",", ":"))[:-1]},"{name}":{text}}}'.encode()


class UnknownField(Fault):
    """A name that the object at `path` does not have."""

    def __init__(self, name: str, hint: str, path: Path) -> None:
        super().__init__(f"has no field {show(name)}.{hint}", path)
        self.name = name
        self.hint = hint


class _Number(float):
    """A JSON number with its digits as written, of which a float keeps only about 15."""

    digits: str

    def __new__(cls, digits: str) -> Self:
        number = super().__new__(cls, digits)
        number.digits = digits
        return number


def parse(schema: Schema, source: str | bytes) -> Any:
    """The value that `source` describes. Nothing in it is dropped or rounded without an error."""
    text = _text(source)
    root = [_load(text)]
    try:
        value = _validate(schema, text)
    except ValidationError as error:
        # Rounding may have broken a Decimal's constraints. Look for the Decimals with every number quoted.
        try:
            value = _validate(schema, json.dumps(json.loads(text, parse_float=str)))
        except ValidationError:
            raise error from None
        again = True
    else:
        again = False
    for part, holder, step, path in walk_with_json(value, root, 0, aliases=True):
        if isinstance(part, Decimal) and isinstance(holder[step], _Number):
            holder[step] = holder[step].digits
            again = True
        else:
            _check_nothing_lost(part, holder[step], path)
    return _validate(schema, json.dumps(root[0])) if again else value


def _validate(schema: Schema, text: str) -> Any:
    return schema.validator.validate_json(text, by_alias=True, by_name=True)


def _text(source: str | bytes) -> str:
    if len(source) > MAX_BYTES:
        raise Fault(TOO_BIG)
    try:
        raw = source.encode() if isinstance(source, str) else source
        text = raw.decode("utf-8-sig")
    except UnicodeError as error:
        raise Fault(f"is not UTF-8 text: {error}.") from None
    if len(raw) > MAX_BYTES:
        raise Fault(TOO_BIG)
    if too_deep(raw):
        raise Fault(TOO_DEEP)
    return text


def _load(text: str) -> dict[str, Any]:
    try:
        data = json.loads(
            text, parse_float=_Number, parse_constant=_reject_constant, object_pairs_hook=_object
        )
    except json.JSONDecodeError as error:
        raise Fault(f"is not valid JSON: {describe_syntax_error(error)}.") from None
    except ValueError as error:
        raise Fault(f"is not valid JSON: {error}.") from None
    if not isinstance(data, dict):
        raise Fault(f"must be a JSON object, not {show(data)}.")
    if "\\ud" in text or "\\uD" in text:
        check_bounds(data)  # names the field of a lone surrogate
    return data


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise Fault(f"gives {show(name)} more than once.")
    return data


def _check_nothing_lost(part: object, given: object, path: Path) -> None:
    """Raises a Fault if validation turned a bool into a number, overflowed a float or dropped a field."""
    if isinstance(given, bool) and type(part) in (int, float):
        raise Fault(f"must be a number, not {json.dumps(given)}.", path)
    if isinstance(given, _Number) and not math.isfinite(given):
        raise Fault(f"is too large for a float: {given.digits:.40}.", path)
    if isinstance(given, dict):
        known = input_names(part, aliases=True)
        if known is None and isinstance(part, Mapping) and len(part) < len(given):
            known = {str(key): None for key in part}  # a TypedDict, which dropped something
        if known is not None:
            computed = getattr(type(part), "__pydantic_computed_fields__", ())
            for name in given:
                if name not in known and name not in computed:
                    hint = nearest(name, known) or f" Its fields are: {', '.join(known) or 'none'}."
                    raise UnknownField(name, hint, path)
