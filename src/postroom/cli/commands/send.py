"""`postroom send`: sends one message, or a file of them."""

import io
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import click

from postroom.admin.records import counted
from postroom.app import App
from postroom.cli.output import report
from postroom.cli.target import Seconds, Target, actor_option, json_option, target_options
from postroom.model.codec import codec_for
from postroom.model.envelope import check_text, new_id
from postroom.model.errors import InvalidMessage, PostroomError, is_text, nearest, utf8_size
from postroom.model.limits import MAX_BYTES, TOO_BIG, TOO_DEEP, too_deep
from postroom.model.messages import Command, Event, Message, stored_name, subclasses
from postroom.model.parsing import describe_syntax_error, members
from postroom.storage.committer import MAX_COMMIT_BYTES, ROW_BYTES, too_much

_LONGEST_LINE = MAX_BYTES + 4096  # with room for a name and an id
_NAMED_LINE = '{"name": "PlaceOrder", "data": {...}}'


class MessageEntry(NamedTuple):
    message: Message
    id: str | None


class Catalog:
    """The classes that can be sent: those that the app handles, and any others that importing it defined."""

    def __init__(self, app: App) -> None:
        self._app = app.name
        self._handled = app._wire().types
        defined = [cls for base in (Command, Event) for cls in subclasses(base)]
        counts = Counter(map(stored_name, defined))
        self._types = {stored_name(cls): cls for cls in defined if counts[stored_name(cls)] == 1}
        self._types.update(self._handled)

    def find(self, name: str) -> type[Message]:
        if name in self._types:
            return self._types[name]
        hint = nearest(name, self._handled) or nearest(name, self._types)
        if not hint and self._handled:
            names = sorted(self._handled)
            hint = f" It handles {', '.join(names[:10])}{' and more' if names[10:] else ''}."
        raise InvalidMessage(f"The app {self._app!r} has no message {name!r:.255}.{hint}")


def read_lines(file: IO[Any], label: str, catalog: Catalog, name: str | None) -> list[MessageEntry]:
    """A JSON Lines file of the fields of `name` or, without it, of named messages.

    The first bad line raises InvalidMessage, with its number.
    """
    codec = None if name is None else codec_for(catalog.find(name))
    entries = []
    first_uses: dict[str, tuple[int, Message]] = {}
    size = 0
    for number, line in _lines(file):
        try:
            _check_line(line)
            if (size := size + ROW_BYTES + utf8_size(line)) > MAX_COMMIT_BYTES:
                raise too_much()
            entry = MessageEntry(codec.parse(line), None) if codec else _named(line, catalog)
            if entry.id is not None:
                first, message = first_uses.setdefault(entry.id, (number, entry.message))
                if message != entry.message:
                    raise InvalidMessage(f"Line {first} has the same id, {entry.id!r}, and other content.")
        except PostroomError as error:
            raise InvalidMessage(f"{label}, line {number}: {error} Nothing was sent.") from error
        entries.append(entry)
    return entries


def _lines(file: IO[Any]) -> Iterator[tuple[int, str]]:
    # With surrogateescape a bad byte is found on its own line, not when its block is decoded.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")
    try:
        for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE + 1), ""), 1):
            if not line.isspace():
                yield number, line.removesuffix("\n")
    finally:
        text.detach()


def _check_line(line: str) -> None:
    if len(line) > _LONGEST_LINE:
        raise InvalidMessage(f"The message {TOO_BIG}")
    if not is_text(line):
        raise InvalidMessage("It is not UTF-8 text. Save the file as UTF-8.")
    if not (line.lstrip().startswith("{") and line.rstrip().endswith("}")):
        raise InvalidMessage(
            f"{line.strip()[:40]!r} is not a whole JSON object. JSON Lines has one {{...}} on each line, "
            "with no commas between them and no brackets around them."
        )


def _named(line: str, catalog: Catalog) -> MessageEntry:
    if too_deep(line.strip()[1:].encode()):  # the line's own brace is no level of the message
        raise InvalidMessage(f"The message {TOO_DEEP}")
    try:
        given = json.loads(line)
    except json.JSONDecodeError as error:
        raise InvalidMessage(f"It is not valid JSON: {describe_syntax_error(error)}.") from None
    except ValueError:
        raise InvalidMessage("It has a number with too many digits.") from None
    if not isinstance(given.get("name"), str) or "data" not in given:
        raise InvalidMessage(f"It is not of the form {_NAMED_LINE}. For lines of fields alone, give NAME.")
    if others := sorted(given.keys() - {"name", "data", "id"}):
        raise InvalidMessage(f'A line has "name", "data" and perhaps "id", but not {others[0]!r:.80}.')
    id = None if given.get("id") is None else check_text("id", given["id"])
    try:
        data = members(line)["data"]  # as it was written, so that a number keeps all of its digits
    except ValueError as error:
        raise InvalidMessage(f"It is not valid JSON: {error}.") from None
    return MessageEntry(codec_for(catalog.find(given["name"])).parse(data), id)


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
@click.option("--delay", type=Seconds(), help="Hold it back this long, such as 15m.")
@click.option(
    "--priority", type=int, metavar="N", help="From -100 to 100, higher first, in place of the handler's."
)
@click.option("--timer", metavar="NAME", help="Replace the command of this timer name that has not started.")
@click.option("--timer-cap", type=Seconds(), help="The longest that replacements may put the timer off.")
@click.option("--expires", type=Seconds(), help="Cancel the command if it has not started within this long.")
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
        if data is not None or "timer" in options or "timer_cap" in options:
            raise click.UsageError(
                "JSON, --timer and --timer-cap are for one message, and do not go with --file."
            )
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
