"""What users give and see of slips: routes, records, work items and events."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any, Literal

from postroom.model.ancestry import Reply
from postroom.model.errors import InvalidMessage, storable
from postroom.model.messages import Event
from postroom.slips.activity import Activity
from postroom.slips.uris import check_scheme, check_uri, is_remote

MAX_ROUTES = 1000
_DESCRIPTION_LENGTH = 1000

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
    "reassigned",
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
class Route:
    """One stop of a slip. Its URI is checked when the slip is started or revised."""

    uri: str
    """An activity's `app://` URI, or the address of a remote step. Records show it without secrets."""
    description: str = ""
    """A text for people. It is cut to 1,000 characters."""
    completed_at: datetime | None = field(default=None, kw_only=True)
    """When the step completed. The slip sets it, and ignores a value that you give."""


Step = Route | Activity | str
"""A route, an activity or a URI. With a URI, whoever starts the slip needs none of the activity's code."""


class RoutingSlip:
    """Routes to travel in order. It is only a plan, from which any number of slips can start.

    After a failure the slip visits `on_error`, which may resume it. Otherwise it undoes what it completed, in
    reverse order. Attempts are counted apart for every step and undo. The slip is stuck if the failure is in
    an undo, in `on_error` or in `on_complete`.

    Each step is one commit, whose size does not grow with the routes or the history. Raises
    `InvalidMessage` for more than 1,000 routes, or for what is not a step.
    """

    __slots__ = ("on_complete", "on_error", "routes")

    def __init__(
        self, routes: Iterable[Step], *, on_error: Step | None = None, on_complete: Step | None = None
    ) -> None:
        self.routes = tuple(as_routes(routes))
        """The steps in order, each as a `Route`."""
        self.on_error = None if on_error is None else _as_route(on_error)
        """The route that gets the document when a step has failed, before anything is undone."""
        self.on_complete = None if on_complete is None else _as_route(on_complete)
        """The route that runs after the last of the others has completed."""


def as_routes(steps: Iterable[Step]) -> list[Route]:
    """The steps as routes that are not completed. Their URIs are judged by `check_routes`."""
    if isinstance(steps, str | bytes | Set | Mapping) or not isinstance(steps, Iterable):
        fix = f" Write [{steps!r:.80}]." if isinstance(steps, Step) else ""
        raise InvalidMessage(f"Routes must be a list of steps, not a {type(steps).__name__}.{fix}")
    routes = [_as_route(step) for step in islice(steps, MAX_ROUTES + 1)]
    if len(routes) > MAX_ROUTES:
        raise InvalidMessage(f"A slip takes up to {MAX_ROUTES:,} routes at a time. Split it into several.")
    return routes


def check_routes(steps: Iterable[Step], schemes: Collection[str]) -> list[Route]:
    """As `as_routes`, for a slip that is to travel them. `schemes` are those that have a transport."""
    routes = as_routes(steps)
    for index, route in enumerate(routes):
        if (uri := check_uri(route.uri, InvalidMessage)) != route.uri or type(route.uri) is not str:
            routes[index] = Route(uri, route.description)
    for route in routes:
        if is_remote(route.uri):
            check_scheme(route.uri, schemes)
    return routes


def _as_route(step: Step) -> Route:
    if isinstance(step, str):
        return Route(step)
    if isinstance(step, Activity):
        return Route(step.uri)
    if not isinstance(step, Route):
        fix = ' Put @app.activity("app://...") above it.' if callable(step) else ""
        raise InvalidMessage(f"A step is an activity, a URI or a Route, not {step!r:.80}.{fix}")
    if not isinstance(step.description, str):
        raise InvalidMessage(f"A route's description must be a str, not {step.description!r:.80}.")
    if type(step) is Route and not (step.description or step.completed_at):
        return step
    return Route(step.uri, storable(step.description, _DESCRIPTION_LENGTH))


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
    """A reason, a work item's title, the new routes, the new assignee, whose claim was ended, or an answer
    as JSON."""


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


def status_in_words(status: SlipStatus, failure: Failure | None) -> str:
    """The status for people, to whom a slip that was cancelled has not failed."""
    return "cancelled" if status == "failed" and failure and failure.kind == "cancelled" else status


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
