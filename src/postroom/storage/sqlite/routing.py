"""Turns the log into deliveries on SQLite, as part of a tick."""

from collections.abc import Sequence
from operator import attrgetter

from pydantic_core import to_json

from postroom.storage.queries import load_queries
from postroom.storage.rows import (
    BATCH,
    PlannedDelivery,
    PollState,
    UnroutedEntry,
)
from postroom.storage.sqlite.connections import Steps, as_columns, for_rows, gather, step
from postroom.storage.sqlite.key_queue import KeyQueues

SQL = load_queries(__name__)


def route_log(
    state: PollState, routes: Sequence[PlannedDelivery], queues: KeyQueues, moment: str
) -> Steps[tuple[int, bool]]:
    """Routes up to the first message that the worker has made no routes for.

    Returns the new frontier, and whether more messages await routing.
    """
    planned: dict[int, list[PlannedDelivery]] = {}
    for route in routes:
        planned.setdefault(route.seq, []).append(route)
    ahead, more = yield from _read_unrouted(state)
    frontier = state.frontier
    cursors: dict[tuple[str, str], int] = {}
    made: list[PlannedDelivery] = []
    names: list[str] = []
    for entry in ahead:
        if entry.subscribers and entry.name not in state.stalled:
            if entry.seq not in planned:
                more = True
                break
            for route in planned[entry.seq]:
                if route.subscriber in entry.subscribers:
                    cursors[entry.name, route.subscriber] = entry.position
                    if route.handler is not None:
                        made.append(route)
                        names.append(entry.name)
        frontier = entry.position

    if made:
        yield from _add_deliveries(made, names, queues, moment)
    yield from for_rows(
        SQL["advance"],
        name=[name for name, _ in cursors],
        subscriber=[subscriber for _, subscriber in cursors],
        position=list(cursors.values()),
    )
    return frontier, more


def _read_unrouted(state: PollState) -> Steps[tuple[list[UnroutedEntry], bool]]:
    """The log past the frontier, up to what only another worker can route, and whether it goes on."""
    found = yield from gather(SQL["unrouted"], worker=state.worker, frontier=state.frontier)
    ahead = sorted(map(UnroutedEntry._make, found), key=attrgetter("position"))
    if skipped := {each.name for each in ahead if not each.subscribers or each.name in state.stalled}:
        names, stalled = to_json(skipped).decode(), to_json(list(state.stalled)).decode()
        [(stop,)] = yield from step(SQL["left_to_others"], worker=state.worker, names=names, stalled=stalled)
        if stop is not None and stop <= ahead[-1].position:
            return [each for each in ahead if each.position < stop], False
    return ahead, len(ahead) == BATCH


def _add_deliveries(
    routes: list[PlannedDelivery], names: list[str], queues: KeyQueues, moment: str
) -> Steps[None]:
    positions = yield from queues.join([(None, (route.keys or ()) + route.links) for route in routes])
    placed = as_columns(positions)
    yield from for_rows(
        SQL["add_deliveries"],
        routes,
        id=placed["place"],
        name=names,
        keys=[_text(route.keys) for route in routes],
        links=[_text(route.links) for route in routes],
        limits=[_text(route.limits) for route in routes],
        created_at=[moment] * len(routes),
        **placed,
    )


def _text(keys: tuple[str, ...] | None) -> str | None:
    if keys is None:
        return None
    return to_json(keys).decode() if keys else "[]"
