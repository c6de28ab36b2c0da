"""postroom's benchmark workloads at a tiny scale, where they check their results but measure nothing."""

import multiprocessing
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from benchmarks import load, sql
from benchmarks.__main__ import main as bench
from benchmarks.catalog import EARLIER, GOALS, WORKLOADS
from benchmarks.itself import before, exploring, growth, scheduling, shop, workers, workflows
from benchmarks.report.__main__ import main as report
from benchmarks.report.page import BEGIN, END, tables
from benchmarks.results import Results
from benchmarks.systems import apps, postroom, raw
from benchmarks.systems.workflows import four_steps
from benchmarks.trial import Skipped, Trial, WrongResult
from postroom import App


def names(suite):
    return [name for name, workload in WORKLOADS.items() if workload.suite == suite]


def tiny(url):
    multiprocessing.set_forkserver_preload(["postroom.demo", "psutil", "psycopg"])  # imported only once
    store = "sqlite" if url.startswith("sqlite") else "postgres"
    return Trial(store, scale=0.0002, repeats=1, start_method="forkserver")


def results_with(path, entries, run="2030-01-02T00:00:00"):
    results = Results(path)
    described = {"id": run, "commit": "abc", "scale": 1, "hardware": "2 cores", "versions": {"huey": "3.5"}}
    for key, samples in entries.items():
        results.put(*key.split("/"), described, samples if "failed" in samples else {"samples": samples})
    results.save()
    return Results(path)


def reported(tmp_path, name, store, figures):
    """The row that the report makes of a workload's figures."""
    samples = {figure: value if isinstance(value, list) else [value] for figure, value in figures.items()}
    return rows(tables(results_with(tmp_path / "results.json", {f"{name}/{store}/postroom": samples})))[1]


def rows(text):
    lines = text.replace("\N{MULTIPLICATION SIGN}", "x").splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| ")]


@pytest.mark.parametrize("name", names("peers"))
async def test_a_workload_of_the_table_passes_its_own_check(name, url):
    figures = await getattr(postroom, name)(tiny(url), url)
    assert figures["p99_ms" if name == "latency" else "rate"] > 0


@pytest.mark.parametrize("name", names("limits"))
def test_a_raw_rate_passes_its_own_check(name, url):
    assert getattr(raw, name)(tiny(url), url)["rate"] > 0


@pytest.mark.parametrize("seen", [[0, 1], [0, 1, 1], [0, 1, 2, 2]])
def test_a_lost_or_repeated_message_fails_a_trial(seen):
    with pytest.raises(WrongResult):
        load.expect_each_once(seen, 3)


async def test_postroom_keeps_no_data_in_an_unlogged_table(postgres_url):
    async with App("bench").connect(postgres_url):
        assert [each for each in sql.shortcuts(postgres_url) if "unlogged" in each] == []


def test_a_database_that_was_not_durable_fails_a_trial():
    with (
        pytest.raises(WrongResult, match="journal_mode=delete"),
        Trial("sqlite").database() as url,
        sql.connect(url) as connection,
    ):
        connection.execute("PRAGMA journal_mode = OFF")


@pytest.mark.parametrize("name", [name for name in names("growth") if "sqlite" in WORKLOADS[name].stores])
async def test_a_grown_database_is_compared_with_a_small_one(name, sqlite_url, tmp_path):
    figures = await getattr(growth, name)(tiny(sqlite_url), sqlite_url)
    assert reported(tmp_path, name, "sqlite", figures)[:2] == [WORKLOADS[name].title, "SQLite"]


@pytest.mark.parametrize("name", ["open_snapshot", "open_sender"])
async def test_throughput_is_measured_with_a_transaction_open(name, postgres_url, tmp_path):
    figures = await getattr(growth, name)(tiny(postgres_url), postgres_url)
    assert reported(tmp_path, name, "postgres", figures)[0] == WORKLOADS[name].title


@pytest.mark.parametrize("name", names("workers"))
async def test_workers_are_measured_in_their_own_processes(name, sqlite_url, tmp_path):
    figures = await getattr(workers, name)(tiny(sqlite_url), sqlite_url)
    assert float(reported(tmp_path, name, "sqlite", figures)[-2]) > 1  # MB


@pytest.mark.parametrize("name", names("scheduling"))
async def test_a_scheduling_workload_passes_its_own_check_and_gets_a_verdict(name, sqlite_url, tmp_path):
    figures = await getattr(scheduling, name)(tiny(sqlite_url), sqlite_url)
    assert reported(tmp_path, name, "sqlite", figures)[-1] in ("yes", "**no**")


