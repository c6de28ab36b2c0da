"""Answers with a message's receipt or, once there is one, its outcome."""

import asyncio
import re
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response

from postroom.bus import Bus
from postroom.engine.outcomes import is_finished, outcome_of, progress_of, result_of
from postroom.model.envelope import Receipt, check_text
from postroom.model.errors import InvalidMessage, Unavailable
from postroom.model.json_text import with_member
from postroom.storage.messages import sent_by
from postroom.storage.progress import Progress
from postroom.web.access import Principal
from postroom.web.bodies import json_response
from postroom.web.lingering import while_wanted
from postroom.web.problems import Problem
from postroom.web.routing import link

LONGEST_WAIT = 300

_WAIT = re.compile(r'(?:^|,)\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)"?\s*(?:[,;]|$)', re.IGNORECASE)
_FAILED = "It failed. An admin can see why."


async def get_message(bus: Bus, request: Request, caller: Principal) -> Response:
    id = request.path_params["id"]
    if not await _may_see(bus, caller, id):  # as for an unknown id, so that ids cannot be probed
        raise Problem(404, f"No message of yours has the id {id!r}.")
    progress = await _wait(bus, request, id) or await progress_of(bus._runtime.database, id, downstream=False)
    if is_finished(progress):
        return _outcome(id, progress, caller)
    return json_response({"id": id, "status": "pending"}, 202)


async def acknowledge(bus: Bus, request: Request, caller: Principal, receipt: Receipt) -> Response:
    """202 for a message that is stored, or 200 if it ends within `Prefer: wait`."""
    if receipt.duplicate and _patience(request) is not None and not await _may_see(bus, caller, receipt.id):
        raise Problem(403, f"Another actor sent the message {receipt.id!r}, and its outcome is theirs.")
    progress = await _wait(bus, request, receipt.id)
    if progress and is_finished(progress):
        response = _outcome(receipt.id, progress, caller)
    else:
        response = json_response(receipt, 202)
    response.headers["Location"] = link(request, "messages", receipt.id)
    return response


async def _may_see(bus: Bus, caller: Principal, id: str) -> bool:
    try:
        check_text("id", id)
    except InvalidMessage:
        return False
    return caller.admin or await sent_by(bus._runtime.database, id, caller.actor)


def _patience(request: Request) -> float | None:
    """RFC 7240 has a preference that is not understood ignored."""
    found = _WAIT.search(",".join(request.headers.getlist("prefer")))
    return min(float(found[1]), LONGEST_WAIT) if found else None


async def _wait(bus: Bus, request: Request, id: str) -> Progress | None:
    if (patience := _patience(request)) is None:
        return None
    with suppress(TimeoutError, Unavailable):  # the message is stored all the same
        if not patience:
            return await progress_of(bus._runtime.database, id, downstream=False)
        async with asyncio.timeout(patience):
            return await while_wanted(request.receive, bus._runtime.waiter.wait(id, downstream=False))
    return None


def _outcome(id: str, progress: Progress, caller: Principal) -> Response:
    outcome = outcome_of(progress)
    rejections = {each.handler: each for each in progress.ended if each.state == "rejected"}
    errors = {
        name: text if caller.admin or name in rejections else _FAILED for name, text in outcome.errors.items()
    }
    body = {"id": id, "status": outcome.status, "errors": errors}
    if outcome.status == "rejected":
        first = next(iter(rejections.values()))
        body |= {"reason": first.error or "", "code": first.code or ""}
    # The stored text goes out as it is, so that no number is rounded on the way.
    result = result_of(progress) if outcome.status == "done" else None
    return Response(with_member(body, "result", result or "null"), media_type="application/json")
