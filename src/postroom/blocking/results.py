"""The blocking forms of what the bus returns: `async with` blocks, live streams and observables."""

from collections.abc import AsyncIterator, Callable, Generator
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from threading import Thread
from typing import Any, Generic, NoReturn, TypeVar

from reactivex import Observable, abc, operators
from reactivex.scheduler import EventLoopScheduler

from postroom.blocking.caller import BlockedThread
from postroom.model.errors import Unavailable

T = TypeVar("T")


class Block(Generic[T]):
    def __init__(self, block: AbstractAsyncContextManager[T], caller: BlockedThread) -> None:
        self._block = block
        self._caller = caller

    def __enter__(self) -> T:
        try:
            return self._caller.run(self._block.__aenter__)
        except BaseException:
            self._caller.release()
            raise

    def __exit__(self, *exception: Any) -> bool | None:
        try:
            return self._caller.run(lambda: self._block.__aexit__(*exception))
        finally:
            self._caller.release()


class Stream(Generator[T, None, None]):
    """It blocks until there is more, and ends when it or its bus is closed.

    Python's own generators cannot be closed while another thread waits in them, nor read after a Ctrl-C.
    """

    def __init__(self, stream: AsyncIterator[T], caller: BlockedThread) -> None:
        self._stream = stream
        self._caller = caller

    def send(self, value: None, /) -> T:
        try:  # a Caller of its own, as any thread may ask
            return BlockedThread(self._caller.connection).run(self._stream.__anext__)
        except (StopAsyncIteration, Unavailable):  # it waits out outages, so the bus has closed
            self._caller.release()
            raise StopIteration from None

    def throw(self, error: Any, /, *_: Any) -> NoReturn:
        self.close()
        raise error

    def close(self) -> None:
        """Ends the iteration, even for a thread that is waiting in it."""
        with suppress(Unavailable):
            BlockedThread(self._caller.connection).run(self._stream.aclose)  # type: ignore[attr-defined]
        self._caller.release()


def observed(source: Observable[T], caller: BlockedThread) -> Observable[T]:
    """Each subscriber is told on a thread of its own, where it may block and use the bus."""

    def subscribe(observer: abc.ObserverBase[T], _: object = None) -> abc.DisposableBase:
        scheduler = EventLoopScheduler(partial(_thread_for, caller), exit_if_empty=True)
        told = source.pipe(operators.observe_on(scheduler))

        async def begin() -> abc.DisposableBase:
            return told.subscribe(observer)

        return BlockedThread(caller.connection).run(begin)

    return Observable(subscribe)


def _thread_for(caller: BlockedThread, target: Callable[[], None]) -> Thread:
    """Through `caller`, a subscription keeps its connection open."""
    return Thread(target=target, name="postroom subscriber", daemon=True)
