"""The worklist, on which each actor has their own work. No button on an item's page loses what was typed."""

import json
from collections.abc import Mapping
from contextlib import suppress

from starlette.responses import Response

from postroom.items.forms import fields_at_fault
from postroom.items.store import ItemView
from postroom.model.codec import digest
from postroom.model.envelope import Receipt
from postroom.model.errors import Conflict, InvalidMessage, NotFound, storable
from postroom.web.console.forms import Field, build_form, place_errors, write_answer
from postroom.web.console.requests import ConsoleRequest, action, page

_PAGE = 30
_FILTERS = ("uri", "assignee", "mine")


async def find(request: ConsoleRequest) -> Response:
    query = request.query
    items = await request.bus.worklist.find(
        visible_to=request.visible_to,
        uri=query.get("uri") or None,
        assignee=query.get("assignee", "").strip() or None,
        claimed_by=request.actor if query.get("mine") else None,
        cursor=query.get("cursor") or None,
        limit=_PAGE + 1,
    )
    return request.render(
        "worklist.html",
        items=items[:_PAGE],
        cursor=items[_PAGE - 1].id if items[_PAGE:] else None,
        filters=_filters(request),
        deciders=request.access.deciders,
    )


async def show(request: ConsoleRequest) -> Response:
    return _render(request, await _read(request), {} if request.is_refresh else request.take_draft())


async def back_to_item(request: ConsoleRequest) -> Response:
    """Leads on from the address of a button, which a browser that restores its tabs asks for."""
    return request.redirect(request.link("worklist", request.path["id"], **_filters(request)))


async def claim(request: ConsoleRequest) -> Response:
    try:
        force = await _overrides_claim(request)
        await request.bus.worklist.claim(request.path["id"], actor=request.acting_as, force=force)
    except (Conflict, NotFound):
        return await _refused(request)
    return _render(request, await _read(request), request.posted, notice="It is yours until you release it.")


async def release(request: ConsoleRequest) -> Response:
    try:
        force = await _overrides_claim(request)
        await request.bus.worklist.release(request.path["id"], actor=request.acting_as, force=force)
    except (Conflict, NotFound):
        return await _refused(request)
    return _render(request, await _read(request), request.posted, notice="Released. Others can take it now.")


async def reassign(request: ConsoleRequest) -> Response:
    to = request.posted.get("to", "").strip() or None
    try:
        await request.bus.worklist.reassign(request.path["id"], to=to, actor=request.acting_as)
    except Conflict:
        return await _refused(request)
    page = request.link("worklist", request.path["id"], **_filters(request))
    return request.redirect(page, f"Reassigned to {to or 'the admins'}.")


async def complete(request: ConsoleRequest) -> Response:
    view, posted = await _read(request), request.posted
    submission, receipt = digest(json.dumps([request.actor, posted])), None
    if view.item:
        form = _form(request, view, posted)
        if form and ("add" in posted or "remove" in posted):
            return _render(request, view, posted, form=form, focus=_new_input(form, posted.get("add")))
        answer = write_answer(form) if form else None
        if form and form.faults:
            _place_other_errors(request, view, form, answer)
            return _render(request, view, posted, 422, form=form)
        try:
            receipt = await request.bus.worklist._complete_json(
                view.item.id, answer, actor=request.acting_as, submission=submission
            )
        except Conflict:
            view = await _read(request)
        except NotFound:
            return await _refused(request)
        except InvalidMessage as error:
            if form is None:
                raise
            place_errors(form, fields_at_fault(error))
            return _render(request, view, posted, 422, form=form)
    if not receipt and view.submission != submission:  # the same again is a second tap, and a success too
        return _render(request, view, posted, 409)
    is_checked = await _wait_for_next_step(request, receipt or view.cause)
    if (view := await _read(request)).item:
        return _render(request, view, posted, 422)
    later = "" if is_checked else " (If it is sent back, it returns to this list with your answer.)"
    return request.redirect(_worklist(request), f"Answer saved: {storable(view.title, 200)}{later}")


async def fail(request: ConsoleRequest) -> Response:
    if not (reason := request.posted.get("reason", "").strip()):
        return _render(request, await _read(request), request.posted, 422, lacks_reason=True)
    with suppress(Conflict, NotFound):  # what the item says next decides, as after a second tap
        await request.bus.worklist.fail(request.path["id"], reason=reason, actor=request.acting_as)
    view = await _read(request)
    end = view.closed_by
    if not end or (end.action, end.actor, end.detail) != ("declined", request.actor, storable(reason)):
        return _render(request, view, request.posted, 409)
    await _wait_for_next_step(request, view.cause)
    return request.redirect(_worklist(request), f"Reported as failed: {view.title}")


