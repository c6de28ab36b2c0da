"""A work item as users see it, and as its owner stores it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

WORKFLOW_URI = "workflow:"  # and its name


@dataclass(frozen=True, slots=True)
class WorkItem:
    """A document that waits for a person. Get one from `Worklist.get` or `Worklist.find`."""

    id: str
    """It is new for each `Hold`, and stays the same when a rejected answer opens the item again."""
    slip_id: str | None
    """The slip that waits for it, or None if a workflow does."""
    uri: str
    """That of the activity which returned the `Hold`, or "workflow:" and the name of the workflow."""
    title: str
    document: Mapping[str, Any]
    """The slip's document, or the one given to `Flow.ask`, as JSON data."""
    form: Mapping[str, Any] | None
    """The JSON Schema of the answer, or None if the item takes no answer."""
    assignee: str | None
    """The actor or group whose work it is. Without one, it is for admins and trusted code alone."""
    claimed_by: str | None
    """The actor who has claimed it, and who alone may act on it."""
    deadline: datetime | None
    """When it becomes overdue, which fails its step."""
    created_at: datetime
    reason: str | None
    """Why the last answer was rejected, if the item has been opened again."""
    excluded: Sequence[str] = ()
    """The actors who can never claim or decide it."""
    workflow_id: str | None = None
    """The id of the workflow's run that waits for it, or None if a slip does."""


@dataclass(slots=True)
class Item:
    """A work item. It stays after a decision until its owner has taken that, as it may open again."""

    id: str
    title: str
    form: dict[str, Any] | None
    form_name: str | None
    assignee: str | None
    deadline: datetime | None
    created_at: datetime
    claimed_by: str | None = None
    reason: str | None = None  # for which it was opened again, or declined
    answer: str | None = None  # JSON. One that was rejected stays, for its author to correct
    excluded: tuple[str, ...] = ()
    submission: str = ""  # a digest of the web form that the answer came from, by which a repeat is known

    def shown(
        self,
        uri: str,
        document: Mapping[str, Any],
        *,
        slip_id: str | None = None,
        workflow_id: str | None = None,
    ) -> WorkItem:
        return WorkItem(
            self.id,
            slip_id,
            uri,
            self.title,
            document,
            self.form,
            self.assignee,
            self.claimed_by,
            self.deadline,
            self.created_at,
            self.reason,
            self.excluded,
            workflow_id,
        )

    @property
    def overdue_reason(self) -> str:
        return f"Nobody completed its work item by {self.deadline:%Y-%m-%d %H:%M:%S} UTC."
