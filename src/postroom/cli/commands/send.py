"""`postroom send`: sends one message, or a file of them."""

import os
import sys
from typing import Any

import click

from postroom.admin.wording import counted
from postroom.cli.messages import Catalog, read_lines
from postroom.cli.options import Seconds, actor_option, json_option, target_options
from postroom.cli.output import report
from postroom.cli.target import Target
from postroom.model.codec import codec_for
from postroom.model.envelope import check_text, new_id
from postroom.model.messages import Command, Event


@click.command()
@target_options
@click.argument("name", required=False)
@click.argument("data", metavar="[JSON]", required=False)
@click.option(
    "--file",
    "path",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="A JSON Lines file, or - for stdin. All of it is sent, or none.",
)
@click.option(
    "--id",
    metavar="ID",
    help="Makes sending again safe. With --file, the n-th message gets ID:n unless it has its own.",
)
@click.option("--delay", type=Seconds(), help="Hold one message back this long, such as 15m.")
@actor_option
@json_option
def send(
    target: Target, name: str | None, data: str | None, path: str | None, as_json: bool, **given: Any
) -> None:
    """Send a command or an event, or a file of them.

    \b
    postroom send shop:app PlaceOrder '{"sku": "A"}'
    postroom send shop:app PlaceOrder --file FILE   lines: {"sku": "A"}
    postroom send shop:app --file FILE              lines: {"name": "PlaceOrder", "data": {"sku": "A"}}
    """
    options = {option: value for option, value in given.items() if value is not None}
    if path is not None:
        if data is not None or "delay" in options:
            raise click.UsageError("JSON and --delay are for one message, and do not go with --file.")
        _send_file(target, name, path, options, as_json)
    elif (last := data or name) and (last == "-" or os.path.isfile(last)):
        raise click.UsageError(f"To send the lines of a file, write --file {last}.")
    elif name is None or data is None:
        raise click.UsageError("Give a message's NAME and its JSON ('{}' if it has no fields), or --file.")
    else:
        _send_one(target, name, data, options, as_json)


def _send_one(target: Target, name: str, data: str, options: dict[str, Any], as_json: bool) -> None:
    message = codec_for(Catalog(target.app).find(name)).parse(data)
    assert isinstance(message, Command | Event)
    receipt = target.with_bus(
        lambda bus: (
            bus.publish(message, **options) if isinstance(message, Event) else bus.send(message, **options)
        )
    )
    report(f"{'Already sent' if receipt.duplicate else 'Sent'} {name} {receipt.id}", receipt, as_json)


def _send_file(target: Target, name: str | None, path: str, options: dict[str, Any], as_json: bool) -> None:
    if path == "-" and sys.stdin is None:
        raise click.ClickException("--file - reads stdin, which is closed.")
    catalog = Catalog(target.app)
    with click.open_file(path, "rb") as file:
        entries = read_lines(file, "stdin" if path == "-" else path, catalog, name)
    prefix = options.pop("id", None)
    if prefix is not None or any(entry.id for entry in entries):
        options["ids"] = [
            entry.id or (new_id() if prefix is None else f"{check_text('id', prefix)}:{number}")
            for number, entry in enumerate(entries, 1)
        ]
    receipts = target.with_bus(lambda bus: bus.send_all([entry.message for entry in entries], **options))
    duplicates = sum(receipt.duplicate for receipt in receipts)
    sent = len(receipts) - duplicates
    line = f"Sent {counted(sent, 'message')}{f'; {duplicates:,} had been sent before' if duplicates else ''}."
    report(line, {"sent": sent, "duplicates": duplicates, "ids": [each.id for each in receipts]}, as_json)
