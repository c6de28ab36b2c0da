"""What an event store needs of a back end."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from postroom.storage.rows import StoredMessage
from postroom.storage.units import NewMessage


class Mark(NamedTuple):
    """The last event of some commit in a stream."""

    version: int
    id: str


START = Mark(0, "")


class StreamPage(NamedTuple):
    """Consecutive events of one stream, in columns."""

    stream: str
    after: int  # the version before its first event
    types: Sequence[str]  # each is "<the version of its class> <name>"
    payloads: Sequence[str]
    end: Mark | None  # its last event, if it is known to end a commit; a stream's last page has one


class Snapshot(NamedTuple):
    """An aggregate's state as of `mark`. Only a class that `shape` fits may use it."""

    mark: Mark
    shape: str
    state: str


class Journal(Protocol):
    """Streams of events, numbered from 1 without gaps. Any method may raise Unavailable."""

    def read(self, marks: Mapping[str, Mark], until: int | None = None) -> AsyncGenerator[StreamPage, None]:
        """What follows each stream's mark, in pages of bounded size. A stream with no news needs no page.

        Pages past the version `until` are not needed. A journal that finds another event, or none, at a
        mark (the data was restored, say) gives that stream from its start, in one page at least.
        """

    async def append(self, messages: Sequence[NewMessage]) -> None:
        """One commit to one stream: all or none, once. Raises Stale if its first version is taken."""

    async def history(self, stream: str) -> Sequence[StoredMessage]:
        """All of a stream. Without a global order, `position` is None and `seq` is 0."""

    async def version_at(self, stream: str, moment: datetime) -> int | None:
        """The version before the first event that was created after `moment`, or None if none was."""

    async def read_snapshots(self, streams: Sequence[str]) -> Mapping[str, Snapshot]:
        """Those that it has. A journal may keep none."""

    async def write_snapshot(self, stream: str, snapshot: Snapshot) -> None:
        """Replaces the stream's snapshot. It is called in the background, and may fail."""
