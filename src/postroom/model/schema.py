"""Compiling an annotation with pydantic, and learning from its schema which checks it needs."""

import dataclasses
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic_core import SchemaSerializer, SchemaValidator, core_schema

from postroom.model.annotations import own_annotations
from postroom.model.errors import ConfigurationError
from postroom.model.messages import local_types

Node = dict[str, Any]

# The configuration for dataclasses. A pydantic model keeps its own.
_CONFIG = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="strings")
CORE_CONFIG = core_schema.CoreConfig(
    ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="strings"
)

_CHILDREN = (
    *("schema", "items_schema", "keys_schema", "values_schema", "extras_schema", "fields", "choices"),
    *("steps", "json_schema", "lax_schema", "arguments_schema", "definitions"),
)
_RECORDS = {"dataclass", "model"}
_FIELD_LISTS = {"dataclass-args", "model-fields"}
_NUMBERS = {"int", "float", "literal"}
_COLLECTIONS = {"list", "tuple", "dict"}
_PLAIN = {
    *("none", "bool", "int", "float", "decimal", "str", "bytes", "uuid", "enum", "literal"),
    *("date", "time", "datetime", "timedelta", "nullable", "default", "dataclass-field", "model-field"),
    *_RECORDS,
    *_FIELD_LISTS,
    *_COLLECTIONS,
}
_NOT_DATA = {"callable", "is-instance", "is-subclass", "generator"}


