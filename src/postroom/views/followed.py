"""The events that a read model follows, and what happens to its build when they change.

A view follows what any of its live workers applies. When that changes for an event that the log has, the view
is built again. So a deploy or a rollback starts a build when its first worker comes or its last one goes, and
two releases side by side change nothing. A projection drops no event, and is rebuilt only if it says so.
"""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic_core import from_json, to_json

from postroom.model.codec import Codec
from postroom.model.errors import ConfigurationError
from postroom.model.messages import stored_name
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import FollowedEvent
from postroom.views.checkpoints import Checkpoint, ReadModel, Superseded

SQL = load_queries(__name__)


class FollowedEvents:
    """Those of one read model. `codecs` are of the events that it applies in this process."""

    def __init__(self, database: Database, model: ReadModel, codecs: Mapping[str, Codec[Any]]) -> None:
        self._database = database
        self._model = model
        self._key = {"model": model.name, "version": model.version}
        self._starts = {name: model.start(codec.kind) for name, codec in codecs.items()}
        self._own = {name: self._event(name, codec.kind) for name, codec in codecs.items()}
        self.methods = {name: each.methods for name, each in self._own.items()}

    def _event(self, name: str, cls: type) -> FollowedEvent:
        taken = [each for each in cls.__mro__ if each in self._model.accepts]
        base = None if taken[0] is cls else stored_name(taken[0])
        # Only the nearest of a view's methods applies an event, so one more is a change for that event.
        methods = len(taken) if self._model.kind == "view" else 1
        return FollowedEvent(name, methods, base, self._starts[name] == "beginning")

    async def read(self) -> dict[str, FollowedEvent]:
        """By name. It is empty if the read model has no generation."""
        rows = await self._database.fetch(SQL["read"], **self._key)
        return {row[0]: FollowedEvent._make(row) for row in rows}

    async def read_with_head(self) -> tuple[dict[str, int], int]:
        """The number of methods for each name, and the log's head.

        They come from one snapshot, since the head must not pass an event of a name that was added later.
        """
        rows = await self._database.fetch(SQL["with_head"], **self._key)
        if not rows:
            raise Superseded
        return {name: methods for name, methods, _ in rows}, rows[0][2]

    async def changes(self, stored: Mapping[str, FollowedEvent], *, working: bool) -> list[FollowedEvent]:
        """What this process has to record. A worker is refused if a projection would miss past events."""
        gained = [each for name, each in self._own.items() if name not in stored]
        if working and self._model.kind == "view":
            return await self._changes_of_view(stored)
        past = await self._past([each.name for each in gained if self._starts[each.name] != "now"])
        if not working:  # it leaves rebuilds to workers, or each start of a sender could cause one
            return [each for each in gained if each.name not in past]
        if missed := [name for name, is_passed in past.items() if is_passed and not self._starts[name]]:
            model = self._model.name
            raise ConfigurationError(
                f"The projection {model} now takes {', '.join(sorted(missed))}, but was built without those "
                'in the log. Mark its function with `on(start="beginning")` to reset the tables and build '
                'them again, or with `on(start="now")` to leave the past out. Or, before you start workers, '
                f"run: postroom rebuild MODULE:APP {model}"
            )
        return gained

    async def _changes_of_view(self, stored: Mapping[str, FollowedEvent]) -> list[FollowedEvent]:
        methods = {name: each.methods for name, each in stored.items()}
        if methods == self.methods:
            return []
        applied = [self.methods, *(await self._workers()).values()]
        bases = {stored_name(cls) for cls in self._model.accepts}
        changes = []
        for name, event in {**stored, **self._own}.items():
            most = max(each.get(name, 0) for each in applied)
            # A subclass that is not imported here is no lost method: the view stops at its next event.
            if most != methods.get(name) and (most or event.base not in bases):
                changes.append(event._replace(methods=most, has_changed=True))
        return changes

    async def record(self, stored: Mapping[str, FollowedEvent], changes: Collection[FollowedEvent]) -> None:
        """Stores the changes, and then starts a new generation if the log has an event that they concern.

        That takes two commits: only after the first is it sure that no batch will pass such an event.
        """
        database = self._database
        if changes:
            await database.execute(SQL["change"], events=to_json(list(changes)).decode(), **self._key)
        if any(each.has_changed for each in (*changes, *stored.values())):
            await database.execute(SQL["rebuild_if_outdated"], kind=self._model.kind, **self._key)
            database.announce()

    async def hand_over(self, checkpoint: Checkpoint, name: str, methods: int) -> bool:
        """Gives the generation to a live worker that applies `name` as it should be, if there is one."""
        for worker, applied in (await self._workers()).items():
            if applied.get(name) == methods:
                await self._database.execute(SQL["hand_over"], worker=worker, **checkpoint.expected())
                return True
        return False

    async def _workers(self) -> dict[str, dict[str, int]]:
        rows = await self._database.fetch(SQL["workers"], **self._key)
        return {worker: from_json(methods) for worker, methods in rows}

    async def _past(self, names: list[str]) -> dict[str, bool]:
        """For each name that the log has, whether a build has passed such an event or may be doing so."""
        rows = await self._database.fetch(SQL["past"], names=names, **self._key) if names else []
        return {name: bool(is_passed) for name, is_passed in rows}
