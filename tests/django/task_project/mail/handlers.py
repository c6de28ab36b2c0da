from dataclasses import dataclass

from django.db.backends.base.base import BaseDatabaseWrapper

from mail.tasks import write
from postroom import App, Command, Reject

app = App("mail")


@dataclass
class Draft(Command):
    text: str


@app.handler
def draft(command: Draft, db: BaseDatabaseWrapper) -> None:
    write.enqueue(command.text)
    if command.text == "bad":
        raise Reject("bad")
