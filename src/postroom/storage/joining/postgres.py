"""Joins a transaction on PostgreSQL."""

import asyncio
import contextvars
import json
import time
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from postroom.model.errors import PostroomError
from postroom.storage.database import Database
from postroom.storage.joining.drivers import DriverConnection
from postroom.storage.joining.joiner import another_database
from postroom.storage.postgres.commit import decode_reply, encode_batch
from postroom.storage.queries import Query, load_queries
from postroom.storage.signals import Wakeup
from postroom.storage.units import Unit

SQL = load_queries(__name__)

# Seconds between looks at open transactions, and until one is left to the workers' own polling.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.003, 0.05
_WATCHED_FOR = 60.0


class PostgresJoiner:
    """A NOTIFY in the caller's transaction would hold a server-wide lock while that commits.

    So the bus looks for the transaction's end on a connection of its own, and wakes the workers then.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._identity: list[Any] | None = None
        self._verified: WeakSet[Any] = WeakSet()
        self._open: dict[str, float] = {}  # transaction ids, and when each last sent
        self._bell = Wakeup()
        self._watcher: asyncio.Task[None] | None = None

    async def verify(self, link: DriverConnection) -> None:
        if link.connection in self._verified:
            return
        theirs = json.loads(await _value(link, SQL["identity"].postgres, {}))
        if theirs != self._identity:  # the server may have restarted
            self._identity = ours = json.loads((await self._database.fetch(SQL["identity"]))[0][0])
            if theirs != ours:
                where = "" if theirs[1] == ours[1] else " on another server"
                raise another_database(f"the database {theirs[0]!r}{where}", repr(ours[0]))
        self._verified.add(link.connection)

    async def read(
        self, link: DriverConnection, query: Query, columns: str, parameters: dict[str, Any]
    ) -> str:
        sql = SQL["as_json"].postgres.format(columns=columns, query=query.postgres)
        return await _value(link, sql, parameters)

    async def commit(self, link: DriverConnection, unit: Unit) -> frozenset[str]:
        batch = encode_batch([unit], self._database.virtual_now())
        verdict, transaction = json.loads(await _value(link, SQL["commit"].postgres, {"batch": batch}))
        duplicates = decode_reply(verdict).duplicates
        self._open[transaction] = time.monotonic()
        self._bell.ring()
        if self._watcher is None:
            self._watcher = asyncio.create_task(
                self._watch(), name="postroom transactions", context=contextvars.Context()
            )
        return duplicates

    async def aclose(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            await asyncio.wait([self._watcher])
            self._database.announce()  # for a sender that commits and leaves

    async def _watch(self) -> None:
        try:
            while self._open:
                await asyncio.sleep(_SHORTEST_PAUSE)
                with suppress(PostroomError):
                    if ended := await self._database.fetch(SQL["ended"], ids=list(self._open)):
                        for (id,) in ended:
                            del self._open[id]
                        self._database.announce()
                now = time.monotonic()
                self._open = {id: sent for id, sent in self._open.items() if now - sent < _WATCHED_FOR}
                if self._open:  # the longer a transaction has lasted, the less a delay matters
                    await self._bell.wait(min((now - max(self._open.values())) / 4, _LONGEST_PAUSE))
        finally:
            self._watcher = None


async def _value(link: DriverConnection, sql: str, parameters: dict[str, Any]) -> str:
    value: str = (await link.run(lambda: link.execute(sql, parameters)))[0][0]
    return value
