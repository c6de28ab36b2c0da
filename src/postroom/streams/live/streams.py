"""The live streams of one bus."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from weakref import WeakSet

from reactivex import Observable, abc
from reactivex.disposable import Disposable

from postroom.engine.runtime import Runtime
from postroom.model.change import Change
from postroom.model.errors import InvalidMessage, Unavailable
from postroom.storage.database import BUS_CLOSED
from postroom.storage.tail import LogSnapshot, LogWatcher, read_moment
from postroom.streams.live.selection import Selection
from postroom.streams.live.stream import LiveStream

logger = logging.getLogger("postroom")


class LiveStreams:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._loop = asyncio.get_running_loop()
        self._tail = LogWatcher(runtime.database)
        self._streams: WeakSet[LiveStream] = WeakSet()
        self._feeds: dict[abc.ObserverBase[Change], asyncio.Task[None]] = {}
        self._closed = False
        runtime.closing.push_async_callback(self._close)

    def events(self, kinds: Sequence[type], cursor: int | None) -> LiveStream:
        return self._opener(kinds, cursor)()

    def observe(self, kinds: Sequence[type], cursor: int | None) -> Observable[Change]:
        return Observable(partial(self._subscribe, self._opener(kinds, cursor)))

    def _opener(self, kinds: Sequence[type], cursor: int | None) -> Callable[[], LiveStream]:
        """Fixes the start now, whenever and however often the stream is then opened."""
        self._runtime.require_own_loop()
        wanted = Selection(kinds, self._runtime.wiring.types)
        if cursor is not None and (type(cursor) is not int or cursor < 0):
            raise InvalidMessage(
                f"cursor must be a change's position, 0 for the start or None for now, not {cursor!r:.80}."
            )
        if self._closed:
            raise Unavailable(BUS_CLOSED)
        start = read_moment(self._runtime.database) if cursor is None else LogSnapshot(cursor, [])

        def open() -> LiveStream:
            stream = LiveStream(self._runtime, self._tail, wanted, start, unchecked=bool(cursor))
            self._streams.add(stream)
            return stream

        return open

    def _subscribe(
        self,
        open: Callable[[], LiveStream],
        observer: abc.ObserverBase[Change],
        scheduler: abc.SchedulerBase | None = None,
    ) -> Disposable:
        """Rx may subscribe and dispose on any thread."""
        if self._closed:
            raise Unavailable(BUS_CLOSED)

        def start() -> None:
            if self._closed:
                observer.on_completed()
                return
            self._feeds[observer] = task = asyncio.create_task(
                _feed(open(), observer), name="postroom observer"
            )
            task.add_done_callback(partial(self._end, observer))

        def stop() -> None:
            if task := self._feeds.get(observer):
                task.cancel()

        def dispose() -> None:
            with suppress(RuntimeError):  # the loop is closed
                self._loop.call_soon_threadsafe(stop)

        self._loop.call_soon_threadsafe(start)
        return Disposable(dispose)

    def _end(self, observer: abc.ObserverBase[Change], task: asyncio.Task[None]) -> None:
        """A disposed observer ignores both endings."""
        del self._feeds[observer]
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
        feeds = list(self._feeds.values())
        for task in feeds:
            task.cancel()
        await asyncio.gather(*feeds, self._tail.close(), return_exceptions=True)


async def _feed(stream: LiveStream, observer: abc.ObserverBase[Change]) -> None:
    async for change in stream:
        observer.on_next(change)
        await asyncio.sleep(0)  # lets a disposal take effect
