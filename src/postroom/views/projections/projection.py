"""Declaring a read model in the user's own tables."""

from collections.abc import Callable
from typing import Any, TypeVar

from postroom.engine.wiring.options import check_name
from postroom.engine.wiring.signatures import Signature, name_of
from postroom.model.errors import ConfigurationError

F = TypeVar("F", bound=Callable[..., Any])


class Projection:
    """A read model in your own tables. Get one from `Module.projection`.

    Events count exactly once and in log order, as one commit has both the rows and the checkpoint. An event
    that fails is never skipped: the projection halts there, and its status shows that.

    One worker at a time runs it, in transactions that take no further event after 50 ms. On SQLite, all other
    writes wait for each of those.
    """

    def __init__(self, name: str) -> None:
        self.name = check_name(name, "The name of a projection")
        """The name under which its checkpoint is stored, and by which operators pause or rebuild it."""
        self._on: list[Signature] = []
        self._reset: Signature | None = None

    def __repr__(self) -> str:
        return f"Projection({self.name!r})"

    def on(self, function: F, /) -> F:
        """Register a function for the events that its first parameter names, and return it unchanged.

        The other parameters are filled by type: a database handle, the `Envelope`, the `Change` or a provided
        value. Asking for the `Envelope` or the `Change` costs a second read of the events. A call may be
        rolled back and made again, so only its writes through the handle count once.
        """
        self._on.append(_signature("on", function))
        return function

    def reset(self, function: F, /) -> F:
        """Register the function that makes the tables empty and ready, and return it unchanged.

        It runs at the first start and before each rebuild, and commits with the checkpoint's return to the
        start of the log. It takes a database handle and provided values. A projection needs exactly one; a
        second raises `ConfigurationError`.
        """
        signature = _signature("reset", function)
        if self._reset:
            raise ConfigurationError(
                f"The projection {self.name} has two reset functions, {self._reset.name} and "
                f"{name_of(function)}. Make one of them."
            )
        self._reset = signature
        return function


def _signature(decorator: str, function: Callable[..., Any]) -> Signature:
    if isinstance(function, type) or not callable(function):
        raise ConfigurationError(
            f"{decorator} takes a function, not {function!r:.80}. Write @projection.{decorator} without "
            "arguments: the function's annotations say what it gets."
        )
    return Signature(function)
