"""Which message classes an app knows and exposes, who takes each, and in which order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import takewhile
from typing import TypeVar

from postroom.model.annotations import own_annotations
from postroom.model.codec import check_result_type, codec_for
from postroom.model.errors import PostroomError, nearest
from postroom.model.messages import (
    Command,
    Event,
    Message,
    stored_aliases,
    stored_name,
    stored_names,
    subclasses,
)
from postroom.wiring.declarations import Consumer, Declared
from postroom.wiring.handlers import Handler

T = TypeVar("T", bound=Consumer)
Consumers = dict[type[Message], list[Declared]]


def find_consumers(declared: Sequence[T], mistakes: list[str]) -> dict[type[Message], list[T]]:
    """The handlers of every class that can be sent, in the order of `declared`."""
    named = {cls for each in declared for cls in each.accepts}
    consumers: dict[type[Message], list[T]] = {}
    for each in declared:
        reached: list[type[Message]] = []
        for cls in each.accepts:
            if issubclass(cls, Event):
                reached += _events(each, cls, mistakes)
            else:
                reached += _commands(each, cls, named, mistakes)
        for cls in dict.fromkeys(reached):
            consumers.setdefault(cls, []).append(each)
    for cls, handlers in consumers.items():
        if issubclass(cls, Command) and len(handlers) > 1:
            names = " and ".join(each.name for each in handlers)
            mistakes.append(
                f"The command {cls.__name__} is handled by {names}, but a command has exactly one handler. "
                "Keep one, and let it publish an event for the others."
            )
    return consumers


def name_types(
    consumers: Mapping[type[Message], Sequence[Consumer]], mistakes: list[str]
) -> dict[str, type[Message]]:
    """The classes by stored name and by alias."""
    types: dict[str, type[Message]] = {}
    # A handler on Event itself finds every event in the process, even those of other apps.
    strays = {cls for cls, handlers in consumers.items() if not any(_names(each, cls) for each in handlers)}
    for cls in consumers:
        for name in () if cls in strays else stored_names(cls):
            if types.setdefault(name, cls) is not cls:
                mistakes.append(
                    f"{qualified(types[name])} and {qualified(cls)} are both stored as {name!r}. Give one "
                    f'another name or alias, as in `class {cls.__name__}(..., name="other.{name}")`.'
                )
    latest_first = [cls for cls in reversed(subclasses(Event)) if cls in strays] if strays else []
    ranked = sorted(latest_first, key=lambda cls: -max(_nearness(each, cls) for each in consumers[cls]))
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


def name_exposed(
    classes: Iterable[type[Message]], known: Mapping[str, type[Message]], mistakes: list[str]
) -> dict[str, type[Message]]:
    """By stored name and by alias. A base class of events stands for its subclasses too."""
    exposed: dict[str, type[Message]] = {}
    for cls in (each for given in classes for each in sendable(given, mistakes)):
        for name in stored_names(cls):
            if (other := exposed.setdefault(name, known.get(name, cls))) is not cls:
                mistakes.append(
                    f"{qualified(cls)} is exposed as {name!r}, which is also the name of {qualified(other)}. "
                    "Expose that class, or give one of them another name=."
                )
    return exposed


def order(declared: Sequence[Declared], consumers: Consumers, mistakes: list[str]) -> dict[str, Handler]:
    """The handlers by name, with full names in `after`, each behind those that it names."""
    known = _by_name(declared, mistakes)
    handlers = {}
    for each in declared:
        found = (_predecessor(each, name, known, consumers, mistakes) for name in each.handler.after)
        handlers[each.handler.name] = replace(each.handler, after=tuple(dict.fromkeys(filter(None, found))))
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(handlers, ()))
    for handler in handlers.values():
        sorter.add(handler.name, *handler.after)
    try:
        return {name: handlers[name] for name in sorter.static_order()}
    except CycleError as error:
        cycle = " after ".join(reversed(error.args[1]))
        mistakes.append(f"after= makes a cycle, in which none could start: {cycle}. Remove one of them.")
        return handlers


def _by_name(declared: Sequence[Declared], mistakes: list[str]) -> dict[str, Declared]:
    known: dict[str, Declared] = {}
    for each in declared:
        for name in (each.handler.name, *each.handler.aliases):
            other = known.setdefault(name, each)
            if other is not each:
                mistakes.append(
                    f"Two handlers have the name or alias {name!r}: {other.signature.name} at "
                    f"{other.signature.place} and {each.signature.name} at {each.signature.place}. "
                    "Give one another name=, or remove the alias."
                )
    return known


def _predecessor(
    declared: Declared, name: str, known: Mapping[str, Declared], consumers: Consumers, mistakes: list[str]
) -> str | None:
    handler = declared.handler
    if not _accepted_events(declared):
        return None  # reported as a mistake of its own
    other = known.get(name) or known.get(f"{declared.module.name}.{name}")
    if other is None:
        alike = {each.handler.name: each for each in known.values() if each.signature.name == name}
        siblings = [each for each in alike.values() if each.module is declared.module]
        if len(siblings) != 1:
            hint = f" Did you mean {' or '.join(map(repr, alike))}?" if alike else ""
            hint = hint or nearest(name if "." in name else f"{declared.module.name}.{name}", known)
            mistakes.append(
                f"{handler.name} has after=[{name!r}], but no handler has that name.{hint} "
                "Write its full name, and include its module in the app."
            )
            return None
        other = siblings[0]
    if other.handler.accepts and not _share_an_event(declared, other, consumers):
        mistakes.append(
            f"{handler.name} has after=[{name!r}], but shares no event with {other.handler.name}. after= "
            "orders the handlers of one event: remove it, or handle an event that the other publishes."
        )
        return None
    return other.handler.name


def _accepted_events(declared: Declared) -> tuple[type, ...]:
    return tuple(cls for cls in declared.handler.accepts if issubclass(cls, Event))


def _share_an_event(one: Declared, other: Declared, consumers: Consumers) -> bool:
    ours, theirs = _accepted_events(one), _accepted_events(other)
    return any(issubclass(cls, ours) and issubclass(cls, theirs) for cls in (*ours, *theirs, *consumers))
