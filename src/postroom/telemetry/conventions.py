"""The attributes and gauges that postroom reports, and the open buses that gauges are read from."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

Attributes = dict[str, str | int]


def operation(kind: str, message_name: str) -> Attributes:
    """The attributes of an operation that have few distinct values, and so suit metrics as well as spans."""
    return {
        "messaging.system": "postroom",
        "messaging.operation.name": kind,
        "messaging.operation.type": kind,
        "messaging.destination.name": message_name,
    }


class Gauge(NamedTuple):
    name: str
    unit: str
    description: str


class Sample(NamedTuple):
    gauge: Gauge
    value: float
    labels: Mapping[str, str]


BACKLOG = Gauge("postroom.backlog", "{message}", "Unfinished deliveries and unrouted messages of a handler")
BACKLOG_AGE = Gauge("postroom.backlog.age", "s", "Age of the oldest of a handler's backlog")
LIMITED = Gauge("postroom.backlog.limited", "{message}", "Deliveries that wait for a limit")
DEFERRED = Gauge("postroom.backlog.deferred", "{message}", "Deliveries that a RetryLater has put off")
FILLING = Gauge("postroom.backlog.filling", "{message}", "Deliveries that wait for their batch to fill")
DEAD_LETTERS = Gauge("postroom.dead_letters", "{message}", "Dead letters that wait for an operator")
LAG = Gauge("postroom.read_model.lag", "{event}", "Events that a view or projection does not show yet")
LAG_AGE = Gauge("postroom.read_model.age", "s", "Age of the oldest event that it does not show yet")
STOPPED = Gauge("postroom.read_model.stopped", "", "1 while a view or projection is stopped by an error")
UNKNOWN = Gauge("postroom.unknown", "{message}", "Messages that no live worker knows")
TIMERS = Gauge("postroom.timers", "{message}", "Delayed messages that are not due yet")
STALLED = Gauge("postroom.schedules.stalled", "{schedule}", "Schedules over a minute behind, up to 100")
WORKERS = Gauge("postroom.workers", "{worker}", "Live workers")
SAGAS = Gauge("postroom.sagas", "{instance}", "Running instances of a saga")
SLIPS = Gauge("postroom.slips", "{slip}", "Unfinished routing slips")
WORKFLOWS = Gauge("postroom.workflows", "{run}", "Unfinished runs of a workflow")

GAUGES = (
    BACKLOG,
    BACKLOG_AGE,
    LIMITED,
    DEFERRED,
    FILLING,
    DEAD_LETTERS,
    LAG,
    LAG_AGE,
    STOPPED,
    UNKNOWN,
    TIMERS,
    STALLED,
    WORKERS,
    SAGAS,
    SLIPS,
    WORKFLOWS,
)

# One list for the process, as OpenTelemetry keeps only the first gauge of a name, with its callback.
sources: list[Callable[[Gauge], list[Sample]]] = []
