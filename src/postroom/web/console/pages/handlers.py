"""Handlers and read models, with pause, resume and rebuild, and the record of operators' changes."""

from starlette.responses import Response

from postroom.admin.history import latest_actions
from postroom.admin.status import waits_of
from postroom.web.console.requests import ConsoleRequest, action, optional_number, page

_PAGE = 20


async def show(request: ConsoleRequest) -> Response:
    status, only = await request.status_cache.status(), request.query.get("name") or None
    models = [each for each in status.read_models if only in (None, each.name)]
    names = {each.name for each in models}
    actions = await latest_actions(request.runtime.database, optional_number(request, "cursor"), _PAGE + 1)
    return request.render(
        "handlers.html",
        handlers=[each for each in status.handlers if only in (None, each.name) and each.name not in names],
        waits_of=waits_of,
        models=models,
        only=only,
        actions=actions[:_PAGE],
        cursor=actions[_PAGE - 1].id if actions[_PAGE:] else None,
    )


async def pause(request: ConsoleRequest) -> Response:
    name = str(request.form.get("name", ""))
    await request.bus.admin.pause(name, actor=request.actor)
    return _back(request, f"Paused {name}. What is running now will finish.")


async def resume(request: ConsoleRequest) -> Response:
    name = str(request.form.get("name", ""))
    await request.bus.admin.resume(name, actor=request.actor)
    return _back(request, f"Resumed {name}.")


async def rebuild(request: ConsoleRequest) -> Response:
    name = str(request.form.get("name", ""))
    await request.bus.admin.rebuild(name, actor=request.actor)
    return _back(request, f"Rebuilding {name} from the start of the log.")


def _back(request: ConsoleRequest, notice: str) -> Response:
    return request.redirect(request.link("handlers", name=request.query.get("name")), notice)


routes = [
    page("/handlers", show),
    action("/handlers/pause", pause),
    action("/handlers/resume", resume),
    action("/handlers/rebuild", rebuild),
]
