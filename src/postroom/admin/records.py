"""What an operator is told about deliveries and waits, and the words for counts, times and hints.

Only DeliveryRecord is exported, but `postroom trace --json` prints the others' fields under these names.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from postroom.model.envelope import Envelope
from postroom.model.errors import nearest
from postroom.slips.state import Task

DeliveryStatus = Literal[
    "waiting",
    "ready",
    "running",
    "retrying",
    "deferred",
    "parked",
    "suspended",
    "done",
    "rejected",
    "skipped",
    "dead",
    "discarded",
    "cancelled",
]
# "logged" is routed by every handler that it has, if any; "delayed" is a timer that has not fired.
MessageStatus = Literal["logged", "unrouted", "delayed", "cancelled", "pruned"]
WaitReason = Literal[
    "key",
    "after",
    "retry",
    "deferral",
    "limit",
    "batch",
    "parked",
    "paused",
    "unknown",
    "timer",
    "routing",
    "dead",
    "person",
    "stuck",
    "abort",
    "workflow",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class DeliveryRecord:
    """One message for one handler, as it was when read. `Admin.trace` and `Admin.dead_letters` give these."""

    id: str
    """What `Admin.retry` and `Admin.discard` take. The message's own id is in `envelope`."""
    handler: str
    """A handler's full name, a saga's stored name or an activity's URI."""
    envelope: Envelope
    message: Mapping[str, Any]
    """The message's fields as JSON data, as they were stored and not upcast."""
    status: DeliveryStatus
    """It is unfinished while `waiting`, `ready`, `running`, `retrying`, `deferred`, `parked` or
    `suspended`, and a dead letter while `dead`. It ends as `done`, `rejected`, `skipped`, `discarded` or
    `cancelled`."""
    attempts: int
    """The attempts that it has used. `Admin.retry` sets them back to 0."""
    error: str | None
    """Its last error, or why it was deferred, rejected, skipped or cancelled."""
    keys: Sequence[str]
    """It runs after the earlier deliveries that have any of these keys."""
    blocked_by: Sequence[str]
    """The ids of the deliveries directly ahead of it, in each line where it waits."""


@dataclass(frozen=True, slots=True)
class Wait:
    """One reason why a message or a delivery does not go on. `text` says it to a person."""

    reason: WaitReason
    text: str  # holds users' keys and names as they are: escape it for a terminal or a page
    key: str | None = None
    delivery_id: str | None = None  # the one directly ahead
    handler: str | None = None
    until: datetime | None = None
    limit: str | None = None  # its name


@dataclass(frozen=True, slots=True)
class SlipStep:
    """What a message that is named by a route does for its slip."""

    slip_id: str
    task: Task

    def __str__(self) -> str:
        return f"{'step' if self.task == 'run' else self.task} of slip {self.slip_id}"


@dataclass(frozen=True, slots=True)
class TracedDelivery:
    record: DeliveryRecord
    waits: Sequence[Wait]


@dataclass(frozen=True, slots=True)
class TracedMessage:
    """A message, its deliveries, and the messages that they caused, in log order."""

    envelope: Envelope
    kind: Literal["command", "event"]
    version: int
    status: MessageStatus
    position: int | None  # in the log
    waits: Sequence[Wait]
    deliveries: Sequence[TracedDelivery]
    caused: Sequence["TracedMessage"]
    step: SlipStep | None
    cancellation: str | None  # the reason, if it was cancelled before it had a delivery

    def walk(self) -> Iterator[tuple[int, "TracedMessage"]]:
        """(depth, message) for this one and all below it, depth first. A chain may be of any length."""
        stack = [(0, self)]
        while stack:
            depth, message = stack.pop()
            yield depth, message
            stack += [(depth + 1, each) for each in reversed(message.caused)]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def consumer_of(name: str) -> str:
    """The word for what takes a message or a route of this name."""
    return "activity" if "://" in name else "handler"


def nearest_handled(name: str, handled: Iterable[str]) -> str:
    """As `nearest`, among the app's own routes for a route, and its own messages for a message."""
    alike = (each for each in handled if ("://" in each) == ("://" in name))
    own = (each for each in alike if not each.startswith("postroom."))
    last = name.rpartition("/")[2]  # the start that routes share would make any two look close
    return nearest(name, (each for each in own if nearest(last, [each.rpartition("/")[2]])))
