"""The geometry of a chart, in a box of 100 by 100 that the page stretches."""

from collections.abc import Iterator, Sequence
from itertools import count


def ceiling(values: Sequence[int]) -> int:
    """The top of the axis: a round number whose half is whole."""
    tops: Iterator[int] = (top * 10**power for power in count() for top in (2, 4, 6, 10))
    return next(top for top in tops if top >= max(values))


def line_points(values: Sequence[int], top: int) -> str:
    """The points of a polyline through the middle of each step."""
    width = 100 / len(values)
    return " ".join(f"{(n + 0.5) * width:.2f},{100 - 100 * each / top:.2f}" for n, each in enumerate(values))
