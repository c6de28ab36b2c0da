"""Makes the writers of one stream take turns once they have conflicted, so that each runs about twice.

Turns only save work, within one process. The commit's check of the stream's version keeps writers correct.
"""

import asyncio
import random
from collections import deque
from collections.abc import Iterable

# Seconds. If no turn has ended for so long, one more starts, so a writer that hangs stops no other.
_STALL = 1.0


class _StreamQueue:
    """The writers that have lost a version of one stream."""

    def __init__(self) -> None:
        self.waiting: deque[asyncio.Future[None]] = deque()
        self.running: set[asyncio.Future[None]] = set()
        self.width = 1  # how many may run at once
        self._timer: asyncio.TimerHandle | None = None

    def admit(self) -> None:
        while self.waiting and (self.waiting[0].done() or len(self.running) < self.width):
            if not (turn := self.waiting.popleft()).done():
                self.running.add(turn)
                turn.set_result(None)
                self._stop_timer()
        if not self.waiting:
            self._stop_timer()
        elif self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_STALL, self._pass_stalled)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _pass_stalled(self) -> None:
        self.running.clear()
        self.admit()


class Contention:
    """The queues of the streams that are contended now."""

    def __init__(self) -> None:
        self._queues: dict[str, _StreamQueue] = {}

    def join(self, stream: str, *, first: bool) -> asyncio.Future[None]:
        """A turn, which is done when it starts. Always `leave` with it."""
        queue = self._queues.setdefault(stream, _StreamQueue())
        turn = asyncio.get_running_loop().create_future()
        (queue.waiting.appendleft if first else queue.waiting.append)(turn)
        queue.admit()
        return turn

    def leave(self, stream: str, turn: asyncio.Future[None], *, wrote: bool) -> None:
        """Each that did not write lets two start, since writers that now only reject need no turns."""
        turn.cancel()
        if queue := self._queues.get(stream):
            if turn in queue.running:
                queue.running.remove(turn)
                queue.width = 1 if wrote else queue.width + 1
            queue.admit()
            if not queue.running:
                del self._queues[stream]


class Backoff:
    """One writer's waits between its conflicts: a random pause that grows, and then its turn."""

    def __init__(self, contention: Contention, first_pause: float, longest_pause: float) -> None:
        self.stream: str | None = None  # whose turn it has
        self._contention = contention
        self._pause = first_pause
        self._longest_pause = longest_pause
        self._turn: asyncio.Future[None] | None = None

    async def wait(self, stream: str | None) -> None:
        """Call it after a conflict, with the stream that it failed to write, if that was the cause."""
        had_turn = stream == self.stream
        self.end([stream])
        await asyncio.sleep(self._pause * random.random())
        self._pause = min(self._pause * 2, self._longest_pause)
        if stream is not None:
            self.stream, self._turn = stream, self._contention.join(stream, first=had_turn)
            await self._turn

    def end(self, written: Iterable[str | None] = ()) -> None:
        """Ends its turn, if it has one. `written` are the streams that it wrote, or tried to."""
        if self.stream is not None and self._turn:
            self._contention.leave(self.stream, self._turn, wrote=self.stream in written)
            self.stream = self._turn = None
