"""`postroom dead`: lists, retries and discards dead letters."""

from collections.abc import Callable, Sequence
from typing import Literal

import click

from postroom.admin import DeliveryRecord
from postroom.admin.dead_letters import Settled, settle, settle_all
from postroom.admin.processes import instance_of, step_of
from postroom.admin.records import counted
from postroom.bus import Bus
from postroom.cli.output import first_line, print_page, report
from postroom.cli.target import Target, actor_option, cursor_option, json_option, limit_option, target_options
from postroom.model.envelope import check_actor
from postroom.model.errors import Conflict, NotFound
from postroom.workflows.definition import run_of

_Action = Literal["retry", "discard"]

_handler_option = click.option("--handler", metavar="NAME", help="Only this handler's.")


@click.group()
def dead() -> None:
    """List, retry or discard dead letters."""


@dead.command("list")
@target_options
@_handler_option
@limit_option
@cursor_option
@json_option
def list_(target: Target, handler: str | None, limit: int, cursor: str | None, as_json: bool) -> None:
    """List the deliveries that have used up their attempts."""
    found = target.with_bus(
        lambda bus: bus.admin.dead_letters(handler=handler, cursor=cursor, limit=limit + 1)
    )
    headings = ["Id", "Handler", "Message", "Message id", "Attempts", "Error"]
    print_page(found, limit, as_json, headings, _row, "No dead letters.")


def _settling(action: _Action, done: str) -> Callable[..., None]:
    @target_options
    @click.argument("ids", metavar="[ID]...", nargs=-1)
    @click.option("--all", "every", is_flag=True, help="All dead letters, in place of ids.")
    @_handler_option
    @actor_option
    @json_option
    def command(
        target: Target,
        ids: Sequence[str],
        every: bool,
        handler: str | None,
        actor: str | None,
        as_json: bool,
        out_of_order: bool = False,
    ) -> None:
        if bool(ids) == every or (ids and handler is not None):
            raise click.UsageError("Give either ids from 'dead list', or --all with or without --handler.")
        settled, refusals = target.with_bus(
            lambda bus: (
                _settle_all(bus, action, handler, actor, out_of_order)
                if every
                else _settle(bus, action, ids, actor, out_of_order)
            )
        )
        if settled or not refusals:
            report(f"{done.title()} {counted(len(settled), 'dead letter')}.", {done: settled}, as_json)
        if refusals:
            more = f" {counted(len(refusals), 'id')} in all could not be {done}." if refusals[1:] else ""
            raise click.ClickException(refusals[0] + more)

    return command


_IDS = "The ids are those in the first column of 'dead list'."
dead.command("retry", help=f"Give dead letters all of their attempts again.\n\n{_IDS}")(
    click.option("--out-of-order", is_flag=True, help="Even after later work on the same keys.")(
        _settling("retry", "retried")
    )
)
dead.command("discard", help=f"End dead letters for good, and free their keys.\n\n{_IDS}")(
    _settling("discard", "discarded")
)


async def _settle(
    bus: Bus, action: _Action, ids: Sequence[str], actor: str | None, out_of_order: bool
) -> Settled:
    """Takes the ids in rising order, since a later dead letter that went first would pass an earlier one."""
    check_actor(actor)
    settled, refusals = [], []
    for id in sorted(set(ids), key=lambda id: (len(id), id)):
        try:
            await settle(bus._runtime, action, id, actor, out_of_order=out_of_order)
            settled.append(id)
        except (NotFound, Conflict) as error:
            refusals.append(str(error))
    return Settled(settled, refusals)


async def _settle_all(
    bus: Bus, action: _Action, handler: str | None, actor: str | None, out_of_order: bool
) -> Settled:
    await bus.admin.dead_letters(handler=handler, limit=1)  # it refuses a mistyped name
    return await settle_all(bus._runtime, action, actor, handler=handler, out_of_order=out_of_order)


def _row(letter: DeliveryRecord) -> list[object]:
    message = letter.envelope.name
    if step := step_of(letter.envelope, letter.message):
        message = str(step)  # its name is that of the handler
    elif instance := instance_of(letter.keys):
        message += f" for {instance}"
    elif run := run_of(letter.keys, letter.handler):
        message += f" for {run[1]}"
    return [
        letter.id,
        letter.handler,
        message,
        letter.envelope.id,
        letter.attempts,
        first_line(letter.error or ""),
    ]
