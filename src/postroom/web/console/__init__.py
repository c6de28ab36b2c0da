"""The operators' console: pages that are rendered on the server, under /console."""

from starlette.routing import Route

from postroom.bus import Bus
from postroom.web.access import Access
from postroom.web.console import assets
from postroom.web.console.pages import (
    dead_letters,
    flowchart,
    handlers,
    messages,
    overview,
    sagas,
    search,
    signing_in,
    slips,
    streams,
    worklist,
)
from postroom.web.console.readings import StatusCache
from postroom.web.console.rendering import templates
from postroom.web.console.visits import ConsolePage, nowhere

_PAGES: list[ConsolePage] = [
    *signing_in.routes,
    *search.routes,
    *messages.routes,
    *dead_letters.routes,
    *handlers.routes,
    *overview.routes,
    *sagas.routes,
    *streams.routes,
    *slips.routes,
    *worklist.routes,
    *flowchart.routes,
]


def console_routes(bus: Bus, access: Access) -> list[Route]:
    environment, readings = templates(), StatusCache(bus)
    pages = [*_PAGES, *nowhere]
    return [*assets.routes(), *(each.route(bus, access, environment, readings) for each in pages)]
