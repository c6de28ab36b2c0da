import pytest

from benchmarks.itself.queries import indexed_page
from benchmarks.report.page import tables
from benchmarks.results import Results
from benchmarks.trial import Trial


async def test_an_indexed_page_passes_its_own_check(sqlite_url):
    samples = await indexed_page(Trial("sqlite", None, scale=0.0001, repeats=1), sqlite_url)
    assert samples.keys() == {"small_page_ms", "large_page_ms"}


@pytest.mark.parametrize(("large", "holds"), [(1.9, True), (2, False)])
def test_an_indexed_page_is_held_to_its_ratio(tmp_path, large, holds):
    results = Results(tmp_path / "results.json")
    run = {"id": "2030-01-02T00:00:00", "commit": "abc", "scale": 1, "hardware": "2 cores", "versions": {}}
    figures = {"small_page_ms": [1], "large_page_ms": [large]}
    results.put("indexed_page", "sqlite", "postroom", run, {"samples": figures})
    [row] = [line for line in tables(results).splitlines() if line.startswith("| SQLite ")]
    assert ("yes" in row) == holds
