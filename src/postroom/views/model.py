"""What the follower needs of one kind of read model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from postroom.engine.runtime import Runtime
from postroom.engine.wiring.services import Consumer
from postroom.model.codec import Codec
from postroom.storage.log import LogEntry
from postroom.storage.queries import Query

Kind = Literal["view", "projection"]


class Superseded(Exception):
    """The checkpoint has moved, or was rebuilt, since the batch was read. No more of it may be written."""


@dataclass(frozen=True, slots=True)
class Advance:
    """The move of a checkpoint: one statement on either store, which gives one row or, if it is too late,
    none. It goes first in the transaction that holds the writes, and so locks out a rebuild."""

    generation: int
    query: Query
    parameters: Mapping[str, Any]  # numbers and text, which need no conversion


@dataclass(frozen=True, slots=True)
class Batch:
    """Events in log order, at least one, and the move that commits with their effects."""

    entries: Sequence[LogEntry]
    codecs: Mapping[str, Codec[Any]]
    advance: Advance

    def events(self) -> list[Any]:
        """One for each entry. It runs users' validators, so call it in a thread."""
        decoders = {name: codec.decode for name, codec in self.codecs.items()}
        return [decoders[name](payload, version) for _, _, name, version, payload, _ in self.entries]


class ReadModel(Consumer, Protocol):
    """Effects commit only with the checkpoint's move past their events.

    Both methods raise Superseded if the advance gives no row. `apply` also does if it has committed only
    the first part of its batch, and the follower reads on from the checkpoint. Unavailable is waited out.
    Any other error must mean that nothing was committed: the follower halves the batch until it has found
    the event to stop at, so an event may be applied and rolled back several times.
    """

    @property
    def kind(self) -> Kind:
        """A view's old generation is served during a rebuild; a projection's ends at once."""

    @property
    def version(self) -> int: ...

    @property
    def aliases(self) -> tuple[str, ...]: ...

    async def reset(self, runtime: Runtime, advance: Advance) -> None:
        """Makes it empty and ready: once for each generation, before its first batch."""

    async def apply(self, runtime: Runtime, batch: Batch) -> None: ...
