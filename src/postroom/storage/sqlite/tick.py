"""A tick on SQLite. It needs the write lock, and must do what PostgreSQL's stored function `tick` does."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from pydantic_core import to_json

from postroom.storage.queries import load_queries
from postroom.storage.rows import (
    BATCH,
    SUSPECT,
    Claim,
    DueDelivery,
    Fenced,
    KeyEntry,
    LaterWork,
    ParkedDelivery,
    PlannedDelivery,
    PollState,
    QueuedDelivery,
    QueueHead,
    QueuePosition,
    QueueSummary,
    ReleasedKeys,
    Retries,
    Tick,
    UnroutedEntry,
    as_list,
    as_time,
    time_text,
)
from postroom.storage.sqlite.commit import skip_positions
from postroom.storage.sqlite.connections import Steps, as_columns, for_rows, gather, step

SQL = load_queries(__name__)


class KeyQueues:
    """The queue of each key. A delivery is ready once it heads the queues of all its keys and links."""

    def __init__(self, place: int, ticket: int) -> None:
        self.place = place
        self.ticket = ticket

    def draw_ticket(self) -> int:
        self.ticket += 1
        return self.ticket

    def hand_on(self) -> Steps[None]:
        """Gives the keys that commits have released to the deliveries that are next."""
        released = list(map(ReleasedKeys._make, (yield from gather(SQL["released"]))))
        yield from step(SQL["clear_released"])
        if wakers := {each.place: each.keys for each in released if each.wake}:
            yield from self._wake(wakers)
        yield from self._leave(released)

    def join(self, joining: Sequence[tuple[int | None, Sequence[str]]]) -> Steps[list[QueuePosition]]:
        """Adds (delivery, keys) at the back, in order. A new delivery's id is its first place."""
        wanted = {key for _, keys in joining for key in keys}
        occupied = set((yield from for_rows(SQL["occupied"], key=list(wanted))))
        entries = []
        positions = []
        for delivery, keys in joining:
            self.place += 1
            blockers = 0
            for key in keys:
                waits = int(key in occupied)
                blockers += waits
                entries.append(KeyEntry(key, self.place, delivery or self.place, waits))
                occupied.add(key)
            if blockers:
                positions.append(QueuePosition(self.place, blockers, "waiting", None))
            else:
                positions.append(QueuePosition(self.place, 0, "ready", self.draw_ticket()))
        yield from for_rows(SQL["add_entries"], entries)
        return positions

    def rejoin(self, delivery: int) -> Steps[None]:
        """Sends a delivery to the back of its queues.

        Those that run after= it go too, or one of them could head a queue that it needs while waiting for it.
        """
        moving: list[QueuedDelivery] = []
        linked: set[str] = set()
        for each in map(QueuedDelivery._make, (yield from step(SQL["siblings"], id=delivery))):
            links = as_list(each.links)
            if each.id == delivery or not linked.isdisjoint(links):
                linked.update(links)
                moving.append(each._replace(keys=as_list(each.keys) + links))
        yield from self._leave(moving)
        positions = yield from self.join([(each.id, each.keys) for each in moving])
        yield from for_rows(SQL["move"], positions, id=[each.id for each in moving])

    def take_old_place(self, delivery: int) -> Steps[None]:
        """Puts a delivery back in its keys' queues, at its old place. It still heads its links' queues."""
        blockers = sum(waits for (waits,) in (yield from step(SQL["add_old_entries"], id=delivery)))
        ticket = None if blockers else self.draw_ticket()
        yield from step(SQL["take_old_place"], id=delivery, blockers=blockers, ticket=ticket)

    def _wake(self, wakers: dict[int, list[str]]) -> Steps[None]:
        """Gives what is parked on a waker's first key its old place back, which is ahead of all that waits.

        It keeps only keys that its waker has too, since that must head each queue which it rejoins.
        """
        first_keys = [keys[0] for keys in wakers.values()]
        parked = yield from for_rows(SQL["parked"], place=list(wakers), first_key=first_keys)
        woken = [
            each._replace(keys=[key for key in each.keys if key in wakers[each.waker]])
            for each in map(ParkedDelivery._make, parked)
        ]
        yield from for_rows(SQL["unpark"], woken, keys=[to_json(each.keys).decode() for each in woken])
        entries = [KeyEntry(key, each.place, each.id, waits=1) for each in woken for key in each.keys]
        yield from for_rows(SQL["add_entries"], entries)

    def _leave(self, leaving: Sequence[ReleasedKeys | QueuedDelivery]) -> Steps[None]:
        """Removes their entries, and makes ready whatever then heads all of its own queues."""
        keys = [key for each in leaving for key in each.keys]
        places = [each.place for each in leaving for _ in each.keys]
        yield from for_rows(SQL["remove_entries"], key=keys, place=places)
        heads = list(map(QueueHead._make, (yield from for_rows(SQL["new_heads"], key=list(set(keys))))))
        if not heads:
            return
        yield from for_rows(SQL["promote"], heads)
        blockers: dict[int, int] = {}
        for head in sorted(heads, key=attrgetter("place")):
            if head.blockers is not None:
                blockers[head.delivery] = blockers.get(head.delivery, head.blockers) - 1
        tickets = [None if left else self.draw_ticket() for left in blockers.values()]
        yield from for_rows(SQL["unblock"], id=list(blockers), blockers=[*blockers.values()], ticket=tickets)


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
        yield from _release_due(queues, moment)
    frontier, unrouted = state.frontier, False
    if (before.head or 0) > frontier:
        frontier, unrouted = yield from _route(state, routes, queues, moment)
    if (queues.place, queues.ticket) != (before.place, before.ticket):
        yield from step(SQL["save_counters"], place=queues.place, ticket=queues.ticket)

    # Scan from the start when the pauses have changed, to find what was skipped while its handler was paused.
    passed = state.watermarks["passed"] if state.watermarks.get("paused") == before.paused else 0
    claims, unclaimed = yield from _claim(state.worker, passed, free, idle)
    if claims or not unclaimed:
        passed = claims[-1].ticket if unclaimed else queues.ticket

    due = min(filter(None, (before.next_timer, before.next_retry)), default=None)
    next_due = (as_time(due) - now).total_seconds() if due else None
    wrote = bool(before.any_released or fired or claims or frontier > state.frontier)
    watermarks = {"passed": passed, "paused": before.paused, "timers_due": timers_due}
    return TickResult(Tick(claims, unrouted or timers_due, unclaimed, next_due), frontier, watermarks, wrote)


