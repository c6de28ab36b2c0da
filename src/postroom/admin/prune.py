"""Removes what finished chains left: commands, outcomes, sagas, slips, runs of workflows and work items.

Reads, which hold no lock, find the finished chains, and small writes remove them. A run that is cut short
leaves part of a finished chain, which the next run finds by any of its messages.

A saga's or a run's row stays, emptied, and keeps its id finished. A slip's row goes: its id is that of its
first step, which stays as that of any command does.
"""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from datetime import datetime, timedelta

from postroom.items.store import slip_of
from postroom.model.ancestry import Ancestry
from postroom.sagas.instances import RUNNING, Instance, collection
from postroom.slips.parts import part_ids
from postroom.slips.store import SLIPS, read_head
from postroom.storage import queue
from postroom.storage.database import Database
from postroom.storage.documents import Documents
from postroom.storage.queries import load_queries
from postroom.storage.rows import StoredDocument, as_time, time_text
from postroom.workflows.history import Head
from postroom.workflows.store import HEADS

SQL = load_queries(__name__)
_DOCUMENT_PAGE = 50  # each may hold a megabyte
_MESSAGE_PAGE = 1000
# What one write removes at most.
_BATCH = 250
_BATCH_BYTES = 8 * 1024 * 1024


async def unfinished_chains(database: Database) -> set[str]:
    """The chains that started an unfinished process, which may wait with no delivery and no timer."""
    return {chain for (chain,) in await database.scan(SQL["unfinished_chains"])}


async def _finished_processes(
    database: Database, cutoff: datetime
) -> AsyncIterator[tuple[list[StoredDocument], set[str]]]:
    """Pages of the processes that finished by `cutoff`, with the chains of those that are still needed.

    A running saga may yet read or cancel what it caused, in whichever chain.
    """
    documents = Documents(database)
    async for page in _pages(database, ["completed", "cancelled", "rejected", "failed"], cutoff):
        causes = [[(collection(name), id) for name, (id, _) in _causes(each).items()] for each in page]
        wanted = list({cause for own in causes for cause in own})
        found = await documents.get_all(wanted) if wanted else []
        running = {(each.collection, each.id) for each in found if each and each.status == RUNNING}
        yield page, {each.correlation_id for each, own in zip(page, causes, strict=True) if running & {*own}}


async def _remove_processes(database: Database, page: list[StoredDocument]) -> int:
    """Removes sagas, slips and runs, except any that changed since it was read, such as a restarted saga."""
    removed = 0
    for name in {each.collection for each in page}:
        own = [each for each in page if each.collection == name]
        if name == SLIPS:
            parts = [id for each in own for id in part_ids(read_head(each.data))]
            removed += len(await _write(database, "remove_slips", own, parts=parts))
        elif name.startswith(HEADS):
            removed += await _empty_runs(database, own)
        else:
            removed += len(await _write(database, "empty_sagas", own))
    return removed


async def _empty_runs(database: Database, runs: list[StoredDocument]) -> int:
    """A run goes with all of its history, so a long one gets a write of its own."""
    heads = {each: Head.read(each.data) for each in runs}
    short = [each for each in runs if heads[each].pages <= _BATCH // len(runs)]
    removed = 0
    for group in filter(None, [short, *([each] for each in runs if each not in short)]):
        pages = [f"{heads[each].run}/{number}" for each in group for number in range(heads[each].pages)]
        removed += len(await _write(database, "empty_runs", group, pages=pages))
    return removed


async def remove_work_items(database: Database, cutoff: datetime) -> None:
    """Removes the closed work items whose slips are gone, by this run or by one that was cut short.

    A workflow's history has all that it needs of a closed item, so that goes once its chain has finished.
    """
    documents, unfinished = Documents(database), None
    async for page in _pages(database, ["closed"], cutoff):
        held = {item: (SLIPS, id) for item in page if (id := slip_of(item))}
        slips = await documents.get_all(list(held.values())) if held else []
        gone = [item for item, slip in zip(held, slips, strict=True) if not slip]
        if asked := [item for item in page if item not in held]:
            unfinished = await unfinished_chains(database) if unfinished is None else unfinished
            gone += [item for item in asked if item.correlation_id not in unfinished]
        if gone:
            await _write(database, "remove_work_items", gone)


def _causes(document: StoredDocument) -> Mapping[str, list[str]]:
    if document.collection == SLIPS:
        return Ancestry(**read_head(document.data).origin.sagas.get("sagas", {})).instances
    return {} if document.collection.startswith(HEADS) else Instance.read(document).parents


async def _pages(
    database: Database, statuses: list[str], cutoff: datetime
) -> AsyncIterator[list[StoredDocument]]:
    after = {"collection": "", "id": ""}
    while rows := await database.scan(
        SQL["document_page"], statuses=statuses, cutoff=cutoff, limit=_DOCUMENT_PAGE, **after
    ):
        page = list(map(StoredDocument._make, rows))
        yield page
        after = {"collection": page[-1].collection, "id": page[-1].id}


async def _write(
    database: Database, query: str, documents: list[StoredDocument], **more: list[str]
) -> list[str]:
    ids, revisions = [each.id for each in documents], [each.revision for each in documents]
    rows = await database.execute(
        SQL[query], collection=documents[0].collection, ids=ids, revisions=revisions, **more
    )
    return [id for (id,) in rows]


async def prune(database: Database, older_than: float, actor: str | None) -> int:
    [(now, last)] = await database.fetch(SQL["extent"])
    try:
        cutoff = as_time(now) - timedelta(seconds=older_than)
    except OverflowError:  # before the year 1
        return 0
    await database.execute(SQL["record"], subject=time_text(cutoff), actor=actor)
    removed = 0
    # The chains known to be active. Without this set, a long chain would be read again for each page it is
    # on.
    active = await unfinished_chains(database)

    async def prunable_messages(candidates: set[str]) -> list[tuple[int, int]]:
        """Notes the chains that are active, and returns the messages that the others left, with sizes."""
        chains = list(candidates - active)
        members = await database.scan(SQL["members"], chains=chains, cutoff=cutoff) if chains else []
        active.update(chain for chain, _, _, is_active in members if is_active)
        return [(seq, size) for chain, seq, size, _ in members if size is not None and chain not in active]

    # Slips go before their steps, so that no slip is ever left without the message that guards its id.
    async for page, needed in _finished_processes(database, cutoff):
        active.update(needed)
        await prunable_messages({each.correlation_id for each in page})
        removed += await _remove_processes(database, [d for d in page if d.correlation_id not in active])
    await remove_work_items(database, cutoff)
    await queue.prune_lost_places(database)
    async for candidates in _chains(database, cutoff, last or 0):
        for seqs in _batches(await prunable_messages(candidates)):
            removed += await queue.prune(database, seqs, cutoff)
    await queue.prune_timers(database)
    return removed


async def _chains(database: Database, cutoff: datetime, last: int) -> AsyncIterator[set[str]]:
    """Pages of the chains that have old messages to remove. It stops at `last`, so that it always ends."""
    after = 0
    while after < last and (
        page := await database.scan(SQL["page"], after=after, cutoff=cutoff, limit=_MESSAGE_PAGE)
    ):
        yield {chain for _, chain in page if chain is not None}
        after = page[-1][0]


def _batches(messages: Iterable[tuple[int, int]]) -> Iterator[list[int]]:
    batch: list[int] = []
    total = 0
    for seq, size in messages:
        batch.append(seq)
        total += size
        if len(batch) >= _BATCH or total >= _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
