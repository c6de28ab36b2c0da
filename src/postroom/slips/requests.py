"""Starts, cancels and revises a slip from outside its steps.

A cancellation or a revision is first committed as a request. A step that starts later finds it and does
nothing, and one that is running applies it with its own commit. If no step is running, it is applied here.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from pydantic_core import to_json

from postroom.engine.outbox import Outbox, refuse_terms
from postroom.engine.runtime import Runtime
from postroom.model.codec import digest
from postroom.model.durations import seconds
from postroom.model.errors import Conflict, InvalidMessage
from postroom.slips.documents import SlipDocument
from postroom.slips.records import Route, RoutingSlip, SlipEntry, check_routes
from postroom.slips.state import Origin, RemoteCaller, Request, SlipState, StepCommand, step_name
from postroom.slips.state_machine import SlipStateMachine
from postroom.slips.store import change_slip, insert_slip, load_slip
from postroom.slips.uris import is_remote
from postroom.storage import queue
from postroom.storage.progress import may_be_running
from postroom.wiring.handlers import namespace
from postroom.wiring.wiring import Wiring

WITHDRAWN = "It was withdrawn before its start."
_CHANGES_SHOWN = 10


def start_slip(
    outbox: Outbox,
    value: object,
    slip: RoutingSlip,
    options: Mapping[str, Any],
    wiring: Wiring,
    caller: RemoteCaller | None = None,
) -> str:
    """Adds the first step and the slip's row, and returns the id that they share."""
    if not isinstance(slip, RoutingSlip):
        raise InvalidMessage(
            f"A slip starts with a document and a RoutingSlip, not a {type(slip).__name__}. "
            "Write RoutingSlip([first, second])."
        )
    refuse_terms(options, "this is a slip. Start it from the handler of such a command, or use Slips.cancel")
    schemes, app = wiring.addresses.schemes, namespace(wiring.app_names)
    routes = check_routes(slip.routes, schemes)
    on_error, on_complete = (
        each and check_routes([each], schemes)[0] for each in (slip.on_error, slip.on_complete)
    )
    first = routes[0] if routes else on_complete
    if first is None:
        raise InvalidMessage("This slip has no routes, so there is nothing to start. Give it at least one.")
    document = SlipDocument.of(value)
    plan = digest(to_json([routes, on_error, on_complete]).decode()) if "id" in options else ""
    command = StepCommand("run", None, document.data, document.kind, document.version, plan)

    count = len(outbox.unit.messages)
    sent = outbox.add(command, options, name=step_name(first.uri, app), is_validated=True)
    if len(outbox.unit.messages) > count:  # else this unit has started it already
        origin = Origin.of(sent)
        state = SlipState(sent.id, document, [], None, None, origin, sent.id, sent.id, caller=caller, app=app)
        state.routes = list(map(state.mask, routes))
        state.on_error, state.on_complete = (each and state.mask(each) for each in (on_error, on_complete))
        if is_remote(first.uri):
            state.new_call(sent.created_at)
        state.stage = "forward" if routes else "complete"
        state.history.append(SlipEntry(sent.created_at, "started", actor=sent.actor))
        state.starts_at = options.get("at")
        if options.get("delay"):
            state.starts_at = sent.created_at + timedelta(seconds=seconds(options["delay"], "delay"))
        writes = insert_slip(state, sent.correlation_id)
        outbox.unit.writes += [write._replace(written_with=sent.id) for write in writes]
    return sent.id


def request_cancellation(machine: SlipStateMachine, reason: str, actor: str | None) -> bool:
    """Record a request to cancel. Returns False if the slip is cancelled or being undone already."""
    state = machine.state
    if state.stage in ("undo", "ended") or (state.request and state.request.routes is None):
        return False
    machine.record("cancelled", actor, reason)
    state.request = Request(reason)
    return True


