"""The messages that a function makes, read from its bytecode without running it."""

import dis
import inspect
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from postroom.model.messages import Command, Event, Message


def messages_made_by(function: Callable[..., Any], owner: type | None = None) -> tuple[type[Message], ...]:
    """The message classes that it calls by a global name.

    It follows calls to functions of the same Python module, and to the methods of `owner`.
    """
    start = inspect.unwrap(getattr(function, "__func__", function))
    return _made_by(start, owner) if isinstance(start, FunctionType) else ()


@lru_cache(maxsize=4096)
def _made_by(start: FunctionType, owner: type | None) -> tuple[type[Message], ...]:
    made: dict[type[Message], None] = {}
    functions = [start]
    for each in functions:  # it grows
        for called in _called(each.__code__, each.__globals__, owner):
            if isinstance(called, type) and issubclass(called, Command | Event):
                made[called] = None
            elif isinstance(called, FunctionType) and called.__globals__ is start.__globals__:
                functions += [called] * (called not in functions)
    return tuple(made)


def _called(code: CodeType, names: dict[str, Any], owner: type | None) -> Iterator[object]:
    previous = None
    for each in dis.get_instructions(code):
        # The low bit marks a global that is loaded to be called, unlike a class given to `isinstance`.
        if each.opname == "LOAD_GLOBAL" and (each.arg or 0) & 1:
            yield names.get(each.argval)
        elif owner and each.opname in ("LOAD_ATTR", "LOAD_METHOD") and previous == "self":
            yield inspect.getattr_static(owner, each.argval, None)
        # From Python 3.13, one instruction may load two variables.
        previous = each.argval[-1] if isinstance(each.argval, tuple) and each.argval else each.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _called(constant, names, owner)
