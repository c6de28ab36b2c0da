"""The rows that tell how far one of Django's tasks has come, and the queries that read them."""

from typing import NamedTuple

from postroom.storage.queries import load_queries

SQL = load_queries(__name__)
# The documents that list each task's starts. One has the id of its command, and is pruned with that.
TASK_STARTS = "task_starts"


class TaskStart(NamedTuple):
    ticket: int
    at: str
    worker: str


class TaskFailure(NamedTuple):
    ticket: int
    at: str
    error: str
    traceback: str


class TaskDelivery(NamedTuple):
    state: str
    ticket: int | None
    error: str | None


class TaskOutcome(NamedTuple):
    state: str
    at: str | None
    error: str | None
    result: str | None
