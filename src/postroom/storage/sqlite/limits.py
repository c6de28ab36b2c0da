"""What limits let start, on SQLite. It must do what PostgreSQL's functions for limits do.

Times are microseconds since 1970. A lane that a limit has closed stands in that limit's queue, by priority
and then by turn, and is opened again when there is room for it.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

from pydantic_core import to_json

from postroom.model.durations import MICROSECONDS
from postroom.storage.bounds import BATCH, OFFER, VISITS
from postroom.storage.queries import load_queries
from postroom.storage.sqlite.connections import Steps, gather, step
from postroom.storage.sqlite.rows import OpenLane

SQL = load_queries(__name__)


class Room(NamedTuple):
    """What all of a lane's limits together allow."""

    starts: int
    first: int | None  # when the first may start; None: at once, and at no set pace
    pace: int
    blocker: str | None  # the limit that has no room and opens last
    contested: str | None  # a limit that lanes wait for


class Limits:
    """The limits during one tick. Starts are booked up to `lookahead` after `now`."""

    def __init__(
        self, now: int, lookahead: int, bounds: dict[str, list[int]] | None, *, any_stored: bool
    ) -> None:
        self.bounds = bounds or {}  # by name: the concurrency or 0, and the pace or 0
        self._last_read = bounds
        self.again = False  # another tick would find more to do at once
        self.has_opened = False
        self.next_due: float | None = None  # seconds until a limit needs a tick
        self.now = now
        self._lookahead = lookahead
        self.any_stored = any_stored
        self._used: dict[str, int] = {}
        self._kept: dict[str, int | None] = {}  # by key: until when its keeper waits for a rate, if it does

    def read_bounds(self) -> Steps[None]:
        """Also brings forward what was booked at a slower pace than now holds."""
        self.bounds = {name: each for name, *each in (yield from gather(SQL["bounds"]))}
        if self.any_stored and self.bounds != self._last_read:
            yield from step(SQL["speed_up"], bounds=to_json(self.bounds).decode())

    def read_next_due(self) -> Steps[None]:
        if self.again:
            self.next_due = 0
        elif self.any_stored or self.bounds:
            [(due_at,)] = yield from step(SQL["next_due"], now=self.now)
            self.next_due = due_at and (due_at - self.now) / MICROSECONDS

    def open_lanes(self) -> Steps[None]:
        """Opens as many of the lanes that wait for each limit as it has room for."""
        if self.bounds:
            self._used = dict((yield from gather(SQL["used"])))
            yield from self._read_keepers()
        if not self.any_stored:
            return
        full = [key for key, used in self._used.items() if 0 < self._bound(key)[0] <= used]
        due = yield from gather(SQL["due"], now=self.now, full=to_json(full).decode())
        self.again |= len(due) == VISITS
        for key in due:
            starts = (yield from self.room([key], is_keeper=False)).starts
            keeper = None if starts else (yield from self._keeper_with_room(key))
            if starts or keeper is not None:
                opened = yield from step(SQL["open"], key=key, most=min(starts, VISITS), keeper=keeper)
                self.has_opened |= bool(opened)
                if any(has_worker for (has_worker,) in opened):
                    yield from step(SQL["postpone"], key=key, due_at=self.now + OFFER)
                elif opened:
                    self.again = True
                else:
                    yield from step(SQL["retire"], key=key, now=self.now)

    def room(self, keys: Sequence[str], *, is_keeper: bool) -> Steps[Room]:
        """`is_keeper`: the lane may use the room that is kept."""
        found = yield from gather(SQL["states"], keys=to_json(keys).decode())
        horizon = self.now + self._lookahead
        starts, first, paces, blockers, contested = BATCH, self.now, [], [], []
        for key, closed_until, has_waiters in found:
            concurrency, pace = self._bound(key)
            is_kept = key in self._kept and not is_keeper
            own = max(concurrency - self._used.get(key, 0) - is_kept, 0) if concurrency else BATCH
            if closed_until > horizon or (is_kept and (self._kept[key] or self.now + pace) < self.now + pace):
                own = 0
            if not own:
                blockers.append((-max(closed_until, horizon), key))
            if has_waiters:
                contested.append(key)
            if pace:
                paces.append(pace)
            starts, first = min(starts, own), max(first, closed_until)
        if starts and paces:
            # Several starts at the slower of two paces would use up the time of the faster.
            starts = min(starts, 1 if len(paces) > 1 else (horizon - first) // paces[0] + 1)
        return Room(
            starts,
            first if paces or first > self.now else None,
            max(paces, default=0),
            min(blockers)[1] if blockers else None,
            min(contested, default=None),
        )

    def book(self, keys: Sequence[str], room: Room, count: int) -> Steps[Sequence[int | None]]:
        """Uses `count` starts of the room, and returns their times."""
        for key in keys:
            self._used[key] = self._used.get(key, 0) + count
        if room.first is None:
            return [None] * count
        starts = [room.first + index * room.pace for index in range(count)]
        for key in keys:
            if pace := self._bound(key)[1]:
                until = starts[-1] + pace
                yield from step(SQL["book"], key=key, until=until, pace=pace, early=self._lookahead // 2)
        return starts

    def settle(self, lane: OpenLane, head: int, new_turn: int | None) -> Steps[None]:
        """Closes a lane that has no room. One that was served has a new turn, behind those that wait."""
        assert lane.limits
        is_served = new_turn is not None
        room = yield from self.room(lane.limits, is_keeper=bool(lane.keeps) and not is_served)
        waits_for = room.blocker or (room.contested if is_served else None)
        # Given room by one limit and stopped by another, it could be sent back and forth for ever.
        is_passed_over = not is_served and bool(lane.keeps or lane.woken_by not in (None, waits_for))
        yield from step(
            SQL["settle"],
            lane=lane.id,
            head=head,
            turn=new_turn or lane.turn,
            waits_for=waits_for,
            is_passed_over=is_passed_over,
        )
        if waits_for:
            yield from self.look_again(waits_for)

    def look_again(self, key: str) -> Steps[None]:
        """Has a tick look at the limit's queue as soon as time allows a start."""
        yield from step(SQL["look_again"], key=key, early=self._lookahead // 2)
        room = yield from self.room([key], is_keeper=False)
        if room.contested and (room.starts or (yield from self._keeper_with_room(key)) is not None):
            self.again = True

    def _keeper_with_room(self, key: str) -> Steps[int | None]:
        """The first keeper that waits for this limit, if the room that is kept there would let it start.

        Two keepers could otherwise each keep what the other waits for, for ever.
        """
        if key not in self._kept or not (yield from self.room([key], is_keeper=True)).starts:
            return None
        [(lane,)] = yield from step(SQL["first_keeper"], key=key)
        return cast(int | None, lane)

    def _read_keepers(self) -> Steps[None]:
        """A keeper keeps room in its other limits, unless RetryLater has closed the one that it waits for."""
        for keys, waits_for, closed_until in (yield from gather(SQL["keepers"])):
            if closed_until <= self.now + self._lookahead + self._bound(waits_for)[1]:
                for key in keys:
                    if key != waits_for:
                        times = [self._kept.get(key), closed_until if closed_until > self.now else None]
                        self._kept[key] = min(filter(None, times), default=None)

    def _bound(self, key: str) -> Sequence[int]:
        return self.bounds.get(key.partition("\t")[0], (0, 0))
