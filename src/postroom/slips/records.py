"""What users see of slips and work items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from postroom.model.ancestry import Reply
from postroom.model.messages import Event
from postroom.slips.routes import Route

SlipStatus = Literal["running", "held", "undoing", "completed", "failed", "stuck"]
FailureKind = Literal["rejected", "failed", "deadline", "cancelled", "no_route"]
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


@dataclass(frozen=True, slots=True)
class Failure:
    """Why the step at `uri` did not complete. `resumes` counts the slip's Resumes before it."""

    kind: FailureKind
    uri: str
    reason: str
    code: str = ""
    resumes: int = 0


@dataclass(frozen=True, slots=True)
class SlipEntry:
    """A line of a slip's history: who did what, and when. `actor` is None for what no person did."""

    at: datetime
    action: SlipAction
    uri: str = ""
    actor: str | None = None
    detail: str = ""  # a reason, a title, the new routes, or an answer as JSON


@dataclass(frozen=True, slots=True)
class SlipRecord:
    """A slip as it was last committed. "stuck" means that one of its steps became a dead letter."""

    id: str
    status: SlipStatus
    document: Mapping[str, Any]  # JSON data
    routes: Sequence[Route]
    failure: Failure | None
    at: str | None  # the URI that it is at or waiting for; None once it has ended
    history: Sequence[SlipEntry]


@dataclass(frozen=True, slots=True)
class WorkItem:
    """A document that waits for a person."""

    id: str
    slip_id: str
    uri: str
    title: str
    document: Mapping[str, Any]  # JSON data
    form: Mapping[str, Any] | None  # JSON Schema
    assignee: str | None  # a person or a group: a filter, not a permission
    claimed_by: str | None
    deadline: datetime | None
    created_at: datetime
    reason: str | None  # why the last answer was rejected


@dataclass(frozen=True)
class SlipCompleted(Event, Reply):
    """Published when a slip has passed all of its routes, and its completion route."""

    slip_id: str
    document: Mapping[str, Any]


@dataclass(frozen=True)
class SlipFailed(Event, Reply):
    """Published when a slip has failed or was cancelled, and its done steps are undone."""

    slip_id: str
    document: Mapping[str, Any]
    failure: Failure
