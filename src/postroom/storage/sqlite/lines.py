"""Adds to a tick's pure claims the waiters in their lines. It must do what PostgreSQL's `extend_runs` does.

As in a batch's run, a waiter joins only if the delivery just ahead of it, on every key, is in the run. Claims
that share a waiter become one run. The others stay apart, and so still run side by side.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from pydantic_core import to_json

from postroom.storage.queries import load_queries
from postroom.storage.rows import (
    BATCH,
    RUN_ROUNDS,
    RUN_WIDTH,
    SHORTEST_RUN,
    Claim,
    LineMember,
    RunTerms,
)
from postroom.storage.sqlite.connections import Steps, gather, step

SQL = load_queries(__name__)


@dataclass(slots=True, eq=False)
class _Run:
    ticket: int
    members: list[LineMember]
    width: int = 1  # how many of them were claimed as ready


def extend_runs(
    worker: str, claims: Sequence[Claim], pure: Mapping[str, RunTerms], bytes_left: int
) -> Steps[list[int]]:
    """Gives the deliveries of each run its oldest ticket, and returns their ids."""
    tickets = {claim.delivery: claim.ticket for claim in claims if claim.keyed and claim.handler in pure}
    if not tickets:
        return []
    versions = [(handler, *each) for handler, terms in pure.items() for each in terms.versions.items()]
    given = {"ids": to_json(list(tickets)).decode(), "versions": to_json(versions).decode()}
    tails = dict((yield from gather(SQL["long_lines"], **given)))
    if not tails:
        return []
    heads = map(LineMember._make, (yield from gather(SQL["heads"], **given)))
    runs = {head.place: _Run(tickets[head.id], [head]) for head in heads}  # by the place of each member
    room, depth, effort = BATCH, SHORTEST_RUN, 0
    for _ in range(RUN_ROUNDS):
        depth = min(depth, -(-room // len(tails)))
        found = yield from gather(SQL["waiters"], tails=to_json(tails).decode(), depth=depth, **given)
        tails, room_before = {}, room
        for waiter in sorted(map(LineMember._make, found), key=attrgetter("place")):
            effort += len(waiter.ahead)
            if room and waiter.size <= bytes_left and _join(waiter, runs, pure[waiter.handler].size):
                room, bytes_left = room - 1, bytes_left - waiter.size
                tails.update(dict.fromkeys(waiter.keys, waiter.place))
        if not (tails and room) or effort > RUN_ROUNDS * BATCH:
            break
        # Look further only as the runs grow, so that a line which soon blocks costs little.
        depth = SHORTEST_RUN * -(-(room_before - room) // len(tails))
    claimed = []
    for run in set(runs.values()):
        if len(run.members) >= SHORTEST_RUN:
            ids = [member.id for member in run.members]
            yield from step(SQL["claim"], ids=to_json(ids).decode(), worker=worker, ticket=run.ticket)
            claimed += ids
    return claimed


def _join(waiter: LineMember, runs: dict[int, _Run], longest: int) -> bool:
    """Adds the waiter to the runs of those just ahead of it, which become one. False if it may not join."""
    try:
        run, *others = ahead = {runs[place] for place in waiter.ahead}
    except (KeyError, ValueError):
        return False
    if (
        any((e.members[0].priority, e.members[0].fair) != (waiter.priority, waiter.fair) for e in ahead)
        or sum(len(each.members) for each in ahead) >= longest
        or sum(each.width for each in ahead) > RUN_WIDTH
    ):
        return False
    for other in others:
        run.ticket, run.width = min(run.ticket, other.ticket), run.width + other.width
        run.members += other.members
        runs.update(dict.fromkeys((member.place for member in other.members), run))
    run.members.append(waiter)
    runs[waiter.place] = run
    return True
