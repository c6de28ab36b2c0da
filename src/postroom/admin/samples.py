"""A status as the values of gauges, for any metrics system."""

from collections.abc import Iterator

from postroom.admin.inspection.processes import UNFINISHED
from postroom.admin.status import Status
from postroom.engine.telemetry import gauges
from postroom.engine.telemetry.gauges import Sample


def samples_of(status: Status) -> Iterator[Sample]:
    """With nothing waiting an age is 0, not absent, so that an alert on it clears."""
    for handler in status.handlers:
        labels = {"messaging.consumer.group.name": handler.name}
        yield Sample(gauges.BACKLOG, handler.backlog, labels)
        yield Sample(gauges.BACKLOG_AGE, handler.oldest_age or 0.0, labels)
        yield Sample(gauges.DEAD_LETTERS, handler.states["dead"], labels)
    for model in status.read_models:
        labels = {"postroom.read_model": model.name, "postroom.version": str(model.version)}
        yield Sample(gauges.LAG, model.lag, labels)
        yield Sample(gauges.LAG_AGE, model.oldest_age or 0.0, labels)
        yield Sample(gauges.STOPPED, int(bool(model.error)), labels)
    yield Sample(gauges.UNKNOWN, sum(each.count for each in status.unknown), {})
    yield Sample(gauges.TIMERS, status.timers.count, {})
    yield Sample(gauges.WORKERS, sum(worker.alive for worker in status.workers), {})
    for saga, count in status.sagas.items():
        yield Sample(gauges.SAGAS, count, {"postroom.saga": saga})
    for state in UNFINISHED:
        yield Sample(gauges.SLIPS, status.slips.get(state, 0), {"postroom.status": state})
