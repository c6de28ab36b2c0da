"""`postroom rebuild`: builds a view or projection again, and shows how far it is."""

import asyncio
import time
from contextlib import AsyncExitStack

import click

from postroom.admin.read_models import DeclaredModel, declared_models
from postroom.admin.status import ReadModelStatus, read_model_statuses
from postroom.bus import Bus
from postroom.cli.output import length, note, report
from postroom.cli.progress import LINE_INTERVAL, Show, progress_bar
from postroom.cli.target import Target, actor_option, json_option, target_options
from postroom.engine.runtime import Runtime
from postroom.engine.worker import Worker, WorkerSettings
from postroom.model.errors import Failed, NotFound, Unavailable

_LOOK_INTERVAL = 0.1  # seconds between two looks, at least


@click.command()
@target_options
@click.argument("name")
@actor_option
@json_option
def rebuild(target: Target, name: str, actor: str | None, as_json: bool) -> None:
    """Build the view or projection NAME again from the start of the log, here if no worker runs it."""
    started = time.monotonic()

    async def work(bus: Bus) -> ReadModelStatus:
        await bus.admin.rebuild(name, actor=actor)
        with progress_bar("events") as show:
            return await _see_through(bus._runtime, name, show)

    model = target.with_bus(work)
    report(
        f"{name} is rebuilt up to position {model.position}, in {length(time.monotonic() - started)}.",
        {"rebuilt": name, "kind": model.kind, "version": model.version, "position": model.position},
        as_json,
    )


async def _see_through(runtime: Runtime, name: str, show: Show) -> ReadModelStatus:
    declared = declared_models(runtime).get(name)
    total, working = 0, False
    async with AsyncExitStack() as stack:
        while True:
            asked_at = time.monotonic()
            try:
                model = await _look(runtime, name, declared)
                if model.rebuild_lag is None:
                    show(total, total)
                    return model
                _require_moving(model)
                total = max(total, model.rebuild_lag)
                show(total - model.rebuild_lag, total)
                if not (model.has_worker or working):
                    await stack.enter_async_context(_worker(runtime, name, declared))
                    working = True
            except Unavailable as outage:
                note(f"Waiting for the database: {outage}")
                await asyncio.sleep(LINE_INTERVAL)
            else:
                # A look counts the events that are left, so on a long log it must not crowd out the build.
                await asyncio.sleep(max(_LOOK_INTERVAL, 4 * (time.monotonic() - asked_at)))


async def _look(runtime: Runtime, name: str, declared: DeclaredModel | None) -> ReadModelStatus:
    """The version that `Admin.rebuild` chooses."""
    own = declared and declared.version
    found = [each for each in await read_model_statuses(runtime.database) if each.name == name]
    if not found:
        raise NotFound(f"{name} was forgotten while it was being rebuilt.")
    return max(found, key=lambda each: (each.version == own, each.version))


def _require_moving(model: ReadModelStatus) -> None:
    if model.rebuild_error:
        raise Failed(
            f"The rebuild of {model.name} has stopped {model.rebuild_error.rstrip('.')}. "
            "Fix that, then start a worker or run this command again."
        )
    if model.paused:
        raise Failed(
            f"{model.name} is paused, so its rebuild waits for: postroom resume MODULE:APP {model.name}"
        )


def _worker(runtime: Runtime, name: str, declared: DeclaredModel | None) -> Worker:
    if not declared:
        raise NotFound(
            f"Neither this app nor a live worker has {name}. Its rebuild waits for a worker that does."
        )
    note(f"No worker runs {name}, so it is built here.")
    return Worker(runtime, WorkerSettings(only=name))
