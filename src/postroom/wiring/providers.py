"""Making provided values and finishing them, for one call or for the life of the app."""

import asyncio
import contextvars
import inspect
from collections.abc import Awaitable, Callable, Mapping
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
)
from dataclasses import dataclass
from typing import Any

from postroom.storage.drivers.kinds import HandleKind
from postroom.threads import Threads
from postroom.wiring.signatures import Signature

InThread = Callable[..., Awaitable[Any]]


@dataclass(frozen=True, slots=True, eq=False)
class Provider:
    """One call of Module.provide."""

    kind: Any
    factory: Signature
    scope: str


@dataclass(frozen=True, slots=True, eq=False)
class Constant:
    """An argument that is known at start-up."""

    value: object


@dataclass(frozen=True, slots=True, eq=False)
class Supplied:
    """An argument that the engine builds from the attempt, such as the Context."""

    kind: type
    build: Callable[[Any], object]


@dataclass(frozen=True, slots=True, eq=False)
class DatabaseHandle:
    """A database handle, of one of the kinds that the annotation `kind` names."""

    kind: Any
    kinds: tuple[HandleKind, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Provided:
    """An argument that a provider makes."""

    provider: Provider
    arguments: "Arguments"


Source = Constant | Supplied | DatabaseHandle | Provided
Values = dict[Source, Any]


@dataclass(frozen=True, slots=True)
class Arguments:
    """Where the arguments of a function come from."""

    positional: tuple[Source, ...]
    named: Mapping[str, Source]

    @property
    def sources(self) -> tuple[Source, ...]:
        return (*self.positional, *self.named.values())

    def call(self, function: Callable[..., Any], values: Values, *leading: Any) -> Any:
        named = {name: values[source] for name, source in self.named.items()}
        return function(*leading, *[values[source] for source in self.positional], **named)


def start(source: Provided, values: Values) -> Any:
    """Call the factory. What comes back is the value, or something that has yet to produce it."""
    factory = source.provider.factory
    made = source.arguments.call(factory.function, values)
    if inspect.isgenerator(made):
        return _Open(contextmanager(lambda: made)())
    if inspect.isasyncgen(made):
        return _OpenAsync(asynccontextmanager(lambda: made)())
    # A factory may already be decorated with contextmanager or asynccontextmanager.
    if factory.is_generator and isinstance(made, AbstractAsyncContextManager):
        return _OpenAsync(made)
    if factory.is_generator and isinstance(made, AbstractContextManager):
        return _Open(made)
    return made


@dataclass(frozen=True, slots=True)
class _Open:
    """A generator. It sees the handler's exception but cannot swallow it: that would commit a failure."""

    generator: AbstractContextManager[Any]

    def __enter__(self) -> Any:
        return self.generator.__enter__()

    def __exit__(self, *exception: Any) -> None:
        self.generator.__exit__(*exception)


@dataclass(frozen=True, slots=True)
class _OpenAsync:
    generator: AbstractAsyncContextManager[Any]

    async def __aenter__(self) -> Any:
        return await self.generator.__aenter__()

    async def __aexit__(self, *exception: Any) -> None:
        await self.generator.__aexit__(*exception)


async def make(source: Provided, values: Values, stack: AsyncExitStack, in_thread: InThread) -> Any:
    """The value of `source`, made from the event loop. `stack` finishes it."""
    factory = source.provider.factory
    if factory.is_async or factory.is_generator:  # calling these runs none of their code
        made = start(source, values)
    else:
        made = await in_thread(start, source, values)
    if not isinstance(made, _Open):
        return await _settle(made, stack)
    context = contextvars.copy_context()  # one for both halves, so that the second can reset a variable
    value = await in_thread(context.run, made.__enter__)

    async def finish(*exception: Any) -> None:
        await in_thread(context.run, made.__exit__, *exception)

    stack.push_async_exit(finish)
    return value


def make_here(
    source: Provided, values: Values, stack: ExitStack, outer: AsyncExitStack, loop: asyncio.AbstractEventLoop
) -> Any:
    """The value of `source`, made on this thread. `stack` finishes it."""
    made = start(source, values)
    if isinstance(made, _Open):
        return stack.enter_context(made)
    if isinstance(made, _OpenAsync) or inspect.iscoroutine(made):  # as from `lambda: connect(url)`
        return asyncio.run_coroutine_threadsafe(_settle(made, outer), loop).result()
    return made


async def _settle(made: Any, stack: AsyncExitStack) -> Any:
    if isinstance(made, _OpenAsync):
        return await stack.enter_async_context(made)
    return await made if inspect.iscoroutine(made) else made


class AppScope:
    """The values of scope="app", each made when it is first needed.

    Each lives in a task and a thread of its own. So it is opened and closed in one place, and
    neither the timeout nor the context variables of the attempt that asked first can reach it.
    """

    def __init__(self) -> None:
        self._context = contextvars.copy_context()
        self._values: dict[Provided, asyncio.Future[Any]] = {}
        self._making: set[asyncio.Task[None]] = set()
        self._made: list[tuple[asyncio.Task[None], asyncio.Event]] = []

    async def get(self, source: Provided, values: Values) -> Any:
        """The one value of `source`. Concurrent callers share its making, and its failure."""
        value = self._values.get(source)
        if value is None:
            value = self._values[source] = asyncio.get_running_loop().create_future()
            needed = {each: values[each] for each in source.arguments.sources}
            task = asyncio.create_task(self._hold(source, needed, value), context=self._context.copy())
            self._making.add(task)
            task.add_done_callback(self._making.discard)
        return value.result() if value.done() else await asyncio.shield(value)

    async def aclose(self) -> None:
        """Finish the values, newest first. One that raises does not stop the others."""
        unfinished = list(self._making)
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)
        for value in self._values.values():
            value.cancel()  # its task was cancelled before its first step
        self._values.clear()
        made, self._made = self._made, []
        async with AsyncExitStack() as stack:
            for task, closing in made:
                stack.push_async_callback(_release, task, closing)

    async def _hold(self, source: Provided, values: Values, value: asyncio.Future[Any]) -> None:
        threads = Threads(linger=None)

        def in_thread(function: Callable[..., Any], *args: Any) -> Awaitable[Any]:
            return asyncio.wrap_future(threads.submit(contextvars.copy_context().run, function, *args))

        async with AsyncExitStack() as stack:
            stack.callback(threads.close)
            try:
                value.set_result(await make(source, values, stack, in_thread))
            except BaseException as error:
                del self._values[source]
                value.set_exception(error)
                value.exception()  # all who asked may have timed out, which asyncio would log
                return
            task, closing = asyncio.current_task(), asyncio.Event()
            assert task is not None
            self._making.discard(task)
            self._made.append((task, closing))
            await closing.wait()


async def _release(task: asyncio.Task[None], closing: asyncio.Event) -> None:
    closing.set()
    await task
