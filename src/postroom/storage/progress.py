"""How far messages have come. Each answer is from one snapshot, so that it misses no hand-over."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import as_list

SQL = load_queries(__name__)
Stage = Literal["delayed", "cancelled", "unrouted", "routed", "pruned"]


class OpenDelivery(NamedTuple):
    place: int
    handler: str
    state: str
    error: str | None
    links: list[str]


class EndedDelivery(NamedTuple):
    handler: str
    state: str
    error: str | None
    code: str | None
    result: str | None


class LaggingReadModel(NamedTuple):
    """A read model that does not show an event yet."""

    event: str
    kind: str
    model: str
    error: str | None
    rebuilding: bool
    paused: bool
    has_worker: bool


@dataclass(slots=True)
class Progress:
    stage: Stage
    open: list[OpenDelivery]
    ended: list[EndedDelivery]
    caused: list["Progress"] = field(default_factory=list)  # only what has anything left to do


async def read_progress(database: Database, ids: Collection[str]) -> dict[str, Progress]:
    """An unknown id is left out."""
    return {id: _progress(*rest) for id, *rest in await database.fetch(SQL["own"], ids=list(ids))}


async def read_downstream(database: Database, ids: Collection[str]) -> dict[str, Progress]:
    """As read_progress, with `caused`. An event is "unrouted" until its read models show it."""
    rows = await database.fetch(SQL["downstream"], ids=list(ids))
    roots = {root: _progress(*rest) for root, is_root, *rest in rows if is_root}
    for root, is_root, *rest in rows:
        if not is_root:
            roots[root].caused.append(_progress(*rest))
    return roots


async def read_trailing(database: Database, ids: Collection[str]) -> list[LaggingReadModel]:
    rows = await database.fetch(SQL["trailing"], ids=list(ids))
    return [LaggingReadModel(name, *each) for name, models in rows for each in as_list(models)]


def _progress(stage: Stage, open: str | None, ended: str | None) -> Progress:
    deliveries = [OpenDelivery._make([*row[:-1], as_list(row[-1])]) for row in as_list(open)]
    return Progress(stage, sorted(deliveries), list(map(EndedDelivery._make, as_list(ended))))


async def read_siblings(database: Database, seq: int, delivery: int) -> list[tuple[str, str, bool]]:
    """For every delivery of one message: its handler, its state, and whether it waits behind `delivery`."""
    rows = await database.fetch(SQL["siblings"], seq=seq, delivery=delivery)
    return [(handler, state, bool(behind)) for handler, state, behind in rows]


async def is_at_rest(database: Database, worker: str, *, retries: bool) -> bool:
    """Whether `worker` is alive, and neither it nor any other has anything that can go on by itself.

    Without `retries`, those that are not due yet do not count.
    """
    return bool((await database.fetch(SQL["at_rest"], worker=worker, retries=retries))[0][0])


async def read_unknown_commands(database: Database) -> set[str]:
    """The names of the unrouted commands that no live worker knows. It takes a few look-ups for each name."""
    return {name for (name,) in await database.fetch(SQL["unknown_commands"])}


async def has_worker(database: Database) -> bool:
    return bool((await database.fetch(SQL["has_worker"]))[0][0])
