"""Removes what finished chains left.

Chains are judged by reads, which hold no lock, and removed by small writes. A run that is cut short
leaves part of a finished chain, which the next run finds by any of its messages.
"""

from collections.abc import AsyncIterator, Iterable, Iterator
from datetime import datetime, timedelta

from postroom.admin.operations import prune_processes as processes
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.times import as_time, time_text

SQL = load_queries(__name__)
_PAGE = 1000
# What one write removes at most.
_BATCH = 250
_BATCH_BYTES = 8 * 1024 * 1024


async def prune(database: Database, older_than: float, actor: str | None) -> int:
    [(now, last)] = await database.fetch(SQL["extent"])
    try:
        cutoff = as_time(now) - timedelta(seconds=older_than)
    except OverflowError:  # before the year 1
        return 0
    await database.execute(SQL["record"], subject=time_text(cutoff), actor=actor)
    removed = 0
    # Remembered, or a long chain would be read again for each page that it is on.
    active = await processes.unfinished_chains(database)

    async def judge(candidates: set[str]) -> list[tuple[int, int]]:
        """Notes the chains that are active, and returns the messages that the others left, with sizes."""
        chains = list(candidates - active)
        members = await database.scan(SQL["members"], chains=chains, cutoff=cutoff) if chains else []
        active.update(chain for chain, _, _, is_active in members if is_active)
        return [(seq, size) for chain, seq, size, _ in members if size is not None and chain not in active]

    # Slips go before their steps, so that no slip is ever left without the message that guards its id.
    async for page, needed in processes._finished_processes(database, cutoff):
        active.update(needed)
        await judge({each.correlation_id for each in page})
        removed += await processes._remove_processes(
            database, [d for d in page if d.correlation_id not in active]
        )
    await processes.remove_work_items(database, cutoff)
    async for candidates in _chains(database, cutoff, last or 0):
        for seqs in _batches(await judge(candidates)):
            counts = await database.execute(SQL["remove"], seqs=seqs, cutoff=cutoff)
            removed += sum(count for (count,) in counts)
    return removed


async def _chains(database: Database, cutoff: datetime, last: int) -> AsyncIterator[set[str]]:
    """Stops at `last`, so that busy senders cannot keep it going."""
    after = 0
    while after < last and (
        page := await database.scan(SQL["page"], after=after, cutoff=cutoff, limit=_PAGE)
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
