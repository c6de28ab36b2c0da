"""The follow-ups that a batch of units commits, as both stores need them."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from postroom.storage.rows import FollowUp, PollState, Unit


class FollowUpBatch(NamedTuple):
    follow_ups: list[FollowUp]
    poll: PollState  # of whichever of their workers has routed least
    unrelated: list[str]  # the ids of messages to which that worker gives none of their keys


def follow_ups_of(units: Sequence[Unit]) -> FollowUpBatch | None:
    if not (units and units[0].chain):
        return None
    chains = [unit.chain for unit in units if unit.chain]
    poll = min((chain.poll for chain in chains), key=attrgetter("frontier"))
    follow_ups = [each for chain in chains for each in chain.follow_ups]
    keys = {key for each in follow_ups for key in each.keys}
    # Copy them, as on SQLite this runs in the writer's thread while the worker adds more.
    left = [each.copy() for each in poll.left_keys] if keys else []
    unrelated = [id for each in left for id, own in each.items() if keys.isdisjoint(own)]
    return FollowUpBatch(follow_ups, poll, unrelated)
