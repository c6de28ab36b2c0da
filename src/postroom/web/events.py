"""POST /events."""

from starlette.requests import Request
from starlette.responses import Response

from postroom.bus import Bus
from postroom.model.cloudevents import BATCH, MAX_BODY, STRUCTURED, media_type
from postroom.slips.remote.serving import step_answer
from postroom.slips.remote.wire import StepReceipt
from postroom.transports.receiving import receive
from postroom.web.access import Principal
from postroom.web.bodies import json_response, read_body
from postroom.web.outcomes import acknowledge


def is_cloudevent(request: Request) -> bool:
    return _media_type(request) in (STRUCTURED, BATCH) or "ce-specversion" in request.headers


async def post_events(bus: Bus, request: Request, caller: Principal) -> Response:
    body = await read_body(request, MAX_BODY)
    receipts = await receive(
        bus._runtime, body, request.headers, actor=caller.actor, may_name_actor=caller.admin
    )
    if _media_type(request) == BATCH:
        return json_response(receipts, 202)
    if isinstance(receipts[0], StepReceipt):
        answer = await step_answer(bus._runtime, receipts[0].id)
        return Response(answer, media_type="application/json") if answer else json_response(receipts[0], 202)
    return await acknowledge(bus, request, caller, receipts[0])


def _media_type(request: Request) -> str:
    return media_type(request.headers.get("content-type", ""))
