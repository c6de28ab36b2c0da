"""Writes large state and flat messages unread, where their types alone prove that they would come back.

That holds if every part has exactly its declared type, that type has an exact JSON form, and no code of the
user's runs on reading. The parts are checked by column, such as one field of all items of a list, so the
Python calls follow the size of the class and not that of the value.
"""

import math
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Flag
from functools import partial
from itertools import chain, compress, repeat
from operator import attrgetter, is_, is_not
from types import MemberDescriptorType, NoneType
from typing import Any
from uuid import UUID

from pydantic_core import SchemaSerializer, TzInfo, core_schema, to_json

from postroom.model.limits import MAX_BYTES, MAX_DEPTH
from postroom.model.schema import CORE_CONFIG, Node, Schema

# Keys of a schema's node that change no value as it is written or read. Any other leaves it in doubt.
_NEUTRAL = {
    *("type", "ref", "metadata", "schema", "schema_ref", "definitions", "fields", "name", "cls", "config"),
    *(
        "items_schema",
        "keys_schema",
        "values_schema",
        "variadic_item_index",
        "members",
        "sub_type",
        "expected",
    ),
    *("default", "default_factory", "default_factory_takes_data", "validate_default", "generic_origin"),
    *("validation_alias", "serialization_alias", "kw_only", "init", "frozen", "slots", "computed_fields"),
    *("dataclass_name", "model_name", "microseconds_precision"),
}
# These can refuse a value, and never change one.
_CONSTRAINTS = {
    *("ge", "gt", "le", "lt", "multiple_of", "max_digits", "decimal_places", "allow_inf_nan"),
    *("min_length", "max_length", "pattern", "tz_constraint", "strict"),
}
_NEUTRAL_CONFIG = {"title", "validate_by_alias", "validate_by_name", "from_attributes", *CORE_CONFIG}
_JSON_SCALARS = {NoneType: "none", bool: "bool", int: "int", float: "float", str: "str"}
_BIG = 2**128
_MINUTE = timedelta(minutes=1)


class _Doubt(Exception):
    """The types prove nothing. The value may still be one that can be stored."""


class _Room:
    """What is left of the limits. It keeps shared parts and cycles from making a column endless."""

    __slots__ = ("bytes", "depth")

    def __init__(self) -> None:
        self.bytes, self.depth = MAX_BYTES, MAX_DEPTH - 2

    def use(self, count: int) -> None:
        self.bytes -= count
        if self.bytes < 0 or self.depth <= 0:
            raise _Doubt


Column = list[Any]
Check = Callable[[Column, _Room], None]  # of a column that is not empty


