"""Ending a command before its handler does: named timers, and aborting."""

from starlette.responses import Response

from postroom.admin.timers import find_timers
from postroom.engine.cancellation import cancel_named
from postroom.model.envelope import check_text
from postroom.model.errors import storable
from postroom.web.console.requests import ConsoleRequest, action, page

_PAGE = 50


async def timers(request: ConsoleRequest) -> Response:
    prefix, start = (storable(request.query.get(name, "")) for name in ("prefix", "cursor"))
    found, cursor = await find_timers(request.runtime.database, prefix.strip(), start, _PAGE)
    return request.render("timers.html", timers=found, cursor=cursor)


async def cancel_timer(request: ConsoleRequest) -> Response:
    # The name is in the address, as a browser would change a line break in a field.
    query = request.query
    name, id = (check_text(each, query.get(each, "")) for each in ("name", "id"))
    back = request.link("timers", prefix=query.get("prefix"), cursor=query.get("cursor"))
    if await cancel_named(request.runtime.database, name, id, request.actor):
        return request.redirect(back, f"Cancelled the timer {name}.")
    return request.redirect(
        back, warning=f"Nothing changed: {name} has since started, or was cancelled or set again."
    )


async def abort(request: ConsoleRequest) -> Response:
    id, reason = request.path["id"], request.posted.get("reason", "").strip()
    back = request.link("messages", id)
    if await request.bus.abort(id, reason=reason, actor=request.actor):
        return request.redirect(back, "Aborted. Nothing of the command will commit.")
    return request.redirect(back, warning="The command had already ended. Nothing changed.")


routes = [
    page("/timers", timers),
    action("/timers/cancel", cancel_timer),
    action("/messages/{id:path}/abort", abort),
]
