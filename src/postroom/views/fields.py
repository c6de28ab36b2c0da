"""What queries know of a view's fields: their types, and whether their values have an order."""

import dataclasses
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from types import NoneType
from typing import Any, NamedTuple, get_type_hints
from uuid import UUID

from pydantic import BaseModel, PydanticUserError, TypeAdapter
from pydantic_core import SchemaValidator

from postroom.model.errors import ConfigurationError, InvalidMessage, nearest
from postroom.model.messages import local_types
from postroom.model.schema import Schema
from postroom.wiring.signatures import spelled

NUMBERS = frozenset({bool, int, float, Decimal})
# By their names in pydantic's schemas.
_ORDERED = {
    each.__name__.lower(): each for each in (*NUMBERS, str, bytes, date, datetime, time, timedelta, UUID)
}


class ViewField(NamedTuple):
    label: str  # as "Order.total"
    annotation: Any  # without the field's constraints
    validator: SchemaValidator | None  # None if only the user's code can read the type
    types: frozenset[type]  # of its values, or of its enum's; None is left out
    is_choice: bool  # it is an enum or a literal

    @property
    def is_ordered(self) -> bool:
        if len(self.types) == 1:
            return self.types <= set(_ORDERED.values())
        return bool(self.types) and self.types <= NUMBERS

    def require_order(self) -> None:
        if not self.is_ordered:
            raise InvalidMessage(
                f"{self.label} is of the type {spelled(self.annotation)}, which has no order. Use a field "
                "that holds numbers, text, bytes, dates, times, durations, UUIDs or an enum."
            )


@lru_cache(maxsize=1024)
def declared_defaults(kind: Any) -> Mapping[str, object]:
    """Every field by name, with its default or with the marker of a missing one."""
    if issubclass(kind, BaseModel):
        return {name: each.default for name, each in kind.__pydantic_fields__.items()}
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return {each.name: each.default for each in fields}


def field_of(kind: type, name: object) -> ViewField:
    names = declared_defaults(kind)
    if not isinstance(name, str) or name not in names:
        raise InvalidMessage(
            f"{kind.__name__} has no field {name!r:.80}.{nearest(str(name), names)} "
            f"Its fields are {', '.join(names)}."
        )
    return _field(kind, name)


@lru_cache(maxsize=1024)
def _field(kind: type, name: str) -> ViewField:
    label = f"{kind.__name__}.{name}"
    annotation: Any
    try:
        if issubclass(kind, BaseModel):
            annotation = kind.__pydantic_fields__[name].annotation
        else:
            annotation = get_type_hints(kind, localns=local_types(kind))[name]
        validator = Schema(annotation, kind, name).validator
    except (ConfigurationError, NameError):
        return ViewField(label, Any, None, frozenset(), False)
    try:
        leaves = set(_leaves(TypeAdapter(annotation).core_schema, {}))
    except PydanticUserError:
        leaves = set()
    types = frozenset(each for each, _ in leaves) - {NoneType}
    return ViewField(label, annotation, validator, types, any(is_choice for _, is_choice in leaves))


def _leaves(schema: Any, definitions: dict[str, Any]) -> Iterator[tuple[type, bool]]:
    """The types that a value can have, and for each whether only some of its values are allowed."""
    definitions.update((each["ref"], each) for each in schema.get("definitions", ()))
    match schema["type"]:
        case "enum" | "literal":
            for each in schema.get("members") or schema.get("expected", ()):
                yield type(each.value if isinstance(each, Enum) else each), True
        case "union":
            for each in schema["choices"]:
                yield from _leaves(each[0] if isinstance(each, tuple) else each, definitions)
        case "nullable" | "definitions" | "function-before" | "function-after" | "function-wrap":
            yield from _leaves(schema["schema"], definitions)
        case "definition-ref":
            if target := definitions.pop(schema["schema_ref"], None):  # once, as it may refer to itself
                yield from _leaves(target, definitions)
        case name:
            yield NoneType if name == "none" else _ORDERED.get(name, object), False
