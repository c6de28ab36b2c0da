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


async def find(request: ConsoleRequest) -> Response:
    query = request.query
    items = await request.bus.worklist.find(
        uri=query.get("uri") or None,
        assignee=query.get("assignee", "").strip() or None,
        claimed_by=request.actor if query.get("mine") else None,
        cursor=query.get("cursor") or None,
        limit=_PAGE + 1,
    )
    cursor = items[_PAGE - 1].id if items[_PAGE:] else None
    return request.render("worklist.html", items=items[:_PAGE], cursor=cursor)


async def show(request: ConsoleRequest) -> Response:
    item = await _open_item(request)
    return _render(request, item, _form(item))


async def claim(request: ConsoleRequest) -> Response:
    await request.bus.worklist.claim(request.path["id"], actor=request.actor)
    return request.redirect(request.link("worklist", request.path["id"]), "It is yours until you release it.")


async def release(request: ConsoleRequest) -> Response:
    await request.bus.worklist.release(request.path["id"], actor=request.actor)
    return request.redirect(request.link("worklist", request.path["id"]), "Released. Anyone can take it now.")


async def complete(request: ConsoleRequest) -> Response:
    item = await _open_item(request)
    posted = {name: str(value) for name, value in request.form.items()}
    form = _form(item, posted)
    if form and ("add" in posted or "remove" in posted):
        return _render(request, item, form, focus=_new_input(form, posted.get("add")))
    answer = write_answer(form) if form else None
    if form and answer is None:
        return _render(request, item, form, 422)
    try:
        receipt = await request.bus.worklist._complete_json(item.id, answer, actor=request.actor)
    except Conflict:
        return _render(request, await _open_item(request), form, 409)
    except InvalidMessage as error:
        if form is None:
            raise
        place_errors(form, fields_at_fault(error))
        return _render(request, item, form, 422)
    await _wait_for_next_step(request, receipt)
    if reopened := await request.bus.worklist.get(item.id):
        return _render(request, reopened, form, 422)
    return request.redirect(request.link("worklist"), f"Answer saved: {item.title}")


async def fail(request: ConsoleRequest) -> Response:
    item = await _open_item(request)
    if not (reason := str(request.form.get("reason", "")).strip()):
        return _render(request, item, _form(item), 422, lacks_reason=True)
    await _wait_for_next_step(
        request, await request.bus.worklist.fail(item.id, reason=reason, actor=request.actor)
    )
    return request.redirect(request.link("worklist"), f"Reported as failed: {item.title}")


async def _open_item(request: ConsoleRequest) -> WorkItem:
    if item := await request.bus.worklist.get(request.path["id"]):
        return item
    raise NotFound("This work is no longer open. Someone has done it, or it was withdrawn or is overdue.")


async def _wait_for_next_step(request: ConsoleRequest, receipt: Receipt) -> None:
    """Waits briefly for the slip to move, so that the next page shows its next step.

    Without a worker it times out, and the decision is stored all the same.
    """
    with suppress(TimeoutError):
        await request.bus.wait(
            receipt, downstream=True, timeout=request.bus._runtime.database.timings.answer_timeout
        )


def _form(item: WorkItem, posted: Mapping[str, str] | None = None) -> Field | None:
    return build_form(item.form, posted) if item.form else None


def _without_blanks(document: object) -> object:
    """The document without the empty fields that later steps fill in."""
    if isinstance(document, Mapping):
        return {name: value for name, value in document.items() if value is not None}
    return document


def _new_input(form: Field, group: str | None) -> str | None:
    rows = next((each.parts for each in form.walk() if each.name == group), [])
    return next((each.name for each in rows[-1].walk() if not each.parts), None) if rows else None


def _render(
    request: ConsoleRequest,
    item: WorkItem,
    form: Field | None,
    status: int = 200,
    *,
    focus: str | None = None,
    lacks_reason: bool = False,
) -> Response:
    faults = [each.name for each in form.walk() if each.error] if form else []
    return request.render(
        "work_item.html",
        status_code=status,
        item=item,
        details=_without_blanks(item.document),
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
