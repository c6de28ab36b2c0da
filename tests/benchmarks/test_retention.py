from benchmarks.itself.retention import steady_state
from benchmarks.report.page import tables
from benchmarks.results import Results
from benchmarks.trial import Trial


async def test_the_steady_state_passes_its_own_check_and_growth_fails_its_target(tmp_path):
    samples = await steady_state(Trial("sqlite", scale=0.0001, repeats=1), None)
    run = {"id": "2030-01-02T00:00:00", "commit": "abc", "scale": 1, "hardware": "2 cores", "versions": {}}
    verdicts = []
    for rate, messages, mb in (90, 100, 1), (89, 100, 1), (90, 200, 1), (90, 100, 2):
        results = Results(tmp_path / "results.json")
        rates = {"kept_rate": [100], "pruned_rate": [rate]}
        counts = {"pruned_half_messages": [100], "pruned_end_messages": [messages]}
        counts |= {"pruned_half_mb": [1], "pruned_end_mb": [mb]}
        results.put("steady_state", "sqlite", "postroom", run, {"samples": samples | rates | counts})
        [row] = [line for line in tables(results).splitlines() if line.startswith("| SQLite")]
        verdicts.append("yes" in row)
    assert verdicts == [True, False, False, False]
