"""The tables of what runs next. The cost of waiting work is among those of a growing database."""

from statistics import median

from benchmarks import catalog
from benchmarks.report.itself import having, ratio_of
from benchmarks.report.markdown import held, number, section, spread, times


def scheduling(results):
    return [*_routed(results), *_fresh(results), *_limits(results), *_batches(results), *_before(results)]


def _routed(results):
    rows = []
    for case, title in catalog.OVERTAKERS.items():
        for _, store, samples in having(results, "handler_p99_ms"):
            p50, p99, left = (samples[f"{case}_{figure}"][0] for figure in ("p50_ms", "p99_ms", "left"))
            holds = p99 <= catalog.MOST_ROUTED_WAIT_MS
            rows.append([title, store, number(p50), number(p99), f"{left:,}", held(holds)])
    header = ("ms from send to start", "Store", "p50", "p99", "Backlog at the end", "Held")
    target = f"The target is at most {catalog.MOST_ROUTED_WAIT_MS} ms at p99."
    return section("Behind a routed backlog of 200,000", header, rows, target)


def _fresh(results):
    rows = []
    for case, title in catalog.OVERTAKERS.items():
        for _, store, samples in having(results, "handler_ms"):
            waits = samples[f"{case}_ms"]
            rows.append([title, store, spread(waits), held(max(waits) <= catalog.MOST_FRESH_WAIT_MS)])
    header = ("ms from send to start", "Store", "Wait", "Held")
    target = f"The target is at most {catalog.MOST_FRESH_WAIT_MS} ms in every sample."
    return section("Straight after that backlog was sent", header, rows, target)


def _limits(results):
    rows = []
    for title, store, samples in having(results, "limit"):
        limit, most, rate = (samples[figure][0] for figure in ("limit", "most", "rate"))
        holds = most <= limit and rate / limit >= catalog.LEAST_USE
        rows.append([title, store, f"{most:,}", f"{rate / limit:.1%}", held(holds)])
    header = ("Over 3 workers", "Store", "Most starts in any second", "Used", "Held")
    target = f"The target is that the limit is never exceeded, and at least {catalog.LEAST_USE:.0%} used."
    return section("Rate limits", header, rows, target)


def _batches(results):
    rows = []
    for _, store, samples in having(results, "batch_rate"):
        ratio = ratio_of(samples, "batch_rate", "loop_rate")
        sides = spread(samples["loop_rate"]), spread(samples["batch_rate"])
        rows.append([store, *sides, times(ratio), held(ratio >= catalog.LEAST_BATCH_GAIN)])
    header = ("Rows a second", "A loop that commits each", "`batch=100`", "Ratio", "Held")
    target = f"The target is a ratio of at least {catalog.LEAST_BATCH_GAIN}."
    return section("Batches with a SQLAlchemy session", header, rows, target)


def _before(results):
    rows = []
    for title, store, samples in having(results, "before_rate"):
        before, now = samples["before_rate"], samples["now_rate"]
        ratio = ratio_of(samples, "now_rate", "before_rate")
        cpu = ratio_of(samples, "now_cpu_us", "before_cpu_us")
        holds = median(now) >= min(before)
        rows.append([title, store, spread(before), spread(now), times(ratio), times(cpu), held(holds)])
    header = ("A second", "Store", "Before", "Now", "Ratio", "Ratio of CPU", "Held")
    target = "The target is to be no slower: a median within the range of the earlier commit, or above it."
    return section("Apps that use no scheduling", header, rows, target)
