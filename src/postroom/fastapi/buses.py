"""Opens the bus with the application, and hands it to endpoints."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Annotated, Any

from fastapi import Depends
from fastapi.routing import APIRoute
from starlette.requests import HTTPConnection

from postroom.app import App
from postroom.blocking.bus import SyncBus
from postroom.bus import Bus
from postroom.fastapi.bodies import MessageRoute, body_type, holds_message
from postroom.model.durations import Duration
from postroom.model.errors import ConfigurationError
from postroom.storage.urls import parse_url
from postroom.wiring.options import Names


def lifespan(
    app: App,
    url: str | None = None,
    *,
    worker: bool = True,
    concurrency: int | None = None,
    queues: Names | None = None,
    lease: Duration | None = None,
    handles: int | None = None,
) -> Callable[[object], AbstractAsyncContextManager[dict[str, Any]]]:
    """For `FastAPI(lifespan=...)`: keeps a bus open while the server runs, for `BusDep` and `SyncBusDep`.

    Each server process runs a worker, with the options of `App.run`, and stops it gracefully at shutdown.
    With `worker=False` it only connects, and those options raise `ConfigurationError`.
    """
    if not isinstance(app, App):
        raise ConfigurationError(
            f"Write FastAPI(lifespan=lifespan(app)) with a postroom App, not {app!r:.80}."
        )
    if not worker and (concurrency, queues, lease) != (None, None, None):
        raise ConfigurationError(
            "concurrency, queues and lease are a worker's. Remove them, or worker=False."
        )
    if not worker and handles is not None:
        raise ConfigurationError("handles are a worker's. Remove that, or worker=False.")

    @asynccontextmanager
    async def span(_: object) -> AsyncIterator[dict[str, Any]]:
        where = app._url(url)
        blocking = app.connect_sync(where)  # it connects only if an endpoint uses it
        shared = None if parse_url(where) == ("sqlite", ":memory:") else blocking
        opening = (
            app.run(where, concurrency=concurrency, queues=queues, lease=lease, handles=handles)
            if worker
            else app.connect(where)
        )
        try:
            async with opening as bus:
                yield {"postroom_bus": bus, "postroom_sync_bus": shared}
        finally:
            await asyncio.to_thread(blocking.close)

    return span


async def get_bus(connection: HTTPConnection) -> Bus:
    """The dependency behind `BusDep`, and its key in `dependency_overrides`. It opens nothing.

    Raises `ConfigurationError` if `lifespan` is not running, or if the endpoint's body holds a message and
    its route is not a `MessageRoute`.
    """
    bus: Bus = _state(connection, "postroom_bus")
    return bus


async def get_sync_bus(connection: HTTPConnection) -> SyncBus:
    """The dependency behind `SyncBusDep`, and its key in `dependency_overrides`.

    All requests share one `SyncBus`, which opens connections of its own on first use. Raises
    `ConfigurationError` as `get_bus` does, and for a database in memory.
    """
    bus: SyncBus | None = _state(connection, "postroom_sync_bus")
    if bus is None:
        raise ConfigurationError(
            "SyncBusDep connects by itself, so in memory it would send to a database that no worker reads. "
            "Give lifespan an SQLite file, or use BusDep."
        )
    return bus


def _state(connection: HTTPConnection, name: str) -> Any:
    route = connection.scope.get("route")
    if (
        isinstance(route, APIRoute)
        and not isinstance(route, MessageRoute)
        and holds_message(body_type(route))
    ):
        raise ConfigurationError(
            f"The body of {route.path} is a message, whose Decimals FastAPI would round. Call install(api) "
            "before declaring routes, and make routers with APIRouter(route_class=MessageRoute)."
        )
    try:
        return getattr(connection.state, name)
    except AttributeError:
        raise ConfigurationError(
            "The bus is not open. Write FastAPI(lifespan=lifespan(app)), and in a test "
            "`with TestClient(api) as client`, which runs the lifespan."
        ) from None


BusDep = Annotated[Bus, Depends(get_bus)]
"""Annotate a parameter of an `async def` endpoint or a WebSocket with this to get the open `Bus`."""

SyncBusDep = Annotated[SyncBus, Depends(get_sync_bus)]
"""Annotate a parameter of a `def` endpoint with this to get a `SyncBus` on the same database."""
