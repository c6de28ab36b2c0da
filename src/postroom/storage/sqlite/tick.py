"""A tick on SQLite. It needs the write lock."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from pydantic_core import to_json

from postroom.storage.queries import load_queries
from postroom.storage.rows import (
    BATCH,
    SUSPECT,
    Claim,
    Fenced,
    PlannedDelivery,
    PollState,
    Tick,
    as_list,
    as_time,
    time_text,
)
from postroom.storage.sqlite.connections import Steps, for_rows, gather, step

SQL = load_queries(__name__)


class QueuePosition(NamedTuple):
    place: int
    blockers: int
    state: str
    ticket: int | None


class KeyQueue:
    def __init__(self, place: int, ticket: int) -> None:
        self.place = place
        self.ticket = ticket

    def draw_ticket(self) -> int:
        self.ticket += 1
        return self.ticket

    def pass_on(self) -> Steps[None]:
        """Frees the turns that commits have given up."""
        vacancies = yield from gather(SQL["vacancies"])
        yield from step(SQL["clear_vacancies"])
        yield from self._wake({place: keys for place, keys, wake in vacancies if wake})
        yield from self._leave([(key, place) for place, keys, _ in vacancies for key in keys])

    def join(self, joining: Sequence[tuple[int | None, Sequence[str]]]) -> Steps[list[QueuePosition]]:
        """Adds (delivery, keys) at the back, in order. A new delivery's id is its first place."""
        wanted = {key for _, keys in joining for key in keys}
        occupied = set((yield from for_rows(SQL["occupied"], [(key,) for key in wanted])))
        turns: list[tuple[str, int, int, int]] = []
        standings = []
        for delivery, keys in joining:
            self.place += 1
            blockers = 0
            for key in keys:
                waits = int(key in occupied)  # a bool is slow to bind
                blockers += waits
                turns.append((key, self.place, delivery or self.place, waits))
                occupied.add(key)
            if blockers:
                standings.append(QueuePosition(self.place, blockers, "waiting", None))
            else:
                standings.append(QueuePosition(self.place, 0, "ready", self.draw_ticket()))
        yield from for_rows(SQL["add_turns"], turns)
        return standings

    def rejoin(self, delivery: int) -> Steps[None]:
        """Sends a delivery to the back of its lines.

        Those that run after= it go too, or one of them could head a line that it needs while waiting for it.
        """
        moving: list[tuple[int, int, list[str]]] = []
        linked: set[str] = set()
        for id, place, keys, stored_links in (yield from step(SQL["siblings"], delivery)):
            links = as_list(stored_links)
            if id == delivery or not linked.isdisjoint(links):
                linked.update(links)
                moving.append((id, place, as_list(keys) + links))
        yield from self._leave([(key, place) for _, place, keys in moving for key in keys])
        standings = yield from self.join([(id, keys) for id, _, keys in moving])
        yield from for_rows(SQL["move"], [(m[0], *s) for m, s in zip(moving, standings, strict=True)])

    def _wake(self, wakers: dict[int, list[str]]) -> Steps[None]:
        """What is parked on a key gets its old place back, which is ahead of all that waits.

        It keeps only keys that its waker has too, since that must head each line which it rejoins.
        """
        parked = yield from for_rows(SQL["parked"], [(keys[0], place) for place, keys in wakers.items()])
        woken = [(id, at, [key for key in keys if key in wakers[waker]]) for id, at, keys, waker in parked]
        yield from for_rows(SQL["unpark"], [(id, to_json(keys).decode()) for id, _, keys in woken])
        yield from for_rows(SQL["add_turns"], [(key, at, id, True) for id, at, keys in woken for key in keys])

    def _leave(self, turns: list[tuple[str, int]]) -> Steps[None]:
        yield from for_rows(SQL["remove_turns"], turns)
        heads = yield from for_rows(SQL["heads"], list({(key,) for key, _ in turns}))
        yield from for_rows(SQL["promote"], [(key, place) for key, place, _, _ in heads])
        gains = Counter((place, id, blockers) for _, place, id, blockers in heads if blockers is not None)
        rows = [
            (id, blockers - gained, self.draw_ticket() if blockers == gained else None)
            for (_, id, blockers), gained in sorted(gains.items())
        ]
        yield from for_rows(SQL["unblock"], rows)


class TickResult(NamedTuple):
    """The session changes only once the transaction has committed."""

    tick: Tick
    frontier: int
    watermarks: dict[str, Any]
    wrote: bool


def tick(
    session: PollState,
    routes: Sequence[PlannedDelivery],
    free: int,
    idle: bool,
    now: datetime,
    with_timers: bool,
) -> Steps[TickResult]:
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
    passed = session.watermarks["passed"] if session.watermarks.get("paused") == paused else 0
    claims, unclaimed = yield from _claim(session.worker, passed, free, idle)
    if claims or not unclaimed:
        passed = claims[-1].ticket if unclaimed else lines.ticket

    due = min(filter(None, (next_timer, next_retry)), default=None)
    next_due = (as_time(due) - now).total_seconds() if due else None
    wrote = bool(vacated or fired or claims or frontier > session.frontier)
    result = Tick(claims, unrouted or timers_due, unclaimed, next_due)
    return TickResult(result, frontier, {"passed": passed, "paused": paused, "timers_due": timers_due}, wrote)


def _release_due(lines: KeyQueue, moment: str) -> Steps[None]:
    due = sorted((yield from gather(SQL["due_deliveries"], moment, BATCH)))
    yield from for_rows(
        SQL["make_ready"], [(id, lines.draw_ticket()) for _, id, holds_keys in due if holds_keys]
    )
    for _, id, holds_keys in due:
        if not holds_keys:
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
