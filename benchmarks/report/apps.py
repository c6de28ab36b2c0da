"""The tables of real apps' shapes: each row is a ratio of two systems in one run."""

from statistics import median

from benchmarks import catalog
from benchmarks.catalog import FASTEST_PEER, GOALS, OPTIONAL_PEERS, PEERS, STORES, WORKLOADS, systems_for
from benchmarks.report.markdown import held, number, section, spread, times

HEADER = ("A second", "Store", "postroom", "Compared with", "Ratio", "Target", "Peak MB", "Held")
PURE_HEADER = ("A second", "Store", "With", "Without", "Ratio", "Peak MB", "Held")
NAMES = {"raw": "plain loop", "postroom": ""}


def real_apps(results):
    rows = {False: [], True: []}
    for goal in GOALS:
        rows[goal.against == "postroom"] += filter(None, (goal_row(results, goal, store) for store in STORES))
    memory = f"A row holds only with a peak under {catalog.MOST_MEMORY_MB} MB."
    pure = [[*start, peak, verdict] for *start, _target, peak, verdict in rows[True]]
    target = f"The target is a ratio of at least {catalog.LEAST_PURE_RATE}, with the same bound on memory."
    return [
        *section("Where real apps spend their time", HEADER, rows[False], memory),
        *section("With `pure`, against without", PURE_HEADER, pure, target),
    ]


def goal_row(results, goal, store):
    ours = results.measured(goal.workload, store, goal.system)
    if not ours:
        return None
    wanted = [goal.against]
    if goal.against == FASTEST_PEER:
        wanted = [each for each in systems_for(WORKLOADS[goal.workload], store) if each in PEERS]
    others = {each: entry for each in wanted if (entry := results.measured(goal.workload, store, each))}
    missing = [each for each in wanted if each not in others]
    target, rates = goal.targets[store == "postgres"], ours["samples"]["rate"]
    memory = max(ours["samples"].get("memory_mb", [0]))
    start, end = [goal.title, STORES[store], spread(rates)], [times(target), number(memory) if memory else ""]
    without = f"without {', '.join(missing)}"
    if not others:
        return [*start, "", "", *end, without]
    fastest = max(others, key=lambda each: median(others[each]["samples"]["rate"]))
    theirs = others[fastest]["samples"]["rate"]
    ratio = median(rates) / median(theirs)
    verdict = held(ratio >= target and memory < catalog.MOST_MEMORY_MB)
    if any(entry["run"] != ours["run"] for entry in others.values()):
        verdict = "separate runs"
    elif missing:
        verdict = f"{verdict}, {without}" if OPTIONAL_PEERS.issuperset(missing) else without
    return [*start, f"{NAMES.get(fastest, fastest)} {spread(theirs)}".lstrip(), times(ratio), *end, verdict]
