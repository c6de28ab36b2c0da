"""The order in which a worker's claims get what they wait for: a slot, or a database handle."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable

from postroom.storage.rows import Claim

_Line = OrderedDict[asyncio.Future[None], Claim]
_Values = OrderedDict[int, _Line]


class Turns:
    """Waiting claims: the lowest rank, then handlers in turn, then their values in turn, then the oldest.

    Each waiter has a future, which is cancelled once it no longer waits.
    """

    def __init__(self) -> None:
        self._ranks: dict[int, OrderedDict[str, _Values]] = {}  # nothing in it is empty

    def __bool__(self) -> bool:
        return bool(self._ranks)

    def add(self, rank: int, claim: Claim) -> asyncio.Future[None]:
        granted = asyncio.get_running_loop().create_future()
        values = self._ranks.setdefault(rank, OrderedDict()).setdefault(claim.handler, OrderedDict())
        values.setdefault(claim.fair, OrderedDict())[granted] = claim
        return granted

    def discard(self, rank: int, claim: Claim, granted: asyncio.Future[None]) -> None:
        try:
            handlers = self._ranks[rank]
            values = handlers[claim.handler]
            del values[claim.fair][granted]
        except KeyError:
            return
        if not values[claim.fair]:
            del values[claim.fair]
            if not values:
                del handlers[claim.handler]
                if not handlers:
                    del self._ranks[rank]

    def grant(self, is_eligible: Callable[[int, str], bool] = lambda rank, handler: True) -> Claim | None:
        """Wake the next waiter whose rank and handler are eligible, and return its claim."""
        while first := self._first(is_eligible):
            rank, handler = first
            values = self._ranks[rank][handler]
            granted, claim = next(iter(next(iter(values.values())).items()))
            self._ranks[rank].move_to_end(handler)
            values.move_to_end(claim.fair)
            self.discard(rank, claim, granted)
            if not granted.cancelled():
                granted.set_result(None)
                return claim
        return None

    def _first(self, is_eligible: Callable[[int, str], bool]) -> tuple[int, str] | None:
        for rank in sorted(self._ranks):
            for handler in self._ranks[rank]:
                if is_eligible(rank, handler):
                    return rank, handler
        return None
