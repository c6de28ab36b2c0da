"""Which of a worker's claims run at once, and how many it asks a tick for."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager

from postroom.engine.pacing import Pacer
from postroom.engine.turns import Turns
from postroom.storage.bounds import BATCH, SHARE
from postroom.storage.rows import Claim, Demand, RunTerms

# Seconds. A worker claims ahead as many deliveries as it has ended quickly in about that long, so that
# quick handlers share a round trip. What has waited longer for a slot goes back to the other workers.
HORIZON = 0.1
# Seconds in a slot that count as quick. One that reads postroom's state shares that read with the others,
# and then waits behind them for the loop, so it is allowed more.
_QUICK, _QUICK_WITH_READ = 0.01, HORIZON / 2
# The most that it claims ahead: a tick's worth to run, and another that the next tick claims meanwhile.
_MOST_AHEAD = 2 * BATCH
# So many of one handler's claims that wait for a database handle keep the handles busy for a while.
_BACKLOG = 32

# Ranks of waiters, ahead of every priority: one that released its slot, and one that a limit has admitted.
_RESUMING, _ADMITTED = -2000, -1000


def are_alike(claims: Sequence[Claim]) -> bool:
    """Whether none of them is to start before another."""
    return len({(claim.handler, claim.priority, claim.fair) for claim in claims}) < 2


def in_turns(claims: Sequence[Claim]) -> Sequence[Claim]:
    """A tick's claims in the order in which they are to start."""
    if are_alike(claims):
        return claims
    return sorted(_interleave(_interleave(claims, by_value=True), by_value=False), key=_rank)


def _interleave(claims: Sequence[Claim], *, by_value: bool) -> list[Claim]:
    """The first of each handler, or of each handler's value, then the second of each, and so on."""
    seen: Counter[tuple[str, int, int]] = Counter()

    def turn(claim: Claim) -> int:
        group = claim.handler, claim.priority, claim.fair if by_value else 0
        seen[group] += 1
        return seen[group]

    return sorted(claims, key=turn)


def _rank(claim: Claim) -> int:
    return _ADMITTED if claim.limits else -claim.priority


