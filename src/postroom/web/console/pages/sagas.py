"""Sagas: their instances, each with its state, history and timeouts."""

from functools import partial
from urllib.parse import quote, unquote

from starlette.responses import Response

from postroom.admin.dead_letters import read_tickets
from postroom.admin.processes import (
    StoredInstance,
    StuckSaga,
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
from postroom.model.envelope import check_text
from postroom.model.errors import NotFound
from postroom.model.messages import stored_name, stored_names
from postroom.sagas.handler import saga_classes
from postroom.sagas.instances import FINISHED, RUNNING, load_instance
from postroom.sagas.saga import Saga
from postroom.web.console.requests import ConsoleRequest, action, optional_number, page, whole_number

_PAGE = 50
_STUCK = "stuck"
_STATUSES = (RUNNING, _STUCK, *FINISHED)


async def find(request: ConsoleRequest) -> Response:
    """Lists the instances of one saga, or of all in the order of their names."""
    runtime, query = request.runtime, request.query
    running = await count_running(runtime)
    chosen = saga_named(runtime.wiring, query["saga"]) if query.get("saga") else None
    kinds = [chosen] if chosen else [saga_named(runtime.wiring, name) for name in running]
    if kinds and (id := query.get("id", "").strip()):
        return request.redirect(request.link("sagas", id, saga=await _saga_with(request, kinds, id)))
    saga = stored_name(chosen) if chosen else None
    stuck = await request.status_cache.stuck_sagas()
    render = partial(request.render, "sagas.html", saga=saga, running=running, statuses=_STATUSES)
    if query.get("status") == _STUCK:
        after = optional_number(request, "cursor") or 0
        own = [each for each in stuck if saga in (None, each.saga) and each.delivery > after]
        return render(
            stuck=[(each, await _has_started(request, each)) for each in own[:_PAGE]],
            cursor=own[_PAGE - 1].delivery if own[_PAGE:] else None,
        )
    found = await _instances(request, kinds)
    return render(
        instances=found[:_PAGE],
        stuck_ids={(each.saga, each.id) for each in stuck},
        cursor=_cursor(*found[_PAGE - 1]) if found[_PAGE:] else None,
    )


def _cursor(saga: str, instance: StoredInstance) -> str:
    return f"{quote(saga, safe='')}:{instance.id}"


async def _instances(request: ConsoleRequest, kinds: list[type[Saga]]) -> list[tuple[str, StoredInstance]]:
    """A page and one more, each with the name of its saga."""
    last_saga, _, last_id = request.query.get("cursor", "").partition(":")
    last_saga, status = unquote(last_saga), request.query.get("status")
    found: list[tuple[str, StoredInstance]] = []
    for kind in kinds:
        if (name := stored_name(kind)) >= last_saga and (room := _PAGE + 1 - len(found)):
            after = last_id if name == last_saga else None
            found += (
                (name, each) for each in await find_instances(request.runtime, kind, status, after, room)
            )
    return found


async def _saga_with(request: ConsoleRequest, kinds: list[type[Saga]], id: str) -> str:
    """The name of the first of these sagas that has an instance with this id."""
    for kind in kinds:
        if await load_instance(request.runtime.documents, stored_names(kind), check_text("id", id)):
            return stored_name(kind)
    raise NotFound(
        f"No instance of {stored_name(kinds[0]) if len(kinds) == 1 else 'any saga'} has the id {id!r}."
    )


async def _has_started(request: ConsoleRequest, stuck: StuckSaga) -> bool:
    """Whether it has a page here. Another app's has none."""
    kind = saga_classes(request.runtime.wiring).get(stuck.saga)
    return bool(kind and await load_instance(request.runtime.documents, stored_names(kind), stuck.id))


async def show(request: ConsoleRequest) -> Response:
    kind = saga_named(request.runtime.wiring, request.query.get("saga", ""))
    database, names = request.runtime.database, stored_names(kind)
    instance = await read_instance(request.runtime, kind, request.path["id"])
    entries = await history(database, names, instance.id, whole_number(request, "cursor", 2**62), _PAGE + 1)
    pending = await pending_messages(database, names, instance.id, _PAGE)
    letters = [each for each in pending if each.status == "dead"]
    return request.render(
        "saga.html",
        saga=stored_name(kind),
        instance=instance,
        cancelled_by=await cancelled_by(database, instance),
        timers=await timers(database, instance.timeouts, _PAGE),
        pending_messages=pending,
        letters=letters,
        tickets=await read_tickets(database, (each.delivery for each in letters)),
        history=entries[:_PAGE],
        cursor=entries[_PAGE - 1].delivery if entries[_PAGE:] else None,
    )


async def cancel(request: ConsoleRequest) -> Response:
    kind = saga_named(request.runtime.wiring, str(request.form.get("saga", "")))
    instance, changed = await cancel_instance(request.runtime, kind, request.path["id"], request.actor)
    back = request.link("sagas", instance.id, saga=stored_name(kind))
    if changed:
        return request.redirect(back, "Cancelled, with its timeouts.")
    actor = await cancelled_by(request.runtime.database, instance)
    how = f"been cancelled by {actor}" if actor else "finished"
    return request.redirect(back, warning=f"Nothing was changed: it had already {how}.")


routes = [page("/sagas", find), page("/sagas/{id:path}", show), action("/sagas/{id:path}/cancel", cancel)]
