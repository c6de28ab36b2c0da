"""The app and the database that a command acts on."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from postroom.app import App
from postroom.bus import Bus
from postroom.cli.loading import load_app
from postroom.cli.output import note
from postroom.engine.runtime import Runtime
from postroom.engine.wiring.wiring import Wiring
from postroom.storage.urls import parse_url

T = TypeVar("T")


@dataclass(frozen=True)
class Target:
    """MODULE:APP and --db as they were typed. Nothing is imported or opened until it is needed."""

    spec: str
    db: str | None

    @cached_property
    def app(self) -> App:
        return load_app(self.spec)

    @property
    def url(self) -> str:
        return self.app._url(self.db)

    @cached_property
    def wiring(self) -> Wiring:
        return self.app._wire()

    def missing_file(self) -> str | None:
        """The path of the SQLite file, if connecting would make it."""
        dialect, path = parse_url(self.url)
        missing = dialect == "sqlite" and path != ":memory:" and not os.path.exists(path)
        return os.path.abspath(path) if missing else None

    def with_bus(self, work: Callable[[Bus], Awaitable[T]]) -> T:
        """Connects without a worker, and returns what `work` does."""

        async def connected() -> T:
            async with self.app.connect(self.url) as bus:
                return await work(bus)

        made = self.missing_file()
        result = asyncio.run(connected())
        if made:  # or a mistyped path would look like a healthy, idle bus
            note(f"There was no database at {made}, so a new one was made.")
        return result

    def with_runtime(self, work: Callable[[Runtime], Awaitable[T]]) -> T:
        """As `with_bus`, for what the public API does not offer."""
        return self.with_bus(lambda bus: work(bus._runtime))
