"""A status as the values of gauges, and answering a metrics reader's callbacks with it."""

import asyncio
import contextvars
import logging
import os
from collections.abc import AsyncIterator, Iterator
from concurrent import futures
from contextlib import asynccontextmanager

from postroom.admin.admin import Admin
from postroom.admin.processes import UNFINISHED
from postroom.admin.status import Status
from postroom.model.errors import PostroomError
from postroom.storage.urls import redact
from postroom.telemetry import active_instruments, conventions
from postroom.telemetry.conventions import GAUGES, Gauge, Sample, sources
from postroom.workflows.store import OPEN

logger = logging.getLogger("postroom")

_STATUS_TIMEOUT = 5.0


def samples_of(status: Status) -> Iterator[Sample]:
    """The gauges' values. With nothing waiting an age is 0, not absent, so that an alert on it clears."""
    for handler in status.handlers:
        labels = {"messaging.consumer.group.name": handler.name}
        yield Sample(conventions.BACKLOG, handler.backlog, labels)
        yield Sample(conventions.BACKLOG_AGE, handler.oldest_age or 0.0, labels)
        yield Sample(conventions.DEAD_LETTERS, handler.states["dead"], labels)
        yield Sample(conventions.DEFERRED, handler.states["deferred"], labels)
        yield Sample(conventions.FILLING, handler.filling, labels)
        for limit, count in handler.limited.items():
            yield Sample(conventions.LIMITED, count, {**labels, "postroom.limit": limit})
    for model in status.read_models:
        labels = {"postroom.read_model": model.name, "postroom.version": str(model.version)}
        yield Sample(conventions.LAG, model.lag, labels)
        yield Sample(conventions.LAG_AGE, model.oldest_age or 0.0, labels)
        yield Sample(conventions.STOPPED, int(bool(model.error)), labels)
    yield Sample(conventions.UNKNOWN, sum(each.count for each in status.unknown), {})
    yield Sample(conventions.TIMERS, status.timers.count, {})
    yield Sample(conventions.STALLED, len(status.stalled_schedules), {})
    yield Sample(conventions.WORKERS, sum(worker.alive for worker in status.workers), {})
    for saga, count in status.sagas.items():
        yield Sample(conventions.SAGAS, count, {"postroom.saga": saga})
    for state in UNFINISHED:
        yield Sample(conventions.SLIPS, status.slips.get(state, 0), {"postroom.status": state})
    for workflow, counts in status.workflows.items():
        for state in OPEN:
            labels = {"postroom.workflow": workflow, "postroom.status": state}
            yield Sample(conventions.WORKFLOWS, counts.get(state, 0), labels)


@asynccontextmanager
async def reporting(admin: Admin, app: str, url: str) -> AsyncIterator[None]:
    """Offers a bus's gauges to OpenTelemetry during the block. It queries nothing until a reader collects."""
    active_instruments()  # a process that only sends has gauges too
    source = _GaugeSource(admin, {"postroom.app": app, "postroom.database": redact(url)})
    sources.append(source)
    try:
        yield
    finally:
        sources.remove(source)
        await source.aclose()


class _GaugeSource:
    """Answers a metrics reader's callbacks, on any thread, from a status that is read on the bus's loop."""

    def __init__(self, admin: Admin, labels: dict[str, str]) -> None:
        self._admin = admin
        self._labels = labels
        self._loop = asyncio.get_running_loop()
        self._pid = os.getpid()
        self._samples: list[Sample] = []
        self._served = set(GAUGES)
        self._task: asyncio.Task[None] | None = None
        self._closed = False

    def __call__(self, gauge: Gauge) -> list[Sample]:
        if os.getpid() != self._pid:  # the loop did not survive the fork
            return []
        # A collection asks for each gauge once, so a repeat starts the next, and one status serves them all.
        if gauge in self._served:
            self._served.clear()
            self._refresh()
        self._served.add(gauge)
        return [each for each in self._samples if each.gauge is gauge]

    async def aclose(self) -> None:
        self._closed = True
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def _refresh(self) -> None:
        done: futures.Future[None] = futures.Future()
        self._loop.call_soon_threadsafe(self._start, done, context=contextvars.Context())
        # A reader on the bus's own loop cannot wait, as that would block the read. It gets the previous
        # values.
        if asyncio._get_running_loop() is not self._loop and futures.wait([done], _STATUS_TIMEOUT).not_done:
            self._samples = []
            logger.warning("The gauges are left out: reading the status takes over %g s.", _STATUS_TIMEOUT)

    def _start(self, done: futures.Future[None]) -> None:
        if self._closed:
            return done.set_result(None)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._read(), name="postroom gauges")
        return self._task.add_done_callback(lambda _: done.set_result(None))

    async def _read(self) -> None:
        try:
            status = await self._admin.status()
        except PostroomError as error:
            self._samples = []
            logger.warning("The gauges are left out: %s", error)
        else:
            self._samples = [
                each._replace(labels={**each.labels, **self._labels}) for each in samples_of(status)
            ]
