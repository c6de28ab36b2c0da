"""A worker: one shift after another, through outages and lost leases, until it is stopped."""

import asyncio
import contextvars
import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, Self

from postroom.engine.lease import WorkerLease, keep_lease
from postroom.engine.runtime import Runtime
from postroom.model.codec import codec_for
from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError, PostroomError, Unavailable, nearest
from postroom.model.messages import Command, stored_aliases, stored_name
from postroom.storage import queue
from postroom.storage.database import Database, Wakeup
from postroom.storage.progress import is_at_rest, read_cursors
from postroom.storage.queue import subscribe
from postroom.storage.rows import Cursor, Fenced, NewCursor, WorkerCapability, WorkerProfile
from postroom.wiring.declarations import Service
from postroom.wiring.handlers import Handler
from postroom.wiring.options import Names, check_names
from postroom.wiring.wiring import Wiring

logger = logging.getLogger("postroom")

_SHORTEST_STALL = 1.0
# A stall is counted in looks and not by the clock, so that a suspended process does not count as one.
_LOOKS = 4
_FRAMES = 12

_LEASES = (0.1, 86400.0)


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


async def subscribe_app(database: Database, wiring: Wiring, *, working: bool) -> None:
    """What looks like a renamed handler is left out, and refused if the caller is a worker."""
    successors = {alias: handler.name for handler in wiring.handlers.values() for alias in handler.aliases}
    stored = await read_cursors(database)
    cursors = [each._replace(subscriber=successors.get(each.subscriber, each.subscriber)) for each in stored]
    doubtful = dict(_doubtful(wiring, cursors))
    if doubtful and working:
        raise ConfigurationError("\n".join(doubtful.values()))

    since = {(each.name, each.subscriber): each.since for each in cursors}
    additions = [
        cursor
        for cursor in dict.fromkeys(_wanted(wiring, since))
        if cursor[:2] not in since and cursor.subscriber not in doubtful
    ]
    # A command's handler has no cursor of its own to show that its former name is still in use.
    renames = list(successors.items()) if working or cursors != stored else []
    if additions or renames:
        await subscribe(database, wiring.app, renames, additions)


def _wanted(wiring: Wiring, since: dict[tuple[str, str], int]) -> Iterator[NewCursor]:
    for name, handlers in wiring.routes.items():
        cls = wiring.types[name]
        if issubclass(cls, Command):
            yield NewCursor(name, "", 0)
            continue
        for handler in handlers:
            # A new name or subclass joins where the handler did: another service may have sent it already.
            kin = [stored_name(cls), *stored_aliases(cls), *map(_family, wiring.bases(handler, cls))]
            joined = [since[each, handler.name] for each in kin if (each, handler.name) in since]
            yield NewCursor(name, handler.name, min(joined, default=_start(handler)))
    for handler in wiring.handlers.values():
        for cls in handler.accepts:
            if not issubclass(cls, Command):
                yield NewCursor(
                    _family(cls), handler.name, since.get((stored_name(cls), handler.name), _start(handler))
                )


def _family(cls: type) -> str:
    """The name of a cursor that never moves, and only records since when a class's subclasses count."""
    return f"*{stored_name(cls)}"


def _start(handler: Handler) -> int | None:
    return 0 if handler.start == "beginning" else None


def _doubtful(wiring: Wiring, cursors: list[Cursor]) -> Iterator[tuple[str, str]]:
    known = {each.subscriber for each in cursors}
    for gone in cursors:
        if gone.app == wiring.app and gone.subscriber and gone.subscriber not in wiring.handlers:
            for handler in wiring.routes.get(gone.name, ()):
                if handler.name not in known:
                    yield (
                        handler.name,
                        f"{handler.name} is a new handler of {gone.name}, and {gone.subscriber} is gone. "
                        f"If it was renamed, give it aliases=[{gone.subscriber!r}] to take over the backlog. "
                        f"If not, drop the old one: postroom forget MODULE:APP {gone.subscriber}",
                    )


class WorkerSettings(NamedTuple):
    concurrency: int = 64
    queues: tuple[str, ...] | None = None
    lease: float = 10.0
    only: str | None = None  # the name of a service: it runs that, and routes and handles nothing

    @classmethod
    def checked(
        cls, wiring: Wiring, concurrency: int | None, queues: Names | None, lease: Duration | None
    ) -> "WorkerSettings":
        default = cls()
        concurrency = default.concurrency if concurrency is None else concurrency
        if type(concurrency) is not int or not 1 <= concurrency <= 100_000:
            raise ConfigurationError(
                f"concurrency must be a whole number from 1 to 100,000, not {concurrency!r}."
            )
        lease = default.lease if lease is None else seconds(lease, "lease")
        if not _LEASES[0] <= lease <= _LEASES[1]:
            raise ConfigurationError(f"lease must be from 0.1 seconds to a day, not {lease:g} seconds.")
        chosen = None if queues is None else check_names(queues, "queues")
        known = sorted({"default", *(handler.queue for handler in wiring.handlers.values())})
        for name in chosen or ():
            if name not in known:
                raise ConfigurationError(
                    f"No handler of {wiring.app!r} is in the queue {name!r}.{nearest(name, known)} "
                    f"Its queues are {', '.join(known)}."
                )
        return cls(concurrency, chosen or None, lease)


