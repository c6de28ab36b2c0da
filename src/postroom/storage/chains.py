"""The follow-ups that a batch of units commits, as both stores need them."""

from collections.abc import Sequence
from operator import attrgetter

from postroom.storage.rows import FollowUp, PollState, Unit


def follow_ups_of(units: Sequence[Unit]) -> tuple[list[FollowUp], PollState] | None:
    """Those of a batch, with the progress of whichever of their workers has routed least."""
    if not (units and units[0].chain):
        return None
    chains = [unit.chain for unit in units if unit.chain]
    poll = min((chain.poll for chain in chains), key=attrgetter("frontier"))
    return [each for chain in chains for each in chain.follow_ups], poll