@pytest.mark.parametrize("name", names("workflows"))
async def test_a_workflow_workload_passes_its_own_check_and_gets_a_verdict(name, sqlite_url, tmp_path):
    row = reported(tmp_path, name, "sqlite", await getattr(workflows, name)(tiny(sqlite_url), sqlite_url))
    assert row[0] == WORKLOADS[name].title
    assert row[-1] in ("yes", "**no**")


async def test_exploring_passes_its_own_check_and_is_held_to_its_rate(sqlite_url, tmp_path):
    [figure] = await exploring.exploring(tiny(sqlite_url), sqlite_url)
    verdicts = [reported(tmp_path, "exploring", "sqlite", {figure: rate})[-1] for rate in (50, 49)]
    assert verdicts == ["yes", "**no**"]


async def test_workflows_are_held_to_dbos_and_to_the_fastest_peer(sqlite_url, tmp_path):
    assert (await four_steps(tiny(sqlite_url), sqlite_url))["rate"] > 0
    rates = {"postroom": 600, "dbos": 100, "huey": 700, "eventsourcing": 50}
    entries = {f"four_steps/sqlite/{system}": {"rate": [rate]} for system, rate in rates.items()}
    _, *found = rows(tables(results_with(tmp_path / "results.json", entries)))
    assert [(row[3], row[-1]) for row in found] == [("dbos 100", "yes"), ("huey 700", "**no**")]


def test_a_limit_is_judged_by_its_fullest_second_and_by_its_use(tmp_path):
    assert scheduling.most_in_a_second([0, 0.9, 1, 1.2, 1.8, 3]) == 4
    for most, rate, verdict in (20, 18, "yes"), (21, 19, "**no**"), (20, 17.9, "**no**"):
        figures = {"limit": 20, "most": most, "rate": rate}
        assert reported(tmp_path, "slow_limit", "sqlite", figures)[-1] == verdict


