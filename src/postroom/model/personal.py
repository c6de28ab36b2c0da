"""The mark for personal data, and finding the marked values in stored JSON."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field, is_dataclass
from decimal import Decimal
from enum import Enum
from functools import cached_property
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Final,
    NamedTuple,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from pydantic import BaseModel, RootModel
from pydantic_core import ValidationError, from_json, to_json
from typing_extensions import is_typeddict

from postroom.model.annotations import own_annotations
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError, InvalidMessage, describe, nearest
from postroom.model.messages import Event, local_types
from postroom.model.roundtrip import read
from postroom.model.schema import Schema

_EMPTY: dict[type, Any] = {
    str: "",
    bytes: "",
    bool: False,
    int: 0,
    float: 0.0,
    Decimal: "0",
    Mapping: {},
    Sequence: [],
    AbstractSet: [],
}


class Personal:
    """Marks a value for `Admin.erase`, as in `email: Annotated[str, Personal("customer", by="customer_id")]`.

    It may be in a message, a result, a state, a document or a form, at any depth. A mark costs nothing when
    a message is sent, and covers what was stored before it was made.

    `by` gives the id of the subject, whose `kind` is yours to name. It is a field of the same object or of
    the nearest enclosing one, or a function of the whole value. Without it, the subject is the id of the
    aggregate, saga or view that the value belongs to.

    Erasing writes `erased`: by default None where the type allows it, and otherwise its empty value. One
    that the field would refuse raises `ConfigurationError` on connecting.
    """

    _kinds: ClassVar[set[str]] = set()  # of all marks in this process

    def __init__(
        self, kind: str, *, by: str | Callable[[Any], object] | None = None, erased: Any = ...
    ) -> None:
        try:
            self._kind = check_text("The kind of Personal", kind)
        except InvalidMessage as error:
            raise ConfigurationError(str(error)) from None
        if not (by is None or isinstance(by, str) or callable(by)):
            raise ConfigurationError(f"The `by` of Personal is a field's name or a function, not {by!r:.80}.")
        self._by, self._erased = by, erased
        self._kinds.add(kind)

    def __repr__(self) -> str:
        return f"Personal({self._kind!r})"


@dataclass(frozen=True)
class SubjectErased(Event, name="postroom.SubjectErased"):
    """Published when nothing of a subject's erasure is pending any more, once for each call of `Admin.erase`.

    Handle it to erase your own tables and projections, or forward it to other services.
    """

    kind: str
    """As given to `Personal`."""
    id: str
    """The subject's id."""


def known_kinds() -> AbstractSet[str]:
    """The kinds of the marks that this process has made."""
    return Personal._kinds


class Found(NamedTuple):
    """A marked value, which is `holder[key]`."""

    kind: str
    subject: str
    holder: Any
    key: str | int
    erased: Any


@dataclass(eq=False)
class _Node:
    """How to walk one annotation. At most one of its parts is set, besides a mark."""

    mark: Personal | None = None
    erased: Any = None  # as JSON data
    record: type | None = None
    fields: dict[str, "_Node"] = field(default_factory=dict)
    hints: dict[str, Any] = field(default_factory=dict)  # of all fields of the record
    each: "_Node | None" = None  # the items of a list, or the values of a dict
    items: list["_Node"] = field(default_factory=list)  # of a tuple
    choices: list[tuple[Any, "_Node"]] = field(default_factory=list)  # of a union, with their classes
    label: str = ""

    def children(self) -> list["_Node"]:
        others = [self.each] if self.each else [*self.items, *(node for _, node in self.choices)]
        return [*self.fields.values(), *others]


Scope = tuple[Mapping[str, Any], Mapping[str, Any]]  # an object's annotations, and its data


