"""Reading the log as it grows."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Self
from weakref import WeakSet

from reactivex import Observable, abc
from reactivex.disposable import Disposable

from postroom.engine.runtime import Runtime
from postroom.model.codec import codec_for
from postroom.model.envelope import Change
from postroom.model.errors import ConfigurationError, InvalidMessage, Unavailable
from postroom.model.messages import Event, stored_name, stored_names, subclasses
from postroom.storage.database import BUS_CLOSED
from postroom.storage.log import LogSnapshot, lost_position, read_extent, read_log, read_moment
from postroom.storage.rows import StoredMessage
from postroom.streams.tail import UNKNOWN_HEAD, LogCursor, LogTail
from postroom.wiring.catalog import qualified

# A reader that is catching up never has to wait, and would starve the loop's other tasks. So after running
# for so many seconds, it sleeps for so many.
_YIELD_AFTER = 0.02
_YIELD_FOR = 0.002

logger = logging.getLogger("postroom")


class EventSelection:
    """The events that a live stream wants, subclasses included. `handled` are the app's classes by name."""

    def __init__(self, kinds: Sequence[type], handled: Mapping[str, type]) -> None:
        named: dict[str, type] = {}
        for kind in kinds:
            if not (isinstance(kind, type) and issubclass(kind, Event)):
                raise ConfigurationError(
                    f"A live stream takes subclasses of Event, not {kind!r:.80}. Give each class as an "
                    "argument, and a position by name: bus.events(OrderPlaced, OrderPaid, cursor=0)."
                )
            if (other := named.setdefault(stored_name(kind), kind)) is not kind:
                raise ConfigurationError(
                    f"{qualified(other)} and {qualified(kind)} are both stored as {stored_name(kind)!r}. "
                    "Give one another name=."
                )
        self._kinds = kinds or [Event]
        self.key: Hashable = frozenset(self._kinds)
        self._handled = handled
        self._classes: dict[str, type] = {}

    def names(self) -> list[str] | None:
        """The stored names to read, or None for all. Not cached, since a subclass may be imported later."""
        if Event in self._kinds:
            return None
        self._find_classes()
        return list(self._classes)

    def change(self, stored: StoredMessage) -> Change:
        if stored.name not in self._classes:
            self._find_classes()
        where = f"The {stored.name} at position {stored.position}"
        hint = f"To go on without it, start again with cursor={stored.position}."
        if (cls := self._classes.get(stored.name)) is None:
            raise ConfigurationError(
                f"{where} has no event class in this process. Import the class, give a renamed one "
                f"aliases=[{stored.name!r}], or name the kinds that you want. {hint}"
            )
        try:
            event: Event = codec_for(cls).decode(stored.payload, stored.version)
        except InvalidMessage as error:
            raise InvalidMessage(f"{where} stops the stream. {error} {hint}") from error
        return Change(
            event,
            stored.stream_version,
            envelope=stored.envelope(),
            stream=stored.stream,
            position=stored.position,
        )

    def _find_classes(self) -> None:
        """Maps stored names to classes.

        Where several classes have a name, the order of preference is: the one asked for, the app's, one that
        has it as its name and not as an alias, the one defined last.
        """
        candidates = [
            (name, cls)
            for kind in self._kinds
            for cls in (kind, *subclasses(kind))
            for name in stored_names(cls)
            if cls is not Event
        ]
        self._classes = dict(sorted(candidates, key=lambda candidate: self._rank(*candidate)))

    def _rank(self, name: str, cls: type) -> tuple[bool, ...]:
        return cls in self._kinds, self._handled.get(name) is cls, stored_name(cls) == name


