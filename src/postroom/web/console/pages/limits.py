"""Limits: how much of each is in use, by what, and what waits for it."""

from starlette.responses import Response

from postroom.admin.limits import MOST_COUNTED, read_limits, read_values
from postroom.model.errors import NotFound, nearest, storable
from postroom.web.console.requests import ConsoleRequest, page

_PAGE = 50


async def show(request: ConsoleRequest) -> Response:
    limits = await read_limits(request.runtime, await request.status_cache.status())
    if not (name := request.query.get("name")):
        return request.render("limits.html", limits=limits.values(), only=None)
    if name not in limits:
        raise NotFound(f"No limit is called {name!r:.255}.{nearest(name, limits)}")
    start = storable(request.query.get("cursor", ""))
    values, cursor = await read_values(request.runtime.database, limits[name], start, _PAGE)
    return request.render(
        "limits.html",
        limits=[limits[name]],
        only=limits[name],
        values=values,
        cursor=cursor,
        most_counted=MOST_COUNTED,
    )


routes = [page("/limits", show)]
