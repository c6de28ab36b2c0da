"""Erasing a subject: a dry run, then the erasure of that same subject, which workers carry out."""

import asyncio

from starlette.responses import Response

from postroom.admin.erasure.classes import evaluate_all_marks
from postroom.admin.erasure.dry_runs import DryRuns
from postroom.admin.erasure.requests import pending_erasures, read_erasure, request_erasure
from postroom.engine.runtime import Runtime
from postroom.model.personal import known_kinds
from postroom.web.console.requests import ConsoleRequest, action, page

_MOST_PENDING = 50
_BRIEF = (
    1.0  # seconds for which a request waits for its dry run, so that a short one shows its result at once
)


def _kinds(runtime: Runtime) -> list[str]:
    """It visits every class only once for each bus. A module with marks may be imported later."""
    runtime.part(_visit_classes)
    return sorted(known_kinds())


def _visit_classes(runtime: Runtime) -> None:
    evaluate_all_marks()


async def show(request: ConsoleRequest) -> Response:
    runtime, kind, id = request.runtime, request.query.get("kind", ""), request.query.get("id", "")
    workers = (await request.status_cache.status()).workers
    return request.render(
        "erase.html",
        kinds=_kinds(runtime),
        kind=kind,
        id=id,
        progress=await read_erasure(runtime, kind, id) if kind and id else None,
        pending=await pending_erasures(runtime, _MOST_PENDING + 1),
        most_pending=_MOST_PENDING,
        has_worker=any(each.alive and each.app in runtime.wiring.app_names for each in workers),
    )


async def start_dry_run(request: ConsoleRequest) -> Response:
    """A POST, since it reads the whole database, which no link or refresh should set off."""
    kind, id = request.posted.get("kind", ""), request.posted.get("id", "")
    run = request.runtime.part(DryRuns).start(kind, id)
    await asyncio.wait([run.task], timeout=_BRIEF)
    return request.redirect(request.link("erase", "dry-run", run=run.token))


async def show_dry_run(request: ConsoleRequest) -> Response:
    run = request.runtime.part(DryRuns).get(request.query.get("run", ""))
    if (
        run is None and request.is_refresh
    ):  # another process of the server may have it: leave the page as it is
        return Response(status_code=204)
    kind, id = (run.kind, run.id) if run else ("", "")
    return request.render("erase_preview.html", kinds=_kinds(request.runtime), kind=kind, id=id, run=run)


async def start(request: ConsoleRequest) -> Response:
    """The subject is in the address that the dry run's page gave its button, where no typing changes it."""
    kind, id = request.query.get("kind", ""), request.query.get("id", "")
    await request_erasure(request.runtime, kind, id, request.actor)
    notice = "The erasure is recorded, and a worker will carry it out. You may close this page."
    return request.redirect(request.link("erase", kind=kind, id=id), notice)


routes = [
    page("/erase", show),
    action("/erase/dry-run", start_dry_run),
    page("/erase/dry-run", show_dry_run),
    action("/erase/start", start),
]
