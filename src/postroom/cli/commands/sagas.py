"""`postroom sagas`: lists, shows and cancels the instances of a saga."""

import asyncio
import json
from typing import Any

import click

from postroom.bus import Bus
from postroom.cli.options import actor_option, cursor_option, json_option, limit_option, target_options
from postroom.cli.output import brief, moment, print_facts, print_json, print_page, print_table, report, say
from postroom.cli.target import Target
from postroom.model.envelope import check_text
from postroom.model.errors import NotFound
from postroom.model.text import nearest
from postroom.sagas.declaration import saga_classes
from postroom.sagas.instances import FINISHED, RUNNING, Instance, load, names_of
from postroom.sagas.saga import Saga
from postroom.storage.times import as_time


@click.group()
def sagas() -> None:
    """List, show or cancel the instances of sagas."""


@sagas.command("list")
@target_options
@click.argument("saga", required=False)
@click.option("--running/--finished", default=None, help="Only these. Default: both.")
@limit_option
@cursor_option
@json_option
def list_(
    target: Target, saga: str | None, running: bool | None, limit: int, cursor: str | None, as_json: bool
) -> None:
    """List the instances of SAGA or, without it, the app's sagas."""
    if saga is None:
        if running is not None or cursor is not None:
            raise click.UsageError("--running, --finished and --cursor need the name of a SAGA.")
        _list_kinds(target, as_json)
        return
    kind = _kind(target, saga)

    async def read(bus: Bus) -> list[dict[str, Any]]:
        completed = None if running is None else not running
        records = await bus.sagas.find(kind, completed=completed, cursor=cursor, limit=limit + 1)
        return await asyncio.gather(*(_instance(bus, kind, record.id) for record in records))

    headings = ["Id", "Status", "Changed", "State"]
    print_page(target.with_bus(read), limit, as_json, headings, _row, f"No instances of {saga}.")


@sagas.command()
@target_options
@click.argument("saga")
@click.argument("id")
@json_option
def show(target: Target, saga: str, id: str, as_json: bool) -> None:
    """Show the instance ID of SAGA."""
    kind = _kind(target, saga)
    found = target.with_bus(lambda bus: _instance(bus, kind, id))
    if as_json:
        print_json(found)
        return
    say(f"{saga} {id}: {found['status']}")
    print_facts(
        {
            "Changed": moment(found["updated_at"]),
            "Chain": found["correlation_id"],
            "Timeouts": " ".join(found["timeouts"]) or None,
            "State": found["state"],
        }
    )


@sagas.command()
@target_options
@click.argument("saga")
@click.argument("id")
@actor_option
@json_option
def cancel(target: Target, saga: str, id: str, actor: str | None, as_json: bool) -> None:
    """Finish the instance ID of SAGA now, with its timeouts. It undoes nothing."""
    kind = _kind(target, saga)

    async def finish(bus: Bus) -> tuple[str, str]:
        before = await _instance(bus, kind, id)
        if before["status"] == RUNNING:
            await bus.sagas.cancel(kind, id, actor=actor)
        return before["status"], (await _instance(bus, kind, id))["status"]

    before, status = target.with_bus(finish)
    changed = (before, status) == (RUNNING, "cancelled")
    line = f"Cancelled {saga} {id}." if changed else f"{saga} {id} had already finished: it is {status}."
    report(line, {"id": id, "status": status}, as_json)


def _list_kinds(target: Target, as_json: bool) -> None:
    counts = target.with_bus(lambda bus: bus.admin.status()).sagas
    kinds = sorted(saga_classes(target.app._wire()).items())
    rows = [(name, sum(counts.get(each, 0) for each in names_of(kind))) for name, kind in kinds]
    if as_json:
        print_json([{"name": name, "running": running} for name, running in rows])
    elif rows:
        print_table(["Saga", "Running"], rows)
    else:
        say("The app has no sagas.")


def _kind(target: Target, name: str) -> type[Saga]:
    classes = saga_classes(target.app._wire())
    for kind in classes.values():
        if name in names_of(kind):
            return kind
    hint = nearest(name, classes) or f" It has {', '.join(sorted(classes)) or 'none'}."
    raise NotFound(f"The app {target.app.name!r} has no saga {name!r:.255}.{hint}")


async def _instance(bus: Bus, kind: type[Saga], id: str) -> dict[str, Any]:
    """As it is stored, which says more than a SagaRecord, and needs no upcast to work."""
    names = names_of(kind)
    document = await load(bus._runtime.documents, names, check_text("id", id))
    if document is None:
        raise NotFound(f"No instance of {names[0]} has the id {id!r}.")
    instance = Instance.read(document) if document.status in (RUNNING, *FINISHED) else None
    return {
        "id": id,
        "status": document.status,
        "state": json.loads(instance.state) if instance else None,
        "version": document.version,
        "timeouts": instance.timeouts if instance else [],
        "correlation_id": document.correlation_id,
        "updated_at": as_time(document.updated_at),
    }


def _row(found: dict[str, Any]) -> list[object]:
    return [found["id"], found["status"], moment(found["updated_at"]), brief(found["state"])]
