"""The interface of a read model, and the checkpoints that say how far it has read the log.

Each build of a read model is a generation with its own checkpoint. A generation is new until it is reset,
building until it has caught up, serving until another replaces it, and retired until its documents are gone.
Its number is never used again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from pydantic_core import to_json

from postroom.engine.runtime import Runtime
from postroom.model.codec import Codec
from postroom.storage.database import Database
from postroom.storage.log import LogEntry
from postroom.storage.queries import Query, load_queries
from postroom.wiring.declarations import Consumer

Kind = Literal["view", "projection"]
Start = Literal["now", "beginning"]

SQL = load_queries(__name__)


class Superseded(Exception):
    """The checkpoint has moved, or was rebuilt, since the batch was read. No more of it may be written."""


@dataclass(frozen=True, slots=True)
class Advance:
    """A compare-and-set of a checkpoint's position: one statement, which gives no row if that has changed.

    It runs first in the transaction that holds the read model's writes, and so locks out a rebuild.
    """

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
        """Decodes the entries. It runs users' validators, so call it in a thread."""
        decoders = {name: codec.decode for name, codec in self.codecs.items()}
        return [decoders[name](payload, version) for _, _, name, version, payload, _ in self.entries]


class ReadModel(Consumer, Protocol):
    """What a follower needs of a view or projection.

    Its writes commit together with the checkpoint's advance.

    Both methods raise Superseded if the advance gives no row. `apply` also does if it has committed only the
    first part of its batch, and the follower reads on from the checkpoint. An outage of the bus's database
    is waited out. Any other error must mean that nothing was committed: the follower halves the batch until
    it has found the event to stop at, so an event may be applied and rolled back several times.
    """

    @property
    def kind(self) -> Kind:
        """A view's old generation is served during a rebuild; a projection's ends at once."""

    @property
    def version(self) -> int: ...

    @property
    def aliases(self) -> tuple[str, ...]: ...

    def start(self, event: type) -> Start | None:
        """From where an event counts that it did not apply before. None: its author has not said."""

    async def reset(self, runtime: Runtime, advance: Advance) -> None:
        """Makes it empty and ready: once for each generation, before its first batch."""

    async def apply(self, runtime: Runtime, batch: Batch) -> None: ...


class Checkpoint(NamedTuple):
    generation: int
    state: Literal["new", "building", "serving", "retired"]
    position: int
    is_current: bool  # of this name and version, and not retired
    follows_own: bool  # the events that it follows are settled, and just those that this worker applies
    error: str | None
    is_owned: bool  # by this worker
    is_free: bool
    is_due: bool  # it has work to do, and is not paused
    is_replaced: bool  # of an earlier version or name, which nobody needs any more
    needs_indexing: bool  # its indexes are unfinished, or not those of this worker

    def advance(self, position: int) -> Advance:
        return Advance(self.generation, SQL["advance"], {**self.expected(), "reached": position})

    def expected(self) -> dict[str, Any]:
        """The values that the row must still have for a write to it to take effect."""
        return {"generation": self.generation, "state": self.state, "position": self.position}


class Checkpoints:
    """Reads and changes the checkpoints of one read model."""

    def __init__(
        self, database: Database, model: ReadModel, methods: Mapping[str, int], indexes: Sequence[str] = ()
    ) -> None:
        """For this process: a count for each event that the model applies, and its indexes' definitions."""
        self._database = database
        self._name, self._kind = model.name, model.kind
        self._key = {"model": model.name, "version": model.version, "aliases": list(model.aliases)}
        self._methods = to_json(methods).decode()
        self._indexes = list(indexes)

    async def add_worker(self, worker: str) -> None:
        """Registers the worker, and clears the error of a stopped generation."""
        await self._database.execute(SQL["add_worker"], worker=worker, methods=self._methods, **self._key)
        await self._database.execute(SQL["remove_dead_workers"], **self._key)
        await restart(self._database, self._name)

    async def begin(self, *, working: bool) -> None:
        """Creates a generation if there is none."""
        await self._database.execute(SQL["begin"], kind=self._kind, working=working, **self._key)

    async def read(self, worker: str) -> list[Checkpoint]:
        """The checkpoints of all its generations, oldest first."""
        own = {"methods": self._methods, "names": self._indexes}
        rows = await self._database.fetch(SQL["read"], worker=worker, **own, **self._key)
        return list(map(Checkpoint._make, rows))

    async def claim(self, checkpoint: Checkpoint, worker: str) -> bool:
        """Makes the worker the owner.

        That only avoids duplicate work: the advance is what prevents double writes.
        """
        return bool(await self._database.execute(SQL["claim"], worker=worker, **checkpoint.expected()))

    async def stop(self, checkpoint: Checkpoint, error: str) -> None:
        await self._database.execute(SQL["stop"], error=error, **checkpoint.expected())

    async def serve(self, checkpoint: Checkpoint) -> None:
        await self._database.execute(SQL["serve"], **checkpoint.expected(), **self._key)

    async def retire_replaced(self) -> None:
        await self._database.execute(SQL["retire_replaced"], **self._key)


async def restart(database: Database, name: str) -> None:
    """Clears the error of a stopped read model, so that a worker tries it again at once."""
    await database.execute(SQL["restart"], model=name)


async def delete_retired(database: Database, generation: int) -> None:
    """Removes some of a retired generation's documents and entries, and with the last its checkpoint."""
    await delete_unused_indexes(database, generation)
    for step in ("delete_documents", "delete_checkpoint", "unfollow"):
        await database.execute(SQL[step], generation=generation)


async def delete_unused_indexes(database: Database, generation: int) -> None:
    """Removes some entries of each index that is dropped or retired, and with the last of them the index."""
    for (index,) in await database.fetch(SQL["unused_indexes"], generation=generation):
        for step in ("delete_entries", "delete_index"):
            await database.execute(SQL[step], index=index)


async def owner_lease(database: Database, advance: Advance) -> float:
    """The lease, in seconds, of the checkpoint's owner. It limits how long a frozen worker holds locks."""
    for (lease,) in await database.fetch(SQL["lease"], generation=advance.generation):
        return float(lease)
    raise Superseded
