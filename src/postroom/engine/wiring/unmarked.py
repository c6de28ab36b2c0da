"""Finds methods whose decorator was forgotten. In doubt, a method counts as a helper."""

import dis
import inspect
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from types import CodeType, FunctionType

from postroom.engine.wiring.functions import accepted
from postroom.engine.wiring.signatures import Signature
from postroom.model.messages import Command, Event, subclasses

_READS = frozenset({"LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"})
_WRITES = frozenset({"STORE_ATTR", "STORE_SUBSCR", "DELETE_SUBSCR"})
_CHANGING_METHODS = frozenset(
    {"add", "append", "clear", "delete", "discard", "extend", "insert", "pop", "remove", "update"}
)


def unmarked_steps(cls: type, taken: Collection[type]) -> Iterator[str]:
    """The mistakes of a saga whose steps take the classes `taken`."""
    for name, message, code in _unused(cls, taken):
        # A step for a command may return its result, but then it differs from a query by what it changes.
        if not _returns(code) or (issubclass(message, Command) and _changes(code)):
            yield _mistake(cls, name, message, "@starts or @handles")


def unmarked_folds(cls: type, taken: Collection[type]) -> Iterator[str]:
    """The mistakes of an aggregate or a view that applies the classes `taken`."""
    for name, message, code in _unused(cls, taken):
        if issubclass(message, Event) and _changes(code) and not _returns(code) and not _emits(cls, name):
            yield _mistake(cls, name, message, "@applies")


def _mistake(cls: type, name: str, message: type, marks: str) -> str:
    return (
        f"{cls.__name__}.{name} takes {message.__name__}, but is not marked, so postroom would never call "
        f"it. Mark it with {marks}, or if it is a helper call it _{name}."
    )


def _unused(cls: type, taken: Collection[type]) -> Iterator[tuple[str, type, CodeType]]:
    """Its own public methods for a message that nothing takes, unless code nearby names them."""
    for name, method in list(vars(cls).items()):
        if name.startswith("_") or not inspect.isfunction(method):
            continue
        messages = accepted(name, Signature(method), [], position=1)
        if not messages or any(
            each in (Command, Event) or any(issubclass(each, t) or issubclass(t, each) for t in taken)
            for each in messages
        ):
            continue
        family = [each for kin in (*cls.__mro__, *subclasses(cls)) for each in vars(kin).values()]
        nearby = [*family, *getattr(inspect.unwrap(method), "__globals__", {}).values()]
        if name not in _names(each for each in nearby if each is not method):
            yield from ((name, messages[0], code) for code in _codes([method]))


def _emits(cls: type, name: str) -> bool:
    """Whether the method calls `emit`, itself or through other methods."""
    reached = [name]
    for each in reached:
        reached += _names(vars(base).get(each) for base in cls.__mro__).difference(reached)
    return "emit" in reached


def _codes(members: Iterable[object]) -> list[CodeType]:
    """Those of the functions among `members`, as the user wrote them."""
    # By type, since isinstance would wake a lazy proxy among a file's globals.
    written = (inspect.unwrap(each) for each in members if type(each) is FunctionType)
    return [each.__code__ for each in written if type(each) is FunctionType]


def _names(members: Iterable[object]) -> set[str]:
    """The attributes that these functions read."""
    codes = _codes(members)
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return {each.argval for code in codes for each in dis.get_instructions(code) if each.opname in _READS}


def _changes(code: CodeType) -> bool:
    return not _CHANGING_METHODS.isdisjoint(code.co_names) or any(
        each.opname in _WRITES for each in dis.get_instructions(code)
    )


def _returns(code: CodeType) -> bool:
    """Whether it may return anything but None."""
    return any(
        (last.opname == "RETURN_CONST" and last.argval is not None)
        or (last.opname == "RETURN_VALUE" and (before.opname, before.argval) != ("LOAD_CONST", None))
        for before, last in pairwise(dis.get_instructions(code))
    )
