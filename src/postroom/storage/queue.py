"""The only writer of the queue's tables."""

import os
import socket
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pydantic_core import to_json

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import SUSPECT, Fenced, PollState

SQL = load_queries(__name__)


class Cursor(NamedTuple):
    name: str
    subscriber: str
    since: int
    app: str


class NewCursor(NamedTuple):
    name: str
    subscriber: str
    since: int | None  # None: the end of the log


async def read_cursors(database: Database) -> list[Cursor]:
    return list(map(Cursor._make, await database.fetch(SQL["all"])))


async def subscribe(
    database: Database, app: str, renames: Sequence[tuple[str, str]], additions: Sequence[NewCursor]
) -> None:
    """Hands the cursors and the backlog of (former, handler) over, then adds the cursors that are missing."""
    await database.execute(
        SQL["subscribe"], app=app, renames=to_json(renames).decode(), additions=to_json(additions).decode()
    )
    database.announce()


class WorkerCapability(NamedTuple):
    name: str
    subscriber: str
    version: int
    runs: bool


class WorkerProfile(NamedTuple):
    app: str
    concurrency: int
    lease: float
    abilities: Sequence[WorkerCapability]


async def register(database: Database, worker: str, profile: WorkerProfile) -> None:
    await database.execute(
        SQL["register"],
        worker=worker,
        host=socket.gethostname(),
        pid=os.getpid(),
        **profile._asdict() | {"abilities": to_json(profile.abilities).decode()},
    )


async def renew(database: Database, worker: str, lease: float) -> float | None:
    """Extends a lease, or raises Fenced. Returns the shortest of the other leases that have run out."""
    rows = await database.execute(SQL["renew"], worker=worker, lease=lease)
    if not rows:
        raise Fenced("The worker has lost its lease.")
    shortest: float | None = rows[0][0]
    return shortest


async def reap(database: Database, steady: float) -> int:
    """Ends the expired leases no longer than `steady`, and returns how many claims it put back."""
    await database.execute(SQL["remove_expired"], steady=steady)
    recovered = await database.execute(SQL["recover"], suspect=SUSPECT)
    database.announce()
    return len(recovered)


async def release(database: Database, worker: str, kept: Collection[int] = ()) -> None:
    """Puts back a worker's claims, free of charge, but for those `kept`."""
    if await database.execute(SQL["release"], worker=worker, kept=list(kept)):
        database.announce()


async def annotate(database: Database, worker: str, delivery: int, ticket: int, note: str) -> None:
    """Puts a note in the place of a running delivery's last error."""
    await database.execute(SQL["annotate"], worker=worker, delivery=delivery, ticket=ticket, note=note)


async def retire(database: Database, worker: str) -> None:
    await release(database, worker)
    await database.execute(SQL["remove"], worker=worker)


async def unrouted(database: Database, worker: str) -> tuple[dict[str, int], int]:
    """The first position of each name that a worker has yet to route, and the end of the log."""
    rows = await database.fetch(SQL["unrouted"], worker=worker)
    [head] = [position for name, position in rows if name is None]
    return {name: first for name, first in rows if name and first}, head


async def left_to_others(database: Database, session: PollState) -> int | None:
    """The position of the first message that this worker cannot route, and that a worker of its app can.

    A tick stops at such a message, or later ones would overtake it on its keys. It looks only at the names
    past its frontier, so the frontier must not be moved beyond one.
    """
    rows = await database.fetch(SQL["left_to_others"], worker=session.worker, stalled=list(session.stalled))
    position: int | None = rows[0][0]
    return position
