"""What the steps of a run have done and not yet committed. Later steps read through it.

For each step, in order:

    attempt.uncommitted = uncommitted          # before it runs
    unit = await concluded(attempt, await runner.run(attempt, on_hang))
    if not uncommitted.accepts(unit):
        await commit(uncommitted.take())       # the store must see the two apart
    uncommitted.add(unit)

and at the end, commit `uncommitted.take()`. Only `add` changes what later steps see, so a step is dropped by
not adding its unit. A failed step's unit holds nothing but its failure, and is added as any other.

Steps go on seeing what was taken. So if its commit fails, throw this object away, with every step that has
read through it and is not committed.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from postroom.engine.runtime import Runtime
from postroom.storage.bounds import BATCH_BYTES
from postroom.storage.committer import measure
from postroom.storage.rows import Finish, NewMessage, Settlement, StoredDocument, StreamRead, Unit, Write

T = TypeVar("T")


class Uncommitted:
    """Merges the units of many attempts into one, whose commit has the effect of theirs in order."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._parts: dict[object, Any] = {}
        self._events: dict[str, list[NewMessage]] = {}
        self._documents: dict[tuple[str, str], Write] = {}
        # Documents written with an id that a sender chose. The store skips them if that id was used before.
        self._unsure: set[tuple[str, str]] = set()
        self._begin()

    def _begin(self) -> None:
        self._unit = Unit()
        self._size = 0
        self._finishes: list[Finish] = []
        self._settlements: list[Settlement] = []
        self._recalls: list[str] = []
        self._writes: dict[tuple[str, str], Write] = {}  # the last to each document
        self._first_reads: dict[tuple[str, str], int | None] = {}  # the revision that the first has read
        self._reads: dict[str, int] = {}  # the oldest version that a step has read
        self._bases: dict[str, int] = {}  # the version that each written stream has before the commit
        self._ids: set[str] = set()  # those that a sender has chosen, or cancelled
        self._has_early = False
        self._measured: tuple[Unit, int] | None = None  # by `accepts`, for `add`

    @property
    def has_terms(self) -> bool:
        """Whether it may replace or cancel a timer, which the start of that timer's command would miss."""
        return bool(self._unit.terms)

    def part(self, make: Callable[["Uncommitted"], T]) -> T:
        """The one `make(self)` of this run, in which a feature keeps its state between steps."""
        if make not in self._parts:
            self._parts[make] = make(self)
        part: T = self._parts[make]
        return part

    def events(self, stream: str) -> Sequence[NewMessage]:
        """Those that the run has added to a stream, in order."""
        return self._events.get(stream, ())

    async def get_all(self, wanted: Sequence[tuple[str, str]]) -> list[StoredDocument | None]:
        """As `Documents.get_all`, with the run's writes. A stored row wins over an unsure one."""
        if len(wanted) == 1 and (write := self._documents.get(wanted[0])) and not self._unsure:
            return [self._as_stored(write)]
        written = {key: self._as_stored(self._documents[key]) for key in wanted if key in self._documents}
        others = [key for key in wanted if key not in written or key in self._unsure]
        rows = await self._runtime.documents.get_all(others) if others else ()
        stored = dict(zip(others, rows, strict=True))
        return [stored.get(key) or written.get(key) for key in wanted]

    async def document(self, collection: str, id: str, using: object = None) -> StoredDocument | None:
        """As `Runtime.document`, with the run's writes. A run has no transaction to be `using`."""
        return (await self.get_all([(collection, id)]))[0]

    def _as_stored(self, write: Write) -> StoredDocument | None:
        if write.data is None:
            return None
        state = write.revision, write.version, write.status, write.data, write.correlation_id
        return StoredDocument(write.collection, write.id, *state, self._runtime.database.now())

    def accepts(self, unit: Unit) -> bool:
        """Whether the unit can commit together with those added since the last `take`."""
        if not self._size:
            return True
        self._measured = unit, measure(unit)
        if self._size + self._measured[1] > BATCH_BYTES:
            return False
        # A starter's commit looks for early events among the outcomes that are stored.
        if self._has_early and unit.finish and unit.finish.wake:
            return False
        # Only the store tells a repeated id from a reused one. It also cancels after it has appended.
        if self._ids and any(message.id in self._ids for message in unit.messages):
            return False
        return all(map(self._follows, unit.writes)) and (not self._bases or self._continues_streams(unit))

    def _follows(self, write: Write) -> bool:
        """Whether one write can stand for this one and the earlier ones to its document."""
        earlier = self._writes.get(key := (write.collection, write.id))
        return earlier is None or (
            write.read == earlier.revision
            and not (earlier.action or write.action or write.written_with)
            and (write.data is not None or self._first_reads[key] is not None)
            and earlier.written_with not in self._ids  # the store skips it if that id turns out to be used
        )

    def _continues_streams(self, unit: Unit) -> bool:
        firsts = {each.stream: each.stream_version for each in reversed(unit.messages) if each.stream}
        seen = [*((stream, (first or 1) - 1) for stream, first in firsts.items()), *unit.reads]
        return all(
            self._events[stream][-1].stream_version == version
            for stream, version in seen
            if stream in self._bases
        )

    def add(self, unit: Unit) -> None:
        """Keep a unit that it `accepts`. Later steps see its events and documents."""
        measured, self._measured = self._measured, None
        self._size += measured[1] if measured and measured[0] is unit else measure(unit)
        merged = self._unit
        merged.messages += unit.messages
        merged.terms += unit.terms
        merged.cancels += unit.cancels
        self._ids.update(unit.cancels)
        self._settlements += unit.settlements
        self._recalls += unit.recalls
        for finish in unit.finishes:
            self._finishes.append(finish)
            self._has_early |= finish.early_error is not None
        for stream, version in unit.reads:
            self._reads.setdefault(stream, version)
        for message in unit.messages:
            if message.digest:
                self._ids.add(message.id)
            if message.stream and message.stream_version:
                self._bases.setdefault(message.stream, message.stream_version - 1)
                self._events.setdefault(message.stream, []).append(message)
        for write in unit.writes:
            key = write.collection, write.id
            self._first_reads.setdefault(key, write.read)
            self._writes[key] = self._documents[key] = write
            if write.written_with in self._ids:
                self._unsure.add(key)
            elif self._unsure:
                self._unsure.discard(key)

    def take(self) -> Unit:
        """The one unit of all that was added since the last `take`. Some of that must have had a Finish."""
        unit, bases = self._unit, self._bases
        unit.finish, *unit.other_finishes = self._finishes
        unit.settlements, unit.recalls = self._settlements, self._recalls
        unit.writes = [write._replace(read=self._first_reads[key]) for key, write in self._writes.items()]
        # A stream's first new event is refused if another writer came first, which covers later reads.
        unit.reads = [
            StreamRead(stream, version)
            for stream, version in self._reads.items()
            if stream not in bases or version < bases[stream]
        ]
        self._begin()
        return unit