class Slots:
    """If they are `shared` by several handlers, each leaves one free for every SHARE that it has."""

    def __init__(
        self, concurrency: int, on_free: Callable[[Claim], None], pacer: Pacer, *, shared: bool
    ) -> None:
        self.queued: dict[int, float] = {}  # since when each ticket has waited for a slot
        self.paced: set[int] = set()  # the tickets that wait for a further start under a limit
        self._concurrency = concurrency
        self._on_free = on_free
        self._pacer = pacer
        self._shared = shared
        self._wanted: dict[int, str] = {}  # by ticket, until the handler returns; a commit needs no slot
        self._taken_at: dict[int, float] = {}
        self._booked: dict[int, float] = {}  # by ticket, the end of the span in which it is to start
        self._running: defaultdict[str, int] = defaultdict(int)
        self._waiters = Turns()
        self._released: Counter[str] = Counter()
        self._quick = self._quick_before = 0
        self._quick_at = 0.0  # when the last of them ended
        # By handler, the quick ends less the slow ones.
        self._balance: Counter[str] = Counter()
        self._balance_before: Counter[str] = Counter()
        self._counted_since = time.monotonic()

    def expect(self, claim: Claim) -> None:
        """Count a claim that will want a slot, and does not wait for one yet."""
        self._wanted[claim.ticket] = claim.handler

    def reserve(self, claim: Claim) -> None:
        self._wanted[claim.ticket] = claim.handler
        self.queued[claim.ticket] = time.monotonic()

    def withdraw(self, ticket: int) -> None:
        self._wanted.pop(ticket, None)
        self.queued.pop(ticket, None)

    def take_now(self, claim: Claim) -> bool:
        """Take a slot for a reserved claim, if it need not wait."""
        if claim.starts_at is not None or self._waiters or not self._may_start(claim.handler):
            return False
        self._start(claim)
        del self.queued[claim.ticket]
        return True

    async def take(self, claim: Claim) -> None:
        """Wait for a slot for a reserved claim, and for the start that its limits have booked."""
        if claim.starts_at is None:
            await self._take(claim)
        elif not await self._take_at(claim, self._pacer.local_time(claim.starts_at), 0):
            await self.take_again(claim)

    async def take_again(self, claim: Claim) -> None:
        """Wait for a slot to call the handler once more. That is a start of its own under the limits."""
        if not claim.limits:
            self.reserve(claim)
            await self._take(claim)
            return
        for width in self._pacer.widths(claim):
            self.paced.add(claim.ticket)
            try:
                start = await self._pacer.book(claim, width)
                await asyncio.sleep(start - time.monotonic() - HORIZON / 2)
            finally:
                self.paced.discard(claim.ticket)
            self.reserve(claim)
            if await self._take_at(claim, start, width):
                return

    def is_in_time(self, claim: Claim) -> bool:
        """Whether a claim that has its slot can still start within the time that its limits have booked."""
        booked = self._booked.get(claim.ticket)
        return booked is None or self._pacer.is_in_time(claim, booked)

    def free(self, claim: Claim, has_read: bool = False) -> None:
        """Give the slot back, if the claim still has one."""
        if (taken_at := self._give_back(claim)) is not None:
            now = time.monotonic()
            if now - taken_at < (_QUICK_WITH_READ if has_read else _QUICK) and not (
                claim.limits or claim.run
            ):
                self._quick, self._quick_at = self._quick + 1, now
                self._balance[claim.handler] += 1
            else:
                self._balance[claim.handler] -= 1

    def can_release(self) -> bool:
        """Whether another handler may release its slot. Too many such claims would stop the claiming."""
        return self._released.total() < self._concurrency

    def has_backlog(self, handler: str) -> bool:
        """Whether many claims of the handler have released their slots and wait."""
        return self._released.get(handler, 0) >= min(_BACKLOG, self._concurrency)

    @asynccontextmanager
    async def released(self, claim: Claim) -> AsyncIterator[None]:
        """Free the slot of a running handler for as long as it waits, and then take one again."""
        booked = self._booked.get(claim.ticket)
        taken_at = self._give_back(claim)
        self._released[claim.handler] += 1
        try:
            yield
        finally:
            self._released[claim.handler] -= 1
            if taken_at is not None:
                self._wanted[claim.ticket] = claim.handler
                await self._wait(claim, _RESUMING)
                self._taken_at[claim.ticket] = taken_at
                if booked is not None:
                    self._booked[claim.ticket] = booked

    def is_stuck(self) -> bool:
        """Whether what was claimed ahead waits behind handlers that turned out to be slow.

        While quick ones keep ending, the last of a HORIZON's claims waits about that long, and is not stuck.
        """
        oldest, now = next(iter(self.queued.values()), None), time.monotonic()
        longest = 3 * HORIZON if now - self._quick_at < _QUICK_WITH_READ else HORIZON
        return oldest is not None and bool(self._waiters) and now - oldest > longest

    def room(self, held: int, arriving: int = 0) -> int:
        """How many more to claim, beside the `held` that are not committed yet and those `arriving`."""
        now = time.monotonic()
        if (age := now - self._counted_since) > HORIZON:
            is_recent = age < 3 * HORIZON
            self._quick_before = self._quick if is_recent else 0
            self._balance_before = self._balance if is_recent else Counter()
            self._quick, self._balance, self._counted_since = 0, Counter(), now
        limit = max(self._concurrency, min(max(self._quick, self._quick_before), _MOST_AHEAD))
        # The second bound keeps claims from running ahead of commits that cannot keep up.
        room = min(limit - len(self._wanted), 3 * limit - held) - arriving
        return max(min(room, max(self._concurrency, BATCH)), 0)

    def demand(self, free: int, runs: Mapping[str, RunTerms], *, idle: bool) -> Demand:
        balance, before = self._balance, self._balance_before
        quick = [name for name in {*balance, *before} if balance[name] + before[name] > 0]
        held = Counter(self._wanted.values())
        for name in quick:
            del held[name]
        spare = max(self._concurrency - held.total(), 0)
        # Each released claim too many takes a slot off the share of the handlers that have such claims. They
        # would otherwise use up the `room` while they wait for a handle, and leave the others idle slots.
        if (excess := self._released.total() - self._concurrency) > 0:
            held.update({name: SHARE * excess for name in +self._released if name not in quick})
        return Demand(free, idle, spare, held, quick, self._shared, self._pacer.lookahead, runs)

    async def _take(self, claim: Claim) -> None:
        if not self._waiters and self._may_start(claim.handler):
            self._start(claim)
        else:
            await self._wait(claim, _rank(claim))
        del self.queued[claim.ticket]

    async def _take_at(self, claim: Claim, start: float, width: float) -> bool:
        """Take a slot at a booked time. False, and no slot, if it got one too late to keep to the rate."""
        await asyncio.sleep(start - time.monotonic())
        await self._take(claim)
        if self._pacer.is_in_time(claim, start + width):
            self._booked[claim.ticket] = start + width
            return True
        self._give_back(claim)
        return False

    async def _wait(self, claim: Claim, rank: int) -> None:
        granted = self._waiters.add(rank, claim)
        self._grant()
        try:
            await granted
        except asyncio.CancelledError:
            self._waiters.discard(rank, claim, granted)
            self._give_back(claim)
            self._wanted.pop(claim.ticket, None)
            raise

    def _may_start(self, handler: str) -> bool:
        left = self._concurrency - len(self._taken_at) - 1
        return left >= 0 and (not self._shared or self._running[handler] <= SHARE * left)

    def _start(self, claim: Claim) -> None:
        self._taken_at[claim.ticket] = time.monotonic()
        self._running[claim.handler] += 1

    def _give_back(self, claim: Claim) -> float | None:
        """Returns when the slot was taken, or None if the claim has none."""
        taken_at = self._taken_at.pop(claim.ticket, None)
        if taken_at is not None:
            self._booked.pop(claim.ticket, None)
            self._running[claim.handler] -= 1
            self._wanted.pop(claim.ticket, None)
            if self._waiters:
                self._grant()
            self._on_free(claim)
        return taken_at

    def _grant(self) -> None:
        while len(self._taken_at) < self._concurrency and (claim := self._waiters.grant(self._is_eligible)):
            self._start(claim)

    def _is_eligible(self, rank: int, handler: str) -> bool:
        return rank == _RESUMING or self._may_start(handler)
