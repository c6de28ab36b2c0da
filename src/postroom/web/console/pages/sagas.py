"""Sagas: their instances, each with its state, history and timeouts."""

from starlette.responses import Response

from postroom.admin.processes import (
    STATUSES,
    cancel_instance,
    cancelled_by,
    count_running,
    find_instances,
    history,
    holds_keys,
    read_instance,
    saga_named,
    timers,
)
from postroom.model.messages import stored_name
from postroom.sagas.instances import names_of
from postroom.web.console.requests import ConsoleRequest, action, page, whole_number

_PAGE = 50


async def find(visit: ConsoleRequest) -> Response:
    runtime, query = visit.runtime, visit.query
    running = await count_running(runtime)
    if not running:
        return visit.render("sagas.html", running=running)
    kind = saga_named(runtime.wiring, query.get("saga") or next(iter(running)))
    if id := query.get("id", "").strip():
        return visit.redirect(visit.link("sagas", id, saga=stored_name(kind)))
    found = await find_instances(runtime, kind, query.get("status"), query.get("cursor"), _PAGE + 1)
    return visit.render(
        "sagas.html",
        saga=stored_name(kind),
        running=running,
        statuses=STATUSES,
        instances=found[:_PAGE],
        cursor=found[_PAGE - 1].id if found[_PAGE:] else None,
    )


async def show(visit: ConsoleRequest) -> Response:
    kind = saga_named(visit.runtime.wiring, visit.query.get("saga", ""))
    database, names = visit.runtime.database, names_of(kind)
    instance = await read_instance(visit.runtime, kind, visit.path["id"])
    taken = await history(database, names, instance.id, whole_number(visit, "cursor", 2**62), _PAGE + 1)
    return visit.render(
        "saga.html",
        saga=stored_name(kind),
        instance=instance,
        cancelled_by=await cancelled_by(database, instance),
        timers=await timers(database, instance.timeouts, _PAGE),
        holds_keys=await holds_keys(database, names, instance.id, _PAGE),
        history=taken[:_PAGE],
        cursor=taken[_PAGE - 1].delivery if taken[_PAGE:] else None,
    )


async def cancel(visit: ConsoleRequest) -> Response:
    kind = saga_named(visit.runtime.wiring, str(visit.form.get("saga", "")))
    instance, changed = await cancel_instance(visit.runtime, kind, visit.path["id"], visit.actor)
    notice = "Cancelled, with its timeouts." if changed else "It had already finished."
    return visit.redirect(visit.link("sagas", instance.id, saga=stored_name(kind)), notice)


routes = [page("/sagas", find), page("/sagas/{id:path}", show), action("/sagas/{id:path}/cancel", cancel)]
