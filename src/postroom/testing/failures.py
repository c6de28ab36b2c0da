"""Finds what has gone wrong since the last look, and says so with the traceback of the user's code."""

import os
import re
import traceback
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from postroom.admin.lanes import count_waiters, describe_waiters
from postroom.admin.records import counted
from postroom.engine.runtime import Runtime
from postroom.model.errors import Failed
from postroom.storage.progress import read_failed
from postroom.storage.queries import load_queries
from postroom.storage.rows import FailedDelivery
from postroom.testing.clock import MAX_JUMPS
from postroom.views.checkpoints import Advance, Batch, ReadModel
from postroom.views.follower import Follower

SQL = load_queries(__name__)
_SHOWN = 3
_PACKAGE = re.escape(f"{Path(__file__).parents[1]}{os.sep}")
_ENGINE_FRAME = re.compile(
    rf'^  File "{_PACKAGE}(?:engine|sagas|slips|testing|views|workflows)\b.*\n(?:    .*\n)*', re.MULTILINE
)


class _TracebackRecorder:
    """A read model that keeps its last traceback, since its checkpoint holds only the error's text."""

    def __init__(self, model: ReadModel, tracebacks: dict[str, str]) -> None:
        self._model = model
        self._tracebacks = tracebacks

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    async def reset(self, runtime: Runtime, advance: Advance) -> None:
        with self._recording():
            await self._model.reset(runtime, advance)

    async def apply(self, runtime: Runtime, batch: Batch) -> None:
        with self._recording():
            await self._model.apply(runtime, batch)

    @contextmanager
    def _recording(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._tracebacks[self._model.name] = traceback.format_exc()
            raise


class Failures:
    """Finds new dead letters and stopped read models.

    Make it before the worker starts: it wraps the models.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._known: dict[Hashable, str] = {}
        self._tracebacks: dict[str, str] = {}
        for service in runtime.wiring.services:
            if isinstance(service, Follower):
                service.model = cast(ReadModel, _TracebackRecorder(service.model, self._tracebacks))

    async def new(self) -> Failed | None:
        """The dead letters and stopped read models that were not there at the last call."""
        found: dict[Hashable, str] = {}
        for row in await read_failed(self._database, "dead"):
            # The key includes the ticket, so a dead letter that is retried and dies again counts as new.
            found[row.id, row.ticket] = _describe(row, "is a dead letter")
        for generation, kind, name, error in await self._database.fetch(SQL["stopped"]):
            headline = f"The {kind} {name} has stopped {error}"
            found[generation, error] = _with_traceback(headline, self._tracebacks.get(name))
        reports = [report for key, report in found.items() if key not in self._known]
        self._known = found
        advice = "If the test expects this, use Harness(app, allow_failures=True)."
        return _failed(reports, advice) if reports else None

    async def endless(self) -> Failed:
        rows = await read_failed(self._database, "retrying")
        waiters = await count_waiters(self._database)
        reports = [_describe(row, "is still retrying") for row in rows]
        reports += [f"In {name}, {', '.join(describe_waiters(each))}." for name, each in waiters.items()]
        cause = "retries" if not waiters else "limits, batches or retries"
        return _failed(
            reports,
            f"The app does not come to rest: {cause} have moved the clock {MAX_JUMPS:,} times in one call.",
        )


def _describe(row: FailedDelivery, state: str) -> str:
    count = counted(row.attempts, "attempt")
    headline = f"{row.name} {row.message_id!r} {state} in {row.handler} after {count}: {row.error}"
    return _with_traceback(headline, row.traceback)


def _with_traceback(headline: str, trace: str | None) -> str:
    return f"{headline}\n\n{_ENGINE_FRAME.sub('', trace).rstrip()}" if trace else headline


def _failed(reports: list[str], ending: str) -> Failed:
    more = [f"And {len(reports) - _SHOWN:,} more."] if len(reports) > _SHOWN else []
    return Failed("\n\n".join([*reports[:_SHOWN], *more, ending]))
