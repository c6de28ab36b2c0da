"""One function of a projection: what it asks for, and calling it."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from postroom.engine.calling.attempt import projecting
from postroom.engine.wiring.declarations import Declarations
from postroom.engine.wiring.functions import accepted
from postroom.engine.wiring.injection import Injector
from postroom.engine.wiring.signatures import Signature
from postroom.model.change import Change
from postroom.model.envelope import Envelope
from postroom.model.messages import Event
from postroom.storage.handles.kinds import HandleKind
from postroom.storage.handles.transaction import Transaction

_DETAILS: dict[Any, Callable[[Any], object]] = {
    Envelope: attrgetter("envelope"),
    Change: lambda change: change,
}


class Function:
    """An `on` function or, without `takes_event`, a reset. Mistakes go to `injector.mistakes`."""

    def __init__(
        self, owner: str, signature: Signature, module: Declarations, injector: Injector, *, takes_event: bool
    ) -> None:
        self.name = f"{owner}.{signature.name}"
        self.accepts = accepted(self.name, signature, injector.mistakes) if takes_event else ()
        injector.mistakes.extend(
            f"{self.name} takes the command {cls.__name__}, but a projection applies events. Handle the "
            "command in a handler, and publish an event there."
            for cls in self.accepts
            if not issubclass(cls, Event)
        )
        supplied = _DETAILS if takes_event else {}
        self._invocation = injector.bind_outside_delivery(self.name, signature, module, takes_event, supplied)
        self._need = self._invocation.need
        self.needs_details = bool(self._invocation.supplied)

    @property
    def takes_handle(self) -> bool:
        return self._need is not None

    def kind(self, dialect: str) -> HandleKind | None:
        return self._need.kind(dialect) if self._need else None

    def unsuited(self, dialect: str) -> str | None:
        return self._need.unsuited(dialect) if self._need else None

    async def call(self, transaction: Transaction, change: Change | None = None) -> None:
        leading, run = (change.event,) if change else (), self._invocation.run_outside_delivery
        with projecting(self.name):
            await transaction.lend(lambda: run(leading, change, transaction.handle, transaction.in_thread))
