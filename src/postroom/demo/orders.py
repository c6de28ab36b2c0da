"""The demo's orders: from rows in the layout of the Online Retail data set, or from a seeded generator."""

import random
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path

from postroom.demo.messages import Line, PlaceOrder
from postroom.demo.order_table import Row, UnreadableOrders, decimal_mark, read_number, read_table

__all__ = ["UnreadableOrders", "make_up_orders", "read_orders"]


def read_orders(paths: Sequence[Path]) -> tuple[list[PlaceOrder], int]:
    """The orders in order of first appearance, and the number of other invoices.

    An order is all rows of one all-digit InvoiceNo whose quantities are all positive.
    """
    invoices: dict[str, list[Line | None]] = {}
    for index, path in enumerate(paths):
        if any(path.samefile(earlier) for earlier in paths[:index]):
            raise UnreadableOrders(path, 1, "this file is named twice, which would double its orders")
        for invoice, line in _read_lines(path):
            invoices.setdefault(invoice, []).append(line)
    orders = [PlaceOrder(id, list(filter(None, lines))) for id, lines in invoices.items() if all(lines)]
    return orders, len(invoices) - len(orders)


def _read_lines(path: Path) -> Iterator[tuple[str, Line | None]]:
    """Each row's invoice, with its line, or None if the row shows that the invoice is no order."""
    rows, separator = read_table(path)
    mark = decimal_mark(cell for row in rows for cell in (row.quantity, row.price))
    if not mark and separator == "," and not any("," in row.quantity + row.price for row in rows):
        mark = "."  # the layout's own spelling
    for row in rows:
        try:
            invoice = _identifier("InvoiceNo", row.invoice)
            yield invoice, _line(row, mark) if re.fullmatch("[0-9]+", invoice) else None
        except ValueError as error:
            raise UnreadableOrders(path, row.line, str(error)) from None


def _line(row: Row, mark: str | None) -> Line | None:
    quantity = _number("Quantity", row.quantity, mark)
    if quantity != int(quantity):
        raise ValueError(f"Quantity {row.quantity!r} is not a whole number")
    if quantity <= 0:
        return None
    # 2.1 and 2.10 must make the same message, or a rerun from a file saved again would be a Conflict.
    price = Decimal(f"{_number('UnitPrice', row.price, mark).normalize():f}")
    return Line(_identifier("StockCode", row.code), int(quantity), price)


def _number(column: str, cell: str, mark: str | None) -> Decimal:
    try:
        return read_number(cell, mark)
    except ValueError as error:
        raise ValueError(f"{column} {cell[:40]!r} {error}") from None


def _identifier(column: str, cell: str) -> str:
    """Undo what spreadsheets do to codes: '536365, ="536365" and 536365.0 are all 536365."""
    text = unicodedata.normalize("NFKC", cell)  # codes that look alike are one product
    text = re.sub(r'^="(.*)"$', r"\1", text).removeprefix("'").strip().upper()
    text = re.sub(r"^([0-9]+)[.,]00?$", r"\1", text)
    if not text:
        raise ValueError(f"{column} is empty; fill it in on every row")
    if re.fullmatch(r"\d+([.,]\d+)?E[+-]\d+|\d{1,3}([.,'\s]\d{3})+([.,]\d+)?|#.*[#!?]|#N/A", text):
        raise ValueError(f"{column} {cell[:40]!r} was changed by a spreadsheet; format the column as text")
    return text


def make_up_orders(count: int = 300, *, seed: int = 1) -> list[PlaceOrder]:
    """The same orders for the same seed. A few products are popular enough to sell out."""
    chance = random.Random(seed)
    prices = {f"SKU-{rank:03}": Decimal(chance.randint(25, 2500)).scaleb(-2) for rank in range(200)}
    popularity = [1 / (rank + 5) for rank in range(len(prices))]
    orders = []
    for number in range(1, count + 1):
        skus = chance.choices(list(prices), popularity, k=chance.randint(1, 6))
        lines = [Line(sku, chance.randint(1, 36), prices[sku]) for sku in skus]
        orders.append(PlaceOrder(f"DEMO-{number:04}", lines))
    return orders
