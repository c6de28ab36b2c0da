"""The messages of the workflows' tests."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from postroom import Command, Event

START = datetime(2030, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Trip(Command[Any], name="shop.Trip"):
    id: str = "t"
    n: int = 0


@dataclass(frozen=True)
class Leg(Command[Any], name="shop.Leg"):
    id: str


@dataclass(frozen=True)
class Book(Command[str], name="shop.Book"):
    what: str


@dataclass(frozen=True)
class Release(Command[None], name="shop.Release"):
    code: str


@dataclass(frozen=True)
class Paid(Event, name="shop.Paid"):
    n: int = 0
    trip: str = "t"


@dataclass(frozen=True)
class Called(Event, name="shop.Called"):
    n: int = 0
    trip: str = "t"


@dataclass(frozen=True)
class Told(Event, name="shop.Told"):
    text: str


RECEIVES = {Paid: "trip", Called: "trip"}


@dataclass
class Shop:
    log: list[str] = field(default_factory=list)
    broken: set[str] = field(default_factory=set)


def booked(flow, what, **options):
    return flow.call(Book(what), undo=Release, **options)
