"""Counts, times and hints, worded alike for every operator."""

from collections.abc import Iterable
from datetime import UTC, datetime

from postroom.model.text import nearest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def consumer_of(name: str) -> str:
    """The word for what takes a message or a route of this name."""
    return "activity" if "://" in name else "handler"


def nearest_handled(name: str, handled: Iterable[str]) -> str:
    """As `nearest`, among the app's own routes for a route, and its own messages for a message."""
    alike = (each for each in handled if ("://" in each) == ("://" in name))
    own = (each for each in alike if not each.startswith("postroom."))
    last = name.rpartition("/")[2]  # the start that routes share would make any two look close
    return nearest(name, (each for each in own if nearest(last, [each.rpartition("/")[2]])))
