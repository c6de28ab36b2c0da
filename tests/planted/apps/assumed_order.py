"""A handler with a database handle updates the row that another inserts, with no `after`."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from postroom import App, Event
from postroom.testing import Harness


@dataclass
class SignedUp(Event):
    user: str


@cache
def build(fixed):
    app = App("accounts")

    @app.handler
    async def create_account(event: SignedUp, db: sqlite3.Connection) -> None:
        db.execute("INSERT INTO accounts VALUES (?, 0)", [event.user])

    @app.handler(after=["create_account"] if fixed else [])
    async def grant_credit(event: SignedUp, db: sqlite3.Connection) -> None:
        db.execute("UPDATE accounts SET credit = credit + 500 WHERE user = ?", [event.user])

    return app


async def scenario(fixed):
    with TemporaryDirectory() as folder, closing(sqlite3.connect(Path(folder, "app.db"))) as db:
        db.execute("CREATE TABLE accounts (user TEXT PRIMARY KEY, credit INTEGER)")
        async with Harness(build(fixed), url=f"sqlite:///{folder}/app.db") as harness:
            await harness.publish(SignedUp("ada"))
        assert db.execute("SELECT * FROM accounts").fetchall() == [("ada", 500)]