async def cancel(runtime: Runtime, id: str, reason: str, actor: str | None) -> None:
    async def ask(machine: SlipStateMachine) -> bool:
        state = machine.state
        if state.status == "completed":
            raise Conflict(f"Cannot cancel the slip {id!r}: it has completed.")
        if (
            state.stage == "undo"
            and state.status == "stuck"
            and await may_be_running(runtime.database, state.step) is None
        ):
            machine.record("abandoned", actor, reason)  # its dead letter was discarded
            state.undos.pop()
            machine.undo_next()
            return True
        if is_new := request_cancellation(machine, reason, actor):
            apply_if_held(machine)
        return is_new

    if (await change_slip(runtime, id, actor, ask, "cancel")).request:
        await apply_if_idle(runtime, id, actor)


async def cancel_if_delayed(runtime: Runtime, id: str) -> bool | None:
    """Cancel a slip that is not due yet. Withdrawing just its first step would leave it unfinished.

    Returns whether it did, or None if no slip has the id.
    """
    found = await load_slip(runtime, id)
    if found is None:
        return None
    if not found.state.is_delayed(runtime.database.now()):
        return False
    await cancel(runtime, id, WITHDRAWN, None)
    return True


async def revise(
    runtime: Runtime, id: str, routes: list[Route], actor: str | None, seen: int | None = None
) -> None:
    """`seen` is the length of the history that the author saw. Every move of a slip adds to that."""

    async def ask(machine: SlipStateMachine) -> bool:
        state = machine.state
        if seen is not None:
            _require_unchanged(state, seen)
        if state.stage == "ended":
            raise Conflict(f"Cannot revise the slip {id!r}: it has {state.status}. Start a new one.")
        if state.stage == "undo" or (state.request and state.request.routes is None):
            raise Conflict(f"Cannot revise the slip {id!r}: it is being undone. Start a new one.")
        if state.stage == "complete" and state.status == "running":  # or that route would run twice
            raise Conflict(f"Cannot revise the slip {id!r}: it is on its completion route. Start a new one.")
        if state.caller:
            raise Conflict(
                f"Cannot revise the slip {id!r}: it is a step of another service's. Revise that one."
            )
        remaining = list(map(state.mask, routes))
        machine.record("revised", actor, " ".join(route.uri for route in remaining))
        state.request = Request(routes=remaining, moved_to=0 if seen is None else _moved_to(state, remaining))
        apply_if_held(machine)
        return True

    if (await change_slip(runtime, id, actor, ask, "revise")).request:
        await apply_if_idle(runtime, id, actor)


def _require_unchanged(state: SlipState, seen: int) -> None:
    if seen == len(state.history):
        return
    changes = [
        f"{entry.action} at {entry.uri}" + (f" by {entry.actor!r}" if entry.actor else "")
        for entry in state.history[seen:][:_CHANGES_SHOWN]
    ]
    if seen + _CHANGES_SHOWN < len(state.history):
        changes.append("and more")
    what = ", ".join(changes) or f"its history has {len(state.history)} entries, not {seen}"
    raise Conflict(
        f"Cannot revise the slip {state.id!r}: it has changed since you read it ({what}). Read it again."
    )


def _moved_to(state: SlipState, remaining: list[Route]) -> int:
    """The place of the current step among the new routes, or 0 if it is the first or was dropped.

    If they have its URI fewer times than the present routes do, the step was dropped and the rest are others.
    """
    if state.stage != "forward":
        return 0
    old, new = ([route.uri for route in routes] for routes in (state.routes[state.done :], remaining))
    return new.index(state.uri) if new.count(state.uri) >= old.count(state.uri) else 0


def apply_if_held(machine: SlipStateMachine) -> None:
    if machine.state.status == "held":
        machine.apply_request()


async def apply_if_idle(runtime: Runtime, id: str, actor: str | None) -> None:
    superseded: str | None = None

    async def apply_request(machine: SlipStateMachine) -> bool:
        nonlocal superseded
        state, superseded = machine.state, None
        if not state.request or await may_be_running(runtime.database, state.step):
            return False
        superseded = state.step
        machine.apply_request()
        return True

    await change_slip(runtime, id, actor, apply_request)
    if superseded:
        await _withdraw_step(runtime, superseded)


async def _withdraw_step(runtime: Runtime, step: str) -> None:
    """End a superseded step now. It could otherwise wait for a worker, a retry or an operator for ever."""
    await queue.withdraw(runtime.database, step)
    await queue.hurry(runtime.database, step)  # it runs at once, finds that it was superseded, and is skipped