def retry(deliveries: Sequence[int], actor: str | None, out_of_order: bool, now: datetime) -> Steps[Retries]:
    """Gives dead letters their attempts again, in the order of their ids.

    One that has released its keys rejoins their queues at once, so that nothing gets ahead of it after the
    check for later work.
    """
    [(place, ticket)] = yield from step(SQL["counters"])
    queues = KeyQueues(place, ticket)
    result = Retries([], [])
    for id, holds_keys in (yield from step(SQL["dead_letters"], ids=to_json(deliveries).decode())):
        moves = not (holds_keys or (yield from _is_place_free(id)))
        if not out_of_order:
            if later := (yield from step(SQL["later_work"], id=id, moves=moves)):
                result.refused.append(LaterWork._make(later[0]))
                continue
            yield from step(SQL["regain_places"], id=id)
        yield from step(SQL["restore_followers"], id=id, moment=time_text(now))
        yield from step(SQL["revive"], id=id, actor=actor, moment=time_text(now))
        if moves:
            yield from queues.rejoin(id)
        elif not holds_keys:
            yield from queues.take_old_place(id)
        result.retried.append(id)
    yield from step(SQL["save_counters"], place=queues.place, ticket=queues.ticket)
    return result


def _is_place_free(delivery: int) -> Steps[bool]:
    [(is_free,)] = yield from step(SQL["is_place_free"], id=delivery)
    return bool(is_free)


def _release_due(queues: KeyQueues, moment: str) -> Steps[None]:
    """Makes ready the due deliveries that hold their keys, and puts the others back in their queues."""
    found = yield from gather(SQL["due_deliveries"], moment=moment)
    due = sorted(map(DueDelivery._make, found), key=attrgetter("place"))
    for holds_keys, group in groupby(due, attrgetter("holds_keys")):
        if holds_keys:
            ids = [each.id for each in group]
            yield from for_rows(SQL["make_ready"], id=ids, ticket=[queues.draw_ticket() for _ in ids])
        else:
            for each in group:
                if each.state == "parked" and (yield from _is_place_free(each.id)):
                    yield from queues.take_old_place(each.id)
                else:
                    yield from queues.rejoin(each.id)


def _route(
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
        created_at=[moment] * len(routes),
        **placed,
    )


def _text(keys: tuple[str, ...] | None) -> str | None:
    if keys is None:
        return None
    return to_json(keys).decode() if keys else "[]"


def _claim(worker: str, passed: int, free: int, idle: bool) -> Steps[tuple[list[Claim], bool]]:
    """Claims the oldest ready deliveries past the ticket `passed`, and tells whether there may be more.

    A suspect goes only to an idle worker, alone.
    """
    if not free:
        return [], True
    ready = yield from gather(SQL["ready"], passed=passed, worker=worker, free=free)
    claims = sorted(map(Claim._make, ready), key=attrgetter("ticket"))
    suspect = next((index for index, claim in enumerate(claims) if claim.crashes >= SUSPECT), None)
    if suspect is not None:
        claims = claims[: 1 if suspect == 0 and idle else suspect]
    if claims:
        yield from step(
            SQL["claim"], worker=worker, ids=to_json([claim.delivery for claim in claims]).decode()
        )
    return claims, len(ready) == free or suspect is not None
