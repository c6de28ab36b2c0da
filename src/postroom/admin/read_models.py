"""Rebuilds and forgets views and projections."""

from collections.abc import Mapping
from typing import NamedTuple

from postroom.engine.registry import release_name
from postroom.engine.runtime import Runtime
from postroom.model.errors import Conflict, NotFound, nearest
from postroom.storage import queue
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.views.checkpoints import delete_retired
from postroom.views.follower import Follower

SQL = load_queries(__name__)


class DeclaredModel(NamedTuple):
    version: int
    names: list[str]  # of the events that it applies


class _Generation(NamedTuple):
    model: str
    kind: str
    version: int
    number: int
    is_retired: bool
    has_worker: bool


def declared_models(runtime: Runtime) -> dict[str, DeclaredModel]:
    """The app's views and projections by name."""
    return {
        each.name: DeclaredModel(each.model.version, list(each.codecs(runtime)))
        for each in runtime.wiring.services
        if isinstance(each, Follower)
    }


class ReadModels:
    def __init__(self, database: Database, declared: Mapping[str, DeclaredModel]) -> None:
        self._database = database
        self._declared = declared

    async def rebuild(self, name: str, actor: str | None) -> None:
        """Starts a new generation: of this app's version if the database has it, or else of the newest."""
        known = [each for each in await self._generations() if not each.is_retired]
        own = [each for each in known if each.model == name]
        if not own:
            names = sorted({each.model for each in known})
            hint = nearest(str(name), names) or f" There are: {', '.join(names) or 'none'}."
            raise NotFound(f"No view or projection is called {name!r:.255}.{hint}")
        declared = self._declared.get(name, DeclaredModel(0, []))
        chosen = max(own, key=lambda each: (each.version == declared.version, each.version))
        await self._database.execute(
            SQL["rebuild"],
            action="rebuild",
            model=name,
            version=chosen.version,
            kind=chosen.kind,
            declared=chosen.version == declared.version,
            names=declared.names,
            actor=actor,
        )
        self._database.announce()

    async def forget(self, name: str, actor: str | None) -> bool:
        """Drops every version but this app's. Returns False if `name` is not a read model's."""
        own = [each for each in await self._generations() if each.model == name]
        if not own:
            return False
        kept = self._declared[name].version if name in self._declared else 0
        dropped = [each for each in own if each.version != kept]
        if not dropped or any(each.has_worker and not each.is_retired for each in dropped):
            raise Conflict(
                f"Cannot forget {name!r}: {'a live worker' if dropped else 'this app'} has it. Remove the "
                f"{own[0].kind} from the app and restart its workers first, or pause it instead."
            )
        numbers = [each.number for each in dropped]
        await self._database.execute(
            SQL["forget"], action="forget", model=name, generations=numbers, actor=actor
        )
        if not kept:
            await queue.drop_pause(self._database, name)
            await release_name(self._database, name, is_read_model=True)
        self._database.announce()
        while left := [each.number for each in await self._generations() if each.number in numbers]:
            await delete_retired(self._database, left[0])
        return True

    async def _generations(self) -> list[_Generation]:
        return list(map(_Generation._make, await self._database.fetch(SQL["generations"])))
