"""What a worker and a store say to each other in a tick."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Crashes after which a delivery runs alone, so that it can be told from its neighbours.
# PostgreSQL's stored function `claim` has the same number.
SUSPECT = 2
# Messages that one tick numbers and routes. It bounds the time under the lock.
BATCH = 500
# Payload bytes after which a read stops.
BATCH_BYTES = 8 * 1024 * 1024


class PlannedDelivery(NamedTuple):
    """What one message means for one cursor. The stored functions read it by index."""

    seq: int
    version: int
    subscriber: str
    handler: str | None  # None: move the cursor, and make no delivery
    keys: tuple[str, ...] | None  # None: they could not be computed
    links: tuple[str, ...]


class Claim(NamedTuple):
    delivery: int
    ticket: int
    seq: int
    subscriber: str
    attempts: int
    crashes: int
    routed: bool  # its keys are known
    keyed: bool  # others may be in line behind it
    overdue: bool


@dataclass(slots=True)
class PollState:
    """One worker's progress, carried from tick to tick."""

    worker: str
    frontier: int = 0  # all that it knows is routed up to this position
    stalled: dict[str, int] = field(default_factory=dict)  # names that it cannot route past a position
    marks: dict[str, Any] = field(default_factory=dict)  # the store's own; empty is always safe


class Tick(NamedTuple):
    claims: list[Claim]
    unrouted: bool  # more messages await routing
    unclaimed: bool  # more deliveries may be ready for this worker
    next_due: float | None  # seconds until the next timer or retry
    is_anew: bool = False  # the server has restarted, perhaps with less, so a seq may mean another message
