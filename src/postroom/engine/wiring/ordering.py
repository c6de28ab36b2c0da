"""The names of handlers, and the order that after= puts them in."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from postroom.engine.wiring.catalog import Consumers
from postroom.engine.wiring.declarations import Declared
from postroom.engine.wiring.handlers import Handler
from postroom.model.messages import Event
from postroom.model.text import nearest


def order(declared: Sequence[Declared], takers: Consumers, mistakes: list[str]) -> dict[str, Handler]:
    """The handlers by name, with full names in `after`, each behind those that it names."""
    known = _by_name(declared, mistakes)
    handlers = {}
    for each in declared:
        found = (_predecessor(each, name, known, takers, mistakes) for name in each.handler.after)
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
    declared: Declared, name: str, known: Mapping[str, Declared], takers: Consumers, mistakes: list[str]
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
    if other.handler.accepts and not _share_an_event(declared, other, takers):
        mistakes.append(
            f"{handler.name} has after=[{name!r}], but shares no event with {other.handler.name}. after= "
            "orders the handlers of one event: remove it, or handle an event that the other publishes."
        )
        return None
    return other.handler.name


def _accepted_events(declared: Declared) -> tuple[type, ...]:
    return tuple(cls for cls in declared.handler.accepts if issubclass(cls, Event))


def _share_an_event(one: Declared, other: Declared, takers: Consumers) -> bool:
    ours, theirs = _accepted_events(one), _accepted_events(other)
    return any(issubclass(cls, ours) and issubclass(cls, theirs) for cls in (*ours, *theirs, *takers))
