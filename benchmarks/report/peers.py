"""The tables of postroom beside its peers, and of what a message costs."""

from statistics import median

from benchmarks.catalog import STORES, WORKLOADS
from benchmarks.report.comparison import comparisons
from benchmarks.report.markdown import held, number, section, spread, times

HEADER = ("A second, or ms", "postroom", "Fastest peer", "Ratio", "Target", "Held", "Other peers")


def beside_peers(results, store):
    rows = [_row(each) for each in comparisons(results, store)]
    for name in "commits", "rows":
        if entry := results.measured(name, store, "raw"):
            rows.append([f"The limit: {WORKLOADS[name].title.lower()}", spread(entry["samples"]["rate"])])
            rows[-1] += [""] * (len(HEADER) - 2)
    return section(f"Beside the peers on {STORES[store]}", HEADER, rows)


def costs(results):
    rows = []
    for name in "many_senders", "bulk", "sagas", "slips", "many_callers":
        sqlite, postgres = (results.measured(name, store) for store in STORES)
        cells = [_cost(sqlite, "python_us"), _cost(postgres, "python_us"), _cost(postgres, "server_us")]
        if any(cells):
            rows.append([WORKLOADS[name].title, *cells])
    header = (
        "CPU in µs for one, and how many fill a core-second",
        "SQLite",
        "PostgreSQL: Python",
        "Its server",
    )
    return section("The cost of a message", header, rows)


def _row(each):
    target = ("at most " if each.is_time else "") + times(each.target)
    if not each.peers:
        return [each.title, spread(each.ours), "", "", target, each.doubt, ""]
    fastest, *others = each.ranking
    name = f"**{fastest}**" if each.peer_wins else fastest
    return [
        each.title,
        spread(each.ours),
        f"{name} {spread(each.peers[fastest])}",
        times(each.ratio),
        target,
        each.doubt or held(each.holds),
        "; ".join(f"{peer} {number(median(each.peers[peer]))}" for peer in others),
    ]


def _cost(entry, figure):
    cost = median(entry["samples"].get(figure, [0])) if entry else 0
    return f"{number(cost)} ({number(1e6 / cost)})" if cost else ""
