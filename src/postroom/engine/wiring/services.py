"""What a worker runs beside its handlers, for as long as it holds its lease."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from postroom.engine.wiring.signatures import Signature
from postroom.model.messages import Message

if TYPE_CHECKING:
    from postroom.engine.runtime import Runtime
    from postroom.engine.wiring.declarations import Declarations
    from postroom.engine.wiring.injection import Injector


class Consumer(Protocol):
    """A handler or a service: whatever makes message classes known to an app."""

    @property
    def name(self) -> str: ...

    @property
    def accepts(self) -> tuple[type[Message], ...]: ...

    @property
    def signature(self) -> Signature:
        """The user's function or class."""


class Service(Consumer, Protocol):
    """It shares its namespace with handlers, and runs on the workers of the default queue."""

    async def join(self, runtime: Runtime, worker: str | None) -> None:
        """Called by every connection before it sends, with the id of the worker that will run it, if any."""

    async def run(self, runtime: Runtime, worker: str) -> None:
        """Works until it is cancelled. If it raises, that is logged and it is started again."""


class ServiceDeclaration(Protocol):
    """Something declared on a module that becomes a service at start-up."""

    def service(self, module: Declarations, injector: Injector) -> Service:
        """Mistakes go to `injector.mistakes`."""
