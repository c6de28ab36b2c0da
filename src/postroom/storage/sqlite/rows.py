"""The rows that only SQLite's commit and tick use, since those run in Python."""

from typing import NamedTuple

# Commits


class HeldClaim(NamedTuple):
    delivery: int
    keyed: bool
    may_overtake: bool  # some dead letter has lost a place that nothing has passed yet


class EarlyDelivery(NamedTuple):
    seq: int
    delivery: int
    handler: str


class ExistingMessage(NamedTuple):
    """A stored message that has the id of a new one."""

    id: str
    is_ours: bool  # this very commit wrote it, and its reply was lost
    is_same: bool  # in content


class PendingWrite(NamedTuple):
    revision: int
    current: int | None  # the document's revision


class NamedTimer(NamedTuple):
    seq: int
    since: str
    is_starting: bool


class CommandStanding(NamedTuple):
    state: str | None  # of its delivery
    is_unstarted: bool
    is_untried: bool  # it has no delivery, or one that has never been run
    is_requested: bool  # a request with this cause is on record
    has_outcome: bool
    is_unrouted: bool


# Ticks


class QueueSummary(NamedTuple):
    """What a tick reads first, to tell which of its parts have work."""

    place: int  # the last one drawn, as is the ticket
    ticket: int
    any_released: bool
    next_timer: str | None
    next_retry: str | None
    any_open_lane: bool
    any_limit: bool
    filling_until: int | None  # when the first batch is due, if lanes wait for nothing but batches
    head: int | None


class OpenLane(NamedTuple):
    id: int
    name: str
    handler: str
    fair: int
    limits: list[str] | None
    head: int
    turn: int
    woken_by: str | None
    keeps: bool


class UnroutedEntry(NamedTuple):
    """An entry of the log past a worker's frontier."""

    position: int
    seq: int
    name: str
    subscribers: list[str]  # those of the worker's cursors that have not passed it
    ahead: list[str] | None  # those for which it was routed ahead


class PendingRoute(NamedTuple):
    """A message that a cursor has not passed, and that was not routed ahead of it."""

    position: int
    seq: int
    name: str
    subscriber: str


class RunCandidate(NamedTuple):
    id: int
    place: int
    keys: list[str]
    ahead: list[int]  # the place just before it, in each queue that it does not head
    created_at: str
    size: int


class LineMember(NamedTuple):
    """A delivery that may be in a run of pure ones."""

    id: int
    place: int
    handler: str
    priority: int
    fair: int
    keys: list[str]
    ahead: list[int]  # as in RunCandidate
    size: int


# Key queues


class ReleasedKeys(NamedTuple):
    place: int
    keys: list[str]
    wake: bool


class KeyEntry(NamedTuple):
    """A delivery's entry in the queue of one key."""

    key: str
    place: int
    delivery: int
    waits: int  # 0 at the head; a bool is slow to bind


class QueueHead(NamedTuple):
    key: str
    place: int
    delivery: int
    blockers: int | None  # None: the delivery does not wait, as it has ended or was claimed with a run
    lane: int | None


class QueuePosition(NamedTuple):
    """Where a delivery stands once it has joined the queues of its keys."""

    place: int
    blockers: int
    state: str
    ticket: int | None


class QueuedDelivery(NamedTuple):
    id: int
    place: int
    keys: list[str]
    links: list[str]


class ParkedDelivery(NamedTuple):
    id: int
    place: int
    keys: list[str]
    waker: int  # the place of the delivery that wakes it


class DueDelivery(NamedTuple):
    id: int
    place: int
    holds_keys: bool
    state: str
    blockers: int  # counted anew
    lane: int
