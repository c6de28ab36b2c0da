"""SIGTERM and SIGINT: the first asks to stop, and the second does not ask."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def stop_signals(stop: Callable[[], object], abort: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Calls `stop` at the first signal. At the second it calls `abort`, and ends the process.

    Both interrupt the main thread wherever it is. An event loop's own signal handlers would not do:
    a handler that blocks the loop would block the second signal too.
    """
    asked = False

    def on_signal(number: int, _: object) -> None:
        nonlocal asked
        if asked:
            abort()
            os._exit(128 + number)
        asked = True
        stop()

    previous = {number: signal.signal(number, on_signal) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
