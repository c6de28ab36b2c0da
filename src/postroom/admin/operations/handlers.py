"""Checks handlers' names, and pauses and resumes them."""

from collections.abc import Collection
from typing import Literal

from postroom.model.errors import NotFound
from postroom.model.text import nearest
from postroom.storage.database import Database
from postroom.storage.queries import load_queries

SQL = load_queries(__name__)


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


async def control(
    database: Database, action: Literal["pause", "resume"], handler: str, actor: str | None
) -> None:
    await database.execute(SQL[action], action=action, handler=handler, actor=actor)
    database.announce()
