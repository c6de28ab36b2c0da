"""An app that can have every kind of work in flight."""

import sqlite3
from dataclasses import dataclass

import psycopg

from postroom import App, Command, Event, Limit, Retry, RetryLater, View, applies
from tests.support.apps import depot, trips

app = App("office")
app.include(depot.app)
app.include(trips.app)
seen = []
troubles = set()  # the notes that are "fail" or "defer" do so while this has their text


@dataclass
class Note(Command[str]):
    text: str
    key: str = ""


@dataclass
class Call(Command):
    number: int


@dataclass
class Filed(Event):
    text: str


@app.handler(keys=lambda note: [note.key] if note.key else [], retry=Retry(1))
async def note(command: Note) -> str:
    if command.text in troubles:
        raise RetryLater(3600) if command.text == "defer" else ValueError("it failed\0")
    seen.append(command.text)
    return command.text


@app.handler(limits=[Limit("phone", rate=1, per=600)])
async def call(command: Call) -> None:
    seen.append(command.number)


@app.view
@dataclass
class Files(View, indexes=["count"]):
    count: int = 0

    @applies(by=lambda event: "all")
    def filed(self, event: Filed) -> None:
        self.count += 1


files = app.projection("files")


@files.reset
def create(db: sqlite3.Connection | psycopg.Connection) -> None:
    db.execute("DROP TABLE IF EXISTS files")
    db.execute("CREATE TABLE files (n integer)")


@files.on
def count(event: Filed, db: sqlite3.Connection | psycopg.Connection) -> None:
    db.execute("INSERT INTO files VALUES (1)")
