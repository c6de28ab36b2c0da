"""`postroom worklist`: lists and decides the work items of slips and workflows."""

from typing import IO, Any

import click

from postroom.admin.records import moment
from postroom.cli.output import print_facts, print_json, print_page, report, say
from postroom.cli.target import (
    Target,
    cursor_option,
    json_option,
    limit_option,
    reason_option,
    target_options,
)
from postroom.items.records import WorkItem
from postroom.model.errors import NotFound
from postroom.model.limits import MAX_BYTES

_actor_option = click.option("--actor", metavar="NAME", required=True, help="Who does this.")


@click.group()
def worklist() -> None:
    """List, show and decide the work items that wait for people."""


@worklist.command("list")
@target_options
@click.option("--uri", metavar="URI", help="Only those at this route.")
@click.option("--slip-id", metavar="ID", help="Only this slip's.")
@click.option("--workflow-id", metavar="ID", help="Only those of the workflow run with this id.")
@click.option("--assignee", metavar="NAME", help="Only those for this person or group.")
@click.option("--claimed-by", metavar="NAME", help="Only those that this person has claimed.")
@limit_option
@cursor_option
@json_option
def list_(target: Target, limit: int, as_json: bool, **filters: Any) -> None:
    """List open work items, oldest first."""
    found = target.with_bus(lambda bus: bus.worklist.find(limit=limit + 1, **filters))
    headings = ["Id", "Slip or run", "Route", "Assignee", "Claimed by", "Deadline", "Title"]
    print_page(found, limit, as_json, headings, _row, "No work items.")


@worklist.command()
@target_options
@click.argument("id")
@json_option
def show(target: Target, id: str, as_json: bool) -> None:
    """Show the work item ID, with its document and form."""
    item = target.with_bus(lambda bus: bus.worklist.get(id))
    if item is None:
        raise NotFound(f"No open work item has the id {id!r}. 'worklist list' shows those that are open.")
    if as_json:
        print_json(item)
        return
    say(f"Work item {item.id}{f': {item.title}' if item.title else ''}")
    print_facts(
        {
            "Slip": item.slip_id,
            "Workflow run": item.workflow_id,
            "Route": item.uri,
            "Opened": moment(item.created_at),
            "Deadline": item.deadline and moment(item.deadline),
            "Assignee": _assignee(item) or "none (admins only)",
            "Excluded": ", ".join(item.excluded) or None,
            "Claimed by": item.claimed_by,
            "Last answer refused": item.reason,
            "Document": item.document,
            "Form": item.form or "none",
        }
    )


@worklist.command()
@target_options
@click.argument("id")
@_actor_option
@click.option("--force", is_flag=True, help="Take it over from whoever has claimed it.")
@json_option
def claim(target: Target, id: str, actor: str, force: bool, as_json: bool) -> None:
    """Keep others from acting on the work item ID."""
    target.with_bus(lambda bus: bus.worklist.claim(id, actor=actor, force=force))
    report(f"Claimed {id} for {actor}.", {"claimed": id}, as_json)


@worklist.command()
@target_options
@click.argument("id")
@_actor_option
@click.option("--force", is_flag=True, help="End someone else's claim.")
@json_option
def release(target: Target, id: str, actor: str, force: bool, as_json: bool) -> None:
    """Give up a claim on the work item ID."""
    target.with_bus(lambda bus: bus.worklist.release(id, actor=actor, force=force))
    report(f"Released {id}.", {"released": id}, as_json)


@worklist.command()
@target_options
@click.argument("id")
@click.option("--to", metavar="NAME", help="The person or group that gets it.")
@click.option("--to-admins", is_flag=True, help="Leave it with no assignee, to the admins alone.")
@_actor_option
@json_option
def reassign(target: Target, id: str, to: str | None, to_admins: bool, actor: str, as_json: bool) -> None:
    """Give the work item ID to someone else, which ends any claim."""
    if to_admins == (to is not None):
        raise click.UsageError("Give either --to NAME or --to-admins.")
    target.with_bus(lambda bus: bus.worklist.reassign(id, to=to, actor=actor))
    report(f"Reassigned {id} to {to or 'the admins'}.", {"reassigned": id, "to": to}, as_json)


@worklist.command()
@target_options
@click.argument("id")
@click.argument("data", metavar="[JSON]", required=False)
@click.option("--file", type=click.File("rb"), help="A file that holds the JSON, or - for stdin.")
@_actor_option
@json_option
def complete(
    target: Target, id: str, data: str | None, file: IO[bytes] | None, actor: str, as_json: bool
) -> None:
    """Answer the work item ID with the fields of its form, if it has one."""
    if file and data is not None:
        raise click.UsageError("Give the answer either as JSON or with --file.")
    source = file.read(MAX_BYTES + 1) if file else data
    receipt = target.with_bus(lambda bus: bus.worklist._complete_json(id, source, actor=actor))
    line = f"Completed {id}. A worker takes the answer as message {receipt.id}"
    report(line, {"completed": id, "message_id": receipt.id}, as_json)


@worklist.command()
@target_options
@click.argument("id")
@reason_option
@_actor_option
@json_option
def fail(target: Target, id: str, reason: str, actor: str, as_json: bool) -> None:
    """Say that the work item ID cannot be done, which fails its step."""
    receipt = target.with_bus(lambda bus: bus.worklist.fail(id, reason=reason, actor=actor))
    line = f"Failed {id}. A worker takes that as message {receipt.id}"
    report(line, {"failed": id, "message_id": receipt.id}, as_json)


def _assignee(item: WorkItem) -> str | None:
    if item.assignee in item.excluded:
        return f"{item.assignee} (excluded: admins only)"
    return item.assignee


def _row(item: WorkItem) -> list[object]:
    deadline = item.deadline and moment(item.deadline)
    owner = item.slip_id or item.workflow_id
    return [item.id, owner, item.uri, _assignee(item), item.claimed_by, deadline, item.title]
