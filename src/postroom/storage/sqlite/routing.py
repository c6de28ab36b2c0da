"""Turns the log into deliveries on SQLite, as part of a tick."""

from collections.abc import Sequence
from operator import attrgetter

from pydantic_core import to_json

from postroom.storage.bounds import BATCH
from postroom.storage.queries import load_queries
from postroom.storage.rows import PlannedDelivery, PollState
from postroom.storage.sqlite.connections import Steps, as_columns, for_rows, gather, step
from postroom.storage.sqlite.key_queue import KeyQueues
from postroom.storage.sqlite.rows import PendingRoute, UnroutedEntry

SQL = load_queries(__name__)


def route_log(
    state: PollState, routes: Sequence[PlannedDelivery], queues: KeyQueues, moment: str
) -> Steps[tuple[int, bool]]:
    """Routes up to the first message that the worker has made no routes for, and then what is marked `ahead`.

    Returns the new frontier, and whether more messages await routing.
    """
    planned: dict[int, list[PlannedDelivery]] = {}
    for route in routes:
        planned.setdefault(route.seq, []).append(route)
    entries, more = yield from _read_unrouted(state)
    frontier = state.frontier
    cursors: dict[tuple[str, str], int] = {}
    due: list[tuple[PlannedDelivery, str]] = []  # each with its message's name
    caught_up: list[PlannedDelivery] = []
    for entry in entries:
        if entry.subscribers and entry.name not in state.stalled:
            if entry.seq not in planned:
                more = True
                break
            for route in planned[entry.seq]:
                if route.subscriber in entry.subscribers:
                    cursors[entry.name, route.subscriber] = entry.position
                    if entry.ahead and route.subscriber in entry.ahead:
                        caught_up.append(route)
                    else:
                        due.append((route, entry.name))
        frontier = entry.position

    yield from for_rows(SQL["catch_up"], caught_up)
    if ahead := [route for route in routes if route.ahead]:
        due += yield from _go_ahead(ahead, frontier)
    if made := [(route, name) for route, name in due if route.handler is not None]:
        yield from _add_deliveries([route for route, _ in made], [name for _, name in made], queues, moment)
    yield from for_rows(
        SQL["advance"],
        name=[name for name, _ in cursors],
        subscriber=[subscriber for _, subscriber in cursors],
        position=list(cursors.values()),
    )
    return frontier, more


def _go_ahead(routes: list[PlannedDelivery], frontier: int) -> Steps[list[tuple[PlannedDelivery, str]]]:
    """Records those that are still unrouted past the frontier, and returns them in the log's order."""
    found = map(PendingRoute._make, (yield from for_rows(SQL["pending"], routes)))
    pending = {(each.seq, each.subscriber): each for each in found if each.position > frontier}
    yield from for_rows(SQL["go_ahead"], list(pending.values()))
    due = [(route, entry) for route in routes if (entry := pending.get((route.seq, route.subscriber)))]
    return [(route, entry.name) for route, entry in sorted(due, key=lambda pair: pair[1].position)]


def _read_unrouted(state: PollState) -> Steps[tuple[list[UnroutedEntry], bool]]:
    """The log past the frontier, up to what only another worker can route, and whether it goes on."""
    found = yield from gather(SQL["unrouted"], worker=state.worker, frontier=state.frontier)
    entries = sorted(map(UnroutedEntry._make, found), key=attrgetter("position"))
    if skipped := {each.name for each in entries if not each.subscribers or each.name in state.stalled}:
        names, stalled = to_json(skipped).decode(), to_json(list(state.stalled)).decode()
        [(stop,)] = yield from step(SQL["left_to_others"], worker=state.worker, names=names, stalled=stalled)
        if stop is not None and stop <= entries[-1].position:
            return [each for each in entries if each.position < stop], False
    return entries, len(entries) == BATCH


def _add_deliveries(
    routes: list[PlannedDelivery], names: list[str], queues: KeyQueues, moment: str
) -> Steps[None]:
    given = as_columns(routes)
    if any(given["keys"]) or any(given["links"]):
        placed = as_columns((yield from queues.join([(None, (e.keys or ()) + e.links) for e in routes])))
    else:
        placed = queues.join_without_keys(len(routes))
    given |= {field: _texts(given[field]) for field in ("keys", "links", "limits")}
    yield from for_rows(
        SQL["add_deliveries"],
        id=placed["place"],
        name=names,
        created_at=[moment] * len(routes),
        **given,
        **placed,
    )


def _texts(lists: Sequence[tuple[str, ...] | None]) -> list[str | None]:
    return [to_json(each).decode() if each else None if each is None else "[]" for each in lists]
