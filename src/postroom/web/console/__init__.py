"""The operators' console: pages that are rendered on the server, under /console."""

from functools import partial
from hashlib import sha256
from importlib.resources import files
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from postroom.bus import Bus
from postroom.web.access import Access
from postroom.web.console.pages import (
    chains,
    commands,
    dead_letters,
    erasure,
    flowchart,
    handlers,
    limits,
    messages,
    overview,
    sagas,
    schedules,
    search,
    sign_in,
    slips,
    streams,
    views,
    workflows,
    worklist,
)
from postroom.web.console.rendering import templates
from postroom.web.console.requests import ConsolePage, not_found_routes
from postroom.web.console.status_cache import StatusCache
from postroom.web.http import route

_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

_PAGES: list[ConsolePage] = [
    *sign_in.routes,
    *search.routes,
    *messages.routes,
    *chains.routes,
    *dead_letters.routes,
    *handlers.routes,
    *overview.routes,
    *sagas.routes,
    *streams.routes,
    *slips.routes,
    *worklist.routes,
    *flowchart.routes,
    *workflows.routes,
    *schedules.routes,
    *limits.routes,
    *commands.routes,
    *views.routes,
    *erasure.routes,
]


def routes() -> list[Route]:
    return [
        route(f"/console/static/{file.name}", {"GET": partial(_serve, file.read_bytes(), media_type)})
        for file in (files("postroom.web.console") / "static").iterdir()
        if (media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix))
    ]


async def _serve(content: bytes, media_type: str, request: Request) -> Response:
    headers = {"ETag": f'"{sha256(content).hexdigest()[:16]}"', "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=media_type)


def console_routes(bus: Bus, access: Access) -> list[Route]:
    environment, status_cache = templates(), StatusCache(bus)
    pages = [*_PAGES, *not_found_routes]
    return [*routes(), *(each.route(bus, access, environment, status_cache) for each in pages)]