class LiveStream:
    """The iterator of `bus.events`. It holds one page and no other resource, so it needs no closing.

    It is not a generator, because a timeout around `anext` would end one.
    """

    def __init__(
        self,
        runtime: Runtime,
        tail: LogTail,
        selection: EventSelection,
        start: LogSnapshot,
    ) -> None:
        self._runtime = runtime
        self._tail = tail
        self._selection = selection
        self._start = start
        self._cursor = LogCursor(start.position, (start.position, None), UNKNOWN_HEAD, start.server)
        self._page: deque[StoredMessage] = deque()
        self._more = True
        self._lock = asyncio.Lock()
        self._waiting: asyncio.Future[None] | None = None
        self._yielded_at = time.monotonic()
        self._closed = False

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Change:
        self._runtime.require_own_loop()
        async with self._lock:
            while not self._closed:
                if time.monotonic() - self._yielded_at > _YIELD_AFTER:
                    await asyncio.sleep(_YIELD_FOR)
                    self._yielded_at = time.monotonic()
                elif self._page:
                    change = self._selection.change(self._page[0])
                    self._page.popleft()
                    return change
                else:
                    await (self._read() if self._more else self._wait())
        self._page.clear()
        raise StopAsyncIteration

    async def aclose(self) -> None:
        """Ends the iteration, even for a task that is waiting in it."""
        self._closed = True
        self._page.clear()
        if self._waiting and not self._waiting.done():
            self._waiting.set_result(None)

    async def _read(self) -> None:
        database, cursor = self._runtime.database, self._cursor
        try:
            extent = await read_extent(database, *cursor.seen)
            if cursor.is_lost(extent):
                raise lost_position(cursor.position, extent.intact_to or 0)
            page = await read_log(database, self._selection.names(), cursor.position, extent.head)
        except Unavailable:
            if not self._closed:
                await asyncio.sleep(database.timings.poll_interval)
            # From here the tail reports the outage, and waits it out.
            self._advance(cursor._replace(head=UNKNOWN_HEAD), (), False)
        else:
            self._advance(cursor.past(page, extent), page.events, page.more)

    def _advance(self, cursor: LogCursor, events: Sequence[StoredMessage], more: bool) -> None:
        if cursor.server != self._start.server:  # new messages may have the seqs that were to be left out
            self._start = self._start._replace(edges=[])
        self._page.extend(each for each in events if not self._start.had_committed(each.seq))
        self._cursor, self._more = cursor, more

    async def _wait(self) -> None:
        self._waiting = asyncio.get_running_loop().create_future()
        await self._tail.wait(self._waiting, self._selection, self._cursor, self._advance)
        self._selection.names()  # finds the classes that were defined during the wait
        self._yielded_at = time.monotonic()


class LiveStreams:
    """A bus's `events` and `observe`. All its streams share one tail of the log, and end when it closes."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._loop = asyncio.get_running_loop()
        self._tail = LogTail(runtime.database)
        self._streams: WeakSet[LiveStream] = WeakSet()
        self._subscriptions: dict[abc.ObserverBase[Change], asyncio.Task[None]] = {}
        self._closed = False
        runtime.closing.push_async_callback(self._close)

    def events(self, kinds: Sequence[type], cursor: int | None) -> LiveStream:
        return self._opener(kinds, cursor)()

    def observe(self, kinds: Sequence[type], cursor: int | None) -> Observable[Change]:
        return Observable(partial(self._subscribe, self._opener(kinds, cursor)))

    def _opener(self, kinds: Sequence[type], cursor: int | None) -> Callable[[], LiveStream]:
        """Returns a function that opens the stream. Its start is fixed now, however late or often that is."""
        self._runtime.require_own_loop()
        selection = EventSelection(kinds, self._runtime.wiring.types)
        if cursor is not None and (type(cursor) is not int or cursor < 0):
            raise InvalidMessage(
                f"cursor must be a change's position, 0 for the start or None for now, not {cursor!r:.80}."
            )
        if self._closed:
            raise Unavailable(BUS_CLOSED)
        start = read_moment(self._runtime.database) if cursor is None else LogSnapshot(cursor, "", [])

        def open() -> LiveStream:
            stream = LiveStream(self._runtime, self._tail, selection, start)
            self._streams.add(stream)
            return stream

        return open

    def _subscribe(
        self,
        open: Callable[[], LiveStream],
        observer: abc.ObserverBase[Change],
        scheduler: abc.SchedulerBase | None = None,
    ) -> Disposable:
        """Starts a task that feeds the observer.

        It goes through the loop, since Rx may call from any thread.
        """
        if self._closed:
            raise Unavailable(BUS_CLOSED)

        def start() -> None:
            if self._closed:
                observer.on_completed()
                return
            self._subscriptions[observer] = task = asyncio.create_task(
                _notify(open(), observer), name="postroom observer"
            )
            task.add_done_callback(partial(self._end, observer))

        def stop() -> None:
            if task := self._subscriptions.get(observer):
                task.cancel()

        def dispose() -> None:
            with suppress(RuntimeError):  # the loop is closed
                self._loop.call_soon_threadsafe(stop)

        self._loop.call_soon_threadsafe(start)
        return Disposable(dispose)

    def _end(self, observer: abc.ObserverBase[Change], task: asyncio.Task[None]) -> None:
        """Tells the observer that its task has ended. A disposed observer ignores that."""
        del self._subscriptions[observer]
        try:
            if not task.cancelled() and isinstance(error := task.exception(), Exception):
                observer.on_error(error)
            else:
                observer.on_completed()
        except Exception:
            logger.exception("A subscription to bus.observe has ended with an error that nothing handles")

    async def _close(self) -> None:
        self._closed = True
        for stream in list(self._streams):
            await stream.aclose()
        subscriptions = list(self._subscriptions.values())
        for task in subscriptions:
            task.cancel()
        await asyncio.gather(*subscriptions, self._tail.close(), return_exceptions=True)


async def _notify(stream: LiveStream, observer: abc.ObserverBase[Change]) -> None:
    async for change in stream:
        observer.on_next(change)
        await asyncio.sleep(0)  # lets a disposal take effect
