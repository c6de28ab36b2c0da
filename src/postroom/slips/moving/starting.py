"""Starts a slip, as part of a unit of work."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from pydantic_core import to_json

from postroom.engine.outbox import Outbox, origin_of
from postroom.model.codec import digest
from postroom.model.durations import seconds
from postroom.model.errors import InvalidMessage
from postroom.slips.documents import SlipDocument
from postroom.slips.moving.messages import StepCommand, step_name
from postroom.slips.moving.state import Origin, RemoteCaller, SlipState
from postroom.slips.moving.store import SLIPS, write_state
from postroom.slips.records import SlipEntry
from postroom.slips.routes import RoutingSlip, check_routes
from postroom.slips.uris import is_remote
from postroom.storage.documents import insert


def start_slip(
    outbox: Outbox,
    value: object,
    slip: RoutingSlip,
    options: Mapping[str, Any],
    schemes: Collection[str],
    caller: RemoteCaller | None = None,
) -> str:
    """Adds the first step and the slip's row, and returns the id that they share."""
    if not isinstance(slip, RoutingSlip):
        raise InvalidMessage(
            f"A slip starts with a document and a RoutingSlip, not a {type(slip).__name__}. "
            "Write RoutingSlip([first, second])."
        )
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
    sent = outbox.add(command, options, name=step_name(first.uri), proven=True)
    if len(outbox.unit.messages) > count:  # else this unit has started it already
        origin = Origin(sent.correlation_id, sent.actor, dict(sent.headers), origin_of(sent))
        state = SlipState(sent.id, document, [], None, None, origin, sent.id, sent.id, caller=caller)
        state.routes = list(map(state.conceal, routes))
        state.on_error, state.on_complete = (each and state.conceal(each) for each in (on_error, on_complete))
        if is_remote(first.uri):
            state.new_call(sent.created_at)
        state.stage = "forward" if routes else "complete"
        state.history.append(SlipEntry(sent.created_at, "started", actor=sent.actor))
        state.starts_at = options.get("at")
        if options.get("delay"):
            state.starts_at = sent.created_at + timedelta(seconds=seconds(options["delay"], "delay"))
        write = insert(SLIPS, sent.id, state.status, write_state(state), sent.correlation_id)
        outbox.unit.writes.append(write._replace(witness=sent.id))
    return sent.id
