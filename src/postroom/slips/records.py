"""What users see of slips and work items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from postroom.model.ancestry import Reply
from postroom.model.messages import Event
from postroom.slips.routes import Route

SlipStatus = Literal["running", "held", "undoing", "completed", "failed", "stuck"]
"""Where a slip stands. See `SlipRecord.status`."""

FailureKind = Literal["rejected", "failed", "deadline", "cancelled", "no_route"]
"""The ways in which a step fails. See `Failure.kind`."""

SlipAction = Literal[
    "started",
    "done",
    "sent",
    "held",
    "claimed",
    "released",
    "answered",
    "declined",
    "reopened",
    "failed",
    "resumed",
    "revised",
    "cancelled",
    "undone",
    "abandoned",
    "stuck",
]
"""What an entry of a slip's history records. See `SlipEntry.action`."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a step did not complete. Get one from `ctx.slip`, a `SlipRecord` or `SlipFailed`."""

    kind: FailureKind
    """The cause: "rejected" by `Reject` or a person, "failed" through errors, "deadline" for an overdue work
    item, "cancelled", or "no_route" if nothing leads to a remote step."""
    uri: str
    """The route at which it happened."""
    reason: str
    """The text of the rejection, the error or the cancellation."""
    code: str = ""
    """The code of the `Reject`, if it had one."""
    resumes: int = 0
    """How often the slip had resumed before. Use it to end a loop through the error route."""


@dataclass(frozen=True, slots=True)
class SlipEntry:
    """Who did what to a slip, and when. Get them from `SlipRecord.history`."""

    at: datetime
    """When it happened, in UTC."""
    action: SlipAction
    """What happened. "sent" is a remote step that awaits its reply, "declined" a work item that a person
    failed, and "abandoned" an undo that an operator gave up."""
    uri: str = ""
    """The route that the slip was at. It is empty for its start."""
    actor: str | None = None
    """Who did it, or None if a worker did or nobody was named."""
    detail: str = ""
    """A reason, a work item's title, the new routes, or an answer as JSON."""


@dataclass(frozen=True, slots=True)
class SlipRecord:
    """A slip as it was last committed. Get one from `Slips.get` or `Slips.find`."""

    id: str
    status: SlipStatus
    """It is "running", "held" for a person or "undoing", and ends as "completed" or "failed". It is "stuck"
    if an undo, its error route or its completion route became a dead letter."""
    document: Mapping[str, Any]
    """The document as JSON data, in which a `Decimal` or a time is a string."""
    routes: Sequence[Route]
    """All of its routes, the completed ones first. The error and completion routes are not among them."""
    failure: Failure | None
    """Why it has left its routes. It is None again once the slip resumes or is revised."""
    uri: str | None
    """The URI of the route that it is at or waiting for. It is None once the slip has ended."""
    history: Sequence[SlipEntry]
    """All that has happened to it, oldest first."""


@dataclass(frozen=True, slots=True)
class WorkItem:
    """A slip's document that waits for a person. Get one from `Worklist.get` or `Worklist.find`."""

    id: str
    """It is new for each `Hold`, and stays the same when a rejected answer opens the item again."""
    slip_id: str
    uri: str
    """That of the activity which returned the `Hold`."""
    title: str
    document: Mapping[str, Any]
    """The slip's document as JSON data."""
    form: Mapping[str, Any] | None
    """The JSON Schema of the answer, or None if the item takes no answer."""
    assignee: str | None
    """A person or a group. It is a filter, not a permission."""
    claimed_by: str | None
    """The actor who has claimed it, and who alone may act on it."""
    deadline: datetime | None
    """When it becomes overdue, which fails its step."""
    created_at: datetime
    reason: str | None
    """Why the last answer was rejected, if the item has been opened again."""


@dataclass(frozen=True)
class SlipCompleted(Event, Reply):
    """Published once, with the commit that takes a slip past all its routes and its completion route.

    Any handler can take it. A saga's step gets it for the instance that started the slip or, if the step
    has `by`, for the one that this picks.
    """

    slip_id: str
    document: Mapping[str, Any]
    """The final document as JSON data."""


@dataclass(frozen=True)
class SlipFailed(Event, Reply):
    """Published once, when a slip has failed or was cancelled and its done steps are undone.

    Any handler can take it. A saga's step gets it for the instance that started the slip or, if the step
    has `by`, for the one that this picks.
    """

    slip_id: str
    document: Mapping[str, Any]
    """The document as JSON data, as the last undo left it."""
    failure: Failure
