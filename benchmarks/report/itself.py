"""The tables of postroom against itself."""

from statistics import median

from benchmarks import catalog
from benchmarks.catalog import STORES, WORKLOADS
from benchmarks.report.markdown import held, number, section, spread, times


def against_itself(results):
    tables = _growth, _open, _idle, _scaling, _orders, _exploring, _queries, _copying, _erasing, _retention
    return [block for table in tables for block in table(results)]


def _growth(results):
    rows = []
    for title, store, samples in having(results, "grown_us"):
        ratio, cpu = (
            ratio_of(samples, "grown_us", "small_us"),
            ratio_of(samples, "grown_cpu_us", "small_cpu_us"),
        )
        sides = spread(samples["small_us"]), spread(samples["grown_us"])
        rows.append(
            [title, store, *sides, times(ratio), times(cpu), *_end(samples, ratio < catalog.MOST_COST)]
        )
    header = ("µs a message", "Store", "Small", "Grown", "Ratio", "Ratio of CPU", "Worker MB", "Held")
    return section("As the database grows", header, rows, _target(f"a ratio under {catalog.MOST_COST}"))


def _open(results):
    rows = []
    for title, _, samples in having(results, "held_rate"):
        ratio = min(samples["held_rate"]) / median(samples["free_rate"])
        sides = spread(samples["free_rate"]), spread(samples["held_rate"])
        rows.append([title, *sides, times(ratio), *_end(samples, ratio > catalog.LEAST_THROUGHPUT)])
    header = ("Commands a second on PostgreSQL", "Before", "Meanwhile", "Ratio at worst", "Worker MB", "Held")
    return section(
        "With a transaction open", header, rows, _target(f"a ratio over {catalog.LEAST_THROUGHPUT}")
    )


def _idle(results):
    rows = []
    for _, store, samples in having(results, "cpu_percent"):
        server = spread(samples["server_percent"]) if "server_percent" in samples else ""
        holds = median(samples["cpu_percent"]) < catalog.MOST_IDLE_PERCENT
        rows.append([store, spread(samples["cpu_percent"]), server, *_end(samples, holds)])
    header = ("% of a core", "Worker", "Server", "Worker MB", "Held")
    return section(
        "An idle worker", header, rows, _target(f"under {catalog.MOST_IDLE_PERCENT}% for the worker")
    )


def _scaling(results):
    rows = []
    for _, store, samples in having(results, "rate_4"):
        ratio = ratio_of(samples, "rate_4", "rate_1")
        sides = spread(samples["rate_1"]), spread(samples["rate_4"])
        rows.append([store, *sides, times(ratio), *_end(samples, ratio >= catalog.LEAST_SPEEDUP)])
    header = ("Commands a second", "1 worker", "4 workers", "Ratio", "Worker MB", "Held")
    return section("More workers", header, rows, _target(f"a ratio of at least {catalog.LEAST_SPEEDUP}"))


def _orders(results):
    rows = []
    for title, store, samples in having(results, "rate_serial"):
        gains = [
            f"{spread(samples[figure])} ({times(ratio_of(samples, figure, 'rate_serial'))})"
            for figure in ("rate_1", "rate_3")
        ]
        rows.append([title, store, f"{samples['orders'][0]:,}", spread(samples["rate_serial"]), *gains])
    header = ("A second", "Store", "Orders", "`serial=True`", "1 worker", "3 workers")
    return section("Real orders", header, rows)


def _exploring(results):
    rows = []
    for title, _, samples in having(results, "runs_per_second"):
        rates, least = samples["runs_per_second"], catalog.LEAST_EXPLORED_RUNS
        rows.append([title, spread(rates), str(least), held(median(rates) >= least)])
    return section("Exploring", ("Runs a second", "`explore`", "Target", "Held"), rows)


def _queries(results):
    rows = []
    for _, store, samples in having(results, "large_page_ms"):
        ratio = ratio_of(samples, "large_page_ms", "small_page_ms")
        sides = spread(samples["small_page_ms"]), spread(samples["large_page_ms"])
        rows.append([store, *sides, times(ratio), held(ratio < catalog.MOST_PAGE_COST)])
    header = ("ms for an indexed page", "10,000 documents", "1,000,000", "Ratio", "Held")
    return section("Queries on views", header, rows, f"The target is a ratio under {catalog.MOST_PAGE_COST}.")


def _copying(results):
    rows = []
    for _, _, samples in having(results, "to_postgres"):
        for store, name in STORES.items():
            rates = samples[f"to_{store}"]
            rows.append([f"To {name}", spread(rates), *_end(samples, median(rates) >= catalog.LEAST_COPIED)])
    header = ("Messages a second", "`postroom copy`", "MB", "Held")
    return section("Moving", header, rows, _target(f"{catalog.LEAST_COPIED:,} messages a second"))


def _retention(results):
    rows = []
    for _, store, samples in having(results, "pruned_rate"):
        rate = ratio_of(samples, "pruned_rate", "kept_rate")
        growth = max(
            ratio_of(samples, f"pruned_end_{unit}", f"pruned_half_{unit}") for unit in ("messages", "mb")
        )
        rates = spread(samples["kept_rate"]), spread(samples["pruned_rate"]), times(rate)
        sizes = [
            " to ".join(number(median(samples[f"{side}_{moment}_{unit}"])) for moment in ("half", "end"))
            for unit in ("messages", "mb")
            for side in ("kept", "pruned")
        ]
        holds = rate >= catalog.LEAST_PRUNED_RATE and growth < catalog.MOST_PRUNED_GROWTH
        rows.append([store, *rates, *sizes, held(holds)])
    header = ("Store", "A second, without", "With", "Ratio", "Messages, without", "With")
    target = (
        "Sizes are after 12 and after 24 periods. The target is a ratio of at least "
        f"{catalog.LEAST_PRUNED_RATE}, with messages and MB that grow less than "
        f"{catalog.MOST_PRUNED_GROWTH} times."
    )
    return section("With a retention", (*header, "MB, without", "With", "Held"), rows, target)


def _erasing(results):
    rows = []
    for _, store, samples in having(results, "erase_rate"):
        rates = samples["erase_rate"]
        rows.append([store, spread(rates), *_end(samples, median(rates) >= catalog.LEAST_ERASED)])
    header = ("Messages a second", "`admin.erase`", "MB", "Held")
    return section("Erasing", header, rows, _target(f"{catalog.LEAST_ERASED:,} messages a second"))


def having(results, figure):
    for workload in WORKLOADS.values():
        for store, store_name in STORES.items():
            entry = results.measured(workload.name, store)
            if entry and figure in entry["samples"]:
                yield workload.title, store_name, entry["samples"]


def ratio_of(samples, over, under):
    return median(samples[over]) / median(samples[under])


def _end(samples, holds):
    memory = max(samples["memory_mb"])
    return number(memory), held(holds and memory < catalog.MOST_MEMORY_MB)


def _target(text):
    return f"The target is {text}, and a peak under {catalog.MOST_MEMORY_MB} MB."
