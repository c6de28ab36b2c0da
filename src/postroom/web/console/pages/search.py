"""The newest messages, and the search among all."""

from starlette.responses import Response

from postroom.admin.messages import FIELDS, RECENT, search
from postroom.web.console.requests import ConsoleRequest, optional_number, page
from postroom.web.http import invalid_field

_PAGE = 50


async def find(request: ConsoleRequest) -> Response:
    typed, by = request.query.get("q", ""), request.query.get("by", "")
    if by and by not in FIELDS:
        raise invalid_field("by", f"It must be one of {', '.join(FIELDS)}, not {by!r:.80}.")
    fields = ["all"] if not typed.strip() else [by] if by else FIELDS
    before = optional_number(request, "cursor")
    # What is pasted often has spaces around it, but so may an id.
    for field, text in ((field, text) for field in fields for text in dict.fromkeys([typed, typed.strip()])):
        found = await search(request.runtime.database, field, text, before, _PAGE)
        if found.messages:
            if field == "id":
                return request.redirect(request.link("messages", text))
            break
    return request.render("search.html", found=found, field=field, text=text, fields=FIELDS, recent=RECENT)


routes = [page("/messages", find)]
