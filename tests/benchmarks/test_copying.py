import pytest

from benchmarks.itself.copying import copying
from benchmarks.report.page import tables
from benchmarks.results import Results
from benchmarks.trial import Trial


@pytest.mark.long
async def test_copying_passes_its_own_check(postgres_url, monkeypatch):
    monkeypatch.setattr("benchmarks.sql.shortcuts", lambda url: [])  # the tests' server does not sync
    samples = await copying(Trial("postgres", postgres_url, scale=0.0001, repeats=1), postgres_url)
    assert samples.keys() == {"to_postgres", "to_sqlite", "memory_mb"}


def test_copying_is_held_to_its_rate(tmp_path):
    results = Results(tmp_path / "results.json")
    run = {"id": "2030-01-02T00:00:00", "commit": "abc", "scale": 1, "hardware": "2 cores", "versions": {}}
    figures = {"to_sqlite": [20_000], "to_postgres": [19_999], "memory_mb": [60]}
    results.put("copying", "postgres", "postroom", run, {"samples": figures})
    verdicts = [line.split("|")[-2] for line in tables(results).splitlines() if line.startswith("| To ")]
    assert ["yes" in each for each in verdicts] == [True, False]