class Schema:
    """The validator and serializer of one annotation, which was written in the class `owner`."""

    def __init__(self, annotation: Any, owner: type, label: str) -> None:
        root = _with_settable_fields(_generate(annotation, owner, label))
        self.validator = SchemaValidator(root, CORE_CONFIG)
        self.root = root
        self.serializer = SchemaSerializer(root, CORE_CONFIG)
        self._definitions = {node["ref"]: node for node in root.get("definitions", ())}
        root = self._resolve_ref(root["schema"] if root["type"] == "definitions" else root)

        self.open_fields: set[tuple[type, str]] = set()  # declared with Any or a union
        self.field_names: set[str] = set()
        self.has_sets = False
        self.has_typed_dicts = False
        self.has_hooks = False  # validators or __post_init__, which may rearrange what is read
        self.has_fallbacks = False  # it may take another way past a field that it is told to refuse
        self._seen: set[int] = set()
        self.is_open = self._inspect(root, label, custom=False)
        # A schema is plain if strict validation and == are enough to prove that a value reads back.
        self.is_plain = root["type"] not in _COLLECTIONS and self._is_plain(root, (), in_collection=False)
        self.has_bool_as_number = self._bool_finder(root) if self.is_plain else None

    @cached_property
    def list_validator(self) -> SchemaValidator:
        """For a JSON array of such values."""
        root = self.root
        if root["type"] == "definitions":
            return SchemaValidator({**root, "schema": core_schema.list_schema(root["schema"])}, CORE_CONFIG)
        return SchemaValidator(core_schema.list_schema(root), CORE_CONFIG)

    @cached_property
    def field_paths(self) -> dict[str, list[str]]:
        """The names of the fields at each path: "" for the class itself, "lines." for the classes in `lines`.

        It goes below each class only once, so a recursive one ends.
        """
        root = self._resolve_ref(self.root["schema"] if self.root["type"] == "definitions" else self.root)
        found: dict[str, set[str]] = {}
        visited: set[tuple[str, int]] = set()
        expanded: set[object] = set()
        waiting = [("", root)]
        for path, node in waiting:
            if (path, id(node)) in visited:
                continue
            visited.add((path, id(node)))
            if node["type"] not in (*_RECORDS, "typed-dict") or node.get("root_model"):
                waiting += [(path, child) for child in self._children(node)]
                continue
            fields = dict(node["fields"] if node["type"] == "typed-dict" else self._fields(node))
            found.setdefault(path, set()).update(fields)
            if (cls := node.get("cls", id(node))) not in expanded:
                expanded.add(cls)
                waiting += [(f"{path}{name}.", fields[name]) for name in sorted(fields)]
        return {path: sorted(names) for path, names in sorted(found.items())}

    def _resolve_ref(self, node: Node) -> Node:
        while node["type"] == "definition-ref":
            node = self._definitions[node["schema_ref"]]
        return node

    def _children(self, node: Node) -> Iterator[Node]:
        for key in _CHILDREN:
            held = node.get(key, [])
            if isinstance(held, dict):
                held = [held] if isinstance(held.get("type"), str) else held.values()
            for child in held:
                if isinstance(child, tuple):  # a labelled member of a union
                    yield self._resolve_ref(child[0])
                elif isinstance(child, dict):  # not a field's name; a NamedTuple's parameter has no type
                    yield self._resolve_ref(child if "type" in child else child["schema"])

    def _fields(self, node: Node) -> list[tuple[str, Node]]:
        if node.get("root_model"):
            return [("root", self._resolve_ref(node["schema"]))]
        while node["type"] not in _FIELD_LISTS:
            if "schema" not in node:
                return []
            node = self._resolve_ref(node["schema"])
        fields = node["fields"]
        return list(fields.items()) if isinstance(fields, dict) else [(each["name"], each) for each in fields]

    def _inspect(self, node: Node, where: str, *, custom: bool) -> bool:
        """Note what lies under `node`, refuse what is not data, and say whether the type is open."""
        kind = node["type"]
        self.has_fallbacks |= kind in ("union", "function-wrap") or "on_error" in node
        if kind in _RECORDS:
            self.has_fallbacks |= node.get("config", {}).get("extra_fields_behavior") == "allow"
            if id(node) not in self._seen:
                self._seen.add(id(node))
                self._inspect_record(node, custom=custom)
            return False
        custom = custom or kind.startswith("function") or kind == "chain" or "serialization" in node
        if kind in _NOT_DATA and (not custom or kind == "generator"):
            raise ConfigurationError(
                f"{where} cannot be stored as JSON. Declare it as data: a list, not an Iterable; "
                "a name, not a function or a class; a dataclass, not any other object."
            )
        self.has_sets |= kind in ("set", "frozenset")
        self.has_typed_dicts |= kind == "typed-dict"
        self.has_hooks |= custom
        if id(node) in self._seen:  # a recursive alias
            return True
        self._seen.add(id(node))
        below = [self._inspect(child, where, custom=custom) for child in self._children(node)]
        self._seen.remove(id(node))
        return kind in ("any", "union") or any(below)

    def _inspect_record(self, node: Node, *, custom: bool) -> None:
        cls = node["cls"]
        check_class(cls)
        # A model's "before" validator is between its node and its fields.
        self.has_hooks |= bool(node.get("post_init") or node.get("custom_init"))
        self.has_hooks |= node["schema"]["type"].startswith("function")
        for name, field in self._fields(node):
            where = f"{cls.__name__}.{name}"
            self.field_names.add(name)
            if field.get("init_only") and field["schema"]["type"] != "default":
                raise ConfigurationError(f"{where} is an InitVar, which is not stored. Give it a default.")
            if self._inspect(field, where, custom=custom):
                self.open_fields.add((cls, name))

    def _is_plain(self, node: Node, above: tuple[int, ...], *, in_collection: bool) -> bool:
        kind = node["type"]
        if kind not in _PLAIN or "serialization" in node or id(node) in above:
            return False
        if kind in _RECORDS and not _equality_is_exact(node):
            return False
        if kind in _COLLECTIONS:
            # Nested collections are not plain: shared inner lists can multiply the size, so they are measured
            # first.
            if in_collection:
                return False
            in_collection = True
        above = (*above, id(node))
        return all(self._is_plain(each, above, in_collection=in_collection) for each in self._children(node))

    def _bool_finder(self, node: Node) -> Callable[[Any], bool] | None:
        """A test for a bool where a plain schema has a number: pydantic writes it as 1, and == agrees."""
        node = self._unwrap(node)
        if node["type"] in _RECORDS:
            fields = [(name, self._unwrap(field)) for name, field in self._fields(node)]
            numbers = [name for name, field in fields if field["type"] in _NUMBERS]
            nested = [
                (name, finder)
                for name, field in fields
                if name not in numbers and (finder := self._bool_finder(field))
            ]

            def in_record(value: Any) -> bool:
                if value is not None:
                    for name in numbers:
                        if type(getattr(value, name)) is bool:
                            return True
                    for name, finder in nested:
                        if finder(getattr(value, name)):
                            return True
                return False

            return in_record if numbers or nested else None
        if node["type"] in _NUMBERS:
            return lambda value: type(value) is bool
        finders = [finder for child in self._children(node) if (finder := self._bool_finder(child))]

        def in_collection(value: Any) -> bool:
            members = [*value, *value.values()] if isinstance(value, dict) else value or ()
            return any(any(map(finder, members)) for finder in finders)

        return in_collection if finders else None

    def _unwrap(self, node: Node) -> Node:
        while node["type"] not in _RECORDS and "schema" in node:
            node = self._resolve_ref(node["schema"])
        return node


