"""What a class's code does, as plain values that change when it is edited and not when it is moved."""

import dataclasses
import dis
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from pydantic import BaseModel

from postroom.model.messages import Event
from postroom.streams.aggregate import Aggregate

_LIBRARY = {*Aggregate.__mro__, *Event.__mro__, *BaseModel.__mro__, *Enum.__mro__}
_CONSTANTS = (str, bytes, int, float, type(None), Decimal, date, time, timedelta, Enum)


def fingerprint(cls: type) -> list[object]:
    """Its methods, constants and default factories, and the functions and constants that those name.

    It follows no function into another module, and leaves out whatever is mutable or that the code assigns.
    """
    named: list[tuple[str, Any]] = [
        (name, value)
        for base in cls.__mro__
        if base not in _LIBRARY
        for name, value in sorted(vars(base).items())
        if not (name.startswith("__") and _constant(value))  # such as __module__
    ]
    if issubclass(cls, BaseModel):
        named += [(name, info.default_factory) for name, info in cls.model_fields.items()]
    elif dataclasses.is_dataclass(cls):
        named += [(each.name, each.default_factory) for each in dataclasses.fields(cls)]
    code: list[object] = []
    constants, assigned, seen = [], set(), set()
    for name, value in named:  # it grows meanwhile
        if text := _constant(value):
            constants.append((name, text))
        for function in _functions(value):
            if function in seen:
                continue
            seen.add(function)
            named += _bound(function)
            for block in _blocks(function.__code__):
                code += [name, block.co_code, block.co_names, [_constant(each) for each in block.co_consts]]
                for step in dis.get_instructions(block):
                    if step.opname in ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR"):
                        assigned.add(step.argval)
                    elif step.opname == "LOAD_GLOBAL" and step.argval in function.__globals__:
                        found = function.__globals__[step.argval]
                        if _constant(found) or getattr(found, "__module__", None) == function.__module__:
                            named.append((step.argval, found))
    return [*code, *(each for each in constants if each[0] not in assigned)]


def _constant(value: object) -> str | None:
    """The same text in every process, or None for what is not a constant."""
    if isinstance(value, tuple | frozenset):
        parts = [_constant(each) or "" for each in value]
        return repr(parts if isinstance(value, tuple) else sorted(parts))
    if isinstance(value, Enum):  # its value may print with an address
        return f"{value.name} {_constant(value.value)}"
    return repr(value) if isinstance(value, _CONSTANTS) else None


def _functions(value: Any) -> list[FunctionType]:
    if isinstance(value, property):
        candidates = [value.fget, value.fset]
    elif isinstance(value, cached_property):
        candidates = [value.func]
    else:  # class methods, static methods and cached functions wrap theirs
        candidates = [value, getattr(value, "__wrapped__", None)]
    return [each for each in candidates if isinstance(each, FunctionType)]


def _bound(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """The defaults of its parameters, and what it has from enclosing functions."""
    yield from (("", each) for each in function.__defaults__ or ())
    yield from (function.__kwdefaults__ or {}).items()
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            yield name, cell.cell_contents


def _blocks(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _blocks(each)
