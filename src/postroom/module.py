"""Declaring handlers, behaviors and providers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack, overload

from postroom.engine.calling.providers import Provider
from postroom.engine.wiring.declarations import Declarations
from postroom.engine.wiring.functions import HandlerFunction
from postroom.engine.wiring.options import (
    HandlerOptions,
    Keys,
    Names,
    RunOptions,
    check_choice,
    check_name,
    check_options,
)
from postroom.engine.wiring.signatures import Signature, spelled
from postroom.engine.wiring.wiring import Wiring
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Command, Event, Message
from postroom.sagas.declaration import SagaDeclaration
from postroom.sagas.saga import Saga
from postroom.slips.activity import Activity, check_activity
from postroom.slips.declaration import slip_modules
from postroom.slips.local import ActivityDeclaration
from postroom.transports.forwarding import Forward
from postroom.transports.schemes import TRANSPORTS, listener
from postroom.views.declaration import ViewDeclaration
from postroom.views.projections.declaration import ProjectionDeclaration
from postroom.views.projections.projection import Projection
from postroom.views.view import View

if TYPE_CHECKING:
    from postroom.engine.calling.attempt import Attempt

F = TypeVar("F", bound=Callable[..., Any])
S = TypeVar("S", bound=Saga)
V = TypeVar("V", bound=View)

_NO_FUNCTION: Any = object()


class Module:
    """One domain's handlers. A handler is `def` (run in a thread) or `async def`.

    Its first parameter's annotation names the message: a class, a union or, for events, a base
    class. The others are filled by type, with the Context or a provided value, or keep their
    defaults. A bad option raises at once; other mistakes are reported together when the app connects.
    """

    def __init__(self, name: str) -> None:
        self._declared = Declarations(check_name(name, f"The name of {type(self).__name__}"))

    @property
    def name(self) -> str:
        """The first part of its handlers' names, under which their progress is stored."""
        return self._declared.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    @overload
    def handler(self, function: F, /) -> F: ...
    @overload
    def handler(self, /, **options: Unpack[HandlerOptions]) -> Callable[[F], F]: ...
    def handler(self, function: Any = _NO_FUNCTION, /, **options: Any) -> Any:
        """Register a handler, and return the function unchanged. See HandlerOptions.

        A command has exactly one handler. An event has any number, each retried on its own.
        A handler may run more than once; what it does through its Context commits once.
        """
        checked = check_options(options)

        def register(function: F) -> F:
            if isinstance(function, type) or not callable(function):
                raise ConfigurationError(
                    f"handler takes a function, not {function!r:.80}. Name the message in the annotation "
                    "of its first parameter, and give options by keyword."
                )
            self._declared.handlers.append(HandlerFunction(Signature(function), checked))
            return function

        return register if function is _NO_FUNCTION else register(function)

    @overload
    def saga(self, cls: type[S], /) -> type[S]: ...
    @overload
    def saga(self, /, **options: Unpack[RunOptions]) -> Callable[[type[S]], type[S]]: ...
    def saga(self, cls: Any = _NO_FUNCTION, /, **options: Any) -> Any:
        """Register a Saga, and return the class unchanged. It is one handler, under its stored name.

        hold_keys defaults to True: a dead letter stops its instance until it is retried or discarded.
        """
        checked = check_options(options, tuple(RunOptions.__annotations__))

        def register(cls: type[S]) -> type[S]:
            self._declared.handlers.append(SagaDeclaration(cls, checked))
            return cls

        return register if cls is _NO_FUNCTION else register(cls)

    def view(self, cls: type[V], /) -> type[V]:
        """Register a View, and return the class unchanged. Workers build it from the start of the log."""
        self._declared.services.append(ViewDeclaration(cls))
        return cls

    def projection(self, name: str) -> Projection:
        """A read model in your own tables. Its checkpoint is stored under `name`."""
        projection = Projection(name)
        self._declared.services.append(ProjectionDeclaration(projection))
        return projection

    def activity(
        self, uri: str, *, keys: Keys = (), aliases: Names = (), **options: Unpack[RunOptions]
    ) -> Callable[[Callable[..., Any]], Activity]:
        """Register a function as the step of routing slips at an app:// `uri`. See Activity.

        It is a handler named by its URI. `keys` are worked out from the document, and `aliases` are former
        URIs. The options also hold for its `answered` and `undo` functions.
        """
        own, checked = check_activity(uri, {**options, "keys": keys, "aliases": aliases})

        def register(function: Callable[..., Any]) -> Activity:
            activity = Activity(own, function, checked)
            self._declared.handlers.append(ActivityDeclaration(activity))
            return activity

        return register

    def forward(
        self,
        kind: type[Message],
        *,
        to: str | Callable[[Any], str],
        until: Literal["accepted", "done"] | None = None,
        **options: Unpack[HandlerOptions],
    ) -> None:
        """Handle `kind` by passing it, under its own id, to another service.

        "done", the default for a command over HTTP, keeps the keys until the other side has an
        outcome, and makes that outcome its own. Waiting for it uses no attempt. The handler is called
        "<module>.forward.<stored name>", retries for about 20 minutes, and has hold_keys=True.
        """
        self._declared.handlers.append(Forward(kind, to, until, options))

    def expose(self, *what: type[Message] | Activity) -> None:
        """Only what is exposed is accepted from HTTP, a broker or a folder.

        A class of events stands for its subclasses too.
        """
        for each in what:
            if isinstance(each, Activity):
                self._declared.exposed_activities.append(each.uri)
            elif (
                isinstance(each, type) and issubclass(each, Command | Event) and each not in (Command, Event)
            ):
                self._declared.exposed.append(each)
            else:
                raise ConfigurationError(
                    f"expose takes your own classes of commands and events, and activities, not {each!r:.80}."
                )

    def listen(self, url: str) -> None:
        """Have workers take in exposed messages from an amqp:// queue or a file:// folder."""
        self._declared.services.append(listener(url))

    def behavior(self, function: F, /) -> F:
        """Wrap every attempt of this module's handlers in `async def function(call, call_next)`.

        The first added is outermost, and an App's wrap those of the modules that it includes.
        What the behavior returns or raises is the attempt's outcome.
        """
        if not callable(function):
            raise ConfigurationError(f"behavior takes an async function, not {function!r:.80}.")
        self._declared.behaviors.append(function)
        return function

    def provide(
        self,
        kind: Callable[..., object],
        factory: Callable[..., Any],
        *,
        scope: Literal["call", "app"] = "call",
    ) -> None:
        """Fill parameters annotated with `kind`, a class or protocol, from `factory`.

        The factory may be sync (run in a thread) or async, and is itself filled by type. With
        scope="call" it runs for each call of a handler that needs it; with "app" once for each
        connection, when first needed. A generator yields the value and is resumed when the scope
        ends: for a call that is before the commit, with the handler's exception if there is one.

        A module's own provider comes first, then the App's, then that of the one module that has one.
        """
        if not _is_annotation(kind):
            raise ConfigurationError(f"provide takes a class or protocol first, not {kind!r:.80}.")
        if not callable(factory):
            raise ConfigurationError(
                f"The factory of {spelled(kind)} must be callable, not a {type(factory).__name__}. "
                f"For a ready value, write provide({spelled(kind)}, lambda: value)."
            )
        check_choice(scope, "scope", ("call", "app"))
        self._declared.providers.append(Provider(kind, Signature(factory), scope))


def _is_annotation(kind: object) -> bool:
    return isinstance(kind, type) or any(
        hasattr(kind, mark) for mark in ("__origin__", "__supertype__", "__value__")
    )


def wire(
    root: Module,
    included: Sequence[Module],
    *,
    serial: bool,
    supplied: Mapping[type, Callable[[Attempt], object]],
    overrides: Mapping[Any, object] = MappingProxyType({}),
) -> Wiring:
    """Check an app and fix it as it is now, or raise one ConfigurationError with every mistake.

    `supplied` builds values from an attempt, each at most once; behaviors get the one whose class is
    called Context. `overrides` stand in for providers, whether or not the app has them.
    """
    modules = list(dict.fromkeys(module._declared for module in (root, *included)))
    modules += slip_modules(modules)
    return Wiring(modules, serial=serial, supplied=supplied, overrides=overrides, transports=TRANSPORTS)
