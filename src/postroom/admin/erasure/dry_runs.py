"""Dry runs in the background, since each reads the whole database.

They are kept in memory only, as what they list may hold the subject's values.
"""

import asyncio
import logging
import secrets

from postroom.admin.erasure.eraser import Eraser, Erasure
from postroom.admin.erasure.requests import check_subjects
from postroom.engine.runtime import Runtime
from postroom.model.errors import Conflict, PostroomError, describe

logger = logging.getLogger("postroom")

_MOST_KEPT = 16


class DryRun:
    """When its task is done, it has a `preview` or a `problem`."""

    def __init__(self, runtime: Runtime, kind: str, id: str, turn: asyncio.Lock) -> None:
        self.token = secrets.token_urlsafe(12)
        self.kind, self.id = kind, id
        self.began_at = runtime.database.now()
        self.preview: Erasure | None = None
        self.problem = ""
        self._eraser = Eraser(runtime, kind, [id])
        self.task = asyncio.create_task(self._run(turn), name="postroom dry run")

    @property
    def rows_read(self) -> int:
        return self._eraser.rows_read

    async def _run(self, turn: asyncio.Lock) -> None:
        try:
            async with turn:
                self.preview = await self._eraser.preview()
        except PostroomError as error:
            self.problem = str(error)
        except Exception as error:
            logger.exception("The dry run of an erasure has failed.")
            self.problem = describe(error)


class DryRuns:
    """The latest dry runs of a bus, which take turns. Get it with `Runtime.part`."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._turn = asyncio.Lock()
        self._runs: dict[str, DryRun] = {}
        runtime.closing.push_async_callback(self._stop)

    def get(self, token: str) -> DryRun | None:
        return self._runs.get(token)

    def start(self, kind: str, id: str) -> DryRun:
        """A new dry run, or the one for this subject that is under way."""
        check_subjects(kind, [id])
        for run in self._runs.values():
            if (run.kind, run.id) == (kind, id) and not run.task.done():
                return run
        if len(self._runs) == _MOST_KEPT:
            oldest = next(iter(self._runs.values()))
            if not oldest.task.done():
                raise Conflict(f"{_MOST_KEPT} dry runs are under way. Try again when one has ended.")
            del self._runs[oldest.token]
        run = DryRun(self._runtime, kind, id, self._turn)
        self._runs[run.token] = run
        return run

    async def _stop(self) -> None:
        for run in self._runs.values():
            run.task.cancel()
        await asyncio.gather(*(run.task for run in self._runs.values()), return_exceptions=True)
