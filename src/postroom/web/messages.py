"""The routes that take commands, events and replies, and answer with a receipt or an outcome."""

import asyncio
import json
import re
from contextlib import suppress
from hashlib import blake2b
from uuid import UUID, uuid5

from starlette.requests import Request
from starlette.responses import Response

from postroom.bus import Bus
from postroom.engine.waiting import cancellation_of, has_outcome, outcome_of, progress_of, result_of
from postroom.model.cloudevents import BATCH, MAX_BODY, STRUCTURED, media_type
from postroom.model.codec import codec_for
from postroom.model.envelope import MAX_ID_LENGTH, Receipt, check_text
from postroom.model.errors import Conflict, InvalidMessage, Unavailable, nearest
from postroom.model.messages import Command
from postroom.model.parsing import with_member
from postroom.slips.remote_client import take_reply
from postroom.slips.remote_server import step_answer
from postroom.slips.remote_wire import StepReceipt
from postroom.storage.log import sent_by
from postroom.storage.progress import Progress
from postroom.transports.receiving import receive
from postroom.web.access import Principal
from postroom.web.disconnects import while_wanted
from postroom.web.http import Problem, invalid_field, json_response, link, read_body

LONGEST_WAIT = 300

_WAIT = re.compile(r'(?:^|,)\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)"?\s*(?:[,;]|$)', re.IGNORECASE)
_FAILED = "It failed. An admin can see why."

_KEY_HEADER = "Idempotency-Key"
# Changing it would make every idempotency key new.
_KEY_NAMESPACE = UUID("6f1c0f0e-5b0a-4c56-9d0b-3a7e8f2d41c9")
_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])*)"')
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")


async def get_message(bus: Bus, request: Request, principal: Principal) -> Response:
    id = request.path_params["id"]
    if not await _may_see(bus, principal, id):  # as for an unknown id, so that ids cannot be probed
        raise Problem(404, f"No message of yours has the id {id!r}.")
    progress = await _wait(bus, request, id) or await progress_of(bus._runtime.database, id, downstream=False)
    if has_outcome(progress):
        return _outcome(id, progress, principal)
    return json_response({"id": id, "status": "pending"}, 202)


async def acknowledge(bus: Bus, request: Request, principal: Principal, receipt: Receipt) -> Response:
    """202 for a message that is stored, or 200 if it ends within `Prefer: wait`."""
    if (
        receipt.duplicate
        and _preferred_wait(request) is not None
        and not await _may_see(bus, principal, receipt.id)
    ):
        raise Problem(403, f"Another actor sent the message {receipt.id!r}, and its outcome is theirs.")
    progress = await _wait(bus, request, receipt.id)
    if progress and has_outcome(progress):
        response = _outcome(receipt.id, progress, principal)
    else:
        response = json_response(receipt, 202)
    response.headers["Location"] = link(request, "messages", receipt.id)
    return response


async def _may_see(bus: Bus, principal: Principal, id: str) -> bool:
    try:
        check_text("id", id)
    except InvalidMessage:
        return False
    return principal.admin or await sent_by(bus._runtime.database, id, principal.actor)


def _preferred_wait(request: Request) -> float | None:
    """The seconds of `Prefer: wait`, or None. A malformed preference is ignored, as RFC 7240 asks."""
    found = _WAIT.search(",".join(request.headers.getlist("prefer")))
    return min(float(found[1]), LONGEST_WAIT) if found else None


async def _wait(bus: Bus, request: Request, id: str) -> Progress | None:
    if (seconds := _preferred_wait(request)) is None:
        return None
    with suppress(TimeoutError, Unavailable):  # the message is stored all the same
        if not seconds:
            return await progress_of(bus._runtime.database, id, downstream=False)
        async with asyncio.timeout(seconds):
            return await while_wanted(request.receive, bus._runtime.waiter.wait(id, downstream=False))
    return None


