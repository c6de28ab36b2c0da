"""Derives a class's blocking methods, and the blocking forms of their results, from an async class."""

import functools
import inspect
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager, suppress
from functools import partial
from threading import Thread
from types import GenericAlias
from typing import Any, Generic, NoReturn, TypeVar, get_args, get_origin

from reactivex import Observable, abc, operators
from reactivex.scheduler import EventLoopScheduler

from postroom.blocking.connection import SyncConnection
from postroom.blocking.thread import BlockedThread
from postroom.model.errors import Unavailable
from postroom.model.messages import Message
from postroom.storage.drivers.adapter import calling_thread
from postroom.wiring.signatures import alternatives

T = TypeVar("T")


class BlockingContextManager(Generic[T]):
    """An `async with` block as a `with` block. It keeps the bus open until it ends."""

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


class BlockingIterator(Generator[T, None, None]):
    """An async iterator as a blocking one. It ends when it or its bus is closed.

    It is not a real generator, which cannot be closed while another thread waits in it, nor read after a
    Ctrl-C.
    """

    def __init__(self, stream: AsyncIterator[T], caller: BlockedThread) -> None:
        self._stream = stream
        self._caller = caller

    def send(self, value: None, /) -> T:
        try:  # a new BlockedThread, since any thread may iterate
            return BlockedThread(self._caller.bus_thread).run(self._stream.__anext__)
        # The stream waits out outages, so Unavailable means that the bus has closed.
        except (StopAsyncIteration, Unavailable):
            self._caller.release()
            raise StopIteration from None

    def throw(self, error: Any, /, *_: Any) -> NoReturn:
        self.close()
        raise error

    def close(self) -> None:
        """Ends the iteration, even for a thread that is waiting in it."""
        with suppress(Unavailable):
            BlockedThread(self._caller.bus_thread).run(self._stream.aclose)  # type: ignore[attr-defined]
        self._caller.release()


def blocking_observable(source: Observable[T], caller: BlockedThread) -> Observable[T]:
    """`source`, with each subscriber notified on its own thread, where it may block and use the bus."""

    def subscribe(observer: abc.ObserverBase[T], _: object = None) -> abc.DisposableBase:
        scheduler = EventLoopScheduler(partial(_thread_for, caller), exit_if_empty=True)
        scheduled = source.pipe(operators.observe_on(scheduler))

        async def begin() -> abc.DisposableBase:
            return scheduled.subscribe(observer)

        return BlockedThread(caller.bus_thread).run(begin)

    return Observable(subscribe)


def _thread_for(caller: BlockedThread, target: Callable[[], None]) -> Thread:
    """Makes a subscriber's thread. `caller` is passed only to keep it alive, which keeps the bus open."""
    return Thread(target=target, name="postroom subscriber", daemon=True)


class Derived:
    """`class B(Derived, of=A)` gets each public method of A that it does not define itself."""

    def __init__(self, connection: SyncConnection, part: str | None = None) -> None:
        self._connection = connection
        self._part = part

    def __init_subclass__(cls, of: type | None = None) -> None:
        for name, function in vars(of).items() if of else ():
            if inspect.isfunction(function) and not name.startswith("_") and name not in vars(cls):
                method = _blocking(function)
                method.__module__, method.__qualname__ = cls.__module__, f"{cls.__qualname__}.{name}"
                setattr(cls, name, method)


def _blocking(function: Callable[..., Any]) -> Callable[..., Any]:
    """The blocking form of one async method."""
    signature = inspect.signature(function)
    adapters = {
        name: adapt
        for name, parameter in signature.parameters.items()
        for kind, adapt in ((Callable, _on_calling_thread), (Iterable, _materialized))
        if any(get_origin(each) is kind for each in alternatives(parameter.annotation))
        # A function that a name can stand for, such as a workflow, is only identified and never called.
        and not (kind is Callable and str in alternatives(parameter.annotation))
    }
    can_join = "using" in signature.parameters

    @functools.wraps(function, assigned=("__name__", "__doc__"))
    def method(self: Derived, /, *args: Any, **options: Any) -> Any:
        if adapters:
            bound = signature.bind(self, *args, **options)
            for name in adapters.keys() & bound.arguments.keys():
                bound.arguments[name] = adapters[name](bound.arguments[name])
            args, options = bound.args[1:], bound.kwargs
        transaction = options.get("using") if can_join else None
        if transaction is None:
            name = f"{self._part}.{function.__name__}" if self._part else function.__name__
            transaction = self._connection.open_transaction(name, can_join)
        if can_join:
            options["using"] = transaction
        caller, bus = self._connection.caller(
            using=options.get("using"), in_transaction=transaction is not None
        )
        caller.owner = self._connection

        async def call() -> Any:
            target = getattr(bus, self._part) if self._part else bus
            result = getattr(target, function.__name__)(*args, **options)
            return await result if inspect.iscoroutinefunction(function) else result

        wrapper: object = None
        try:
            result = caller.run(call)
            # Only a plain method's result is wrapped: an awaited one is data, and may be the user's.
            if not inspect.iscoroutinefunction(function):
                if isinstance(result, AbstractAsyncContextManager):
                    result = wrapper = BlockingContextManager(result, caller)
                elif isinstance(result, AsyncIterator):
                    result = wrapper = BlockingIterator(result, caller)
                elif isinstance(result, Observable):
                    result = wrapper = blocking_observable(result, caller)
            return result
        finally:
            if wrapper is None:
                caller.release()

    vars(method)["__signature__"] = signature.replace(return_annotation=_returns(function, signature))
    return method


def _returns(function: Callable[..., Any], signature: inspect.Signature) -> Any:
    """The annotation of the blocking form, for `help`."""
    returns = signature.return_annotation
    origin = get_origin(returns)
    if origin is AbstractAsyncContextManager or inspect.isasyncgenfunction(
        getattr(function, "__wrapped__", None)
    ):
        return GenericAlias(AbstractContextManager, get_args(returns)[0])
    return GenericAlias(Generator, (*get_args(returns), None, None)) if origin is AsyncIterator else returns


def _on_calling_thread(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a user's callback so that it runs on the thread that made the call, and not on the loop."""

    async def call(*args: Any) -> Any:
        result = await calling_thread.get()(lambda: callback(*args))
        return await result if inspect.isawaitable(result) else result

    return call


def _materialized(value: object) -> object:
    """Reads a lazy iterable into a list, so that a generator or an ORM query runs on the calling thread.

    Anything else is passed on as it is, for the method to accept or refuse.
    """
    is_lazy = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Message | set)
    return list(value) if is_lazy else value  # type: ignore[call-overload]
