"""`postroom worker`: runs an app's handlers until it is told to stop."""

import asyncio
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import click

from postroom.cli.output import log, log_level_option, log_to_stderr
from postroom.cli.processes import Parent, reload, stop_signals, supervise
from postroom.cli.target import Seconds, Target, target_options
from postroom.storage.loops import runner_for
from postroom.storage.migrations import FormatChanged
from postroom.storage.urls import full_url

_CANCEL_TIMEOUT = 2.0  # seconds for cancelled tasks to end
# Objects allocated, less those freed, between two collections. Python has 700, and 2,000 since 3.13.
GC_THRESHOLD, _PYTHON_GC_THRESHOLDS = 50_000, (700, 2000)


@dataclass(frozen=True)
class _Work:
    """What one process does."""

    target: Target
    concurrency: int | None
    queues: tuple[str, ...] | None
    lease: float | None
    handles: int | None
    log_level: str

    def __call__(self, parent: Parent | None = None) -> None:
        url = self.target.url  # imports the app: before a loop runs, and before logging is set up
        log_to_stderr(self.log_level)
        with _collecting_less(), runner_for(url) as runner, suppress(asyncio.CancelledError):
            runner.run(self._run(url, parent))
            runner.run(_end_tasks())

    async def _run(self, url: str, parent: Parent | None) -> None:
        app, loop, task = self.target.app, asyncio.get_running_loop(), asyncio.current_task()
        stopping, started = asyncio.Event(), False

        def stop() -> None:
            if task and not started and not stopping.is_set():  # it may be waiting for the database
                task.cancel()
            stopping.set()

        def stop_soon() -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(stop)

        if parent:
            parent.on_stop(stop_soon)
        with stop_signals(stop_soon):
            async with app.run(
                url, concurrency=self.concurrency, queues=self.queues, lease=self.lease, handles=self.handles
            ) as bus:
                started = True
                if parent:
                    parent.tell(None)
                log.info("A worker of %s is running on %s.", app.name, full_url(url))
                assert bus._worker
                outdated = asyncio.create_task(bus._worker.outdated.wait())
                outdated.add_done_callback(lambda _: stopping.set())
                await stopping.wait()
                if outdated.done():
                    raise FormatChanged.of(full_url(url))
                log.info("Stopping. A second signal ends running handlers at once.")
        log.info("Stopped.")


@contextmanager
def _collecting_less() -> Iterator[None]:
    """Look for garbage less often, unless the app has asked for another threshold than Python's.

    A batch of deliveries is thousands of objects that live until its commit, and each look walks them all.
    """
    before = gc.get_threshold()
    if before[0] in _PYTHON_GC_THRESHOLDS:
        gc.set_threshold(GC_THRESHOLD, *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)


async def _end_tasks() -> None:
    """Cancel the remaining tasks, and exit if one ignores that: asyncio would wait for it for ever."""
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    if tasks and (left := (await asyncio.wait(tasks, timeout=_CANCEL_TIMEOUT))[1]):
        log.error("Exiting without %s.", ", ".join(sorted({task.get_name() for task in left})))
        os._exit(1)


@click.command()
@target_options
@click.option(
    "--concurrency",
    type=click.IntRange(min=1),
    metavar="N",
    help="Deliveries at a time in each process. Default: 64.",
)
@click.option(
    "--queue",
    "queues",
    multiple=True,
    metavar="NAME",
    help="Run only this queue; repeat for more. Default: all.",
)
@click.option(
    "--lease",
    type=Seconds(),
    help="How soon others take over if this worker dies. Default: 10s.",
)
@click.option(
    "--handles",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Database handles open at a time in each process, on PostgreSQL. Default: 8.",
)
@click.option(
    "--processes",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Run N processes under a supervisor that replaces those that crash. Default: this process alone.",
)
@click.option(
    "--reload",
    "reloads",
    is_flag=True,
    help="For development: start anew when a Python file under the current folder changes.",
)
@log_level_option
def worker(
    target: Target,
    concurrency: int | None,
    queues: tuple[str, ...],
    lease: float | None,
    handles: int | None,
    processes: int | None,
    reloads: bool,
    log_level: str,
) -> None:
    """Run the app's handlers.

    SIGTERM or Ctrl-C stops it gracefully, and a second one at once.
    """
    work = _Work(target, concurrency, queues or None, lease, handles, log_level)
    if reloads:
        log_to_stderr(log_level)
        reload(work, processes or 1)
    elif processes is None:
        work()
    else:
        log_to_stderr(log_level)
        supervise(work, processes)
