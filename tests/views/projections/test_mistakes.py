import sqlite3
from dataclasses import dataclass

import psycopg
import pytest

from postroom import App, Command, ConfigurationError, Context
from tests.views.projections.shop import Booked, build


@dataclass
class Book(Command):
    pass


class Sender:
    def __init__(self, ctx: Context):
        pass


def clear(db: sqlite3.Connection | psycopg.Connection): ...
def fine(event: Booked, db: sqlite3.Connection | psycopg.Connection): ...
def of_a_command(command: Book, db: sqlite3.Connection): ...
def with_context(event: Booked, db: sqlite3.Connection, ctx: Context): ...
def with_provided_context(event: Booked, db: sqlite3.Connection, sender: Sender): ...
def without_handle(event: Booked): ...
def sync_with_async(event: Booked, db: psycopg.AsyncConnection): ...
async def async_with_sync(event: Booked, db: psycopg.Connection): ...
async def fine_async(event: Booked, db: psycopg.AsyncConnection[tuple]): ...


async def refusal(url, on, reset=clear):
    app = App("shop")
    app.provide(Sender, Sender)
    ledger = app.projection("ledger")
    for function in on:
        assert ledger.on(function) is function
    if reset:
        ledger.reset(reset)
    with pytest.raises(ConfigurationError) as raised:
        async with app.run(url):
            pass
    return str(raised.value)


@pytest.mark.parametrize(
    ("on", "reset", "expected"),
    [
        ([], clear, "ledger applies no event"),
        ([fine], None, "ledger has no reset"),
        ([of_a_command], clear, "takes the command Book"),
        ([with_context], clear, "ledger.with_context needs a Context"),
        ([with_provided_context], clear, "needs a Context, itself or through a provider"),
        ([without_handle], clear, "takes a database handle"),
    ],
)
async def test_wiring_mistakes(sqlite_url, on, reset, expected):
    assert expected in await refusal(sqlite_url, on, reset)


@pytest.mark.parametrize(
    ("on", "expected"),
    [
        ([sync_with_async], "`def` takes a psycopg.Connection"),
        ([async_with_sync], "`async def` takes a psycopg.AsyncConnection"),
        ([fine, fine_async], "share a transaction"),
    ],
)
async def test_a_handle_that_does_not_suit_the_function(postgres_url, on, expected):
    assert expected in await refusal(postgres_url, on)


async def test_a_handle_for_the_other_database_is_reported_on_connecting(url):
    kind, right = ("psycopg", "sqlite3") if url.startswith("sqlite") else ("sqlite3", "psycopg")
    with pytest.raises(
        ConfigurationError, match=f"ledger.book asks for a {kind}.* takes a {right}.Connection"
    ):
        async with build(kind).connect(url):
            pass


async def test_two_projections_cannot_share_a_name(sqlite_url):
    app = build("sqlite3")
    again = app.projection("ledger")
    again.on(fine)
    again.reset(clear)
    with pytest.raises(ConfigurationError, match="ledger"):
        async with app.connect(sqlite_url):
            pass


def test_mistakes_in_declaring_raise_at_once():
    ledger = App("shop").projection("ledger")
    ledger.reset(clear)
    with pytest.raises(ConfigurationError, match="two reset functions"):
        ledger.reset(clear)
    with pytest.raises(ConfigurationError, match="without arguments"):
        ledger.on(Booked)
    with pytest.raises(ConfigurationError, match="name of a projection"):
        App("shop").projection("")
