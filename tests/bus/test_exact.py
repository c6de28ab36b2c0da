"""G10: a value comes back equal and of its declared type, or is refused when sent, alike on every store."""

import enum
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

import pytest
from pydantic import BaseModel

from postroom import Aggregate, Command, Context, Event, InvalidMessage, applies
from tests.support.bus import ONCE


class Colour(enum.Enum):
    RED = "red"


class Address(BaseModel):
    lines: tuple[str, ...]


@dataclass
class Values:
    money: list[Decimal]
    whole: list[int]
    real: list[float]
    text: list[str]
    raw: bytes
    moment: datetime
    day: date
    length: timedelta
    id: UUID
    colour: Colour
    tags: frozenset[int]
    by_number: dict[int, str | None]
    in_order: dict[str, int]
    address: Address


VALUES = Values(
    [Decimal("999999999999.99999"), Decimal("1.10"), Decimal("1E+30")],
    [2**63, -(10**40), 0],
    [0.1, 1e308, 5e-324, -0.0, 1.0],
    ["", "nul \0", "\\u0000", "é😀\u2028", "'; -- %s :name", "12"],
    bytes(range(256)),
    datetime(2024, 10, 27, 2, 30, 0, 1, timezone(timedelta(hours=2))),
    date(1, 1, 1),
    timedelta(days=-1, microseconds=1),
    UUID(int=7),
    Colour.RED,
    frozenset({1}),
    {2: None, 1: "a"},
    {"zz": 1, "a": 2},
    Address(lines=("1 High St",)),
)


@dataclass
class Keep(Command[Values]):
    values: Values


@dataclass
class Kept(Event):
    values: Values


@dataclass
class Vault(Aggregate):
    held: list[Values] = field(default_factory=list)

    @applies
    def kept(self, event: Kept) -> None:
        self.held.append(event.values)


class Loose(BaseModel, Command):
    value: Any


async def test_values_come_back_from_a_command_an_event_a_stream_and_a_result(app, url):
    copies = []

    @app.handler(retry=ONCE)
    async def keep(command: Keep, ctx: Context):
        copies.append(command.values)
        (await ctx.load(Vault, "v")).emit(Kept(command.values))
        return command.values

    @app.handler
    async def kept(event: Kept):
        copies.append(event.values)

    async with app.run(url) as bus:
        copies.append(await bus.call(Keep(VALUES), id="k"))
        assert (await bus.send(Keep(VALUES), id="k")).duplicate
        await bus.drain()
        copies.extend((await bus.streams.load(Vault, "v")).held)

    assert copies == [VALUES] * 4
    for copy in copies:  # equality overlooks a Decimal's digits, a zero's sign, an offset and a dict's order
        assert repr([copy.money, copy.real, copy.in_order]) == repr(
            [VALUES.money, VALUES.real, VALUES.in_order]
        )
        assert copy.moment.utcoffset() == timedelta(hours=2)
        assert [type(value) for value in vars(copy).values()] == [
            type(value) for value in vars(VALUES).values()
        ]


async def test_what_would_come_back_changed_is_refused(app, url):
    @app.handler
    async def echo(command: Loose):
        return command.value

    async with app.run(url) as bus:
        for value in (Decimal(1), (1, 2), {1: 2}, object(), "\ud800"):
            with pytest.raises(InvalidMessage, match="value"):
                await bus.send(Loose(value=value))
        assert await bus.call(Loose(value={"a\0": [1, 1.5, None]})) == {"a\0": [1, 1.5, None]}
