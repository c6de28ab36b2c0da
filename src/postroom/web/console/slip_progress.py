"""The progress of each step of a slip, worked out from its routes and its history."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from postroom.slips.records import Route, SlipEntry
from postroom.slips.state import SlipState


@dataclass
class StepProgress:
    route: Route
    status: str = "ahead"
    role: str = ""  # set for the on_complete and on_error routes
    at: datetime | None = None  # when it was done, or since when it has been as it is
    took: timedelta | None = None
    actor: str | None = None
    failure: str | None = None  # its last failure, even if that was repaired
    undone_at: datetime | None = None


def progress_of_steps(state: SlipState) -> list[StepProgress]:
    steps, since = [], state.starts_at or (state.history[0].at if state.history else None)
    for route in state.routes[: state.done + 1]:
        end = route.completed_at
        step = _step_progress(
            route, [e for e in state.history if (not since or e.at >= since) and (not end or e.at <= end)]
        )
        if end:
            step.status, step.at, step.took = "done", end, max(end - (since or end), timedelta())
            since = end
        elif state.stage == "forward":
            step.status = state.status
        elif state.failure and state.failure.uri == route.uri:
            step.status = "cancelled" if state.failure.kind == "cancelled" else "failed"
        steps.append(step)
    steps += map(StepProgress, state.routes[state.done + 1 :])
    if state.on_complete:
        steps.append(_hook_progress(state, state.on_complete, "complete", "On completion"))
    _mark_undos(state, steps)
    if state.on_error and any(entry.action == "failed" for entry in state.history):
        steps.append(_hook_progress(state, state.on_error, "error", "On error"))
    for step in steps:
        if step.status == "ahead" and state.stage in ("undo", "ended"):
            step.status = "skipped"
    return steps


def _step_progress(route: Route, entries: list[SlipEntry]) -> StepProgress:
    step = StepProgress(route)
    for entry in entries:
        if entry.uri == route.uri and entry.action not in ("undone", "abandoned"):
            step.at = entry.at
            if entry.action in ("answered", "declined"):
                step.actor = entry.actor
            elif entry.action in ("failed", "stuck"):
                step.failure = entry.detail
    return step


def _hook_progress(state: SlipState, route: Route, stage: str, role: str) -> StepProgress:
    step = _step_progress(route, state.history)
    step.role = role
    if state.stage == stage:
        step.status = state.status
    elif step.at:
        ended = any(e.uri == route.uri and e.action in ("done", "resumed") for e in state.history)
        step.status = "done" if ended else "cancelled"
    return step


def _mark_undos(state: SlipState, steps: list[StepProgress]) -> None:
    """Marks the steps that were undone. Undos run newest first, which tells apart two steps at one URI."""
    undos = Counter(entry.uri for entry in state.history if entry.action in ("undone", "abandoned"))
    undos.update(undo.uri for undo in state.undos)
    done = Counter(step.route.uri for step in steps if step.status == "done")
    # A step that only began has an undo if its URI has more of them than it has done steps.
    left = [
        step
        for step in reversed(steps)
        if step.status == "done" or (step.status != "ahead" and undos[step.route.uri] > done[step.route.uri])
    ]

    def take(uri: str) -> StepProgress | None:
        found = next((step for step in left if step.route.uri == uri), None)
        left[:] = [step for step in left if step is not found]
        return found

    for entry in state.history:
        if entry.action in ("undone", "abandoned") and (step := take(entry.uri)):
            if entry.action == "abandoned":
                step.status = "not undone"
            else:
                step.status, step.undone_at = "failed" if step.status == "failed" else "undone", entry.at
    if state.stage == "undo" and (step := take(state.uri)):
        step.status = state.status
        if state.status == "stuck":
            step.failure = next((e.detail for e in reversed(state.history) if e.action == "stuck"), None)