async def _read(request: ConsoleRequest) -> ItemView:
    if view := await request.bus.worklist._view(request.path["id"], request.visible_to):
        return view
    raise NotFound("You have no such work. It may have been given to someone else.")


async def _refused(request: ConsoleRequest) -> Response:
    """The item as it is now, which says why."""
    return _render(request, await _read(request), request.posted, 409)


async def _overrides_claim(request: ConsoleRequest) -> bool:
    """Whether an admin asks to end the claim that their page showed."""
    if request.visible_to or "from" not in request.posted:
        return False
    item = (await _read(request)).item
    return item is not None and item.claimed_by == request.posted["from"]


def _filters(request: ConsoleRequest) -> dict[str, str]:
    """The list's filters, which an item's addresses carry so that they outlast it."""
    return {name: value for name in _FILTERS if (value := request.query.get(name))}


def _worklist(request: ConsoleRequest) -> str:
    return request.link("worklist", **_filters(request))


async def _wait_for_next_step(request: ConsoleRequest, step: Receipt | str) -> bool:
    """Waits briefly for the decision to be taken, so that the next page shows what follows.

    Returns whether it was. Without a worker it times out, and the decision is stored all the same.
    """
    with suppress(TimeoutError):
        timeout = request.runtime.database.timings.answer_timeout
        await request.bus.wait(step, downstream=True, timeout=timeout)
        return True
    return False


def _form(request: ConsoleRequest, view: ItemView, typed: Mapping[str, str]) -> Field | None:
    """An answer that was sent back fills the form in again, but only for the one who gave it."""
    item = view.stored
    if not (item and item.form):
        return None
    return build_form(item.form, typed, item.answer if view.author == request.actor else None)


def _place_other_errors(request: ConsoleRequest, view: ItemView, form: Field, answer: str | None) -> None:
    """Adds what the form's class says of the fields that could be read, so that all errors come at once."""
    try:
        request.bus.worklist._check_json(view, answer)
    except InvalidMessage as error:
        # A rule about the whole answer cannot judge a part of it.
        place_errors(form, {place: text for place, text in fields_at_fault(error).items() if place})


def _without_blanks(document: Mapping[str, object]) -> Mapping[str, object]:
    """The document without the empty fields that later steps fill in."""
    return {name: value for name, value in document.items() if value is not None}


def _new_input(form: Field, group: str | None) -> str | None:
    rows = next((each.parts for each in form.walk() if each.name == group), [])
    return next((each.name for each in rows[-1].walk() if not each.parts), None) if rows else None


def _render(
    request: ConsoleRequest,
    view: ItemView,
    typed: Mapping[str, str],
    status: int = 200,
    *,
    form: Field | None = None,
    focus: str | None = None,
    lacks_reason: bool = False,
    notice: str = "",
) -> Response:
    item, filters = view.item, _filters(request)
    if item is None:
        is_posted = request.http.method == "POST" or bool(typed)
        return request.render(
            "work_closed.html",
            status_code=409 if is_posted else 200 if request.is_refresh else 404,
            view=view,
            filters=filters,
            is_posted=is_posted,
        )
    form = form or _form(request, view, typed)
    faults = form.faults if form else []
    return request.render(
        "work_item.html",
        status_code=status,
        notice=notice,
        item=item,
        failure=view.failure,
        is_overdue=bool(item.deadline and item.deadline <= request.runtime.database.now()),
        deciders=request.access.deciders(item),
        details=_without_blanks(item.document),
        filters=filters,
        form=form,
        faults=faults,
        focus=faults[0] if faults else focus,
        reason=typed.get("reason", ""),
        lacks_reason=lacks_reason,
    )


routes = [
    page("/worklist", find, admin=False),
    page("/worklist/{id}", show, admin=False),
    page("/worklist/{id}/{button}", back_to_item, admin=False),
    # At the item's own address, since a refused form is shown there.
    action("/worklist/{id}", complete, admin=False),
    action("/worklist/{id}/claim", claim, admin=False),
    action("/worklist/{id}/release", release, admin=False),
    action("/worklist/{id}/fail", fail, admin=False),
    action("/worklist/{id}/reassign", reassign),
]
