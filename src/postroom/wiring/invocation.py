"""Calling one function of the user's, with its arguments made before and finished after."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from typing import Any, Protocol

from postroom.storage.drivers.kinds import HandleNeed
from postroom.wiring.providers import (
    AppScope,
    Arguments,
    Constant,
    DatabaseHandle,
    InThread,
    Provided,
    Source,
    Supplied,
    Values,
    make,
    make_here,
)
from postroom.wiring.signatures import Signature

# The user's behavior. Its first argument is the public `Call`, which the layers above define and make.
AnyBehavior = Callable[[Any, Callable[[], Awaitable[Any]]], Awaitable[Any]]
NewCall = Callable[[Any, str, Any], object]  # from the message, the handler's name and the Context


class CallTransaction(Protocol):
    """The transaction of a function that has a database handle."""

    async def call(self, function: Callable[[Any, InThread], Awaitable[Any]], ends_in_thread: bool) -> Any:
        """Runs `function(handle, in_thread)` in a new transaction, which stays open if it returns.

        With `ends_in_thread`, all its user code is in one call of `in_thread`.
        """

    async def around(self, behaviors: Callable[[], Awaitable[Any]]) -> Any:
        """Runs the behaviors that make those calls, and raises any fault that they swallowed."""


class CallScope(Protocol):
    """What a call needs of the attempt that it is part of. The Context is built from it too."""

    start_check: Callable[[], Awaitable[None]] | None  # awaited last before any code of the user's

    async def in_thread(self, function: Callable[..., Any], *args: Any) -> Any: ...

    async def reserve_transaction(self, need: HandleNeed) -> CallTransaction: ...


class Invocation:
    """A function, ready to be called: behaviors outermost, then providers, then the function."""

    def __init__(
        self,
        name: str,
        signature: Signature,
        arguments: Arguments,
        behaviors: Sequence[AnyBehavior],
        context: Supplied | None,
        app_scope: AppScope,
        new_call: NewCall,
    ) -> None:
        self._name = name
        self._function = signature.function
        self._is_async = signature.is_async
        self._arguments = arguments
        self._behaviors = tuple(behaviors)
        self._context = context if behaviors else None
        self._app_scope = app_scope
        self._new_call = new_call
        sources = _needed([*arguments.sources, *([self._context] if self._context else [])])
        self._constants: Values = {each: each.value for each in sources if isinstance(each, Constant)}
        self.supplied = [each for each in sources if isinstance(each, Supplied)]
        provided = [each for each in sources if isinstance(each, Provided)]
        # A `def` function shares its thread with its `def` factories, since what they make may be
        # bound to it. Those that an async factory needs have to be made beforehand.
        blocking = not (signature.is_async or signature.wraps_async)
        early = _needed(each for each in provided if not blocking or _needs_loop(each))
        self._on_loop = [each for each in provided if each in early]
        self._on_thread = [each for each in provided if each not in early]
        self._ends_in_thread = blocking and all(each.provider.scope == "app" for each in provided)
        self._handles = [each for each in sources if isinstance(each, DatabaseHandle)]
        asked = [each.kinds for each in self._handles]
        self.need = HandleNeed(name, "def" if blocking else "async def", asked) if asked else None
        # An async function that takes at most the Context is called with no wrapping coroutine.
        self._direct = self._is_async and not (behaviors or provided or self._constants or arguments.named)
        self._direct &= len(self.supplied) == len(arguments.positional) <= 1

    def run(self, message: Any, scope: CallScope) -> Awaitable[Any]:
        """Call a function whose one leading argument is the message."""
        return self.run_with((message,), message, scope)

    def run_with(self, leading: tuple[Any, ...], message: Any, scope: CallScope) -> Awaitable[Any]:
        """Call the function with `leading` as its first arguments. Behaviors see `message`."""
        if not self._direct or scope.start_check:
            return self._run_with(leading, message, scope)
        if self.supplied:
            return self._function(*leading, self.supplied[0].build(scope))  # type: ignore[no-any-return]
        return self._function(*leading)  # type: ignore[no-any-return]

    async def _run_with(self, leading: tuple[Any, ...], message: Any, scope: CallScope) -> Any:
        values = self._values(scope)
        if self.need:
            return await self._run_in_transaction(leading, message, values, scope)
        if scope.start_check:
            await scope.start_check()
        if not self._behaviors:
            return await self._provide(leading, values, scope.in_thread)
        return await self._through_behaviors(
            message, values, lambda: self._provide(leading, values.copy(), scope.in_thread)
        )

    def run_outside_delivery(
        self, leading: tuple[Any, ...], subject: object, handle: Any, in_thread: InThread
    ) -> Awaitable[Any]:
        """Call the function in the caller's transaction. Supplied values are built from `subject`."""
        return self._provide_with(leading, self._values(subject), handle, in_thread)

    def _values(self, subject: object) -> Values:
        values = self._constants.copy()
        for source in self.supplied:
            values[source] = source.build(subject)
        return values

    def _through_behaviors(
        self, message: Any, values: Values, innermost: Callable[[], Awaitable[Any]]
    ) -> Awaitable[Any]:
        context: Any = values[self._context] if self._context else None  # None only without behaviors
        call, proceed = self._new_call(message, self._name, context), innermost
        for behavior in reversed(self._behaviors):
            proceed = partial(behavior, call, proceed)
        return proceed()

    async def _run_in_transaction(
        self, leading: tuple[Any, ...], message: Any, values: Values, scope: CallScope
    ) -> Any:
        assert self.need
        # App-scoped values are made before the transaction, as their factories may be slow or use the bus.
        for source in self._on_loop:
            if source.provider.scope == "app":
                values[source] = await self._app_scope.get(source, values)
        transaction = await scope.reserve_transaction(self.need)
        if scope.start_check:
            await scope.start_check()
        call = partial(transaction.call, partial(self._provide_with, leading, values), self._ends_in_thread)
        return await transaction.around(lambda: self._through_behaviors(message, values, call))

    def _provide_with(
        self, leading: tuple[Any, ...], values: Values, handle: Any, in_thread: InThread
    ) -> Awaitable[Any]:
        return self._provide(leading, {**values, **dict.fromkeys(self._handles, handle)}, in_thread)

    async def _provide(self, leading: tuple[Any, ...], values: Values, in_thread: InThread) -> Any:
        async with AsyncExitStack() as stack:
            for source in self._on_loop:
                if source.provider.scope == "app":
                    values[source] = await self._app_scope.get(source, values)
                else:
                    values[source] = await make(source, values, stack, in_thread)
            if self._is_async:
                return await self._arguments.call(self._function, values, *leading)
            loop = asyncio.get_running_loop()
            result = await in_thread(self._call_here, leading, values, stack, loop)
            # An `async def` behind a plain decorator has not run yet.
            return await result if inspect.iscoroutine(result) else result

    def _call_here(
        self, leading: tuple[Any, ...], values: Values, outer: AsyncExitStack, loop: asyncio.AbstractEventLoop
    ) -> Any:
        with ExitStack() as stack:
            for source in self._on_thread:
                values[source] = make_here(source, values, stack, outer, loop)
            return self._arguments.call(self._function, values, *leading)


def _needs_loop(source: Provided) -> bool:
    factory = source.provider.factory
    return source.provider.scope == "app" or factory.is_async or factory.wraps_async


def _needed(sources: Iterable[Source]) -> dict[Source, None]:
    """`sources` and all that they need, each after what it needs."""
    found: dict[Source, None] = {}

    def visit(source: Source) -> None:
        if source not in found:
            for each in source.arguments.sources if isinstance(source, Provided) else ():
                visit(each)
            found[source] = None

    for source in sources:
        visit(source)
    return found
