"""Writing a value as JSON only after proving that it reads back."""

import json
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from enum import Enum
from typing import Any

from pydantic import BaseModel, Secret, SecretBytes, SecretStr
from pydantic_core import PydanticSerializationError, ValidationError, from_json, to_json

from postroom.model.errors import InvalidMessage, describe, nearest, storable
from postroom.model.limits import MAX_BYTES, TOO_BIG, TOO_DEEP, check_bounds, is_obviously_small, too_deep
from postroom.model.schema import Schema
from postroom.model.values import SEQUENCES, SETS, Fault, Path, fields_of, show, spell, walk_with_json

Fields = Container[tuple[type, str]]

_SCALARS = frozenset({str, int, float, bool, type(None), Decimal, bytes})

_MAX_KEYS_SEARCHED = 256  # keys; a larger object is not searched for a misspelt name
# Hints to add to pydantic's errors, which say only "input is too short" for 1/31/2030.
_FORMAT_HINTS = {
    **dict.fromkeys(("date_parsing", "date_from_datetime_parsing"), " Write it like 2030-01-31."),
    **dict.fromkeys(
        ("datetime_parsing", "datetime_from_date_parsing"), " Write it like 2030-01-31T17:30:00Z."
    ),
}


def check_same(sent: Any, back: Any, open_fields: Fields, is_open: bool) -> None:
    """Raise a Fault at the first place where `back` differs from `sent`.

    `==` will not do: it takes True for 1 and an enum for its value, and a class may define it as it likes.

    A place is open if its declaration (Any or a union) leaves the type to the value. There the type must come
    back too; elsewhere an equal value of the declared type is enough.
    """
    kind = type(sent)
    if kind is not type(back) and not _is_allowed_conversion(sent, back, is_open):
        raise _mismatch(sent, back, is_open)
    parts: Iterable[tuple[Any, Any, Any]]
    fields = None
    if isinstance(sent, SEQUENCES) and len(sent) == len(back):
        parts = zip(range(len(sent)), sent, back, strict=True)
    elif isinstance(sent, (Mapping, *SETS)):
        parts = _match_members(sent, back, open_fields, is_open)
    elif (fields := fields_of(sent)) is not None:
        parts = _match_fields(sent, fields, back)
    elif sent == back:
        return
    else:
        raise _mismatch(sent, back, is_open)
    extras = getattr(sent, "__pydantic_extra__", None) or ()
    for step, ours, theirs in parts:
        if type(ours) is type(theirs) and type(ours) in _SCALARS and ours == theirs:
            continue
        if fields is not None:
            is_open = (kind, step) in open_fields or step in extras
        try:
            check_same(ours, theirs, open_fields, is_open)
        except Fault as fault:
            if getattr(getattr(kind, "__pydantic_fields__", {}).get(step), "exclude", False):
                raise Fault("is excluded from the JSON, so its value would be lost.", (step,)) from None
            raise fault.inside(step) from None


def _is_allowed_conversion(sent: object, back: object, is_open: bool) -> bool:
    if isinstance(sent, bool) or isinstance(back, bool):
        return False
    if isinstance(sent, Mapping):
        return isinstance(back, Mapping)
    if type(sent) in (int, float) and isinstance(back, float | Decimal):
        return True
    if is_open or fields_of(sent) is not None:
        return False
    return (
        isinstance(sent, type(back))
        or isinstance(back, Enum)
        or (isinstance(sent, SETS) and isinstance(back, SETS))
        or (isinstance(sent, bytearray) and isinstance(back, bytes))
    )


def _match_members(sent: Any, back: Any, open_fields: Fields, is_open: bool) -> list[tuple[Any, Any, Any]]:
    returned = {key: key for key in back}
    for key in sent:
        if key not in returned:
            what = "key" if isinstance(sent, Mapping) else "member"
            raise Fault(f"has the {what} {_typed(key)}, which would not come back. Declare its type.")
        if type(key) is not str or type(returned[key]) is not str:
            check_same(key, returned[key], open_fields, is_open)
    if len(sent) != len(back):
        raise _mismatch(sent, back, is_open)
    return [(key, sent[key], back[key]) for key in sent] if isinstance(sent, Mapping) else []


