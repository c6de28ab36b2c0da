"""A slip as a row of stops, from its routes and its history."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from postroom.slips.records import Route, SlipEntry
from postroom.slips.state import SlipState


@dataclass
class StepProgress:
    route: Route
    status: str = "ahead"
    role: str = ""  # of a route that is not one of the row's own
    at: datetime | None = None  # when it was done, or since when it has been as it is
    took: timedelta | None = None
    actor: str | None = None
    failure: str | None = None  # its last, even if it was repaired
    undone_at: datetime | None = None


def stops_of(state: SlipState) -> list[StepProgress]:
    stops, since = [], state.starts_at or (state.history[0].at if state.history else None)
    for route in state.routes[: state.done + 1]:
        end = route.completed_at
        stop = _stop(
            route, [e for e in state.history if (not since or e.at >= since) and (not end or e.at <= end)]
        )
        if end:
            stop.status, stop.at, stop.took = "done", end, max(end - (since or end), timedelta())
            since = end
        elif state.stage == "forward":
            stop.status = state.status
        elif state.failure and state.failure.uri == route.uri:
            stop.status = "cancelled" if state.failure.kind == "cancelled" else "failed"
        stops.append(stop)
    stops += map(StepProgress, state.routes[state.done + 1 :])
    if state.on_complete:
        stops.append(_aside(state, state.on_complete, "complete", "On completion"))
    _mark_undos(state, stops)
    if state.on_error and any(entry.action == "failed" for entry in state.history):
        stops.append(_aside(state, state.on_error, "error", "On error"))
    for stop in stops:
        if stop.status == "ahead" and state.stage in ("undo", "ended"):
            stop.status = "skipped"
    return stops


def _stop(route: Route, entries: list[SlipEntry]) -> StepProgress:
    stop = StepProgress(route)
    for entry in entries:
        if entry.uri == route.uri and entry.action not in ("undone", "abandoned"):
            stop.at = entry.at
            if entry.action in ("answered", "declined"):
                stop.actor = entry.actor
            elif entry.action in ("failed", "stuck"):
                stop.failure = entry.detail
    return stop


def _aside(state: SlipState, route: Route, stage: str, role: str) -> StepProgress:
    stop = _stop(route, state.history)
    stop.role = role
    if state.stage == stage:
        stop.status = state.status
    elif stop.at:
        ended = any(e.uri == route.uri and e.action in ("done", "resumed") for e in state.history)
        stop.status = "done" if ended else "cancelled"
    return stop


def _mark_undos(state: SlipState, stops: list[StepProgress]) -> None:
    """Undos go newest first, which tells apart two stops at one URI."""
    left = [stop for stop in reversed(stops) if stop.status != "ahead"]

    def take(uri: str) -> StepProgress | None:
        mine = [stop for stop in left if stop.route.uri == uri]
        found = next((stop for stop in mine if stop.status == "done"), mine[0] if mine else None)
        left[:] = [stop for stop in left if stop is not found]
        return found

    for entry in state.history:
        if entry.action in ("undone", "abandoned") and (stop := take(entry.uri)):
            if entry.action == "abandoned":
                stop.status = "not undone"
            else:
                stop.status, stop.undone_at = "undone" if stop.status == "done" else stop.status, entry.at
    if state.stage == "undo" and (stop := take(state.uri)):
        stop.status = state.status
        if state.status == "stuck":
            stop.failure = next((e.detail for e in reversed(state.history) if e.action == "stuck"), None)
