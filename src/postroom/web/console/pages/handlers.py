"""Handlers and read models, with pause, resume and rebuild, and the record of operators' changes."""

from starlette.responses import Response

from postroom.admin.history import latest_actions
from postroom.web.console.requests import ConsoleRequest, action, optional_number, page

_PAGE = 20


async def show(visit: ConsoleRequest) -> Response:
    status, only = await visit.readings.status(), visit.query.get("name") or None
    models = [each for each in status.read_models if only in (None, each.name)]
    names = {each.name for each in models}
    actions = await latest_actions(visit.runtime.database, optional_number(visit, "cursor"), _PAGE + 1)
    return visit.render(
        "handlers.html",
        handlers=[each for each in status.handlers if only in (None, each.name) and each.name not in names],
        models=models,
        only=only,
        actions=actions[:_PAGE],
        cursor=actions[_PAGE - 1].id if actions[_PAGE:] else None,
    )


async def pause(visit: ConsoleRequest) -> Response:
    name = str(visit.form.get("name", ""))
    await visit.bus.admin.pause(name, actor=visit.actor)
    return _back(visit, f"Paused {name}. What is running now will finish.")


async def resume(visit: ConsoleRequest) -> Response:
    name = str(visit.form.get("name", ""))
    await visit.bus.admin.resume(name, actor=visit.actor)
    return _back(visit, f"Resumed {name}.")


async def rebuild(visit: ConsoleRequest) -> Response:
    name = str(visit.form.get("name", ""))
    await visit.bus.admin.rebuild(name, actor=visit.actor)
    return _back(visit, f"Rebuilding {name} from the start of the log.")


def _back(visit: ConsoleRequest, notice: str) -> Response:
    return visit.redirect(visit.link("handlers", name=visit.query.get("name")), notice)


routes = [
    page("/handlers", show),
    action("/handlers/pause", pause),
    action("/handlers/resume", resume),
    action("/handlers/rebuild", rebuild),
]
