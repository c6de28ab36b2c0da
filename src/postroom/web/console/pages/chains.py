"""The page of a chain: all that one first message led to, on a time axis."""

from datetime import UTC, datetime
from typing import Any

from starlette.responses import Response

from postroom.admin.chains import read_story
from postroom.admin.trace import no_message
from postroom.web.console.requests import ConsoleRequest, optional_number, page
from postroom.web.console.timeline import TimeAxis

_PAGE = 1500  # messages


async def story_context(request: ConsoleRequest, id: str) -> dict[str, Any]:
    """What story.html needs to show a message's chain."""
    story = await read_story(request.runtime.database, id, optional_number(request, "cursor") or 0, _PAGE)
    if story is None:
        raise no_message(id)
    now = datetime.now(UTC)
    spans = [row.span(now) for row in story.rows]
    return {"story": story, "spans": spans, "axis": TimeAxis(moment for span in spans for moment in span)}


async def show(request: ConsoleRequest) -> Response:
    return request.render("chain.html", current=None, **await story_context(request, request.path["id"]))


routes = [page("/chains/{id:path}", show)]
