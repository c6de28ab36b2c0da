"""Prints reports. Whatever goes through here is shown as text, never as markup or escapes."""

import dataclasses
import json
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, TypeVar

import click
from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.table import Table
from rich.text import Text

from postroom.cli.text import plain, without_passwords
from postroom.model.text import storable

T = TypeVar("T")

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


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
