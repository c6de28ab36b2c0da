"""`postroom dead`: lists, retries and discards dead letters."""

from collections.abc import Callable, Sequence
from typing import Literal

import click

from postroom.admin import Admin, DeliveryRecord
from postroom.admin.inspection.processes import instance_of, step_of
from postroom.admin.operations.handlers import require_known
from postroom.bus import Bus
from postroom.cli.options import actor_option, cursor_option, json_option, limit_option, target_options
from postroom.cli.output import counted, print_page, report
from postroom.cli.target import Target
from postroom.cli.text import first_line
from postroom.model.errors import Conflict, NotFound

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
    found = target.with_bus(lambda bus: _page(bus.admin, handler, cursor, limit + 1))
    headings = ["Id", "Handler", "Message", "Message id", "Attempts", "Error"]
    print_page(found, limit, as_json, headings, _row, "No dead letters.")


def _settling(action: Literal["retry", "discard"], done: str) -> Callable[..., None]:
    @target_options
    @click.argument("ids", metavar="[ID]...", nargs=-1)
    @click.option("--all", "every", is_flag=True, help="All dead letters, in place of ids.")
    @_handler_option
    @actor_option
    @json_option
    def command(
        target: Target, ids: Sequence[str], every: bool, handler: str | None, actor: str | None, as_json: bool
    ) -> None:
        if bool(ids) == every or (ids and handler is not None):
            raise click.UsageError("Give either ids from 'dead list', or --all with or without --handler.")
        settled: list[str] = []
        refusals: list[str] = []

        async def settle(bus: Bus) -> None:
            for id in dict.fromkeys(ids or await _all_ids(bus.admin, handler)):
                try:
                    await getattr(bus.admin, action)(id, actor=actor)
                    settled.append(id)
                except (NotFound, Conflict) as error:
                    if ids:  # with --all, someone else has just settled it
                        refusals.append(str(error))

        target.with_bus(settle)
        if settled or not refusals:
            report(f"{done.title()} {counted(len(settled), 'dead letter')}.", {done: settled}, as_json)
        if refusals:
            more = f" {counted(len(refusals), 'id')} in all could not be {done}." if refusals[1:] else ""
            raise click.ClickException(refusals[0] + more)

    return command


dead.command("retry", help="Give dead letters all of their attempts again.")(_settling("retry", "retried"))
dead.command("discard", help="End dead letters for good, and free their keys.")(
    _settling("discard", "discarded")
)


async def _page(admin: Admin, handler: str | None, cursor: str | None, limit: int) -> list[DeliveryRecord]:
    letters = await admin.dead_letters(handler=handler, cursor=cursor, limit=limit)
    if handler is not None and not letters:  # a mistyped name must not look like good news
        await require_known(admin._database, handler, admin._handlers)
    return letters


async def _all_ids(admin: Admin, handler: str | None) -> list[str]:
    ids: list[str] = []
    while letters := await _page(admin, handler, ids[-1] if ids else None, 100):
        ids += [letter.id for letter in letters]
    return ids


def _row(letter: DeliveryRecord) -> list[object]:
    message = letter.envelope.name
    if step := step_of(letter.envelope, letter.message):
        message = str(step)  # its name is that of the handler
    elif instance := instance_of(letter.keys):
        message += f" for {instance}"
    return [
        letter.id,
        letter.handler,
        message,
        letter.envelope.id,
        letter.attempts,
        first_line(letter.error or ""),
    ]
