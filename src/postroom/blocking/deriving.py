"""Derives a class's blocking methods from those of an async class."""

import functools
import inspect
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from types import GenericAlias
from typing import Any, get_args, get_origin

from reactivex import Observable

from postroom.blocking.link import SyncConnection
from postroom.blocking.results import Block, Stream, observed
from postroom.model.messages import Message
from postroom.storage.joining.threads import calling_thread


class Derived:
    """`class B(Derived, of=A)` gets each public method of A that it does not define itself."""

    def __init__(self, link: SyncConnection, part: str | None = None) -> None:
        self._link = link
        self._part = part

    def __init_subclass__(cls, of: type | None = None) -> None:
        for name, function in vars(of).items() if of else ():
            if inspect.isfunction(function) and not name.startswith("_") and name not in vars(cls):
                method = _blocking(function)
                method.__module__, method.__qualname__ = cls.__module__, f"{cls.__qualname__}.{name}"
                setattr(cls, name, method)


def _blocking(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)
    adapters = {
        name: adapt
        for name, parameter in signature.parameters.items()
        for kind, adapt in (("Callable[", _on_calling_thread), ("Iterable[", _listed))
        if kind in str(parameter.annotation)
    }

    @functools.wraps(function, assigned=("__name__", "__doc__"))
    def method(self: Derived, /, *args: Any, **options: Any) -> Any:
        if adapters:
            bound = signature.bind(self, *args, **options)
            for name in adapters.keys() & bound.arguments.keys():
                bound.arguments[name] = adapters[name](bound.arguments[name])
            args, options = bound.args[1:], bound.kwargs
        caller, bus = self._link.caller(using=options.get("using"))
        caller.owner = self._link

        async def call() -> Any:
            target = getattr(bus, self._part) if self._part else bus
            result = getattr(target, function.__name__)(*args, **options)
            return await result if inspect.iscoroutinefunction(function) else result

        lasting: object = None
        try:
            result = caller.run(call)
            if not inspect.iscoroutinefunction(function):  # what is awaited is data, and may be the user's
                if isinstance(result, AbstractAsyncContextManager):
                    result = lasting = Block(result, caller)
                elif isinstance(result, AsyncIterator):
                    result = lasting = Stream(result, caller)
                elif isinstance(result, Observable):
                    result = lasting = observed(result, caller)
            return result
        finally:
            if lasting is None:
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
    async def call(*args: Any) -> Any:
        result = await calling_thread.get()(lambda: callback(*args))
        return await result if inspect.isawaitable(result) else result

    return call


def _listed(value: object) -> object:
    """A generator or a query runs here, on its own thread. What the method refuses is left for it."""
    is_lazy = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Message | set)
    return list(value) if is_lazy else value  # type: ignore[call-overload]
