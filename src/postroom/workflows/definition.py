"""A workflow as it was declared, once that is checked."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from postroom.model.messages import Message
from postroom.wiring.folds import By
from postroom.wiring.states import id_text

_KEY = "postroom:workflow:"


@dataclass(frozen=True, slots=True)
class WorkflowDefinition:
    names: tuple[str, ...]  # its name, then its former ones from the oldest on
    function: Callable[..., Coroutine[Any, Any, Any]]
    commands: tuple[type[Message], ...]
    by: By | None
    receives: Mapping[type[Message], By]
    wait: float | None
    drops_unread: bool
    again: bool
    version: int

    @property
    def name(self) -> str:
        return self.names[0]

    def key(self, id: str) -> str:
        """That of a run's turns. It has the workflow's oldest name, so that a rename keeps the order."""
        return f"{_KEY}{(*self.names[1:], self.name)[0]}:{id}"

    def id_of_command(self, command: object) -> str | None:
        """None if it has no `by`, so that the command's own id is the run's."""
        return None if self.by is None else id_text(picked(self.by, command), "run", self.name)

    def id_of_event(self, event: object) -> str | None:
        """None if the event is for no run."""
        by = next(self.receives[base] for base in type(event).__mro__ if base in self.receives)
        value = picked(by, event)
        return None if value in (None, "") else id_text(value, "run", self.name)


def run_of(keys: Sequence[str], handler: str) -> tuple[str, str] | None:
    """The workflow's oldest name and the id of the run that a delivery with these keys is for."""
    for key in keys:
        if key.startswith(own := f"{_KEY}{handler}:"):  # a name may have a colon
            return handler, key.removeprefix(own)
        if key.startswith(_KEY):
            name, _, id = key.removeprefix(_KEY).partition(":")
            return name, id
    return None


def picked(by: By, message: object) -> object:
    return getattr(message, by) if isinstance(by, str) else by(message)
