"""A tick on SQLite. It needs the write lock."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from pydantic_core import to_json

from postroom.storage.queries import load_queries
from postroom.storage.sqlite.lines import KeyQueue
from postroom.storage.sqlite.statements import Steps, for_rows, gather, step
from postroom.storage.ticks import BATCH, SUSPECT, Claim, PlannedDelivery, PollState, Tick
from postroom.storage.times import as_time, time_text
from postroom.storage.units import Fenced

SQL = load_queries(__name__)


class TickReply(NamedTuple):
    """The session changes only once the transaction has committed."""

    tick: Tick
    frontier: int
    marks: dict[str, Any]
    wrote: bool


def tick(
    session: PollState,
    routes: Sequence[PlannedDelivery],
    free: int,
    idle: bool,
    now: datetime,
    with_timers: bool,
) -> Steps[TickReply]:
    survey = yield from step(SQL["survey"], session.worker)
    if not survey:
        raise Fenced("The worker has lost its lease.")
    [(place, ticket, vacated, next_timer, next_retry, paused, head)] = survey
    moment = time_text(now)
    lines = KeyQueue(place, ticket)

    if vacated:
        yield from lines.pass_on()
    timers_due = bool(next_timer and next_timer <= moment)
    if fired := timers_due and with_timers:
        yield from step(SQL["fire_timers"], moment, BATCH)
    if next_retry and next_retry <= moment:
        yield from _release_due(lines, moment)
    frontier, unrouted = session.frontier, False
    if (head or 0) > frontier:
        frontier, unrouted = yield from _route(session, routes, lines, moment)
    if (lines.place, lines.ticket) != (place, ticket):
        yield from step(SQL["save_counters"], lines.place, lines.ticket)

    # What was passed over while its handler was paused must be looked at again.
    passed = session.marks["passed"] if session.marks.get("paused") == paused else 0
    claims, unclaimed = yield from _claim(session.worker, passed, free, idle)
    if claims or not unclaimed:
        passed = claims[-1].ticket if unclaimed else lines.ticket

    due = min(filter(None, (next_timer, next_retry)), default=None)
    next_due = (as_time(due) - now).total_seconds() if due else None
    wrote = bool(vacated or fired or claims or frontier > session.frontier)
    result = Tick(claims, unrouted or timers_due, unclaimed, next_due)
    return TickReply(result, frontier, {"passed": passed, "paused": paused, "timers_due": timers_due}, wrote)


def _release_due(lines: KeyQueue, moment: str) -> Steps[None]:
    due = sorted((yield from gather(SQL["due_deliveries"], moment, BATCH)))
    yield from for_rows(SQL["make_ready"], [(id, lines.draw_ticket()) for _, id, in_line in due if in_line])
    for _, id, in_line in due:
        if not in_line:
            yield from lines.rejoin(id)


def _route(
    session: PollState, routes: Sequence[PlannedDelivery], lines: KeyQueue, moment: str
) -> Steps[tuple[int, bool]]:
    """Routes up to the first message that the worker has made no routes for."""
    planned: dict[int, list[PlannedDelivery]] = {}
    for route in routes:
        planned.setdefault(route.seq, []).append(route)
    ahead = sorted((yield from gather(SQL["ahead"], session.worker, session.frontier, BATCH)))
    frontier, more = session.frontier, len(ahead) == BATCH
    if passed := {name for _, _, name, behind in ahead if not behind or name in session.stalled}:
        names = to_json(passed).decode(), to_json(list(session.stalled)).decode()
        [(stop,)] = yield from step(SQL["left_to_others"], session.worker, *names)
        if stop is not None and stop <= ahead[-1][0]:
            ahead, more = [row for row in ahead if row[0] < stop], False
    cursors: dict[tuple[str, str], int] = {}
    made: list[tuple[str, PlannedDelivery]] = []
    for position, seq, name, behind in ahead:
        if behind and name not in session.stalled:
            if seq not in planned:
                more = True
                break
            for route in planned[seq]:
                if route.subscriber in behind:
                    cursors[name, route.subscriber] = position
                    if route.handler is not None:
                        made.append((name, route))
        frontier = position

    standings = yield from lines.join([(None, (route.keys or ()) + route.links) for _, route in made])
    rows = [
        (s.place, r.seq, name, r.version, r.subscriber, r.handler, _text(r.keys), _text(r.links), moment, *s)
        for (name, r), s in zip(made, standings, strict=True)
    ]
    yield from for_rows(SQL["add_deliveries"], rows)
    yield from for_rows(SQL["advance"], [(*cursor, position) for cursor, position in cursors.items()])
    return frontier, more


def _text(keys: tuple[str, ...] | None) -> str | None:
    if keys is None:
        return None
    return to_json(keys).decode() if keys else "[]"


def _claim(worker: str, passed: int, free: int, idle: bool) -> Steps[tuple[list[Claim], bool]]:
    """A suspect goes only to an idle worker, alone."""
    if not free:
        return [], True
    ready = yield from gather(SQL["ready"], passed, worker, free)
    claims = sorted(map(Claim._make, ready), key=attrgetter("ticket"))
    suspect = next((index for index, claim in enumerate(claims) if claim.crashes >= SUSPECT), None)
    if suspect is not None:
        claims = claims[: 1 if suspect == 0 and idle else suspect]
    if claims:
        yield from step(SQL["claim"], worker, to_json([claim.delivery for claim in claims]).decode())
    return claims, len(ready) == free or suspect is not None
