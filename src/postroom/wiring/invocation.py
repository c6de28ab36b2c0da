"""Calling one function of the user's, with its arguments made before and finished after."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from postroom.context import Context

if TYPE_CHECKING:
    from postroom.engine.attempt import Attempt


if TYPE_CHECKING:
    from postroom.engine.attempt import Attempt


@dataclass(frozen=True, slots=True)
class Call:
    """What a behavior wraps: one attempt of one handler at one message. It is the first argument."""

    message: Any
    """The command or event; for an activity, the document."""
    handler: str
    """The handler's name; for a saga, that of the step, as in `"Checkout.paid"`."""
    context: Context
    """The same `Context` that the handler gets."""


Behavior = Callable[[Call, Callable[[], Awaitable[Any]]], Awaitable[Any]]
"""An `async def behavior(call, call_next)` that goes around an attempt. See `Module.behavior`."""


def through(
    behaviors: Sequence[Behavior], call: Call, innermost: Callable[[], Awaitable[Any]]
) -> Awaitable[Any]:
    """Run `innermost` inside `behaviors`, of which the first is outermost."""
    proceed = innermost
    for behavior in reversed(behaviors):
        proceed = partial(behavior, call, proceed)
    return proceed()


class Invocation:
    """A function, ready to be called: behaviors outermost, then providers, then the function."""

    def __init__(
        self,
        name: str,
        signature: Signature,
        arguments: Arguments,
        behaviors: Sequence[Behavior],
        context: Supplied | None,
        app_scope: AppScope,
    ) -> None:
        self._name = name
        self._function = signature.function
        self._is_async = signature.is_async
        self._arguments = arguments
        self._behaviors = tuple(behaviors)
        self._context = context if behaviors else None
        self._app_scope = app_scope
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
        self._lent = [each for each in sources if isinstance(each, DatabaseHandle)]
        asked = [each.kinds for each in self._lent]
        self.need = HandleNeed(name, "def" if blocking else "async def", asked) if asked else None
        self._direct = self._is_async and not (behaviors or provided or self._constants or arguments.named)
        self._direct &= len(self.supplied) == len(arguments.positional) <= 1

    def run(self, message: Any, attempt: Attempt) -> Awaitable[Any]:
        """Call a function whose one leading argument is the message."""
        return self.run_with((message,), message, attempt)

    def run_with(self, leading: tuple[Any, ...], message: Any, attempt: Attempt) -> Awaitable[Any]:
        """Call the function with `leading` as its first arguments. Behaviors see `message`."""
        if not self._direct:
            return self._run_with(leading, message, attempt)
        if self.supplied:
            return self._function(*leading, self.supplied[0].build(attempt))  # type: ignore[no-any-return]
        return self._function(*leading)  # type: ignore[no-any-return]

    async def _run_with(self, leading: tuple[Any, ...], message: Any, attempt: Attempt) -> Any:
        values = self._values(attempt)
        if self.need:
            return await self._borrow(leading, message, values, attempt)
        if not self._behaviors:
            return await self._provide(leading, values, attempt.in_thread)
        return await self._behave(
            message, values, lambda: self._provide(leading, values.copy(), attempt.in_thread)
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

    def _behave(
        self, message: Any, values: Values, innermost: Callable[[], Awaitable[Any]]
    ) -> Awaitable[Any]:
        context: Any = values[self._context] if self._context else None  # None only without behaviors
        call = Call(message, self._name, context)
        return through(self._behaviors, call, innermost)

    async def _borrow(self, leading: tuple[Any, ...], message: Any, values: Values, attempt: Attempt) -> Any:
        kind = self.need and self.need.kind(attempt.runtime.database.dialect)
        assert kind
        for source in self._on_loop:  # first, as such a factory may be slow or write through the bus
            if source.provider.scope == "app":
                values[source] = await self._app_scope.get(source, values)
        loan = await attempt.lender.lend(attempt, kind)
        call = partial(loan.call, partial(self._provide_with, leading, values))
        return await loan.around(lambda: self._behave(message, values, call))

    def _provide_with(
        self, leading: tuple[Any, ...], values: Values, handle: Any, in_thread: InThread
    ) -> Awaitable[Any]:
        return self._provide(leading, {**values, **dict.fromkeys(self._lent, handle)}, in_thread)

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


def final_checks(attempt: Attempt) -> list[Callable[[], None]]:
    """For `attempt.part`. One that raises fails the attempt, as if the user's function had."""
    return []


class CheckedInvocation(Invocation):
    async def run_with(self, leading: tuple[Any, ...], message: Any, attempt: Attempt) -> Any:
        result = await super().run_with(leading, message, attempt)
        for check in attempt.part(final_checks):
            check()
        return result
