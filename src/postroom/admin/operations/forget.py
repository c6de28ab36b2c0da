"""Drops a removed handler, or the part of one that concerns messages which it no longer takes."""

from postroom.engine.wiring.handlers import Handler
from postroom.model.errors import Conflict
from postroom.model.messages import stored_aliases, stored_name, subclasses
from postroom.storage.database import Database
from postroom.storage.queries import load_queries

SQL = load_queries(__name__)
_FIX = "Remove the handler from the app and restart its workers first, or pause it instead."


async def forget(database: Database, handler: str, declared: Handler | None, actor: str | None) -> None:
    kept: list[str] = []
    if declared:
        live = await database.fetch(SQL["live_names"], handler=handler)
        kept = [*_names(declared), *(name for (name,) in live)]
        if not await database.scan(SQL["leftover"], handler=handler, kept=kept):
            raise Conflict(
                f"Cannot forget {handler!r}: this app has it, and here or on a live worker it still takes "
                f"every message that it ever did. {_FIX}"
            )
    users = await database.execute(SQL["forget"], handler=handler, kept=kept, whole=not declared, actor=actor)
    if users:
        host, pid = users[0]
        others = f" and {len(users) - 1} more" if len(users) > 1 else ""
        raise Conflict(
            f"Cannot forget {handler!r}: it is in use by the worker with pid {pid} on {host}{others}. {_FIX}"
        )
    database.announce()


def _names(handler: Handler) -> set[str]:
    classes = (cls for base in handler.accepts for cls in (base, *subclasses(base)))
    return {name for cls in classes for name in (stored_name(cls), *stored_aliases(cls))}
