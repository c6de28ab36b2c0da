"""Dead letters by handler and error, and retrying or discarding them."""

from collections.abc import Iterable
from functools import partial
from typing import Literal

from starlette.responses import Response

from postroom.admin.dead_letters import (
    MOST_SHOWN,
    DeadGroup,
    Settled,
    Tickets,
    group_dead,
    list_dead,
    read_tickets,
    settle_shown,
    unchanged,
)
from postroom.admin.history import actions_on
from postroom.admin.records import counted
from postroom.web.console.requests import ConsoleRequest, action, optional_number, optional_text, page
from postroom.web.console.shown import unpack_shown
from postroom.web.http import Problem

_PAGE = 50
_DONE = {"retry": "Retrying", "discard": "Discarded"}


async def show(request: ConsoleRequest) -> Response:
    database = request.runtime.database
    handler, error = optional_text(request, "handler"), optional_text(request, "error")
    cursor = optional_number(request, "cursor") or 0
    if handler and error is not None:
        # The tickets are read first, so that no button acts on a later death than the page tells of.
        groups = await group_dead(database, handler, error, 0, 1)
        letters = await list_dead(database, handler, str(cursor), _PAGE + 1, error)
        tickets = groups[0].tickets if groups else {}
        if len(tickets) == MOST_SHOWN:
            tickets = {**await read_tickets(database, (int(each.id) for each in letters)), **tickets}
        return request.render(
            "dead_group.html",
            groups=groups,
            letters=[each for each in letters[:_PAGE] if int(each.id) in tickets],
            tickets=tickets,
            cursor=letters[_PAGE - 1].id if letters[_PAGE:] else None,
        )
    groups = await group_dead(database, handler or None, None, cursor, _PAGE + 1)
    following = cursor + _PAGE if groups[_PAGE:] else None
    return request.render("dead_letters.html", groups=groups[:_PAGE], cursor=following, joined=_joined)


def _joined(groups: Iterable[DeadGroup]) -> Tickets:
    return dict(sorted(each for group in groups for each in group.tickets.items())[:MOST_SHOWN])


async def change(verb: Literal["retry", "discard"], request: ConsoleRequest) -> Response:
    """Retries or discards the dead letters that the form names."""
    if not (shown := unpack_shown(packed) if (packed := request.posted.get("shown")) else {}):
        raise Problem(400, f"The form does not say what to {verb}. Reload its page, and try again.")
    out_of_order = request.form.get("out_of_order") == "yes"
    settled = await settle_shown(request.runtime, verb, shown, request.actor, out_of_order=out_of_order)
    done = set(map(int, settled.ids))
    rest = {id: ticket for id, ticket in shown.items() if id not in done}
    if settled.refusals and (refused := await unchanged(request.runtime.database, rest)):
        return _offer_out_of_order(request, settled, refused)
    what = f"delivery {min(shown)}" if len(shown) == 1 else counted(len(done), "dead letter")
    return request.redirect(
        request.back or request.link("dead-letters"),
        f"{_DONE[verb]} {what}." if done else "",
        warning=await _lost_race(request, sorted(rest), bool(done)) if rest else "",
    )


async def _lost_race(request: ConsoleRequest, ids: list[int], has_done_some: bool) -> str:
    """Says that these were settled first by someone else, and by whom."""
    actions = await actions_on(request.runtime.database, list(map(str, ids)), len(ids))
    verbs = sorted({"retried" if each.action == "retry" else "discarded" for each in actions})
    actors = sorted({each.actor for each in actions if each.actor})
    which = f"delivery {ids[0]} was" if len(ids) == 1 else f"{counted(len(ids), 'dead letter')} were"
    by = f" by {' and '.join(actors[:3])}" if actors else ""
    start = "The rest was left alone" if has_done_some else "Nothing was changed"
    return f"{start}: {which} {' or '.join(verbs) or 'settled'}{by} after your page was shown."


def _offer_out_of_order(request: ConsoleRequest, settled: Settled, refused: Tickets) -> Response:
    """Says why dead letters were not retried, with a button that retries just those out of order."""
    return request.render(
        "out_of_order.html",
        status_code=409,
        retried=len(settled.ids),
        refused=refused,
        reasons=settled.refusals[:_PAGE],
    )


routes = [
    page("/dead-letters", show),
    action("/dead-letters/retry", partial(change, "retry")),
    action("/dead-letters/discard", partial(change, "discard")),
]
