"""POST /replies/{token}: a remote step's late answer. The token is the credential."""

from starlette.requests import Request
from starlette.responses import Response

from postroom.bus import Bus
from postroom.model.cloudevents import MAX_BODY
from postroom.slips.remote.replies import take_reply
from postroom.web.bodies import json_response, read_body


async def post_reply(bus: Bus, request: Request) -> Response:
    body = await read_body(request, MAX_BODY)
    return json_response(await take_reply(bus._runtime, request.path_params["token"], body), 202)
