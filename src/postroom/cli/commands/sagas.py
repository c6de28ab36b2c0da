"""`postroom sagas`: lists, shows and cancels the instances of a saga."""

import json
from typing import Any

import click

from postroom.admin.processes import (
    STATUSES,
    StoredInstance,
    cancel_instance,
    count_running,
    find_instances,
    read_instance,
    saga_named,
)
from postroom.admin.records import moment
from postroom.cli.output import brief, print_facts, print_json, print_page, print_table, report, say
from postroom.cli.target import Target, actor_option, cursor_option, json_option, limit_option, target_options


@click.group()
def sagas() -> None:
    """List, show or cancel the instances of sagas."""


@sagas.command("list")
@target_options
@click.argument("saga", required=False)
@click.option("--status", type=click.Choice(STATUSES, case_sensitive=False), help="Only these.")
@limit_option
@cursor_option
@json_option
def list_(
    target: Target, saga: str | None, status: str | None, limit: int, cursor: str | None, as_json: bool
) -> None:
    """List the instances of SAGA or, without it, the app's sagas."""
    if saga is None:
        if status is not None or cursor is not None:
            raise click.UsageError("--status and --cursor need the name of a SAGA.")
        _list_kinds(target, as_json)
        return
    kind = saga_named(target.wiring, saga)
    found = target.with_runtime(lambda runtime: find_instances(runtime, kind, status, cursor, limit + 1))
    headings = ["Id", "Status", "Changed", "State"]
    print_page(list(map(_as_data, found)), limit, as_json, headings, _row, f"No instances of {saga}.")


@sagas.command()
@target_options
@click.argument("saga")
@click.argument("id")
@json_option
def show(target: Target, saga: str, id: str, as_json: bool) -> None:
    """Show the instance ID of SAGA."""
    kind = saga_named(target.wiring, saga)
    found = _as_data(target.with_runtime(lambda runtime: read_instance(runtime, kind, id)))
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
    kind = saga_named(target.wiring, saga)
    instance, changed = target.with_runtime(lambda runtime: cancel_instance(runtime, kind, id, actor))
    unchanged = f"{saga} {id} had already finished: it is {instance.status}."
    report(f"Cancelled {saga} {id}." if changed else unchanged, _as_data(instance), as_json)


def _list_kinds(target: Target, as_json: bool) -> None:
    counts = target.with_runtime(count_running)
    if as_json:
        print_json([{"name": name, "running": running} for name, running in counts.items()])
    elif counts:
        print_table(["Saga", "Running"], counts.items())
    else:
        say("The app has no sagas.")


def _as_data(instance: StoredInstance) -> dict[str, Any]:
    return {
        "id": instance.id,
        "status": instance.status,
        "state": json.loads(instance.state) if instance.state else None,
        "version": instance.version,
        "timeouts": instance.timeouts,
        "correlation_id": instance.correlation_id,
        "updated_at": instance.updated_at,
    }


def _row(found: dict[str, Any]) -> list[object]:
    return [found["id"], found["status"], moment(found["updated_at"]), brief(found["state"])]
