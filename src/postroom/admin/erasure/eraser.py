"""Erases subjects, in rounds: find their values, strike those from error texts, and then replace them.

The values are never stored anywhere else. So they are replaced last, and a run that is cut short leaves what
the next one needs. Work that ends during a round may pass a value on to a place that was already read. But
it leaves the value in its own place too. An attempt that was running at a rewrite may still hold the value in
memory. So a round proves that nothing is left if it finds nothing, and began after those attempts had ended.
"""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic_core import from_json

from postroom.admin.erasure.classes import Classes
from postroom.admin.erasure.places import (
    SQL,
    DataPlace,
    MessagePlace,
    Work,
    message_places,
    owner_of,
    running_attempts,
    view_places,
)
from postroom.admin.erasure.processes import SlipPlace, process_places
from postroom.admin.erasure.redactor import Redactor, Replaced, Unreadable
from postroom.admin.erasure.tables import TABLES, as_text, pages
from postroom.admin.erasure.texts import Texts
from postroom.engine.attempt import current
from postroom.engine.runtime import Runtime
from postroom.model.messages import CommandFailed, Message, stored_name
from postroom.slips.state import is_slip_step
from postroom.storage import queue
from postroom.storage.rows import Row
from postroom.views.view import View
from postroom.workflows.signals import NOTICE_PREFIX

_MOST_LISTED = 1000
_MOST_WATCHED = 100  # of a subject's unfinished work
_MOST_ROUNDS = 6  # after which it is left to the workers, as values are still arriving
# What a round keeps in memory for writing, in characters, and what a place counts for besides its text.
_ROUND_SIZE, _PLACE_SIZE = 12 * 1024 * 1024, 512
_WRITES_AT_ONCE = 64
_VIEW_WAIT, _POLL = 10.0, 0.02  # seconds


@dataclass(frozen=True)
class Erasure:
    """What `Admin.erase` has done. A list ends after 1,000 entries, with a count of the rest."""

    changed: Mapping[str, int]
    """How many values were replaced, by the stored name of their class."""
    pending: Sequence[str]
    """Unfinished work, which keeps the values that it needs. Workers erase them when it ends."""
    remaining: Sequence[str]
    """Unmarked places in postroom's tables, ids included, that hold an erased text."""


class _Listing:
    def __init__(self) -> None:
        self._entries: dict[str, None] = {}
        self._more = 0

    def add(self, entry: str) -> None:
        if len(self._entries) < _MOST_LISTED:
            self._entries[entry] = None
        elif entry not in self._entries:
            self._more += 1

    def entries(self) -> list[str]:
        return [*self._entries, *([f"and {self._more:,} more"] if self._more else [])]


class _Change(NamedTuple):
    place: DataPlace
    changed: DataPlace
    counts: Counter[str]
    subjects: set[str]


@dataclass
class Round:
    """What one reading of the database has found."""

    changes: list[_Change] = field(default_factory=list)
    size: int = 0  # past _ROUND_SIZE, changes are left for the next round
    counts: Counter[str] = field(default_factory=Counter)
    pending: _Listing = field(default_factory=_Listing)
    # The subjects that are not done, each with some of the work that it waits for.
    waiting: dict[str, list[Work]] = field(default_factory=lambda: defaultdict(list))
    # Those that also wait for something which cannot be watched. They have no work in `waiting`.
    unwatched: set[str] = field(default_factory=set)
    # By subject, the tickets of running attempts that may have read its values.
    readers: dict[str, Sequence[int]] = field(default_factory=dict)

    def is_done(self, subject: str) -> bool:
        return subject not in self.waiting and subject not in self.readers

    def postpone(self, subjects: Collection[str], label: str, work: Work | None = None) -> None:
        self.pending.add(label)
        for subject in subjects:
            watched = self.waiting[subject]
            if work is None:
                self.unwatched.add(subject)
                watched.clear()
            elif subject not in self.unwatched and len(watched) < _MOST_WATCHED:
                watched.append(work)