def _match_fields(sent: object, fields: dict[str, Any], back: Any) -> list[tuple[Any, Any, Any]]:
    returned = fields_of(back) or {}
    for name in fields.keys() ^ returned.keys():
        raise Fault("would not come back." if name in fields else "is not set.", (name,))
    if isinstance(sent, BaseModel):
        for name, value in (sent.__pydantic_private__ or {}).items():
            if value != (back.__pydantic_private__ or {}).get(name):
                raise Fault("is private, so its value would be lost. Make it a field.", (name,))
    return [(name, value, returned[name]) for name, value in fields.items()]


def _typed(value: object) -> str:
    return f"{show(value)} ({type(value).__name__})"


def _mismatch(sent: object, back: object, is_open: bool) -> Fault:
    if isinstance(sent, Secret | SecretStr | SecretBytes):
        return Fault("is a secret, and messages are stored as readable JSON. Send a reference to it.")
    if isinstance(sent, float) and sent != sent:
        return Fault("is NaN, which equals nothing and has no JSON form. Use None.")
    if isinstance(sent, datetime) and isinstance(back, datetime) and sent.tzinfo and back.tzinfo:
        fix = "Its zone repeats or skips that hour, or has an odd offset: give it as .astimezone(UTC)."
    elif type(sent) is type(back):
        fix = "Validators, serializers and __post_init__ must leave a valid value as it is."
    elif isinstance(sent, type(back)) and fields_of(sent) is not None:
        fix = "Declare the subclass, alone or in a union."
    elif is_open:
        fix = "Declare one exact type, or a union whose members differ in JSON."
    else:
        fix = "Give a value of the declared type."
    return Fault(f"is {_typed(sent)} but would come back as {_typed(back)}. {fix}")


def write(schema: Schema, value: Any) -> str:
    """`value` as JSON that reads back the same. Raises whatever stops that; see `invalid`."""
    if schema.is_plain:
        # Fast path. It can only accept: on any doubt, the slow path below decides and names the cause.
        try:
            if not is_obviously_small(value):
                check_bounds(value)
            # Serializing the copy too reveals a value of another type, and costs less than warnings="error".
            text = schema.serializer.to_json(value, by_alias=False, round_trip=True, warnings=False)
            if len(text) <= MAX_BYTES:
                back = schema.validator.validate_json(text, strict=True, by_alias=False, by_name=True)
                if (
                    back == value
                    and text
                    == schema.serializer.to_json(back, by_alias=False, round_trip=True, warnings=False)
                    and not (schema.has_bool_as_number and schema.has_bool_as_number(value))
                ):
                    return text.decode()
        except Fault:
            raise
        except Exception:
            pass
    check_bounds(value)
    try:
        text = _dump(schema, value, warnings="error")
    except PydanticSerializationError:
        # Some part is not of its declared type. If it is equal to one that is, store that instead.
        value = _verify_round_trip(schema, value, _dump_ignoring_types(schema, value))
        text = _dump(schema, value, warnings="none")
    _verify_round_trip(schema, value, text)
    return text.decode()


def read(schema: Schema, text: str | bytes) -> Any:
    """The value of stored JSON. Fields that the class lacks are ignored, even if it forbids them."""
    try:
        return schema.validator.validate_json(text, by_alias=False, by_name=True)
    except ValidationError as error:
        if not any(
            each["type"] in ("extra_forbidden", "unexpected_keyword_argument") for each in error.errors()
        ):
            raise
    return schema.validator.validate_json(text, by_alias=False, by_name=True, extra="ignore")


