"""`postroom schedules`: lists, pauses, resumes and triggers the app's schedules."""

from typing import Any, Literal

import click

from postroom.admin.records import moment
from postroom.bus import Bus
from postroom.cli.output import fields, print_page, report
from postroom.cli.target import Target, actor_option, cursor_option, json_option, limit_option, target_options
from postroom.schedules.schedules import ScheduleRecord, find_states, record_of
from postroom.schedules.state import ScheduleState


@click.group()
def schedules() -> None:
    """List, pause, resume or trigger schedules."""


@schedules.command("list")
@target_options
@limit_option
@cursor_option
@json_option
def list_(target: Target, limit: int, cursor: str | None, as_json: bool) -> None:
    """List the app's schedules, with their next due times."""
    found = target.with_runtime(lambda runtime: find_states(runtime, cursor, limit + 1))
    headings = ["Name", "Message", "When", "Next", "Last", "Missed", "Notes"]
    nothing = "No schedules. A declared one begins when a worker first has it."
    print_page([_as_data(*each) for each in found], limit, as_json, headings, _row, nothing)


@schedules.command()
@target_options
@click.argument("name")
@actor_option
@json_option
def pause(target: Target, name: str, actor: str | None, as_json: bool) -> None:
    """Have the schedule NAME send nothing until it is resumed."""
    report(f"Paused the schedule {name}.", _steer(target, "pause", name, actor), as_json)


@schedules.command()
@target_options
@click.argument("name")
@actor_option
@json_option
def resume(target: Target, name: str, actor: str | None, as_json: bool) -> None:
    """Have the schedule NAME go on from its next due time. Nothing is made up."""
    record = _steer(target, "resume", name, actor)
    due = f" It is next due at {moment(record.next_at)}." if record and record.next_at else ""
    report(f"Resumed the schedule {name}.{due}", record, as_json)


@schedules.command()
@target_options
@click.argument("name")
@actor_option
@json_option
def trigger(target: Target, name: str, actor: str | None, as_json: bool) -> None:
    """Send the message of the schedule NAME now. No due time moves."""
    receipt = target.with_bus(lambda bus: bus.schedules.trigger(name, actor=actor))
    report(f"Sent the message of {name} as {receipt.id}.", receipt, as_json)


def _steer(
    target: Target, action: Literal["pause", "resume"], name: str, actor: str | None
) -> ScheduleRecord | None:
    async def steer(bus: Bus) -> ScheduleRecord | None:
        await getattr(bus.schedules, action)(name, actor=actor)
        return await bus.schedules.get(name)

    return target.with_bus(steer)


def _as_data(name: str, state: ScheduleState) -> dict[str, Any]:
    return {
        **fields(record_of(name, state)),
        "message": state.definition.message,
        "when": str(state.definition.recurrence),
    }


def _row(found: dict[str, Any]) -> list[object]:
    notes = {
        "paused": found["paused"],
        "no worker declares it": not (found["paused"] or found["next_at"]),
    }
    return [
        found["name"],
        found["message"],
        found["when"],
        *(found[key] and moment(found[key]) for key in ("next_at", "last_at")),
        found["missed"],
        ", ".join(text for text, applies in notes.items() if applies),
    ]
