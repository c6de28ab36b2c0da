"""What a module has declared, before any of it is checked against the rest of the app."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

from typing_extensions import TypeVar

from postroom.model.actors import Actor
from postroom.model.cloudevents import CloudEvent
from postroom.model.envelope import Envelope, Receipt
from postroom.model.messages import Message
from postroom.model.transport import Transport
from postroom.wiring.handlers import Handler
from postroom.wiring.injection import InjectionScope, Injector
from postroom.wiring.signatures import Signature

# The engine's Runtime. Only the engine has one to give, so wiring passes these callables on unseen.
R = TypeVar("R", contravariant=True, default=Any)

# Takes in one type of incoming event that a feature defines. It commits by itself, so the event comes alone.
# The Actor is its sender, or None if that may send all that is exposed.
Intake = Callable[[R, CloudEvent, Envelope, Actor | None], Awaitable[Receipt]]


class Consumer(Protocol):
    """A handler or a service: whatever makes message classes known to an app."""

    @property
    def name(self) -> str: ...

    @property
    def accepts(self) -> tuple[type[Message], ...]: ...

    @property
    def signature(self) -> Signature:
        """The user's function or class."""


class Service(Consumer, Protocol[R]):
    """A task that workers of the default queue run beside their handlers, whose namespace it shares."""

    async def join(self, runtime: R, worker: str | None) -> None:
        """Called by every connection before it sends, with the id of the worker that will run it, if any."""

    async def run(self, runtime: R, worker: str) -> None:
        """Works until it is cancelled. If it raises, that is logged and it is started again."""


class ServiceDeclaration(Protocol):
    """Something declared on a module that becomes a service at start-up."""

    def service(self, module: Declarations, injector: Injector) -> Service:
        """Mistakes go to `injector.mistakes`."""


class Declaration(Protocol):
    """Something declared on a module that becomes handlers at start-up."""

    @property
    def signature(self) -> Signature:
        """The user's function or class."""

    def handlers(self, module: Declarations, injector: Injector) -> Iterable[Handler]:
        """Its handlers, with `after` as the user wrote it. Mistakes go to `injector.mistakes`."""


@dataclass(slots=True, eq=False)
class Declarations(InjectionScope):
    """The contents of one Module."""

    handlers: list[Declaration] = field(default_factory=list)
    services: list[ServiceDeclaration] = field(default_factory=list)
    states: list[type] = field(default_factory=list)  # the classes of its sagas and views
    exposed: list[type[Message]] = field(default_factory=list)
    exposed_activities: list[str] = field(default_factory=list)  # by URI
    senders: list[tuple[type[Message] | str, tuple[str, ...]]] = field(default_factory=list)  # where given
    intakes: dict[str, Intake] = field(default_factory=dict)  # by the type of event
    transports: dict[str, Transport] = field(default_factory=dict)  # by prefix
    keys: tuple[str, ...] = ()  # for all handlers in it and in what it includes: a serial app's
    home: str | None = None  # the Python module that made it at its top level
    is_built_in: bool = False  # every app has it


@dataclass(frozen=True, slots=True)
class Declared:
    """A handler, and where it came from."""

    handler: Handler
    module: Declarations
    source: Declaration

    @property
    def signature(self) -> Signature:
        return self.source.signature

    @property
    def name(self) -> str:
        return self.handler.name

    @property
    def accepts(self) -> tuple[type[Message], ...]:
        return self.handler.accepts
