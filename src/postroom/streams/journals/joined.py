"""The journal inside a caller's transaction."""

from collections.abc import Sequence

from pydantic_core import to_json

from postroom.engine.runtime import Runtime
from postroom.storage.joining.drivers import Handle
from postroom.storage.rows import Row
from postroom.storage.units import NewMessage, Unit
from postroom.streams.journals.bus import BusJournal
from postroom.streams.journals.database import SQL, DatabaseJournal, Range

_PAGE_WIDTH = 4


class JoinedJournal(DatabaseJournal):
    """Events are as the caller's transaction sees them. Snapshots are the committed ones."""

    def __init__(self, runtime: Runtime, own: BusJournal, handle: Handle) -> None:
        super().__init__(runtime.database, runtime.committer)
        runtime.require_own_loop()
        self._transactions = runtime.transactions
        self._own = own
        self._handle = handle

    async def append(self, messages: Sequence[NewMessage]) -> None:
        await self._transactions.commit(self._handle, Unit(list(messages)))

    async def _fetch(self, ranges: Sequence[Range]) -> list[Row]:
        await self._own.check()
        wanted = to_json(ranges).decode()
        return await self._transactions.fetch(self._handle, SQL["pages"], _PAGE_WIDTH, ranges=wanted)
