"""Attempts that run on past their timeout: a thread, or a task that ignores its cancellation."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from typing import Any

from postroom.engine.attempt import Attempt
from postroom.engine.errors import Postpone
from postroom.engine.runtime import Runtime
from postroom.model.errors import PostroomError
from postroom.storage import queue

logger = logging.getLogger("postroom")

# How many attempts of one handler may hang. Each keeps a thread or a task, and a process has only so many.
MOST = 100


class Overruns:
    """Counts the overrunning attempts of one bus. They outlive the lease under which they began."""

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

    async def report(self, attempt: Attempt, consequence: str) -> None:
        """Log the overrun, and note it on the running delivery, where a trace shows it."""
        stored, claim = attempt.stored, attempt.claim
        logger.warning(
            "%s is past its timeout on %s %r. %s", attempt.handler.name, stored.name, stored.id, consequence
        )
        with suppress(PostroomError):
            note = f"It is past its timeout. {consequence}"
            await queue.annotate(self._database, attempt.worker, claim.delivery, claim.ticket, note)

    @asynccontextmanager
    async def watching(self, attempt: Attempt, on_hang: Callable[[], None]) -> AsyncIterator[None]:
        """Call `on_hang` if the block is still running well after its deadline has cancelled it."""
        loop, task, deadline = asyncio.get_running_loop(), asyncio.current_task(), attempt.deadline
        assert task and deadline and attempt.handler.timeout is not None
        giving_up: asyncio.Task[None] | None = None
        timer: asyncio.TimerHandle

        def look(was_expired: bool) -> None:
            nonlocal timer, giving_up
            if was_expired:
                self.add(attempt, task)
                on_hang()
                giving_up = asyncio.create_task(self._give_up(attempt))
            else:  # a wait for a database handle moves the deadline
                timer = loop.call_later(self._database.timings.cancellation_grace, look, deadline.expired())

        timer = loop.call_later(attempt.handler.timeout, look, False)
        try:
            yield
        finally:
            timer.cancel()
            if giving_up:
                await asyncio.wait([giving_up])

    async def _give_up(self, attempt: Attempt) -> None:
        # End its transaction, whose locks would otherwise be held for as long as it hangs.
        if attempt.transaction:
            await attempt.transaction.end()
        await self.report(attempt, "It ignores its cancellation, and its keys stay held until it ends.")

    def _count(self, handler: str) -> int:
        running = self._running[handler] = [call for call in self._running[handler] if not call.done()]
        return len(running)
