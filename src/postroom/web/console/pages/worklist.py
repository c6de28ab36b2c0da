"""The worklist, which any actor may use. A form that is refused comes back as it was filled in."""

from collections.abc import Mapping
from contextlib import suppress

from starlette.responses import Response

from postroom.model.envelope import Receipt
from postroom.model.errors import Conflict, InvalidMessage, NotFound
from postroom.slips.forms import fields_at_fault
from postroom.slips.records import WorkItem
from postroom.web.console.forms import Field, build_form, place_errors, write_answer
from postroom.web.console.requests import ConsoleRequest, action, page

_PAGE = 30


async def find(visit: ConsoleRequest) -> Response:
    query = visit.query
    items = await visit.bus.worklist.find(
        uri=query.get("uri") or None,
        assignee=query.get("assignee", "").strip() or None,
        claimed_by=visit.actor if query.get("mine") else None,
        cursor=query.get("cursor") or None,
        limit=_PAGE + 1,
    )
    cursor = items[_PAGE - 1].id if items[_PAGE:] else None
    return visit.render("worklist.html", items=items[:_PAGE], cursor=cursor)


async def show(visit: ConsoleRequest) -> Response:
    item = await _open_item(visit)
    return _render(visit, item, _form(item))


async def claim(visit: ConsoleRequest) -> Response:
    await visit.bus.worklist.claim(visit.path["id"], actor=visit.actor)
    return visit.redirect(visit.link("worklist", visit.path["id"]), "It is yours until you release it.")


async def release(visit: ConsoleRequest) -> Response:
    await visit.bus.worklist.release(visit.path["id"], actor=visit.actor)
    return visit.redirect(visit.link("worklist", visit.path["id"]), "Released. Anyone can take it now.")


async def complete(visit: ConsoleRequest) -> Response:
    item = await _open_item(visit)
    posted = {name: str(value) for name, value in visit.form.items()}
    form = _form(item, posted)
    if form and ("add" in posted or "remove" in posted):
        return _render(visit, item, form, focus=_new_input(form, posted.get("add")))
    answer = write_answer(form) if form else None
    if form and answer is None:
        return _render(visit, item, form, 422)
    try:
        receipt = await visit.bus.worklist._complete_json(item.id, answer, actor=visit.actor)
    except Conflict:
        return _render(visit, await _open_item(visit), form, 409)
    except InvalidMessage as error:
        if form is None:
            raise
        place_errors(form, fields_at_fault(error))
        return _render(visit, item, form, 422)
    await _let_it_move(visit, receipt)
    if reopened := await visit.bus.worklist.get(item.id):
        return _render(visit, reopened, form, 422)
    return visit.redirect(visit.link("worklist"), f"Answer saved: {item.title}")


async def fail(visit: ConsoleRequest) -> Response:
    item = await _open_item(visit)
    if not (reason := str(visit.form.get("reason", "")).strip()):
        return _render(visit, item, _form(item), 422, lacks_reason=True)
    await _let_it_move(visit, await visit.bus.worklist.fail(item.id, reason=reason, actor=visit.actor))
    return visit.redirect(visit.link("worklist"), f"Reported as failed: {item.title}")


async def _open_item(visit: ConsoleRequest) -> WorkItem:
    if item := await visit.bus.worklist.get(visit.path["id"]):
        return item
    raise NotFound("This work is no longer open. Someone has done it, or it was withdrawn or is overdue.")


async def _let_it_move(visit: ConsoleRequest, receipt: Receipt) -> None:
    """So that the next page shows the next step. Without a worker, the decision is stored all the same."""
    with suppress(TimeoutError):
        await visit.bus.wait(
            receipt, downstream=True, timeout=visit.bus._runtime.database.timings.answer_timeout
        )


def _form(item: WorkItem, posted: Mapping[str, str] | None = None) -> Field | None:
    return build_form(item.form, posted) if item.form else None


def _filled(document: object) -> object:
    """Without the blanks that later steps fill in."""
    if isinstance(document, Mapping):
        return {name: value for name, value in document.items() if value is not None}
    return document


def _new_input(form: Field, group: str | None) -> str | None:
    rows = next((each.parts for each in form.walk() if each.name == group), [])
    return next((each.name for each in rows[-1].walk() if not each.parts), None) if rows else None


def _render(
    visit: ConsoleRequest,
    item: WorkItem,
    form: Field | None,
    status: int = 200,
    *,
    focus: str | None = None,
    lacks_reason: bool = False,
) -> Response:
    faults = [each.name for each in form.walk() if each.error] if form else []
    return visit.render(
        "work_item.html",
        status_code=status,
        item=item,
        details=_filled(item.document),
        form=form,
        faults=faults,
        focus=faults[0] if faults else focus,
        lacks_reason=lacks_reason,
    )


routes = [
    page("/worklist", find, admin=False),
    page("/worklist/{id}", show, admin=False),
    # At the item's own address, since a refused form is shown there.
    action("/worklist/{id}", complete, admin=False),
    action("/worklist/{id}/claim", claim, admin=False),
    action("/worklist/{id}/release", release, admin=False),
    action("/worklist/{id}/fail", fail, admin=False),
]
