"""Handlers and read models, with pause, resume and rebuild, and the record of operators' changes."""

from typing import NamedTuple

from starlette.responses import Response

from postroom.admin.history import latest_actions
from postroom.admin.status import index_note, waits_of
from postroom.engine.activity import KEPT_MINUTES, read_activity
from postroom.web.console.requests import ConsoleRequest, action, optional_number, page
from postroom.web.http import invalid_field

_PAGE = 20
_SPANS = {"5m": ("5 min", 5), "1h": ("1 hour", KEPT_MINUTES)}  # the label, and the minutes


async def show(request: ConsoleRequest) -> Response:
    status, only = await request.status_cache.status(), request.query.get("name") or None
    models = [each for each in status.read_models if only in (None, each.name)]
    names = {each.name for each in models}
    actions = await latest_actions(request.runtime.database, optional_number(request, "cursor"), _PAGE + 1)
    span = request.query.get("span", "5m")
    if span not in _SPANS:
        raise invalid_field("span", f"It must be one of {', '.join(_SPANS)}.")
    activity, seconds = await read_activity(request.runtime.database, _SPANS[span][1])
    return request.render(
        "handlers.html",
        handlers=[each for each in status.handlers if only in (None, each.name) and each.name not in names],
        waits_of=waits_of,
        index_note=index_note,
        models=models,
        only=only,
        activity=activity,
        minutes=seconds / 60,
        spans=_SPANS,
        span=span,
        actions=actions[:_PAGE],
        cursor=actions[_PAGE - 1].id if actions[_PAGE:] else None,
    )


async def pause(request: ConsoleRequest) -> Response:
    name = str(request.form.get("name", ""))
    if (await _stops(request, name)).is_paused:
        return _back(request, warning=f"Nothing was changed: {name} had already been paused.")
    await request.bus.admin.pause(name, actor=request.actor)
    return _back(request, f"Paused {name}. What is running now will finish.")


async def resume(request: ConsoleRequest) -> Response:
    name = str(request.form.get("name", ""))
    if (stops := await _stops(request, name)).is_known and not (stops.is_paused or stops.has_error):
        return _back(request, warning=f"Nothing was changed: {name} had already been resumed.")
    await request.bus.admin.resume(name, actor=request.actor)
    return _back(request, f"Resumed {name}.")


async def rebuild(request: ConsoleRequest) -> Response:
    name = str(request.form.get("name", ""))
    await request.bus.admin.rebuild(name, actor=request.actor)
    return _back(request, f"Rebuilding {name} from the start of the log.")


class _Stops(NamedTuple):
    is_known: bool
    is_paused: bool
    has_error: bool


async def _stops(request: ConsoleRequest, name: str) -> _Stops:
    status = await request.bus.admin.status()
    models = [each for each in status.read_models if each.name == name]
    pauses = [each.paused for each in status.handlers if each.name == name] + [each.paused for each in models]
    return _Stops(bool(pauses), any(pauses), any(each.error for each in models))


def _back(request: ConsoleRequest, notice: str = "", warning: str = "") -> Response:
    return request.redirect(
        request.back or request.link("handlers", name=request.query.get("name")), notice, warning=warning
    )


routes = [
    page("/handlers", show),
    action("/handlers/pause", pause),
    action("/handlers/resume", resume),
    action("/handlers/rebuild", rebuild),
]
