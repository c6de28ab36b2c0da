"""Ends a long request once nobody is left to answer, or its server wants to stop."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

from starlette.types import Receive

T = TypeVar("T")

_POLL_INTERVAL = 0.25  # seconds between checks for a shutdown


async def while_wanted(receive: Receive, work: Coroutine[Any, Any, T]) -> T | None:
    """What `work` returns, or None if it was cut short. It uses up the request's body."""
    working, leaving = asyncio.create_task(work), asyncio.create_task(_disconnect(receive))
    tasks = (working, leaving)
    try:
        while not (working.done() or leaving.done() or _server_is_stopping()):
            await asyncio.wait(tasks, timeout=_POLL_INTERVAL, return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _server_is_stopping() -> bool:
    """Whether uvicorn, found through its SIGTERM handler, has been told to stop.

    ASGI reports a shutdown only after all requests have ended, and by default uvicorn waits for them without
    limit. An app that the user mounts has no other way to learn of it.
    """
    server = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    return getattr(server, "should_exit", False) is True
