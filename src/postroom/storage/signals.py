"""Wake-ups within one event loop."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Wakeup:
    """Wakes one listener. A ring that comes while it is busy is kept for its next wait."""

    def __init__(self) -> None:
        self._rung = False
        self._waiter: asyncio.Future[None] | None = None

    def ring(self) -> None:
        self._rung = True
        self._wake()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    async def wait(self, timeout: float) -> bool:
        """Returns whether it rang in time."""
        if timeout > 0 and not self._rung:
            loop = asyncio.get_running_loop()
            self._waiter = loop.create_future()
            timer = loop.call_later(timeout, self._wake)
            try:
                await self._waiter
            finally:
                timer.cancel()
        rung, self._rung = self._rung, False
        return rung


class Signal:
    """Rings every bell that listens. It is only a hint: listeners also poll."""

    def __init__(self) -> None:
        self._bells: list[Wakeup] = []

    def fire(self) -> None:
        for bell in self._bells:
            bell.ring()

    @contextmanager
    def ringing(self, bell: Wakeup) -> Iterator[Wakeup]:
        self._bells.append(bell)
        try:
            yield bell
        finally:
            self._bells.remove(bell)