class Marks:
    """The marks in one annotation, written in the class `owner`. `outer` is a class that encloses it.

    If it `is_enclosed` by data of an unknown class, a `by` may name any field of that.
    """

    def __init__(
        self, annotation: Any, owner: type, outer: type | None = None, *, is_enclosed: bool = False
    ) -> None:
        self._is_enclosed = is_enclosed
        self._annotation, self._owner = annotation, owner
        self._records: dict[Any, _Node] = {}
        self._schemas: dict[int, Schema] = {}
        self.mistakes: list[str] = []
        self._root = self._compile(annotation, f"{owner.__name__}'s result" if outer else owner.__name__)
        self._outer = _hints(outer) if outer else {}
        self._marked = [node for node in _reachable(self._root) if node.mark]
        self.kinds = {node.mark._kind for node in self._marked if node.mark}
        # The marks that take their subject from what the value belongs to.
        self.without_by = [node.label for node in self._marked if node.mark and node.mark._by is None]
        self.names_subjects = True  # the id of each subject is in the JSON as it is, unless it is the owner's
        for node in _reachable(self._root):
            node.fields = {name: each for name, each in node.fields.items() if _has_marks(each)}
            if node.mark and not any(_has_marks(each) for _, each in node.choices):
                node.choices = []
        self._check_by(self._root, (self._outer,), ())

    def find(self, holder: list[Any], owner: str | None, outer: Mapping[str, Any] | None) -> list[Found]:
        """The marked values in the JSON data `holder[0]` that have a subject."""
        found: list[Found] = []
        whole: list[Any] = []

        def subject(by: Any, scopes: tuple[Scope, ...]) -> object:
            if by is None:
                return owner
            if not isinstance(by, str):
                whole[:] = whole or [self.decode(holder[0])]
                return by(whole[0])
            for hints, data in reversed(scopes):
                if by in hints:
                    value = data.get(by)
                    is_plain = value is None or hints[by] in (str, int)
                    return value if is_plain else read(self._schema(hints[by]), to_json(value))
            return (outer or {}).get(by)

        def walk(node: _Node, parent: Any, key: str | int, scopes: tuple[Scope, ...]) -> None:
            value = parent[key]
            if value is None:
                return
            if node.mark:
                id, start = subject(node.mark._by, scopes), len(found)
                if node.choices:
                    walk(node.choices[0][1], parent, key, scopes)
                if id is not None:  # it covers the marks inside it that have the same subject
                    own = node.mark._kind, str(id.value if isinstance(id, Enum) else id)
                    found[start:] = [each for each in found[start:] if (each.kind, each.subject) != own]
                    found.append(Found(*own, parent, key, node.erased))
            elif node.fields and isinstance(value, dict):
                inner = (*scopes, (node.hints, value))
                for name, child in node.fields.items():
                    if name in value:
                        walk(child, value, name, inner)
            elif node.fields and isinstance(value, list):  # a named tuple
                inner = (*scopes, (node.hints, dict(zip(node.hints, value, strict=False))))
                for index, name in enumerate(inner[-1][1]):
                    if name in node.fields:
                        walk(node.fields[name], value, index, inner)
            elif node.each and isinstance(value, list | dict):
                for at in value if isinstance(value, dict) else range(len(value)):
                    walk(node.each, value, at, scopes)
            elif node.items and isinstance(value, list):
                for index, child in enumerate(node.items[: len(value)]):
                    walk(child, value, index, scopes)
            elif node.choices:
                for child in self._chosen(node, value):
                    walk(child, parent, key, scopes)

        walk(self._root, holder, 0, ((self._outer, outer or {}),))
        return found

    def decode(self, data: Any) -> Any:
        """The value that this JSON data stands for."""
        return read(self._whole, to_json(data))

    @cached_property
    def _whole(self) -> Schema:
        return Schema(self._annotation, self._owner, self._owner.__name__)

    def _schema(self, annotation: Any) -> Schema:
        """The annotation must be one that a node holds, since it is known by its identity."""
        if id(annotation) not in self._schemas:
            self._schemas[id(annotation)] = Schema(annotation, self._owner, self._owner.__name__)
        return self._schemas[id(annotation)]

    def _chosen(self, union: _Node, data: Any) -> list[_Node]:
        """The member of a union that the data reads as, or all if its class does not tell."""
        if len(union.choices) == 1:
            return [union.choices[0][1]]
        kind = type(read(self._schema(union.hints[""]), to_json(data)))
        return [node for cls, node in union.choices if cls is kind] or [node for _, node in union.choices]

    def _compile(self, annotation: Any, label: str, *, is_optional: bool = False) -> _Node:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            marks = [each for each in arguments[1:] if isinstance(each, Personal)]
            if len(marks) > 1:
                self.mistakes.append(f"{label} has several Personal marks. Keep one.")
            if not marks:
                return self._compile(arguments[0], label, is_optional=is_optional)
            erased = self._erased(marks[0], annotation | None if is_optional else annotation, label)
            inner = self._compile(arguments[0], label, is_optional=is_optional)  # it may have others' values
            return _Node(mark=marks[0], erased=erased, label=label, choices=[(None, inner)])
        if origin in (Union, UnionType):
            members = [each for each in arguments if each is not NoneType]
            nodes = [self._compile(each, label, is_optional=NoneType in arguments) for each in members]
            return _Node(
                choices=list(zip(map(_class_of, members), nodes, strict=True)), hints={"": annotation}
            )
        cls = origin or annotation
        if _is_record(cls) or hasattr(cls, "__value__"):
            return self._compile_named(annotation, label)
        if cls is tuple and ... not in arguments:
            return _Node(items=[self._compile(each, label) for each in arguments])
        if isinstance(cls, type) and issubclass(cls, Mapping) and len(arguments) == 2:
            if _has_marks(self._compile(arguments[0], label)):
                self.mistakes.append(f"{label} has Personal on the keys of a dict. Mark the whole dict.")
            return _Node(each=self._compile(arguments[1], label))
        if isinstance(cls, type) and arguments:
            return _Node(each=self._compile(arguments[0], label))
        if hasattr(annotation, "__supertype__"):  # a NewType
            return self._compile(annotation.__supertype__, label, is_optional=is_optional)
        return _Node()

    def _compile_named(self, annotation: Any, label: str) -> _Node:
        """A class or a type alias. Each is compiled once, so that a recursive one ends."""
        if annotation in self._records:
            return self._records[annotation]
        node = self._records[annotation] = _Node()
        cls = get_origin(annotation) or annotation
        given = dict(zip(getattr(cls, "__parameters__", ()), get_args(annotation), strict=False))
        if not isinstance(cls, type) or issubclass(cls, RootModel):
            inner = _hints(cls)["root"] if isinstance(cls, type) else cls.__value__
            node.choices = [(cls, self._compile(_filled(inner, given), label))]
            return node
        node.record = cls
        node.hints = {name: _filled(hint, given) for name, hint in _hints(cls).items()}
        node.fields = {
            name: self._compile(hint, f"{cls.__name__}.{name}") for name, hint in node.hints.items()
        }
        for name, child in node.fields.items():
            if child.mark and issubclass(cls, BaseModel) and not self.mistakes:
                self._check_validators(cls, name, child)
        return node

    def _erased(self, mark: Personal, annotation: Any, label: str) -> Any:
        """What erasing writes, as JSON data."""
        cls = _class_of(annotation)
        empty = [value for kind, value in _EMPTY.items() if isinstance(cls, type) and issubclass(cls, kind)]
        schema = Schema(annotation, self._owner, label)
        problem = ""
        for value in [None, *empty[:1]] if mark._erased is ... else [mark._erased]:
            try:
                text = to_json(value, bytes_mode="base64")
                read(schema, text)
                return from_json(text)
            except Exception as error:
                reason = error.errors()[0]["msg"] if isinstance(error, ValidationError) else describe(error)
                problem = f"{value!r:.80}: {reason}"
        self._refuse(label, problem)
        return None

    def _check_validators(self, model: type[BaseModel], name: str, node: _Node) -> None:
        """A model's validators of one field are not in that field's annotation."""
        for each in model.__pydantic_decorators__.field_validators.values():
            if each.info.mode == "after" and name in each.info.fields:
                try:
                    each.func(read(Schema(_hints(model)[name], model, node.label), to_json(node.erased)))
                except (ValueError, AssertionError) as error:
                    self._refuse(node.label, f"{node.erased!r:.80}: {describe(error)}")
                except (TypeError, AttributeError):  # it may need the other fields, so erasing checks it
                    continue

    def _refuse(self, label: str, problem: str) -> None:
        self.mistakes.append(
            f"{label} is marked Personal, but would refuse the erased value {problem}. Allow None, or give "
            "the mark a value that fits, with erased=."
        )

    def _check_by(self, node: _Node, scopes: tuple[Mapping[str, Any], ...], path: tuple[_Node, ...]) -> None:
        if node in path or not _has_marks(node):
            return
        by = node.mark._by if node.mark else None
        if isinstance(by, str):
            hint = next((hints[by] for hints in reversed(scopes) if by in hints), None)
            self.names_subjects &= hint in (str, int)
            if hint is None and not self._is_enclosed:
                self.mistakes.append(
                    f"{node.label} has Personal(by={by!r}), but neither its class nor one around it in "
                    f"{self._owner.__name__} has such a field.{nearest(by, [n for s in scopes for n in s])}"
                )
        elif by is not None:
            self.names_subjects = False
        for child in node.children():
            self._check_by(child, (*scopes, node.hints) if node.record else scopes, (*path, node))