def _outcome(id: str, progress: Progress, principal: Principal) -> Response:
    outcome = outcome_of(progress)
    rejections = {each.handler: each for each in progress.ended if each.state == "rejected"}
    errors = {
        name: text if principal.admin or name in rejections else _FAILED
        for name, text in outcome.errors.items()
    }
    body = {"id": id, "status": outcome.status, "errors": errors}
    if outcome.status == "rejected":
        first = next(iter(rejections.values()))
        body |= {"reason": first.error or "", "code": first.code or ""}
    elif cancellation := cancellation_of(progress):
        body |= {"reason": cancellation.error or "", "code": cancellation.code or ""}
    # The stored text goes out as it is, so that no number is rounded on the way.
    result = result_of(progress) if outcome.status == "done" else None
    return Response(with_member(body, "result", result or "null"), media_type="application/json")


async def post_command(bus: Bus, request: Request, principal: Principal) -> Response:
    if is_cloudevent(request):
        return await post_events(bus, request, principal)
    kind = _command(bus, request.path_params["name"])
    bus._runtime.wiring.check_sender(kind, principal.visible_to)
    options: dict[str, object] = {"actor": principal.actor, "headers": _trace_context(request)}
    if (key := _key(request)) is not None:
        options["id"] = str(uuid5(_KEY_NAMESPACE, json.dumps([principal.actor, key])))
    body = await read_body(request) or b"{}"
    runtime = bus._runtime
    outbox = runtime.outbox()
    id = outbox.send(codec_for(kind).parse(body), options).id
    if key is not None:
        outbox.unit.messages[0] = outbox.unit.messages[0]._replace(digest=_digest(body))
    try:
        receipt = Receipt(id, id in await runtime.commit(outbox.unit))
    except Conflict:
        raise invalid_field(
            _KEY_HEADER, "It was used for another request. Give each request its own key."
        ) from None
    return await acknowledge(bus, request, principal, receipt)


def _command(bus: Bus, name: str) -> type:
    """The exposed command of this name. One that is not exposed gets the same 404 as an unknown one."""
    exposed = bus._runtime.wiring.exposed
    if name not in exposed:
        hint = nearest(name, (each for each, cls in exposed.items() if issubclass(cls, Command)))
        raise Problem(404, f"No command {name!r:.80} is exposed.{hint}")
    if not issubclass(exposed[name], Command):
        raise Problem(404, f"{name} is an event, not a command. POST it to /events as a CloudEvent.")
    return exposed[name]


def _key(request: Request) -> str | None:
    given = {each.strip(" \t") for each in request.headers.getlist(_KEY_HEADER)}
    if not given:
        return None
    key = given.pop()
    if quoted := _QUOTED.fullmatch(key):
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    if given or not 0 < len(key) <= MAX_ID_LENGTH:
        raise invalid_field(_KEY_HEADER, f"It must be one key of 1 to {MAX_ID_LENGTH} bytes.")
    return key


def _digest(body: bytes) -> str:
    """A digest of the body. The parsed command would not do: its defaults (a UUID, the time) vary."""
    data = json.loads(body, parse_float=lambda digits: f"\0{digits}")
    return blake2b(json.dumps(data, sort_keys=True).encode(), digest_size=16).hexdigest()


def _trace_context(request: Request) -> dict[str, str]:
    if not _TRACEPARENT.fullmatch(request.headers.get("traceparent", "")):
        return {}
    return {name: request.headers[name] for name in ("traceparent", "tracestate") if name in request.headers}


def is_cloudevent(request: Request) -> bool:
    return _media_type(request) in (STRUCTURED, BATCH) or "ce-specversion" in request.headers


async def post_events(bus: Bus, request: Request, principal: Principal) -> Response:
    body = await read_body(request, MAX_BODY)
    receipts = await receive(
        bus._runtime,
        body,
        request.headers,
        actor=principal.actor,
        may_name_actor=principal.admin,
        sender=principal.visible_to,
    )
    if _media_type(request) == BATCH:
        return json_response(receipts, 202)
    if isinstance(receipts[0], StepReceipt):
        answer = await step_answer(bus._runtime, receipts[0].id)
        return Response(answer, media_type="application/json") if answer else json_response(receipts[0], 202)
    return await acknowledge(bus, request, principal, receipts[0])


def _media_type(request: Request) -> str:
    return media_type(request.headers.get("content-type", ""))


async def post_reply(bus: Bus, request: Request) -> Response:
    body = await read_body(request, MAX_BODY)
    return json_response(await take_reply(bus._runtime, request.path_params["token"], body), 202)
