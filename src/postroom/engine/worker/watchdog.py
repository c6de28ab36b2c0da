"""Logs where a worker's event loop is blocked, while it is."""

import asyncio
import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

logger = logging.getLogger("postroom")

_SHORTEST_STALL = 1.0
# A stall is counted in looks and not by the clock, so that a suspended process does not count as one.
_LOOKS = 4
_FRAMES = 12


@contextmanager
def watching_loop(lease: float) -> Iterator[None]:
    """Warns once for each stall of half a lease. Only another thread can, as the loop may never go on."""
    loop, loop_thread = asyncio.get_running_loop(), threading.get_ident()
    limit = max(lease / 2, _SHORTEST_STALL)
    done, answered = threading.Event(), threading.Event()
    answered.set()

    def watch() -> None:
        missed = 0
        while not (done.wait(limit / _LOOKS) or loop.is_closed()):
            if answered.is_set():
                missed = 0
                answered.clear()
                with suppress(RuntimeError):  # the loop has just closed
                    loop.call_soon_threadsafe(answered.set)
            elif (missed := missed + 1) == _LOOKS and loop.is_running():
                logger.warning(
                    "The worker's event loop has been blocked for %g s, and its lease is %g s. Do blocking "
                    "work in a `def` handler. The loop is at:\n%s",
                    limit,
                    lease,
                    "".join(traceback.format_stack(sys._current_frames().get(loop_thread), _FRAMES)).rstrip(),
                )

    thread = threading.Thread(target=watch, name="postroom watchdog", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
