"""An application: its modules, and the ways to connect it to a database."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import partial
from importlib.metadata import entry_points
from typing import Any

from postroom.admin.reporting import reporting
from postroom.blocking.bus import SyncBus
from postroom.blocking.link import Link
from postroom.bus import Bus
from postroom.context import Context
from postroom.engine.runtime import Runtime
from postroom.engine.subscriptions import subscribe_app
from postroom.engine.wiring.options import Names
from postroom.engine.wiring.wiring import Wiring
from postroom.engine.worker.worker import Settings, Worker
from postroom.model.durations import Duration
from postroom.model.errors import ConfigurationError
from postroom.model.text import describe
from postroom.model.transport import Transport, scheme_of, without_secrets
from postroom.module import Module, wire
from postroom.storage.joining.drivers import Handle
from postroom.storage.opening import borrow_database, open_database
from postroom.storage.times import Clock


class App(Module):
    """A Module that can include others and connect. With `serial`, it runs one delivery at a time in all."""

    def __init__(self, name: str, *, serial: bool = False) -> None:
        super().__init__(name)
        self._serial = serial
        self._included: list[Module] = []

    def include(self, *modules: Module) -> None:
        """Add the modules' handlers. Including a module again changes nothing."""
        for module in modules:
            if not isinstance(module, Module):
                raise ConfigurationError(f"include takes Module objects, not {module!r:.80}.")
            self._included += [module, *(module._included if isinstance(module, App) else ())]

    def discover(self, group: str | None = None) -> None:
        """Include the Modules that installed packages name in the entry points "<app name>.modules"."""
        for point in sorted(entry_points(group=group or f"{self.name}.modules"), key=lambda each: each.name):
            where = f"The entry point {point.name} = {point.value} of {point.group!r}"
            try:
                module = point.load()
            except Exception as error:
                raise ConfigurationError(f"{where} cannot be loaded: {describe(error)}") from error
            if not isinstance(module, Module):
                raise ConfigurationError(f"{where} must name a postroom Module, not {module!r:.80}.")
            self.include(module)

    def transport(self, prefix: str, transport: Transport) -> None:
        """Carry every address that starts with `prefix`: a new scheme, or one host's credentials.

        The longest prefix wins. For http and https, a host or port in it must match in full.
        """
        if scheme_of(prefix) in ("", "app"):
            raise ConfigurationError(
                f"A prefix starts with a scheme other than app, as 'tcp://' and 'https://host/' do, and "
                f"{without_secrets(str(prefix))!r:.80} does not."
            )
        if isinstance(transport, type) or not callable(getattr(transport, "send", None)):
            raise ConfigurationError(
                f"A transport is an object with `async send(address, body, headers)`, not {transport!r:.80}."
            )
        self._declared.transports[prefix] = transport

    @asynccontextmanager
    async def connect(self, url: str | None = None) -> AsyncIterator[Bus]:
        """A bus that sends and reads. Default: $POSTROOM_URL, else sqlite:///<app name>.db.

        URLs are spelled as in SQLAlchemy: sqlite:////absolute.db, postgresql://user@host/db.
        A new database is set up. Wiring mistakes raise ConfigurationError before it is touched.
        """
        async with self._open(url, self._wire()) as runtime:
            bus = await _sender(runtime)
            async with reporting(bus.admin, self.name, self._url(url)):
                yield bus

    @asynccontextmanager
    async def run(
        self,
        url: str | None = None,
        *,
        concurrency: int | None = None,
        queues: Names | None = None,
        lease: Duration | None = None,
    ) -> AsyncIterator[Bus]:
        """As `connect`, with a worker in this process.

        It runs up to `concurrency` handlers at once (64), of the given `queues` (all). If it dies, others
        take over after `lease` (10 s). On exit, running handlers get 10 s; the rest is put back, free.
        """
        wiring = self._wire()
        settings = Settings.checked(wiring, concurrency, queues, lease)
        async with self._open(url, wiring) as runtime, Worker(runtime, settings) as worker:
            bus = Bus(runtime, worker)
            async with reporting(bus.admin, self.name, self._url(url)):
                yield bus

    def connect_sync(self, url: str | None = None) -> SyncBus:
        """As `connect`, for code that cannot await. Nothing is read or opened until `with` or first use."""
        return SyncBus(Link(self.connect, partial(self._url, url), borrow=self._borrow))

    def run_sync(
        self,
        url: str | None = None,
        *,
        concurrency: int | None = None,
        queues: Names | None = None,
        lease: Duration | None = None,
    ) -> SyncBus:
        """As `run`, for code that cannot await. The worker starts with `with` or first use."""
        run = partial(self.run, concurrency=concurrency, queues=queues, lease=lease)
        return SyncBus(Link(run, partial(self._url, url), borrow=self._borrow, working=True))

    async def _borrow(self, url: str, handle: Handle) -> Bus:
        """A bus for one call with `using`, set up in the caller's transaction. It opens nothing."""
        wiring = self._wire()
        return await _sender(Runtime(await borrow_database(url, handle), wiring))

    def _wire(self, overrides: Mapping[Any, object] | None = None) -> Wiring:
        return wire(
            self, self._included, serial=self._serial, supplied={Context: Context}, overrides=overrides or {}
        )

    def _url(self, url: str | None) -> str:
        return url if url is not None else os.environ.get("POSTROOM_URL") or f"sqlite:///{self.name}.db"

    @asynccontextmanager
    async def _open(
        self, url: str | None, wiring: Wiring, clock: Clock | None = None
    ) -> AsyncIterator[Runtime]:
        async with (
            open_database(self._url(url), clock) as database,
            aclosing(Runtime(database, wiring)) as runtime,
        ):
            yield runtime


async def _sender(runtime: Runtime) -> Bus:
    """A bus without a worker. No handler or view of the app can miss what it sends."""
    await subscribe_app(runtime.database, runtime.wiring, working=False)
    for service in runtime.wiring.services:
        await service.join(runtime, None)
    return Bus(runtime)
