"""The journal of a bus, which must not take one partition of a store for the whole."""

from collections.abc import Sequence

from postroom.storage.rows import Row, StoredMessage
from postroom.streams.journals.database import DatabaseJournal, Range
from postroom.streams.manifest import require_alone


class BusJournal(DatabaseJournal):
    """It checks at the first read, which every save follows, so a bus without aggregates pays nothing."""

    _is_checked = False

    async def history(self, stream: str) -> Sequence[StoredMessage]:
        await self.check()
        return await super().history(stream)

    async def check(self) -> None:
        if not self._is_checked:
            self._reads.require_own_loop()
            await require_alone(self._database)
            self._is_checked = True

    async def _read_ranges(self, ranges: list[Range]) -> list[Row]:
        await self.check()
        return await super()._read_ranges(ranges)
