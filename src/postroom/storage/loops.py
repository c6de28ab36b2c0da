"""The event loops that postroom makes. psycopg cannot use Windows' default one, which watches no sockets."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from postroom.model.errors import ConfigurationError
from postroom.storage.urls import parse_url

T = TypeVar("T")


def new_loop(url: str) -> asyncio.AbstractEventLoop:
    """A loop that suits this database. SQLite keeps the default, which alone has subprocesses on Windows."""
    is_postgres = parse_url(url).dialect == "postgres"
    loop = asyncio.new_event_loop()
    if is_postgres and _is_proactor(loop):
        loop.close()
        return asyncio.SelectorEventLoop()
    return loop


def runner_for(url: str) -> asyncio.Runner:
    return asyncio.Runner(loop_factory=lambda: new_loop(url))


def run_on_new_loop(url: str, main: Coroutine[Any, Any, T]) -> T:
    """As `asyncio.run`, on a loop that suits this database."""
    try:
        with runner_for(url) as runner:
            return runner.run(main)
    except ConfigurationError:
        main.close()  # after a bad URL it has not started, and Python would warn of that
        raise


def require_loop_for_postgres() -> None:
    if _is_proactor(asyncio.get_running_loop()):
        raise ConfigurationError(
            "PostgreSQL's driver cannot run on ProactorEventLoop, the default event loop on Windows. Start "
            "your program with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop).run(main()), or give "
            "that loop to your server or test runner."
        )


def _is_proactor(loop: asyncio.AbstractEventLoop) -> bool:
    return isinstance(loop, getattr(asyncio, "ProactorEventLoop", ()))
