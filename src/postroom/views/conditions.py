"""Checks the `where` of a search against a view's fields, and matches documents with it."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, get_type_hints

from pydantic import BaseModel
from pydantic_core import SchemaValidator, to_json, to_jsonable_python

from postroom.model.errors import ConfigurationError, InvalidMessage, nearest
from postroom.model.messages import local_types
from postroom.model.schema import Schema
from postroom.model.values import fields_of, show
from postroom.wiring.signatures import spelled

_JSON_TYPES = (str, int, float, list, dict)
_SPELLED_MANY_WAYS = (Decimal, datetime, time, timedelta)


class Condition(NamedTuple):
    field: str
    given: object
    value: object  # `given` as the field's type
    text: str  # a piece of JSON that every match contains, or ""

    def matches(self, document: object) -> bool:
        held = getattr(document, self.field)
        return held == self.value or _equal(held, self.given)


def conditions_of(kind: type, where: Mapping[str, Any]) -> list[Condition]:
    """Raises InvalidMessage for a field that the view lacks, and for a value that its field cannot have."""
    if not isinstance(where, Mapping):
        raise InvalidMessage(f"where must map the names of fields to values, not be {where!r:.80}.")
    defaults = (fields_of(kind()) or {}) if where else {}
    conditions = []
    for name, given in where.items():
        if name not in defaults:
            raise InvalidMessage(
                f"{kind.__name__} has no field {name!r:.80}.{nearest(str(name), defaults)} "
                f"Its fields are {', '.join(defaults)}."
            )
        if _equal(defaults[name], given):  # a document from before the field was added lacks the text
            conditions.append(Condition(name, given, defaults[name], ""))
            continue
        value = _typed(kind, name, given)
        is_exact = type(given) is str and not isinstance(value, _SPELLED_MANY_WAYS) and _equal(value, given)
        text = to_json(given).decode() if is_exact and given.isprintable() else ""
        conditions.append(Condition(name, given, value, text))
    return conditions


def _typed(kind: type, name: str, given: object) -> object:
    """`given` if it equals a value of the field's type, or else the value of which it is the JSON form."""
    annotation, validator = _field_type(kind, name)
    if validator is None:
        return given
    with suppress(ValueError, TypeError):
        if validator.validate_python(given, by_name=True) == given:
            return given
    if type(given) in _JSON_TYPES:
        with suppress(ValueError, TypeError):
            return validator.validate_json(to_json(given), strict=True, by_name=True)
    raise InvalidMessage(
        f"where gives the {type(given).__name__} {show(given)} for {kind.__name__}.{name}, so nothing could "
        f"match. Give a value of its type, {spelled(annotation)}."
    )


@lru_cache(maxsize=1024)
def _field_type(kind: type, name: str) -> tuple[Any, SchemaValidator | None]:
    """The type without the field's constraints. One that only the user's code can read has no validator."""
    try:
        if issubclass(kind, BaseModel):
            annotation = kind.__pydantic_fields__[name].annotation
        else:
            annotation = get_type_hints(kind, localns=local_types(kind))[name]
        return annotation, Schema(annotation, kind, name).validator
    except (ConfigurationError, NameError):
        return Any, None


def _equal(held: object, wanted: object) -> bool:
    return held == wanted or (
        type(held) is not type(wanted) and to_jsonable_python(held, bytes_mode="base64") == wanted
    )
