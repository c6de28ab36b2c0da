"""Dead letters by handler and error, and retrying or discarding them."""

from functools import partial
from typing import Literal

from starlette.responses import Response

from postroom.admin.dead_letters import OutOfOrder, Settled, group_dead, list_dead, settle, settle_all
from postroom.admin.records import counted
from postroom.web.console.requests import ConsoleRequest, action, optional_number, optional_text, page
from postroom.web.http import Problem

_PAGE = 50
_DONE = {"retry": "Retrying", "discard": "Discarded"}


async def show(request: ConsoleRequest) -> Response:
    database = request.runtime.database
    handler, error = optional_text(request, "handler"), optional_text(request, "error")
    cursor = optional_number(request, "cursor") or 0
    if handler and error is not None:
        letters = await list_dead(database, handler, str(cursor), _PAGE + 1, error)
        return request.render(
            "dead_group.html",
            groups=await group_dead(database, handler, error, 0, 1),
            letters=letters[:_PAGE],
            cursor=letters[_PAGE - 1].id if letters[_PAGE:] else None,
        )
    groups = await group_dead(database, handler or None, None, cursor, _PAGE + 1)
    following = cursor + _PAGE if groups[_PAGE:] else None
    return request.render("dead_letters.html", groups=groups[:_PAGE], cursor=following)


async def change(verb: Literal["retry", "discard"], request: ConsoleRequest) -> Response:
    """Retries or discards one dead letter or a group.

    The group is named in the URL, since a browser rewrites the line breaks in a form's fields.
    """
    handler, error = optional_text(request, "handler"), optional_text(request, "error")
    out_of_order = request.form.get("out_of_order") == "yes"
    if id := request.query.get("id"):
        try:
            await settle(request.runtime, verb, id, request.actor, out_of_order=out_of_order)
        except OutOfOrder as refusal:
            return _offer_out_of_order(request, Settled([], [str(refusal)]))
        message = request.query.get("message")
        group = request.link("dead-letters", handler=handler, error=error)
        back = request.link("messages", message) if message else group
        return request.redirect(back, f"{_DONE[verb]} delivery {id}.")
    if not handler or (last := optional_number(request, "last")) is None:
        raise Problem(400, f"Say what to {verb}: a delivery's id, or a handler and the last id of its group.")
    settled = await settle_all(
        request.runtime,
        verb,
        request.actor,
        handler=handler,
        error=error,
        last=last,
        out_of_order=out_of_order,
    )
    if settled.refusals:
        return _offer_out_of_order(request, settled)
    notice = f"{_DONE[verb]} {counted(len(settled.ids), 'dead letter')} of {handler}."
    return request.redirect(request.link("dead-letters"), notice)


def _offer_out_of_order(request: ConsoleRequest, settled: Settled) -> Response:
    """Says why dead letters were not retried, with a button that repeats the request out of order."""
    return request.render(
        "out_of_order.html",
        status_code=409,
        retried=len(settled.ids),
        refused=len(settled.refusals),
        reasons=settled.refusals[:_PAGE],
    )


routes = [
    page("/dead-letters", show),
    action("/dead-letters/retry", partial(change, "retry")),
    action("/dead-letters/discard", partial(change, "discard")),
]
