"""Warns of methods whose decorator seems forgotten. It is only a guess, so nothing is refused."""

import inspect
import logging
from collections.abc import Collection, Iterable
from types import CodeType, FunctionType

from postroom.engine.wiring.functions import accepted
from postroom.engine.wiring.signatures import Signature
from postroom.model.messages import Command, Event, subclasses

logger = logging.getLogger("postroom")


def warn_of_unmarked(cls: type, taken: Collection[type], kind: type, marks: str) -> None:
    """For each public method that takes a message of `kind` which no marked method has `taken`."""
    for name, method in list(vars(cls).items()):
        if name.startswith("_") or not inspect.isfunction(method):
            continue
        messages = accepted(name, Signature(method), [], position=1)
        if messages and all(_is_left(each, taken, kind) for each in messages) and not _is_helper(cls, name):
            logger.warning(
                "%s.%s takes %s but is not marked, so postroom never calls it. Mark it with %s, or if it is "
                "a helper call it _%s.",
                *(cls.__name__, name, messages[0].__name__, marks, name),
            )


def _is_left(message: type, taken: Collection[type], kind: type) -> bool:
    is_taken = any(issubclass(message, each) or issubclass(each, message) for each in taken)
    return issubclass(message, kind) and message not in (Command, Event) and not is_taken


def _is_helper(cls: type, name: str) -> bool:
    """Whether its class or its file calls it, or it emits, itself or through other methods."""
    method = vars(cls)[name]
    family = [each for kin in (*cls.__mro__, *subclasses(cls)) for each in vars(kin).values()]
    nearby = [*family, *getattr(inspect.unwrap(method), "__globals__", {}).values()]
    reached = [name]
    for each in reached:
        reached += _names(vars(base).get(each) for base in cls.__mro__).difference(reached)
    return "emit" in reached or name in _names(each for each in nearby if each is not method)


def _names(members: Iterable[object]) -> set[str]:
    """The attributes and globals that the functions among `members` use."""
    # By type, since isinstance would wake a lazy proxy among a file's globals.
    written = (inspect.unwrap(each) for each in members if type(each) is FunctionType)
    codes = [each.__code__ for each in written if type(each) is FunctionType]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    # Not class bodies, which name the methods that they define.
    return {name for code in codes if code.co_flags & inspect.CO_NEWLOCALS for name in code.co_names}
