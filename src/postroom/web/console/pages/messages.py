"""Messages: the search, and the page of one, with its content, its deliveries and its chain."""

from starlette.responses import Response

from postroom.admin.dead_letters import read_tickets
from postroom.admin.history import actions_on
from postroom.admin.messages import (
    FIELDS,
    MAX_COUNTED,
    RECENT,
    details,
    effects,
    messages_of,
    root_causes,
    search,
)
from postroom.admin.trace import no_message, trace_each
from postroom.web.console.pages.chains import story_context
from postroom.web.console.requests import ConsoleRequest, optional_number, page
from postroom.web.http import invalid_field

_MOST_ACTIONS = 50
_MOST_EFFECTS = 5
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


async def show(request: ConsoleRequest) -> Response:
    database, id = request.runtime.database, request.path["id"]
    stored = await details(database, id)
    if not (message := (await trace_each(database, [id])).get(id)):
        raise no_message(id)
    records = [delivery.record for delivery in message.deliveries]
    causes = {each.id: await root_causes(database, each.id) for each in records if each.blocked_by}
    roots = [cause.record for own in causes.values() for _, cause in own]
    return request.render(
        "message.html",
        message=message,
        stored=stored,
        causes=causes,
        tickets=await read_tickets(database, (int(each.id) for each in [*records, *roots])),
        ahead=await messages_of(database, (ahead for each in records for ahead in each.blocked_by)),
        most_counted=MAX_COUNTED,
        actions=await actions_on(database, [each.id for each in records], _MOST_ACTIONS),
        effects=await effects(database, id, _MOST_EFFECTS + 1),
        most_effects=_MOST_EFFECTS,
        current=id,
        **await story_context(request, id),
    )


routes = [page("/messages", find), page("/messages/{id:path}", show)]
