import os
import signal
from dataclasses import dataclass
from pathlib import Path

from django.db import Error
from django.db.backends.base.base import BaseDatabaseWrapper

from ledger.models import Entry
from postroom import App, Command, Context, Event, Retry

app = App("ledger")


@dataclass
class Write(Command):
    text: str


@dataclass
class Written(Event):
    text: str


@dataclass
class Count(Command[int]):
    pass


@dataclass
class CountAsync(Command[int]):
    pass


@app.handler(retry=Retry(attempts=1))
def write(command: Write, ctx: Context, db: BaseDatabaseWrapper):
    Entry.objects.create(text=command.text)
    ctx.publish(Written(command.text))
    if (fuse := Path(f"die-at-{command.text}")).exists():
        fuse.unlink()
        os.kill(os.getpid(), signal.SIGKILL)


@app.handler
def echo(event: Written, db: BaseDatabaseWrapper):
    Entry.objects.create(text=f"echo {event.text}")


@app.handler(retry=Retry(attempts=1))
def count(command: Count) -> int:
    return Entry.objects.count()


@app.handler(retry=Retry(attempts=2))
async def count_async(command: CountAsync) -> int:
    try:
        return await Entry.objects.acount()
    except Error:
        raise RuntimeError("The ledger is away.") from None
