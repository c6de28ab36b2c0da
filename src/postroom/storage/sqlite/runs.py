"""Claims a run: many deliveries of one handler, under one ticket. It must do what PostgreSQL's functions do.

A waiter joins a run only if the delivery just ahead of it, on every key, is in the run. So a run is
consecutive in each line that it touches, and its deliveries can run in the order of their places.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import attrgetter

from pydantic_core import to_json

from postroom.storage.bounds import BATCH_BYTES, LANE_BITS, MAX_RUN, RUN_ROUNDS
from postroom.storage.queries import load_queries
from postroom.storage.rows import RunTerms
from postroom.storage.sqlite.connections import Steps, for_rows, gather, step
from postroom.storage.sqlite.rows import RunCandidate

SQL = load_queries(__name__)


def find_run(lane: int, head: int, terms: RunTerms) -> Steps[list[RunCandidate]]:
    """The delivery `head` of a lane, other ready ones like it, and then the waiters behind them all."""
    like = {"lane": lane, "versions": to_json(terms.versions).decode()}
    run = list(map(RunCandidate._make, (yield from gather(SQL["ready"], head=head, most=terms.size, **like))))
    places = {each.place for each in run}
    added, effort = sorted(run, key=attrgetter("place")), 0
    for _ in range(RUN_ROUNDS):
        room = terms.size - len(run)
        tails = {key: each.place for each in added for key in each.keys} if room else {}
        if not tails or effort > RUN_ROUNDS * terms.size:
            break
        depth = -(-room // len(tails))
        found = yield from gather(SQL["waiters"], tails=to_json(tails).decode(), depth=depth, **like)
        added = []
        for waiter in sorted(map(RunCandidate._make, found), key=attrgetter("place")):
            effort += len(waiter.ahead)
            if len(added) < room and places.issuperset(waiter.ahead):
                places.add(waiter.place)
                added.append(waiter)
        run += added
    return run


def within_bytes(run: list[RunCandidate], head: int) -> list[RunCandidate]:
    """The `head`, and as many of the others as fit with it. They are cut by place, so no line has a gap."""
    if sum(each.size for each in run) <= BATCH_BYTES:
        return run
    run = sorted(run, key=lambda each: (each.id != head, each.place))
    return run[: sum(total <= BATCH_BYTES for total in accumulate(each.size for each in run)) or 1]


def claim_run(lane: int, deliveries: Sequence[int], worker: str, ticket: int) -> Steps[None]:
    """Gives them all the one ticket. The lane's kin may have lost deliveries to it, so they wait no more."""
    yield from step(SQL["claim"], ids=to_json(deliveries).decode(), worker=worker, ticket=ticket)
    yield from _open([_key(lane >> LANE_BITS)])


def wait_to_fill(lane: int, lacks: int, now: int, until: int) -> Steps[None]:
    """Closes a lane until a time, or until `lacks` more deliveries may have come."""
    yield from step(SQL["close"], lane=lane, key=_key(lane >> LANE_BITS), lacks=lacks, now=now, until=until)


def note_arrivals(routed: Iterable[int], advanced: Iterable[int]) -> Steps[bool]:
    """Opens the lanes that may have filled, given those of new deliveries and of those that have advanced.

    A new one counts once. One that has gained a key or come due may bring any number of waiters with it.
    Returns whether it opened any.
    """
    counts = Counter(lane >> LANE_BITS for lane in routed)
    counts.update({lane >> LANE_BITS: MAX_RUN for lane in advanced})
    keys = list(map(_key, counts))
    waiting = set((yield from for_rows(SQL["waiting"], key=keys)))
    if not waiting:
        return False
    arrivals = {key: count for key, count in zip(keys, counts.values(), strict=True) if key in waiting}
    counted = yield from step(SQL["count_arrivals"], arrivals=to_json(arrivals).decode())
    filled = [key for key, lacks in counted if lacks <= 0]
    yield from _open(filled)
    return bool(filled)


def is_batch_key(key: str | None) -> bool:
    return key is not None and key.startswith("\t")


def _open(keys: list[str]) -> Steps[None]:
    if keys:
        yield from step(SQL["open"], keys=to_json(keys).decode())


def _key(kin: int) -> str:
    """Stands where a limit's key would. No limit's name is empty."""
    return f"\t{kin}"
