"""The ASGI app: its table of routes, and those about the server itself, /healthz and /metrics."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from postroom.admin.metrics import samples_of
from postroom.bus import Bus
from postroom.model.actors import Actor
from postroom.model.errors import ConfigurationError, Unavailable
from postroom.storage.log import read_head
from postroom.telemetry.conventions import GAUGES, Sample
from postroom.web import messages, openapi, stream, worklist
from postroom.web.access import Access, Principal
from postroom.web.console import console_routes
from postroom.web.http import Endpoint, json_response, link, respond, route
from postroom.wiring.options import Names

_Guarded = Callable[[Bus, Request, Principal], Awaitable[Response]]
_HEALTH_TIMEOUT = 3
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def create_app(
    bus: Bus,
    *,
    tokens: Mapping[str, str] | None = None,
    authenticate: Callable[[Request], Awaitable[str | Actor | None]] | None = None,
    admins: Names = (),
    groups: Mapping[str, Names] | None = None,
) -> Starlette:
    """The HTTP API and the console of an open bus, as an ASGI app that can be mounted under any prefix.

    It needs `tokens`, which maps each actor's name to a bearer secret, or `authenticate`, which gives the
    name or the `Actor` of a request that has none of those, or None. `groups` maps each group to its members.
    An actor may send what is exposed to them, read the outcomes of their own messages, and work the items
    that are assigned to them or their groups. All else is for `admins`.

    Serve it on the bus's own event loop, in any number of processes. It neither opens nor closes the bus.
    Raises `ConfigurationError` without a way to authenticate, and for a secret that is malformed or shared.
    """
    if not isinstance(bus, Bus):
        raise ConfigurationError(
            f"create_app takes the bus of `async with app.run() as bus`, not a {type(bus).__name__}."
        )
    tokens, groups = {} if tokens is None else tokens, {} if groups is None else groups
    access = Access(tokens, authenticate, admins, groups, bus._runtime.database.timings)
    document = openapi.document(bus._runtime.wiring.app, bus._runtime.wiring.exposed)

    def guard(endpoint: _Guarded, *, admin: bool = False) -> Endpoint:
        async def guarded(request: Request) -> Response:
            return await endpoint(bus, request, await access.require(request, admin=admin))

        return guarded

    async def describe(bus: Bus, request: Request, principal: Principal) -> Response:
        return json_response({**document, "servers": [{"url": link(request) or "/"}]})

    routes = [
        route("/commands/{name:path}", {"POST": guard(messages.post_command)}),
        route("/messages/{id:path}", {"GET": guard(messages.get_message)}),
        route("/events", {"POST": guard(messages.post_events), "GET": guard(stream.get, admin=True)}),
        route("/", {"POST": guard(messages.post_events)}),
        route("/replies/{token}", {"POST": partial(messages.post_reply, bus)}),
        route("/worklist", {"GET": guard(partial(worklist.find, access))}),
        route("/worklist/{id}", {"GET": guard(partial(worklist.get, access))}),
        route("/worklist/{id}/claim", {"POST": guard(worklist.claim)}),
        route("/worklist/{id}/release", {"POST": guard(worklist.release)}),
        route("/worklist/{id}/complete", {"POST": guard(worklist.complete)}),
        route("/worklist/{id}/fail", {"POST": guard(worklist.fail)}),
        route("/worklist/{id}/take-over", {"POST": guard(worklist.take_over, admin=True)}),
        route("/worklist/{id}/reassign", {"POST": guard(worklist.reassign, admin=True)}),
        route("/openapi.json", {"GET": guard(describe)}),
        route("/metrics", {"GET": guard(_metrics, admin=True)}),
        route("/healthz", {"GET": partial(_health, bus)}),
        *console_routes(bus, access),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: respond})
    app.router.redirect_slashes = False
    return app


async def _health(bus: Bus, request: Request) -> Response:
    try:
        async with asyncio.timeout(_HEALTH_TIMEOUT):
            await read_head(bus._runtime.database)
    except TimeoutError:
        raise Unavailable(f"The database has not answered in {_HEALTH_TIMEOUT} s.") from None
    return json_response({"status": "ok"})


async def _metrics(bus: Bus, request: Request, principal: Principal) -> Response:
    lines = _prometheus_lines(list(samples_of(await bus.admin.status())))
    return Response("".join(lines), media_type="text/plain; version=0.0.4")


def _prometheus_lines(samples: Iterable[Sample]) -> Iterator[str]:
    """Prometheus's text format. Dots become underscores, as in an export through OpenTelemetry."""
    for gauge in GAUGES:
        name = gauge.name.replace(".", "_") + ("_seconds" if gauge.unit == "s" else "")
        yield f"# HELP {name} {gauge.description}\n# TYPE {name} gauge\n"
        for _, value, labels in (each for each in samples if each.gauge is gauge):
            pairs = ",".join(f'{k.replace(".", "_")}="{v.translate(_ESCAPES)}"' for k, v in labels.items())
            yield f"{name}{{{pairs}}} {value}\n" if pairs else f"{name} {value}\n"