def check_json(value: object, text: bytes) -> None:
    """Raise a Fault unless `text`, the JSON of `value`, is within the limits and is standard JSON."""
    if len(text) > MAX_BYTES:
        raise Fault(TOO_BIG, _largest_field(text))
    if too_deep(text):
        raise Fault(TOO_DEEP)
    if b"NaN" in text or b"Infinity" in text:
        for _, holder, step, path in walk_with_json(value, [json.loads(text, parse_constant=Fault)], 0):
            if isinstance(holder[step], Fault):
                raise Fault(f"is {holder[step].problem}, which JSON cannot hold.", path)


def invalid(label: str, error: Exception, fields: Container[str] = ()) -> InvalidMessage:
    """The InvalidMessage for an error in writing or reading `label`. It names the field if it can."""
    if isinstance(error, Fault):
        text = f"{label}{spell(error.path)} {error.problem}"
    elif isinstance(error, ValidationError):
        problems = [_problem(label, each, fields) for each in error.errors(include_url=False)[:3]]
        more = error.error_count() - len(problems)
        text = " ".join(problems) + (f" And {more:,} more." if more else "")
    else:
        text = f"{label} is invalid: {describe(error)}"
    return InvalidMessage(storable(text, 2000))


def _problem(label: str, error: Any, fields: Container[str]) -> str:
    where, given = label + spell(error["loc"]), error["input"]
    if error["type"] == "missing":
        name = str(error["loc"][-1])
        for key in given if isinstance(given, dict) and len(given) <= _MAX_KEYS_SEARCHED else ():
            if key not in fields and nearest(str(key), [name]):
                return f"{where} is missing, and {show(key)} is given.{nearest(str(key), [name])}"
        return f"{where} is missing."
    if error["type"] == "json_invalid":
        return f"{where}: {error['msg']}."
    return f"{where}: {error['msg'].rstrip('.')} (got {show(given)}).{_FORMAT_HINTS.get(error['type'], '')}"


def _verify_round_trip(schema: Schema, value: object, text: bytes) -> Any:
    """Reads `text` back and returns the copy. Raises a Fault if that differs from `value`."""
    check_json(value, text)
    back = read(schema, text)
    check_same(value, back, schema.open_fields, schema.is_open)
    return back


def _dump(schema: Schema, value: object, *, warnings: Any) -> bytes:
    text = schema.serializer.to_json(
        value, by_alias=False, round_trip=True, warnings=warnings, fallback=as_json
    )
    if not schema.has_sets or len(text) > MAX_BYTES:
        return text
    # Sort sets: their order differs between processes, and equal messages must have equal digests.
    root = [from_json(text)]
    for part, holder, step, _ in walk_with_json(value, root, 0):
        if isinstance(part, SETS) and isinstance(holder[step], list):
            holder[step].sort(key=to_json)
    return to_json(root[0])


def _dump_ignoring_types(schema: Schema, value: object) -> bytes:
    try:
        return _dump(schema, value, warnings="none")
    except PydanticSerializationError as error:
        raise unwritable(value) or error from None


def as_json(value: object) -> Any:
    """What to write for a value that pydantic does not know."""
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


def unwritable(value: Any, *, in_model: bool = False) -> Fault | None:
    """The first part of `value` that has no JSON form. pydantic's own error does not say where it is."""
    in_model = in_model or hasattr(type(value), "__pydantic_fields__")
    named = value if isinstance(value, Mapping) else fields_of(value)
    if named is None and not isinstance(value, SEQUENCES + SETS):
        with suppress(PydanticSerializationError):
            to_json(value, bytes_mode="utf8" if in_model else "base64")
            return None
        if isinstance(value, bytes | bytearray):
            return Fault(
                'is not UTF-8. Set ser_json_bytes="base64" and val_json_bytes="base64" in model_config.'
            )
        return Fault(f"is a {type(value).__name__}, which has no JSON form. Give plain data or a dataclass.")
    for step, part in enumerate(value) if named is None else named.items():
        if fault := unwritable(step, in_model=in_model) or unwritable(part, in_model=in_model):
            return fault.inside(step)
    return None


def _largest_field(text: bytes) -> Path:
    with suppress(ValueError):
        if isinstance(data := from_json(text), dict):
            return (max(data, key=lambda name: len(to_json(data[name]))),)
    return ()
