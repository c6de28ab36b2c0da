"""A tick on SQLite. It needs the write lock, and must do what PostgreSQL's stored function `tick` does."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from postroom.storage.queries import load_queries
from postroom.storage.rows import (
    Fenced,
    PlannedDelivery,
    PollState,
    QueueSummary,
    Tick,
    as_time,
    time_text,
)
from postroom.storage.sqlite.claims import claim
from postroom.storage.sqlite.commit import skip_positions
from postroom.storage.sqlite.connections import Steps, step
from postroom.storage.sqlite.key_queue import KeyQueues, release_due
from postroom.storage.sqlite.routing import route_log

SQL = load_queries(__name__)


class TickResult(NamedTuple):
    """The caller changes the PollState, once the transaction has committed."""

    tick: Tick
    frontier: int
    watermarks: dict[str, Any]
    wrote: bool


def tick(
    state: PollState,
    routes: Sequence[PlannedDelivery],
    free: int,
    idle: bool,
    now: datetime,
    with_timers: bool,
    position_floor: int,
) -> Steps[TickResult]:
    rows = yield from step(SQL["summary"], worker=state.worker)
    if not rows:
        raise Fenced("The worker has lost its lease.")
    before = QueueSummary._make(rows[0])
    moment = time_text(now)
    queues = KeyQueues(before.place, before.ticket)

    if before.any_released:
        yield from queues.hand_on()
    timers_due = bool(before.next_timer and before.next_timer <= moment)
    if fired := timers_due and with_timers:
        yield from skip_positions(position_floor)
        yield from step(SQL["fire_timers"], moment=moment)
    if before.next_retry and before.next_retry <= moment:
        yield from release_due(queues, moment)
    frontier, unrouted = state.frontier, False
    if (before.head or 0) > frontier:
        frontier, unrouted = yield from route_log(state, routes, queues, moment)
    if (queues.place, queues.ticket) != (before.place, before.ticket):
        yield from queues.save()

    # Scan from the start when the pauses have changed, to find what was skipped while its handler was paused.
    passed = state.watermarks["passed"] if state.watermarks.get("paused") == before.paused else 0
    claims, unclaimed = yield from claim(state.worker, passed, free, idle)
    if claims or not unclaimed:
        passed = claims[-1].ticket if unclaimed else queues.ticket

    due = min(filter(None, (before.next_timer, before.next_retry)), default=None)
    next_due = (as_time(due) - now).total_seconds() if due else None
    wrote = bool(before.any_released or fired or claims or frontier > state.frontier)
    watermarks = {"passed": passed, "paused": before.paused, "timers_due": timers_due}
    return TickResult(Tick(claims, unrouted or timers_due, unclaimed, next_due), frontier, watermarks, wrote)
