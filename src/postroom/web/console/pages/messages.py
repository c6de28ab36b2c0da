"""Messages: the search, and the page of one, with its content, its deliveries and what it caused."""

from datetime import UTC, datetime
from typing import NamedTuple

from starlette.responses import Response

from postroom.admin.history import actions_on
from postroom.admin.messages import (
    FIELDS,
    MAX_COUNTED,
    RECENT,
    TimelineEntry,
    details,
    messages_of,
    root_causes,
    search,
    timeline,
)
from postroom.web.console.requests import ConsoleRequest, optional_number, page
from postroom.web.http import invalid_field

_MOST_ACTIONS = 50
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


class _Bar(NamedTuple):
    offset: float  # seconds after the first message was sent
    left: float  # percent
    width: float
    is_open: bool


async def show(request: ConsoleRequest) -> Response:
    database, id = request.runtime.database, request.path["id"]
    stored = await details(database, id)
    entries, cursor = await timeline(database, id, optional_number(request, "cursor") or 0)
    message = entries[0].message
    records = [delivery.record for delivery in message.deliveries]
    return request.render(
        "message.html",
        message=message,
        stored=stored,
        causes={each.id: await root_causes(database, each.id) for each in records if each.blocked_by},
        ahead=await messages_of(database, (ahead for each in records for ahead in each.blocked_by)),
        most_counted=MAX_COUNTED,
        actions=await actions_on(database, [each.id for each in records], _MOST_ACTIONS),
        timeline=list(zip(entries, _bars(entries), strict=True)),
        cursor=cursor,
    )


def _bars(entries: list[TimelineEntry]) -> list[_Bar]:
    now, zero = datetime.now(UTC), entries[0].message.envelope.created_at
    spans = []
    for _, message, ended_at, _ in entries:
        is_open = bool(message.waits) or any(
            each.waits or each.record.status == "running" for each in message.deliveries
        )
        # Senders' clocks differ, so an effect may seem older than its cause.
        start = max((message.envelope.created_at - zero).total_seconds(), 0)
        spans.append((start, max(((now if is_open else ended_at) - zero).total_seconds(), start), is_open))
    scale = 99 / (max(end for _, end, _ in spans) or 1)
    return [_Bar(start, start * scale, (end - start) * scale + 1, is_open) for start, end, is_open in spans]


routes = [page("/messages", find), page("/messages/{id:path}", show)]