def test_an_earlier_commit_is_compared_if_git_has_it(sqlite_url, tmp_path):
    with pytest.raises(Skipped, match="--before"):
        before.plain_bulk(replace(tiny(sqlite_url), before="no-such-commit"), sqlite_url)
    if not (before.ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    figures = before.plain_bulk(replace(tiny(sqlite_url), before="HEAD"), sqlite_url)
    assert reported(tmp_path, "plain_bulk", "sqlite", figures)[-1] in ("yes", "**no**")


async def test_orders_are_skipped_without_files_and_checked_with_them(sqlite_url, tmp_path):
    trial = replace(tiny(sqlite_url), scale=1, orders=str(tmp_path))
    with pytest.raises(Skipped, match="--orders"):
        await shop.slow_orders(trial, sqlite_url)
    (tmp_path / "a.csv").write_text(
        "InvoiceNo,StockCode,Quantity,UnitPrice\n1,A,300,1\n2,A,300,1\n3,A,200,1\n"
    )
    figures = await shop.slow_orders(trial, sqlite_url)
    assert reported(tmp_path, "slow_orders", "sqlite", figures)[2] == "3"


@pytest.mark.parametrize("name", [name for name in names("apps") if name != "real_orders"])
async def test_an_apps_workload_passes_its_own_check_and_has_a_target(name, sqlite_url):
    options = {"pure": True} if "pure" in WORKLOADS[name].systems else {}
    figures = await getattr(apps, name)(replace(tiny(sqlite_url), scale=0.003, options=options), sqlite_url)
    assert figures["rate"] > 0 and figures["memory_mb"] > 1
    assert name in {goal.workload for goal in GOALS}


async def test_real_orders_and_the_plain_loop_pass_their_own_checks(sqlite_url, tmp_path):
    trial = replace(tiny(sqlite_url), orders=str(tmp_path))
    (tmp_path / "a.csv").write_text("InvoiceNo,StockCode,Quantity,UnitPrice\n1,A,300,1\n2,A,300,1\n")
    assert (await apps.real_orders(trial, sqlite_url))["rate"] > 0
    with trial.database() as url:
        assert raw.own_sql(trial, url)["rate"] > 0


def test_a_goal_is_judged_by_its_ratio_and_its_memory_within_one_run(tmp_path):
    path = tmp_path / "results.json"
    results_with(path, {f"real_orders/sqlite/{EARLIER}": {"rate": [1]}}, run="2030-01-01T00:00:00")
    entries = {
        "hot_aggregate/sqlite/pure": {"rate": [800], "memory_mb": [60]},
        "hot_aggregate/sqlite/postroom": {"rate": [1000]},
        f"hot_aggregate/sqlite/{EARLIER}": {"rate": [100]},
        "hot_aggregate/postgres/pure": {"rate": [2000], "memory_mb": [151]},
        f"hot_aggregate/postgres/{EARLIER}": {"rate": [100]},
        "real_orders/sqlite/postroom": {"rate": [9]},
        "batch_bulk/sqlite/postroom": {"rate": [400]},
        "batch_bulk/sqlite/huey": {"rate": [100]},
        "batch_bulk/sqlite/eventsourcing": {"rate": [200]},
        "batch_bulk/postgres/postroom": {"rate": [400]},
        "batch_bulk/postgres/awa": {"rate": [100]},
    }
    found = [[*row[4:-2], row[-1]] for row in rows(tables(results_with(path, entries))) if row[4] != "Ratio"]
    assert found == [
        ["8.00x", "8.00x", "yes"],
        ["20.00x", "15.00x", "**no**"],
        ["9.00x", "3.00x", "separate runs"],
        ["2.00x", "1.00x", "yes, without honker"],
        ["4.00x", "1.50x", "without pgqueuer, eventsourcing"],
        ["0.80x", "**no**"],
        ["", "without postroom"],
    ]


def test_a_partial_run_keeps_the_other_results(tmp_path, capsys):
    path = tmp_path / "results.json"
    results_with(path, {"commits/sqlite/raw": {"rate": [-1]}, "rows/sqlite/raw": {"rate": [7]}})
    bench(["commits", "--store", "sqlite", "--scale", "0.001", "--repeats", "2", "--results", str(path)])
    results = Results(path)
    assert [rate > 0 for rate in results.measured("commits", "sqlite", "raw")["samples"]["rate"]] == [
        True
    ] * 2
    assert results.measured("rows", "sqlite", "raw")["samples"] == {"rate": [7]}
    assert "At 0.001 times the stated sizes" in capsys.readouterr().out


def test_the_report_judges_against_the_fastest_peer(tmp_path):
    entries = {
        "bulk/sqlite/postroom": {"rate": [900, 600, 500]},
        "bulk/sqlite/huey": {"rate": [100]},
        "bulk/sqlite/eventsourcing": {"rate": [200]},
        "latency/sqlite/postroom": {"p50_ms": [2.4], "p99_ms": [9]},
        "latency/sqlite/huey": {"p50_ms": [2], "p99_ms": [8]},
        "latency/sqlite/eventsourcing": {"p50_ms": [3], "p99_ms": [6]},
        "latency/sqlite/dbos": {"p50_ms": [4], "p99_ms": [7]},
    }
    path, page = results_with(tmp_path / "results.json", entries).path, tmp_path / "page.md"
    page.write_text(f"Before\n{BEGIN}\nOld figures\n{END}\nAfter\n")
    report([str(path), "--write", str(page)])
    text = page.read_text(encoding="utf-8")
    assert [row[1:6] for row in rows(text)[1:]] == [
        ["600 (500\N{EN DASH}900)", "eventsourcing 200", "3.00x", "3.00x", "yes"],
        ["2.40", "**huey** 2.00", "1.20x", "at most 1.25x", "yes"],
        ["9.00", "**eventsourcing** 6.00", "1.50x", "at most 1.25x", "**no**"],
    ]
    assert text.startswith("Before\n") and text.endswith("\nAfter\n") and "Old figures" not in text
    assert "2 cores. huey 3.5." in text
    assert "Commands in bulk" in ElementTree.parse(tmp_path / "page.svg").getroot().itertext()


def test_the_report_gives_no_verdict_without_every_peer_of_the_same_run(tmp_path):
    path = tmp_path / "results.json"
    results_with(path, {"replay/sqlite/eventsourcing": {"rate": [1]}}, run="2030-01-01T00:00:00")
    entries = {
        "replay/sqlite/postroom": {"rate": [9]},
        "bulk/sqlite/postroom": {"rate": [9]},
        "bulk/sqlite/huey": {"rate": [1]},
        "bulk/sqlite/eventsourcing": {"failed": "TimeoutError"},
    }
    text = tables(results_with(path, entries))
    assert [row[5] for row in rows(text)[1:]] == ["without eventsourcing", "separate runs"]
    assert "`bulk/sqlite/eventsourcing` failed: TimeoutError" in text