def check_class(cls: object) -> None:
    """Raise ConfigurationError unless `cls` is a dataclass or model whose fields are all declared."""
    if not isinstance(cls, type):
        raise ConfigurationError(f"Expected a dataclass or a pydantic model class, not {cls!r:.80}.")
    if issubclass(cls, BaseModel):
        return
    fields = getattr(cls, "__dataclass_fields__", None)
    if fields is None:
        raise ConfigurationError(
            f"{cls.__name__} is neither a dataclass nor a pydantic model. Put @dataclass above it."
        )
    for base in cls.__mro__:
        if dataclasses.is_dataclass(base) and "__dataclass_fields__" not in vars(base):
            for name, annotation in own_annotations(base).items():
                if name not in fields and "ClassVar" not in str(annotation):
                    raise ConfigurationError(
                        f"{base.__name__} adds the field {name!r} but has no @dataclass of its own, "
                        "so the field would be lost. Put @dataclass above it."
                    )


def _generate(annotation: Any, owner: type, label: str) -> Any:
    try:
        # TypeAdapter takes no configuration for a bare class. Inside a tuple, a dataclass inherits it.
        adapter: TypeAdapter[Any] = TypeAdapter(tuple[annotation], config=_CONFIG)
        adapter.rebuild(_types_namespace=local_types(owner))
    except NameError as error:
        raise ConfigurationError(
            f"An annotation of {label} cannot be resolved: name {error.name!r} is not defined. "
            "Define or import it at the top level of the module, outside `if TYPE_CHECKING`."
        ) from error
    except Exception as error:
        cause = re.split(r"\. Set `|\n", str(error))[0].rstrip(".")
        raise ConfigurationError(
            f"{label} cannot be stored as JSON: {cause}. "
            "Declare its fields with dataclasses, pydantic models and standard types."
        ) from error
    root: Any = adapter.core_schema
    if root["type"] == "definitions":
        return {**root, "schema": root["schema"]["items_schema"][0]}
    return root["items_schema"][0]


def _with_settable_fields(node: Any) -> Any:
    """A copy of a schema in which init=False fields are read back, not reset to their defaults."""
    if isinstance(node, list | tuple):
        return type(node)(map(_with_settable_fields, node))
    if not isinstance(node, dict):
        return node
    is_schema = isinstance(node.get("type"), str)
    copy = {
        key: _with_settable_fields(held) if key in _CHILDREN or not is_schema else held
        for key, held in node.items()
    }
    if copy.get("type") == "dataclass-field" and copy["schema"]["type"] == "default":
        copy["init"] = True
    return copy


def _equality_is_exact(node: Node) -> bool:
    """Whether the class has the generated == that compares all fields, which a round trip can trust."""
    cls, config = node["cls"], node.get("config", {})
    if config.get("ser_json_inf_nan") == "constants" or config.get("extra_fields_behavior") == "allow":
        return False
    if issubclass(cls, BaseModel):
        return cls.__eq__ is BaseModel.__eq__ and not node.get("root_model")
    written_in = getattr(getattr(vars(cls).get("__eq__"), "__code__", None), "co_filename", None)
    return written_in == "<string>" and all(field.compare for field in dataclasses.fields(cls))
