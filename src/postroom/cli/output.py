"""Prints reports and logs. Whatever goes through here is shown as text, and is safe in a terminal."""

import dataclasses
import json
import logging
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, TypeVar

import click
from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.table import Table
from rich.text import Text

from postroom.engine.logs import FIELDS, LogFilter
from postroom.model.errors import storable
from postroom.storage.urls import redact

# Control characters, line separators, changes of writing direction and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_URL = re.compile(r"://\S+")

T = TypeVar("T")

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}

log = logging.getLogger("postroom.cli")

log_level_option = click.option(
    "--log-level",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default="info",
    help="The least that is logged. Default: info. It is ignored if the app sets up logging itself.",
)


def plain(text: str) -> str:
    """`text` on one line, with whatever a terminal would act on spelled as an escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def plain_lines(text: str) -> str:
    """Like `plain`, but lines stay. They are indented, so that none can pass for the start of a log entry."""
    return "\n  ".join(map(plain, text.rstrip("\n").split("\n")))


def first_line(error: str) -> str:
    """The start of an error, for a table."""
    return storable(without_passwords(error).partition("\n")[0], 200)


def without_passwords(text: str) -> str:
    """`text` without the passwords of its URLs, nor of the malformed ones on the command line."""
    for argument in (*sys.argv[1:], os.environ.get("POSTROOM_URL", "")):
        for url in (argument, argument.partition("=")[2]):
            if (safe := redact(url)) != url:
                text = text.replace(url, safe).replace(repr(url)[1:-1], repr(safe)[1:-1])
    return _URL.sub(lambda found: redact(found[0]), text)


def say(line: str) -> None:
    """One line of the report."""
    click.echo(plain(line))


def note(line: str) -> None:
    """One line beside the report, on stderr."""
    click.echo(plain(line), err=True)


def report(line: str, data: object, as_json: bool) -> None:
    """A report that is one sentence for a person."""
    if as_json:
        print_json(data)
    else:
        say(line)


def print_json(data: object) -> None:
    """One line of ASCII. Dataclasses become objects, times ISO 8601 in UTC, and decimals strings."""
    click.echo(json.dumps(data, default=_as_json))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A cell is folded to fit a terminal, never cut. In a pipe, each row is one line."""
    cells = list(rows)
    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        numeric = all(isinstance(row[index], int) for row in cells)
        table.add_column(Text(heading), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*(Text(plain("" if cell is None else str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 1_000_000
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        click.echo(line.rstrip())


def print_page(
    found: Sequence[T],
    limit: int,
    as_json: bool,
    headings: Sequence[str],
    row: Callable[[T], Sequence[object]],
    nothing: str,
) -> None:
    """`found` was asked for one more than `limit`, to learn if there are more. A row starts with its id."""
    page = found[:limit]
    if as_json:
        print_json(page)
    elif page:
        print_table(headings, map(row, page))
    else:
        say(nothing)
    if len(found) > limit:
        note(f"There are more. Go on with --cursor {shlex.quote(str(row(page[-1])[0]))}")


def print_facts(facts: Mapping[str, object]) -> None:
    """Each under its label, but for those that are None. A mapping is JSON data, and is indented."""
    for label, fact in facts.items():
        if isinstance(fact, Mapping):
            for line in f"{label}: {json.dumps(fact, indent=2, ensure_ascii=False)}".split("\n"):
                say(line)
        elif fact is not None:
            say(f"{label}: {fact}")


def brief(data: object) -> str:
    """The start of JSON data, for a table."""
    return storable(json.dumps(data, ensure_ascii=False), 100)


def fields(record: Any, *, without: Sequence[str] = ()) -> dict[str, Any]:
    """A dataclass as a dict, one level deep. What may quote an error loses the passwords of its URLs."""
    data = {f.name: getattr(record, f.name) for f in dataclasses.fields(record) if f.name[0] != "_"}
    for name in ("error", "reason", "detail"):
        if isinstance(data.get(name), str):
            data[name] = without_passwords(data[name])
    return {name: value for name, value in data.items() if name not in without}


def length(seconds: float) -> str:
    """In its two largest units, as in "2h 5m"."""
    parts: list[str] = []
    rest = max(int(seconds), 0)
    for unit, size in UNITS.items():
        count, rest = divmod(rest, size)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return " ".join(parts[:2]).strip() or "0s"


def _as_json(value: object) -> object:
    if isinstance(value, datetime):
        return to_jsonable_python(value.astimezone(UTC))  # as in the HTTP API
    if isinstance(value, Decimal):
        return str(value)
    return dict(value) if isinstance(value, Mapping) else fields(value)


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        fields = [f"{name}={value!r}" for name in FIELDS if (value := getattr(record, name, None))]
        return super().formatMessage(record) + (f" [{' '.join(fields)}]" if fields else "")

    def format(self, record: logging.LogRecord) -> str:
        return plain_lines(without_passwords(super().format(record)))


def log_to_stderr(level: str) -> None:
    """Does nothing if logging is set up already, so call it after the app is imported."""
    handler = logging.StreamHandler()
    handler.addFilter(LogFilter())
    # httpx2 logs each request's URL, and a reply address or a query may be a credential.
    handler.addFilter(lambda record: record.name != "httpx2" or record.levelno > logging.INFO)
    handler.setFormatter(_Formatter("%(asctime)s [%(process)d] %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=level.upper(), handlers=[handler])