class ExactWriter:
    """Writes the values of one schema."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._definitions = {node["ref"]: node for node in schema.root.get("definitions", ())}
        self._checks: dict[tuple[str, bool], Check] = {}
        self._has_constraints = False
        self._check = self._compile(schema.root, False)
        self._flat_fields = self._scalar_fields(schema.root)
        sorts = schema.has_sets
        self._serializer = (
            SchemaSerializer(_sorting_sets(schema.root), CORE_CONFIG) if sorts else schema.serializer
        )

    def write(self, value: object) -> str | None:
        """The JSON that `roundtrip.write` gives. None on any doubt, which that is left to settle."""
        try:
            self._check([value], _Room())
            text = self._serializer.to_json(value, by_alias=False, round_trip=True, warnings=False)
            _require(len(text) <= MAX_BYTES)
            if self._has_constraints:
                self._schema.validator.validate_json(text, by_alias=False, by_name=True)
        except Exception:
            return None
        return text.decode()

    def write_flat(self, value: object) -> str | None:
        """As `write`, and quicker, for a value of the schema's class. None unless it has only scalars."""
        if self._flat_fields is None:
            return None
        try:
            for name, kinds in self._flat_fields:
                part = getattr(value, name)
                kind = type(part)
                if (
                    kind not in kinds
                    or (kind is str and len(part) > MAX_BYTES)
                    or (kind is int and not -_BIG < part < _BIG)
                    or (kind is float and not math.isfinite(part))
                ):
                    return None
            text = self._serializer.to_json(value, by_alias=False, round_trip=True, warnings=False)
        except Exception:
            return None
        return text.decode() if len(text) <= MAX_BYTES else None

    def _scalar_fields(self, root: Node) -> list[tuple[str, set[type]]] | None:
        """Each field's name and exact types, if `root` is a dataclass of JSON scalars with no constraints."""
        if root["type"] != "dataclass" or self._check is _doubt or self._has_constraints:
            return None
        fields = []
        for field in root["schema"]["fields"]:
            node, names = field["schema"], set()
            while node["type"] in ("default", "nullable") and self._is_neutral(node):
                if node["type"] == "nullable":
                    names.add("none")
                node = node["schema"]
            if node["type"] not in _JSON_SCALARS.values() or not self._is_neutral(node):
                return None
            names.add(node["type"])
            fields.append((field["name"], {kind for kind, name in _JSON_SCALARS.items() if name in names}))
        return fields

    def _compile(self, node: Node, in_model: bool) -> Check:
        """`in_model`: it is inside a class that pydantic writes with a serializer of its own."""
        kind = node["type"]
        if not self._is_neutral(node):
            return _doubt
        if kind in _SCALARS:
            return _SCALARS[kind]
        if kind in ("default", "definitions"):
            return self._compile(node["schema"], in_model)
        if kind == "definition-ref":
            key = node["schema_ref"], in_model
            if key not in self._checks:
                self._checks[key] = _doubt  # a recursive class meets itself here
                self._checks[key] = self._compile(self._definitions[key[0]], in_model)
            return lambda column, room: self._checks[key](column, room)
        if kind == "nullable":
            return partial(_check_optional, self._compile(node["schema"], in_model))
        if kind in ("enum", "literal"):
            return _choice_check(node)
        if kind in ("dataclass", "model"):
            return self._record_check(node, in_model or hasattr(node["cls"], "__pydantic_serializer__"))
        return self._collection_check(node, in_model)

    def _collection_check(self, node: Node, in_model: bool) -> Check:
        kind, items, keys = node["type"], node.get("items_schema"), node.get("keys_schema")
        if kind == "list" and items:
            return partial(_check_items, list, self._compile(items, in_model))
        if kind == "tuple" and items and len(items) == 1 and node.get("variadic_item_index") == 0:
            return partial(_check_items, tuple, self._compile(items[0], in_model))
        if kind in ("set", "frozenset") and _is_id(items) and not in_model:
            return partial(
                _check_items,
                set if kind == "set" else frozenset,
                self._compile(node["items_schema"], in_model),
            )
        if kind == "dict" and keys and "values_schema" in node and (_is_id(keys) or keys == {"type": "any"}):
            of_keys = self._compile(keys, in_model) if _is_id(keys) else _check_strs
            return partial(_check_dicts, of_keys, self._compile(node["values_schema"], in_model))
        return _doubt

    def _record_check(self, node: Node, in_model: bool) -> Check:
        cls, inner = node["cls"], node["schema"]
        config = dict(node.get("config", {}))
        if (
            config.pop("extra_fields_behavior", None) == "allow"
            or config.keys() - _NEUTRAL_CONFIG
            or inner["type"] not in ("dataclass-args", "model-fields")
            or not self._is_neutral(inner)
        ):
            return _doubt
        is_model = node["type"] == "model"
        fields = inner["fields"] if is_model else {each["name"]: each for each in inner["fields"]}
        for name, field in fields.items():
            held = type(next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None))
            is_computed = hasattr(held, "__get__") and held is not MemberDescriptorType
            if is_computed or field.get("init") is False or not self._is_neutral(field):
                return _doubt
        checks = [
            (attrgetter(name), self._compile(each["schema"], in_model)) for name, each in fields.items()
        ]
        size = sum(len(name) + 4 for name in fields)

        def check(column: Column, room: _Room) -> None:
            _require_type(column, cls)
            if is_model:
                _require(set(map(len, map(vars, column))) == {len(checks)})
            room.depth -= 1
            room.use(size * len(column))
            if len(column) > 1:
                for read, of_field in checks:
                    of_field(list(map(read, column)), room)
            else:  # as all state is at its top, where a call for each number would be most of the cost
                for read, of_field in checks:
                    value = read(column[0])
                    if not (of_field is _check_ints and type(value) is int and -_BIG < value < _BIG):
                        of_field([value], room)
            room.depth += 1

        return check

    def _is_neutral(self, node: Node) -> bool:
        self._has_constraints |= not _CONSTRAINTS.isdisjoint(node)
        others = node.keys() - _NEUTRAL - _CONSTRAINTS
        return all(node[key] is False for key in others)  # as `post_init` is, for a class without one


def _require(condition: bool) -> None:
    if not condition:
        raise _Doubt


def _require_type(column: Column, kind: type) -> None:
    if type(column[0]) is not kind or (len(column) > 1 and set(map(type, column)) != {kind}):
        raise _Doubt


