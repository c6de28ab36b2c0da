"""`postroom demo` as a real process."""

import os
import signal
from decimal import Decimal

import pytest

from postroom.demo import app
from postroom.demo.inventory import Reservation
from postroom.demo.orders import make_up_orders, read_orders
from postroom.demo.run import Totals
from tests.demo.output import refusal, totals
from tests.demo.reports import check_views
from tests.support import eventually

HEADER = "InvoiceNo,StockCode,Quantity,UnitPrice\n"
ALL_DAYS = {
    "orders": 1591,
    "accepted": 929,
    "rejected": 662,
    "skipped": 378,
    "units": 119085,
    "billed": "266008.58",
    "shipped": 929,
}
ALL_TOTALS = Totals(
    ALL_DAYS["accepted"],
    ALL_DAYS["rejected"],
    ALL_DAYS["units"],
    Decimal(ALL_DAYS["billed"]),
    ALL_DAYS["shipped"],
)


@pytest.fixture
def days(shared_data):
    return sorted((shared_data / "online-retail").glob("*.csv"))


async def decided(bus, order):
    return (await bus.streams.load(Reservation, order.order_id)).status != "pending"


def test_without_options_it_prints_a_summary_and_leaves_no_file(start, tmp_path):
    process = start()
    out, err = process.communicate()
    assert (process.returncode, err) == (0, "")
    summary = dict(line.split() for line in out.splitlines())
    assert int(summary["accepted"]) + int(summary["rejected"]) == int(summary["orders"]) == 300
    assert summary["shipped"] == summary["accepted"]
    assert [path.name for path in tmp_path.rglob("*")] == ["tmp"]


def test_a_rerun_gives_the_same_totals_or_says_what_differs(start, url, tmp_path):
    (tmp_path / "a.csv").write_text(HEADER + "1,A,3,0.001\nC2,A,-1,1\n")
    (tmp_path / "b.csv").write_text(HEADER + "3,a,3,1\n4,A,2,1.5\n")
    options = "--orders", "a.csv", "b.csv", "--db", url, "--json"
    expected = {
        "orders": 3,
        "accepted": 2,
        "rejected": 1,
        "skipped": 1,
        "units": 5,
        "billed": "3.003",
        "shipped": 2,
    }
    assert totals(start(*options, "--stock", 5)) == expected
    assert "another --stock" in refusal(start(*options, "--stock", 6))
    assert totals(start(*options, "--stock", 5)) == expected
    (tmp_path / "b.csv").write_text(HEADER + "3,A,1,1\n")
    assert "other orders under the same numbers" in refusal(start(*options, "--stock", 5))


def test_a_database_in_memory_is_shared_with_the_workers(start, tmp_path):
    (tmp_path / "a.csv").write_text(HEADER + "1,A,3,2\n")
    assert totals(start("--orders=a.csv", "--db", "sqlite:///:memory:", "--json"))["billed"] == "6.00"


def test_a_bad_file_gives_one_line(start, tmp_path):
    (tmp_path / "a.csv").write_text(HEADER + "1,A,many,1\n")
    assert "a.csv, line 2: Quantity 'many' is not a number" in refusal(start("--orders", "a.csv"))


@pytest.mark.parametrize("ending", ["kill -9", "Ctrl-C"])
async def test_the_workers_end_quietly_with_the_demo(start, sqlite_url, ending):
    process = start("--db", sqlite_url, "--workers", 2)
    async with app.connect(sqlite_url) as bus:
        await eventually(lambda: decided(bus, make_up_orders(1)[0]))
    if ending == "kill -9":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    # The workers share these pipes, so this returns only once they are all gone.
    out, err = process.communicate(timeout=30)
    assert process.returncode != 0 and out == ""
    assert "Traceback" not in err


def test_the_first_day_of_real_orders(start, days):
    assert totals(start("--orders", days[0], "--json")) == {
        "orders": 136,
        "accepted": 131,
        "rejected": 5,
        "skipped": 7,
        "units": 25035,
        "billed": "55990.76",
        "shipped": 131,
    }


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("url", "workers"),
    [
        ("sqlite", 1),
        pytest.param("sqlite", 3, marks=pytest.mark.long),
        pytest.param("postgres", 1, marks=pytest.mark.long),
        pytest.param("postgres", 3, marks=pytest.mark.long),
    ],
    indirect=["url"],
)
async def test_all_real_orders(start, spawn, days, url, workers):
    assert totals(start("--orders", *days, "--db", url, "--workers", workers, "--json")) == ALL_DAYS
    async with app.connect(url) as bus:
        before = await check_views(bus, ALL_TOTALS)
        if workers == 1:  # a rebuild does not depend on how many workers wrote the log
            for view in ("OrderStatus", "ProductSales"):
                assert spawn("-m", "postroom", "rebuild", "postroom.demo:app", view, "--db", url).wait() == 0
            assert await check_views(bus, ALL_TOTALS) == before


@pytest.mark.long
@pytest.mark.timeout(600)
async def test_all_real_orders_after_everything_is_killed_midway(start, days, url):
    orders, _ = read_orders(days)
    options = "--orders", *days, "--db", url, "--workers", 3, "--json"
    process = start(*options)
    async with app.connect(url) as bus:
        await eventually(lambda: decided(bus, orders[len(orders) // 2]), timeout=300, interval=0.1)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        assert (await bus.admin.status()).backlog > 0
    assert totals(start(*options)) == ALL_DAYS
    async with app.connect(url) as bus:
        await check_views(bus, ALL_TOTALS)
