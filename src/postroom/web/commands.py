"""POST /commands/{name}."""

import json
import re
from hashlib import blake2b
from uuid import UUID, uuid5

from starlette.requests import Request
from starlette.responses import Response

from postroom.bus import Bus
from postroom.model.codec import codec_for
from postroom.model.envelope import MAX_ID_LENGTH, Receipt
from postroom.model.errors import Conflict
from postroom.model.messages import Command
from postroom.model.text import nearest
from postroom.web import events
from postroom.web.access import Principal
from postroom.web.bodies import read_body
from postroom.web.outcomes import acknowledge
from postroom.web.problems import Problem, invalid_field

_KEY = "Idempotency-Key"
_KEYS = UUID("6f1c0f0e-5b0a-4c56-9d0b-3a7e8f2d41c9")  # changing it forgets every key
_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])*)"')
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")


async def post_command(bus: Bus, request: Request, caller: Principal) -> Response:
    if events.is_cloudevent(request):
        return await events.post_events(bus, request, caller)
    kind = _command(bus, request.path_params["name"])
    options: dict[str, object] = {"actor": caller.actor, "headers": _trace_context(request)}
    if (key := _key(request)) is not None:
        options["id"] = str(uuid5(_KEYS, json.dumps([caller.actor, key])))
    body = await read_body(request) or b"{}"
    runtime = bus._runtime
    outbox = runtime.outbox()
    id = outbox.send(codec_for(kind).parse(body), options).id
    if key is not None:
        outbox.unit.messages[0] = outbox.unit.messages[0]._replace(digest=_digest(body))
    try:
        receipt = Receipt(id, id in await runtime.commit(outbox.unit))
    except Conflict:
        raise invalid_field(_KEY, "It was used for another request. Give each request its own key.") from None
    return await acknowledge(bus, request, caller, receipt)


def _command(bus: Bus, name: str) -> type:
    """A command that is not exposed looks like one that does not exist."""
    exposed = bus._runtime.wiring.exposed
    if name not in exposed:
        hint = nearest(name, (each for each, cls in exposed.items() if issubclass(cls, Command)))
        raise Problem(404, f"No command {name!r:.80} is exposed.{hint}")
    if not issubclass(exposed[name], Command):
        raise Problem(404, f"{name} is an event, not a command. POST it to /events as a CloudEvent.")
    return exposed[name]


def _key(request: Request) -> str | None:
    given = {each.strip(" \t") for each in request.headers.getlist(_KEY)}
    if not given:
        return None
    key = given.pop()
    if quoted := _QUOTED.fullmatch(key):
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    if given or not 0 < len(key) <= MAX_ID_LENGTH:
        raise invalid_field(_KEY, f"It must be one key of 1 to {MAX_ID_LENGTH} bytes.")
    return key


def _digest(body: bytes) -> str:
    """Of the body, not the command, whose defaults (a new UUID, the time) may differ at each parse."""
    data = json.loads(body, parse_float=lambda digits: f"\0{digits}")
    return blake2b(json.dumps(data, sort_keys=True).encode(), digest_size=16).hexdigest()


def _trace_context(request: Request) -> dict[str, str]:
    if not _TRACEPARENT.fullmatch(request.headers.get("traceparent", "")):
        return {}
    return {name: request.headers[name] for name in ("traceparent", "tracestate") if name in request.headers}
