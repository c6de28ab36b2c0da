"""Whose work is whose, since several apps may share a database."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Self

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.wiring.wiring import Wiring

SQL = load_queries(__name__)


class CursorProgress(NamedTuple):
    name: str
    subscriber: str
    app: str
    position: int


class Ownership:
    """As in a cursor, a subscriber is an event's handler, or "" for a command."""

    def __init__(
        self,
        wiring: Wiring,
        owners: Mapping[str, str],
        cursors: Sequence[CursorProgress],
        served_by_others: Collection[tuple[str, str]],
    ) -> None:
        self._wiring = wiring
        self._owners = owners
        self._served_by_others = served_by_others
        self.cursors: dict[str, dict[str, CursorProgress]] = defaultdict(dict)  # by name and subscriber
        for cursor in cursors:
            self.cursors[cursor.name][cursor.subscriber] = cursor
        self.removed = [  # the handlers that were this app's, and that the new code lacks
            name
            for name, app in owners.items()
            if app in wiring.app_names and name not in wiring.handler_modules
        ]

    @classmethod
    async def read(cls, database: Database, wiring: Wiring) -> Self:
        owners = {row[0]: row[1] for row in await database.fetch(SQL["owners"])}
        served = await database.fetch(SQL["served_by_others"], apps=list(wiring.app_names))
        cursors = list(map(CursorProgress._make, await database.fetch(SQL["cursors"])))
        return cls(wiring, owners, cursors, {(row[0], row[1]) for row in served})

    def takes(self, name: str, subscriber: str) -> bool:
        """Whether the new code would run this work."""
        handlers = self._wiring.routes.get(name, ())
        return any(subscriber in ("", each.name, *each.aliases) for each in handlers)

    def strands(self, name: str, subscriber: str, handler: str = "") -> bool:
        """Whether neither the new code nor another app would."""
        if self.takes(name, subscriber) or (name, subscriber) in self._served_by_others:
            return False
        cursor = self.cursors[name].get(subscriber)
        owner = self._owners.get(handler or subscriber) or (cursor and cursor.app)
        return not owner or owner in self._wiring.app_names
