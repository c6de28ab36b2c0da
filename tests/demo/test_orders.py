import csv
from decimal import Decimal

import pytest

from postroom.demo.messages import Line, PlaceOrder
from postroom.demo.orders import UnreadableOrders, make_up_orders, read_orders

HEADER = "InvoiceNo,StockCode,Description,Quantity,UnitPrice\n"
CLEAN = (
    HEADER + '1001,20A,"LAMP, RED",2,2.55\n'
    "1002,300,CUP,1200,0.001\n"
    "C1003,300,CUP,-1,0.5\n"
    "1001, 20a ,LAMP,1,1250.5\n"
    "1004,300,CUP,5,0.5\n"
    "1004,20A,LAMP,-3,0\n"
)
ORDERS = [
    PlaceOrder("1001", [Line("20A", 2, Decimal("2.55")), Line("20A", 1, Decimal("1250.5"))]),
    PlaceOrder("1002", [Line("300", 1200, Decimal("0.001"))]),
]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": SEMICOLONS,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "thousands with points": SEMICOLONS.replace("1200", "1.200").replace("1250,5", "1.250,50"),
    "thousands with commas": CLEAN.replace("1200", '"1,200"').replace("1250.5", '"1,250.50"'),
    "thousands with spaces": SEMICOLONS.replace("1200", "1\N{NO-BREAK SPACE}200"),
    "title": "Orders, December\n,,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "totals and a note": CLEAN + "Total,,,1204,1254.05\nExported on 1 May\n",
    "header spelling": CLEAN.replace(HEADER, " invoice no ,STOCK_CODE,Description,quantity,Unit Price\n"),
    "repeated header": CLEAN.replace("C1003", HEADER + "C1003"),
    "column order": "\n".join("|".join(row[::-1]) for row in csv.reader(CLEAN.splitlines())),
    "floats": CLEAN.replace("1001,", "1001.0,", 1).replace("300,CUP,1200", "300.0,CUP,1200.0"),
    "marked as text": CLEAN.replace("1001,", "'1001,", 1).replace("1002,", '="1002",'),
    "full-width code": CLEAN.replace("20A", "20\N{FULLWIDTH LATIN CAPITAL LETTER A}", 1),
    "full-width numbers": CLEAN.replace("2.55", "\uffe1\uff12\uff0e\uff15\uff15").replace(
        "-3", "\uff0d\uff13"
    ),
    "units": CLEAN.replace(HEADER, HEADER + ",,,pcs,£\n"),
    "units in every column": CLEAN.replace("C1003", HEADER + "[-],[-],text,[pcs],[GBP]\nC1003"),
    "binary noise": CLEAN.replace("2.55", "2.5499999999999998"),
    "exponents": CLEAN.replace("0.001", "1.00E-03").replace("1200", "1.200E+03"),
    "money format": CLEAN.replace("2.55", "£2.550").replace("-3", "(3)"),
    "line break in a cell": CLEAN.replace("LAMP, RED", "LAMP\nRED"),
}


@pytest.fixture
def save(tmp_path):
    def save(content, name="orders.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(save, form):
    # By repr, because 2.55 and 2.550 are equal but make different messages.
    assert repr(read_orders([save(SAVED[form])])) == repr((ORDERS, 2))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: found no column named InvoiceNo"),
        ("Title\nInvoiceNo,StockCode,Quantity\n", "line 2: found no column named UnitPrice;"),
        ("InvoiceNo,StockCode,Quantity,UnitPrice,quantity\n", "line 1: two columns are named Quantity"),
        (HEADER + "1001,A,,two,1\n", "line 2: Quantity 'two' is not a number"),
        (HEADER + "1001,A,,two,three\n", "line 2: Quantity 'two' is not a number"),
        (HEADER + "1001,A,,10²,1\n", "line 2: Quantity '10²' is not a number"),
        (HEADER + "1001,A,,1.5,1\n", "line 2: Quantity '1.5' is not a whole number"),
        (HEADER + "1001,A,,1,NaN\n", "line 2: UnitPrice 'NaN' is not a number"),
        (HEADER + '1001,A,"a\nb",1,1\n\n1002,A,,1\n', "line 5: UnitPrice '' is empty"),
        (HEADER + "1001,A,,1," + "9" * 30, "line 2: UnitPrice '9+' must be below"),
        (HEADER + '1001,A,,1,"1,234"\n', "line 2: UnitPrice '1,234' could be 1234 or 1.234"),
        (HEADER.replace(",", ";") + "1001;A;;1.000;2\n", "line 2: Quantity '1.000' could be 1000 or 1.000"),
        (HEADER + "1001,A,,1,1\n,B,,1,1\n", "line 3: InvoiceNo is empty"),
        (HEADER + "1001,,,1,1\n", "line 2: StockCode is empty"),
        (HEADER + "5.36E+05,A,,1,1\n", "line 2: InvoiceNo .* was changed by a spreadsheet"),
        (HEADER + "1001,A,LAMP, RED,1,1\n", "line 2: 6 cells under 5 columns"),
        (HEADER + "1001;A;LAMP;1;1\n", "line 2: .* one cell"),
        (HEADER + '1001,A,"LAMP,1,1\n1002,A,,1,1\n', "line 2: not valid CSV"),
        ((HEADER + "1001,A,CAFÉ,1,1\n").encode("cp1252"), "line 2: this is not UTF-8"),
    ],
    ids=lambda value: value if str(value).startswith("line") else "",
)
def test_what_cannot_be_read_is_named_with_its_line(save, content, message):
    with pytest.raises(UnreadableOrders, match=f"orders.csv, {message}"):
        read_orders([save(content)])


def test_an_invoice_may_span_files(save):
    first = save(HEADER + "2,A,,1,1\n1,A,,1,1\n3,A,,1,1\n", "b.csv")
    second = save(HEADER + "1,A,,0,1\n2,B,,1,1\n", "a.csv")
    orders, skipped = read_orders([first, second])
    assert [(order.order_id, len(order.lines)) for order in orders] == [("2", 2), ("3", 1)]
    assert skipped == 1


def test_a_file_named_twice_is_refused(save):
    with pytest.raises(UnreadableOrders, match="named twice"):
        read_orders([save(CLEAN)] * 2)


def test_made_up_orders_follow_the_seed():
    assert make_up_orders(seed=1) == make_up_orders(seed=1) != make_up_orders(seed=2)
