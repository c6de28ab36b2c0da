"""Sagas: their instances, each with its state, history and timers."""

from starlette.responses import Response

from postroom.admin.browsing.sagas import cancelled_by, history, in_line, timers
from postroom.admin.inspection.processes import count_unfinished
from postroom.engine.wiring.states import check_page
from postroom.model.envelope import check_text
from postroom.model.errors import InvalidMessage, NotFound
from postroom.model.text import nearest
from postroom.sagas.declaration import saga_classes
from postroom.sagas.instances import FINISHED, RUNNING, Instance, collection, load, names_of
from postroom.sagas.saga import Saga
from postroom.storage.documents import Document
from postroom.storage.times import as_time
from postroom.web.console.parameters import whole_number
from postroom.web.console.visits import Visit, action, page

_PAGE = 50
_STATUSES = (RUNNING, *FINISHED)


async def find(visit: Visit) -> Response:
    runtime, query = visit.bus._runtime, visit.query
    classes = dict(sorted(saga_classes(runtime.wiring).items()))
    if not classes:
        return visit.render("sagas.html", running={})
    names = names_of(_kind(visit, query.get("saga") or next(iter(classes))))
    if id := query.get("id", "").strip():
        return visit.redirect(visit.link("sagas", id, saga=names[0]))
    status = query.get("status") or None
    if status and status not in _STATUSES:
        raise InvalidMessage(f"An instance is {', '.join(_STATUSES)}, not {status!r:.80}.")
    after = check_page(query.get("cursor") or None, _PAGE)
    found: list[Document] = []
    for name in names:
        found += await runtime.documents.find(collection(name), status=status, cursor=after, limit=_PAGE + 1)
    found.sort(key=lambda document: document.id)
    counts, _ = await count_unfinished(runtime.database)
    return visit.render(
        "sagas.html",
        saga=names[0],
        running={name: sum(counts.get(each, 0) for each in names_of(cls)) for name, cls in classes.items()},
        statuses=_STATUSES,
        instances=[(each, _instance(each), as_time(each.updated_at)) for each in found[:_PAGE]],
        cursor=found[_PAGE - 1].id if found[_PAGE:] else None,
    )


async def show(visit: Visit) -> Response:
    database, names = visit.bus._runtime.database, names_of(_kind(visit, visit.query.get("saga", "")))
    document = await _document(visit, names)
    instance = _instance(document)
    taken = await history(database, names, document.id, whole_number(visit, "cursor", 2**62), _PAGE + 1)
    return visit.render(
        "saga.html",
        saga=names[0],
        document=document,
        instance=instance,
        changed=as_time(document.updated_at),
        cancelled_by=await cancelled_by(database, document),
        timers=await timers(database, instance.timeouts if instance else [], _PAGE),
        in_line=await in_line(database, names, document.id, _PAGE),
        history=taken[:_PAGE],
        cursor=taken[_PAGE - 1].delivery if taken[_PAGE:] else None,
    )


async def cancel(visit: Visit) -> Response:
    kind = _kind(visit, str(visit.form.get("saga", "")))
    names = names_of(kind)
    before = await _document(visit, names)
    await visit.bus.sagas.cancel(kind, before.id, actor=visit.actor)
    changed = (before.status, (await _document(visit, names)).status) == (RUNNING, "cancelled")
    notice = "Cancelled, with its timers." if changed else "It had already finished."
    return visit.redirect(visit.link("sagas", before.id, saga=names[0]), notice)


def _kind(visit: Visit, name: str) -> type[Saga]:
    classes = saga_classes(visit.bus._runtime.wiring)
    for kind in classes.values():
        if name in names_of(kind):
            return kind
    raise NotFound(f"The app has no saga {name!r:.255}.{nearest(name, classes)}")


async def _document(visit: Visit, names: tuple[str, ...]) -> Document:
    id = check_text("id", visit.path["id"])
    if document := await load(visit.bus._runtime.documents, names, id):
        return document
    raise NotFound(f"No instance of {names[0]} has the id {id!r}.")


def _instance(document: Document) -> Instance | None:
    """None once it is pruned."""
    return Instance.read(document) if document.status in _STATUSES else None


routes = [page("/sagas", find), page("/sagas/{id:path}", show), action("/sagas/{id:path}/cancel", cancel)]