class Eraser:
    """One erasure of the subjects `ids`."""

    def __init__(self, runtime: Runtime, kind: str, ids: Collection[str]) -> None:
        self._runtime, self._database = runtime, runtime.database
        self._kind, self._ids = kind, frozenset(ids)
        self._classes = Classes(runtime.wiring, kind)
        self._texts = Texts()
        self._changed: Counter[str] = Counter()
        self._remaining = _Listing()
        self._has_struck = False
        self._error_totals: Sequence[Row] = ()  # as of the last search
        self._readers: dict[int, str] = {}  # by ticket, the handlers of attempts that outlasted a wait
        self.rows_read = 0

    def _redactor(self, ids: Collection[str] | None, texts: Texts | None = None) -> Redactor:
        return Redactor(self._classes, self._kind, ids, texts)

    async def preview(self) -> Erasure:
        """What erasing would do. It writes nothing."""
        found = await self.find()
        await self._search(found, is_dry=True)
        return Erasure(dict(found.counts), found.pending.entries(), self._remaining.entries())

    async def erase(self, found: Round, settled: Collection[str]) -> tuple[Erasure, Round]:
        """Goes on from a first round, and also returns the last, which tells what is not done.

        `settled` are the subjects whose readers had all ended before the first round. Any other may have
        some, even if nothing is found, since an earlier run may have done the rewrite.
        """
        await self._search(found)
        rounds, rewritten, unsettled = 0, set[str](), self._ids.difference(settled)
        needs_round = bool(found.changes or unsettled - found.waiting.keys())
        while needs_round and rounds < _MOST_ROUNDS:
            saved = await self._save(found.changes)
            rounds += found.size <= _ROUND_SIZE or not saved
            rewritten.update(subject for change in found.changes for subject in change.subjects)
            found.changes.clear()
            had_readers = await self._wait_for_readers()
            found = await self.find()
            if found.changes or had_readers or await self._has_new_errors():
                await self._search(found)
            needs_round = bool(found.changes)
        if self._readers and (exposed := rewritten | (unsettled - found.waiting.keys())):
            found.readers = dict.fromkeys(exposed, tuple(self._readers))
            for handler in self._readers.values():
                found.pending.add(f"a running attempt of {handler}, which may have read a value")
        for change in found.changes:
            found.postpone(self._ids if found.size > _ROUND_SIZE else change.subjects, change.place.label)
        if self._changed:  # on PostgreSQL, one that was being saved meanwhile has escaped the rewrite
            await self._search_table("aggregate_snapshots", is_dry=False)
        names = [name for (name,) in await self._database.scan(SQL["pruned_names"])]
        if marked := [name for name in names if self._may_have_marks(name)]:
            await queue.erase_pruned_digests(self._database, marked)
        if self._changed or self._has_struck or any(map(found.is_done, self._ids)):
            await self._database.scrub()
        return Erasure(dict(self._changed), found.pending.entries(), self._remaining.entries()), found

    async def _wait_for_readers(self) -> bool:
        """Waits a while for the attempts that are running now, and returns whether there were any.

        Nothing records what an attempt has read, so all count. It does not wait for one that has outlasted
        an earlier wait, nor for the one that called it.
        """
        slow, deadline = set(self._readers), time.monotonic() + self._database.timings.erasure_wait
        if caller := current.get():
            slow.add(caller.claim.ticket)
        readers = first = await running_attempts(self._database)
        while readers.keys() - slow and time.monotonic() < deadline:
            await asyncio.sleep(_POLL)
            running = await running_attempts(self._database)
            readers = {ticket: handler for ticket, handler in readers.items() if ticket in running}
        self._readers = readers
        return bool(first)

    async def _has_new_errors(self) -> bool:
        return bool(self._texts) and await self._database.scan(SQL["error_totals"]) != self._error_totals

    def _may_have_marks(self, name: str) -> bool:
        return bool(self._classes.documents if is_slip_step(name) else self._classes.named(Message, name))

    async def _places(self) -> AsyncIterator[Sequence[DataPlace]]:
        database = self._database
        for source in (message_places(database), process_places(self._runtime), view_places(database)):
            async for page in source:
                self.rows_read += len(page)
                yield page
                await asyncio.sleep(0)

    async def find(self) -> Round:
        """Reads everything once, and writes nothing."""
        found, redactor = Round(), self._redactor(self._ids)
        for view in await self._unsettled_views():
            found.postpone(self._ids, f"a batch of the view {view}")
        async for page in self._places():
            changes = list(self._changes_in(page, redactor, found))
            unfinished = await self._unfinished([each.place for each in changes])
            for change in changes:
                if (work := change.place.work) in unfinished:
                    found.postpone(change.subjects, change.place.label, work)
                    continue
                found.counts += change.counts
                if found.size <= _ROUND_SIZE:
                    found.changes.append(change)
                    found.size += len(change.place.text) + _PLACE_SIZE
        return found

    def _changes_in(self, page: Sequence[DataPlace], redactor: Redactor, found: Round) -> Iterator[_Change]:
        replaced = redactor.replaced
        for place in page:
            replaced.clear()
            try:
                changed = place.redacted(redactor)
            except Unreadable as error:
                text = f"{place.label} {place.text} {getattr(place, 'stream', '')}"
                if named := [id for id in self._ids if id in text]:
                    found.postpone(named, f"{place.label}, as this code cannot read {error}")
                continue
            if replaced:
                self._texts.add([each.value for each in replaced])
                counts = Counter(each.name for each in replaced)
                yield _Change(place, changed, counts, {each.subject for each in replaced})

    async def _unfinished(self, places: Sequence[DataPlace]) -> set[Work]:
        works = [work for place in places if (work := place.work) is not None]
        seqs = [each for each in works if isinstance(each, int)]
        rows = await self._database.scan(SQL["is_unfinished"], seqs=seqs) if seqs else []
        return {*(seq for (seq,) in rows), *(each for each in works if not isinstance(each, int))}

    async def _unsettled_views(self) -> set[str]:
        """Waits for the batches in flight, which may yet write what they read before it was erased."""
        deadline, waiting = time.monotonic() + _VIEW_WAIT, None
        while True:
            rows = await self._database.scan(SQL["busy_views"])
            busy = {tuple(row) for row in rows if self._classes.named(View, row[1])}
            waiting = busy if waiting is None else waiting & busy
            if not waiting or time.monotonic() > deadline:
                return {view for _, view, _ in waiting}
            await asyncio.sleep(_POLL)

    async def _save(self, changes: Sequence[_Change]) -> int:
        saved = 0
        for start in range(0, len(changes), _WRITES_AT_ONCE):
            batch = changes[start : start + _WRITES_AT_ONCE]
            done = await asyncio.gather(*(each.place.save(self._runtime, each.changed) for each in batch))
            for change in (change for change, is_saved in zip(batch, done, strict=True) if is_saved):
                self._changed += change.counts
                saved += 1
        return saved

    async def _search(self, found: Round, *, is_dry: bool = False) -> None:
        """Strikes the texts from errors and reasons, and lists the other unmarked places that have one."""
        slips = _slips(found)
        if not (self._texts or slips):
            return
        self._error_totals = await self._database.scan(SQL["error_totals"])
        striker, blanker = self._redactor((), self._texts), self._redactor(None)
        striker.slips = slips
        async for page in self._places():
            has_texts = self._texts.found_in("\n".join(place.text for place in page))
            for place in page if has_texts or slips else ():
                if (has_texts and self._texts.found_in(place.text)) or place.label.startswith("work item"):
                    with suppress(Unreadable):  # it is pending, if it may be the subject's
                        await self._search_place(place, striker, blanker, is_dry)
        for table in TABLES:
            await self._search_table(table, is_dry)

    async def _search_place(
        self, place: DataPlace, striker: Redactor, blanker: Redactor, is_dry: bool
    ) -> None:
        if command := _reported_command(place):
            striker.kept = self._others_texts(await self._database.fetch(SQL["by_id"], id=command))
        else:
            blanker.replaced.clear()
            with suppress(Unreadable):
                place.redacted(blanker)
            striker.kept = self._if_others(blanker.replaced)
        # An open process keeps its reasons too, since a replay must find what it has recorded.
        struck = place if isinstance(place.work, tuple) else place.redacted(striker)
        if struck.text != place.text and not is_dry:
            self._has_struck = True
            if not await place.save(self._runtime, struck):
                struck = place
        blanker.replaced.clear()
        if self._texts.found_in(struck.redacted(blanker).text):
            self._remaining.add(place.label)

    async def _search_table(self, name: str, is_dry: bool) -> None:
        table = TABLES[name]
        keys, errors = table.key.split(), table.errors.split()
        columns = [*table.texts.split(), *errors]
        has_message = bool(errors) and name != "read_model_checkpoints"
        wanted = [*map(as_text, columns), *(["CAST(seq AS text)"] if has_message else [])]
        async for page in pages(self._database, name, wanted):
            self.rows_read += len(page)
            cells = slice(len(keys), len(keys) + len(columns))
            if not self._texts.found_in("\n".join([cell for row in page for cell in row[cells] if cell])):
                continue
            for row in page:
                for column, text in zip(columns, row[cells], strict=True):
                    if not (text and self._texts.found_in(text)):
                        continue
                    if name == "aggregate_snapshots":  # its events are searched themselves
                        if not is_dry:
                            await self._database.execute(SQL["drop_snapshot"], stream=row[0])
                    elif column in errors:
                        if not is_dry:
                            await self._strike(text, int(row[-1]) if has_message else None, row)
                    else:
                        where = " and ".join(
                            f"{key} = {value!r}" for key, value in zip(keys, row, strict=False)
                        )
                        self._remaining.add(f"{name}.{column}, where {where}")

    async def _strike(self, text: str, seq: int | None, row: Row) -> None:
        database, self._has_struck = self._database, True
        if seq is None:
            after = self._texts.strike(text)
            await database.execute(SQL["strike_checkpoint"], generation=row[0], before=text, after=after)
        else:
            kept = self._others_texts(await database.fetch(SQL["by_seq"], seq=seq))
            await queue.replace_error(database, seq, text, self._texts.strike(text, kept))

    def _others_texts(self, messages: Sequence[Row]) -> Texts:
        """The values of a message that is only about other subjects. Its errors keep those."""
        redactor = self._redactor(None)
        for name, version, payload, stream, saga_id in messages:
            with suppress(Unreadable):
                if payload:
                    redactor.stored(Message, name, (payload, version), owner_of(stream, saga_id))
        return self._if_others(redactor.replaced)

    def _if_others(self, marked: Sequence[Replaced]) -> Texts:
        """The texts of a place's marked values, or none if it is about a subject that is being erased."""
        texts = Texts()
        if not any(each.subject in self._ids for each in marked):
            texts.add([each.value for each in marked])
        return texts


def _reported_command(place: DataPlace) -> str | None:
    """The id of the command whose end a message reports."""
    if not isinstance(place, MessagePlace):
        return None
    if place.name == stored_name(CommandFailed):
        return str(from_json(place.payload)["command_id"])
    return from_json(place.payload).get("id") if place.name.startswith(NOTICE_PREFIX) else None


def _slips(found: Round) -> set[str]:
    return {each.place.row.id for each in found.changes if isinstance(each.place, SlipPlace)}
