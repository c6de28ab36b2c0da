"""Gives an app's handlers their cursors, so that no event sent from then on can miss them."""

from collections.abc import Iterator

from postroom.engine.wiring.handlers import Handler
from postroom.engine.wiring.wiring import Wiring
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Command, stored_aliases, stored_name
from postroom.storage.cursors import Cursor, NewCursor, read_cursors, subscribe
from postroom.storage.database import Database


async def subscribe_app(database: Database, wiring: Wiring, *, working: bool) -> None:
    """What looks like a renamed handler is left out, and refused if the caller is a worker."""
    successors = {alias: handler.name for handler in wiring.handlers.values() for alias in handler.aliases}
    stored = await read_cursors(database)
    cursors = [each._replace(subscriber=successors.get(each.subscriber, each.subscriber)) for each in stored]
    doubtful = dict(_doubtful(wiring, cursors))
    if doubtful and working:
        raise ConfigurationError("\n".join(doubtful.values()))

    since = {(each.name, each.subscriber): each.since for each in cursors}
    additions = [
        cursor
        for cursor in dict.fromkeys(_wanted(wiring, since))
        if cursor[:2] not in since and cursor.subscriber not in doubtful
    ]
    # A command's handler has no cursor of its own to show that its former name is still in use.
    renames = list(successors.items()) if working or cursors != stored else []
    if additions or renames:
        await subscribe(database, wiring.app, renames, additions)


def _wanted(wiring: Wiring, since: dict[tuple[str, str], int]) -> Iterator[NewCursor]:
    for name, handlers in wiring.routes.items():
        cls = wiring.types[name]
        if issubclass(cls, Command):
            yield NewCursor(name, "", 0)
            continue
        for handler in handlers:
            # A new name or subclass joins where the handler did: another service may have sent it already.
            kin = [stored_name(cls), *stored_aliases(cls), *map(_family, wiring.bases(handler, cls))]
            joined = [since[each, handler.name] for each in kin if (each, handler.name) in since]
            yield NewCursor(name, handler.name, min(joined, default=_start(handler)))
    for handler in wiring.handlers.values():
        for cls in handler.accepts:
            if not issubclass(cls, Command):
                yield NewCursor(
                    _family(cls), handler.name, since.get((stored_name(cls), handler.name), _start(handler))
                )


def _family(cls: type) -> str:
    """The name of a cursor that never moves, and only records since when a class's subclasses count."""
    return f"*{stored_name(cls)}"


def _start(handler: Handler) -> int | None:
    return 0 if handler.start == "beginning" else None


def _doubtful(wiring: Wiring, cursors: list[Cursor]) -> Iterator[tuple[str, str]]:
    known = {each.subscriber for each in cursors}
    for gone in cursors:
        if gone.app == wiring.app and gone.subscriber and gone.subscriber not in wiring.handlers:
            for handler in wiring.routes.get(gone.name, ()):
                if handler.name not in known:
                    yield (
                        handler.name,
                        f"{handler.name} is a new handler of {gone.name}, and {gone.subscriber} is gone. "
                        f"If it was renamed, give it aliases=[{gone.subscriber!r}] to take over the backlog. "
                        f"If not, drop the old one: postroom forget MODULE:APP {gone.subscriber}",
                    )
