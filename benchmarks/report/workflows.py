"""The tables of workflows. The cost of waiting runs is among those of a growing database."""

from benchmarks import catalog
from benchmarks.catalog import STORES, WORKFLOW_GOALS
from benchmarks.report.apps import HEADER, goal_row
from benchmarks.report.itself import having, ratio_of
from benchmarks.report.markdown import held, number, section, spread, times


def workflows(results):
    rates = [row for goal in WORKFLOW_GOALS for store in STORES if (row := goal_row(results, goal, store))]
    return [*section("Workflows beside the peers", HEADER, rates), *_large_runs(results)]


def _large_runs(results):
    rows = []
    for title, store, samples in having(results, "full_us"):
        ratio, memory = ratio_of(samples, "full_us", "tenth_us"), max(samples["memory_mb"])
        holds = ratio < catalog.MOST_COST and memory < catalog.MOST_RUN_MEMORY_MB
        sides = spread(samples["tenth_us"]), spread(samples["full_us"])
        rows.append([title, store, *sides, times(ratio), number(memory), held(holds)])
    header = ("µs a step", "Store", "A tenth of the size", "Full size", "Ratio", "Worker MB", "Held")
    target = (
        f"The target is a ratio under {catalog.MOST_COST}, and a peak under {catalog.MOST_RUN_MEMORY_MB} MB."
    )
    return section("Large workflow runs", header, rows, target)
