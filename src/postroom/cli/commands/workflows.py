"""`postroom workflows`: lists, shows and cancels the runs of a workflow."""

from typing import Any

import click
from pydantic_core import to_jsonable_python

from postroom.admin.processes import read_unfinished
from postroom.admin.records import moment
from postroom.admin.workflows import count_open_runs
from postroom.cli.output import (
    brief,
    fields,
    first_line,
    print_facts,
    print_json,
    print_page,
    print_table,
    report,
    say,
    without_passwords,
)
from postroom.cli.target import Target, actor_option, cursor_option, json_option, limit_option, target_options
from postroom.engine.runtime import Runtime
from postroom.model.errors import NotFound, nearest
from postroom.workflows import store
from postroom.workflows.declaration import definitions, names_of
from postroom.workflows.history import Head
from postroom.workflows.step_index import StepRecord
from postroom.workflows.workflows import STATUSES, WorkflowRecord, Workflows, read_steps


@click.group()
def workflows() -> None:
    """List, show or cancel the runs of workflows."""


@workflows.command("list")
@target_options
@click.argument("workflow", required=False)
@click.option("--status", type=click.Choice(STATUSES, case_sensitive=False), help="Only these.")
@limit_option
@cursor_option
@json_option
def list_(
    target: Target, workflow: str | None, status: str | None, limit: int, cursor: str | None, as_json: bool
) -> None:
    """List the runs of WORKFLOW or, without it, the app's workflows."""
    if workflow is None:
        if status is not None or cursor is not None:
            raise click.UsageError("--status and --cursor need the name of a WORKFLOW.")
        _list_workflows(target, as_json)
        return
    _require_known(target, workflow)
    found = target.with_bus(
        lambda bus: bus.workflows.find(workflow, status=status, cursor=cursor, limit=limit + 1)
    )
    headings = ["Id", "Status", "Waits for", "Result"]
    print_page(list(map(_as_data, found)), limit, as_json, headings, _row, f"No runs of {workflow}.")


@workflows.command()
@target_options
@click.argument("workflow")
@click.argument("id")
@json_option
def show(target: Target, workflow: str, id: str, as_json: bool) -> None:
    """Show the run ID of WORKFLOW, with its steps."""
    _require_known(target, workflow)

    async def read(runtime: Runtime) -> tuple[dict[str, Any], list[StepRecord]]:
        record = await Workflows(runtime).get(workflow, id)
        document = await store.load_head(runtime.documents, names_of(runtime.wiring, workflow), id)
        if not (record and document and document.status in STATUSES):
            raise NotFound(f"No run of {workflow} has the id {id!r}. It has not begun, or it was pruned.")
        head = Head.read(document.data)
        facts = {"reason": without_passwords(head.reason) or None, "code": head.code or None}
        facts |= {"command_id": head.command}
        steps = await read_steps(runtime, workflow, id)
        return {**_as_data(record), **facts, "version": document.version}, steps

    found, steps = target.with_runtime(read)
    if as_json:
        shown = [each._replace(detail=without_passwords(each.detail))._asdict() for each in steps]
        print_json({**found, "steps": shown})
        return
    say(f"{workflow} {id}: {found['status']}")
    calls = (
        f"{name} {', '.join(f'{count:,} {state}' for state, count in counts.items() if count)}"
        for name, counts in found["calls"].items()
    )
    print_facts(
        {
            "Command": found["command_id"],
            "Version": found["version"],
            "Waits for": "; ".join(found["waiting_for"]) or None,
            "Calls": "; ".join(calls) or None,
            "Reason": found["reason"],
            "Result": found["result"],
        }
    )
    say("")
    print_table(["Step", "Began", "What", "State", "Content", "Outcome"], map(_step_row, steps))


@workflows.command()
@target_options
@click.argument("workflow")
@click.argument("id")
@click.option("--reason", required=True, help="Why. The run and its command's sender get it.")
@actor_option
@json_option
def cancel(target: Target, workflow: str, id: str, reason: str, actor: str | None, as_json: bool) -> None:
    """Have workers cancel the run ID of WORKFLOW, and undo its completed calls."""
    _require_known(target, workflow)
    asked = target.with_bus(lambda bus: bus.workflows.cancel(workflow, id, reason=reason, actor=actor))
    text = f"A worker will cancel {workflow} {id}." if asked else f"{workflow} {id} had already finished."
    report(text, {"id": id, "cancelling": asked}, as_json)


def _require_known(target: Target, workflow: str) -> None:
    known = [name for each in definitions(target.wiring).values() for name in each.names]
    if workflow not in known:
        raise NotFound(f"The app has no workflow named {workflow!r}.{nearest(workflow, known)}")


def _list_workflows(target: Target, as_json: bool) -> None:
    async def read(runtime: Runtime) -> dict[str, dict[str, int]]:
        return await count_open_runs(runtime.database, await read_unfinished(runtime.database))

    counts = target.with_runtime(read)
    rows = [
        [name, *(sum(counts.get(own, {}).get(status, 0) for own in each.names) for status in store.OPEN)]
        for name, each in sorted(definitions(target.wiring).items())
    ]
    if as_json:
        print_json([dict(zip(("name", *store.OPEN), row, strict=True)) for row in rows])
    elif rows:
        print_table(["Workflow", *map(str.capitalize, store.OPEN)], rows)
    else:
        say("The app has no workflows.")


def _as_data(record: WorkflowRecord) -> dict[str, Any]:
    return {**fields(record), "result": to_jsonable_python(record.result)}


def _row(found: dict[str, Any]) -> list[object]:
    result = None if found["result"] is None else brief(found["result"])
    return [found["id"], found["status"], first_line("; ".join(found["waiting_for"])), result]


def _step_row(step: StepRecord) -> list[object]:
    what = f"{step.kind} {step.name}".strip()
    texts = first_line(step.content), first_line(step.detail)
    return [step.number, moment(step.began_at), what, step.state, *texts]
