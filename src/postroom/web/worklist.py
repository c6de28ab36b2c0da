"""The worklist's routes. Every change is made in the caller's name, and others' items are unknown."""

from dataclasses import dataclass, fields
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from postroom.bus import Bus
from postroom.items.records import WorkItem
from postroom.model.codec import codec_for
from postroom.model.errors import nearest
from postroom.web.access import Access, Principal
from postroom.web.http import Problem, invalid_field, json_response, read_body
from postroom.web.messages import acknowledge

FILTERS = ("uri", "slip_id", "workflow_id", "assignee", "claimed_by", "cursor")
LARGEST_PAGE = 1000


@dataclass(frozen=True)
class FailureBody:
    """Why the work cannot be done."""

    reason: str


@dataclass(frozen=True)
class ReassignmentBody:
    """The new assignee. None leaves the item to the admins."""

    to: str | None


def _shown(access: Access, item: WorkItem) -> dict[str, object]:
    return {
        **{each.name: getattr(item, each.name) for each in fields(item)},
        "deciders": access.deciders(item),
    }


async def find(access: Access, bus: Bus, request: Request, principal: Principal) -> Response:
    given: dict[str, Any] = {name: value for name, value in request.query_params.items() if value}
    limit = given.pop("limit", "100")
    if not (limit.isdecimal() and len(limit) < 10 and 1 <= (size := int(limit)) <= LARGEST_PAGE):
        raise invalid_field("limit", f"It must be a whole number from 1 to {LARGEST_PAGE}.")
    for name in given:
        if name not in FILTERS:  # ignoring it would list other people's work
            raise invalid_field(name[:80], f"There is no such parameter.{nearest(name, [*FILTERS, 'limit'])}")
    items = await bus.worklist.find(visible_to=principal.visible_to, limit=size + 1, **given)
    page = [_shown(access, item) for item in items[:size]]
    return json_response({"items": page, "cursor": items[size - 1].id if items[size:] else None})


async def get(access: Access, bus: Bus, request: Request, principal: Principal) -> Response:
    id = request.path_params["id"]
    if (item := await bus.worklist.get(id, visible_to=principal.visible_to)) is None:
        raise Problem(404, f"No open work item has the id {id!r}.")
    return json_response(_shown(access, item))


async def claim(bus: Bus, request: Request, principal: Principal) -> Response:
    await bus.worklist.claim(request.path_params["id"], actor=principal.acting_as)
    return Response(status_code=204)


async def release(bus: Bus, request: Request, principal: Principal) -> Response:
    await bus.worklist.release(request.path_params["id"], actor=principal.acting_as, force=principal.admin)
    return Response(status_code=204)


async def take_over(bus: Bus, request: Request, principal: Principal) -> Response:
    await bus.worklist.claim(request.path_params["id"], actor=principal.acting_as, force=True)
    return Response(status_code=204)


async def reassign(bus: Bus, request: Request, principal: Principal) -> Response:
    body = codec_for(ReassignmentBody).parse(await read_body(request))
    await bus.worklist.reassign(request.path_params["id"], to=body.to, actor=principal.acting_as)
    return Response(status_code=204)


async def complete(bus: Bus, request: Request, principal: Principal) -> Response:
    body = await read_body(request)
    receipt = await bus.worklist._complete_json(
        request.path_params["id"], body or None, actor=principal.acting_as
    )
    return await acknowledge(bus, request, principal, receipt)


async def fail(bus: Bus, request: Request, principal: Principal) -> Response:
    refusal = codec_for(FailureBody).parse(await read_body(request))
    if not refusal.reason.strip():
        raise invalid_field("reason", "Say why the work cannot be done.")
    receipt = await bus.worklist.fail(
        request.path_params["id"], reason=refusal.reason, actor=principal.acting_as
    )
    return await acknowledge(bus, request, principal, receipt)
