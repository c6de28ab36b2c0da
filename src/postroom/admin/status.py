"""The state of a bus at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class HandlerStatus:
    """The open work of one handler, saga or activity: an entry of `Status.handlers`."""

    name: str
    """What `Admin.pause` takes: a handler's full name, a saga's stored name or an activity's URI."""
    states: Mapping[str, int]
    """Its deliveries by `DeliveryRecord.status`. The keys `waiting`, `ready`, `running`, `retrying`,
    `parked` and `dead` are always there."""
    unrouted: int
    """Messages for it that no worker has made a delivery of yet."""
    backlog: int
    """Its unrouted messages and unfinished deliveries, without the dead letters."""
    oldest_age: float | None
    """The seconds that the oldest of the backlog has waited, or None without a backlog."""
    paused: bool
    has_worker: bool
    """Whether a live worker runs it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadModelStatus:
    """How far a view or projection is: an entry of `Status.read_models`, one for each version in use."""

    name: str
    kind: Literal["view", "projection"]
    version: int
    position: int
    """The place in the log up to which readers see events applied."""
    lag: int
    """The number of its events that readers do not see yet."""
    oldest_age: float | None
    """The seconds that the first of those has waited, or None without a lag."""
    rebuilding: bool
    """Whether it is being built from the start of the log, for the first time or again."""
    rebuild_lag: int | None
    """The number of events that this build has yet to apply, or None while there is no build."""
    rebuild_error: str | None
    """Where and why this build has stopped, if it has."""
    paused: bool
    has_worker: bool
    """Whether a live worker runs this version."""
    error: str | None
    """Where and why it, or its build, has stopped. None while all is well."""


@dataclass(frozen=True, slots=True, kw_only=True)
class WorkerStatus:
    """A worker of any app on the database: an entry of `Status.workers`."""

    id: str
    """It is new at each start."""
    app: str
    """The name of its app."""
    host: str
    pid: int
    concurrency: int
    """The most deliveries that it runs at once."""
    running: int
    """The deliveries that it has now."""
    started_at: datetime
    expires_at: datetime
    """When its lease runs out, unless it is renewed."""
    alive: bool
    """False once its lease has run out. It stays listed until another worker removes it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TimerStatus:
    """The delayed messages, timeouts and deadlines that have not fired, as `Status.timers`."""

    count: int
    next_due: datetime | None
    """When the first is due, or None if there is none. It can be past while no worker runs."""


@dataclass(frozen=True, slots=True, kw_only=True)
class UnknownMessages:
    """Messages of one name and version that no live worker knows: an entry of `Status.unknown`.

    They wait, and use no attempt, until a worker that knows them starts.
    """

    name: str
    """A message's stored name, or an activity's URI."""
    version: int
    count: int
    known_version: int | None
    """The newest version that a live worker knows, or None if none knows the name."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    """What all apps on a database have yet to do, and who does it. Get one from `Admin.status`."""

    backlog: int
    """Unfinished deliveries and messages that are not routed yet. Dead letters and timers do not count."""
    dead_letters: int
    """Deliveries that wait for `Admin.retry` or `Admin.discard`."""
    handlers: Sequence[HandlerStatus]
    """In the order of their names. postroom's own are listed only while they have work or are paused."""
    read_models: Sequence[ReadModelStatus]
    """Views and projections, in the order of their names and versions."""
    workers: Sequence[WorkerStatus]
    """In the order in which they started."""
    timers: TimerStatus
    unknown: Sequence[UnknownMessages]
    """What waits for a worker that knows it, as it may during a deploy."""
    sagas: Mapping[str, int]
    """Running instances, by the name of the saga that they began under. A saga with none is left out."""
    slips: Mapping[str, int]
    """Unfinished slips by status: `running`, `held`, `undoing` or `stuck`. A status with none is left out."""
    oldest_transaction_age: float | None
    """On PostgreSQL, the seconds that the oldest transaction which holds back vacuum has been open, or 0.
    It is None on SQLite."""
