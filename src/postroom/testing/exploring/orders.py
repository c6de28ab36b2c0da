"""Which orders of moves are equivalent, and which have been tried.

Two moves are independent if neither writes what the other touches. Runs that differ only in the order of
independent moves end alike, so one of them is enough. The tree skips the others with sleep sets (Godefroid).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from postroom.testing.exploring.course import EVERYTHING, Move

_SAMPLE = 4  # moves that a node keeps, to say what was on offer


class Footprint(NamedTuple):
    actor: str
    reads: frozenset[str]
    writes: frozenset[str]


def footprint(move: Move) -> Footprint:
    """What a move touched, with what the engine cannot see taken at its worst."""
    writes = set(move.writes)
    if move.kind in ("start", "load", "follow"):
        writes.add("outside")  # the app's code may share a fake, a global or a table with any other
    elif move.kind == "crash":
        writes.add("crashes")  # it may use up the last
    if move.kind in ("call", "clock") or EVERYTHING in move.reads:
        writes.add(EVERYTHING)
    return Footprint(move.actor, frozenset({*move.reads, EVERYTHING}), frozenset(writes))


def fingerprint(taken: Iterable[Move]) -> int:
    """Equal for equivalent runs: those in which each move finds the same last writers of what it touches."""
    writers: dict[str, str] = {}
    seen = []
    for move in taken:
        _, reads, writes = footprint(move)
        seen.append((move.name, frozenset(writers[each] for each in reads | writes if each in writers)))
        writers.update(dict.fromkeys(writes, move.name))
    return hash(frozenset(seen))


@dataclass(eq=False, slots=True)
class OrderNode:
    """The state after some moves."""

    offer: int  # a hash of the names on offer, since a long run has many nodes with many moves each
    width: int
    sample: Sequence[Move]
    asleep: dict[str, Footprint]  # moves whose runs from here are equivalent to runs under another node
    tried: dict[str, tuple[Footprint, "OrderNode"]] = field(default_factory=dict)
    is_done: bool = False

    def is_open(self, move: Move) -> bool:
        """Whether an order that needs trying begins with this move."""
        return move.name not in self.asleep and not self.has_finished(move)

    def has_finished(self, move: Move) -> bool:
        return move.name in self.tried and self.tried[move.name][1].is_done


class OfferMismatch(NamedTuple):
    """Two runs made the same choices, and then had different moves on offer."""

    after: int  # moves
    before: Sequence[Move]
    now: Sequence[Move]


class OrderTree:
    """Every run so far. For each, call `arrive` and `leave` around every choice, and then `end_run`."""

    def __init__(self) -> None:
        self.mismatch: OfferMismatch | None = None
        self._root: OrderNode | None = None
        self._path: list[OrderNode] = []
        self._taken: list[Move] = []
        self._is_outside = False  # the run took a sleeping move, so another node answers for the rest of it
        self._known: set[str] = set()  # what earlier runs touched

    @property
    def is_exhausted(self) -> bool:
        return self._root is not None and self._root.is_done

    def arrive(self, moves: Sequence[Move]) -> OrderNode | None:
        """The node at which these moves are on offer, or None if the run has left the tree."""
        if self._is_outside:
            return None
        names = tuple(each.name for each in moves)
        if not self._path:
            node = self._root = self._root or OrderNode(hash(names), len(moves), moves[:_SAMPLE], {})
        else:
            parent, last = self._path[-1], self._taken[-1]
            if last.name not in parent.tried:
                touched = footprint(last)
                earlier = parent.asleep | {name: each for name, (each, _) in parent.tried.items()}
                asleep = {
                    name: earlier[name]
                    for name in names
                    if name in earlier and self._are_independent(earlier[name], touched)
                }
                parent.tried[last.name] = touched, OrderNode(hash(names), len(moves), moves[:_SAMPLE], asleep)
            node = parent.tried[last.name][1]
        if node.offer != hash(names):
            self.mismatch = OfferMismatch(len(self._path), node.sample, moves[:_SAMPLE])
            self._is_outside = True
            return None
        self._path.append(node)
        return node

    def leave(self, move: Move) -> None:
        self._taken.append(move)
        self._is_outside = self._is_outside or move.name in self._path[-1].asleep

    def end_run(self) -> None:
        self.arrive(())
        for node in reversed(self._path):
            finished = sum(child.is_done for _, child in node.tried.values())
            node.is_done = finished + len(node.asleep) == node.width
        for move in self._taken:
            _, reads, writes = footprint(move)
            self._known |= reads | writes
        self._path, self._taken, self._is_outside = [], [], False

    def _are_independent(self, earlier: Footprint, now: Footprint) -> bool:
        return not (
            earlier.actor == now.actor
            or self._may_overlap(earlier.writes, now.reads | now.writes)
            or self._may_overlap(earlier.reads, now.writes)
        )

    def _may_overlap(self, earlier: frozenset[str], now: frozenset[str]) -> bool:
        """Compares the names of two runs. A new one may hold a random id, so it matches any of its kind."""
        new_kinds = {each.partition(":")[0] for each in now - self._known}
        return any(each in now or each.partition(":")[0] in new_kinds for each in earlier)
