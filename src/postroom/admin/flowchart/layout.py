"""Coordinates for a graph that reads from top to bottom, after Sugiyama's method."""

from bisect import bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from math import inf
from random import Random
from statistics import fmean, median

Pair = tuple[int, int]
Edge = tuple[int, int, Hashable]  # only edges with the same last part may share a track

_EFFORT = 4000  # vertices times fresh starts
_MOST_STARTS = 24
_SWEEPS = 8
_CROWD = 10  # edges to or from one node, past which their other ends are spread over several layers
_ABREAST = 4  # of those, in one layer

HEIGHT = 40  # of a node
PITCH = 74  # from one layer to the next
_GAP = 18
_MARGIN = 24
_LEAST_HEIGHT = 700  # that unconnected parts may fill before they begin a new column
_MOST_WIDTH = 1000  # that columns may fill before they go on below, in a new band
_ROUNDS = 60

Point = tuple[float, float]


class Layers:
    """A graph's vertices in rows. Nodes are numbered from 0, and the bends of long edges from -1 down."""

    def __init__(self, nodes: Sequence[int], edges: Sequence[Edge]) -> None:
        back = _back_edges(nodes, [edge[:2] for edge in edges])
        rank = _ranks(nodes, [(b, a) if (a, b) in back else (a, b) for a, b, _ in edges])
        fan_out, fan_in = Counter(a for a, _, _ in edges), Counter(b for _, b, _ in edges)
        self.above: dict[int, list[int]] = defaultdict(list)
        self.below: dict[int, list[int]] = defaultdict(list)
        self.paths: dict[Edge, list[int]] = {}
        bends: dict[Hashable, int] = {}
        for edge in edges:
            source, target, style = edge
            way = 1 if rank[source] < rank[target] else -1
            path = [source]
            # Long edges of one style share their bends if they have the same target, or a crowded source.
            shared = ("from", source) if fan_out[source] > max(_CROWD, fan_in[target]) else ("to", target)
            for level in range(rank[source] + way, rank[target], way):
                path.append(bends.setdefault((shared, style, level), -1 - len(bends)))
                rank[path[-1]] = level
            self.paths[edge] = [*path, target]
            for upper, lower in pairwise(self.paths[edge][::way]):
                if lower not in self.below[upper]:
                    self.below[upper].append(lower)
                    self.above[lower].append(upper)
        self.rows = [[each for each in rank if rank[each] == level] for level in sorted(set(rank.values()))]
        self._reduce_crossings(len(rank))

    def _reduce_crossings(self, size: int) -> None:
        """Barycentre sweeps and swaps of neighbours, from several seeded starts."""
        random, fewest, best = Random(0), self._crossings(), [row[:] for row in self.rows]
        for _ in range(max(1, min(_MOST_STARTS, _EFFORT // size))):
            for sweep in range(_SWEEPS):
                if not fewest:
                    break
                rows, side = (self.rows[::-1], self.below) if sweep % 2 else (self.rows, self.above)
                for fixed, row in pairwise(rows):
                    place = _indexes(fixed)
                    weights = {each: fmean(place[n] for n in side[each]) for each in row if side[each]}
                    moving = iter(sorted(weights, key=weights.__getitem__))
                    row[:] = [next(moving) if each in weights else each for each in row]
                self._swap(ties=sweep % 4 < 2)
                if (crossings := self._crossings()) < fewest:
                    fewest, best = crossings, [row[:] for row in self.rows]
            for row in self.rows:
                random.shuffle(row)
        self.rows = best

    def _swap(self, *, ties: bool) -> None:
        place = {each: index for row in self.rows for index, each in enumerate(row)}
        for row in self.rows * 2:
            for index in range(len(row) - 1):
                left, right = row[index : index + 2]
                gain = sum(
                    (place[a] > place[b]) - (place[a] < place[b])
                    for side in (self.above, self.below)
                    for a in side[left]
                    for b in side[right]
                )
                if gain > 0 or (ties and gain == 0):
                    row[index : index + 2] = right, left
                    place[left], place[right] = index + 1, index

    def _crossings(self) -> int:
        count = 0
        for upper, lower in pairwise(self.rows):
            place = _indexes(lower)
            ends: list[int] = []
            for end in (end for each in upper for end in sorted(place[n] for n in self.below[each])):
                count += len(ends) - bisect_right(ends, end)
                insort(ends, end)
        return count


def _indexes(row: Iterable[int]) -> dict[int, int]:
    return {each: index for index, each in enumerate(row)}


def _targets(nodes: Sequence[int], edges: Iterable[Pair]) -> dict[int, list[int]]:
    targets: dict[int, list[int]] = {node: [] for node in nodes}
    for source, target in edges:
        targets[source].append(target)
    return targets


def _back_edges(nodes: Sequence[int], edges: Sequence[Pair]) -> set[Pair]:
    """The edges that close a cycle, in a depth-first search from the nodes that nothing leads to."""
    targets = _targets(nodes, edges)
    reached = {b for _, b in edges}
    back: set[Pair] = set()
    seen: set[int] = set()
    for root in sorted(nodes, key=lambda node: node in reached):
        trail = {} if root in seen else {root: iter(targets[root])}
        while trail:
            node = next(reversed(trail))
            seen.add(node)
            target = next(trail[node], None)
            if target is None:
                trail.popitem()
            elif target in trail:
                back.add((node, target))
            elif target not in seen:
                trail[target] = iter(targets[target])
    return back


def _ranks(nodes: Sequence[int], edges: Sequence[Pair]) -> dict[int, int]:
    """Each node's layer: below all that lead to it, and lower still if that shortens the edges.

    The neighbours of a crowded node go into several layers, since one would be too wide to read.
    """
    after, before = _targets(nodes, edges), _targets(nodes, ((b, a) for a, b in edges))
    lengths = dict.fromkeys(edges, 1)
    for node in nodes:
        for crowd in ([(node, b) for b in after[node]], [(a, node) for a in before[node]]):
            for index, edge in enumerate(crowd if len(crowd) > _CROWD else ()):
                lengths[edge] = max(lengths[edge], 1 + index // _ABREAST)
    rank: dict[int, int] = {}
    for node in TopologicalSorter(before).static_order():
        rank[node] = max((rank[each] + lengths[each, node] for each in before[node]), default=0)
    gathering = {node for node in nodes if len(before[node]) > _CROWD}  # and then what leads only to those
    for node in reversed(list(rank)):
        if after[node] and gathering.issuperset(after[node]):
            gathering.add(node)
        if after[node] and (not before[node] or node in gathering):
            rank[node] = min(rank[each] - lengths[node, each] for each in after[node])
    return rank


@dataclass(slots=True)
class Layout:
    width: float = 0
    height: float = 0
    centres: dict[int, Point] = field(default_factory=dict)
    paths: dict[Edge, list[Point]] = field(default_factory=dict)  # the centres of its ends, and its bends


@lru_cache(maxsize=16)  # counts change far more often than the shape
def lay_out(widths: tuple[int, ...], edges: tuple[Edge, ...]) -> Layout:
    """Lays the graph out, always in the same way. No nodes overlap, and no edge passes through one."""
    layout = Layout(2 * _MARGIN, 2 * _MARGIN)
    left = top = right = band = float(_MARGIN)  # `right` and `band` are the present band's edge and top
    for nodes in sorted(_components(len(widths), edges), key=len, reverse=True):
        layers = Layers(sorted(nodes), [edge for edge in edges if edge[0] in nodes])
        half_widths = {each: widths[each] / 2 if each >= 0 else 0 for row in layers.rows for each in row}
        xs = _spread(layers, half_widths)
        _straighten(layers, half_widths, xs)
        least = min(xs[each] - half_widths[each] for each in xs)
        width = max(xs[each] + half_widths[each] for each in xs) - least
        height = (len(layers.rows) - 1) * PITCH + HEIGHT
        if top > band and top + height > max(layout.height, band + _LEAST_HEIGHT):
            left, top = right + _MARGIN, band
            if left + width > _MOST_WIDTH:
                left = right = _MARGIN
                top = band = layout.height + _MARGIN
        points = {
            each: (left + xs[each] - least, top + HEIGHT / 2 + level * PITCH)
            for level, row in enumerate(layers.rows)
            for each in row
        }
        layout.centres |= {each: points[each] for each in nodes}
        layout.paths |= {edge: [points[each] for each in path] for edge, path in layers.paths.items()}
        right = max(right, left + width + _MARGIN)
        layout.width = max(layout.width, right)
        layout.height = max(layout.height, top + height + _MARGIN)
        top += height + 2 * _MARGIN
    return layout


def _components(count: int, edges: Sequence[Edge]) -> Iterator[set[int]]:
    groups = {node: {node} for node in range(count)}
    for source, target, _ in edges:
        if groups[source] is not groups[target]:
            groups[source] |= groups[target]
            groups |= dict.fromkeys(groups[target], groups[source])
    return (group for node, group in groups.items() if node == min(group))


def _spread(layers: Layers, half_widths: dict[int, float]) -> dict[int, float]:
    """Each vertex's x, as near to its neighbours as its row allows.

    Bends weigh most, to keep edges straight.
    """
    offsets = [
        list(accumulate((half_widths[a] + _GAP + half_widths[b] for a, b in pairwise(row)), initial=0.0))
        for row in layers.rows
    ]
    rows = list(zip(layers.rows, offsets, strict=True))
    xs = {each: x - packed[-1] / 2 for row, packed in rows for each, x in zip(row, packed, strict=True)}
    for _ in range(_ROUNDS):
        rows.reverse()
        for row, packed in rows:
            # Neighbours that would overlap move as one block: (weighted sum of shifts, weight, members).
            blocks: list[tuple[float, float, int]] = []
            for each, offset in zip(row, packed, strict=True):
                pulls = [
                    (xs[other], (8 if max(each, other) < 0 else 1) / (20 + abs(xs[other] - xs[each])))
                    for other in layers.above[each] + layers.below[each] or [each]
                ]
                total, weight, size = sum((x - offset) * w for x, w in pulls), sum(w for _, w in pulls), 1
                while blocks and blocks[-1][0] / blocks[-1][1] > total / weight:
                    last = blocks.pop()
                    total, weight, size = total + last[0], weight + last[1], size + last[2]
                blocks.append((total, weight, size))
            shifts = (total / weight for total, weight, size in blocks for _ in range(size))
            xs |= {each: offset + shift for each, offset, shift in zip(row, packed, shifts, strict=True)}
    return xs


def _straighten(layers: Layers, half_widths: dict[int, float], xs: dict[int, float]) -> None:
    """Gives the vertices of a chain one x, for as long a run as their neighbours leave room."""
    lefts = {b: a for row in layers.rows for a, b in pairwise(row)}
    rights = {a: b for b, a in lefts.items()}
    chains: dict[int, list[int]] = {}  # by their last vertex
    for each in (each for row in layers.rows for each in row):
        ups = [up for up in layers.above[each] if layers.below[up] == [each] and (up < 0) == (each < 0)]
        joins = ups and (each < 0 or len(layers.above[each]) == 1)
        chains[each] = [*(chains.pop(ups[0]) if joins else ()), each]
    for chain in sorted(chains.values(), key=len, reverse=True) * 3:
        runs: list[tuple[float, float, list[int]]] = []
        for each in chain:
            room = half_widths[each] + _GAP / 2
            low = xs[lefts[each]] + half_widths[lefts[each]] + room if each in lefts else -inf
            high = xs[rights[each]] - half_widths[rights[each]] - room if each in rights else inf
            if runs and max(low, runs[-1][0]) <= min(high, runs[-1][1]):
                runs[-1] = max(low, runs[-1][0]), min(high, runs[-1][1]), [*runs[-1][2], each]
            else:
                runs.append((low, high, [each]))
        for low, high, run in runs:
            xs |= dict.fromkeys(run, min(max(median(xs[each] for each in run), low), high))
