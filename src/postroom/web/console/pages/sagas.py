"""Sagas: their instances, each with its state, history and timeouts."""

from starlette.responses import Response

from postroom.admin.processes import (
    STATUSES,
    cancel_instance,
    cancelled_by,
    count_running,
    find_instances,
    history,
    pending_messages,
    read_instance,
    saga_named,
    timers,
)
from postroom.model.messages import stored_name
from postroom.sagas.instances import names_of
from postroom.web.console.requests import ConsoleRequest, action, page, whole_number

_PAGE = 50


async def find(request: ConsoleRequest) -> Response:
    runtime, query = request.runtime, request.query
    running = await count_running(runtime)
    if not running:
        return request.render("sagas.html", running=running)
    kind = saga_named(runtime.wiring, query.get("saga") or next(iter(running)))
    if id := query.get("id", "").strip():
        return request.redirect(request.link("sagas", id, saga=stored_name(kind)))
    found = await find_instances(runtime, kind, query.get("status"), query.get("cursor"), _PAGE + 1)
    return request.render(
        "sagas.html",
        saga=stored_name(kind),
        running=running,
        statuses=STATUSES,
        instances=found[:_PAGE],
        cursor=found[_PAGE - 1].id if found[_PAGE:] else None,
    )


async def show(request: ConsoleRequest) -> Response:
    kind = saga_named(request.runtime.wiring, request.query.get("saga", ""))
    database, names = request.runtime.database, names_of(kind)
    instance = await read_instance(request.runtime, kind, request.path["id"])
    entries = await history(database, names, instance.id, whole_number(request, "cursor", 2**62), _PAGE + 1)
    return request.render(
        "saga.html",
        saga=stored_name(kind),
        instance=instance,
        cancelled_by=await cancelled_by(database, instance),
        timers=await timers(database, instance.timeouts, _PAGE),
        pending_messages=await pending_messages(database, names, instance.id, _PAGE),
        history=entries[:_PAGE],
        cursor=entries[_PAGE - 1].delivery if entries[_PAGE:] else None,
    )


async def cancel(request: ConsoleRequest) -> Response:
    kind = saga_named(request.runtime.wiring, str(request.form.get("saga", "")))
    instance, changed = await cancel_instance(request.runtime, kind, request.path["id"], request.actor)
    notice = "Cancelled, with its timeouts." if changed else "It had already finished."
    return request.redirect(request.link("sagas", instance.id, saga=stored_name(kind)), notice)


routes = [page("/sagas", find), page("/sagas/{id:path}", show), action("/sagas/{id:path}/cancel", cancel)]
