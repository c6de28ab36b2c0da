"""Adds to a tick's pure claims the waiters in their lines. It must do what PostgreSQL's `extend_runs` does.

As in a batch's run, a waiter joins only if the delivery just ahead of it, on every key, is in the run. Claims
that share a waiter become one run. The others stay apart, and so still run side by side.

A run's steps cannot share their reads. So where many claims have waiters, which already share ticks and
commits, lines that cross make no run.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from pydantic_core import to_json

from postroom.storage.bounds import BATCH, FIRST_LINES, RUN_ROUNDS, RUN_WIDTH, SHORTEST_RUN
from postroom.storage.queries import load_queries
from postroom.storage.rows import Claim, RunTerms
from postroom.storage.sqlite.connections import Steps, gather, step
from postroom.storage.sqlite.rows import LineMember

SQL = load_queries(__name__)


@dataclass(slots=True, eq=False)
class _Run:
    ticket: int
    members: list[LineMember]


def extend_runs(
    worker: str, claims: Sequence[Claim], pure: Mapping[str, RunTerms], bytes_left: int
) -> Steps[list[int]]:
    """Gives the deliveries of each run its oldest ticket, and returns their ids."""
    tickets = {claim.delivery: claim.ticket for claim in claims if claim.keyed and claim.handler in pure}
    contended = (yield from gather(SQL["contended"], ids=_json(list(tickets)))) if tickets else []
    if not contended:
        return []
    is_wide = len(contended) > RUN_WIDTH
    versions = _json([(name, *each) for name, terms in pure.items() for each in terms.versions.items()])
    given = {"ids": _json(contended), "versions": versions}
    tails = dict((yield from gather(SQL["long_lines"], is_wide=int(is_wide), **given)))
    if not tails:
        return []
    heads = map(LineMember._make, (yield from gather(SQL["heads"], **given)))
    runs = {head.place: _Run(tickets[head.id], [head]) for head in heads}  # by the place of each member
    known: dict[int, LineMember | None] = {}  # one with many keys comes up in many rounds
    room, depth, effort = BATCH, min(SHORTEST_RUN, -(-SHORTEST_RUN * len(runs) // len(tails))), 0
    for _ in range(RUN_ROUNDS):
        depth = min(depth, -(-room // len(tails)))
        behind = yield from gather(SQL["behind"], tails=_json(tails), depth=depth)
        if new := [id for id in behind if id not in known]:
            found = yield from _read_waiters(new, versions, FIRST_LINES)
            known |= dict.fromkeys(new) | {each.id: each for each in found}
        tails, room_before = {}, room
        for waiter in sorted(filter(None, map(known.get, behind)), key=attrgetter("place")):
            effort += len(waiter.keys)
            longest = pure[waiter.handler].size
            if len(waiter.ahead) == FIRST_LINES:
                if not all(place in runs and len(runs[place].members) < longest for place in waiter.ahead):
                    continue
                [waiter] = yield from _read_waiters([waiter.id], versions, -1)
                known[waiter.id] = waiter
            if is_wide and waiter.ahead != waiter.ahead[:1] * len(waiter.keys):
                continue
            if room and waiter.size <= bytes_left and _join(waiter, runs, longest):
                room, bytes_left = room - 1, bytes_left - waiter.size
                tails.update(dict.fromkeys(waiter.keys, waiter.place))
        if not (tails and room) or effort > RUN_ROUNDS * BATCH:
            break
        # Look further only as the runs grow, so that a line which soon blocks costs little.
        depth = -(-SHORTEST_RUN * (room_before - room) // len(tails))
    claimed = []
    for run in set(runs.values()):
        if len(run.members) >= SHORTEST_RUN:
            ids = [member.id for member in run.members]
            yield from step(SQL["claim"], ids=_json(ids), worker=worker, ticket=run.ticket)
            claimed += ids
    return claimed


def _read_waiters(ids: list[int], versions: str, lines: int) -> Steps[list[LineMember]]:
    found = yield from gather(SQL["waiters"], ids=_json(ids), versions=versions, lines=lines)
    return list(map(LineMember._make, found))


def _json(value: object) -> str:
    return to_json(value).decode()


def _join(waiter: LineMember, runs: dict[int, _Run], longest: int) -> bool:
    """Adds the waiter to the runs of those just ahead of it, which become one. False if it may not join."""
    try:
        run, *others = ahead = {runs[place] for place in waiter.ahead}
    except (KeyError, ValueError):
        return False
    if (
        any((e.members[0].priority, e.members[0].fair) != (waiter.priority, waiter.fair) for e in ahead)
        or sum(len(each.members) for each in ahead) >= longest
    ):
        return False
    for other in others:
        run.ticket = min(run.ticket, other.ticket)
        run.members += other.members
        runs.update(dict.fromkeys((member.place for member in other.members), run))
    run.members.append(waiter)
    runs[waiter.place] = run
    return True
