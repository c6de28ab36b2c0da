import pytest

from benchmarks.itself.erasing import erasing
from benchmarks.report.page import tables
from benchmarks.results import Results
from benchmarks.trial import Trial


@pytest.mark.long
async def test_erasing_passes_its_own_check(sqlite_url):
    samples = await erasing(Trial("sqlite", None, scale=0.0001, repeats=1), sqlite_url)
    assert samples.keys() == {"erase_rate", "memory_mb"}


def test_erasing_is_held_to_its_rate(tmp_path):
    results = Results(tmp_path / "results.json")
    run = {"id": "2030-01-02T00:00:00", "commit": "abc", "scale": 1, "hardware": "2 cores", "versions": {}}
    for store, rate in (("sqlite", 20_000), ("postgres", 19_999)):
        results.put("erasing", store, "postroom", run, {"samples": {"erase_rate": [rate], "memory_mb": [60]}})
    rows = [line for line in tables(results).splitlines() if line.startswith(("| SQLite", "| PostgreSQL"))]
    assert ["yes" in row.split("|")[-2] for row in rows] == [True, False]
