"""Pauses, resumes and forgets handlers."""

from collections.abc import Collection

from postroom.admin.workflows import give_up_forgotten
from postroom.engine.registry import release_name
from postroom.engine.runtime import Runtime
from postroom.model.errors import Conflict, NotFound, nearest
from postroom.model.messages import stored_names, subclasses
from postroom.storage import queue
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.wiring.handlers import Handler

SQL = load_queries(__name__)
_FIX = "Remove the handler from the app and restart its workers first, or pause it instead."


async def require_known(database: Database, handler: str, declared: Collection[str]) -> None:
    if not isinstance(handler, str):
        raise NotFound(f"A handler is given by its name, such as 'sales.place_order', not {handler!r:.80}.")
    if handler in declared:
        return
    known = sorted({*declared, *(name for (name,) in await database.scan(SQL["known"]))})
    if handler not in known:
        # A function's name alone is too unlike its full name to count as near.
        in_modules = [name for name in known if name.endswith(f".{handler}")]
        hint = f" Did you mean {in_modules[0]!r}?" if in_modules else nearest(handler, known)
        raise NotFound(
            f"Neither this app nor the database has a handler {handler!r:.255}."
            f"{hint or ' `postroom status` lists the handlers.'}"
        )


async def forget(runtime: Runtime, handler: str, declared: Handler | None, actor: str | None) -> None:
    database = runtime.database
    kept: list[str] = []
    if declared:
        live = await database.fetch(SQL["live_names"], handler=handler)
        kept = [*_names(declared), *(name for (name,) in live)]
        if not await database.scan(SQL["leftover"], handler=handler, kept=kept):
            raise Conflict(
                f"Cannot forget {handler!r}: this app has it, and here or on a live worker it still takes "
                f"every message that it ever did. {_FIX}"
            )
    users = await queue.forget(database, handler, kept, actor, whole=not declared)
    if users:
        host, pid = users[0]
        others = f" and {len(users) - 1} more" if len(users) > 1 else ""
        raise Conflict(
            f"Cannot forget {handler!r}: it is in use by the worker with pid {pid} on {host}{others}. {_FIX}"
        )
    await give_up_forgotten(
        runtime, handler
    )  # while its name is known, so that a crash here can be made good
    if not declared:
        await release_name(database, handler, is_read_model=False)


def _names(handler: Handler) -> set[str]:
    classes = (cls for base in handler.accepts for cls in (base, *subclasses(base)))
    return {name for cls in classes for name in stored_names(cls)}
