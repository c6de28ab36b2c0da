"""Finds the table of order lines in a file, and reads its numbers, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Context, Decimal
from pathlib import Path

from postroom import PostroomError

LIMIT = 10**9
PLACES = 6  # with LIMIT, this keeps sums within Decimal's 28 exact digits

_SPELLINGS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:[{grouping}'\u2019\s][0-9]{{3}})+(?![Ee]))"
        rf"(?:[{mark}]([0-9]*))?([Ee][+-]?[0-9]{{1,2}})?"
    )
    for mark, grouping in (".,", ",.")
}

# Full-width forms only. NFKC would also read 10² as 102.
_NARROW = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)} | {0xFFE1: ord("£")}

COLUMNS = ("InvoiceNo", "StockCode", "Quantity", "UnitPrice")
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
TOTAL = re.compile(r"((grand |sub-?)?totals?|sum):?", re.IGNORECASE)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that a file's cells show, unless they show none or both."""
    marks: set[str] = set()
    for cell in set(cells):
        if len(readings := _readings(cell)) == 1:
            marks.update(readings)
    return marks.pop() if len(marks) == 1 else None


def read_number(cell: str, mark: str | None) -> Decimal:
    """The exact value. `mark` settles 1,234 and 1.234. Raises ValueError with the cause."""
    readings = _readings(cell)
    values = set(readings.values())
    if not values:
        raise ValueError("is not a number" if cell else "is empty")
    if len(values) == 1:
        value = values.pop()
    elif mark:
        value = readings[mark]
    else:
        low, high = sorted(values, key=abs)
        raise ValueError(f"could be {high} or {low}; write it as {high} or {low}0")
    if abs(value) >= LIMIT or value != round(value, PLACES):
        raise ValueError(f"must be below {LIMIT:,} and have at most {PLACES} decimal places")
    return value


def _readings(cell: str) -> dict[str, Decimal]:
    """The cell's value under each decimal mark that it can be read with."""
    text = re.sub("[£$€]", "", cell, count=1).replace("\N{MINUS SIGN}", "-").strip()
    sign = ""
    if negative := re.fullmatch(r"-(.*)|(.*)-|\((.*)\)", text):
        sign, text = "-", "".join(negative.groups("")).strip()
    readings = {}
    for mark, spelling in _SPELLINGS.items():
        if (match := spelling.fullmatch(text.removeprefix("+"))) and (match[1] or match[2]):
            whole, part, exponent = match.groups("")
            digits = "".join(filter(str.isdigit, whole))
            # A spreadsheet holds 15 digits; any more are binary noise, as in 2.5499999999999998.
            readings[mark] = Context(prec=15).create_decimal(f"{sign}{digits}.{part}{exponent}")
    return readings


class UnreadableOrders(PostroomError):
    """An order file cannot be read without guessing."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}")


@dataclass
class Row:
    line: int
    invoice: str
    code: str
    quantity: str
    price: str


def read_table(path: Path) -> tuple[list[Row], str]:
    """The rows under the header, and their separator."""
    lines = _read_lines(path)
    start, separator, header = _find_header(path, lines)
    places = [header.index(name.lower()) for name in COLUMNS]
    rows, was_header = [], True
    for line, cells in _records(path, lines, start + 1, separator):
        if not any(cells):
            continue
        is_under_header, was_header = was_header, _is_header(cells, places)
        if was_header:
            continue
        if any(cells[len(header) :]):
            cause = f"{len(cells)} cells under {len(header)} columns; quote text that holds {separator!r}"
            raise UnreadableOrders(path, line, cause)
        first, *others = filter(None, cells)
        if not others:
            if re.match(r"[A-Za-z]?\d+([,;\t|]|$)", first):
                cause = f"the row has only one cell; it is cut short, or not separated by {separator!r}"
                raise UnreadableOrders(path, line, cause)
            continue  # a note, such as "Exported on Monday"
        cells += [""] * (len(header) - len(cells))
        invoice, code, quantity, price = (cells[place] for place in places)
        row = Row(line, invoice, code, quantity.translate(_NARROW), price.translate(_NARROW))
        is_total = TOTAL.fullmatch(first) and row.invoice in ("", first)
        if not (is_total or (is_under_header and _is_units(row))):
            rows.append(row)
    return rows, separator


def _is_units(row: Row) -> bool:
    """Whether the row has no invoice's number, and words such as "pcs" and "GBP" in place of its numbers."""
    cells = [cell for cell in (row.quantity, row.price) if cell]
    return bool(cells) and not any(map(_readings, cells)) and not re.search(r"\d", row.invoice)


def _read_lines(path: Path) -> list[str]:
    try:
        return list(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=None))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnreadableOrders(path, line, 'this is not UTF-8 text; save it as "CSV UTF-8"') from None


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    nearest, missing = 0, list(COLUMNS)
    for index, line in enumerate(lines[:HEADER_WITHIN]):
        for separator in SEPARATORS:
            header = [_name(cell) for cell in next(csv.reader([line[:10_000]], delimiter=separator))]
            absent = [name for name in COLUMNS if name.lower() not in header]
            if not absent:
                if twice := [name for name in COLUMNS if header.count(name.lower()) > 1]:
                    raise UnreadableOrders(path, index + 1, f"two columns are named {twice[0]}; remove one")
                return index, separator, header
            if len(absent) < len(missing):
                nearest, missing = index, absent
    raise UnreadableOrders(
        path,
        nearest + 1,
        f"found no column named {', '.join(missing)}; the header must be in the first {HEADER_WITHIN} lines, "
        "with commas, semicolons or tabs between its names",
    )


def _records(path: Path, lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, or an unclosed quote would silently swallow the rows after it.
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise UnreadableOrders(path, line, f"not valid CSV ({error}); check this row's quotes") from None


def _name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def _is_header(cells: list[str], places: list[int]) -> bool:
    """Files that were joined repeat their header."""
    return len(cells) > max(places) and all(
        _name(cells[place]) == name.lower() for place, name in zip(places, COLUMNS, strict=True)
    )
