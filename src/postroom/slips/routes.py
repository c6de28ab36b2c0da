"""The table of routes that a slip starts with."""

from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from postroom.model.errors import InvalidMessage
from postroom.model.text import storable
from postroom.slips.activity import Activity
from postroom.slips.uris import check_scheme, check_uri

MAX_ROUTES = 1000
_DESCRIPTION_LENGTH = 1000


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

    Each step is one commit, which writes the whole slip again: its document, routes and history. Raises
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
    routes = [Route(check_uri(each.uri, InvalidMessage), each.description) for each in as_routes(steps)]
    for route in routes:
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
    return Route(step.uri, storable(step.description, _DESCRIPTION_LENGTH))
