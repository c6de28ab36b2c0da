"""Slips: where each stands, and cancelling or revising one."""

from itertools import islice
from typing import get_args

from starlette.responses import Response

from postroom.admin.processes import cancel_slip, read_slip, route_warnings
from postroom.model.errors import Conflict, InvalidMessage
from postroom.slips.records import Route, SlipStatus, check_routes
from postroom.slips.state import SlipState
from postroom.slips.store import SLIPS, read_state
from postroom.storage.rows import as_time
from postroom.web.console.requests import ConsoleRequest, action, page
from postroom.web.console.slip_progress import progress_of_steps
from postroom.wiring.states import check_page

_PAGE = 50
_STATUSES = get_args(SlipStatus)


async def find(request: ConsoleRequest) -> Response:
    if id := request.query.get("id", "").strip():
        return request.redirect(request.link("slips", id))
    status = request.query.get("status") or None
    if status and status not in _STATUSES:
        raise InvalidMessage(f"A slip is {', '.join(_STATUSES)}, not {status!r:.80}.")
    after = check_page(request.query.get("cursor") or None, _PAGE)
    rows = await request.runtime.documents.find(SLIPS, status=status, cursor=after, limit=_PAGE + 1)
    states = [(read_state(row.data), as_time(row.updated_at)) for row in rows[:_PAGE]]
    return request.render(
        "slips.html",
        slips=[(state, progress_of_steps(state), changed) for state, changed in states],
        statuses=_STATUSES,
        cursor=rows[_PAGE - 1].id if rows[_PAGE:] else None,
    )


async def show(request: ConsoleRequest) -> Response:
    return _render(request, await _state(request))


async def cancel(request: ConsoleRequest) -> Response:
    if not (reason := str(request.form.get("reason", "")).strip()):
        return _render(request, await _state(request), 422, reason="Say why.")
    slip, change = await cancel_slip(request.runtime, request.path["id"], reason, request.actor)
    return request.redirect(request.link("slips", slip.id), change)


async def revise(request: ConsoleRequest) -> Response:
    state, wiring = await _state(request), request.runtime.wiring
    lines = [line.split(maxsplit=1) for line in str(request.form.get("routes", "")).splitlines()]
    try:
        routes = check_routes([Route(*line) for line in lines if line], wiring.addresses.schemes)
        if bool(routes) == ("none" in request.form):
            raise InvalidMessage("Either list the remaining steps, or empty the list and tick the box.")
        if request.form.get("done") != str(state.done):  # or a completed step would run again
            raise Conflict("The slip has moved on since you opened it. Check the steps, and send them again.")
        await request.bus.slips.revise(state.id, routes, actor=request.actor)
    except (InvalidMessage, Conflict) as error:
        return _render(request, state, 409 if isinstance(error, Conflict) else 422, routes=str(error))
    notice = " ".join(["Revised.", *islice(route_warnings(wiring, routes), 1)])
    return request.redirect(request.link("slips", state.id), notice)


async def _state(request: ConsoleRequest) -> SlipState:
    return await read_slip(request.runtime, request.path["id"])


def _render(request: ConsoleRequest, state: SlipState, status: int = 200, **errors: str) -> Response:
    remaining = [" ".join([each.uri, *each.description.split()]) for each in state.routes[state.done :]]
    return request.render(
        "slip.html",
        status_code=status,
        slip=state,
        steps=progress_of_steps(state),
        item=state.work_item(),
        routes=request.form.get("routes", "\n".join(remaining)),
        errors=errors,
    )


routes = [
    page("/slips", find),
    page("/slips/{id:path}", show),
    action("/slips/{id:path}/cancel", cancel),
    action("/slips/{id:path}/revise", revise),
]
