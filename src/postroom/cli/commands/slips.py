"""`postroom slips`: lists, shows, cancels and revises routing slips."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import get_args

import click

from postroom.admin.processes import cancel_slip, read_slip, route_warnings
from postroom.admin.records import Wait, moment
from postroom.admin.trace import trace_tree
from postroom.bus import Bus
from postroom.cli.output import (
    fields,
    first_line,
    note,
    print_facts,
    print_json,
    print_page,
    print_table,
    report,
    say,
    without_passwords,
)
from postroom.cli.target import (
    Target,
    actor_option,
    cursor_option,
    json_option,
    limit_option,
    reason_option,
    target_options,
)
from postroom.engine.runtime import Runtime
from postroom.model.envelope import check_actor
from postroom.model.errors import NotFound
from postroom.slips.records import SlipRecord, SlipStatus, check_routes, status_in_words
from postroom.slips.requests import revise as revise_slip
from postroom.slips.steps import slip_id


@click.group()
def slips() -> None:
    """List, show, cancel or revise routing slips."""


@slips.command("list")
@target_options
@click.option("--status", type=click.Choice(get_args(SlipStatus), case_sensitive=False), help="Only these.")
@limit_option
@cursor_option
@json_option
def list_(target: Target, status: str | None, limit: int, cursor: str | None, as_json: bool) -> None:
    """List slips, with the route that each is at."""

    async def read(bus: Bus) -> tuple[list[SlipRecord], set[str]]:
        found = await bus.slips.find(status=status, cursor=cursor, limit=limit + 1)
        moving = not as_json and any(map(_is_moving, found))
        return found, {each.name for each in (await bus.admin.status()).unknown} if moving else set()

    found, unknown = target.with_bus(read)

    def row(slip: SlipRecord) -> list[object]:
        done = sum(route.completed_at is not None for route in slip.routes)
        notes = ["no live worker has this route"] if _is_moving(slip) and slip.uri in unknown else []
        if slip.failure:
            notes.append(f"{slip.failure.kind}: {first_line(slip.failure.reason)}")
        status = status_in_words(slip.status, slip.failure)
        return [slip.id, status, f"{done} of {len(slip.routes)}", slip.uri, "; ".join(notes)]

    print_page(found, limit, as_json, ["Id", "Status", "Done", "At", "Notes"], row, "No slips.")


@slips.command()
@target_options
@click.argument("id")
@json_option
def show(target: Target, id: str, as_json: bool) -> None:
    """Show the slip ID: what it waits for, its document, routes and history."""

    async def read(runtime: Runtime) -> tuple[SlipRecord, list[Wait]]:
        slip = (await read_slip(runtime, id)).record()
        return slip, await _waits(runtime, id) if slip.uri else []

    slip, waits = target.with_runtime(read)
    if as_json:
        print_json({**fields(slip), "waits": waits})
        return
    say(_standing(slip))
    for wait in waits:
        say(f"  {wait.text}")
    failure = slip.failure
    cause = failure and f"{failure.kind} at {failure.uri}: {without_passwords(failure.reason)}"
    print_facts({"Failure": cause, "Document": slip.document})
    if slip.routes:
        say("")
        print_table(
            ["Route", "Completed", "Description"],
            (
                [each.uri, each.completed_at and moment(each.completed_at), each.description]
                for each in slip.routes
            ),
        )
    say("")
    print_table(
        ["Entry", "When", "What", "Route", "Who", "Detail"],
        (
            [number, moment(each.at), each.action, each.uri, each.actor, without_passwords(each.detail)]
            for number, each in enumerate(slip.history, 1)
        ),
    )


@slips.command()
@target_options
@click.argument("id")
@reason_option
@actor_option
@json_option
def cancel(target: Target, id: str, reason: str, actor: str | None, as_json: bool) -> None:
    """Cancel the slip ID. Workers undo its done steps."""
    slip, change = target.with_runtime(lambda runtime: cancel_slip(runtime, id, reason, actor))
    report(f"{change} {_standing(slip)}", slip, as_json)


@slips.command()
@target_options
@click.argument("id")
@click.argument("uris", metavar="[URI]...", nargs=-1)
@click.option("--none", is_flag=True, help="In place of URIs: drop all routes that are not completed.")
@click.option(
    "--seen",
    type=click.IntRange(1),
    metavar="ENTRY",
    help="The last entry of the history that `show` printed. Refuse if the slip has changed since.",
)
@actor_option
@json_option
def revise(
    target: Target,
    id: str,
    uris: Sequence[str],
    none: bool,
    seen: int | None,
    actor: str | None,
    as_json: bool,
) -> None:
    """Replace the routes of the slip ID that are not completed."""
    if bool(uris) == none:  # an unset variable must not complete a slip
        raise click.UsageError("Give either the URIs of the remaining routes, or --none.")
    routes = check_routes(uris, target.wiring.addresses.schemes)

    async def act(runtime: Runtime) -> SlipRecord:
        await revise_slip(runtime, slip_id(id), routes, check_actor(actor), seen)
        return (await read_slip(runtime, id)).record()

    slip = target.with_runtime(act)
    report(f"Revised. {_standing(slip)}", slip, as_json)
    for warning in route_warnings(target.wiring, routes):
        note(warning)


def _is_moving(slip: SlipRecord) -> bool:
    return slip.status in ("running", "undoing")


def _standing(slip: SlipRecord) -> str:
    status = status_in_words(slip.status, slip.failure)
    if slip.uri:
        return f"Slip {slip.id} is {status} at {slip.uri}."
    return f"Slip {slip.id} {'was' if status == 'cancelled' else 'has'} {status}."


async def _waits(runtime: Runtime, id: str) -> list[Wait]:
    """What the slip's steps wait for, from its trace."""
    waits: list[Wait] = []
    with suppress(NotFound):  # it has just ended, and was pruned
        for _, message in (await trace_tree(runtime.database, id)).walk():
            if message.step and message.step.slip_id == id and message.step.task != "deadline":
                waits += message.waits
                for delivery in message.deliveries:
                    record = delivery.record
                    error = f" ({first_line(record.error)})" if record.error else ""
                    label = f"delivery {record.id}{error}"
                    waits += [replace(wait, text=f"{label}: {wait.text}") for wait in delivery.waits]
    return waits