class Worker:
    """Works from `async with` on, and stops gracefully on exit."""

    def __init__(self, runtime: Runtime, settings: WorkerSettings) -> None:
        self._runtime = runtime
        self._database = runtime.database
        abilities = [] if settings.only else list(_abilities(runtime.wiring, settings.queues))
        self._profile = WorkerProfile(runtime.wiring.app, settings.concurrency, settings.lease, abilities)
        self._runs_services = settings.queues is None or "default" in settings.queues
        self._only = settings.only
        self._services = [each for each in runtime.wiring.services if settings.only in (None, each.name)]
        self._stopping = False
        self._trouble: str | None = None

    async def __aenter__(self) -> Self:
        await self._begin_shift()
        self._task = asyncio.create_task(
            self._work(), name="postroom worker", context=contextvars.copy_context()
        )
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._stopping = True
        self._shift.hurry()
        try:
            await asyncio.wait([self._task], timeout=self._database.timings.shutdown_grace)
        finally:
            self._task.cancel()
            await asyncio.wait([self._task])
            if left := self._shift.left_running:
                logger.error(
                    "The worker could not stop %s. Its deliveries go to others when its lease of %g s runs "
                    "out. End this process before then, or what still runs here will overlap them.",
                    ", ".join(sorted(left)),
                    self._profile.lease,
                )
            else:
                with suppress(PostroomError, TimeoutError):
                    await asyncio.wait_for(
                        queue.retire(self._database, self._shift.id), self._database.timings.shutdown_timeout
                    )

    async def until_at_rest(self, *, retries: bool = True) -> None:
        """Without `retries` it does not wait out their backoff, as a test's clock stands still."""
        with self._database.progress.notifying(Wakeup()) as wakeup:
            while True:
                if self._task.done():
                    raise ConfigurationError(
                        "The worker has stopped. Use the bus inside its `async with` block."
                    )
                with suppress(Unavailable):
                    shift = self._shift
                    if not shift.is_busy and await is_at_rest(self._database, shift.id, retries=retries):
                        return
                await wakeup.wait(self._database.timings.poll_interval)

    async def _begin_shift(self) -> None:
        shift = WorkerLease(self._runtime, self._profile.concurrency, self._profile.lease)
        await subscribe_app(self._database, self._runtime.wiring, working=not self._only)
        await queue.register(self._database, shift.id, self._profile)
        for service in self._services:
            await service.join(self._runtime, shift.id if self._runs_services else None)
        self._shift = shift
        self._database.listen()

    async def _work(self) -> None:
        while True:
            with watching_loop(self._profile.lease):
                await self._serve(self._shift)
            if self._stopping:
                return
            logger.error(
                "This worker lost its lease of %g s, and its deliveries went to others. It was frozen, "
                "cut off from the database, an async handler blocked its event loop, or the database went "
                "back to an earlier state.",
                self._profile.lease,
            )
            if left := self._shift.left_running:
                logger.error(
                    "The worker could not stop %s. What still runs cannot commit, but has lost its keys.",
                    ", ".join(sorted(left)),
                )
            while not self._stopping:
                try:
                    await self._begin_shift()
                    break
                except PostroomError as error:
                    await self._wait_out(error)

    async def _serve(self, shift: WorkerLease) -> None:
        """Returns when the lease is lost, or when the worker is stopping and holds nothing."""
        lease = asyncio.create_task(keep_lease(self._database, shift.id, self._profile.lease))
        shift.runner.lease = lease
        lease.add_done_callback(lambda _: shift.hurry())
        services = [
            asyncio.create_task(self._keep_running(service, shift.id), name=f"postroom {service.name}")
            for service in (self._services if self._runs_services else ())
        ]
        try:
            with self._database.work.notifying(shift.wakeup):
                await self._tick_on(shift, lease)
            shift.drop_queued()
            if self._stopping and shift.held:
                await asyncio.wait(shift.held.values())
        finally:
            tasks = [lease, *services, *shift.held.values()]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=self._database.timings.shutdown_timeout)

    async def _keep_running(self, service: Service, worker: str) -> None:
        trouble = None
        while True:
            try:
                await service.run(self._runtime, worker)
            except Exception as error:
                if trouble != (trouble := str(error)):
                    cause = None if isinstance(error, PostroomError) else error
                    logger.warning(
                        "%s cannot go on, and keeps trying: %s", service.name, error, exc_info=cause
                    )
            await asyncio.sleep(self._database.timings.poll_interval)

    async def _tick_on(self, shift: WorkerLease, lease: asyncio.Task[None]) -> None:
        while not (self._stopping or lease.done()):
            try:
                pause = await shift.step()
            except Fenced:
                return
            except Exception as error:
                await self._wait_out(error)
                continue
            if self._trouble:
                logger.warning("The worker is working again.")
                self._trouble = None
            await asyncio.sleep(0)  # handlers that end at once free their slots for the next tick
            if pause:
                await shift.rest(pause)

    async def _wait_out(self, error: Exception) -> None:
        if self._trouble != str(error):
            self._trouble = str(error)
            unexpected = None if isinstance(error, PostroomError) else error
            logger.warning("The worker cannot go on, and keeps trying: %s", error, exc_info=unexpected)
        await asyncio.sleep(self._database.timings.worker_error_pause)


def _abilities(wiring: Wiring, queues: tuple[str, ...] | None) -> Iterator[WorkerCapability]:
    for name, handlers in wiring.routes.items():
        cls = wiring.types[name]
        for handler in handlers:
            runs = queues is None or handler.queue in queues
            for subscriber in ("",) if issubclass(cls, Command) else (handler.name, *handler.aliases):
                yield WorkerCapability(name, subscriber, codec_for(cls).version, runs)
