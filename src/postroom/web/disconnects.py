"""Ends a long request once nobody is left to answer, or its server wants to stop."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

from starlette.types import Receive

T = TypeVar("T")

_GLANCE = 0.25


async def while_wanted(receive: Receive, work: Coroutine[Any, Any, T]) -> T | None:
    """What `work` returns, or None if it was cut short. It uses up the request's body."""
    working, leaving = asyncio.create_task(work), asyncio.create_task(_disconnect(receive))
    tasks = (working, leaving)
    try:
        while not (working.done() or leaving.done() or _server_is_stopping()):
            await asyncio.wait(tasks, timeout=_GLANCE, return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _server_is_stopping() -> bool:
    """ASGI tells an app of a shutdown only after its requests have ended. uvicorn's signal handler knows."""
    server = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    return getattr(server, "should_exit", False) is True