def _doubt(column: Column, room: _Room) -> None:
    raise _Doubt


def _is_id(node: Node | None) -> bool:
    return node is not None and node["type"] in ("str", "int", "uuid")


def _plain_check(kind: type) -> Check:
    return lambda column, room: _require_type(column, kind)


def _check_strs(column: Column, room: _Room) -> None:
    _require_type(column, str)
    room.use(sum(map(len, column)))
    "".join(column).encode()  # raises for a lone surrogate, which pydantic would replace in a key


def _check_ints(column: Column, room: _Room) -> None:
    _require_type(column, int)
    _require(max(map(abs, column)) < _BIG)


def _check_floats(column: Column, room: _Room) -> None:
    """A small int will do, as for `total: float = 0`."""
    if (kinds := set(map(type, column))) != {float}:
        _require(kinds <= {int, float} and max(map(abs, column)) <= 2**53)
    _require(all(map(math.isfinite, column)))


def _check_decimals(column: Column, room: _Room) -> None:
    _require_type(column, Decimal)
    _require(all(map(Decimal.is_finite, column)) and max(map(Decimal.__sizeof__, column)) <= 256)


def _check_datetimes(column: Column, room: _Room) -> None:
    _require_type(column, datetime)
    zones = list(map(attrgetter("tzinfo"), column))
    _require(set(map(type, zones)) <= {NoneType, timezone, TzInfo})
    _require(not any(zone and zone.utcoffset(None) % _MINUTE for zone in set(zones)))


def _check_optional(check: Check, column: Column, room: _Room) -> None:
    if given := list(filter(partial(is_not, None), column)):
        check(given, room)


def _check_items(kind: type, check: Check, column: Column, room: _Room) -> None:
    _require_type(column, kind)
    if count := sum(map(len, column)):
        room.depth -= 1
        room.use(2 * count)
        check(list(chain.from_iterable(column)), room)
        room.depth += 1


def _check_dicts(of_keys: Check, of_values: Check, column: Column, room: _Room) -> None:
    _check_items(dict, of_keys, column, room)
    if values := list(chain.from_iterable(map(dict.values, column))):
        room.depth -= 1
        of_values(values, room)
        room.depth += 1


def _check_json_data(column: Column, room: _Room) -> None:
    kinds = list(map(type, column))
    for kind in set(kinds):
        own = list(compress(column, map(is_, kinds, repeat(kind))))
        if kind is list:
            _check_items(list, _check_json_data, own, room)
        elif kind is dict:
            _check_dicts(_check_strs, _check_json_data, own, room)
        else:
            _SCALARS.get(_JSON_SCALARS.get(kind, ""), _doubt)(own, room)


def _choice_check(node: Node) -> Check:
    """For an enum or a literal whose values are all text, or all numbers."""
    is_enum = node["type"] == "enum"
    choices = node["members" if is_enum else "expected"]
    kinds = {type(each.value if is_enum else each) for each in choices}
    if kinds not in ({str}, {int}) or (is_enum and issubclass(node["cls"], Flag)):
        return _doubt
    kind = node["cls"] if is_enum else kinds.pop()
    known = set(map(id, choices)) if is_enum else set(choices)

    def check(column: Column, room: _Room) -> None:
        _require_type(column, kind)
        _require(known.issuperset(map(id, column) if is_enum else column))

    return check


def _sorting_sets(node: Any) -> Any:
    """A copy of a schema that writes sets of ids in the order that `roundtrip.write` gives them."""
    if isinstance(node, list):
        return list(map(_sorting_sets, node))
    if not isinstance(node, dict):
        return node
    if node.get("type") in ("set", "frozenset") and _is_id(node.get("items_schema")):
        sort = core_schema.plain_serializer_function_ser_schema(
            lambda items: sorted(items, key=to_json),
            return_schema=core_schema.list_schema(node["items_schema"]),
        )
        return {"serialization": sort, **node}
    is_schema = isinstance(node.get("type"), str)
    return {
        key: held if is_schema and key in ("default", "metadata", "expected") else _sorting_sets(held)
        for key, held in node.items()
    }


_SCALARS: dict[str, Check] = {
    "none": _plain_check(NoneType),
    "bool": _plain_check(bool),
    "date": _plain_check(date),
    "uuid": _plain_check(UUID),
    "str": _check_strs,
    "int": _check_ints,
    "float": _check_floats,
    "decimal": _check_decimals,
    "datetime": _check_datetimes,
    "any": _check_json_data,
}
