"""Which message classes an app knows, under which names, and who takes each."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import TypeVar

from postroom.engine.wiring.declarations import Declared
from postroom.engine.wiring.services import Consumer
from postroom.model.annotations import own_annotations
from postroom.model.codec import check_result_type, codec_for
from postroom.model.errors import PostroomError
from postroom.model.messages import Command, Event, Message, stored_aliases, stored_name, subclasses

T = TypeVar("T", bound=Consumer)
Consumers = dict[type[Message], list[Declared]]


def find_consumers(declared: Sequence[T], mistakes: list[str]) -> dict[type[Message], list[T]]:
    """The handlers of every class that can be sent, in the order of `declared`."""
    named = {cls for each in declared for cls in each.accepts}
    takers: dict[type[Message], list[T]] = {}
    for each in declared:
        reached: list[type[Message]] = []
        for cls in each.accepts:
            if issubclass(cls, Event):
                reached += _events(each, cls, mistakes)
            else:
                reached += _commands(each, cls, named, mistakes)
        for cls in dict.fromkeys(reached):
            takers.setdefault(cls, []).append(each)
    for cls, handlers in takers.items():
        if issubclass(cls, Command) and len(handlers) > 1:
            names = " and ".join(each.name for each in handlers)
            mistakes.append(
                f"The command {cls.__name__} is handled by {names}, but a command has exactly one handler. "
                "Keep one, and let it publish an event for the others."
            )
    return takers


def name_types(
    takers: Mapping[type[Message], Sequence[Consumer]], mistakes: list[str]
) -> dict[str, type[Message]]:
    """The classes by stored name and by alias."""
    types: dict[str, type[Message]] = {}
    # A handler on Event itself finds every event in the process, even those of other apps.
    strays = {cls for cls, handlers in takers.items() if not any(_names(each, cls) for each in handlers)}
    for cls in takers:
        for name in () if cls in strays else (stored_name(cls), *stored_aliases(cls)):
            if types.setdefault(name, cls) is not cls:
                mistakes.append(
                    f"{qualified(types[name])} and {qualified(cls)} are both stored as {name!r}. Give one "
                    f'another name or alias, as in `class {cls.__name__}(..., name="other.{name}")`.'
                )
    latest_first = [cls for cls in reversed(subclasses(Event)) if cls in strays] if strays else []
    ranked = sorted(latest_first, key=lambda cls: -max(_nearness(each, cls) for each in takers[cls]))
    for cls in [cls for cls in ranked if types.setdefault(stored_name(cls), cls) is cls]:
        for alias in stored_aliases(cls):
            types.setdefault(alias, cls)
    return types


def sendable(cls: type[Message], mistakes: list[str]) -> list[type[Message]]:
    """The classes that exposing `cls` stands for."""
    family = [cls, *subclasses(cls)] if issubclass(cls, Event) else [cls]
    if not (found := [each for each in family if not _refusal(each)]):
        mistakes.append(f"{cls.__name__} cannot be exposed: {_refusal(cls)}")
    return found


def qualified(cls: type) -> str:
    """A class's name with its module."""
    return f"{cls.__module__}.{cls.__qualname__}"


def _events(declared: Consumer, cls: type[Message], mistakes: list[str]) -> list[type[Message]]:
    descendants = subclasses(cls)
    sendable = [each for each in descendants if not _refusal(each)]
    if cls is Event:
        return sendable
    refusal = _refusal(cls)
    if not refusal:
        return [cls, *sendable]
    # A base class need not be sendable itself, and its subclasses may be in another service.
    if not sendable and (descendants or own_annotations(cls)):
        mistakes.append(f"{declared.name} cannot take {cls.__name__}: {refusal}")
    return sendable


def _commands(
    declared: Consumer, cls: type[Message], named: set[type[Message]], mistakes: list[str]
) -> list[type[Message]]:
    name = declared.name
    unhandled = [each.__name__ for each in subclasses(cls) if each not in named and not _refusal(each)]
    if cls is Command or unhandled:
        mistakes.append(
            f"{name} takes {cls.__name__}, a base class of commands, but a command reaches only a handler "
            f"that names its own class. Name each in a union, as in "
            f"`{' | '.join(unhandled[:3]) if cls is not Command else 'PlaceOrder | CancelOrder'}`, "
            "or give each its own handler."
        )
    elif refusal := _refusal(cls):
        mistakes.append(f"{name} cannot take {cls.__name__}: {refusal}")
    return [cls]


def _refusal(cls: type) -> str | None:
    try:
        codec_for(cls)
        if issubclass(cls, Command):
            check_result_type(cls)
    except PostroomError as error:
        return str(error)
    return None


def _names(declared: Consumer, cls: type) -> bool:
    return any(base is not Event and issubclass(cls, base) for base in declared.accepts)


def _nearness(declared: Consumer, cls: type) -> int:
    # The empty last part makes the handler's own module nearer than those below it.
    pairs = zip(f"{declared.signature.module}.".split("."), f"{cls.__module__}.".split("."), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
