"""Books in the bank's own tables. They have no locks and no constraints: only postroom keeps them right."""

import sqlite3
from dataclasses import dataclass

import psycopg

from chaos.bank.accounts import MANY_RETRIES
from postroom import Command, Context, Event, Module

module = Module("books")
turnover = module.projection("turnover")
Database = sqlite3.Connection | psycopg.Connection


@dataclass
class Post(Command):
    ref: str
    source: str
    target: str
    cents: int


@dataclass
class Posted(Event):
    ref: str
    target: str
    cents: int


def execute(db, statement, *values):
    return db.execute(
        statement if isinstance(db, sqlite3.Connection) else statement.replace("?", "%s"), values
    )


def both_books(command):
    return [f"book:{command.source}", f"book:{command.target}"]


def enter(command, db, ctx):
    for book, cents in (command.source, -command.cents), (command.target, command.cents):
        last = "SELECT line, balance FROM entries WHERE book = ? ORDER BY line DESC LIMIT 1"
        line, balance = execute(db, last, book).fetchone() or (0, 0)
        row = book, line + 1, command.ref, cents, balance + cents
        execute(db, "INSERT INTO entries VALUES (?, ?, ?, ?, ?)", *row)
    ctx.publish(Posted(command.ref, command.target, command.cents))


@module.handler(keys=both_books, retry=MANY_RETRIES)
def post(command: Post, db: Database, ctx: Context):
    enter(command, db, ctx)


@turnover.reset
def empty(db: Database):
    execute(db, "DELETE FROM turnover")


@turnover.on
def count(event: Posted, db: Database):
    add = "INSERT INTO turnover VALUES (?, ?) ON CONFLICT (book) DO UPDATE SET cents = turnover.cents + ?"
    execute(db, add, event.target, event.cents, event.cents)
