"""Erasing a subject: a dry run, then the erasure of that same subject, which workers carry out."""

from starlette.responses import Response

from postroom.admin.erasure.eraser import Erasure
from postroom.admin.erasure.requests import erase
from postroom.admin.erasures import pending_erasures, read_erasure, request_erasure
from postroom.model.errors import ConfigurationError, InvalidMessage, NotFound
from postroom.model.personal import known_kinds
from postroom.web.console.requests import ConsoleRequest, action, page

_MOST_PENDING = 50


async def show(request: ConsoleRequest) -> Response:
    runtime, kind, id = request.runtime, request.query.get("kind", ""), request.query.get("id", "")
    workers = (await request.status_cache.status()).workers
    return request.render(
        "erase.html",
        kinds=sorted(known_kinds()),
        kind=kind,
        id=id,
        progress=await read_erasure(runtime, kind, id) if kind and id else None,
        pending=await pending_erasures(runtime, _MOST_PENDING + 1),
        most_pending=_MOST_PENDING,
        has_worker=any(each.alive and each.app in runtime.wiring.app_names for each in workers),
    )


async def dry_run(request: ConsoleRequest) -> Response:
    """A POST, since it reads the whole database, which no link or refresh should set off."""
    kind, id = request.posted.get("kind", ""), request.posted.get("id", "")
    preview: Erasure | None = None
    problem = ""
    try:
        preview = await erase(request.runtime, kind, [id], request.actor, is_dry=True)
    except (ConfigurationError, InvalidMessage, NotFound) as error:
        problem = str(error)
    return request.render(
        "erase_preview.html",
        status_code=422 if problem else 200,
        kinds=sorted(known_kinds()),
        kind=kind,
        id=id,
        preview=preview,
        problem=problem,
    )


async def start(request: ConsoleRequest) -> Response:
    """The subject is in the address that the dry run's page gave its button, where no typing changes it."""
    kind, id = request.query.get("kind", ""), request.query.get("id", "")
    await request_erasure(request.runtime, kind, id, request.actor)
    notice = "The erasure is recorded, and a worker will carry it out. You may close this page."
    return request.redirect(request.link("erase", kind=kind, id=id), notice)


routes = [page("/erase", show), action("/erase/dry-run", dry_run), action("/erase/start", start)]