def _reachable(root: _Node) -> Iterator[_Node]:
    nodes, seen = [root], {root}
    for node in nodes:
        new = [child for child in dict.fromkeys(node.children()) if child not in seen]
        seen.update(new)
        nodes += new
        yield node


def _has_marks(node: _Node) -> bool:
    return any(each.mark for each in _reachable(node))


def _is_record(cls: Any) -> bool:
    if not isinstance(cls, type):
        return False
    is_named_tuple = issubclass(cls, tuple) and hasattr(cls, "_fields")
    return is_dataclass(cls) or issubclass(cls, BaseModel) or is_typeddict(cls) or is_named_tuple


def _class_of(annotation: Any) -> Any:
    while get_origin(annotation) is Annotated or hasattr(annotation, "__supertype__"):
        annotation = get_args(annotation)[0] if get_args(annotation) else annotation.__supertype__
    return get_origin(annotation) or annotation


def _filled(annotation: Any, given: Mapping[Any, Any]) -> Any:
    """The annotation with these values for its type variables."""
    if given and get_origin(annotation) and (variables := getattr(annotation, "__parameters__", ())):
        return annotation[tuple(given.get(each, Any) for each in variables)]
    return next((value for variable, value in given.items() if variable is annotation), annotation)


def _hints(cls: type) -> dict[str, Any]:
    if issubclass(cls, BaseModel):
        if not cls.__pydantic_complete__:
            cls.model_rebuild(raise_errors=False, _types_namespace=local_types(cls))
        return {name: info.rebuild_annotation() for name, info in cls.model_fields.items()}
    try:
        hints = get_type_hints(cls, localns=local_types(cls), include_extras=True)
    except NameError:  # it names a class that is local to a function
        hints = {name: hint for base in reversed(cls.__mro__) for name, hint in own_annotations(base).items()}
    return {
        name: get_args(hint)[0] if get_origin(hint) in (Required, NotRequired, Final) else hint
        for name, hint in hints.items()
        if get_origin(hint) is not ClassVar
    }
