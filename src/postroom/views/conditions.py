"""Checks the `where` of a query against a view's fields, and matches documents with it."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

from pydantic_core import to_json, to_jsonable_python

from postroom.model.errors import InvalidMessage, nearest
from postroom.model.values import fields_of, show
from postroom.views.fields import NUMBERS, ViewField, declared_defaults, field_of
from postroom.views.sort_keys import END, NAN, OTHER_AWARENESS, sort_key, text_prefix
from postroom.wiring.signatures import spelled

_JSON_TYPES = (str, int, float, list, dict)
_RANGES = ("gt", "gte", "lt", "lte")
_OPERATORS = (*_RANGES, "ne", "in", "startswith")


class KeyRanges(NamedTuple):
    """The sort keys that a field may have."""

    edges: list[str]  # sorted, in pairs: from the first, and up to but not with the second
    is_points: bool = False  # each pair holds one key, which is its first

    def has(self, key: str) -> bool:
        return bisect_right(self.edges, key) % 2 == 1

    def pairs(self) -> Iterator[tuple[str, str]]:
        return zip(self.edges[::2], self.edges[1::2], strict=True)

    def intersection(self, other: "KeyRanges") -> "KeyRanges":
        edges: list[str] = []
        for edge in sorted({*self.edges, *other.edges}):
            if (self.has(edge) and other.has(edge)) != bool(len(edges) % 2):
                edges.append(edge)
        return KeyRanges(edges, self.is_points or other.is_points)


class Equality(NamedTuple):
    """A condition on a field that has no order."""

    field: str
    values: list[tuple[object, object]]  # each as given, and as the field's type
    is_wanted: bool

    def matches(self, document: object) -> bool:
        held = getattr(document, self.field)
        return any(held == value or _equal(held, given) for given, value in self.values) == self.is_wanted


@dataclass(frozen=True, slots=True)
class Conditions:
    ranges: dict[str, KeyRanges]  # by field
    equalities: list[Equality]
    text: str  # a piece of JSON that every match contains, or ""
    times: dict[str, str]  # the fields that are compared with a time, and the tag of its key

    def __bool__(self) -> bool:
        return bool(self.ranges or self.equalities)

    def matches(self, document: object) -> bool:
        return all(keys.has(sort_key(getattr(document, name))) for name, keys in self.ranges.items()) and all(
            each.matches(document) for each in self.equalities
        )

    def with_other_awareness(self, field: str) -> "Conditions":
        """These, but for the times in `field` that Python cannot compare with the one that was given."""
        tag = OTHER_AWARENESS[self.times[field]]
        return replace(self, ranges={**self.ranges, field: KeyRanges([tag, tag + END])})


def conditions_of(kind: type, where: Mapping[str, Any] | None) -> Conditions:
    """Raises InvalidMessage for an unknown field or operator, and for a value of another type."""
    if not isinstance(where, Mapping | None):
        raise InvalidMessage(f"where must map the names of fields to values, not be {where!r:.80}.")
    defaults = (fields_of(kind()) or {}) if where else {}
    ranges: dict[str, KeyRanges] = {}
    equalities, texts, times = [], [""], {}
    for key, given in (where or {}).items():
        name, operator = _split(kind, key)
        field, default = field_of(kind, name), defaults.get(name)
        if operator in _RANGES:
            keys = _range(field, operator, given)
            if keys.edges[0][0] in OTHER_AWARENESS:
                times[name] = keys.edges[0][0]
        elif operator == "startswith":
            keys = _starting_with(field, given)
        else:
            listed = _listed(key, given) if operator == "in" else [given]
            values = [(each, default if _equal(default, each) else _typed(field, each)) for each in listed]
            # A document from before the field was added lacks the text of its default.
            if not operator and _is_spelled_one_way(field, given) and not _equal(default, given):
                texts.append(to_json(given).decode())
            if not field.is_ordered:
                equalities.append(Equality(name, values, operator != "ne"))
                continue
            points = sorted({_key(field, value) for _, value in values})
            edges = list(chain.from_iterable((each, each + END) for each in points))
            keys = KeyRanges(["", *edges, END]) if operator == "ne" else KeyRanges(edges, is_points=True)
        ranges[name] = ranges[name].intersection(keys) if name in ranges else keys
    return Conditions(ranges, equalities, max(texts, key=len), times)


def _split(kind: type, key: Any) -> tuple[str, str]:
    """The field and the operator, which is "" for equality."""
    names = declared_defaults(kind)
    name, _, operator = str(key).rpartition("__")
    if key in names or not name:
        return key, ""
    if name in names and operator not in _OPERATORS:
        raise InvalidMessage(
            f"where has {key!r:.80}, but there is no such operator.{nearest(operator, _OPERATORS)} "
            f"A key may end in {', '.join(f'__{each}' for each in _OPERATORS)}."
        )
    return name, operator


def _listed(key: str, given: object) -> Collection[object]:
    if not isinstance(given, Collection) or isinstance(given, str | bytes | Mapping):
        raise InvalidMessage(f"{key} takes a list of values, not the {type(given).__name__} {show(given)}.")
    return given


def _range(field: ViewField, operator: str, given: object) -> KeyRanges:
    field.require_order()
    if given is None:
        raise InvalidMessage(
            f"where compares {field.label} with None by __{operator}, but nothing is more or less than None. "
            "Leave the condition out, or use __ne."
        )
    key = _key(field, given if type(given) in field.types else _typed(field, given))
    edge = key + END if operator in ("gt", "lte") else key
    return KeyRanges([edge, key[0] + END] if operator in ("gt", "gte") else [key[0], edge])


def _starting_with(field: ViewField, given: object) -> KeyRanges:
    if field.types != {str}:
        raise InvalidMessage(
            f"__startswith is for text, but {field.label} is of the type {spelled(field.annotation)}."
        )
    if not isinstance(given, str):
        raise _mismatch(field, given)
    prefix = text_prefix(given)
    return KeyRanges([prefix, prefix + END])


def _key(field: ViewField, value: object) -> str:
    key = sort_key(value)
    if key == NAN:
        raise InvalidMessage(f"where gives NaN for {field.label}, so nothing could match. Give a number.")
    return key


def _is_spelled_one_way(field: ViewField, given: object) -> bool:
    return field.types == {str} and type(given) is str and given.isprintable()


def _typed(field: ViewField, given: object) -> object:
    """`given` if it equals a value of the field's type, or else the value of which it is the JSON form."""
    if field.validator is None:
        return given
    if field.is_ordered and not field.is_choice:
        # The validator would round an integer to a float, and apply the constraints inside a union.
        is_number = type(given) is int and field.types <= NUMBERS - {bool}
        if is_number or type(given) in field.types:
            return given
    with suppress(ValueError, TypeError, ArithmeticError):
        if field.validator.validate_python(given, by_name=True) == given:
            return given
    if type(given) in _JSON_TYPES:
        with suppress(ValueError, TypeError):
            return field.validator.validate_json(to_json(given), strict=True, by_name=True)
    raise _mismatch(field, given)


def _mismatch(field: ViewField, given: object) -> InvalidMessage:
    return InvalidMessage(
        f"where gives the {type(given).__name__} {show(given)} for {field.label}, so nothing could "
        f"match. Give a value of its type, {spelled(field.annotation)}."
    )


def _equal(held: object, wanted: object) -> bool:
    if isinstance(wanted, Decimal) and wanted.is_nan():  # comparing a signalling one raises
        return False
    return held == wanted or (
        type(held) is not type(wanted) and to_jsonable_python(held, bytes_mode="base64") == wanted
    )
