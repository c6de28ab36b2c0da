"""Reads the end of the log once for all the live streams that have caught up with it."""

import asyncio
import contextvars
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, Protocol

from postroom.model.errors import Unavailable
from postroom.storage.database import Database
from postroom.storage.log import LogExtent, LogPage, LogWatcher, read_extent, read_log
from postroom.storage.rows import StoredMessage

# In place of the log's head, for a reader that has more to read or whose last read failed.
UNKNOWN_HEAD = -1


class LogCursor(NamedTuple):
    """How far a reader has come."""

    position: int
    # The end of the log at the last read, with its message's id. Each read checks that it is still there.
    seen: tuple[int, str | None]
    head: int  # the reader has nothing to read while the log ends here
    server: str  # as in a LogExtent

    def is_lost(self, extent: LogExtent) -> bool:
        return extent.intact_to is not None and extent.intact_to < self.position

    def past(self, page: LogPage, extent: LogExtent) -> "LogCursor":
        seen = (extent.head, extent.head_id) if extent.head >= self.position else self.seen
        return LogCursor(page.position, seen, UNKNOWN_HEAD if page.more else extent.head, extent.server)


class Selection(Protocol):
    key: Hashable  # equal for those that want the same events

    def names(self) -> list[str] | None: ...


# Moves a reader on, with the events up to there, and tells it whether to read by itself next.
Advance = Callable[[LogCursor, Sequence[StoredMessage], bool], None]


class _Group:
    """The readers that want the same events, from the same cursor."""

    def __init__(self, selection: Selection, cursor: LogCursor) -> None:
        self.selection = selection
        self.cursor = cursor
        self.readers: dict[asyncio.Future[None], Advance] = {}

    @property
    def key(self) -> Hashable:
        return self.selection.key, self.cursor


class LogTail:
    """Keeps waiting readers in groups. A commit costs the same few queries however many wait.

    A group that wants none of the new events moves on as one, and its readers do not wake.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._watcher = LogWatcher(database)
        self._groups: dict[Hashable, _Group] = {}
        self._group_of: dict[asyncio.Future[None], _Group] = {}
        self._following: asyncio.Task[None] | None = None
        self._head = UNKNOWN_HEAD
        self._moving: asyncio.Future[None] | None = None  # done once the log ends elsewhere than at `_head`

    async def wait(
        self, woken: asyncio.Future[None], selection: Selection, cursor: LogCursor, advance: Advance
    ) -> None:
        """Waits until `advance` has been given something to do, or the caller completes `woken` itself.

        However the wait ends, the reader is left as far on as its group has come.
        """
        group = _Group(selection, cursor)
        group = self._group_of[woken] = self._groups.setdefault(group.key, group)
        group.readers[woken] = advance
        if self._following is None:
            self._following = asyncio.create_task(
                self._follow(), name="postroom live streams", context=contextvars.Context()
            )
        elif self._head not in (UNKNOWN_HEAD, cursor.head):
            self._interrupt()
        try:
            await woken
        finally:
            if left := self._group_of.pop(woken, None):
                del left.readers[woken]
                advance(left.cursor, (), False)
                if not left.readers:
                    del self._groups[left.key]
                if not self._groups:
                    self._interrupt()

    async def close(self) -> None:
        if following := self._following:
            following.cancel()
            await asyncio.wait([following])
        await self._watcher.close()

    def _interrupt(self) -> None:
        if self._moving and not self._moving.done():
            self._moving.set_result(None)

    async def _follow(self) -> None:
        is_down = False
        try:
            while self._groups:
                heads = {group.cursor.head for group in self._groups.values()}
                self._head = UNKNOWN_HEAD if is_down or len(heads) > 1 else heads.pop()
                self._moving = self._watcher.moving_from(self._head)
                await self._moving
                try:
                    await self._read()
                    is_down = False
                except Unavailable:  # from here the watcher reports the outage, and waits it out
                    is_down = True
                    await asyncio.sleep(self._database.timings.poll_interval)
        except Exception as error:
            for woken in self._group_of:
                if not woken.done():
                    woken.set_exception(error)
        finally:
            self._following = None

    async def _read(self) -> None:
        """Reads on from each cursor. All stop at the same head, so that they are one cursor next time."""
        by_cursor: dict[LogCursor, list[_Group]] = defaultdict(list)
        for group in self._groups.values():
            by_cursor[group.cursor].append(group)
        end: LogExtent | None = None
        moves: list[tuple[_Group, LogCursor]] = []
        try:
            for cursor, groups in by_cursor.items():
                extent = await read_extent(self._database, *cursor.seen)
                if cursor.is_lost(extent):  # each reader finds that out, and raises its own error
                    for group in groups:
                        self._wake(group, cursor, (), True)
                    continue
                if end is None or end.server != extent.server or end.head > extent.head:
                    end = extent
                wanted = [group.selection.names() for group in groups]
                names = None if None in wanted else {name for each in wanted for name in each or ()}
                page = await read_log(self._database, names, cursor.position, end.head)
                reached = cursor.past(page, end)
                for group, own in zip(groups, wanted, strict=True):
                    if events := _named(page.events, own):
                        self._wake(group, reached, events, page.more)
                    else:
                        moves.append((group, reached))
        finally:
            # Only now, since a group that another has joined must not be moved or woken a second time.
            self._move(moves)

    def _wake(self, group: _Group, cursor: LogCursor, events: Sequence[StoredMessage], more: bool) -> None:
        if group.readers:
            del self._groups[group.key]
        readers, group.readers = group.readers, {}
        for woken, advance in readers.items():
            del self._group_of[woken]
            advance(cursor, events, more)
            if not woken.done():
                woken.set_result(None)

    def _move(self, moves: list[tuple[_Group, LogCursor]]) -> None:
        """Gives groups their new cursors, and merges those that meet."""
        moves = [(group, cursor) for group, cursor in moves if group.readers]
        for group, _ in moves:
            del self._groups[group.key]
        for group, cursor in moves:
            group.cursor = cursor
            if (other := self._groups.setdefault(group.key, group)) is not group:
                smaller, larger = sorted((group, other), key=lambda each: len(each.readers))
                larger.readers.update(smaller.readers)
                self._group_of.update(dict.fromkeys(smaller.readers, larger))
                self._groups[larger.key] = larger


def _named(events: list[StoredMessage], names: list[str] | None) -> list[StoredMessage]:
    if names is None or not events:
        return events
    wanted = set(names)
    return [each for each in events if each.name in wanted]
