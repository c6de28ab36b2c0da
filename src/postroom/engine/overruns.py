"""Attempts that run on past their timeout: a thread, or a task that ignores its cancellation."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from typing import Any

from postroom.engine.attempt import Attempt
from postroom.engine.endings import Postpone
from postroom.engine.runtime import Runtime
from postroom.model.errors import PostroomError
from postroom.storage import queue

logger = logging.getLogger("postroom")

# Of one handler. Each takes a thread or a task for good, and the process has only so many.
MOST = 100


class Overruns:
    """Those of one bus. They outlive the shift that began them."""

    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._running: defaultdict[str, list[Future[Any] | asyncio.Task[Any]]] = defaultdict(list)

    def add(self, attempt: Attempt, call: Future[Any] | asyncio.Task[Any]) -> None:
        name = attempt.handler.name
        self._running[name].append(call)
        if self._count(name) == MOST:
            logger.error(
                "%s has %d attempts that hang past their timeout. This worker starts no more of it until "
                "one ends. Give its blocking calls timeouts of their own.",
                name,
                MOST,
            )

    def require_room(self, handler: str) -> None:
        if handler in self._running and self._count(handler) >= MOST:
            raise Postpone(
                f"Its worker has {MOST} attempts of it that hang past their timeout.",
                self._database.timings.overrun_delay,
            )

    async def tell(self, attempt: Attempt, worker: str, consequence: str) -> None:
        """In the log, and on the running delivery, where a trace shows it."""
        stored, claim = attempt.stored, attempt.claim
        logger.warning(
            "%s is past its timeout on %s %r. %s", attempt.handler.name, stored.name, stored.id, consequence
        )
        with suppress(PostroomError):
            note = f"It is past its timeout. {consequence}"
            await queue.annotate(self._database, worker, claim.delivery, claim.ticket, note)

    @asynccontextmanager
    async def watching(
        self, attempt: Attempt, worker: str, on_hang: Callable[[], None]
    ) -> AsyncIterator[None]:
        """Goes around a handler with a deadline, and acts if it is still there well after that."""
        loop, task, deadline = asyncio.get_running_loop(), asyncio.current_task(), attempt.deadline
        assert task and deadline and attempt.handler.timeout is not None
        giving_up: asyncio.Task[None] | None = None
        timer: asyncio.TimerHandle

        def look(was_expired: bool) -> None:
            nonlocal timer, giving_up
            if was_expired:
                self.add(attempt, task)
                on_hang()
                giving_up = asyncio.create_task(self._give_up(attempt, worker))
            else:  # a wait for a database handle moves the deadline
                timer = loop.call_later(self._database.timings.cancellation_grace, look, deadline.expired())

        timer = loop.call_later(attempt.handler.timeout, look, False)
        try:
            yield
        finally:
            timer.cancel()
            if giving_up:
                await asyncio.wait([giving_up])

    async def _give_up(self, attempt: Attempt, worker: str) -> None:
        if attempt.loan:  # or its locks would hang with it, and on SQLite every write
            await attempt.loan.end()
        await self.tell(attempt, worker, "It ignores its cancellation, and its keys stay held until it ends.")

    def _count(self, handler: str) -> int:
        running = self._running[handler] = [call for call in self._running[handler] if not call.done()]
        return len(running)
