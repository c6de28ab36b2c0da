"""Finds, in an unrouted backlog, the messages that need not wait for the routing to reach them.

The router plans the *front* of the backlog, in the log's order. While there is more, it also plans what this
module finds, and the tick routes that ahead. How a name is searched depends on what its messages differ in:

- Plain names have no keys, and one lane for each handler. Their oldest messages are taken, unless the front
  is busy with their handlers already.
- The other names are read in order by a `BacklogScan`, which takes the messages of small lanes and passes
  the rest. All names that may have keys share one scan, which never takes a key that it has passed.
- While a scan is behind, the newest messages of its names are taken too, if they have no keys.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, groupby, takewhile
from operator import attrgetter

from postroom.engine.runtime import Runtime
from postroom.model.messages import Command
from postroom.storage.backlog import Backlog, read_backlog, read_newest, read_oldest
from postroom.storage.bounds import BATCH, BATCH_BYTES
from postroom.storage.log import read_messages
from postroom.storage.rows import (
    BacklogEntry,
    BacklogRange,
    NameBacklog,
    PlannedDelivery,
    PollState,
    StoredMessage,
)
from postroom.wiring.handlers import Handler

# Messages that each kind of search adds to a tick. They cost more than those in order, so bulk work has few.
_MOST_AHEAD = BATCH // 4
# So many keys count as one more message, which bounds a tick's keys too.
_KEYS_AS_ONE = 100
# The most that a scan reads at once, and how often it does so between two ticks while it finds nothing.
# One without keys is in no hurry, since its newest messages are found anyway.
_PAGE, _PAGES, _PAGES_WITHOUT_KEYS = 1000, 5, 2
# Messages that a scan takes for one handler and priority, whose lanes share them, until it has caught up.
_ALLOWANCE = 2000
# Keys and lanes that a scan remembers, at about 70 bytes each. It then waits for the front.
_MOST_HELD = 1_000_000
# How many of a name's newest messages are read, and how many of those only show which lanes go further back.
_NEWEST, _CONTEXT = 250, 50
# Names whose newest messages are read between two ticks, by each scan.
_NEWEST_NAMES = 4

Routes = Sequence[PlannedDelivery]
# A lane as a search tells it. A route that makes no delivery has the lane 0, whatever its handler.
LaneId = tuple[str, int]
_lane_id: Callable[[PlannedDelivery], LaneId] = attrgetter("subscriber", "lane")


class Front:
    """What one tick routes in the log's order, and what is found to go with it."""

    def __init__(self, routes: Routes) -> None:
        self._planned = routes
        self.ahead: dict[int, Routes] = {}
        handlers = Counter([route.handler or route.subscriber for route in routes])
        lanes = Counter(map(_lane_id, routes))
        self.busy_handlers = {name for name, count in handlers.items() if count >= BATCH // 10}
        self.crowded_lanes = {lane for lane, count in lanes.items() if count >= BATCH // 2}

    @cached_property
    def routes(self) -> dict[int, Routes]:
        """By seq. A backlog of one plain name, which is the usual bulk, never needs them."""
        return {seq: list(same) for seq, same in groupby(self._planned, attrgetter("seq"))}

    @cached_property
    def known(self) -> dict[int, Routes | None]:
        """All that was planned for this tick."""
        return dict(self.routes)

    @property
    def has_more(self) -> bool:
        return bool(self.ahead) and not self.ahead.keys() <= self.routes.keys()


class BacklogScan:
    """One pass over the backlog of some names, in the order of the log.

    A message can be taken because every earlier one of these names is routed, or was taken, or was passed and
    has left its keys in `_held`. So a scan must be dropped unless a tick routes all that it took.
    """

    def __init__(
        self, names: Collection[str], foreign: Collection[tuple[str, str]], frontier: int, pages: int
    ) -> None:
        self.names = set(names)
        self.foreign = foreign
        self.position = self._start = frontier
        self.seq = 0  # how far it has read what has no position
        self.page, self.pages = _PAGE, pages
        self.passed_handlers: set[str] = set()  # those with a lane that it takes no more of
        self._passed = 0
        self._held: set[int] = set()  # hashes of keys and lanes; a collision only makes a message wait
        self._taken: defaultdict[tuple[str | None, int], Counter[LaneId]] = defaultdict(Counter)

    @property
    def is_full(self) -> bool:
        return len(self._held) >= _MOST_HELD

    def is_stale(self, frontier: int) -> bool:
        """Whether so much is routed that it pays to start again, and so to let go of keys that are free."""
        worth = self._passed if self.is_full else 4 * max(self._passed, _PAGES * _PAGE)
        return bool(self._passed) and frontier - self._start > worth

    def is_behind(self, name: NameBacklog) -> bool:
        return name.name in self.names and (name.last_position > self.position or name.last_seq > self.seq)

    def unless_judged(self, entry: BacklogEntry) -> BacklogEntry:
        """The entry, with nothing to route if the scan met it before it had a position."""
        return entry._replace(is_own=False) if entry.seq <= self.seq and not entry.was_delayed else entry

    def has_passed(self, lane: LaneId) -> bool:
        return hash(lane) in self._held

    def takes(self, routes: Routes, front: Front) -> bool:
        """Judge the next message. One that is passed keeps later ones from overtaking it."""
        keys = [hash(key) for route in routes for key in route.keys or ()]
        if routes[0].seq in front.routes or any(self._has_room(route, front) for route in routes):
            if self._held.isdisjoint(keys):
                for route in routes:
                    self._taken[route.handler, route.priority][_lane_id(route)] += 1
                return True
        else:
            self._held.update([hash(_lane_id(route)) for route in routes])
            self.passed_handlers.update([route.handler or route.subscriber for route in routes])
        self._held.update(keys)
        self._passed += 1
        return False

    def pass_name(self, name: str, keys: Iterable[str]) -> None:
        """Pass all messages of a name unread, given all the keys that they can have."""
        self.names.discard(name)
        self._held.update(map(hash, keys))

    def move_to(self, entry: BacklogEntry, head: int) -> None:
        if entry.position is None:
            self.position, self.seq = max(self.position, head), entry.seq
        else:
            self.position = entry.position

    def catch_up(self, head: int, settled: int) -> None:
        self.position, self.seq = max(self.position, head), max(self.seq, settled)
        self._taken.clear()

    def _has_room(self, route: PlannedDelivery, front: Front) -> bool:
        lane = _lane_id(route)
        if lane in front.crowded_lanes or self.has_passed(lane):
            return False
        taken = self._taken[route.handler, route.priority]
        return (taken[lane] or 1) * len(taken) < _ALLOWANCE


class SettledSeq:
    """The seq up to which no message can still appear on PostgreSQL, and none be overtaken by a timer.

    Up to there, the messages without a position are in the order that the log will give them.
    """

    def __init__(self) -> None:
        self.seq = 0
        self._awaited: Backlog | None = None

    def update(self, backlog: Backlog) -> None:
        if "prepared" in backlog.writers:  # it had another name before it was prepared
            return
        if not backlog.writers:
            self.seq, self._awaited = backlog.last_seq, None
        elif self._awaited is None:
            self._awaited = backlog
        elif self._awaited.writers.isdisjoint(backlog.writers):
            self.seq, self._awaited = self._awaited.last_seq, backlog


class Lookahead:
    """One worker's search of one backlog. Drop it when that ends, or if a tick may have missed its routes.

    `routes_of` gives a message's routes, or None if this worker cannot read its version.
    """

    def __init__(
        self, runtime: Runtime, poll: PollState, routes_of: Callable[[StoredMessage], Routes | None]
    ) -> None:
        self._database = runtime.database
        self._wiring = runtime.wiring
        self._poll = poll
        self._routes_of = routes_of
        routes = runtime.wiring.routes
        self._keyed = {name for name, handlers in routes.items() if any(each.has_keys for each in handlers)}
        self._by_content = {name for name, handlers in routes.items() if any(map(_has_by, handlers))}
        self._settled = SettledSeq()
        self._has_rested = False
        self._plain: dict[str, tuple[int, int]] = {}  # by name, the position and seq up to which all is taken
        self._newest: dict[str, int] = {}  # by name, its last message when its newest were read
        self._scans: dict[bool, tuple[object, BacklogScan]] = {}  # by whether it has keys, with its premises

    async def plan(self, planned: Routes) -> list[PlannedDelivery]:
        """The front's routes, and those of the messages that may be routed ahead."""
        front = Front(planned)
        appends = self._database.appends
        backlog, scans, wanted = await self._search_edges(front)
        # What was found waits for the tick, so the scans rest, though never twice in a row.
        self._has_rested = front.has_more and not self._has_rested
        for page in range(0 if self._has_rested else _PAGES):
            scans = [
                scan
                for scan in scans
                if page < scan.pages
                and any(map(scan.is_behind, wanted))
                and await self._read_page(scan, backlog, front)
            ]
            if front.has_more or not scans:
                break
            if self._database.appends != appends:  # what has just been sent need not wait for another tick
                await self._search_edges(front)
                break

        in_order = [route for route in planned if route.seq not in front.ahead]
        return in_order + [route._replace(ahead=True) for found in front.ahead.values() for route in found]

    async def _search_edges(self, front: Front) -> tuple[Backlog, list[BacklogScan], list[NameBacklog]]:
        """Take what needs no scan. Returns the backlog, the scans, and the names to scan for."""
        backlog = await read_backlog(self._database, self._poll)
        self._settled.update(backlog)
        names = [each for each in backlog.names if each.name not in self._poll.stalled]
        varied = self._by_content | {each.name for each in names if each.has_priorities}
        scans = [
            self._scan(False, varied - self._keyed - self._poll.stalled.keys(), frozenset()),
            self._scan(True, self._keyed, backlog.foreign),
        ]
        crowded = front.busy_handlers.union(*(scan.passed_handlers for scan in scans))
        wanted = [each for each in names if each.name in varied or not self._has_only(each.name, crowded)]

        scanned = varied | self._keyed
        await self._take_oldest([each for each in wanted if each.name not in scanned], backlog, front)
        for scan in scans:
            await self._take_newest(list(filter(scan.is_behind, wanted)), scan, front)
        return backlog, scans, wanted

    def _has_only(self, name: str, handlers: set[str]) -> bool:
        return all(handler.name in handlers for handler in self._wiring.routes[name])

    def _scan(self, keyed: bool, names: set[str], foreign: frozenset[tuple[str, str]]) -> BacklogScan:
        """The scan so far, or a new one if that was for other names or beside other workers."""
        premises, scan = self._scans.get(keyed, (None, None))
        if scan is None or premises != (names, foreign) or scan.is_stale(self._poll.frontier):
            scan = BacklogScan(names, foreign, self._poll.frontier, _PAGES if keyed else _PAGES_WITHOUT_KEYS)
            self._scans[keyed] = (names, foreign), scan
        return scan

    async def _take_oldest(self, names: Sequence[NameBacklog], backlog: Backlog, front: Front) -> None:
        """Take the next messages of plain names, the same number of each."""
        starts = {}
        for each in names:
            position, seq = self._plain.get(each.name, (0, 0))
            if each.last_position > position or each.last_seq > seq:
                starts[each.name] = position, seq
        if not starts:
            return
        share = max(1, _MOST_AHEAD // len(starts))
        ranges = [each for name, start in starts.items() for each in self._ranges(name, *start)]
        entries = await read_oldest(self._database, ranges, per_range=share, most=share * len(ranges))
        counts: Counter[str] = Counter()
        left = Counter(entry.name for entry in entries)
        for entry, routes in await self._plan_entries(entries, front):
            if counts[entry.name] < share and routes is not None:
                counts[entry.name] += 1
                left[entry.name] -= 1
                if routes:
                    front.ahead[entry.seq] = routes
                # Stay below what is unsettled, where a message may still appear.
                position, seq = starts[entry.name]
                seq = seq if entry.position else min(entry.seq, self._settled.seq)
                starts[entry.name] = entry.position or position, seq
            else:
                counts[entry.name] = share
        for name, start in starts.items():
            has_ended = not left[name] and counts[name] < share
            self._plain[name] = (backlog.head, self._settled.seq) if has_ended else start

    async def _read_page(self, scan: BacklogScan, backlog: Backlog, front: Front) -> bool:
        """Move a scan on. Returns whether it could go further at once."""
        if scan.is_full:
            return False
        position = max(scan.position, self._poll.frontier)
        ranges = [each for name in scan.names for each in self._ranges(name, position, scan.seq)]
        ranges += [BacklogRange(*cursor, position, scan.seq, is_own=False) for cursor in scan.foreign]
        settled, page = self._settled.seq, scan.page
        scan.page = min(2 * page, _PAGE)
        entries = await read_oldest(self._database, ranges, per_range=page, most=page, until=settled)
        # Only another worker knows the keys of a foreign entry, so the scan waits until that has routed it.
        known = next((index + 1 for index, entry in enumerate(entries) if entry.is_foreign), len(entries))
        planned = await self._plan_entries([scan.unless_judged(each) for each in entries[:known]], front)
        room = _MOST_AHEAD
        for index, (entry, routes) in enumerate(planned):
            if room <= 0:
                scan.page = index  # the rest was read in vain
                return False
            if scan.is_full or routes is None or entry.name in self._poll.stalled:
                return False
            if routes and entry.name in scan.names:
                if scan.takes(routes, front):
                    front.ahead[entry.seq] = routes
                    if entry.seq not in front.routes:
                        room -= 1 + sum(len(route.keys or ()) for route in routes) // _KEYS_AS_ONE
                elif any(route.keys is None for route in routes):
                    return False  # its keys function failed, and may give any keys next time
                elif (keys := self._all_keys(entry.name)) and routes[0].handler:
                    scan.pass_name(entry.name, keys)
            if entry.is_foreign:
                return False
            scan.move_to(entry, backlog.head)
        if len(planned) == len(entries) < page:
            scan.catch_up(backlog.head, settled)
            return False
        return True

    async def _take_newest(self, names: Sequence[NameBacklog], scan: BacklogScan, front: Front) -> None:
        """Take what was sent last, if it has no keys and its lane has nothing older in sight."""
        lasts = {each.name: each.last_seq or each.last_position for each in names}
        changed = [name for name, last in lasts.items() if self._newest.get(name) != last]
        changed.sort(key=lambda name: self._newest.get(name, 0))  # those that have waited longest
        floor = self._poll.watermarks.get("floor", 0)
        for name in changed[:_NEWEST_NAMES]:
            self._newest[name] = lasts[name]
            entries = await read_newest(self._database, self._ranges(name, scan.position, floor), _NEWEST)
            if len(fitting := _within_bytes(entries[::-1])[::-1]) < len(entries):
                context = max(1, len(fitting) * _CONTEXT // _NEWEST)
            else:
                context = _CONTEXT if len(entries) >= _NEWEST else 0
            older = set(front.crowded_lanes)
            for index, (entry, routes) in enumerate(await self._plan_entries(fitting, front)):
                if routes is None:
                    break
                lanes = [lane for lane in map(_lane_id, routes) if not scan.has_passed(lane)]
                is_keyless = all(route.keys == () for route in routes if route.handler)
                if index < context:
                    older.update(lanes)
                elif is_keyless and not older.issuperset(lanes):
                    front.ahead[entry.seq] = routes

    async def _plan_entries(
        self, entries: Sequence[BacklogEntry], front: Front
    ) -> list[tuple[BacklogEntry, Routes | None]]:
        """The routes of as many entries as one read may hold. One with nothing to route has an empty list."""
        entries = _within_bytes(entries)
        found = front.known
        if seqs := [entry.seq for entry in entries if entry.is_own and entry.seq not in found]:
            found |= {each.seq: self._routes_of(each) for each in await read_messages(self._database, seqs)}
        return [(entry, found.get(entry.seq, ()) if entry.is_own else ()) for entry in entries]

    def _ranges(self, name: str, position: int, seq: int) -> list[BacklogRange]:
        is_command = issubclass(self._wiring.types[name], Command)
        subscribers = [""] if is_command else [handler.name for handler in self._wiring.routes[name]]
        position = max(position, self._poll.frontier)
        return [BacklogRange(name, subscriber, position, seq, is_own=True) for subscriber in subscribers]

    def _all_keys(self, name: str) -> list[str]:
        """The keys that every message of a name has, or none if they are computed."""
        handlers = self._wiring.routes[name]
        if any(handler.compute_keys for handler in handlers):
            return []
        return [key for handler in handlers for key in handler.fixed_keys]


def _has_by(handler: Handler) -> bool:
    return handler.fair_by is not None or any(limit.by is not None for limit in handler.limits)


def _within_bytes(entries: Sequence[BacklogEntry]) -> Sequence[BacklogEntry]:
    """The first entries, up to and including the one that fills a read."""
    before = accumulate((entry.size for entry in entries), initial=0)
    return entries[: sum(1 for _ in takewhile(lambda size: size < BATCH_BYTES, before))]
